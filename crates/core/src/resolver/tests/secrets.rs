use super::Verdict::*;
use super::{check, judge};
use crate::testing::Setup;

fn guarded(policy: &str) -> Setup {
    Setup::new(&format!("[guard]; [user]; * = allow; {policy}"))
}

#[test]
fn no_broad_allow_lifts_the_guard_nor_does_yolo_mode() {
    check(
        &guarded("path = allow; path: ~/* = allow; path: a/* = allow; read: .env = allow").yolo(),
        &[
            (Deny, &["read .env", "write a/.env", "read /home/me/.ssh/id_rsa", "bash cat .env"]),
            (Allow, &["read a/b", "bash cat a/b"]),
        ],
    );
}

#[test]
fn a_rule_that_names_a_secret_decides_it_in_its_own_direction() {
    check(
        &guarded("path: *.env = ask; path_read: .env.test = allow"),
        &[
            (Ask, &["read .env"]),
            (Allow, &["read .env.test"]),
            (Deny, &["write .env.test", "read .env.local"]),
        ],
    );
}

#[test]
fn a_later_broad_rule_tightens_a_named_secret_and_never_loosens_it() {
    check(&guarded("path: a/.env = ask; path: a/* = allow"), &[(Ask, &["read a/.env"])]);
    check(&guarded("path: a/.env = allow; path: a/* = deny"), &[(Deny, &["read a/.env"])]);
}

#[test]
fn a_layer_that_only_tightens_lifts_no_secret() {
    for heading in ["project untrusted", "project broken", "managed"] {
        check(&guarded(&format!("[{heading}]; path: .env = allow")), &[(Deny, &["read .env"])]);
    }
    check(&guarded("[project]; path: .env = allow"), &[(Allow, &["read .env"])]);
}

#[test]
fn naming_a_symlink_does_not_lift_the_secret_that_it_leads_to() {
    check(
        &guarded("path: notes = allow").on_disk(&[".env", "notes -> .env"]),
        &[(Deny, &["read notes"])],
    );
}

#[test]
fn the_guard_alone_makes_no_unknown_program_ask() {
    check(
        &guarded("").on_disk(&[".env"]),
        &[
            (Allow, &["bash $EDITOR notes", "bash node -p process.env.HOME"]),
            (Deny, &["bash $X .env"]),
            (Person, &["bash echo 'cat .env' | $X | sh"]),
        ],
    );
}

#[test]
fn the_reason_says_how_to_lift_the_guard() {
    let reason = judge(&guarded(""), "read .env").reason();
    assert!(reason.contains("secrets guard") && reason.contains(r#".env": "allow"}"#), "{reason}");
}
