//! `askgate import`. Each result is installed as the policy and judged.

use crate::harness::{Home, USER_POLICY, assert_holds};

/// Imports `text`, checks `expectations` (lines of `askgate test`) under the result, and returns
/// the remarks.
#[track_caller]
fn check(agent: &str, text: &str, expectations: &str) -> Vec<String> {
    let home = Home::new();
    home.write("project/theirs", text).write(".config/askgate/config.tests", expectations);
    let imported = home.run(&["import", agent, "theirs"]).success();
    home.write(USER_POLICY, &imported.stdout);
    let tested = home.run(&["test"]);
    assert_eq!(tested.code, 0, "{}{}", imported.stdout, tested.stdout);
    imported.stderr.lines().map(str::to_owned).collect()
}

#[test]
fn in_claude_code_a_deny_beats_an_ask_and_an_ask_beats_an_allow() {
    let settings = r#"{"permissions": {
        "deny": ["Bash(aws *)", "mcp__db", "Skill(deploy)", "Agent(Explore)", "WebFetch(domain:evil.example)"],
        "ask": ["Bash(git push:*)"],
        "allow": ["Bash(aws s3 ls)", "Bash(git push origin)", "Bash(git:*)", "mcp__db__query", "mcp__my-fs__get",
                  "WebFetch(domain:docs.example)", "WebSearch"]
    }}"#;
    let expectations = "deny bash aws s3 ls\nask bash git push origin\nallow bash git log\nask bash gitk\n\
        deny mcp__db__query\nallow mcp__my_fs__get\nask mcp__my_fs__put\ndeny skill deploy\nallow WebSearch\n\
        allow webfetch https://docs.example\nask webfetch https://docs.example.evil/a\n\
        ask webfetch https://a.example/docs.example/\ndeny webfetch http://evil.example:81/a\n\
        allow read a\nask read /etc/hosts\nask write a";
    assert_eq!(check("claude", settings, expectations), [""; 0]);
}

#[test]
fn claude_codes_paths_keep_their_anchors_and_depths() {
    let settings = r#"{"permissions": {
        "allow": ["Edit(docs/api/**)", "Edit(docs/*.md)", "Edit(/src/**/*.ts)", "Edit(//opt/work/**)", "Read(~/notes/**)"],
        "deny": ["Read(.env)", "Read(./keys)", "Edit(*.lock)", "Read(//etc/shadow)"],
        "additionalDirectories": ["../lib/"]
    }}"#;
    let expectations = "allow edit docs/a.md\nask edit docs/old/a.md\nallow write docs/api/a.md\nask edit x/docs/a.md\n\
        allow edit src/a.ts\nallow edit src/a/b.ts\nask edit src/a.js\nallow edit /opt/work/a\n\
        allow read ~/notes/a\nask write ~/notes/a\nallow read ../lib/a\n\
        deny read a/.env\nallow read a.envoy\ndeny read keys/a\nallow read a/keys/a\ndeny read /etc/shadow\n\
        deny write docs/api/a.lock\nallow read a.lock\ndeny bash cat .env";
    assert_eq!(check("claude", settings, expectations), [""; 0]);
}

#[test]
fn claude_codes_mode_sets_what_no_rule_matches() {
    let modes = [
        ("acceptEdits", "allow write a\nask bash make\nask write /opt/a"),
        ("dontAsk", "deny bash make\nallow read a"),
        ("bypassPermissions", "allow bash make\nallow read /opt/a\ndeny bash rm a"),
    ];
    for (mode, expectations) in modes {
        check(
            "claude",
            &format!(r#"{{"permissions": {{"defaultMode": "{mode}", "deny": ["Bash(rm *)"]}}}}"#),
            expectations,
        );
    }
}

#[test]
fn each_rule_that_is_not_carried_over_is_named_and_allows_nothing() {
    let rules = [
        "Write(src/**)",
        "Bash(curl a?b)",
        "Bash(a | b)",
        "Edit(a[12])",
        "Edit(*.{a,b})",
        "WebFetch(domain:*.a.example)",
        "Bash(oops",
    ];
    let settings = serde_json::json!({"permissions": {"allow": rules}}).to_string();
    let remarks = check(
        "claude",
        &settings,
        "ask write src/a\nask bash curl axb\nask edit a3\nask webfetch https://b/.a.example/",
    );
    assert_eq!(remarks.len(), rules.len());
    for (remark, rule) in remarks.iter().zip(rules) {
        assert!(remark.starts_with(&format!("not carried over: {rule}: ")), "{remark}");
    }
}

#[test]
fn in_opencode_the_last_match_wins_and_edit_covers_writes() {
    let config = r#"{"tools": {"webfetch": false}, "permission": { // comment
        "bash": {"rm *": "deny", "*": "ask", "git *": "allow", "git push *": "deny"},
        "edit": {"*": "deny", "docs/*": "allow"}, "glob": "ask", "grep": {"secret": "deny"},
        "github_*": "deny", "doom_loop": "ask"
    }, "agent": {"plan": {"permission": {"edit": "deny"}}}}"#;
    let expectations = "ask bash rm a\nallow bash git log\ndeny bash git push\ndeny write a\nallow write docs/a\nask find\n\
        deny mcp github:merge\nallow mcp other:get\ndeny webfetch https://a.example\nallow read a\ndeny read .env\nask read /opt/a";
    assert_holds(
        &check("opencode", config, expectations).join("\n"),
        &["grep \"secret\"", "doom_loop", "agent.plan"],
    );
    check(
        "opencode",
        r#"{"permission": {"bash": "deny", "*": "allow"}}"#,
        "allow bash ls\nallow read /opt/a",
    );
    check("opencode", r#"{"permission": "ask"}"#, "ask bash ls\nask read a");
}

#[test]
fn in_codex_the_strictest_prefix_wins() {
    let rules = r#"
# Shared
READS = ["log", 'show']
prefix_rule(pattern=["git", "push"], decision="forbidden", justification="Open a \"PR\"")
prefix_rule(
    pattern = ["git", ["push", "pull"], "origin"],  # trailing
    match = [["git", "pull", "origin"], "git pull origin main"],
)
prefix_rule(pattern=["git", READS])
prefix_rule(pattern=["git", "log", "-p"], decision="prompt")
prefix_rule(pattern=["rm"], decison="forbidden")
prefix_rule(pattern=["ls", "*"])
host_executable(name="git", paths=["/usr/bin/git"])
for tool in ["a", "b"]:
    prefix_rule(pattern=["make"])
"#;
    let expectations = "deny bash git push origin\nallow bash git pull origin main\nask bash git pull\nallow bash git show\n\
        ask bash git log -p a\nask bash git logs\nask bash rm a\nask bash ls a\nask bash make";
    let remarks = check("codex", rules, expectations);
    assert_eq!(remarks.len(), 4);
    assert_holds(
        &remarks.join("\n"),
        &["decison", "\"ls\", \"*\"", "host_executable", "for tool in"],
    );
}

#[test]
fn a_file_of_another_kind_is_an_error_and_prints_no_policy() {
    let home = Home::new();
    let files = [
        ("claude", r#"{"permission": {}}"#, "no \"permissions\""),
        ("claude", r#"{"permissions": {"deny": "Bash"}}"#, "a list of texts"),
        ("opencode", r#"{"permission": {"bash": "never"}}"#, "theirs:1:25"),
        ("codex", "model = \"a\"\n[features]\n", "no prefix_rule"),
        ("codex", "prefix_rule(pattern=[\"a\"", "never closed"),
    ];
    for (agent, text, cause) in files {
        let ran = home.write("project/theirs", text).run(&["import", agent, "theirs"]);
        assert_holds(&ran.stderr, &[cause]);
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    }
}
