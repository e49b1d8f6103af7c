//! How much of a command a grant may cover, by the table of programs.

use crate::CommandAccess;
use crate::access::{Treatment, Usage};
use crate::programs::{Grant, Program, Trait, program_at, takes_code};

/// The program and its subcommand, if a grant may cover whatever follows them.
pub(super) fn leading_words(command: &CommandAccess) -> Option<String> {
    if !matches!(command.treatment, Treatment::Ordinary | Treatment::NeedsNoAllow)
        || command.environment.is_some()
    {
        return None;
    }
    let words = command.words.iter().filter(|word| word.usage != Usage::Global { harmless: true });
    let names: Vec<_> = words
        .take_while(|word| {
            word.unknown.is_none() && (is_name(&word.text) || is_long_flag(&word.text))
        })
        .take(MOST_WORDS)
        .map(|word| word.text.as_str())
        .collect();
    let (program, arguments) = names.split_first().filter(|(program, _)| is_name(program))?;
    let count = 1 + words_after(program_at(program), arguments)?;
    Some(names.get(..count)?.join(" "))
}

/// No program, subcommands and launched program take more.
const MOST_WORDS: usize = 8;

/// How many of the `next` words say what the entry `program` does. `None` if no number is safe.
fn words_after(program: &Program, next: &[&str]) -> Option<usize> {
    if !matches!(program.grant, Grant::NextProgram | Grant::BySubcommand) && is_exact(program) {
        return None;
    }
    if program.grant == Grant::ByCustom
        && let [flag, rest @ ..] = next
        && is_long_flag(flag)
    {
        // The option stays in the grant, so `site --quiet build *` is narrower than `site build *`.
        return Some(1 + words_after(program, rest)?);
    }
    let first = next.split_first().filter(|(word, _)| is_name(word));
    match program.grant {
        Grant::Exact => None,
        Grant::AnyArguments if program.subcommand("").is_none() => Some(0),
        Grant::AnyArguments => {
            let (name, rest) = first?;
            let subcommand = program.subcommand(name)?;
            // A subcommand that is not listed may be a program that is run, as in `yarn node`.
            let launched = program_at(name);
            if !program.lists_subcommand(name) {
                if subcommand.has(Trait::LaunchesItsName) && launched.subcommand("").is_some() {
                    return Some(1 + words_after(launched, rest)?);
                }
                if runs_anything(launched) {
                    return None;
                }
            }
            Some(1 + words_after(subcommand, rest)?)
        }
        Grant::BySubcommand => {
            let (name, rest) = first.filter(|(name, _)| program.lists_subcommand(name))?;
            Some(1 + words_after(program.subcommand(name)?, rest)?)
        }
        Grant::NextWord if is_exact(program_at(first?.0)) => None,
        Grant::NextWord => Some(1),
        Grant::NextProgram => {
            let (name, rest) = first?;
            match program_at(name) {
                launched if launched.grant == Grant::ByCustom => Some(1),
                launched => Some(1 + words_after(launched, rest)?),
            }
        }
        Grant::ByCustom => match first? {
            // By custom these run whatever follows, as in `mise exec` and `pixi run`.
            (&("exec" | "x" | "eval" | "shell"), _) => None,
            (&"run", [task, ..]) if is_name(task) && !is_exact(program_at(task)) => Some(2),
            (&"run", _) => None,
            (name, _) if looks_like_subcommand(name) && !runs_anything(program_at(name)) => Some(1),
            _ => None,
        },
    }
}

fn is_exact(program: &Program) -> bool {
    program.grant == Grant::Exact || runs_anything(program)
}

fn runs_anything(program: &Program) -> bool {
    program.interpreter.is_some() || program.runs_operands()
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(['-', '+'])
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-+:./@".contains(letter))
}

fn is_long_flag(word: &str) -> bool {
    word.strip_prefix("--").is_some_and(looks_like_subcommand)
}

fn looks_like_subcommand(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_lowercase())
        && word.chars().all(|letter| letter.is_ascii_lowercase() || "-:".contains(letter))
}

/// Whether `command` may run code that arrives on its input, which its text then does not identify.
pub(super) fn runs_its_input(command: &CommandAccess) -> bool {
    let own = program_at(command.program());
    let takes_only_data =
        own.grant == Grant::AnyArguments && !runs_anything(own) && own.subcommand("").is_none();
    if !command.is_fed || takes_only_data {
        return false;
    }
    let mut words = command.words.iter().map(|word| word.text.as_str());
    let found = words.find_map(|word| Some((word, program_at(word).interpreter?)));
    let Some((name, interpreter)) = found else { return false };
    let arguments: Vec<&str> = words.collect();
    let is_input = |word: &&str| {
        matches!(*word, "-" | "-i") || word.starts_with("/dev/") || word.starts_with("/proc/")
    };
    let names_code = match arguments.as_slice() {
        [option, _, ..] if takes_code(name, option) => true,
        ["-m", "json.tool", ..] => true,
        [option, ..] if name.ends_with("awk") => !option.starts_with("-f"),
        [script, ..] => !script.starts_with(['-', '+']) && interpreter.takes_script,
        [] => false,
    };
    !names_code || command.has_unknown() || arguments.iter().any(is_input)
}
