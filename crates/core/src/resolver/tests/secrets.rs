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
            (Deny, &["read .env", "read a/.env", "read /home/me/.ssh/id_rsa", "bash cat .env"]),
            (Person, &["write /home/me/.ssh/id_rsa"]),
            (Allow, &["read a/b", "bash cat a/b"]),
        ],
    );
}

#[test]
fn a_rule_that_names_a_secret_decides_it_in_its_own_direction() {
    check(
        &guarded("path: *.env = ask; path_read: .env.test = allow").on_disk(&[".env.test"]),
        &[
            (Ask, &["read .env"]),
            (Allow, &["read .env.test"]),
            (Person, &["write .env.test"]),
            (Deny, &["read .env.local"]),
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
fn a_secret_in_a_commit_is_decided_by_the_rule_that_names_its_file() {
    const SHOW: &[&str] = &["bash git show HEAD:.env", "bash git show origin/main:./.env"];
    check(&guarded("").on_disk(&[".env"]), &[(Deny, SHOW)]);
    check(&guarded("path: .env = allow").on_disk(&[".env"]), &[(Allow, SHOW)]);
    check(
        &guarded(""),
        &[(Deny, SHOW), (Deny, &["bash git show :.env", "bash git diff a:b a:.env"])],
    );
    check(&guarded("").on_disk(&[".env.a:b"]), &[(Deny, &["bash git diff .env.a:b"])]);
}

#[test]
fn the_reason_says_how_to_lift_the_guard() {
    let reason = judge(&guarded(""), "read .env").reason();
    assert!(reason.contains("secrets guard") && reason.contains(r#".env": "allow"}"#), "{reason}");
}

#[test]
fn the_guard_goes_by_what_is_done_with_a_secret() {
    let disk = [".env <- A=1", ".env.example", "keys/id_rsa", "../.ssh/deploy"];
    let rows: [(_, &[&str]); 3] = [
        (
            Deny,
            &[
                "bash cat .env",
                "bash cp .env a",
                "bash mv .env a",
                "bash ln -s .env a",
                "bash git add .env",
                "bash tool .env",
                "bash git log -p .env",
            ],
        ),
        (
            Person,
            &[
                "bash ssh -i ~/.ssh/deploy host",
                "bash tool --env-file .env",
                "bash . ./.env",
                "bash rm .env",
                "bash echo B=2 >> .env",
                "bash sed -i s/a/b/ .env",
                "edit .env",
                "write .env",
                "write /home/me/.netrc",
                "bash cp -r keys copy",
                "bash mv keys other",
                "bash ln -s keys link",
                "bash tar czf a.tgz .",
                r#"bash python3 -c 'open(".env")'"#,
                "bash python3 - <<'END'\nopen('keys/id_rsa')\nEND",
            ],
        ),
        (
            Allow,
            &[
                "bash ls -l .env keys/id_rsa",
                "bash [[ -f .env ]]",
                "bash stat .env",
                "bash git log --oneline -- .env",
                "ls .env",
                "bash cp .env.example .env.local",
                "write sub/.env",
                "bash python3 -m venv .env.d",
                "bash cargo test sign_rsa",
                "bash tar czf a.tgz --exclude=.env --exclude=keys .",
                r#"bash node -e 'console.log("process.env", a["b.key"])'"#,
            ],
        ),
    ];
    check(&guarded("").on_disk(&disk).yolo(), &rows);
}

#[test]
fn a_users_own_deny_holds_for_every_use() {
    let uses =
        ["bash ls .env", "bash ssh -i .env host", "write sub/.env", "bash cp -r . /tmp/copy"];
    check(&guarded("path: *.env = deny").on_disk(&[".env"]), &[(Deny, &uses)]);
}

#[test]
fn a_secret_is_not_created_freely_by_an_agent_that_started_at_home() {
    let mut setup = guarded("");
    setup.workspace.project = crate::testing::HOME.to_owned();
    check(&setup, &[(Person, &["write .netrc", "write a/.env"])]);
}
