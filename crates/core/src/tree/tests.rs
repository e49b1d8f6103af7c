use std::sync::Arc;

use super::RegexSyntax::*;
use super::{IgnoreRule, Regex};
use crate::resolver::tests::Verdict;
use crate::testing::{HOME, PROJECT, Setup};
use crate::{
    Access, Action, Config, Entry, Gate, Layer, LayerKind, PathProbe, SessionRules, ToolCall,
    Workspace,
};

#[test]
fn a_pattern_means_what_its_syntax_says_or_is_not_followed() {
    for (syntax, pattern, expected) in [
        (Basic, r"x\|KEY", Some(true)),
        (Basic, "x|KEY", Some(false)),
        (Extended, "x|KEY", Some(true)),
        (Basic, "a+(b)", Some(true)),
        (Basic, r"^API_K\(E\)\{1\}", Some(true)),
        (Basic, r"\<KEY", Some(false)),
        (Basic, "^[[:upper:]_]*=", Some(true)),
        (Basic, "x\nKEY", Some(true)),
        (Fixed, "A.I", Some(false)),
        (Perl, r"=\d", Some(true)),
        (Basic, r"\(a\)\1", None),
        (Basic, r"[\w]", None),
        (Extended, r"\d", None),
        (Extended, "*KEY", None),
        (Perl, "(?<=K)EY", None),
        (Perl, r"\AAPI", None),
        (Perl, "(", None),
    ] {
        assert_eq!(
            Regex::any_of([pattern], syntax).matches("# a+(b)\nAPI_KEY=1\n"),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn an_ignore_rule_matches_as_git_does() {
    for (rule, path, is_folder, expected) in [
        ("*.env", "a/b.env", false, true),
        ("/a", "b/a", false, false),
        ("a/", "b/a", false, false),
        ("a/", "b/a", true, true),
        ("a/*", "a/b/c", false, false),
        ("a/**", "a/b/c", false, true),
        ("a/**", "a", true, false),
        ("**/a/b", "c/d/a/b", false, true),
        ("a/**/b", "a/b", false, true),
        ("a \r", "a", false, true),
    ] {
        assert_eq!(
            IgnoreRule::parse(rule, false).unwrap().matches(path, is_folder),
            expected,
            "{rule} {path}"
        );
    }
}

fn guarded() -> Setup {
    Setup::new("[guard]; [user]; * = allow").on_disk(&[
        ".env <- KEY=1",
        "a/it's.env <- KEY=2",
        "a/b.txt",
    ])
}

#[test]
fn the_option_that_a_reason_gives_is_enough() {
    for search in [
        "grep -rn KEY .",
        "grep -r --include='*.env' KEY",
        "rg --hidden KEY",
        "tar cf /tmp/a.tar .",
    ] {
        let judge = |line: String| guarded().gate().judge(&ToolCall::bash(line));
        let reason = judge(search.to_owned()).reason();
        let option = reason.split_once("add `").and_then(|(_, it)| it.split_once('`')).unwrap().0;
        assert_eq!(Verdict::of(&judge(format!("{search} {option}"))), Verdict::Allow, "{reason}");
    }
}

#[test]
fn a_tree_is_judged_the_same_after_it_has_travelled() {
    let resolver = guarded().gate().resolver();
    for line in
        ["grep -r KEY .", "grep -r other .", "find . -name '*.txt' -o -name 'b*' | xargs cat"]
    {
        for access in resolver.accesses(&ToolCall::bash(line)) {
            let sent: Access =
                serde_json::from_str(&serde_json::to_string(&access).unwrap()).unwrap();
            assert_eq!(resolver.check(sent, None), resolver.check(access, None));
        }
    }
}

/// Each folder holds a thousand more.
struct Endless;

impl PathProbe for Endless {
    fn entry(&self, _: &str) -> Entry {
        Entry::Folder
    }

    fn list(&self, _: &str) -> Vec<String> {
        (0..1000).map(|number| number.to_string()).collect()
    }

    fn entries(&self, folder: &str) -> Vec<(String, Entry)> {
        self.list(folder).into_iter().map(|name| (name, Entry::Folder)).collect()
    }
}

#[test]
fn past_the_bound_a_search_needs_a_person() {
    let allows = Layer::new(LayerKind::User, "user").with_rule("*", "*", Action::Allow);
    let config = Arc::new(Arc::new(Config::from_layers([Layer::secrets_guard(), allows])));
    let gate = Gate::new(
        config,
        Arc::new(SessionRules::in_memory()),
        Arc::new(Endless),
        Workspace::new(PROJECT, HOME),
    );
    let decision = gate.judge(&ToolCall::bash("grep -r a ."));
    assert_eq!(Verdict::of(&decision), Verdict::Person);
    assert!(decision.reason().contains("too many files"));
}
