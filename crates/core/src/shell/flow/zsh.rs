//! Where zsh reads a line differently from bash.
//!
//! The line is parsed as bash would parse it, so syntax that only zsh has does not parse, and is
//! unknown. What is left is text that both accept and that means something else in zsh. The common
//! cases are followed: a variable is not split, an array stands for all its elements and counts
//! from 1, `**/` goes through folders, and the end of a pipeline runs in the shell itself. This
//! module finds the others, and reports each as unknown. `tests/oracle` holds both against real
//! zsh.

use crate::Span;
use crate::programs::{Dialect, is_listed};
use crate::shell::analysis::Analysis;
use crate::shell::syntax::ast::{
    Command, Construct, Modifier, Parameter, Part, RedirectKind, Word,
};
use crate::value::{Field, continues_name, span_of};

const READ_DIFFERENTLY: &str = "zsh reads this in a way that is not followed";

/// The builtins and reserved words that run something, set a variable or change the shell.
const OWN_WORDS: &str = "- autoload bindkey bye chdir disable emulate float foreach functions getln \
    integer logout private pushln r repeat sched unfunction unhash vared zargs zcompile zformat zle \
    zmodload zparseopts zregexparse zstyle";
/// It calls these by itself.
const HOOK_FUNCTIONS: &str =
    "chpwd command_not_found_handler periodic precmd preexec zsh_directory_name";
/// The options that leave the meaning of a line alone, in lower case and without `_`.
const HARMLESS_OPTIONS: &str = "errexit pipefail nounset unset xtrace verbose nomatch nonomatch \
    noclobber clobber notify monitor nomonitor nullglob allexport";
/// The letters that may follow the `:` of `$file:t`.
const MODIFIERS: &str = "aAcefFghlpPqQrsStuwWx&";

pub(in crate::shell) fn is_harmless_zsh_option(name: &str) -> bool {
    is_listed(HARMLESS_OPTIONS, &name.to_ascii_lowercase().replace('_', ""))
}

impl Analysis<'_> {
    fn differs_in_zsh(&mut self, differs: bool, span: Span) {
        if differs {
            self.unknown(span, READ_DIFFERENTLY);
        }
    }

    pub(super) fn check_zsh_syntax(&mut self, command: &Command) {
        let has_own_redirect = command.redirects.iter().any(|redirect| match &redirect.kind {
            // `>!` overwrites the file after it.
            RedirectKind::Write(word) | RedirectKind::DuplicateOutput(word) => {
                self.source.slice(word.span).starts_with('!')
            }
            // `<1-9>` matches a number in a file's name.
            RedirectKind::Read(word) => {
                let text = self.source.slice(word.span);
                text.contains('-') && text.chars().all(|c| c.is_ascii_digit() || c == '-')
            }
            _ => false,
        });
        let differs = match &command.kind {
            // A subscript can change part of a text, and `+=` adds an element to an array.
            Construct::Simple { assignments, .. } => assignments.iter().any(|it| {
                let binding = self.binding(&it.name);
                let adds_array = matches!(it.value.parts.as_slice(), [Part::Array(_)]);
                it.subscript.is_some() && !binding.is_map && !binding.is_list
                    || it.append && binding.is_list && !adds_array
            }),
            Construct::Function { name, .. } => {
                is_listed(HOOK_FUNCTIONS, name) || name.starts_with("TRAP")
            }
            Construct::Coproc { name, .. } => name.is_some(),
            Construct::Arithmetic(expression) => {
                !is_plain_arithmetic(self.source.slice(expression.span))
            }
            _ => false,
        };
        self.differs_in_zsh(differs || has_own_redirect, command.span);
    }

    pub(super) fn check_zsh_command(&mut self, name: &str, fields: &[Field]) {
        if self.frame.dialect != Dialect::Zsh {
            return;
        }
        let arguments = || fields.iter().skip(1).map(|field| field.value.text.as_str());
        let operands = || arguments().filter(|it| !it.starts_with('-'));
        let has_option_beyond = |known: &str| {
            let mut options = arguments()
                .take_while(|it| *it != "--")
                .filter_map(|it| it.strip_prefix(['-', '+']));
            options.any(|letters| letters.chars().any(|letter| !known.contains(letter)))
        };
        let differs = match name {
            // `cd old new` replaces part of the working folder's path.
            "cd" | "pushd" => operands().count() > 1 || has_option_beyond("LP"),
            "setopt" | "unsetopt" => !arguments().all(is_harmless_zsh_option),
            "set" => has_option_beyond("aeouvxC"),
            "read" => has_option_beyond("drs") || arguments().any(|it| it.contains('?')),
            "declare" | "typeset" | "local" | "export" | "readonly" => has_option_beyond("aAgiprx"),
            "unset" => has_option_beyond("fv"),
            "print" => has_option_beyond("lnr"),
            "shift" => arguments().any(|it| it.parse::<usize>().is_err()),
            "hash" => arguments().any(|it| it.contains('=')),
            // `{ls}` is a group, and `1=a` sets a positional parameter.
            _ => {
                let assigns_number = name
                    .split_once('=')
                    .is_some_and(|(it, _)| it.trim_end_matches('+').parse::<usize>().is_ok());
                is_listed(OWN_WORDS, name) || name.starts_with('{') || assigns_number
            }
        };
        self.differs_in_zsh(differs, span_of(fields));
    }

    pub(in crate::shell) fn check_zsh_word(&mut self, word: &Word) {
        if self.frame.dialect != Dialect::Zsh {
            return;
        }
        let typed = self.source.slice(word.span);
        // `=ls` is the path of that program.
        let names_program =
            typed.strip_prefix('=').is_some_and(|rest| !rest.is_empty() && !rest.starts_with('='));
        let is_bare_with = |wanted: &str| {
            word.parts.iter().any(|it| matches!(it, Part::Bare(text) if text.contains(wanted)))
        };
        // A range may take its ends from variables, and any two characters make one.
        let has_own_range =
            is_bare_with("{") && is_bare_with("..") && !has_only_plain_ranges(typed);
        let differs = names_program
            || has_own_range
            || is_bare_with("***")
            || word.parts.iter().any(has_own_expansion);
        self.differs_in_zsh(differs, word.span);
    }

    pub(in crate::shell) fn check_zsh_arithmetic(&mut self, span: Span) {
        let is_zsh = self.frame.dialect == Dialect::Zsh;
        self.differs_in_zsh(is_zsh && !is_plain_arithmetic(self.source.slice(span)), span);
    }

    pub(in crate::shell) fn check_zsh_parameter(&mut self, parameter: &Parameter, is_array: bool) {
        let after = self.source.text.get(parameter.span.end..).unwrap_or_default();
        let has_braces = self.source.slice(parameter.span).ends_with('}');
        let has_modifier =
            after.strip_prefix(':').is_some_and(|it| it.starts_with(|c| MODIFIERS.contains(c)));
        let takes_more = after.starts_with('[')
            || has_modifier
            || parameter.name == "#" && after.starts_with(continues_name);
        let is_own_modifier = match &parameter.modifier {
            Some(Modifier::Substring(word)) => {
                let plain = |c: char| c.is_ascii_digit() || " :-".contains(c);
                is_array || !self.source.slice(word.span).chars().all(plain)
            }
            _ => false,
        };
        let takes_characters = parameter.subscript.as_ref().is_some_and(|subscript| {
            let text = self.source.slice(subscript.span);
            text.starts_with('(')
                || !is_array
                    && !matches!(text, "@" | "*")
                    && self.state.variables.get(&parameter.name).is_some()
        });
        self.differs_in_zsh(
            !has_braces && takes_more || is_own_modifier || takes_characters,
            parameter.span,
        );
    }
}

/// Where its brackets or quotes do not pair up, zsh takes `((` for two subshells.
fn is_plain_arithmetic(text: &str) -> bool {
    let mut open = Vec::new();
    let pairs_up = text.chars().all(|character| match character {
        '(' | '[' | '{' => {
            open.push(character);
            true
        }
        ')' => open.pop() == Some('('),
        ']' => open.pop() == Some('['),
        '}' => open.pop() == Some('{'),
        _ => !matches!(character, ';' | '\\' | '\'' | '\n'),
    });
    pairs_up && open.is_empty()
}

/// Whether each `{…..…}` in `text` runs between two numbers or two letters.
fn has_only_plain_ranges(text: &str) -> bool {
    let mut insides = text.split('{').skip(1).filter_map(|it| it.split('}').next());
    insides.all(|inside| {
        let is_list = inside.contains(',') || !inside.contains("..") && !inside.contains('$');
        is_list
            || inside.split("..").all(|end| {
                !end.is_empty()
                    && end.trim_start_matches('-').chars().all(|c| c.is_ascii_alphanumeric())
            })
    })
}

/// `$=a`, `$~a`, `$^a` and `$+a`, which are plain text to bash.
fn has_own_expansion(part: &Part) -> bool {
    let is_in = |text: &str| {
        text.split('$').skip(1).any(|after| {
            let name = after.trim_start_matches(['=', '~', '^', '+']);
            name.len() < after.len() && name.starts_with(|c| continues_name(c) || "@*{".contains(c))
        })
    };
    match part {
        Part::Bare(text) => is_in(text),
        Part::DoubleQuoted(parts) => parts
            .iter()
            .any(|it| matches!(it, Part::Quoted(text) | Part::Bare(text) if is_in(text))),
        _ => false,
    }
}
