//! `askgate serve`, as its client sees it.

use serde_json::{Value, json};

use crate::engine::{Engine, bash};
use crate::harness::{Home, USER_POLICY, assert_holds, feed};

const RULES: &str =
    r#"{"*": "ask", "read": "allow", "bash": {"rm *": "deny"}, "path": {"*.env": "deny"}}"#;

fn read(path: &str) -> Value {
    json!({"tool": "read", "input": {"path": path}})
}

#[test]
fn the_documented_example_runs() {
    let lines = include_str!("../docs/reference/protocol.md")
        .lines()
        .filter_map(|line| line.strip_prefix("  '")?.split('\'').next());
    let input: String = lines.map(|line| format!("{line}\n")).collect();
    let messages = feed(&mut Home::new().command(&["serve"]), input).success().json_lines();
    let order: Vec<_> =
        messages.iter().map(|message| message.get("method").unwrap_or(&message["id"])).collect();
    assert_eq!(json!(order), json!(["config", 1, "decision", 2, 3]));
    assert_eq!(messages[3]["result"]["action"], "deny");
}

#[test]
fn a_waiting_call_holds_up_no_other_and_one_grant_clears_several() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    let waiting =
        ["git add a", "git add b", "make"].map(|command| engine.send("authorize", bash(command)));
    assert_eq!(engine.call("authorize", read("a"))["resolution"], "policy_allow");
    assert_eq!(engine.count_unread("prompt"), 1);

    let prompt = engine.next("prompt");
    assert_eq!(
        (&prompt["params"]["call"], &prompt["params"]["grants"]),
        (&json!(["git add a"]), &json!(["bash: git add *"]))
    );
    engine.reply(&prompt, json!({"answer": "session"}));
    assert_eq!(engine.result(waiting[0])["resolution"], "user_approved_for_session");
    assert_eq!(engine.result(waiting[1])["resolution"], "session_approved");

    let prompt = engine.next("prompt");
    engine.reply(&prompt, json!({"answer": "deny", "reason": "use just"}));
    assert_holds(
        engine.result(waiting[2])["reason"].as_str().unwrap(),
        &["The user refused", "use just"],
    );
}

#[test]
fn anything_but_a_yes_denies() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    for (key, value) in [
        ("result", json!(null)),
        ("result", json!({"answer": "yes"})),
        ("error", json!({"code": 1})),
    ] {
        let id = engine.send("authorize", bash("make"));
        let prompt = engine.next("prompt");
        engine.write(json!({"jsonrpc": "2.0", "id": prompt["id"], key: value}));
        assert_eq!(engine.result(id)["resolution"], "confirmation_unavailable");
    }
}

#[test]
fn a_cancelled_call_is_denied_and_a_late_yes_grants_nothing() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    let id = engine.send("authorize", bash("make"));
    let prompt = engine.next("prompt");
    engine.write(json!({"jsonrpc": "2.0", "method": "cancel", "params": {"id": id}}));
    engine.reply(&prompt, json!({"answer": "session"}));
    assert_eq!(engine.result(id)["action"], "deny");
    assert_eq!(engine.next("promptWithdrawn")["params"]["id"], prompt["id"]);
    assert_eq!(engine.next("decision")["params"]["resolution"], "withdrawn");
    assert_eq!(engine.call("check", bash("make"))["action"], "ask");
}

#[test]
fn shutdown_and_the_end_of_input_deny_what_waits() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    let first = engine.send("authorize", bash("make"));
    engine.call("shutdown", json!({}));
    assert_eq!(engine.result(first)["resolution"], "withdrawn");
    let mut engine = engine.started(json!({"sessionId": "two", "canPrompt": true}));
    let waiting = ["make", "cmake"].map(|command| engine.send("authorize", bash(command)));
    engine.close();
    assert_eq!(waiting.map(|id| engine.result(id)["resolution"].take()), ["withdrawn"; 2]);
    assert_eq!((engine.count_unread("prompt"), engine.count_unread("promptWithdrawn")), (2, 2));
}

#[test]
fn an_unanswered_prompt_times_out() {
    let home = Home::new();
    home.write(USER_POLICY, r#"{"promptTimeoutMs": 20}"#);
    let mut engine = Engine::prompting(&home, "one");
    assert_eq!(engine.call("authorize", bash("make"))["resolution"], "confirmation_unavailable");
    assert_eq!(engine.count_unread("promptWithdrawn"), 1);
}

#[test]
fn a_policy_edit_applies_at_once_and_its_problem_is_told_once() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    assert_eq!(engine.next("config")["params"]["problems"], json!([]));
    let id = engine.send("authorize", bash("make"));
    let prompt = engine.next("prompt");
    home.write(USER_POLICY, r#"{"debugLog": true, "colour": 1, "permission": {"*": "deny"}}"#);
    engine.reply(&prompt, json!({"answer": "once"}));
    assert_eq!(engine.result(id)["resolution"], "policy_deny");
    let config = engine.next("config")["params"].take();
    assert_eq!(
        (&config["settings"]["debugLog"], &config["problems"][0]["severity"]),
        (&json!(true), &json!("warning"))
    );
    engine.call("reload", json!({}));
    assert_eq!(engine.next("config")["params"]["problems"], json!([]));
}

#[test]
fn a_clients_own_path_preview_and_skills_count() {
    let home = Home::with_rules(
        r#"{"read": "allow", "path": {"*.env": "deny"}, "skill": {"secret": "deny"}}"#,
    );
    let mut engine = Engine::prompting(&home, "one");
    let mut call = read("lib/x/SKILL.md");
    call["skills"] = json!([{"name": "secret", "path": home.path("project/lib/x")}]);
    assert_eq!(engine.call("authorize", call)["action"], "deny");
    assert_eq!(engine.call("authorizeSkill", json!({"name": "secret"}))["action"], "deny");
    assert_eq!(
        engine.call("authorize", json!({"tool": "upload", "path": ".env"}))["action"],
        "deny"
    );
    engine.send("authorize", json!({"tool": "upload", "input": {}, "preview": "to \u{1b}[2Jops"}));
    assert_eq!(engine.next("prompt")["params"]["call"], json!(["to \\u{1b}[2Jops"]));
}

#[test]
fn only_what_is_wholly_denied_is_hidden() {
    let home = Home::with_rules(
        r#"{"write": "deny", "bash": {"*": "deny", "ls": "allow"}, "skill": {"b": "deny"}}"#,
    );
    let hidden = Engine::prompting(&home, "one")
        .call("hidden", json!({"tools": ["bash", "write"], "skills": ["a", "b"]}));
    assert_eq!(hidden, json!({"tools": ["write"], "skills": ["b"]}));
}

#[test]
fn a_subagents_ask_reaches_its_parents_prompt() {
    let home = Home::with_rules(RULES);
    let mut parent = Engine::prompting(&home, "parent");
    let start = json!({"sessionId": "child", "parentSessionId": "parent"});
    let mut child = Engine::spawn(home.command(&["serve"])).started(start);
    let mut ask = |command: &str, answer: &str| {
        let id = child.send("authorize", bash(command));
        let prompt = parent.next("prompt");
        assert_eq!(prompt["params"]["forwarding"]["requesterSessionId"], "child");
        parent.reply(&prompt, json!({"answer": answer}));
        assert_eq!(child.result(id)["action"], "allow");
        ["parent", "child"]
            .map(|session| home.run(&["check", "--session", session, "bash", command]).code)
    };
    assert_eq!(ask("make a", "subagent"), [3, 0]);
    assert_eq!(ask("make b", "session"), [0, 3]);
    assert_eq!(child.call("authorize", bash("make b"))["action"], "allow");

    child.send("authorize", bash("make c"));
    let prompt = parent.next("prompt");
    drop(child);
    assert_eq!(parent.next("promptWithdrawn")["params"]["id"], prompt["id"]);
}

#[test]
fn bad_lines_get_errors_and_the_session_goes_on() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::spawn(home.command(&["serve"]));
    let request = |method: &str, params: Value| json!({"jsonrpc": "2.0", "id": "x", "method": method, "params": params});
    let code = |engine: &mut Engine, line: String| {
        engine.write(line);
        engine.take(|message| message.get("error").is_some())["error"]["code"].as_i64().unwrap()
    };
    assert_eq!(code(&mut engine, request("check", read("a")).to_string()), -32002);
    assert_eq!(
        code(
            &mut engine,
            request("start", json!({"sessionId": "a", "project": "gone"})).to_string()
        ),
        -32602
    );
    let mut engine = engine.started(json!({"sessionId": "one", "canPrompt": true}));
    for (line, expected) in [
        ("{\"jsonrpc\"".to_owned(), -32700),
        ("[]".to_owned(), -32600),
        (r#"{"id": 1, "method": "reload"}"#.to_owned(), -32600),
        ("x".repeat(16 << 20), -32600),
        (request("launch", json!({})).to_string(), -32601),
        (request("authorize", json!({"tool": 1})).to_string(), -32602),
        (request("ask", json!(["message"])).to_string(), -32602),
        (request("start", json!({"sessionId": "two"})).to_string(), -32002),
        (format!("{0}\r\n\r\n{0}", request("authorize", bash("make"))), -32600),
    ] {
        assert_eq!(code(&mut engine, line), expected);
    }
    assert_eq!(
        engine.call("authorize", json!({"tool": "bash", "input": {"command": 1}}))["action"],
        "deny"
    );
    assert_eq!(engine.call("authorize", read("a"))["action"], "allow");
}

#[test]
fn a_changed_link_shows_in_the_next_call() {
    let home = Home::with_rules(r#"{"*": "allow", "path": {"*.env": "deny"}}"#);
    let mut engine = Engine::prompting(&home, "one");
    for (target, action) in [("a", "allow"), (".env", "deny"), ("b", "allow")] {
        home.link("project/notes", target);
        assert_eq!(engine.call("check", bash("cat notes"))["action"], action);
        std::fs::remove_file(home.path("project/notes")).unwrap();
    }
}

#[test]
fn a_yes_does_not_cover_what_came_to_need_approval_while_the_prompt_was_open() {
    let home = Home::with_rules(RULES);
    let mut engine = Engine::prompting(&home, "one");
    let id = engine.send("authorize", json!({"tool": "write", "input": {"path": "notes"}}));
    let prompt = engine.next("prompt");
    home.link("project/notes", &home.path(USER_POLICY));
    engine.reply(&prompt, json!({"answer": "once"}));
    let result = engine.result(id);
    assert_eq!(result["action"], "deny");
    assert_holds(result["reason"].as_str().unwrap(), &["changed while the prompt was open"]);
}
