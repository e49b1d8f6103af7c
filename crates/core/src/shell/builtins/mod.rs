//! The builtins that steer the shell itself. Those that only take arguments are in the program
//! table.

mod declare;
mod folders;
mod options;

use super::analysis::Analysis;
use super::state::State;
use crate::access::Treatment;
use crate::kind::sets::{READ, REVEAL};
use crate::programs::Dialect;
use crate::secrecy::is_secret_name;
use crate::value::{Field, Value};

impl Analysis<'_> {
    /// `None` if `name` is no such builtin.
    pub(super) fn run_builtin(&mut self, name: &str, fields: &[Field]) -> Option<State> {
        let arguments = fields.get(1..)?;
        let is_sure = |field: &Field| !field.value.splits();
        let needs_no_allow = match name {
            // Alone, these print the environment.
            "set" => arguments.iter().any(is_sure),
            "export" | "declare" => arguments
                .iter()
                .any(|field| is_sure(field) && !field.value.text.starts_with(['-', '+'])),
            "trap" => !arguments.is_empty(),
            "cd" | "pushd" | "popd" | "local" | "readonly" | "unset" | "shift" | "break"
            | "continue" | "return" | "exit" => true,
            "typeset" | "shopt" | "dirs" => false,
            "setopt" | "unsetopt" if self.frame.dialect == Dialect::Zsh => true,
            _ => return None,
        };
        let kinds = if self.shows_variables(name, arguments) { REVEAL } else { READ };
        let is_free = needs_no_allow && kinds == READ;
        self.report_plain(
            fields,
            if is_free { Treatment::NeedsNoAllow } else { Treatment::Ordinary },
            kinds,
        );
        let count = match arguments {
            [] => Some(1),
            [only] => only.value.as_known().and_then(|text| text.parse().ok()),
            _ => None,
        };
        match name {
            "cd" => return Some(self.cd(fields)),
            "pushd" => return Some(self.pushd(fields)),
            "popd" => return Some(self.popd(arguments)),
            "dirs" if !arguments.is_empty() => self.state.folders.shuffle(),
            "set" => self.set(arguments),
            "shopt" | "setopt" => {
                arguments.iter().for_each(|option| self.turn_option(&option.value, option.span))
            }
            "shift" => self.shift(count),
            "unset" => self.unset(arguments),
            "trap" => self.trap(arguments),
            "export" | "declare" | "local" | "readonly" | "typeset" => {
                self.declare(name, arguments)
            }
            "break" | "continue" => {
                self.leave_loop(name == "break", count.filter(|levels| *levels > 0))
            }
            // Given `--help` or too many operands, they do not leave.
            "return" if count.is_some() => self.leave_function(),
            "return" => self.maybe(Self::leave_function),
            "exit" => self.state.is_reachable &= count.is_none(),
            _ => {}
        }
        Some(self.state.clone())
    }

    /// Whether the builtin `name` prints the environment, or a variable that holds a credential.
    fn shows_variables(&self, name: &str, arguments: &[Field]) -> bool {
        let words = || arguments.iter().map(|field| &field.value);
        let has_letter = |letters: &[char]| {
            words().any(|it| it.text.starts_with('-') && it.text.contains(letters))
        };
        let names = || words().filter(|it| !it.text.starts_with(['-', '+']));
        let is_zsh = self.frame.dialect == Dialect::Zsh;
        match name {
            "set" => words().all(Value::splits),
            "local" if !is_zsh => false,
            "export" | "declare" | "typeset" | "local" if !has_letter(&['f', 'F']) => {
                let prints = has_letter(&['p']) || is_zsh && name != "export";
                let is_secret = |it: &Value| {
                    !it.known_start().contains('=') && it.as_known().is_none_or(is_secret_name)
                };
                names().all(Value::splits) || prints && names().any(is_secret)
            }
            _ => false,
        }
    }

    fn trap(&mut self, arguments: &[Field]) {
        let operands = arguments
            .split_first()
            .filter(|(first, _)| first.value.is("--"))
            .map_or(arguments, |(_, rest)| rest);
        let Some((action, signals)) = operands.split_first() else { return };
        let sets_nothing = matches!(action.value.as_known(), Some("" | "-" | "-p" | "-l" | "-P"));
        if !sets_nothing && (!signals.is_empty() || action.value.splits()) {
            self.set_trap(
                action,
                !signals.iter().all(|signal| signal.value.is("EXIT") || signal.value.is("0")),
            );
        }
    }
}
