use std::thread;

use proptest::prelude::*;

use super::{parse, parse_expansions};
use crate::shell::syntax::{MAX_DEPTH, SyntaxErrorKind};

fn nest(open: &str, close: &str, levels: usize) -> String {
    format!("{}a{}", open.repeat(levels), close.repeat(levels))
}

fn refusal(text: &str, depth: usize) -> Option<SyntaxErrorKind> {
    parse(text, depth).err().map(|error| error.kind)
}

#[test]
#[allow(clippy::disallowed_types, reason = "only a new thread has a stack of a chosen size")]
fn each_construct_is_one_level_and_the_deepest_fits_a_small_stack() {
    let check = || {
        for (open, close) in [
            ("$(", ")"),
            ("a \"$(", ")\""),
            ("a <(", ")"),
            ("a=([1]=\"$(", ")\")"),
            ("a >\"$(", ")\""),
            ("${a:-", "}"),
            ("\"${a[", "]}\""),
            ("$((", "))"),
            ("$[", "]"),
            ("( ", " )"),
            ("f() { ", "; }"),
            ("coproc { ", "; }"),
            ("if a; then ", "; fi"),
            ("while ", "; do a; done"),
            ("for i do ", "; done"),
            ("case a in a) ", ";; esac"),
        ] {
            assert_eq!(refusal(&nest(open, close, MAX_DEPTH), 0), None, "{open}");
            assert_eq!(
                refusal(&nest(open, close, MAX_DEPTH + 1), 0),
                Some(SyntaxErrorKind::TooDeep),
                "{open}"
            );
            assert_eq!(refusal(&open.repeat(10_000), 0), Some(SyntaxErrorKind::TooDeep), "{open}");
        }
        assert_eq!(refusal(&format!("[[ {} ]]", nest("(", ")", MAX_DEPTH - 1)), 0), None);
        assert_eq!(
            refusal(&format!("[[ {} ]]", nest("(", ")", MAX_DEPTH)), 0),
            Some(SyntaxErrorKind::TooDeep)
        );
    };
    thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn the_callers_depth_counts() {
    assert_eq!(refusal("a", MAX_DEPTH), None);
    assert_eq!(refusal("a", MAX_DEPTH + 1), Some(SyntaxErrorKind::TooDeep));
    assert_eq!(refusal("(a)", MAX_DEPTH), Some(SyntaxErrorKind::TooDeep));
    assert_eq!(parse_expansions("$(a)", MAX_DEPTH).unwrap_err().kind, SyntaxErrorKind::TooDeep);
}

#[test]
fn repetition_is_not_nesting() {
    for (start, unit, end) in [
        ("", "! ", "a"),
        ("", "a | ", "a"),
        ("", "a && ", "a"),
        ("", "((a) );", ""),
        ("", "a <<E\nE\n", ""),
        ("[[ ", "! a && ! ", "a ]]"),
        ("if a; then b; ", "elif a; then b; ", "fi"),
    ] {
        assert_eq!(refusal(&format!("{start}{}{end}", unit.repeat(10_000)), 0), None, "{unit}");
    }
}

#[test]
fn text_that_would_be_read_again_and_again_is_refused() {
    for (open, close) in [("$((", ") )"), ("a[$(", ")]")] {
        assert_eq!(refusal(&nest(open, close, 4), 0), None, "{open}");
        let message = parse(&nest(open, close, 30), 0).unwrap_err().to_string();
        assert!(message.starts_with("so much nesting"), "{open}: {message}");
    }
}

/// Separated by commas.
const TOKENS: &str = "a,é, ,\n,\\,\\\n,',\",`,$,$',$(,$((,${a,$[,(,),[,],{ ,},:-,#,=,;,&,|,<,>,<<a,[[ , ]], =~ ,case a in ,for ,coproc ,\\c,\\x";

proptest! {
    #![proptest_config(crate::testing::seeded(4000))]

    #[test]
    fn any_text_gives_a_tree_or_a_place_in_it(
        tokens in prop::collection::vec(prop::sample::select(Vec::from_iter(TOKENS.split(','))), 0..12),
    ) {
        let text = tokens.concat();
        for error in [parse(&text, 0).err(), parse_expansions(&text, 0).err()].into_iter().flatten() {
            prop_assert!(text.is_char_boundary(error.offset), "{text:?}: {error:?}");
        }
    }
}
