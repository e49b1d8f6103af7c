//! `askgate allow`, `ask` and `deny`.

use insta::assert_snapshot;

use crate::harness::{Home, USER_POLICY, assert_holds};

const PROJECT_POLICY: &str = "project/.askgate/config.json";

fn printed(home: &Home, args: &[&str]) -> String {
    home.run(args).success().stdout.replace(home.root(), "~")
}

#[test]
fn a_first_rule_keeps_the_preset_and_says_what_it_changes() {
    let home = Home::new();
    assert_snapshot!(printed(&home, &["allow", "bash", "npm test *"]), @r#"
    Added to ~/.config/askgate/config.json:
      "bash": {"npm test *": "allow"}
    `bash npm test` was left to the agent, and is now allowed.
    Such a command is no longer confined, so it could read a secret or change any file of yours.
    "#);
    printed(&home, &["deny", "command_kind", "install"]);
    printed(&home, &["ask", "bash", "git log *"]);
    let lines = ["npm test -- a", "npm install", "git log", "ls", "cat .env"];
    assert_eq!(home.actions(&lines), "allow deny ask allow deny");
}

#[test]
fn an_allow_is_an_exception_to_a_wider_restriction_and_not_to_a_narrower() {
    let home = Home::with_rules(r#"{"bash": {"git *": "deny", "git push --tags *": "deny"}}"#);
    assert_holds(&printed(&home, &["allow", "bash", "git push *"]), &["wins over", "\"git *\""]);
    assert_eq!(home.actions(&["git push a", "git push --tags", "git log"]), "allow deny deny");
}

#[test]
fn a_rule_joins_a_catch_all_that_defers() {
    let home = Home::with_rules(r#"{"bash": {"action": "ask", "defer": true}}"#);
    printed(&home, &["allow", "bash", "make *"]);
    assert_eq!(home.actions(&["make", "tool"]), "allow ask");
    assert_eq!(home.run(&["check", "--json", "bash", "tool"]).json()["defer"], true);
}

#[test]
fn a_folder_outside_the_project_gets_both_rules_that_it_needs() {
    let home = Home::new();
    printed(&home, &["allow", "read", "~/notes/*"]);
    assert_eq!(home.run(&["check", "read", "~/notes/a"]).code, 0);
    assert_eq!(home.run(&["check", "write", "~/notes/a"]).code, 3);
}

#[test]
fn a_directory_stands_for_all_that_is_in_it() {
    let home = Home::new();
    home.write("project/orders/a", "");
    assert_holds(&printed(&home, &["deny", "path", "customers/"]), &["\"customers/*\""]);
    printed(&home, &["deny", "path", "orders"]);
    assert_eq!(home.actions(&["cat customers/a", "cat orders/a", "ls orders"]), "deny deny deny");
}

#[test]
fn a_rule_that_does_not_do_what_it_says_is_reported() {
    let home = Home::new();
    assert_holds(&printed(&home, &["allow", "read", ".env"]), &["But", "secrets guard"]);
    let before = home.read(USER_POLICY);
    for args in
        [["deny", "Bash", "rm *"], ["deny", "bash", " "], ["deny", "command_kind", "dicsard"]]
    {
        assert_eq!(home.run(&args).code, 1, "{args:?}");
    }
    assert_eq!(home.read(USER_POLICY), before);
}

#[test]
fn a_projects_rule_goes_to_the_root_and_trusts_only_what_the_person_wrote() {
    let mut home = Home::new();
    home.shell("git init -q");
    home.start_in("project/web");
    printed(&home, &["allow", "bash", "make *", "--project"]);
    printed(&home, &["deny", "path", "private/*", "--project"]);
    assert_holds(&home.read(PROJECT_POLICY), &["web/private/*"]);
    assert_eq!(home.actions(&["make", "cat private/a"]), "allow deny");

    home.write(PROJECT_POLICY, r#"{"permission": {"bash": {"curl *": "allow"}}}"#);
    assert_holds(&printed(&home, &["allow", "bash", "make *", "--project"]), &["askgate trust"]);
    assert_eq!(home.actions(&["curl a", "make"]), "ask ask");
}

#[test]
fn an_agent_that_runs_them_needs_a_person() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    for action in ["allow", "ask", "deny"] {
        let line = format!("askgate {action} bash '*'");
        assert_eq!(home.run(&["check", "--json", "bash", &line]).json()["needsPerson"], true);
    }
}

#[test]
fn a_changed_project_policy_is_named_as_the_cause_and_its_change_is_shown() {
    let home = Home::new();
    let policy = |rules: &str| format!("{{\"permission\": {{\"bash\": {{\n{rules}\n}}}}}}\n");
    home.write(PROJECT_POLICY, policy(r#""make *": "allow","#)).run(&["trust"]).success();
    home.write(PROJECT_POLICY, policy("\"make *\": \"allow\",\n\"curl *\": \"allow\""));
    assert_holds(&home.run(&["check", "bash", "make"]).stdout, &["`askgate trust`"]);
    assert!(!home.run(&["check", "bash", "npm test"]).stdout.contains("trust"));
    assert_holds(
        &printed(&home, &["trust"]),
        &["What changed in .askgate/config.json\n  + \"curl *\": \"allow\"\n\n"],
    );
}
