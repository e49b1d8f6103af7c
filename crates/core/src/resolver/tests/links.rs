use super::Verdict::*;
use super::check;
use crate::Workspace;
use crate::testing::{HOME, Setup};

#[test]
fn the_target_is_always_judged() {
    let setup =
        Setup::new("* = allow; path: *.env = deny; path: docs/* = allow; external_directory = ask")
            .on_disk(&[
                "docs/alias -> ../.env",
                "hop -> docs/alias",
                "dangling -> ../new",
                "out -> /srv/data",
                "/srv/data/back -> /home/me/project/src",
                "src/a.rs",
            ]);
    check(
        &setup,
        &[
            (Allow, &["read out/back/a.rs", "read /srv/data/back/a.rs"]),
            (
                Ask,
                &[
                    "write dangling",
                    "read out/a",
                    "read out/../a",
                    "read missing/../out/a",
                    "read src/a.rs/../../out",
                ],
            ),
            (Deny, &["read docs/alias", "write hop"]),
        ],
    );
}

#[test]
fn the_path_as_written_adds_a_specific_restriction_and_nothing_else() {
    let disk =
        [".env -> settings", "src/out -> ../README", "in -> src/a", "../.history -> /dev/null"];
    check(
        &Setup::new("* = allow; path: *.env = deny; write = deny; write: src/* = allow; external_directory = ask")
            .on_disk(&disk),
        &[
            (Allow, &["read settings", "write in"]),
            (Ask, &["touch ../.history"]),
            (Deny, &["read .env", "write src/out"]),
        ],
    );
    check(
        &Setup::new("read: in = ask; [project]; read = deny; read: src/* = allow").on_disk(&disk),
        &[(Allow, &["read src/a"]), (Ask, &["read in"])],
    );
}

#[test]
fn a_patterns_leading_folders_are_tried_resolved() {
    let disk =
        ["/tmp -> private/tmp", "/private/tmp/", "../.ssh -> /keys", "vendor -> /srv/vendor"];
    check(
        &Setup::new(
            "* = allow; external_directory = ask; external_directory: /tmp/* = allow; path: $HOME/.ssh/* = deny
             external_directory: ~/project/vendor/* = allow; path: ~/project/vendor/*.key = deny",
        )
        .on_disk(&disk),
        &[
            (Allow, &["read /tmp/a", "read /private/tmp/a", "ls /tmp"]),
            (Ask, &["read vendor/a", "read /srv/vendor/a", "read /private/tmp2"]),
            (Deny, &["read /keys/id", "ls /keys", "read /srv/vendor/a.key"]),
        ],
    );
}

#[test]
fn a_project_behind_a_link_is_inside_under_both_names() {
    let mut setup = Setup::new("* = allow; external_directory = ask; path: keys/* = deny")
        .on_disk(&["/work -> /mnt/w"]);
    setup.workspace = Workspace::new("/work", HOME);
    check(
        &setup,
        &[
            (Allow, &["read a", "read /work/a", "read /mnt/w/a"]),
            (Ask, &["read ../a"]),
            (Deny, &["read keys/a", "read /mnt/w/keys/a"]),
        ],
    );
}

const UNFOLLOWABLE: [&str; 4] =
    ["loop -> loop", "locked!", "/proc/self -> 7", "/proc/7/cwd -> /home/me/project"];

#[test]
fn a_path_that_cannot_be_followed_asks() {
    check(
        &Setup::new("* = allow").on_disk(&UNFOLLOWABLE),
        &[(
            Ask,
            &[
                "read loop",
                "read loop/../a",
                "write locked/a",
                "read /proc/self/cwd/a",
                "read a\u{fffd}",
            ],
        )],
    );
}

#[test]
fn it_needs_a_person_where_it_could_lead_to_something_denied() {
    let under =
        |rule: &str| Setup::new(&format!("* = allow; {rule}")).on_disk(&UNFOLLOWABLE).yolo();
    check(&under("path: a = ask"), &[(Allow, &["read loop"])]);
    check(
        &under("path_read: a = deny"),
        &[(Allow, &["write loop"]), (Person, &["read loop", "edit loop"])],
    );
    check(
        &under("external_directory_write = deny"),
        &[(Allow, &["read loop"]), (Person, &["touch loop"])],
    );
    check(&under("read: a = deny"), &[(Allow, &["ls loop"]), (Person, &["read loop"])]);
    check(&under("[managed]; path: a = deny"), &[(Person, &["read loop"])]);
    check(&under("path: loop = deny"), &[(Deny, &["read loop"])]);
}
