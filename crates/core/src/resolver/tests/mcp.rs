use super::Verdict::*;
use super::check;
use crate::testing::Setup;

#[test]
fn a_call_has_five_names() {
    for name in [
        "my-docs",
        "my_docs",
        "my-docs:get-page",
        "my_docs:get*",
        "my-docs_get-page",
        "get-page",
        "mcp_call",
    ] {
        let calls =
            ["mcp_call my-docs get-page", "mcp__my_docs__get-page", "mcp__my-docs__get-page"];
        check(&Setup::new(&format!("mcp: {name} = allow")), &[(Allow, &calls)]);
    }
    for name in ["my", "my-docs:get_page", "get_page", "my-docs:", "docs:get-page"] {
        check(
            &Setup::new(&format!("mcp: {name} = allow")),
            &[(Ask, &["mcp_call my-docs get-page"])],
        );
    }
}

#[test]
fn a_restriction_holds_on_a_native_name_that_the_agent_has_rewritten() {
    let rewritten = ["mcp__my_db__drop_all_v2", "mcp__my_db__drop_all_v2_0a1b2c3d"];
    for name in ["my-db:drop-all.v2", "drop-all.v2", "my-db_drop-all.v2", "*:drop-*"] {
        check(
            &Setup::new(&format!("* = allow; mcp: {name} = deny")),
            &[(Deny, &rewritten), (Allow, &["mcp_call my-db drop_all_v2", "mcp__my_db__dropall"])],
        );
        check(&Setup::new(&format!("mcp: {name} = allow")), &[(Ask, &rewritten)]);
    }
}

#[test]
fn the_last_rule_that_matches_any_name_wins() {
    check(
        &Setup::new("mcp: docs:drop = allow; mcp: docs = deny; mcp: find = allow"),
        &[(Allow, &["mcp__docs__find"]), (Deny, &["mcp__docs__drop"])],
    );
}

#[test]
fn where_the_servers_name_could_end_elsewhere_a_restriction_holds_and_an_allow_does_not() {
    let calls = ["mcp_call - my_db_drop", "mcp__my__db__drop"];
    check(&Setup::new("* = allow; mcp: my-db:drop = deny; mcp: my--db = deny"), &[(Deny, &calls)]);
    check(&Setup::new("mcp: my-db:drop = allow; mcp: my--db = allow"), &[(Ask, &calls)]);
    check(
        &Setup::new("* = allow; mcp: my-db:drop = deny"),
        &[(Allow, &["mcp_call docs my_db_drop"]), (Deny, &["mcp_call my-db my_db_drop"])],
    );
}

#[test]
fn a_key_that_names_the_tool_beats_the_catch_all_and_no_stricter_specific_rule() {
    for (policy, expected) in [
        ("mcp__a__b = allow; mcp = deny", Allow),
        ("mcp__a__* = deny; mcp = allow", Deny),
        ("mcp: a = ask; mcp__a__b = allow", Ask),
        ("mcp__a__b = ask; mcp: a = allow", Ask),
        ("mcp: a = ask; [project]; mcp = deny; mcp__a__b = allow", Ask),
        ("* = allow; mcp__a__c = deny", Allow),
    ] {
        check(&Setup::new(policy), &[(expected, &["mcp__a__b"])]);
    }
}

#[test]
fn any_allow_opens_the_other_operations_unless_a_rule_matches() {
    check(
        &Setup::new("mcp: docs:find = allow; mcp: files:* = deny; mcp: mcp_search = ask"),
        &[
            (Allow, &["mcp_status", "mcp_list docs", "mcp_list other"]),
            (Ask, &["mcp_search", "mcp_call other find2"]),
            (Deny, &["mcp_list files"]),
        ],
    );
    for policy in
        ["mcp: a = deny", "mcp = ask; mcp: a = allow", "mcp: a = allow; [project]; mcp: a = deny"]
    {
        check(&Setup::new(policy), &[(Ask, &["mcp_status"])]);
    }
}

#[test]
fn a_key_that_names_a_native_tool_holds_with_either_punctuation() {
    check(
        &Setup::new("* = allow; mcp: * = allow; mcp__a-b__bad: * = deny; mcp__c-d__*: * = deny"),
        &[(Deny, &["mcp__a_b__bad", "mcp__a-b__bad", "mcp__c_d__x"]), (Allow, &["mcp__a_b__good"])],
    );
}

#[test]
fn a_tools_restriction_holds_when_the_proxy_is_given_its_server_twice() {
    let setup = Setup::new("* = allow; mcp: nuke = deny");
    check(&setup, &[(Deny, &["mcp_call q q_nuke"]), (Allow, &["mcp_call q r_nuke"])]);
}
