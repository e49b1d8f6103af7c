//! A repository's policy, trust and grants hold throughout it.

use serde_json::json;

use crate::engine::Engine;
use crate::harness::{Home, USER_POLICY};

const ROOT_POLICY: &str = "project/.askgate/config.json";
const RULES: &str =
    r#"{"permission": {"path": {"private/*": "deny"}, "bash": {"make *": "allow"}}}"#;
const COMMIT: &str = "git init -q; git add -A; git commit -qm 1 --allow-empty";

fn repository() -> Home {
    let home = Home::new();
    home.write(ROOT_POLICY, RULES).write("project/private/a", "").shell(COMMIT);
    home
}

#[test]
fn each_file_from_the_root_down_has_patterns_relative_to_its_own_folder() {
    let mut home = repository();
    home.write("project/a/.askgate/config.json", r#"{"permission": {"path": {"b/x": "deny"}}}"#);
    home.start_in("project/a/b");
    let lines = ["cat ../../private/a", "cat x", "cat private/a", "cat ../../../README"];
    assert_eq!(home.actions(&lines), "deny deny allow ask");
}

#[test]
fn a_restriction_holds_in_a_worktree_from_inside_and_from_outside() {
    let mut home = repository();
    home.shell("git worktree add -qd trees/w; git worktree add -q ../w; rm -r ../w/.askgate");
    assert_eq!(home.actions(&["cat trees/w/private/a", "cat ../w/private/a"]), "deny deny");
    home.start_in("w");
    assert_eq!(home.actions(&["cat private/a", "cat ../project/private/a"]), "deny deny");
}

#[test]
fn a_users_relative_restriction_holds_from_the_root() {
    let mut home = Home::with_rules(r#"{"*": "allow", "path": {"private/*": "deny"}}"#);
    home.shell(COMMIT);
    home.start_in("project/a");
    assert_eq!(home.actions(&["cat ../private/a", "cat private/a"]), "deny deny");
}

#[test]
fn a_nested_repository_does_not_end_the_outer_ones_restrictions() {
    let mut home = repository();
    home.shell("git init -q a");
    home.start_in("project/a");
    assert_eq!(home.actions(&["cat ../private/a"]), "deny");
}

#[test]
fn the_home_folder_is_never_a_repository() {
    let home = Home::new();
    home.write(".askgate/config.json", r#"{"permission": {"bash": "deny"}}"#)
        .shell("git init -q ~");
    assert_eq!(home.actions(&["git status"]), "allow");
}

#[test]
fn trust_given_anywhere_belongs_to_the_repository_and_to_no_impostor() {
    let mut home = repository();
    home.shell("git worktree add -q ../w; cp -r ../w ../impostor");
    assert_eq!(home.actions(&["make"]), "ask");
    home.start_in("project/a").run(&["trust"]).success();
    for (start, expected) in [("project", "allow"), ("w/b", "allow"), ("impostor", "ask")] {
        assert_eq!(home.start_in(start).actions(&["make"]), expected, "{start}");
    }
}

#[test]
fn trust_that_was_given_to_a_folder_keeps_working_inside_a_repository() {
    let mut home = Home::new();
    home.write("project/a/.askgate/config.json", RULES);
    home.start_in("project/a").run(&["trust"]).success();
    assert_eq!(home.shell(COMMIT).actions(&["make"]), "allow");
    home.run(&["trust", "--revoke"]).success();
    assert_eq!(home.actions(&["make"]), "ask");
}

#[test]
fn a_project_grant_belongs_to_the_repository_and_one_of_a_folder_keeps_working() {
    let mut home = Home::new();
    home.write(USER_POLICY, r#"{"permission": {"*": "ask"}}"#);
    home.start_in("project/a");
    let grant = |home: &Home, line: &str| {
        let start = json!({"sessionId": "s", "canPrompt": true, "cwd": home.path("project/a")});
        Engine::spawn(home.command(&["serve"])).started(start).answered(line, "project");
    };
    grant(&home, "early a");
    grant(home.shell(COMMIT), "late a");
    assert_eq!(home.actions(&["early a", "late a"]), "allow allow");
    assert_eq!(home.start_in("project/b").actions(&["early a", "late a"]), "ask allow");
}
