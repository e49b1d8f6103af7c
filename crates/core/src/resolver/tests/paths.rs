use super::Verdict::*;
use super::check;
use crate::testing::Setup;

#[test]
fn a_path_is_judged_on_three_surfaces() {
    check(
        &Setup::new(
            "* = allow; path: *.env = deny; external_directory = ask; write: *.lock = deny",
        ),
        &[
            (
                Allow,
                &["read a.lock", "edit a.lock", "touch a.lock", "ls .", "ls ", "grep ../project/a"],
            ),
            (Ask, &["read ../a", "find ..", "read /home/me/project-2/a", "touch /a"]),
            (Deny, &["read .env", "touch a/.env", "ls /a/.env", "write a.lock", "write /a.lock"]),
        ],
    );
}

#[test]
fn the_fallback_is_no_rule_on_path_but_is_one_outside() {
    check(
        &Setup::new("* = deny; read = allow"),
        &[(Allow, &["read a", "touch a"]), (Deny, &["read /a", "touch /a"])],
    );
}

#[test]
fn streams_are_not_files() {
    check(
        &Setup::new("* = allow; path = deny; edit = ask"),
        &[
            (
                Allow,
                &[
                    "write /dev/null",
                    "read /dev/stdin",
                    "touch /dev/stderr",
                    "touch /dev/fd/12",
                    "touch /dev//null",
                ],
            ),
            (Ask, &["edit /dev/null"]),
            (
                Deny,
                &[
                    "read /dev/fd",
                    "read /dev/fd/3/a",
                    "write /dev/nullx",
                    "write /dev/null/../sda",
                    "read dev/null",
                ],
            ),
        ],
    );
}

#[test]
fn a_directed_surface_follows_the_plain_one_as_a_later_layer_would() {
    check(
        &Setup::new(
            "* = allow; path_write = allow; path_write: *.lock = deny; path_read: a.env = allow; path: *.env = deny
             external_directory_read = allow; external_directory = ask; external_directory: /etc/* = deny",
        ),
        &[
            (Allow, &["read a.lock", "read a.env", "read /a", "grep /a"]),
            (Ask, &["write /a", "edit /a", "touch /a"]),
            (Deny, &["write a.lock", "edit a.lock", "touch a.lock", "write a.env", "edit a.env", "read /etc/a"]),
        ],
    );
    check(
        &Setup::new("* = allow; path_read: a = deny"),
        &[(Allow, &["write a"]), (Deny, &["edit a", "touch a"])],
    );
}

#[test]
fn what_a_pattern_matches() {
    for (pattern, matched, unmatched) in [
        (
            "src/*",
            &["src/a/b", "./src/a", "/home/me/project/src/a", "src", "b/../src//a"][..],
            &["a/src/b", "srcs", "src/../a"][..],
        ),
        ("./src/*", &["src/a"], &["/src/a"]),
        ("src/", &["src"], &["srcs"]),
        ("a.key", &["a.key", "a.key/"], &["b/a.key", "A.KEY"]),
        ("*.key", &["b/a.key", "/a.key", "a\nb.key"], &["a.keys"]),
        ("**/*.key", &["a.key", "b/a.key"], &["akey"]),
        ("*/.git/*", &[".git", ".git/config", "/a/.git/b"], &[".github/a"]),
        ("notes *", &["notes", "notes 2"], &["notes2"]),
        ("[a].?", &["[a].é"], &["a.b", "[a].bc"]),
        (".*", &[".a"], &["../a", "a"]),
        (".", &["."], &["a", ".."]),
        ("../lib/*", &["../lib/a", "/home/me/lib"], &["lib/a", "/home/lib/a"]),
        ("/home/me/project/a/*", &["a/b"], &["b/a"]),
        ("/srv/./a//../b/*", &["/srv/b/c"], &["/srv/a/c"]),
        ("/*", &["/", "a"], &[]),
        ("~", &[".."], &["../a", "~"]),
        ("~/.ssh/*", &["../.ssh", "../.ssh/id"], &[".ssh/id", "/home/me2/.ssh/id"]),
        ("$HOME/a", &["../a"], &["a"]),
        ("${HOME}/*/b", &["../a/b", "b"], &["/a/b"]),
    ] {
        let setup = Setup::new(&format!("* = allow; read: {pattern} = deny"));
        for (expected, paths) in [(Deny, matched), (Allow, unmatched)] {
            paths.iter().for_each(|path| check(&setup, &[(expected, &[&format!("read {path}")])]));
        }
    }
}

#[test]
fn a_restriction_holds_in_each_spelling_of_a_name() {
    let policy =
        "* = allow; path: caf\u{e9}/* = deny; path: e\u{301}te\u{301} = deny; path: keys/* = deny";
    let mut setup = Setup::new(policy);
    check(
        &setup,
        &[(Deny, &["read cafe\u{301}/a", "read \u{e9}t\u{e9}"]), (Allow, &["read key\u{17f}/a"])],
    );
    setup.workspace.ignores_case = true;
    check(
        &setup,
        &[(Deny, &["read CAFE\u{301}/a", "read \u{212a}ey\u{17f}/a"]), (Allow, &["read cafe/a"])],
    );
}

#[test]
fn the_data_volume_of_macos_is_the_root() {
    let setup = Setup::new("* = allow; path: /Users/me/plans/* = deny")
        .on_disk(&["/System/Volumes/Data/Users/", "/Users/me/plans/a"]);
    let denied = [
        "read /System/Volumes/Data/Users/me/plans/a",
        "read /System/Volumes/Data/../Data/Users/me/plans/a",
    ];
    check(&setup, &[(Deny, &denied), (Allow, &["read /System/Volumes/Data/Users/me/b"])]);
}

#[test]
fn where_the_disk_ignores_case_restrictions_do_and_allows_do_not() {
    let mut setup = Setup::new(
        "* = allow; path: *.env = deny; path: Keys/* = deny; path: ~/.ssh/* = deny; write = ask; write: src/* = allow",
    );
    setup.workspace.ignores_case = true;
    check(
        &setup,
        &[
            (Allow, &["write src/A"]),
            (Ask, &["write SRC/a"]),
            (
                Deny,
                &[
                    "read .ENV",
                    "read keys/É",
                    "read /HOME/me/.SSH/id",
                    "read /home/me/PROJECT/keys/a",
                ],
            ),
        ],
    );
}

fn with_free_reads(policy: &str) -> Setup {
    let mut setup =
        Setup::new(policy).on_disk(&["/pi/out -> /etc", "/pi/key -> auth.json", "sdk -> /etc"]);
    setup.workspace.free_reads = vec!["/pi".into(), "/home/me/project/sdk".into()];
    setup.workspace.private = vec!["/pi/auth.json".into(), "/pi/sessions".into()];
    setup.config.settings.pi_infrastructure_read_paths = vec!["~/docs/".into(), "/opt/*.h".into()];
    setup
}

#[test]
fn read_only_tools_read_the_agents_own_folders_freely() {
    check(
        &with_free_reads("* = allow; external_directory = deny; external_directory: /pi/b = ask"),
        &[
            (
                Allow,
                &[
                    "read /pi/a",
                    "read /pi/b",
                    "ls /pi",
                    "grep /pi/skills",
                    "find ../docs",
                    "read /opt/a/b.h",
                ],
            ),
            (Deny, &["write /pi/a", "edit /pi/a", "touch /pi/a", "read /pi2/a", "read /opt/a.c"]),
            (
                Deny,
                &[
                    "read /pi/auth.json",
                    "read /pi/key",
                    "ls /pi/sessions",
                    "read /pi/sessions/a",
                    "grep /pi",
                ],
            ),
            (Deny, &["read /pi/out/hosts", "read sdk/hosts"]),
        ],
    );
}

#[test]
fn a_free_read_yields_to_a_specific_deny_to_other_surfaces_and_to_a_managed_rule() {
    for rule in [
        "external_directory: /pi/a = deny",
        "path = deny",
        "read = deny",
        "[managed]; external_directory = deny",
    ] {
        check(&with_free_reads(&format!("* = allow; {rule}")), &[(Deny, &["read /pi/a"])]);
    }
}

#[test]
fn a_search_filter_that_matches_only_denied_files_is_denied() {
    let setup =
        Setup::new("* = allow; path: *.env = deny; grep: keys/* = deny; external_directory: ~/private/* = deny")
            .on_disk(&["a.rs", "deep/er/.env", "keys/a.pem", "keys/a.txt", "b.txt", "../private/a.doc"]);
    check(
        &setup,
        &[
            (
                Deny,
                &[
                    "filter . .env",
                    "filter . **/*.env",
                    "filter . {a,b}.env",
                    "filter . keys/**",
                    "filter keys *.x",
                ],
            ),
            (
                Deny,
                &[
                    "filter . .en[v]",
                    "filter . .e*",
                    "filter . *.pem",
                    "filter .. private/*",
                    "filter .. *.doc",
                ],
            ),
            (
                Allow,
                &[
                    "filter . *",
                    "filter . *.rs",
                    "filter . *.txt",
                    "filter . *.{env,rs}",
                    "filter . !*.env",
                ],
            ),
            (Allow, &["filter . *.none", "filter . [", "filter . {"]),
        ],
    );
}

#[test]
fn changing_the_gate_needs_a_person_and_a_deny_still_holds() {
    let mut setup = Setup::new("* = allow; edit = deny").yolo().on_disk(&[
        "to-policy -> .askgate/config.json",
        "/state -> /mnt/state",
        "/etc/masked.json -> /dev/null",
    ]);
    setup.workspace.protected =
        vec!["/home/me/project/.askgate".into(), "/state".into(), "/etc/masked.json".into()];
    check(
        &setup,
        &[
            (
                Allow,
                &[
                    "read .askgate/config.json",
                    "write .askgate2",
                    "write .ASKGATE/config.json",
                    "write /dev/null",
                ],
            ),
            (
                Person,
                &[
                    "write .askgate/config.json",
                    "touch .askgate",
                    "write to-policy",
                    "write a/../.askgate/b",
                ],
            ),
            (Person, &["write /state/trust", "write /mnt/state/trust", "write /etc/masked.json"]),
            (Deny, &["edit .askgate/config.json"]),
        ],
    );
    setup.workspace.ignores_case = true;
    check(&setup, &[(Person, &["write .ASKGATE/config.json"])]);
}

#[test]
fn a_protected_ending_holds_in_each_letter_case_that_the_disk_takes_for_it() {
    let mut setup = Setup::new("* = allow");
    setup.workspace.protected = vec!["/agent/*.config.toml".into()];
    let others = ["write /AGENT/a.config.toml", "write /agent/a.Config.TOML"];
    check(&setup, &[(Person, &["write /agent/a.config.toml"]), (Allow, &others)]);
    setup.workspace.ignores_case = true;
    check(&setup, &[(Person, &others), (Allow, &["write /agent/a.toml"])]);
}
