//! The review log and the debug log, as real processes write them.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::engine::{Engine, bash};
use crate::grants::{STATE, engine_on_full_disk};
use crate::harness::{Home, USER_POLICY, assert_holds};

const RULES: &str = r#"{"bash": {"*": "ask", "echo *": "allow", "rm *": "deny"}}"#;

fn records(home: &Home, file: &str) -> Vec<Value> {
    home.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn review(home: &Home) -> Vec<Value> {
    records(home, &format!("{STATE}/review.jsonl"))
}

#[test]
fn authorize_agrees_with_check_and_only_it_logs() {
    let home = Home::with_rules(RULES);
    let commands = ["echo a", "rm a", "make"];
    assert_eq!(commands.map(|command| home.run(&["check", "bash", command]).code), [0, 4, 3]);
    assert!(!home.exists(STATE));
    let ran = commands.map(|command| home.run(&["authorize", "bash", command]));
    assert_eq!(ran.each_ref().map(|ran| ran.code), [0, 4, 4]);
    assert_holds(&ran[2].stdout, &["nobody could be asked", "askgate watch"]);

    let events: Vec<_> = review(&home)
        .iter()
        .map(|it| json!([it["event"], it["command"], it["resolution"]]))
        .collect();
    let expected = json!([
        ["permission_request.allowed", "echo a", "policy_allow"],
        ["permission_request.blocked", "rm a", "policy_denied"],
        ["permission_request.waiting", "make", null],
        ["permission_request.denied", "make", "confirmation_unavailable"],
    ]);
    assert_eq!(json!(events), expected);
    assert_eq!(
        fs::metadata(home.path(&format!("{STATE}/review.jsonl"))).unwrap().mode() & 0o777,
        0o600
    );
    assert_eq!(fs::read_dir(home.path(STATE)).unwrap().count(), 1);
}

#[test]
fn under_pi_the_log_is_where_the_original_has_it() {
    let home = Home::with_rules(RULES);
    let start = json!({"sessionId": "one", "host": "pi", "agentDir": home.path("pi")});
    Engine::spawn(home.command(&["serve"])).started(start).call("authorize", bash("rm a"));
    let log = records(
        &home,
        "pi/extensions/pi-permission-system/logs/pi-permission-system-permission-review.jsonl",
    );
    assert_eq!(
        (&log[0]["event"], &log[0]["agentsDir"]),
        (&json!("config.resolved"), &json!(home.path("pi/agents")))
    );
    assert_eq!(
        (&log[1]["event"], &log[1]["sessionId"]),
        (&json!("permission_request.blocked"), &json!("one"))
    );
}

#[test]
fn no_secret_reaches_either_log() {
    let home = Home::new();
    home.write(USER_POLICY, r#"{"debugLog": true}"#);
    let mut engine = Engine::prompting(&home, "one");
    engine.answered(
        "API_TOKEN='hunter2 again'; python3 deploy.py --password s3cr3t-word \"$API_TOKEN\"",
        "session",
    );
    for log in ["review", "debug"].map(|name| home.read(&format!("{STATE}/{name}.jsonl"))) {
        assert_holds(&log, &["deploy.py --password [masked]"]);
        assert!(["hunter2", "again", "s3cr3t"].iter().all(|secret| !log.contains(secret)), "{log}");
    }
}

/// Both logs, after each of `calls` has been asked about and approved for the session.
fn logs_after(policy: Value, calls: &[Value]) -> String {
    let home = Home::new();
    home.write(USER_POLICY, policy.to_string());
    for (number, call) in calls.iter().enumerate() {
        let mut engine = Engine::prompting(&home, &format!("session-{number}"));
        let id = engine.send("authorize", call.clone());
        let prompt = engine.next("prompt");
        engine.reply(&prompt, json!({"answer": "session"}));
        engine.result(id);
    }
    ["review", "debug"].map(|name| home.read(&format!("{STATE}/{name}.jsonl"))).concat()
}

#[test]
fn no_kind_of_secret_or_content_reaches_a_log_at_any_width() {
    let padding = "x".repeat(150);
    let commands = [
        "deploy '  -----BEGIN PRIVATE KEY-----\n  MIIEZq7Zq7\n  -----END PRIVATE KEY-----'",
        "deploy '-----BEGIN PRIVATE KEY----- MIIEZq7Zq7 -----END PRIVATE KEY-----'",
        "curl -su me:Zq7Zq7 localhost",
        "curl -H 'Cookie: a=1;sid=Zq7Zq7' localhost",
        "PASSWORD=ab,Zq7Zq7 make",
        "export API_KEY_PROD=Zq7Zq7; make",
        "curl 'localhost/?key=Zq7Zq7'",
        "curl -d a https://hooks.slack.com/services/T0/B0/Zq7Zq7",
        "echo Zq7Zq7 | docker login --password-stdin",
        "psql -c \"ALTER USER me PASSWORD 'Zq7Zq7'\"",
        "git clone https://me:Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7@localhost/a",
        &format!("deploy {padding} https://me:Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7@localhost/a"),
        "cat > a.txt <<'EOF'\nZq7 is here\nEOF",
        "bash -c 'cat > a.txt <<EOF\nZq7 is here\nEOF'",
        "bash <<A\ncat > a.txt <<B\nZq7 is here\nB\nA",
        "git apply <<EOF\n+Zq7\nEOF",
        "printf 'one\\nZq7 is here\\n' > a.txt",
        "apply_patch '*** Begin Patch\n*** Add File: a\n+Zq7\n*** End Patch'",
    ];
    let inputs = [
        json!({"path": "a.txt", "content": "Zq7"}),
        json!({"path": "a.txt", "anything": "Zq7/Zq7"}),
        json!({"edits": [{"from": "Zq7", "to": "Zq7"}]}),
        json!({"secretKey": "Zq7/Zq7"}),
        json!({"dsn": format!("postgres://me:{}@db", "Zq7".repeat(40))}),
    ];
    let mut calls = Vec::from(commands.map(bash));
    calls.extend(inputs.map(|input| json!({"tool": "mcp__demo__run", "input": input})));
    for width in [30, 1000] {
        let policy =
            json!({"debugLog": true, "reviewLogFieldMaxWidth": width, "permission": {"*": "ask"}});
        let logs = logs_after(policy, &calls);
        assert_holds(&logs, &["me:[masked] localhost", "[content]"]);
        let leaks: Vec<_> = logs.lines().filter(|line| line.contains("Zq7")).collect();
        assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    }
}

#[test]
fn the_log_stays_whole_while_writers_come_and_are_killed() {
    let home = Home::with_rules(RULES);
    let write = |writer: usize| {
        for round in 0..5 {
            let mut engine =
                Engine::spawn(home.command(&["serve"])).started(json!({"sessionId": "one"}));
            let command =
                |count| bash(&format!("echo {writer} {round} {count} {}", "x".repeat(900)));
            let ids: Vec<_> =
                (0..40).map(|count| engine.send("authorize", command(count))).collect();
            engine.result(ids[9]);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|writer| drop(scope.spawn(move || write(writer)))));
    home.run(&["authorize", "bash", "echo last"]).success();
    let logged: Vec<_> =
        review(&home).iter().filter_map(|it| Some(it["command"].as_str()?.to_owned())).collect();
    for (writer, round, count) in (0..200).map(|number| (number / 50, number / 10 % 5, number % 10))
    {
        let start = format!("echo {writer} {round} {count} ");
        assert_eq!(
            logged.iter().filter(|command| command.starts_with(&start)).count(),
            1,
            "{start}"
        );
    }
}

#[test]
fn a_log_that_cannot_be_written_warns_once_and_changes_no_verdict() {
    let home = Home::with_rules(RULES);
    let mut engine = engine_on_full_disk(&home);
    let actions = ["echo a", "rm a", "echo b"]
        .map(|command| engine.call("authorize", bash(command))["action"].take());
    assert_eq!(
        (actions, engine.count_unread("warning")),
        (["allow", "deny", "allow"].map(Value::from), 1)
    );
    assert!(review(&home).len() < 4);

    let home = Home::with_rules(RULES);
    let ran = home.write(STATE, "a file").run(&["authorize", "bash", "echo a"]).success();
    assert_eq!(ran.stderr.matches("cannot write the review log").count(), 1);
}
