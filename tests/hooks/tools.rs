//! The file, the folder or the URL that is judged is the one that the agent will use.

use serde_json::{Value, json};

use super::{AGENTS, Said, hook, payload, say, shell};
use crate::harness::{Home, feed};

const RULES: &str = r#"{
  "*": "allow",
  "path": {"*.env": "deny", "locked/*": "deny"},
  "external_directory": "deny",
  "webfetch": {"*": "deny", "https://docs.example/*": "allow", "http://*": "allow", "https://bad.example/*": "deny"}
}"#;

#[track_caller]
fn check(home: &Home, agent: &str, runs: bool, calls: &[(&str, Value)]) {
    for (tool, input) in calls {
        let said = say(home, agent, &payload(home, agent, tool, input.clone()));
        assert_eq!(said.lets_it_run(), runs, "{tool} {input}: {said:?}");
    }
}

fn patch(lines: &str) -> (&'static str, Value) {
    (
        "apply_patch",
        json!({"command": format!("*** Begin Patch\n*** Add File: fine\n+x\n{lines}\n*** End Patch")}),
    )
}

#[test]
fn claude_trims_paths_splits_globs_and_lets_a_glob_leave_its_folder() {
    let home = Home::with_rules(RULES);
    let denied = [
        ("Read", json!({"file_path": " .env\u{feff}"})),
        ("Grep", json!({"pattern": "x", "path": "~/other"})),
        ("Grep", json!({"pattern": "x", "glob": "*.rs,*.env"})),
        ("Grep", json!({"pattern": "x", "glob": "*.{rs,md} .env"})),
        ("Glob", json!({"pattern": "/etc/*"})),
        ("Glob", json!({"pattern": "../**"})),
        ("Monitor", json!({"ws": {"url": "wss://other.example"}})),
        ("Artifact", json!({"file_paths": ["a", ".env"]})),
        ("Artifact", json!({"files": {"a.txt": "b"}, "root": "locked"})),
        ("Artifact", json!({"out_dir": "locked/a"})),
        ("SendUserFile", json!({"files": ["a", ".env"]})),
        ("Workflow", json!({"scriptPath": "locked/a.js"})),
        ("mcp__fs__read", json!({"path": ".env"})),
    ];
    check(&home, "claude", false, &denied);
    check(
        &home,
        "claude",
        true,
        &[
            ("Grep", json!({"pattern": ".env", "glob": "*.{rs,md}"})),
            ("Glob", json!({"pattern": "**"})),
        ],
    );
}

#[test]
fn a_sites_rule_holds_however_its_url_is_spelled() {
    let home = Home::with_rules(RULES);
    let fetch = |url| ("WebFetch", json!({"url": url}));
    let denied = [
        "http://bad.example/a",
        "http://BAD.example",
        "http://x@bad.example.:80/",
        "https://docs.example@other.example/",
    ];
    check(&home, "claude", false, &denied.map(fetch));
    check(
        &home,
        "claude",
        true,
        &["https://docs.example", "https://docs.example/a?b#c", "http://other.example/"].map(fetch),
    );
    let prompt = |text| ("web_fetch", json!({"prompt": text}));
    check(
        &home,
        "gemini",
        false,
        &[prompt("Compare https://docs.example/a\nwith http://bad.example/b")],
    );
    check(
        &home,
        "gemini",
        false,
        &[("web_fetch", json!({"prompt": "https://docs.example/", "url": "https://bad.example/"}))],
    );
    check(
        &home,
        "gemini",
        true,
        &[prompt("Compare https://docs.example/a with https://docs.example/b")],
    );
}

#[test]
fn every_file_of_a_patch_is_judged_however_its_header_is_written() {
    let home = Home::with_rules(RULES);
    let headers = [
        "*** Delete File: .env",
        " \t*** Add File: .env  \r",
        "*** Update File: a\n*** Move to: locked/a",
        "*** Update File: missing/../.env",
        "*** Add File: .e\tnv",
        "*** Add File: ../a",
        "*** Add File: ~/a",
    ];
    check(&home, "codex", false, &headers.map(patch));
    check(&home, "codex", false, &[("apply_patch", json!({"command": "diff --git a b"}))]);
    check(&home, "codex", true, &[patch("+*** Add File: .env")]);

    let text = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch";
    let run = |line: String| ("Bash", json!({"command": line}));
    check(&home, "codex", false, &[run(format!("cd 'locked' && apply_patch <<'E'\n{text}\nE"))]);
    let secret = text.replace("File: a", "File: .env");
    check(&home, "codex", false, &[run(format!("echo '{secret}' | apply_patch"))]);
    check(
        &home,
        "codex",
        true,
        &[run(format!("apply_patch <<'E'\n{text}\nE")), run(format!("cat <<'E'\n{secret}\nE"))],
    );
}

#[test]
fn gemini_drops_an_at_sign_decodes_escapes_and_searches_for_a_file_to_edit() {
    let home = Home::with_rules(RULES);
    home.write("project/locked/deep/b.txt", "")
        .write("project/%2Eenv", "")
        .link("project/link", "%2Eenv");
    let read = |path| ("read_file", json!({"file_path": path}));
    let replace =
        |path| ("replace", json!({"file_path": path, "old_string": "a", "new_string": "b"}));
    check(
        &home,
        "gemini",
        false,
        &["@locked/a", "@/locked/a", "%6Cocked%2Fa", "a/%2e%2e/%2e%2e/b", ".%2565nv"].map(read),
    );
    check(&home, "gemini", false, &["b.txt", "eep/b.txt", "@b.txt", "link"].map(replace));
    check(
        &home,
        "gemini",
        false,
        &[("grep_search", json!({"pattern": "x", "dir_path": "%6Cocked"}))],
    );
    check(
        &home,
        "gemini",
        false,
        &[("run_shell_command", json!({"command": "ls", "dir_path": ".."}))],
    );
    check(&home, "gemini", false, &[("read_many_files", json!({"include": ["a", "**/*.env"]}))]);
    check(&home, "gemini", true, &[read("b.txt"), read("100%"), read("~/a")]);

    home.write("project/@locked/a", "").write("project/b.txt", "");
    check(&home, "gemini", true, &[read("@locked/a"), read("@locked/new"), replace("b.txt")]);
}

#[test]
fn gemini_is_never_left_to_search_its_other_folders_for_a_file_to_edit() {
    let home = Home::with_rules(RULES);
    home.write("project/a/one.txt", "")
        .write("project/a/two.txt", "")
        .write("project/b/two.txt", "");
    let answer = |path| {
        let input = json!({"file_path": path, "old_string": "a", "new_string": "b"});
        feed(
            &mut hook(&home, "gemini", &[]),
            payload(&home, "gemini", "replace", input).to_string(),
        )
        .json()
    };
    assert_eq!(
        answer("one.txt")["hookSpecificOutput"]["tool_input"],
        json!({"file_path": home.path("project/a/one.txt"), "old_string": "a", "new_string": "b"})
    );
    assert_eq!(answer("a/one.txt").get("hookSpecificOutput"), None);
    assert_eq!([&answer("two.txt")["decision"], &answer("elsewhere.txt")["decision"]], ["deny"; 2]);
}

#[test]
fn the_project_is_where_the_agent_started_and_paths_start_from_where_it_is() {
    let home = Home::with_rules(
        r#"{"*": "allow", "external_directory": "deny", "path": {"sub/a": "deny"}}"#,
    );
    home.write("project/.askgate/config.json", r#"{"permission": {"bash": {"make *": "deny"}}}"#);
    home.write("project/sub/a", "").write("other/a", "");
    for agent in AGENTS {
        let runs = |cwd, line| {
            let (mut call, mut hook) = (shell(&home, agent, line), hook(&home, agent, &[]));
            call["cwd"] = json!(home.path(cwd));
            match agent {
                "claude" => hook.current_dir(home.path(cwd)),
                _ => hook.env("CLAUDE_PROJECT_DIR", home.path(cwd)),
            };
            Said::by(agent, &feed(&mut hook, call.to_string())).lets_it_run()
        };
        assert!(runs("project/sub", "cat b") && runs("project/sub", "cat ../a"), "{agent}");
        assert!(
            !runs("project/sub", "make") && !runs("project/sub", "cat a") && !runs("other", "ls"),
            "{agent}"
        );
    }
}

#[test]
fn what_an_agent_keeps_for_its_model_beside_a_transcript_is_read_freely() {
    let home = Home::with_rules(r#"{"*": "allow", "external_directory": "deny"}"#);
    for (agent, tool, transcript, kept) in [
        (
            "claude",
            "Read",
            ".claude/projects/p/s1.jsonl",
            ".claude/projects/p/s1/tool-results/a.txt",
        ),
        ("claude", "Read", ".claude/projects/p/s1.jsonl", ".claude/projects/p/memory/MEMORY.md"),
        ("gemini", "read_file", ".gemini/tmp/p/chats/s.jsonl", ".gemini/tmp/p/tool-outputs/a.txt"),
    ] {
        let is_read = |file| {
            let mut call = payload(&home, agent, tool, json!({"file_path": home.path(file)}));
            call["transcript_path"] = json!(home.path(transcript));
            say(&home, agent, &call).lets_it_run()
        };
        assert_eq!([is_read(kept), is_read(transcript)], [true, false], "{kept}");
    }
}

#[test]
fn an_allow_never_stands_in_for_consent_that_claude_asks_for_itself() {
    let home = Home::with_rules(r#"{"*": "deny", "bash": "allow"}"#);
    let mut planning = shell(&home, "claude", "make");
    assert_eq!(say(&home, "claude", &planning).decision, "allow");
    planning["permission_mode"] = json!("plan");
    let unsandboxed = payload(
        &home,
        "claude",
        "Bash",
        json!({"command": "make", "dangerouslyDisableSandbox": true}),
    );
    for call in [planning, unsandboxed, payload(&home, "claude", "ExitPlanMode", json!({}))] {
        assert_eq!(say(&home, "claude", &call).decision, "nothing", "{call}");
    }
}

#[test]
fn bookkeeping_passes_unless_a_rule_names_it_and_any_tools_own_name_can_restrict() {
    for (agent, tool) in
        [("claude", "TodoWrite"), ("codex", "update_plan"), ("gemini", "write_todos")]
    {
        check(&Home::with_rules(r#"{"*": "deny"}"#), agent, true, &[(tool, json!({}))]);
        check(&Home::with_rules(r#"{"*": "deny"}"#), agent, false, &[("unheard_of", json!({}))]);
        check(
            &Home::with_rules(&format!(r#"{{"*": "allow", "{tool}": "deny"}}"#)),
            agent,
            false,
            &[(tool, json!({}))],
        );
    }
    let home = Home::with_rules(r#"{"*": "allow", "Monitor": "deny"}"#);
    check(&home, "claude", false, &[("Monitor", json!({"command": "ls"}))]);
}

#[test]
fn under_codex_an_interpreter_with_nothing_to_run_is_an_unknown_program() {
    let home = Home::with_rules(RULES);
    let run = |line| ("Bash", json!({"command": line}));
    check(&home, "codex", false, &["sh", "python3", "cd src && node -i\n"].map(run));
    check(
        &home,
        "codex",
        true,
        &["python3 main.py", "python3 --version", "which python3", "echo 'a; node'"].map(run),
    );
    check(&home, "claude", true, &[run("python3")]);
}

#[test]
fn gemini_runs_all_that_follows_a_shell_wrapper() {
    let home = Home::with_rules(RULES);
    let run = |command| ("run_shell_command", json!({"command": command}));
    check(
        &home,
        "gemini",
        false,
        &["bash -c cat .env", "SH -C 'cat .env'", "cmd /c cat .env"].map(run),
    );
    check(&home, "gemini", true, &["bash -c cat a", "bash -c 'cat a' .env"].map(run));
}

#[test]
fn a_rule_holds_for_each_agents_own_names_of_files_servers_and_subagents() {
    let home = Home::with_rules(
        r#"{"*": "allow", "path": {"*.env": "deny"}, "mcp": {"db": "deny"}, "task": "deny"}"#,
    );
    check(
        &home,
        "codex",
        false,
        &[("image_genimagegen", json!({"referenced_image_paths": [".env"]}))],
    );
    let denied = [
        ("upload_file", json!({"filePath": ".env"})),
        ("list_mcp_resources", json!({"serverName": "db"})),
    ];
    check(&home, "gemini", false, &denied);
    check(&home, "claude", false, &[("Workflow", json!({"script": "agent()"}))]);
}

#[test]
fn bookkeeping_needs_no_allow() {
    let home = Home::with_rules(r#"{"*": "ask"}"#);
    check(
        &home,
        "codex",
        true,
        &["clockcurr_time", "clocksleep", "new_context"].map(|tool| (tool, json!({}))),
    );
    check(&home, "claude", true, &["SubagentHandback", "ListAgents"].map(|tool| (tool, json!({}))));
}

#[test]
fn a_patch_in_a_folder_that_is_not_clear_needs_absolute_paths() {
    let home = Home::with_rules(RULES);
    let after = |(start, path): (&str, &str)| {
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n+cd x\n*** End Patch");
        ("Bash", json!({"command": format!("{start} apply_patch <<'END'\n{patch}\nEND")}))
    };
    let unclear =
        ["cd a;", "cd a\n", "true && cd a &&", "cd \"$PWD/a\" &&", "cd a && cd b &&", "env -C a"];
    check(&home, "codex", false, &unclear.map(|start| after((start, "x"))));
    check(
        &home,
        "codex",
        true,
        &[("", "x"), ("cd a &&", "x"), ("cd a;", &home.path("project/x"))].map(after),
    );
}

#[test]
fn what_an_agent_file_links_to_is_protected_though_it_is_not_loaded() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    home.write("project/rev.md", "")
        .link(".pi/agent/agents/team/rev.md", &home.path("project/rev.md"));
    check(&home, "claude", false, &[("Write", json!({"file_path": "rev.md"}))]);
    check(&home, "claude", true, &[("Write", json!({"file_path": "other.md"}))]);
}
