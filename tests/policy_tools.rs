//! `askgate init`, `lint`, `test`, `schema`, `completions` and `man`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::harness::{Home, USER_POLICY, assert_holds};

const USER_TESTS: &str = ".config/askgate/config.tests";

#[test]
fn each_preset_does_what_its_name_says() {
    let shared = "allow read src/a.rs\nallow grep\nallow bash git status\ndeny read .env\ndeny read ~/.ssh/id_rsa\nallow read .env.example\n\
        deny bash cat .env\nallow bash cd src && sed -n 1p a | wc -l";
    let presets = [
        (
            "balanced",
            "ask write a\nask bash make\nask read /etc/hosts\nask mcp a:b\nask bash ls > a\nask bash sed -nf x a",
        ),
        (
            "read-only",
            "deny write a\ndeny edit a\ndeny bash make\ndeny bash ls > a\ndeny bash find . -delete",
        ),
        (
            "permissive",
            "allow write a\nallow bash make\nask bash rm a -fr\nask bash git push origin\nask write /etc/a\nallow read /etc/hosts",
        ),
    ];
    for (preset, own) in presets {
        let home = Home::new();
        assert_eq!(
            home.run(&["init", "--preset", preset, "--json"]).json()["file"],
            home.path(USER_POLICY)
        );
        home.write(USER_TESTS, format!("{shared}\n{own}")).run(&["test"]).success();
    }
}

#[test]
fn init_never_overwrites() {
    let home = Home::with_rules("{}");
    let ran = home.run(&["init"]);
    assert_holds(&ran.stderr, &["already", USER_POLICY]);
    assert_eq!(
        (ran.code, fs::read_to_string(home.path(USER_POLICY)).unwrap()),
        (1, r#"{"permission": {}}"#.into())
    );

    assert_holds(
        &home.run(&["init", "--project", "."]).success().stdout,
        &["project/.askgate/config.json", "askgate trust"],
    );
    assert_eq!(home.run(&["init", "--project", "."]).code, 1);
}

#[test]
fn lint_underlines_each_finding_in_every_layer_and_exits_1() {
    let home = Home::with_rules(r#"{"bash": {"*": "allow"}, "*": "allow"}"#);
    assert_holds(&home.run(&["lint"]).success().stdout, &["No findings in 1 file."]);

    home.write(
        "project/.pi/agents/a.md",
        "---\npermission:\n  bash:\n    sudo: deny\n    python *: allow\n---\n",
    );
    home.link(".pi/agent/agents/b.md", "nowhere");
    let ran = home.run(&["lint"]);
    assert_holds(
        &ran.stdout,
        &[
            "a.md:4:5",
            "|     sudo: deny\n      |     ^^^^\n",
            "write \"sudo *\"",
            "link to nothing",
            "2 findings",
        ],
    );
    assert_eq!(ran.code, 1);

    let alone = home.run(&["lint", "--json", ".pi/agents/a.md"]).json();
    let kinds: Vec<_> =
        alone["findings"].as_array().unwrap().iter().map(|finding| &finding["kind"]).collect();
    assert_eq!(kinds, ["bare-program", "open-interpreter"]);
    assert_holds(&home.run(&["lint", "missing.json"]).stderr, &["no such file"]);
}

#[test]
fn a_projects_expectations_are_judged_under_its_own_policy_without_trust() {
    let home = Home::with_rules(r#"{"bash": {"make *": "deny"}}"#);
    let policy = r#"{"extends": "balanced", "permission": {"bash": {"make *": "allow"}}}"#;
    home.write("project/.askgate/config.json", policy);
    home.write("project/.pi/agents/a.md", "---\npermission:\n  write: allow\n---\n");
    let lines = "\u{feff}# Builds\r\nallow bash make all\r\n\r\nAllow\t@a write a b\r\nnot-allow write a\r\n\
                 {\"tool\": \"bash\", \"input\": {\"command\": \"mv a b\"}, \"expect\": \"ask\"}";
    home.write("project/.askgate/config.tests", lines);
    assert_eq!(home.run(&["test"]).success().stdout, "4 passed, 0 failed.\n");

    let ran = home.run(&["test", "--effective", "--json"]);
    let failure = &ran.json()["failures"][0];
    assert_eq!((ran.code, &failure["line"], &failure["action"]), (1, &json!(2), &json!("deny")));
}

#[test]
fn a_test_run_that_proves_nothing_fails() {
    let home = Home::with_rules("{}");
    assert_holds(&home.run(&["test"]).stderr, &["no config.tests"]);
    for (lines, cause) in [
        ("# none", "no expectations"),
        ("block bash ls", "none of"),
        ("deny bash", "`command` is missing"),
        ("ask", "tool is missing"),
        ("not-allow bsh rm a", "did you mean \"bash\""),
        ("not-allow @nobody bash rm a", "no rules of its own"),
    ] {
        let ran = home.write(USER_TESTS, lines).run(&["test"]);
        assert_holds(&(ran.stdout + &ran.stderr), &[cause]);
        assert_eq!(ran.code, 1);
    }
    assert_eq!(
        home.write(USER_POLICY, "{").write(USER_TESTS, "ask bash ls").run(&["test"]).code,
        1
    );
}

#[test]
fn the_committed_schema_is_current_and_has_every_setting() {
    let home = Home::new();
    let printed = home.run(&["schema"]).success();
    assert!(
        printed.stdout == include_str!("../schema/config.schema.json"),
        "run: askgate schema > schema/config.schema.json"
    );
    let keys =
        |map: &serde_json::Value| map.as_object().unwrap().keys().cloned().collect::<BTreeSet<_>>();
    assert!(
        keys(&home.run(&["config", "show", "--json"]).json()["settings"])
            .is_subset(&keys(&printed.json()["properties"]))
    );
}

#[test]
fn completions_and_the_man_page_reach_nested_commands() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish"] {
        assert_holds(&home.run(&["completions", shell]).success().stdout, &["revoke", "read-only"]);
    }
    assert_holds(
        &home.run(&["man"]).success().stdout,
        &[".TH askgate 1", ".SS \"askgate config set\"", "\\-\\-revoke"],
    );
}

#[test]
fn a_projects_expectations_hold_from_a_directory_below_it() {
    let home = Home::new();
    home.write("project/.askgate/config.json", r#"{"permission": {"path": {"data/*": "deny"}}}"#);
    home.write("project/.askgate/config.tests", "deny bash cat data/a");
    home.shell("git init -q; mkdir below");
    assert_eq!(home.run(&["test", "--project", "below"]).success().stdout, "1 passed, 0 failed.\n");
}
