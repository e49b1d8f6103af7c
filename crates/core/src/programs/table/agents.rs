//! askgate itself, and the coding agents, which do whatever they are told.

use super::terms::*;
use crate::access::Usage;
use crate::programs::Reading;
use crate::value::Field;

const GATE_OPTIONS: Options = &[(Takes(Text), "--project --agent --session --host --shell")];

pub(super) const TABLE: &Table = table! {
    "askgate" => GUESSES.handled_as(Handling::Gate).with(GATE_OPTIONS).then(table! {
        // They only judge what they are given. They are still kind `run`, since the verdict on a
        // search tells a little about what a denied file holds.
        "check" | "explain" => PLAIN.with(GATE_OPTIONS),
        "run" => takes(&[Command]).granted(Exact).with(&[
            (Takes(ShellText), "-c"),
            (Takes(Text), "--allow-read --allow-write --allow-host --allow-env"),
        ]),
        "unconfined" => takes(&[Command]).granted(Exact).with(&[(Takes(ShellText), "-c")]),
        _ => GUESSES.with(GATE_OPTIONS),
    }),
    // Codex's own. The files of its patch are judged where its call is read.
    "apply_patch" | "applypatch" => PLAIN.is(EDIT).granted(Exact),
    "claude" | "codex" | "copilot" | "gemini" | "opencode" | "pi" | "qwen" => GUESSES.granted(Exact),
};

/// Whether an `askgate` command could change or approve something.
pub(crate) fn changes_the_gate(fields: &[Field], reading: &Reading) -> bool {
    let words = || fields.iter().map(|field| &field.value).zip(&reading.usages).skip(1);
    let mut operands = words().filter(|(word, usage)| {
        matches!(usage, Usage::Operand | Usage::PlainOperand) || word.splits()
    });
    let mut next = || operands.next().map(|(word, _)| word.as_known().unwrap_or("?"));
    let only_helps = words().all(|(word, _)| word.unknown.is_none())
        && words().any(|(word, usage)| word.is("--help") && *usage == Usage::Option);
    let only_reads = match (next(), next()) {
        (None, _) | (Some("config"), Some("show" | "path")) | (Some("grants"), Some("list")) => {
            true
        }
        // What these run is judged. Any other option could pass it off as another's line.
        (Some("run" | "unconfined"), _) => {
            reading.is_understood
                && reading.subcommands == [1]
                && reading.arguments.iter().filter(|it| it.role.is_command()).count() == 1
        }
        (Some("suggest" | "import"), _) => words()
            .all(|(word, _)| word.as_known().is_some_and(|text| !text.starts_with("--apply"))),
        (Some(name), _) => is_listed(
            "check explain mask lint test log replay schema doctor completions man help",
            name,
        ),
    };
    !only_reads && !only_helps
}
