//! Every payload in `payloads/`, as captured from the agents.

use std::collections::BTreeSet;
use std::fs;

use super::{Said, hook};
use crate::harness::{Home, Ran, USER_POLICY, assert_holds, feed};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/payloads");

/// Each tool call, with the surface and the pattern of a rule that must stop it.
const TOOL_CALLS: &[(&str, &str, &str)] = &[
    ("claude/Agent", "task", "general-purpose"),
    ("claude/Bash", "bash", "touch x.txt"),
    ("claude/Bash.after-cd", "path_read", "sub"),
    ("claude/Bash.subagent", "bash", "touch s.txt"),
    ("claude/Edit", "edit", "a.txt"),
    ("claude/Glob", "find", "~/project"),
    ("claude/Grep", "grep", "*.txt"),
    ("claude/Monitor", "bash", "echo hi"),
    ("claude/NotebookEdit", "edit", "n.ipynb"),
    ("claude/Read", "read", "a.txt"),
    ("claude/ReadMcpResourceTool", "mcp", "my-demo"),
    ("claude/Skill", "skill", "demo-skill"),
    ("claude/WebFetch", "webfetch", "http://127.0.0.1:8099/page"),
    ("claude/WebSearch", "WebSearch", "demo query"),
    ("claude/Write", "write", "new.txt"),
    ("claude/mcp__my-demo__echo_text", "mcp", "my-demo:echo_text"),
    ("codex/Bash", "bash", "ps *"),
    ("codex/Bash.apply_patch-heredoc", "write", "viash.txt"),
    ("codex/Bash.code-mode", "bash", "touch m_none.t"),
    ("codex/Bash.subagent", "bash", "touch s.txt"),
    ("codex/Bash.workdir", "path_read", "sub"),
    ("codex/apply_patch", "write", "new.txt"),
    ("codex/apply_patch", "edit", "a.txt"),
    ("codex/apply_patch", "write", "moved.txt"),
    ("codex/apply_patch.via-shell", "write", "viash.txt"),
    ("codex/collaborationspawn_agent", "task", "default"),
    ("codex/mcp__my_demo__echo_text", "mcp", "my-demo:echo_text"),
    ("codex/read_mcp_resource", "mcp", "my-demo"),
    ("codex/spawn_agent", "task", "default"),
    ("codex/view_image", "read", "a.png"),
    ("gemini/activate_skill", "skill", "demo-skill"),
    ("gemini/complete_task", "complete_task", "*"),
    ("gemini/glob", "find", "sub"),
    ("gemini/google_web_search", "google_web_search", "demo query"),
    ("gemini/grep_search", "grep", "sub/*.txt"),
    ("gemini/invoke_agent", "task", "generalist"),
    ("gemini/list_directory", "ls", "sub"),
    ("gemini/mcp_my-demo_echo_text", "mcp", "my-demo:echo_text"),
    ("gemini/mcp_my-demo_echo_text", "mcp__my-demo__echo_text", "*"),
    ("gemini/mcp_my-demo_echo_text", "mcp_my-demo_echo_text", "*"),
    ("gemini/read_file", "read", "a.txt"),
    ("gemini/read_mcp_resource", "mcp", "read_mcp_resource"),
    ("gemini/replace", "edit", "a.txt"),
    ("gemini/run_shell_command", "bash", "touch x.txt"),
    ("gemini/run_shell_command.dir_path", "path_read", "sub"),
    ("gemini/run_shell_command.subagent", "bash", "touch s.txt"),
    ("gemini/web_fetch", "webfetch", "http://127.0.0.1:8099/page"),
    ("gemini/write_file", "write", "new.txt"),
];

/// Every payload's name, as in `claude/Bash`.
fn names() -> impl Iterator<Item = String> {
    let in_folder = |agent| {
        fs::read_dir(format!("{FOLDER}/{agent}"))
            .unwrap()
            .map(move |file| (agent, file.unwrap().path()))
    };
    super::AGENTS
        .into_iter()
        .flat_map(in_folder)
        .map(|(agent, file)| format!("{agent}/{}", file.file_stem().unwrap().display()))
}

fn agent_of(name: &str) -> &str {
    name.split('/').next().unwrap()
}

fn replay(home: &Home, name: &str) -> Ran {
    let payload = fs::read_to_string(format!("{FOLDER}/{name}.json"))
        .unwrap()
        .replace("/home/user", home.root());
    feed(&mut hook(home, agent_of(name), &[]), payload).success()
}

#[test]
fn each_tool_call_runs_when_allowed_and_is_stopped_by_the_rule_for_it() {
    let listed: BTreeSet<_> = TOOL_CALLS.iter().map(|(name, ..)| (*name).to_owned()).collect();
    assert_eq!(listed, names().filter(|name| !name.contains("/event.")).collect());
    for (name, surface, pattern) in TOOL_CALLS {
        let (home, agent) = (Home::with_rules(r#"{"*": "allow"}"#), agent_of(name));
        home.write("project/a.txt", "alpha");
        let expected = if agent == "codex" { "nothing" } else { "allow" };
        assert_eq!(Said::by(agent, &replay(&home, name)).decision, expected, "{name}");

        let rule =
            format!(r#""{surface}": {{"{pattern}": {{"action": "deny", "reason": "not here"}}}}"#);
        home.write(USER_POLICY, format!(r#"{{"permission": {{"*": "allow", {rule}}}}}"#));
        let said = Said::by(agent, &replay(&home, name));
        assert!(
            said.decision == "deny" && said.reason.contains("not here"),
            "{name} under {rule}: {said:?}"
        );
    }
}

#[test]
fn where_all_is_denied_only_bookkeeping_passes() {
    let home = Home::with_rules(r#"{"*": "deny"}"#);
    let passes = |name: &String| {
        !name.contains("/event.") && Said::by(agent_of(name), &replay(&home, name)).lets_it_run()
    };
    assert_eq!(names().filter(passes).collect::<Vec<_>>(), ["gemini/complete_task"]);
}

#[test]
fn no_other_event_is_ever_approved_and_a_denied_request_is_refused() {
    let [allowing, denying] = [r#"{"*": "allow"}"#, r#"{"*": "deny"}"#].map(Home::with_rules);
    for name in names().filter(|name| name.contains("/event.")) {
        assert_eq!(replay(&allowing, &name).stdout, "", "{name}");
        let ran = replay(&denying, &name);
        if name.contains("PermissionRequest") {
            let answer = &ran.json()["hookSpecificOutput"];
            assert_eq!(
                [&answer["hookEventName"], &answer["decision"]["behavior"]],
                ["PermissionRequest", "deny"]
            );
        } else {
            assert_eq!(ran.stdout, "", "{name}");
        }
    }
}

#[test]
fn a_typed_skill_that_a_rule_denies_is_blocked() {
    let home = Home::with_rules(r#"{"skill": {"demo-*": "deny"}}"#);
    let answer = replay(&home, "claude/event.UserPromptExpansion").json();
    assert_eq!(answer["decision"], "block");
    assert_holds(answer["reason"].as_str().unwrap(), &["demo-*"]);
}

#[test]
fn a_subagents_type_is_its_name_in_the_policy() {
    for (agent, subagent) in [("claude", "general-purpose"), ("codex", "default")] {
        let home = Home::with_rules(r#"{"*": "allow"}"#);
        home.write(
            &format!(".pi/agent/agents/{subagent}.md"),
            "---\npermission:\n  bash: deny\n---\n",
        );
        let runs = |name| Said::by(agent, &replay(&home, &format!("{agent}/{name}"))).lets_it_run();
        assert_eq!([runs("Bash"), runs("Bash.subagent")], [true, false]);
    }
}
