//! The methods of `askgate serve` that Pi's extension adds to gating: queries, grep's results,
//! settings and trust.

use serde_json::{Value, json};

use crate::engine::Engine;
use crate::harness::{Home, USER_POLICY, assert_holds};

const PROJECT_POLICY: &str = "project/.askgate/config.json";

#[test]
fn a_surface_is_checked_on_its_own() {
    let home = Home::with_rules(
        r#"{"*": "ask", "edit": "deny", "read": {"*": "allow", "*.pem": "deny"}, "path": {"*.env": "deny"},
            "path_write": {"*.lock": "deny"}, "external_directory": {"*": "deny", "/srv/*": "allow"},
            "bash": {"*": "deny", "git *": "allow"}, "mcp": {"docs": "allow"}}"#,
    );
    let mut engine = Engine::prompting(&home, "s");
    for (surface, value, action, source) in [
        ("path", Some("a.env"), "deny", "special"),
        ("path", Some("/etc/hosts"), "allow", "special"),
        ("path", Some("a.lock"), "deny", "special"),
        ("path_read", Some("a.lock"), "allow", "special"),
        ("external_directory", Some("/srv/a.env"), "allow", "special"),
        ("external_directory", None, "deny", "special"),
        ("read", Some("a.pem"), "deny", "tool"),
        ("read", Some("a.env"), "deny", "special"),
        ("read", None, "allow", "tool"),
        ("bash", Some("git log; ls"), "deny", "bash"),
        ("bash", None, "deny", "bash"),
        ("mcp", Some("docs:search"), "allow", "mcp"),
        ("mcp", Some("docs"), "allow", "mcp"),
        ("deploy", None, "ask", "default"),
    ] {
        let found = engine.call("checkSurface", json!({"surface": surface, "value": value}));
        assert_eq!(
            (&found["action"], &found["source"]),
            (&json!(action), &json!(source)),
            "{surface} {value:?}"
        );
    }
    for (tool, action) in [("edit", "deny"), ("bash", "ask"), ("read", "allow")] {
        assert_eq!(engine.call("toolPermission", json!({"tool": tool})), json!({"action": action}));
    }
}

#[test]
fn grep_keeps_only_lines_that_come_from_files_that_are_not_denied() {
    let home = Home::with_rules(
        r#"{"*": "deny", "grep": {"src": "allow"}, "read": {"*.pem": "deny"}, "path": {"*.env": "deny", "*.ask": "ask"}}"#,
    );
    for name in ["a.rs", "b.ask", ".env", "key.pem", "a.rs:1: x.env", "sub-1- dir/.env"] {
        home.write(&format!("project/src/{name}"), "");
    }
    home.link("project/src/link", ".env");
    let mut engine = Engine::prompting(&home, "s");
    let mut filter = |path: &str, output: &str| {
        engine
            .call("filterGrep", json!({"tool": "grep", "input": {"path": path}, "output": output}))
            ["output"]
            .take()
    };
    let kept = "a.rs:2: see .env:1: there\nb.ask-3- x\n\n[100 matches limit reached]";
    assert_eq!(filter("src", kept), Value::Null);
    for line in [
        ".env:1: s",
        "key.pem-1- s",
        "a.rs:1: x.env:4: s",
        "sub-1- dir/.env:1: s",
        "link:1: s",
        "gone:1: s",
    ] {
        let output = filter("src", &format!("{line}\n{kept}"));
        assert!(
            output.as_str().unwrap().starts_with(&format!("{kept}\n\n[Some lines were withheld")),
            "{line}"
        );
    }
    assert!(
        filter("src/key.pem", "key.pem:1: s")
            .as_str()
            .unwrap()
            .starts_with("[Some lines were withheld")
    );
}

#[test]
fn a_change_of_setting_is_announced_and_reset_leaves_the_rest() {
    let home = Home::new();
    home.write(USER_POLICY, r#"{"promptMaxRows": 9}"#);
    let mut engine = Engine::prompting(&home, "s");
    engine.next("config");
    engine.call("config.set", json!({"key": "yoloMode", "value": true}));
    assert_eq!(engine.next("config")["params"]["settings"]["yoloMode"], true);
    assert_holds(&engine.call("config.show", json!({})).to_string(), &["yoloMode = true"]);
    engine.call("config.reset", json!({}));
    let settings = engine.next("config")["params"]["settings"].take();
    assert_eq!((&settings["yoloMode"], &settings["promptMaxRows"]), (&json!(false), &json!(9)));
    let id = engine.send("config.set", json!({"key": "yoloMode", "value": "maybe"}));
    assert_eq!(engine.take(|message| message["id"] == id)["error"]["code"], -32000);
}

#[test]
fn trust_is_offered_for_what_loosens_and_given_to_what_was_shown() {
    let home = Home::with_rules(r#"{"read": "allow"}"#);
    let mut engine = Engine::prompting(&home, "s");
    home.write(
        PROJECT_POLICY,
        r#"{"permission": {"read": {"docs/*": "allow"}, "bash": {"rm *": "deny"}}}"#,
    );
    assert_eq!(engine.call("trust.offer", json!({})), Value::Null);

    home.write(PROJECT_POLICY, r#"{"yoloMode": true}"#);
    let stale = engine.call("trust.offer", json!({}));
    engine.call("trust.answer", json!({"digest": stale["digest"], "trusted": false}));
    assert_eq!(
        (&stale["declined"], &engine.call("trust.offer", json!({}))["declined"]),
        (&json!(false), &json!(true))
    );

    home.write(PROJECT_POLICY, r#"{"permission": {"write": "allow"}}"#);
    let id = engine.send("trust.answer", json!({"digest": stale["digest"], "trusted": true}));
    assert_holds(
        &engine.take(|message| message["id"] == id)["error"].to_string(),
        &["changed after it was shown"],
    );
    assert_eq!(home.action("write", json!({"path": "a"})), "ask");

    let offer = engine.call("trust.offer", json!({}));
    assert_eq!(offer["declined"], false);
    engine.call("trust.answer", json!({"digest": offer["digest"], "trusted": true}));
    assert_eq!(home.action("write", json!({"path": "a"})), "allow");
}
