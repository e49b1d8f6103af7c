use super::parse;
use crate::Span;
use crate::shell::syntax::ast::{Construct, Part};

#[test]
fn a_command_spans_its_tokens_and_nothing_around_them() {
    for command in [
        "a é",
        "x=1",
        ">f a 2>&1",
        "{ a; } >f",
        "( a )",
        "((1))",
        "[[ a ]]",
        "f() { a; }",
        "coproc a b",
    ] {
        for after in ["", "  ", " # c", "\\\n", " \\\n ;", "\n\n", " | b"] {
            let text = format!("\n \\\n{command}{after}");
            assert_eq!(
                parse(&text, 0).unwrap()[0].first.commands[0].span.of(&text),
                command,
                "{text:?}"
            );
        }
    }
}

#[test]
fn time_spans_from_the_keyword_to_the_end_of_the_pipeline() {
    let text = "! time -p a | b  && c";
    assert_eq!(parse(text, 0).unwrap()[0].first.timed.unwrap().of(text), "time -p a | b");
}

#[test]
fn the_pieces_of_a_simple_command_have_exact_spans() {
    let text = "a[1]=(b) é\\\n'c'\\\n $(d)`e`$((1))${f:-g}$h$'\\xff' 2> i ";
    let list = parse(text, 0).unwrap();
    let command = &list[0].first.commands[0];
    let Construct::Simple { assignments, words } = &command.kind else { panic!("{command:?}") };
    let mut spans = vec![
        assignments[0].span,
        assignments[0].value.span,
        words[0].span,
        command.redirects[0].span,
    ];
    spans.extend(words[1].parts.iter().map(|part| match part {
        Part::Substitution { span, .. }
        | Part::Backticks { span, .. }
        | Part::Arithmetic { span, .. } => *span,
        Part::Bytes(span) => *span,
        Part::Parameter(parameter) => parameter.span,
        _ => Span::default(),
    }));
    let found: Vec<_> = spans.iter().map(|span| span.of(text)).collect();
    assert_eq!(
        found,
        [
            "a[1]=(b)",
            "(b)",
            "é\\\n'c'",
            "2> i",
            "$(d)",
            "`e`",
            "$((1))",
            "${f:-g}",
            "$h",
            "$'\\xff'"
        ]
    );
}
