//! Asks that cross between real processes.

mod faults;
mod terminal;
mod watch;

use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::engine::{Engine, bash};
use crate::harness::{Home, USER_POLICY, assert_holds};

/// The folder of the session `parent`, from the home folder.
const MAILBOX: &str = ".pi/agent/sessions/permission-forwarding/sessions/parent";

/// A home with Pi's agent dir, in which every call asks.
fn asking_home() -> Home {
    let home = Home::with_rules(r#"{"*": "ask"}"#);
    fs::create_dir_all(home.path(".pi/agent")).unwrap();
    home
}

fn ready(command: Command) -> Engine {
    let mut watcher = Engine::spawn(command);
    assert_eq!(watcher.take(|_| true), json!({"event": "ready"}));
    watcher
}

fn watcher(home: &Home) -> Engine {
    ready(home.command(&["watch", "--json", "--session", "parent"]))
}

fn event(watcher: &mut Engine, name: &str) -> Value {
    watcher.take(|line| line["event"] == name)
}

fn subagent(home: &Home, id: &str) -> Engine {
    Engine::spawn(home.command(&["serve"]))
        .started(json!({"sessionId": id, "parentSessionId": "parent"}))
}

fn authorize(command: &str) -> [&str; 8] {
    ["authorize", "--json", "--session", "child", "--parent", "parent", "bash", command]
}

fn ask(home: &Home, command: &str) -> Child {
    home.command(&authorize(command)).spawn().unwrap()
}

/// What `authorize` printed, which must agree with its exit status.
#[track_caller]
fn outcome(mut asking: Child) -> Value {
    eventually(|| asking.try_wait().unwrap().is_some());
    let output = asking.wait_with_output().unwrap();
    let outcome: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(output.status.code(), Some(if outcome["action"] == "allow" { 0 } else { 4 }));
    outcome
}

#[track_caller]
fn assert_unavailable(asking: Child, cause: &str) {
    let outcome = outcome(asking);
    assert_eq!(
        [&outcome["action"], &outcome["resolution"]],
        ["deny", "confirmation_unavailable"],
        "{outcome}"
    );
    assert_holds(outcome["reason"].as_str().unwrap(), &[cause]);
}

/// Only a hang takes a minute. The fake clock's tests show how soon each end really gives up.
#[track_caller]
fn eventually(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The finished messages in `requests` or `responses`.
fn messages(home: &Home, kind: &str) -> Vec<String> {
    let entries = fs::read_dir(home.path(&format!("{MAILBOX}/{kind}"))).into_iter().flatten();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|it| it.ends_with(".json"))
        .collect()
}

/// Has 50 subagents ask 20 times each. `answer_next` must answer one ask with what its argument
/// makes of the command, and return that command.
fn swarm(home: &Home, mut answer_next: impl FnMut(fn(&str) -> Value) -> String) {
    fn reply(command: &str) -> Value {
        let is_allowed = command.bytes().map(u32::from).sum::<u32>() % 2 == 0;
        json!({"answer": if is_allowed { "once" } else { "deny" }, "reason": command})
    }
    let command = |child, ask| format!("make child{child}-ask{ask}");
    let mut asked: Vec<String> = thread::scope(|scope| {
        for child in 0..50 {
            scope.spawn(move || {
                let mut engine = subagent(home, &format!("child{child}"));
                let sent: Vec<_> = (0..20)
                    .map(|ask| engine.send("authorize", bash(&command(child, ask))))
                    .collect();
                for (ask, id) in sent.into_iter().enumerate() {
                    let (result, command) = (engine.result(id), command(child, ask));
                    let expected = match reply(&command)["answer"].as_str() {
                        Some("once") => [json!("user_approved"), Value::Null],
                        _ => [json!("user_denied"), json!(command)],
                    };
                    assert_eq!(
                        [&result["resolution"], &result["denialReason"]],
                        expected.each_ref(),
                        "{result}"
                    );
                }
            });
        }
        (0..1000).map(|_| answer_next(reply)).collect()
    });
    asked.sort();
    asked.dedup();
    assert_eq!(
        (asked.len(), messages(home, "requests"), messages(home, "responses")),
        (1000, vec![], vec![])
    );
}

#[test]
fn fifty_children_each_get_their_own_twenty_answers_from_one_parent() {
    let home = asking_home();
    let mut parent = Engine::prompting(&home, "parent");
    swarm(&home, |reply| {
        let prompt = parent.next("prompt");
        let command = prompt["params"]["value"].as_str().unwrap();
        parent.reply(&prompt, reply(command));
        command.to_owned()
    });
    parent.close();
    assert_eq!((parent.count_unread("prompt"), parent.count_unread("promptWithdrawn")), (0, 0));
}

#[test]
fn fifty_children_each_get_their_own_twenty_answers_from_one_watcher() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    swarm(&home, |reply| {
        let request = event(&mut watcher, "request");
        let command = request["command"].as_str().unwrap();
        let mut reply = reply(command);
        reply["id"] = request["id"].clone();
        watcher.write(reply);
        command.to_owned()
    });
    watcher.close();
    assert_eq!(watcher.unread, Vec::<Value>::new());
}

#[test]
fn a_watcher_cannot_answer_ahead_of_the_parents_deny() {
    let home = asking_home();
    home.write(
        "strict/askgate/config.json",
        r#"{"permission": {"bash": {"*": "allow", "rm *": "deny"}}}"#,
    );
    let mut command = home.command(&["serve"]);
    command.env("XDG_CONFIG_HOME", home.path("strict"));
    let mut parent =
        Engine::spawn(command).started(json!({"sessionId": "parent", "canPrompt": true}));
    let mut watcher = watcher(&home);

    assert_eq!(outcome(ask(&home, "rm x"))["resolution"], "policy_deny");
    let asking = ask(&home, "make");
    let prompt = parent.next("prompt");
    parent.reply(&prompt, json!({"answer": "deny"}));
    assert_eq!(outcome(asking)["resolution"], "user_denied");
    watcher.close();
    assert_eq!(watcher.unread, Vec::<Value>::new());
}

#[test]
fn a_request_from_the_original_is_served() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    let id = "1766000000000-k3j2h1g0-4242";
    let request = json!({
        "id": id, "createdAt": 1_766_000_000_000_u64, "requesterSessionId": "child",
        "targetSessionId": "parent",
        "requesterAgentName": "unknown", "message": "May I?",
    });
    place_request(&home, id, request.to_string());
    assert_holds(event(&mut watcher, "request")["message"].as_str().unwrap(), &["May I?"]);
    watcher.write(json!({"id": id, "answer": "deny", "reason": "no"}));
    eventually(|| messages(&home, "requests").is_empty());

    let response: Value =
        serde_json::from_str(&home.read(&format!("{MAILBOX}/responses/{id}.json"))).unwrap();
    let fields =
        ["approved", "state", "denialReason", "responderSessionId"].map(|field| &response[field]);
    assert_eq!(json!(fields), json!([false, "denied_with_reason", "no", "parent"]));
}

fn place_request(home: &Home, id: &str, content: impl AsRef<[u8]>) {
    let name = format!("{MAILBOX}/requests/{id}.json");
    home.write(&format!("{name}.tmp"), content);
    fs::rename(home.path(&format!("{name}.tmp")), home.path(&name)).unwrap();
}

#[test]
fn a_parents_grant_for_its_project_does_not_answer_another_project() {
    let home = asking_home();
    let mut parent = Engine::prompting(&home, "parent");
    let answer = |parent: &mut Engine, answer| {
        let prompt = parent.next("prompt");
        parent.reply(&prompt, json!({"answer": answer}));
    };
    let id = parent.send("authorize", bash("git push"));
    answer(&mut parent, "project");
    assert_eq!(parent.result(id)["resolution"], "user_approved_always");
    let elsewhere = home.command(&authorize("git push")).current_dir(home.root()).spawn().unwrap();
    answer(&mut parent, "deny");
    assert_eq!(outcome(elsewhere)["resolution"], "user_denied");
}

#[test]
fn the_outcome_and_the_log_say_who_answered() {
    let home = asking_home();
    assert_eq!(outcome(ask(&home, "make"))["answeredBy"], Value::Null);

    let mut watcher = watcher(&home);
    let asking = ask(&home, "make");
    let id = event(&mut watcher, "request")["id"].take();
    watcher.write(json!({"id": id, "answer": "deny"}));
    assert_eq!(outcome(asking)["answeredBy"], "watcher");

    let mut parent = Engine::prompting(&home, "parent");
    let asking = ask(&home, "make");
    let prompt = parent.next("prompt");
    parent.reply(&prompt, json!({"answer": "once"}));
    assert_eq!(outcome(asking)["answeredBy"], "session:parent");

    let log = home.read(".local/state/askgate/review.jsonl");
    let records = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let answered: Vec<_> = records
        .filter(|record| record["answeredBy"].is_string())
        .map(|record| json!([record["sessionId"], record["answeredBy"]]))
        .collect();
    assert_eq!(
        json!(answered),
        json!([["child", "watcher"], ["parent", "prompt"], ["child", "session:parent"]])
    );
}
