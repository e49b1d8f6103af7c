use super::judge;
use crate::testing::Setup;
use crate::{Action, Config, Layer, LayerKind};

#[test]
fn a_reason_names_the_access_and_what_decided_it() {
    for (policy, text, expected) in [
        ("", "fetch a", "use `fetch a`: held for approval by default, as no fetch rule matches"),
        (
            "* = deny",
            "skill a",
            "load skill `a`: denied by the fallback (user.json:1), as no skill rule matches",
        ),
        (
            "* = allow; path: /a = deny",
            "edit /a",
            "read and write `/a`: denied by the path rule \"/a\" (user.json:2)",
        ),
        (
            "* = allow; read: /a = allow",
            "read /a",
            "read `/a`: allowed by the read rule \"/a\" (user.json:2)",
        ),
        (
            "x = allow; [managed]; x = ask",
            "x",
            "use `x`: held for a person by the x rule \"*\" (managed.json:3)",
        ),
        (
            "x = ask; [managed]; x = ask",
            "x",
            "use `x`: held for a person by the x rule \"*\" (managed.json:3)",
        ),
        (
            "[user broken]",
            "x",
            "use `x`: held for a person, as a policy file is broken: user.json: it is cut short",
        ),
        (
            "mcp: a = allow",
            "mcp_status",
            "use `mcp_status`: allowed, as a rule allows something on mcp",
        ),
        ("", "read \0", "denied: a path holds a NUL character"),
        ("", "touch a", "nothing in the call is restricted"),
        (
            "path: a = deny",
            "powershell dir",
            "run `dir`: held for a person, as PowerShell is not analysed, and it could hide what is denied",
        ),
    ] {
        assert_eq!(judge(&Setup::new(policy), text).reason(), expected);
    }
}

#[test]
fn a_lifted_ask_says_what_lifted_it() {
    assert_eq!(
        judge(&Setup::new("x = ask").yolo(), "x").reason(),
        "use `x`: allowed by yoloMode, though otherwise held for approval by the x rule \"*\" (user.json:1)"
    );
}

#[test]
fn a_rules_own_reason_reaches_the_agent_and_no_text_can_redraw_a_terminal() {
    let mut layer = Layer::new(LayerKind::User, "a\rb");
    layer.push("x", "\x1b*", Action::Deny, Some("Use y\ninstead"), 3);
    let setup = Setup { config: Config::from_layers([layer]), ..Setup::new("") };
    assert_eq!(
        judge(&setup, "x \x1b[2J").reason(),
        r#"use `x \u{1b}[2J`: denied by the x rule "\u{1b}*" (a\rb:3): Use y\ninstead"#
    );
}
