//! `askgate check` and `askgate explain`.

use crate::harness::{Home, assert_holds};

#[test]
fn a_missing_project_is_an_error_and_a_missing_tool_a_usage_error() {
    let home = Home::new();
    let ran = home.run(&["check", "--project", "nowhere", "bash", "ls"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    assert_holds(&ran.stderr, &["nowhere", "No such file"]);
    assert_eq!(home.run(&["check"]).code, 2);
}
