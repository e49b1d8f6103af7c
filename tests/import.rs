//! `askgate import`. Each result is installed as the policy and judged.

use crate::harness::{Home, USER_POLICY, assert_holds};

/// Imports `text`, checks `expectations` (lines of `askgate test`) under the result, and returns
/// the remarks.
#[track_caller]
fn check(agent: &str, text: &str, expectations: &str) -> Vec<String> {
    check_file(agent, "project/theirs", text, expectations)
}

#[track_caller]
fn check_file(agent: &str, file: &str, text: &str, expectations: &str) -> Vec<String> {
    let home = Home::new();
    home.write(file, text).write(".config/askgate/config.tests", expectations);
    let imported = home.run(&["import", agent, &home.path(file)]).success();
    home.write(USER_POLICY, &imported.stdout);
    let tested = home.run(&["test"]);
    assert_eq!(tested.code, 0, "{}{}", imported.stdout, tested.stdout);
    imported.stderr.lines().filter(|line| !line.starts_with("note: ")).map(str::to_owned).collect()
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
        deny read a/.env\nallow read a.envoy\ndeny read keys/a\ndeny read a/keys/a\ndeny read /etc/shadow\n\
        deny write docs/api/a.lock\nallow read a.lock\ndeny bash cat .env";
    assert_eq!(check("claude", settings, expectations), [""; 0]);
}

#[test]
fn claude_codes_mode_sets_what_no_rule_matches() {
    let modes = [
        ("plan", "ask write a\nallow read a"),
        ("acceptEdits", "ask write .git/config\nallow write a\nask bash make\nask write /opt/a"),
        ("dontAsk", "deny bash make\nallow read a"),
        ("bypassPermissions", "allow bash make\nallow read /opt/a\ndeny bash rm a"),
    ];
    for (mode, expectations) in modes {
        check_file(
            "claude",
            ".claude/settings.json",
            &format!(r#"{{"permissions": {{"defaultMode": "{mode}", "deny": ["Bash(rm *)"]}}}}"#),
            expectations,
        );
    }
}

#[test]
fn a_read_deny_holds_at_any_depth_in_any_case_and_for_writing() {
    let settings = r#"{"permissions": {
        "allow": ["Write"], "ask": ["Read(./Drafts)"],
        "deny": ["Read(./token.txt)", "Read(./vault/**)", "Read(*.d)", "Read(~/Mail/**)"]
    }}"#;
    let expectations = "deny read a/token.txt\ndeny write Token.TXT\ndeny read a/b/Vault/c\n\
        deny read conf.D/a\ndeny bash cat ~/mail/a\nask read a/drafts/b\nallow write a.txt";
    assert_eq!(check("claude", settings, expectations), [""; 0]);
}

#[test]
fn an_allow_that_claude_code_ignores_or_keeps_narrower_opens_nothing() {
    let settings = r#"{"permissions": {"defaultMode": "bypassPermissions",
        "allow": ["mcp__*", "mcp__d*__get", "Read", "Bash(cat:*)", "Edit(**/test_*.py)"]}}"#;
    let expectations = "ask bash touch a\nask mcp__db__get\nask bash cat /opt/a\n\
        ask edit test_a/b.py";
    assert_eq!(check("claude", settings, expectations).len(), 5);
}

#[test]
fn a_restriction_that_no_pattern_can_express_makes_more_ask() {
    let settings = r#"{"permissions": {
        "allow": ["Bash", "Edit", "Agent", "WebFetch", "mcp__db"],
        "deny": ["Bash(sh -n *)", "Bash(cd * && sh *)", "Bash(* > log*)", "Agent(model:large)",
                 "mcp__db__query(table:users)", "WebFetch(domain:LocalHost.)"]
    }}"#;
    let expectations = "ask bash cd a && sh b\ndeny bash sh -n a\nask bash ls > log1\n\
        allow bash cd a\nask mcp__db__query\nallow mcp__db__list\ndeny webfetch http://localhost/";
    assert_eq!(check("claude", settings, expectations).len(), 4);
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
fn opencodes_list_is_read_and_lifts_nothing_of_a_map_beside_it() {
    let list = r#""permissions": [
        {"action": "shell", "resource": "*", "effect": "ask"},
        {"action": "shell", "resource": "git *", "effect": "allow"},
        {"action": "shell", "resource": "git push *", "effect": "deny"},
        {"action": "grep", "resource": "secret", "effect": "deny"}]"#;
    let both = "ask bash ls\ndeny bash git push\nask grep\n";
    check("opencode", &format!("{{{list}}}"), &format!("{both}allow bash git log"));
    let with_map = format!(r#"{{"permission": {{"bash": {{"git log *": "deny"}}}}, {list}}}"#);
    check("opencode", &with_map, &format!("{both}deny bash git log"));
}

#[test]
fn in_gemini_the_highest_priority_wins() {
    let rule = |fields: &str, decision, priority| {
        let fields = fields.replace("; ", "\n");
        format!("[[rule]]\n{fields}\ndecision = '{decision}'\npriority = {priority}\n")
    };
    let rules = [
        rule("commandPrefix = 'git push origin'", "allow", 300),
        rule("commandPrefix = 'git push'; denyMessage = 'Open a PR'", "deny", 200),
        rule("toolName = 'run_shell_command'; commandPrefix = ['git', 'npm']", "allow", 100),
        rule("commandRegex = 'npm (publish|owner)'", "deny", 100),
        rule("toolName = ['write_file', 'replace']; modes = ['autoEdit']", "allow", 100),
        rule("toolName = 'web_fetch'; argsPattern = 'docs'", "allow", 100),
        rule("toolName = 'read_file'; argsPattern = 'keys'", "deny", 100),
        rule("mcpName = 'db'", "allow", 1),
        rule("toolName = 'mcp_db_drop'", "deny", 2),
    ];
    let expectations = "allow bash git push origin\ndeny bash git push up\nallow bash git log\n\
        ask bash gitk\nask bash npm publish\nask write a\nask webfetch https://docs.example\n\
        ask read keys\nallow grep\nallow mcp__db__get\ndeny mcp__db__drop\nask mcp__other__get";
    assert_eq!(check("gemini", &rules.concat(), expectations).len(), 4);
}

#[test]
fn geminis_settings_allow_confirm_and_exclude_tools() {
    let settings = r#"{"tools": {
        "allowed": ["run_shell_command(git)", "write_file"], "exclude": ["run_shell_command(git gc)"],
        "confirmationRequired": ["glob"]}, "mcp": {"excluded": ["db"]}}"#;
    let expectations =
        "allow bash git log\ndeny bash git gc\nallow write a\nask find\ndeny mcp__db__get";
    check("gemini", settings, expectations);
    let core = r#"{"tools": {"core": ["read_file", "ShellTool(ls)"], "allowed": ["write_file"]}}"#;
    check("gemini", core, "allow read a\nask bash ls\ndeny bash rm a\ndeny write a");
}

#[test]
fn applying_adds_the_specific_rules_once_and_lifts_no_deny() {
    let home = Home::new();
    let own = r#"{ // mine
        "extends": "balanced",
        "permission": {"bash": {"git push -f *": "deny", "make *": "deny"}, "path": {"hr/*": "deny"}}}"#;
    let theirs = r#"{"permissions": {"defaultMode": "dontAsk",
        "allow": ["Bash(git:*)", "Bash(make:*)", "Edit"], "deny": ["Read(*.db)", "Bash(ls -R:*)"]}}"#;
    let asks = r#"{"permissions": {"ask": ["Bash(git push:*)", "Read(hr/a)", "Read(.env)"]}}"#;
    home.write(USER_POLICY, own).write("project/theirs", theirs).write("project/asks", asks);
    let apply = |file| home.run(&["import", "claude", file, "--apply"]).success();
    assert_holds(&apply("theirs").stdout, &["Added ", USER_POLICY]);
    assert_holds(&apply("asks").stderr, &["hr/*", "the secrets guard"]);
    let lines = ["git commit", "git push", "git push -f", "make", "ls", "ls -R", "cargo build"];
    assert_eq!(home.actions(&lines), "allow ask deny deny allow deny ask");
    assert_eq!(home.actions(&["cat hr/a", "cat .env", "cat a.DB"]), "deny deny deny");

    let merged = home.read(USER_POLICY);
    assert_holds(&apply("theirs").stdout, &["no rule to add"]);
    assert!(merged.contains("// mine") && merged == home.read(USER_POLICY));
}

#[test]
fn applying_to_no_policy_keeps_the_preset() {
    let home = Home::new();
    home.write("project/rules", "prefix_rule(['make'])");
    home.run(&["import", "codex", "rules", "--apply"]).success();
    assert_eq!(home.actions(&["make", "git status", "cargo build"]), "allow allow ask");
}

#[test]
fn a_codex_rule_that_cannot_be_read_and_may_restrict_ends_the_allows() {
    let rules =
        "R = [prefix_rule(['git', it], 'forbidden') for it in ['push']]\nprefix_rule(['git'])";
    assert_eq!(check("codex", rules, "ask bash git push").len(), 2);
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
        ("opencode", r#"{"permissions": [{"action": "shell"}]}"#, "resource"),
        ("gemini", "[[rule]]\ndecision = 'never'", "never"),
        ("gemini", r#"{"theme": "dark"}"#, "no list of tools"),
        ("codex", "model = \"a\"\n[features]\n", "no prefix_rule"),
        ("codex", "prefix_rule(pattern=[\"a\"", "never closed"),
    ];
    for (agent, text, cause) in files {
        let ran = home.write("project/theirs", text).run(&["import", agent, "theirs"]);
        assert_holds(&ran.stderr, &[cause]);
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    }
}
