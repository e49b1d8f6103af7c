use askgate_core::Entry;
use askgate_core::mock::MockPathProbe;

use super::*;
use crate::LintKind::{self, *};
use crate::{Preset, lint};

/// Each finding's kind, and the text that it underlines.
fn found(text: &str) -> Vec<(LintKind, String)> {
    let mut probe = MockPathProbe::new();
    probe.expect_entry().returning(|path| {
        if matches!(path, "/p/src" | "/h/notes") { Entry::Folder } else { Entry::File }
    });
    let file = parse(text);
    let lints = lint(&file, text, &[file.layer()], &workspace(), &probe).into_iter().map(|lint| {
        let place = lint.issue.location.unwrap();
        assert!(lint.issue.hint.is_some());
        (lint.kind, place.underline.of(&place.excerpt).trim_matches('"').to_owned())
    });
    lints.collect()
}

/// Each policy has that one finding, on that key.
#[track_caller]
fn finds(kind: LintKind, cases: &[(&str, &str)]) {
    for (permission, key) in cases {
        assert_eq!(found(&policy(permission)), [(kind, (*key).to_owned())], "{permission}");
    }
}

#[track_caller]
fn passes(cases: &[&str]) {
    for permission in cases {
        assert_eq!(found(&policy(permission)), [], "{permission}");
    }
}

#[test]
fn a_rule_that_a_later_one_contains_is_shadowed() {
    finds(
        Shadowed,
        &[
            (r#"{"bash": {"rm *": "deny", "*": "ask"}}"#, "rm *"),
            (r#"{"bash": {"git push * -f": "deny", "g?t *": "allow"}}"#, "git push * -f"),
            (r#"{"path": {"$HOME/a/b/*": "deny", "~/a/**": "allow"}}"#, "$HOME/a/b/*"),
            (r#"{"read": {"./src/*.rs": "deny", "src/*": "allow"}}"#, "./src/*.rs"),
            (r#"{"web_search": "allow", "web_*": "deny"}"#, "web_search"),
            (r#"{"bash": {"rm *": {"action": "deny", "reason": "No"}, "r*": "deny"}}"#, "rm *"),
        ],
    );
    finds(Redundant, &[(r#"{"bash": {"rm": "deny", "rm *": "deny"}}"#, "rm")]);
    passes(&[
        r#"{"bash": {"*": "ask", "git *": "allow", "git push *": "deny"}}"#,
        r#"{"bash": {"git*": "deny", "git *": "allow"}}"#,
        r#"{"read": "allow", "*": "deny"}"#,
        r#"{"path": {"a*": "deny"}, "pa*": "ask", "path_read": "allow"}"#,
        r#"{"read": {"./a": "allow", "../b": "allow", ".*": "deny"}}"#,
    ]);
}

#[test]
fn a_pattern_for_more_than_one_command_is_found() {
    for pattern in
        ["curl * | sh", "*|*", "a && b", "a || b", "cd *; rm *", "echo * > *", "CI=1 npm test"]
    {
        finds(NotOneCommand, &[(&format!(r#"{{"bash": {{"{pattern}": "deny"}}}}"#), pattern)]);
    }
    for pattern in [
        r#"grep \"a|b\" *"#,
        "jq '.a | .b' *",
        r"rg a\\|b",
        r"find * -exec rm {} \\; *",
        "npm run test:*",
        "dd if=* of=*",
        "PATH=*",
    ] {
        passes(&[&format!(r#"{{"bash": {{"{pattern}": "deny"}}}}"#)]);
    }
}

#[test]
fn a_bare_restriction_needs_a_star() {
    finds(
        BareProgram,
        &[
            (r#"{"bash": {"sudo": "deny"}}"#, "sudo"),
            (r#"{"bash": {"*": "deny", "git *": "allow", "git push": "ask"}}"#, "git push"),
            (r#"{"bash": {"git *": "allow", "git push --force": "deny"}}"#, "git push --force"),
            (r#"{"bash": {"*": "allow", "rm": "ask"}}"#, "rm"),
        ],
    );
    passes(&[
        r#"{"bash": {"pwd": "allow", "make": "ask", "env": "deny", "rm -rf /": "deny"}}"#,
        r#"{"bash": {"rm *": "deny", "rm": "deny"}}"#,
        r#"{"bash": {"git stash": "deny", "git stash list": "allow"}}"#,
    ]);
}

#[test]
fn a_folder_needs_a_star() {
    finds(
        BareFolder,
        &[
            (r#"{"path": {"*": "allow", "~/.ssh": "deny"}}"#, "~/.ssh"),
            (r#"{"external_directory": {"$HOME/notes": "allow"}}"#, "$HOME/notes"),
            (r#"{"write": {"src": "allow"}}"#, "src"),
            (r#"{"edit": {"build/": "deny"}}"#, "build/"),
        ],
    );
    passes(&[
        r#"{"external_directory": {"/tmp/*": "allow", "/tmp": "allow", "/opt/bin/bash": "allow"}}"#,
        r#"{"path": {".env": "deny", "kubeconfig": "deny"}, "ls": {"src": "allow"}}"#,
    ]);
}

#[test]
fn a_slip_in_a_key_is_found_and_a_tools_name_is_not() {
    for key in [
        "Bash",
        "bsah",
        "wirte",
        "skills",
        "paths",
        "mpc",
        "externalDirectory",
        "external_directories",
        "rm *",
        "*.env",
    ] {
        finds(Misspelt, &[(&format!(r#"{{"{key}": "deny"}}"#), key)]);
    }
    for key in [
        "head",
        "patch",
        "lsp",
        "todo",
        "task",
        "glob",
        "fd",
        "webfetch",
        "batch",
        "re*",
        "mcp__a__b",
    ] {
        passes(&[&format!(r#"{{"{key}": "deny"}}"#)]);
    }
    assert_eq!(
        found(r#"{"yoloMod": true, "theme": 1}"#),
        [(Misspelt, "yoloMod".into()), (UnusedKey, "theme".into())]
    );
    finds(RepeatedKey, &[(r#"{"ls": "deny", "ls": "allow"}"#, "ls")]);
    finds(Invalid, &[(r#"{"ls": "block"}"#, "block"), (r#"{"path_wirte": "deny"}"#, "path_wirte")]);
}

#[test]
fn an_open_interpreter_matters_only_where_commands_otherwise_ask() {
    for pattern in
        ["python *", "python3*", "/bin/bash *", "node -e *", "deno run *", "sh -c *", "* --help"]
    {
        finds(OpenInterpreter, &[(&format!(r#"{{"bash": {{"{pattern}": "allow"}}}}"#), pattern)]);
    }
    passes(&[
        r#"{"bash": {"python -m pytest *": "allow", "node --version": "allow", "bash -n *": "allow", "shellcheck *": "allow", "awk *": "allow"}}"#,
        r#"{"bash": {"*": "allow", "python *": "allow"}}"#,
    ]);
}

#[test]
fn a_shell_that_only_the_fallback_opens_is_found() {
    finds(OpenShell, &[(r#"{"*": "allow", "bash": {"rm *": "deny"}}"#, "*")]);
    passes(&[r#"{"*": "allow", "bash": "allow"}"#, r#"{"*": "ask"}"#]);
}

#[test]
fn every_preset_is_clean_and_is_recognised_as_a_copy() {
    for preset in [Preset::Balanced, Preset::ReadOnly, Preset::Permissive] {
        assert_eq!(found(preset.text()), [(PresetCopy, "permission".to_owned())], "{preset:?}");
    }
}

#[test]
fn another_syntax_is_taken_literally() {
    finds(
        ForeignSyntax,
        &[
            (r#"{"path": {"*.{pem,key}": "deny"}}"#, "*.{pem,key}"),
            (r#"{"bash": {"^rm .*": "deny"}}"#, "^rm .*"),
            (r#"{"bash": {"rm:*": "deny"}}"#, "rm:*"),
            (r#"{"bash": {"git:*": "allow"}}"#, "git:*"),
        ],
    );
    passes(&[r#"{"path": {"${HOME}/a,b/*": "deny"}, "bash": {"mkdir {a,b}": "allow"}}"#]);
}
