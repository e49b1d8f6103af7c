//! The words of a prompt, and what one answer covers.

use insta::assert_snapshot;
use serde_json::json;

use crate::engine::Engine;
use crate::harness::{Home, USER_POLICY, feed};

/// What `askgate watch` is shown of a call that Codex makes, and the `answer` that it gives.
fn watched(home: &Home, tool: &str, command: &str, answer: &str) -> String {
    let mut watcher = Engine::spawn(home.command(&["watch", "--json"]));
    watcher.take(|line| line["event"] == "ready");
    let payload = json!({
        "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": tool,
        "tool_input": {"command": command},
    });
    std::thread::scope(|scope| {
        scope.spawn(|| feed(&mut home.command(&["hook", "codex"]), payload.to_string()));
        let request = watcher.take(|line| line["event"] == "request");
        watcher.write(json!({"id": request["id"], "answer": answer}));
        request["message"].as_str().unwrap().replace(home.root(), "~")
    })
}

fn balanced() -> Home {
    let home = Home::new();
    home.write(USER_POLICY, r#"{"extends": "balanced"}"#);
    home
}

/// Approves one call for the session `s`.
fn grant(home: &Home, tool: &str, value: &str) {
    let mut watcher = Engine::spawn(home.command(&["watch", "--json"]));
    watcher.take(|line| line["event"] == "ready");
    std::thread::scope(|scope| {
        scope.spawn(|| home.run(&["authorize", "--session", "s", tool, value]).success());
        let request = watcher.take(|line| line["event"] == "request");
        watcher.write(json!({"id": request["id"], "answer": "session"}));
    });
}

fn in_session(home: &Home, calls: &[(&str, &str)]) -> String {
    let action = |(tool, value): &(&str, &str)| {
        let answer = home.run(&["check", "--json", "--session", "s", tool, value]).json();
        let mark = if answer["defer"] == true { "~" } else { "" };
        format!("{mark}{}", answer["action"].as_str().unwrap())
    };
    calls.iter().map(action).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_prompt_leads_with_the_worst_part() {
    assert_snapshot!(watched(Home::new().shell("git init -q"), "Bash", "npm test && git reset --hard", "deny"), @r"
    Codex CLI (session s) wants to run a command that discards uncommitted changes or other local work. It works in ~/project
      | npm test && git reset --hard
    Needs approval:
      - run `git reset --hard`, which discards uncommitted changes or other local work
      - run `npm test`, which runs code
    Remembering it would allow:
      - bash: npm test *
      - bash: exactly git reset --hard
    ");
}

#[test]
fn a_patch_is_shown_and_an_overwrite_says_so() {
    let home = balanced();
    home.write("project/a.txt", "old\n").write("project/b.txt", "one\n");
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+new\n*** Update File: b.txt\n@@\n-one\n+two\n*** End Patch";
    assert_snapshot!(watched(&home, "apply_patch", patch, "deny"), @r"
    Codex CLI (session s) wants to replace a file. It works in ~/project
      | a patch of 2 files (-1 +2 lines)
      | *** Add File: a.txt
      | +new
      | *** Update File: b.txt
      | @@
      | -one
      | +two
    Needs approval:
      - replace `~/project/a.txt`
      - edit `~/project/b.txt`
    Remembering it would allow:
      - write: ~/project/*
      - edit: ~/project/*
    ");
    assert!(!home.read(".local/state/askgate/review.jsonl").contains("+two"));
}

#[test]
fn what_cannot_be_followed_cites_no_unrelated_rule() {
    let home = Home::with_rules(r#"{"*": "allow", "bash": {"terraform *": "deny"}}"#);
    assert_snapshot!(watched(&home, "Bash", "$tool build", "deny"), @r"
    Codex CLI (session s) wants to run a command that cannot be followed. It works in ~/project
      | $tool build
    Needs approval:
      - run `$tool build`, where the program's name is only known at run time, so it could hide something that is denied
    ");
    assert!(!home.run(&["check", "bash", "$tool build"]).stdout.contains("terraform"));
}

#[test]
fn one_yes_covers_editing_and_writing_in_a_folder_but_no_file_that_runs_code_later() {
    let home = balanced();
    grant(&home, "edit", "a.txt");
    let calls =
        [("write", "src/b"), ("edit", "c"), ("write", ".husky/pre-commit"), ("edit", ".mcp.json")];
    assert_eq!(in_session(&home, &calls), "allow allow ask ask");

    // Under the default, the grant also spares the agent's own prompt.
    home.write(USER_POLICY, "{}");
    assert_eq!(in_session(&home, &calls), "allow allow ask ask");
}

#[test]
fn one_yes_covers_a_sibling_repository_or_a_site() {
    let home = Home::new();
    home.write("sibling/.git/HEAD", "").write("sibling/src/a", "").write("other/a", "");
    grant(&home, "write", "../sibling/src/a");
    let calls = [("read", "../sibling/docs/b"), ("edit", "../sibling/c"), ("read", "../other/a")];
    assert_eq!(in_session(&home, &calls), "allow ~allow ~ask");

    grant(&home, "webfetch", "https://docs.rs/serde");
    let pages = ["https://docs.rs/regex", "https://docs.rs", "https://docs.rs.example.com/a"];
    assert_eq!(in_session(&home, &pages.map(|url| ("webfetch", url))), "allow allow ~ask");
}
