//! `askgate hook`, `install`, `uninstall` and `doctor`.

mod asking;
mod bounds;
mod captured;
mod claude;
mod deferring;
mod doctor;
mod failures;
mod foreign;
mod install;
mod named_files;
mod others;
mod tools;

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Home, Ran, feed};

const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];

/// The hook, started as `agent` starts it.
fn hook(home: &Home, agent: &str, options: &[&str]) -> Command {
    let mut command = home.command(&[&["hook", agent], options].concat());
    if agent != "codex" {
        command.env("CLAUDE_PROJECT_DIR", home.path("project"));
    }
    if agent == "gemini" {
        command.env("GEMINI_PROJECT_DIR", home.path("project"));
    }
    command
}

fn payload(home: &Home, agent: &str, tool: &str, input: Value) -> Value {
    let event = if agent == "gemini" { "BeforeTool" } else { "PreToolUse" };
    json!({"session_id": "s1", "cwd": home.path("project"), "hook_event_name": event, "tool_name": tool, "tool_input": input})
}

fn shell(home: &Home, agent: &str, command: &str) -> Value {
    payload(
        home,
        agent,
        if agent == "gemini" { "run_shell_command" } else { "Bash" },
        json!({"command": command}),
    )
}

/// What a hook said of a tool call.
#[derive(Debug)]
struct Said {
    /// `allow`, `ask`, `deny`, or `nothing`.
    decision: String,
    reason: String,
}

impl Said {
    /// Reads the answer as strictly as the strictest agent does.
    #[track_caller]
    fn by(agent: &str, ran: &Ran) -> Self {
        assert_eq!(ran.code, 0, "{ran:?}");
        if ran.stdout.is_empty() {
            return Self { decision: "nothing".to_owned(), reason: String::new() };
        }
        let answer = ran.json();
        let (decision, reason) = if agent == "gemini" {
            (&answer["decision"], &answer["reason"])
        } else {
            let own = &answer["hookSpecificOutput"];
            let (decision, reason) = (&own["permissionDecision"], &own["permissionDecisionReason"]);
            let only = json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
            assert_eq!(answer, json!({"hookSpecificOutput": only}));
            (decision, reason)
        };
        assert!(agent != "codex" || decision == "deny", "Codex understands only a deny: {answer}");
        assert_ne!(reason, "");
        Self {
            decision: decision.as_str().unwrap().to_owned(),
            reason: reason.as_str().unwrap().to_owned(),
        }
    }

    fn lets_it_run(&self) -> bool {
        ["allow", "nothing"].contains(&self.decision.as_str())
    }
}

#[track_caller]
fn say(home: &Home, agent: &str, payload: &Value) -> Said {
    Said::by(agent, &feed(&mut hook(home, agent, &[]), payload.to_string()))
}
