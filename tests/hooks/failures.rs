//! Whatever goes wrong, the agent hears a deny.

use std::io::Read;

use askgate_core::MAX_CALL_BYTES;
use serde_json::json;

use super::{AGENTS, Said, hook, payload, shell};
use crate::harness::{Home, Ran, assert_holds, feed};

const LOG: &str = ".local/state/askgate/review.jsonl";

fn allowing() -> Home {
    Home::with_rules(r#"{"*": "allow"}"#)
}

#[test]
fn bad_input_is_denied_with_its_cause() {
    let home = allowing();
    for agent in AGENTS {
        let with = |key: &str, value| {
            let mut call = shell(&home, agent, "ls");
            call[key] = value;
            call.to_string().into_bytes()
        };
        let other_event = if agent == "gemini" { "PreToolUse" } else { "BeforeTool" };
        for (input, cause) in [
            (Vec::new(), "not a JSON object"),
            (b"{\"hook_event_name\": \"PreTo".to_vec(), "not a JSON object"),
            (b"\xff".to_vec(), "not UTF-8"),
            (b"{}".to_vec(), "`hook_event_name` is missing"),
            (with("hook_event_name", json!(other_event)), "not an event of"),
            (with("tool_name", json!(7)), "`tool_name`"),
            (with("tool_input", json!("ls")), "not an object"),
            (with("tool_input", json!({})), "`command` is missing"),
            (with("tool_input", json!({"command": ["ls"]})), "`command` is not"),
            (with("cwd", json!(7)), "`cwd` is not"),
            (with("agent_type", json!(7)), "`agent_type` is not"),
        ] {
            let said = Said::by(agent, &feed(&mut hook(&home, agent, &[]), input));
            assert!(
                said.decision == "deny" && said.reason.contains(cause),
                "{agent}, {cause}: {said:?}"
            );
            assert_holds(home.read(LOG).lines().last().unwrap(), &["blocked", agent, cause]);
        }
    }
}

#[test]
fn an_outsize_payload_is_denied_by_naming_the_limit() {
    let home = allowing();
    let call = payload(
        &home,
        "claude",
        "Write",
        json!({"file_path": "a", "content": "x".repeat(MAX_CALL_BYTES)}),
    );
    let said = Said::by("claude", &feed(&mut hook(&home, "claude", &[]), call.to_string()));
    assert_eq!(said.decision, "deny");
    assert_holds(&said.reason, &["16 MiB"]);
}

#[test]
fn a_hook_that_is_stuck_denies_before_the_agent_gives_up() {
    let home = allowing();
    let mut stuck = AGENTS.map(|agent| hook(&home, agent, &["--timeout", "6"]).spawn().unwrap());
    for (agent, child) in AGENTS.into_iter().zip(&mut stuck) {
        let (_never_closed, mut stdout) = (child.stdin.take(), String::new());
        child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        let said = Said::by(
            agent,
            &Ran { code: child.wait().unwrap().code().unwrap(), stdout, stderr: String::new() },
        );
        assert!(said.decision == "deny" && said.reason.contains("in time"), "{said:?}");
    }
    assert_eq!(home.read(LOG).lines().filter(|line| line.contains("in time")).count(), 3);
}

#[test]
fn a_home_that_cannot_be_found_is_a_deny() {
    let home = allowing();
    for agent in AGENTS {
        let ran = feed(
            hook(&home, agent, &[]).env("HOME", "relative"),
            shell(&home, agent, "ls").to_string(),
        );
        assert_eq!(Said::by(agent, &ran).decision, "deny");
    }
}

#[test]
fn a_broken_policy_allows_nothing_and_says_where_it_is_broken() {
    let home = Home::with_rules(r#"{"*": "allow", "bash": "alow"}"#);
    for agent in AGENTS {
        let said = super::say(&home, agent, &shell(&home, agent, "ls"));
        assert!(said.decision == "deny" && said.reason.contains("config.json:1:"), "{said:?}");
    }
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let home = allowing();
    home.write(".local/state", "a file where the folder should be");
    assert_eq!(super::say(&home, "claude", &shell(&home, "claude", "ls")).decision, "allow");
}

#[test]
fn a_bad_typed_command_is_refused_in_that_events_own_words() {
    let ran = feed(
        &mut hook(&Home::new(), "claude", &[]),
        r#"{"hook_event_name": "UserPromptExpansion"}"#,
    );
    assert_eq!(ran.json()["decision"], "block");
}

/// The release binary is linked statically, where these functions crash.
#[test]
#[cfg(target_os = "linux")]
fn the_binary_makes_no_nss_call() {
    let binary = std::fs::read(crate::harness::BINARY).unwrap();
    let imports =
        |name: &str| memchr::memmem::find(&binary, format!("\0{name}\0").as_bytes()).is_some();
    assert!(imports("setitimer"));
    for name in ["getpwuid", "getpwnam", "getgrgid", "getgrnam", "gethostbyname", "getaddrinfo"] {
        assert!(!imports(name) && !imports(&format!("{name}_r")), "{name}");
    }
}
