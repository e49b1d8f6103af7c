//! Where an ask goes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use super::{AGENTS, Said, hook, say, shell};
use crate::harness::{Home, assert_holds, feed};

const RULES: &str = r#"{"*": "allow", "bash": {"*": "allow", "git push *": "ask"}}"#;

/// `askgate watch --json`, ready for asks.
struct Watcher {
    process: Child,
    events: Lines<BufReader<ChildStdout>>,
}

impl Watcher {
    fn start(home: &Home) -> Self {
        let mut process = home.command(&["watch", "--json"]).spawn().unwrap();
        let mut watcher =
            Self { events: BufReader::new(process.stdout.take().unwrap()).lines(), process };
        watcher.next("ready");
        watcher
    }

    fn next(&mut self, wanted: &str) -> Value {
        let mut events =
            self.events.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        events.find(|event| event["event"] == wanted).unwrap()
    }

    /// What the hook says of `call` when its ask gets `answer`.
    fn answer(&mut self, home: &Home, agent: &str, call: &Value, answer: &str) -> Said {
        std::thread::scope(|scope| {
            let said = scope.spawn(|| say(home, agent, call));
            let id = self.next("request")["id"].clone();
            writeln!(
                self.process.stdin.as_ref().unwrap(),
                "{}",
                json!({"id": id, "answer": answer})
            )
            .unwrap();
            said.join().unwrap()
        })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn only_an_attended_claude_and_an_opted_in_gemini_are_told_to_ask() {
    let home = Home::with_rules(RULES);
    for (agent, attended, options, expected) in [
        ("claude", "1", &[][..], "ask"),
        ("claude", "0", &[], "deny"),
        ("claude", "", &["--native-ask"], "deny"),
        ("codex", "1", &["--native-ask"], "deny"),
        ("gemini", "1", &[], "deny"),
        ("gemini", "", &["--native-ask"], "ask"),
    ] {
        let call = shell(&home, agent, "git push").to_string();
        let said = Said::by(
            agent,
            &feed(hook(&home, agent, options).env("CLAUDE_CODE_SESSION_ATTENDED", attended), call),
        );
        assert_eq!(said.decision, expected, "{agent} {options:?}");
        assert_holds(
            &said.reason,
            &["git push *", if expected == "deny" { "askgate watch" } else { "askgate allow" }],
        );
    }
}

#[test]
fn a_session_grant_holds_in_that_session_alone_until_it_ends() {
    for agent in AGENTS {
        let home = Home::with_rules(RULES);
        let (mut watcher, push) = (Watcher::start(&home), shell(&home, agent, "git push"));
        assert!(watcher.answer(&home, agent, &push, "once").lets_it_run());
        assert_holds(&watcher.answer(&home, agent, &push, "deny").reason, &["refused"]);
        assert!(watcher.answer(&home, agent, &push, "session").lets_it_run());
        drop(watcher);

        let mut elsewhere = push.clone();
        elsewhere["session_id"] = json!("s2");
        assert!(
            say(&home, agent, &push).lets_it_run() && !say(&home, agent, &elsewhere).lets_it_run()
        );
        assert_eq!(
            say(&home, agent, &json!({"session_id": "s1", "hook_event_name": "SessionEnd"}))
                .decision,
            "nothing"
        );
        assert_eq!(say(&home, agent, &push).decision, "deny");
    }
}

#[test]
fn an_ask_that_gets_no_answer_is_denied_before_the_hook_times_out() {
    let home = Home::with_rules(RULES);
    let _silent = Watcher::start(&home);
    let ran = feed(
        &mut hook(&home, "gemini", &["--timeout", "12"]),
        shell(&home, "gemini", "git push").to_string(),
    );
    let said = Said::by("gemini", &ran);
    assert!(said.decision == "deny" && said.reason.contains("no answer came in 9s"), "{said:?}");
}

#[test]
fn each_decision_is_logged_with_its_session_and_no_content() {
    let home = Home::with_rules(RULES);
    say(&home, "claude", &shell(&home, "claude", "ls"));
    for agent in AGENTS {
        let (tool, input) = match agent {
            "claude" => ("Write", json!({"file_path": "a", "content": "private words"})),
            "codex" => ("apply_patch", json!({"command": "*** Add File: a\n+private words"})),
            _ => ("write_file", json!({"file_path": "a", "content": "private words"})),
        };
        say(&home, agent, &super::payload(&home, agent, tool, input));
    }
    let log = home.read(".local/state/askgate/review.jsonl");
    let first: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!([&first["sessionId"], &first["command"], &first["action"]], ["s1", "ls", "allow"]);
    assert!(log.lines().count() == 4 && !log.contains("private words"), "{log}");
}
