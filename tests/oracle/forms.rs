//! The lines that the oracle tries. In the files of `forms/`, `##` starts a note and `⏎` is a
//! newline.

use proptest::prelude::*;
use proptest::sample::select;

pub(super) const AROUND: &str = include_str!("forms/around.txt");
pub(super) const RUNS: &str = include_str!("forms/runs.txt");
pub(super) const READS: &str = include_str!("forms/reads.txt");
pub(super) const WRITES: &str = include_str!("forms/writes.txt");
pub(super) const ZSH: &str = include_str!("forms/zsh.txt");
pub(super) const IMPOSTORS: &str = include_str!("forms/impostors.txt");

pub(super) fn each(file: &str) -> Vec<String> {
    let forms = file.lines().filter(|line| !line.is_empty() && !line.starts_with("##"));
    forms.map(|form| form.replace('⏎', "\n")).collect()
}

/// Puts `inner` into each of `forms` in turn.
pub(super) fn nest(inner: &str, forms: &[String]) -> String {
    forms.iter().enumerate().fold(inner.to_owned(), |inner, (depth, form)| {
        // A list stays together, and a here-document's delimiter keeps its line to itself.
        let inner =
            if inner.contains([';', '&', '\n']) { format!("{{ {inner}\n}}") } else { inner };
        let form = form.replace("END", &format!("E{depth}"));
        if form.contains("QUOTED") {
            form.replace("QUOTED", &format!("'{}'", inner.replace('\'', r"'\''")))
        } else if form.contains("TICKED") {
            form.replace(
                "TICKED",
                &inner.replace('\\', r"\\").replace('`', r"\`").replace('$', r"\$"),
            )
        } else {
            form.replace("CMD", &inner)
        }
    })
}

/// One of `leaves` inside one to three forms.
pub(super) fn nested(leaves: Vec<String>) -> impl Strategy<Value = String> {
    (select(leaves), prop::collection::vec(select(each(AROUND)), 1..4))
        .prop_map(|(leaf, forms)| nest(&leaf, &forms))
}

/// What opens and closes each construct that changes how bash reads text.
const BRACKETS: &[(&str, &str)] = &[
    ("'", "'"),
    ("\"", "\""),
    ("$'", "'"),
    ("$\"", "\""),
    ("`", "`"),
    ("\\`", "\\`"),
    ("$(", ")"),
    ("$(echo ", ")"),
    ("<(", ")"),
    ("$((", "))"),
    ("$[", "]"),
    ("${u:-", "}"),
    ("${PWD:+", "}"),
    ("${PWD#", "}"),
    ("${PWD/?/", "}"),
    ("${PWD:", "}"),
    ("${PWD[", "]}"),
    ("{a,", "}"),
    ("[", "]"),
    ("#", "\n"),
    ("<<E\n", "\nE\n"),
    ("<<'E'\n", "\nE\n"),
    ("<<-E\n\t", "\n\tE\n"),
    (";a=(", ")"),
    (";a[", "]=1"),
    (";((", "))"),
    (";[[ a =~ ", " ]]"),
    (";[[ a == @(", ") ]]"),
    (";case a in a)echo ", ";;esac"),
    (";eval echo ", ";"),
];

/// Separated by commas. None names a file outside the scratch folder, a loop or a function.
const NOISE: &str = "a,E, ,\n,\t,\\,\\\\,\\\n,',\",\\',\\\",`,$,$$,(,),[,],{,},#,;,&,|,<,=,!,é";

/// The marker among brackets and stray characters, where it may or may not be a command.
pub(super) fn tangled() -> impl Strategy<Value = String> {
    let noise = || {
        prop::option::weighted(0.3, select(Vec::from_iter(NOISE.split(','))))
            .prop_map(Option::unwrap_or_default)
    };
    let marker = select(&["$(zap)", "`zap`", ";zap;", "\nzap\n", "<(zap)", "(zap)", "a"][..])
        .prop_map(str::to_owned);
    let text = marker.prop_recursive(4, 8, 2, move |inner| {
        let enclosed = (select(BRACKETS), [noise(), noise(), noise(), noise()], inner.clone())
            .prop_map(|((open, close), [a, b, c, d], inner)| [a, open, b, &inner, c, close, d].concat());
        prop_oneof![3 => enclosed, 1 => (inner.clone(), inner).prop_map(|(left, right)| left + &right)]
    });
    text.prop_map(|text| format!("echo {text}"))
}
