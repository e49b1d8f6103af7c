use super::*;

const ASKING: &str = r#"{"read": "allow", "bash": {"*": "ask", "ls *": "allow"}}"#;
const NONE: [&str; 0] = [];

fn suggested(home: &Home, options: &[&str]) -> Vec<String> {
    let report = home.run(&[&["suggest", "--json"], options].concat()).success().json();
    fields(&report["suggestions"], &["surface", "pattern", "prompts"])
}

/// The suggestions once each command has been answered twice.
fn after(rules: &str, approved: &[&str], refused: &[&str]) -> Vec<String> {
    let home = Home::with_rules(rules);
    run_commands(&home, "deny", refused);
    run_commands(&home, "once", &approved.repeat(2));
    suggested(&home, &[])
}

#[test]
fn a_rule_fits_the_calls_that_it_saves_and_is_no_one_off() {
    for (approved, expected) in [
        (&["cargo test", "cargo test"][..], &["bash cargo test * 4"][..]),
        (&["cargo test a", "ls && timeout 9 cargo test b"], &["bash cargo test * 4"]),
        (&["git commit -m 'a b'", "git -C . commit -m c"], &["bash git commit * 4"]),
        (
            &["cargo test $x", "cargo test -p a", "cargo build"],
            &["bash cargo test * 4", "bash cargo build * 2"],
        ),
        (&["tsc --a", "tsc --b", "tsc sub a", "tsc sub b"], &["bash tsc * 8"]),
        (&["tool --a", "tool sub a", "tool sub b"], &["bash tool sub * 4", "bash tool --a 2"]),
        (&["git add src README.md && git commit"], &["bash git add * 2", "bash git commit * 2"]),
        (&["npm install a", "npm install a"], &["bash npm install a 4"]),
        (&["rm a", "rm b"], &[]),
        (&["ls /srv/data/a/1", "ls /srv/data/b/2"], &["external_directory_read /srv/data/* 4"]),
        (
            &["ls ~/a", "ls ~/b"],
            &["external_directory_read ~/a 2", "external_directory_read ~/b 2"],
        ),
    ] {
        let home = Home::with_rules(ASKING);
        run_commands(&home, "once", &approved.repeat(2));
        let min = if approved[0].starts_with("git add") { "1" } else { "2" };
        assert_eq!(suggested(&home, &["--min", min]), expected);
        let report = home.run(&["suggest", "--apply", "--json", "--min", min]).success().json();
        assert_eq!(
            home.run(&["replay", "--json"]).json()["loosened"],
            report["saved"],
            "{approved:?}"
        );
        assert_eq!(suggested(&home, &["--min", "1"]), NONE);
    }
}

#[test]
fn other_tools_get_their_folder_site_or_name() {
    let home = Home::with_rules(r#"{"*": "ask", "deploy": "ask"}"#);
    let fetch = |url| json!({"tool": "webfetch", "input": {"url": url}});
    let bare = |tool| json!({"tool": tool, "input": {}});
    let calls = [
        on_path("edit", "src/a/1"),
        on_path("edit", "src/b"),
        fetch("https://a.test/1"),
        fetch("https://a.test/2?"),
    ];
    let others = ["mcp__docs__search", "todo", "deploy", "path", "python", "t*"].map(bare);
    make(&home, "once", [&calls[..], &others, &others].concat());
    let expected =
        ["edit ~/project/src/* 2", "mcp docs:search 2", "todo * 2", "webfetch https://a.test/* 2"];
    assert_eq!(suggested(&home, &[]), expected);
    home.run(&["suggest", "--apply"]).success();
    assert_eq!(home.run(&["replay", "--json"]).json()["loosened"], 8);
}

#[test]
fn nothing_covers_an_interpreter_or_text_that_would_be_a_wildcard() {
    let approved = [
        "python3 a.py",
        "/usr/bin/node a.js",
        "uv run python a.py",
        "npx tsx a.ts",
        "mise exec -- node",
        "bash a.sh",
        "sudo ls",
        "make && python3 a.py",
        "rm *.o",
        "$x",
        "PATH=/opt make",
        "ls '/s*v/a'",
    ];
    assert_eq!(after(ASKING, &approved, &[]), NONE);
}

#[test]
fn nothing_covers_a_refusal_however_it_was_spelt_or_logged() {
    let cut = format!("if ls; then git -C . push \"{}\"; fi", "a".repeat(2000));
    for refused in ["git push main", "ls; 'git' -C . push $x", "git push --token hunter2", &cut] {
        let left = after(ASKING, &["git push origin a", "git push origin b"], &[refused]);
        assert_eq!(left, ["bash git push origin a 2", "bash git push origin b 2"], "{refused}");
    }
    assert_eq!(after(ASKING, &["git push"], &["git push"]), NONE);
    let left = after(
        ASKING,
        &["ls /srv/data/a/1", "ls /srv/data/a/2", "ls /srv/data/b/1"],
        &["ls /srv/data/b/2"],
    );
    assert_eq!(
        left,
        ["external_directory_read /srv/data/a/* 4", "external_directory_read /srv/data/b/1 2"]
    );
}

#[test]
fn a_refusal_holds_outside_the_filter_and_the_named_log() {
    let home = Home::with_rules(ASKING);
    run_commands(&home, "once", &["make", "make"]);
    home.write("project/copy.jsonl", home.read(LOG));
    assert_eq!(suggested(&home, &["copy.jsonl"]), ["bash make 2"]);
    run_commands(&home, "deny", &["make"]);
    assert_eq!(
        [suggested(&home, &["copy.jsonl"]), suggested(&home, &["--outcome", "approved"])],
        [NONE; 2]
    );
}

#[test]
fn nothing_reaches_into_a_restriction() {
    let pushes = ["git push origin a", "git push origin b"];
    let exactly = ["bash git push origin a 2", "bash git push origin b 2"];
    assert_eq!(after(r#"{"bash": {"git push --force *": "deny"}}"#, &pushes, &[]), exactly);
    assert_eq!(after(r#"{"bash": {"git push * main": "ask"}}"#, &pushes, &[]), exactly);
    assert_eq!(after(r#"{"bash": {"git push *": "ask"}}"#, &pushes, &[]), NONE);
    let reads = ["ls /srv/data/a/1", "ls /srv/data/b/1"];
    for surface in ["path", "external_directory"] {
        let rules = format!(r#"{{"bash": "allow", "{surface}": {{"/srv/data/keys/*": "deny"}}}}"#);
        let expected =
            ["external_directory_read /srv/data/a/1 2", "external_directory_read /srv/data/b/1 2"];
        assert_eq!(after(&rules, &reads, &[]), expected);
    }
}

#[test]
fn every_deny_still_holds_after_applying() {
    let in_pi = ".pi/agent/extensions/pi-permission-system/config.json";
    let secret = r#"{"permission": {"bash": {"*secret*": "deny"}}}"#;
    for (file, text, agent, count) in [
        (USER_POLICY, secret, "any", 1),
        (in_pi, secret, "any", 0),
        (".pi/agent/agents/reader.md", "---\npermission:\n  '*': deny\n---\n", "reader", 0),
    ] {
        let home = Home::with_rules("{}");
        run_commands(home.write(file, text), "once", &["make all a", "make all b"]);
        assert_eq!(suggested(&home, &["--apply"]).len(), count, "{file}");
        assert_eq!(
            home.run(&["check", "--agent", agent, "bash", "make all secret"]).code,
            4,
            "{file}"
        );
    }
}

#[test]
fn asks_that_nobody_approved_count_only_when_told_to() {
    let home = Home::with_rules(ASKING);
    (0..2).for_each(|_| drop(home.run(&["authorize", "bash", "make"])));
    assert_holds(
        &home.run(&["suggest"]).stdout,
        &["Nothing to suggest", "--unanswered", "2 prompts"],
    );
    assert_eq!(suggested(&home, &["--unanswered"]), ["bash make 2"]);
}

#[test]
fn apply_adds_the_chosen_rules_and_keeps_comments() {
    let home = Home::new();
    let policy = "{\n  // mine\n  \"permission\": {\n    \"bash\": {\n      \"*\": \"ask\" // all\n    }\n  }\n}\n";
    run_commands(
        home.write(USER_POLICY, policy),
        "once",
        &["make a", "make b", "make c", "make d"].repeat(2),
    );
    assert_eq!(suggested(&home, &["-n", "3"]).len(), 3);
    assert_holds(
        &home.run(&["suggest", "--apply", "--only", "1,9"]).stderr,
        &["not among the suggestions"],
    );
    assert_eq!(home.read(USER_POLICY), policy);

    home.run(&["suggest", "--apply", "--only", "1", "--only", "make c *"]).success();
    let mut terminal = crate::pty::Pty::spawn(home.command(&["suggest", "--apply"]), "all\n");
    terminal.shows("Ignored what was typed ahead");
    terminal.answer("Add which?", "2");
    assert!(terminal.succeeds());
    assert_eq!(suggested(&home, &[]), ["bash make b * 2"]);
    assert_holds(&home.read(USER_POLICY), &["// mine", "// all", "\"make a *\": \"allow\""]);
}

#[test]
fn the_originals_prompts_count_once_for_each_call() {
    let report = home_of_the_original().run(&["suggest", "--json", "--min", "1"]).success().json();
    assert_eq!((&report["prompts"], &report["skipped"]), (&json!(11), &json!(2)));
    assert!(
        fields(&report["suggestions"], &["surface", "pattern"])
            .contains(&"edit ~/project/src/a.rs".to_owned())
    );
}
