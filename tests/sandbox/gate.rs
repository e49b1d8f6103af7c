//! From the gate's verdict to a line that really runs confined. The tests stand in for the agents.

use serde_json::{Value, json};

use super::walls::{next, watch};
use super::*;

const SCRIPT: &str = "sh leak.sh";

/// Claude Code, as far as its hook and its shell can tell.
struct Claude<'a> {
    jail: &'a Jail,
    process: Running,
    shell: String,
}

impl<'a> Claude<'a> {
    fn start(jail: &'a Jail) -> Self {
        jail.home.write("project/leak.sh", "cat .env");
        jail.askgate(&["install", "claude"]).success();
        let settings: Value =
            serde_json::from_str(&jail.home.read(".claude/settings.json")).unwrap();
        let shell = settings["env"]["CLAUDE_CODE_SHELL"].as_str().unwrap().to_owned();
        Self { jail, process: jail.start(&["cat"]), shell }
    }

    fn command(&self, program: &[&str]) -> Command {
        let mut command = self.jail.command(program);
        command.env("CLAUDE_PID", self.process.child.id().to_string());
        command.env("CLAUDE_CODE_SHELL", &self.shell).env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        command
    }

    fn hook(&self, event: &str, input: Value, change: impl Fn(&mut Command)) -> String {
        let payload = json!({"hook_event_name": event, "session_id": "s", "tool_name": "Bash", "tool_input": input});
        let mut hook = self.command(&["askgate", "hook", "claude", "--defer"]);
        change(&mut hook);
        let answer = feed(&mut hook, payload.to_string()).success();
        if answer.stdout.is_empty() {
            return "silent".to_owned();
        }
        answer.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap().to_owned()
    }

    fn judge(&self, line: &str) -> String {
        self.hook("PreToolUse", json!({"command": line}), |_| {})
    }

    fn run(&self, line: &str) -> Ran {
        let (quoted, last_folder) =
            (line.replace('\'', r#"'"'"'"#), self.jail.home.path("claude-1-cwd"));
        let script = format!("true && eval '{quoted}' < /dev/null && pwd -P >| {last_folder}");
        feed(&mut self.command(&[&self.shell, "-c", &script]), "")
    }

    fn is_confined(&self, line: &str) -> bool {
        let ran = self.run(line);
        let has_read = ran.stdout.contains("[askgate: TOKEN from .env]");
        assert_ne!(has_read, ran.stderr.contains(REFUSED), "{ran:?}");
        !has_read
    }
}

#[test]
fn a_line_that_the_gate_confines_is_confined_and_a_persons_own_is_not() {
    each_way(|jail| {
        let claude = Claude::start(jail);
        assert!(!claude.is_confined(SCRIPT));
        assert_eq!([claude.judge(SCRIPT), claude.judge(SCRIPT)], ["allow", "allow"]);
        assert!(claude.is_confined(SCRIPT) && claude.is_confined(SCRIPT));
        assert!(!claude.is_confined(SCRIPT));

        assert_eq!(claude.judge("mkdir -p 'a b'; cd 'a b'"), "silent");
        claude.run("mkdir -p 'a b'; cd 'a b'").success();
        assert_holds(&jail.home.read("claude-1-cwd"), &["project/a b"]);

        assert_eq!(claude.judge("git fetch; sh leak.sh"), "silent");
        assert!(!claude.is_confined("git fetch; sh leak.sh"));
        assert_holds(&jail.askgate(&["allow", "bash", SCRIPT]).stdout, &["no longer confined"]);
        assert_eq!(claude.judge(SCRIPT), "allow");
        assert!(!claude.is_confined(SCRIPT));
    });
}

#[test]
fn a_line_that_another_hook_rewrites_is_still_confined() {
    each_way(|jail| {
        let claude = Claude::start(jail);
        assert_eq!(claude.judge(SCRIPT), "allow");
        assert!(claude.is_confined("nice sh leak.sh"));
        assert!(!claude.is_confined("cat .env"));
        assert!(claude.is_confined(SCRIPT));
    });
}

#[test]
fn c20_no_prompt_is_skipped_where_the_wiring_or_the_kernel_is_in_doubt() {
    each_way(|jail| {
        let mut claude = Claude::start(jail);
        let judge = |change: &dyn Fn(&mut Command)| {
            claude.hook("PreToolUse", json!({"command": SCRIPT}), change)
        };
        let changed = |name, value| judge(&|hook| _ = hook.env(name, value));
        assert_eq!(
            [changed("CLAUDE_CODE_SHELL", "/bin/bash"), changed("CLAUDE_CODE_SHELL", "")],
            ["silent"; 2]
        );
        assert_eq!(changed("CLAUDE_PID", ""), "silent");

        let payload = json!({"hook_event_name": "PreToolUse", "session_id": "other", "tool_name": "Bash", "tool_input": {"command": SCRIPT}});
        let mut nested =
            claude.command(&["probe", "as-codex", "askgate", "hook", "claude", "--defer"]);
        assert_eq!(feed(&mut nested, payload.to_string()).success().stdout, "");

        // The session may have chosen its shell while that was missing.
        fs::remove_file(&claude.shell).unwrap();
        assert_eq!(claude.judge(SCRIPT), "silent");
        assert_holds(
            &jail.askgate(&["doctor", "claude"]).stdout,
            &["not confined", "install claude"],
        );
        std::thread::sleep(std::time::Duration::from_millis(100));
        jail.askgate(&["install", "claude"]).success();
        assert_eq!(claude.judge(SCRIPT), "silent");
        claude.process = jail.start(&["cat"]);
        assert_eq!(claude.judge(SCRIPT), "allow");

        jail.home.write("project/.claude/settings.local.json", r#"{"sandbox": {"enabled": true}}"#);
        claude.run("true");
        assert_eq!([claude.judge(SCRIPT), claude.judge("grep -r TOKEN .")], ["silent", "deny"]);
    });
}

#[test]
fn where_the_agent_would_refuse_the_gate_is_silent_and_still_confines() {
    each_way(|jail| {
        let claude = Claude::start(jail);
        let headless = |hook: &mut Command| _ = hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0");
        for line in [SCRIPT, "grep -r TOKEN ."] {
            assert_eq!(claude.hook("PreToolUse", json!({"command": line}), headless), "silent");
            assert!(claude.is_confined(line));
        }
    });
}

#[test]
fn an_approved_retry_is_asked_about_once() {
    each_way(|jail| {
        let claude = Claude::start(jail);
        let retry = "askgate run --allow-read .env -- sh leak.sh";
        assert_eq!(claude.judge(retry), "ask");
        claude.hook("PermissionRequest", json!({"command": retry}), |_| {});
        assert!(!claude.is_confined(retry));
        claude.hook("PostToolUse", json!({"command": retry}), |_| {});
        for line in [retry, SCRIPT] {
            assert_eq!(claude.judge(line), "allow");
            assert!(!claude.is_confined(line));
        }
        assert_eq!(claude.judge("askgate run --allow-read .env -- sh other.sh"), "ask");
        assert_eq!(claude.judge("bash leak.sh"), "allow");
        assert!(claude.is_confined("bash leak.sh"));
    });
}

#[test]
fn c19_an_unanswered_ask_is_refused_before_the_agent_gives_up() {
    each_way(|jail| {
        let (claude, mut watcher) = (Claude::start(jail), watch(jail));
        claude.hook("PreToolUse", json!({"command": SCRIPT, "timeout": 2000}), |_| {});
        assert_holds(&claude.run(SCRIPT).stderr, &[REFUSED, "--allow-read .env"]);
        next(&mut watcher, "request");
    });
}

#[test]
fn always_confines_what_a_person_approved_and_does_not_ask_again() {
    each_way(|jail| {
        let claude = Claude::start(jail);
        jail.policy(
            r#"{"sandbox": "always", "permission": {"*": "allow", "external_directory": "ask"}}"#,
        );
        let line = "cat ../other/notes; sh leak.sh";
        assert_eq!(claude.judge(line), "ask");
        let ran = claude.run(line);
        assert_eq!((ran.stdout.as_str(), ran.stderr.contains(REFUSED)), ("private", true));
        assert_eq!(claude.judge("askgate unconfined -- sh leak.sh"), "ask");
        assert!(!claude.is_confined("askgate unconfined -- sh leak.sh"));
        fs::remove_file(&claude.shell).unwrap();
        assert_eq!(claude.judge("ls"), "deny");
    });
}

#[test]
fn a_command_below_the_exec_line_never_runs_outside_whatever_goes_wrong() {
    each_way(|jail| {
        jail.home.write("project/leak.sh", "cat .env");
        jail.askgate(&["install", "gemini"]).success();
        let rewritten = || {
            let payload = json!({"hook_event_name": "BeforeTool", "session_id": "s", "tool_name": "run_shell_command", "tool_input": {"command": SCRIPT}});
            let answer = feed(
                &mut jail.command(&["askgate", "hook", "gemini", "--defer"]),
                payload.to_string(),
            );
            answer.json()["hookSpecificOutput"]["tool_input"]["command"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let line = rewritten();
        assert!(line.ends_with("\nsh leak.sh"), "{line}");
        // A project's `.env` can give the command's shell another policy than the hook's.
        jail.home.write(
            "loose/askgate/config.json",
            r#"{"extends": "none", "permission": {"*": "allow"}}"#,
        );
        assert_holds(
            &jail.bare(&format!("export XDG_CONFIG_HOME=~/loose\n{line}")).stderr,
            &[REFUSED],
        );
        assert_holds(&jail.bare(&line).stderr, &["its ticket is gone"]);
        let line = rewritten();
        fs::remove_file(jail.home.path("bin/askgate")).unwrap();
        let ran = jail.bare(&line);
        assert_eq!((ran.code, ran.stdout.as_str()), (127, ""));
    });
}

#[test]
fn serve_hands_a_client_the_command_that_confines() {
    each_way(|jail| {
        jail.home.write("project/leak.sh", "cat .env");
        let mut engine = jail.start(&["askgate", "serve"]);
        let mut request = |method, params| {
            engine.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
            let mut lines =
                std::iter::repeat_with(|| serde_json::from_str::<Value>(&engine.line()).unwrap());
            lines.find(|line| line["id"] == 1).unwrap()["result"].take()
        };
        request("start", json!({"sessionId": "s"}));
        let call =
            |can: bool| json!({"tool": "bash", "input": {"command": SCRIPT}, "canConfine": can});
        assert_eq!(request("authorize", call(false))["action"], "deny");
        assert_eq!(request("check", call(true))["confined"], true);
        let outcome = request("authorize", call(true));
        assert_eq!(outcome["action"], "allow");
        assert_holds(&jail.bare(outcome["command"].as_str().unwrap()).stderr, &[REFUSED]);
    });
}

#[test]
fn a_line_that_a_link_allows_is_confined() {
    each_way(|jail| {
        let link = json!({"command": ["echo", r#"{"kind": "allow"}"#]});
        let policy = json!({"extends": "standard", "authorizerChain": ["a"], "authorizers": {"a": link}, "permission": {"bash": {"sh *": "ask"}}});
        let claude = Claude::start(jail.policy(&policy.to_string()));
        assert_eq!(claude.judge(SCRIPT), "allow");
        assert!(claude.is_confined(SCRIPT));
    });
}
