//! Judges each argument by its role.

use super::data_flow::holds_subscript_code;
use super::program::Invocation;
use crate::programs::{
    Argument, Embedded, Role, ScriptReader, awk_effects, git_setting_command, sed_effects,
};
use crate::shell::analysis::Analysis;
use crate::shell::expand::EVALUATED_AGAIN;
use crate::shell::state::Binding;
use crate::value::{Precision, Uncertainty, Value, span_of};
use crate::{Entry, Span};

impl Analysis<'_> {
    /// For the roles that start no other command from the words after them.
    pub(super) fn record_argument(&mut self, value: &Value, role: Role, span: Span) {
        match role {
            // It could hold further operands.
            Role::Text if value.splits() => self.touch(
                &Value::unknown("…", value.uncertainty.min(Uncertainty::Any)),
                Role::MaybeRead,
                span,
            ),
            Role::UnnamedOutput => {
                self.touch(&Value::unknown("…", Uncertainty::Any), Role::Output, span)
            }
            Role::Data => {
                self.add_source(value, span);
                if value.text.contains(['"', '\'']) {
                    self.last_data = Some((value.clone(), span));
                }
            }
            Role::Guess | Role::MaybeRead | Role::MaybeNamed | Role::Revision
                if is_exclusion(value) => {}
            Role::Guess | Role::MaybeRead => self.guess(value, role, span),
            Role::FileOrExpression | Role::EditedOrExpression
                if value.as_known().is_none_or(|text| self.could_be(text, &Entry::File)) =>
            {
                let is_edited = role == Role::EditedOrExpression;
                self.touch(value, if is_edited { Role::Edit } else { Role::MaybeRead }, span);
            }
            Role::Lines => self.touch_after_last(value, ':', Role::MaybeRead, span),
            Role::Mount => self.record_mount(value, span),
            Role::Download => {
                self.touch_url(value, Role::Both, span);
                let path = value.known_end().split(['?', '#']).next().unwrap_or_default();
                match path.rsplit_once('/').map(|(_, name)| name) {
                    Some(name) => self.touch(
                        &Value::known(if name.is_empty() { "index.html" } else { name }),
                        Role::Output,
                        span,
                    ),
                    None => self.record_argument(value, Role::UnnamedOutput, span),
                }
            }
            Role::Revision => {
                // `HEAD:.env` shows `.env`, and that is the secret which a rule would have to name.
                let is_in_commit = value
                    .as_known()
                    .is_some_and(|text| text.contains(':') && !self.could_be(text, &Entry::File));
                self.touch(
                    value,
                    if is_in_commit { Role::MaybeNamed } else { Role::MaybeRead },
                    span,
                );
                self.touch_after_last(value, ':', Role::Mention, span);
            }
            Role::AtFile => {
                let marked = value
                    .known_start()
                    .find(['@', '<'])
                    .filter(|&at| at == 0 || value.text.get(..at).is_some_and(is_field_name));
                match marked {
                    Some(at) => {
                        let file = value.after(at + 1);
                        let Some(text) = file.as_known() else {
                            return self.touch(&file, Role::Read, span);
                        };
                        // A form takes several files, each of which may be in quotes and have a
                        // type.
                        let names = text
                            .split(',')
                            .filter_map(|it| it.split(';').next())
                            .map(|it| it.trim_matches('"'));
                        for name in
                            names.chain([text].into_iter().filter(|it| it.contains([',', ';'])))
                        {
                            self.touch(&Value::known(name), Role::Read, span);
                        }
                    }
                    None if value.known_start().is_empty() => {
                        self.touch(value, Role::MaybeRead, span)
                    }
                    None => {}
                }
            }
            Role::Url => self.touch_url(value, Role::Both, span),
            Role::Transferred if is_remote(value) => {}
            Role::Transferred => self.touch(value, Role::Read, span),
            Role::Dd => match value.known_start().split_once('=') {
                Some(("if", _)) => self.touch(&value.after(3), Role::Read, span),
                Some(("of", _)) => self.touch(&value.after(3), Role::Write, span),
                Some(_) => {}
                None => self.touch(value, Role::Guess, span),
            },
            Role::Sed => self.record_embedded(sed_effects, value, span),
            Role::Awk => self.record_embedded(awk_effects, value, span),
            Role::Jq => self.record_argument(value, Role::Text, span),
            Role::AwkFile
                if value
                    .known_start()
                    .split_once('=')
                    .is_some_and(|(name, _)| crate::value::is_name(name)) => {}
            Role::AwkFile => self.touch(value, Role::Read, span),
            Role::ShellText => self.run_handed_text(value, span),
            Role::Setting => match value.known_start().split_once(['=', ' ']) {
                Some((key, _)) => self.record_setting(key, &value.after(key.len() + 1), span),
                None if value.unknown.is_some() => {
                    self.unknown(span, "the setting could be one that holds a command")
                }
                None => {}
            },
            Role::Code => self.record_code(value, span),
            Role::NameList => {
                self.touch(value, Role::Read, span);
                let is_input = value.is("-") || value.is("") || value.is("/dev/stdin");
                let names = if is_input {
                    self.names_on_input()
                } else {
                    Value::unknown("…", Uncertainty::Any)
                };
                self.touch(&names, Role::Read, span);
            }
            Role::TestedVariable => drop(self.variable_named(value, span)),
            Role::Tested if value.uncertainty >= Uncertainty::Any => self.note_unknown_test(span),
            Role::Tested if value.as_known().is_some_and(holds_subscript_code) => {
                self.unknown(span, EVALUATED_AGAIN)
            }
            Role::Arithmetic => self.evaluate_text(value, span),
            Role::Alias if value.unknown.is_some() || value.text.contains('=') => {
                self.unknown(span, "it changes what a command's name means");
            }
            Role::Expanded if value.unknown.is_some() || value.text.contains(['$', '`', '(']) => {
                self.unknown(span, EVALUATED_AGAIN)
            }
            _ => self.touch(value, role, span),
        }
    }

    /// A variable that a builtin such as `read` fills.
    pub(super) fn record_filled(&mut self, invocation: &Invocation<'_>, argument: &Argument) {
        let (word, span) = (invocation.value(argument), span_of(invocation.words(argument)));
        let Some(name) = self.variable_named(&word, span) else { return };
        // `printf -v` and `getopts` take the text from their own words, and `read` from its input.
        let own = invocation.with_role(Role::Data).flat_map(|it| invocation.words(it));
        let mut source = Value::joined(own.map(|field| &field.value));
        if source.text.is_empty() {
            let takes_whole_lines =
                invocation.reading.arguments.iter().filter(|it| it.is_operand).count() == 1
                    && !invocation.words_read().has("-n -N -u -a");
            source = self.names_on_input().loosened(if takes_whole_lines {
                Precision::Exact
            } else {
                Precision::Derived
            });
        } else {
            source = source.loosened(Precision::Derived);
        }
        let value = Value::unknown(&name, Uncertainty::Any).coming_from(&source);
        if argument.role == Role::List {
            self.assign(
                &name,
                Binding { is_list: true, ..Binding::of(vec![value.splitting(true)]) },
                span,
            );
        } else if name == word.text {
            self.assign_scalar(&name, value, span);
        } else {
            self.assign_element(&name, &value, span);
        }
    }

    /// A word of a program that is not known to take a file there.
    fn guess(&mut self, word: &Value, role: Role, span: Span) {
        let start = word.known_start();
        if start.split_once("://").is_some_and(|(scheme, _)| {
            scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
        }) {
            return self.touch_url(word, role, span);
        }
        self.touch(word, role, span);
        if start.starts_with('@') {
            self.touch(&word.after(1), Role::Mention, span);
        }
        if !start.contains(char::is_whitespace) {
            self.touch_after_last(word, '=', Role::Mention, span);
            // Each but the last of a list such as `src=.env,id=a`.
            for (_, file) in start.rsplit(',').skip(1).filter_map(|setting| setting.split_once('='))
            {
                self.touch(&Value::known(file), Role::Mention, span);
            }
            // The host's side of a mount, as in `-v .env:/app/config`.
            if let Some((first, _)) = start.split_once(":/") {
                self.touch(&Value::known(first), Role::Mention, span);
            }
        }
    }

    /// The host's side of `folder:/inside` or of `type=bind,source=folder,target=/inside`.
    fn record_mount(&mut self, mount: &Value, span: Span) {
        let Some(text) = mount.as_known() else { return self.guess(mount, Role::Guess, span) };
        let named = text
            .split(',')
            .filter_map(|setting| setting.strip_prefix("source=").or(setting.strip_prefix("src=")));
        for source in named.chain(text.split_once(':').map(|(source, _)| source)) {
            self.touch(&Value::known(source), Role::Guess, span);
        }
    }

    fn touch_after_last(&mut self, word: &Value, separator: char, role: Role, span: Span) {
        if let Some(at) = word.known_start().rfind(separator) {
            self.touch(&word.after(at + 1), role, span);
        }
    }

    fn touch_url(&mut self, url: &Value, role: Role, span: Span) {
        if !url.known_start().get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            return;
        }
        let rest = url.known_start().get(5..).unwrap_or_default();
        let host = rest.strip_prefix("//").map_or(0, |after| 2 + after.find('/').unwrap_or(0));
        let path = url.after(5 + host);
        if path.text.contains(['%', '{', '[']) {
            self.unknown(span, "the URL spells a file's name in a way that is not followed");
        }
        let name = path.as_known().and_then(|text| text.split(['?', '#']).next()).map(Value::known);
        self.touch(&name.unwrap_or(path), role, span);
    }

    fn record_embedded(&mut self, effects_of: ScriptReader, script: &Value, span: Span) {
        self.note_open_script(effects_of, script, span);
        // With a part unknown, what seems a file's name may not be one.
        let named = |text: String| {
            if script.unknown.is_some() {
                Value::unknown(&text, Uncertainty::Any)
            } else {
                Value::known(text)
            }
        };
        for effect in effects_of(&script.filled_with("1")) {
            match effect {
                Embedded::Read(file) => self.touch(&named(file), Role::Read, span),
                Embedded::Write(file) => self.touch(&named(file), Role::Output, span),
                Embedded::Command(text) => self.run_handed_text(&named(text), span),
                Embedded::UnknownRead => {
                    self.add_source(script, span);
                    self.touch(&Value::unknown("…", Uncertainty::Any), Role::Read, span);
                }
                // These give the command a kind.
                Embedded::Environment(_) | Embedded::Import => {}
                Embedded::UnknownWrite => self.record_argument(script, Role::UnnamedOutput, span),
                Embedded::UnknownCommand => {
                    self.unknown(span, "its script runs a command that is put together at run time")
                }
            }
        }
        if script.splits() {
            self.record_argument(script, Role::Text, span);
        }
    }

    /// A setting of git or ssh, some of which hold a command.
    pub(super) fn record_setting(&mut self, key: &str, value: &Value, span: Span) {
        if let Some(command) = git_setting_command(key, value) {
            self.run_handed_text(&command, span);
        } else if key.to_ascii_lowercase().ends_with("file") {
            self.touch(value, Role::MaybeRead, span);
        }
    }
}

/// A git pathspec that leaves files out, such as `:!.env`.
fn is_exclusion(word: &Value) -> bool {
    [":!", ":^", ":(exclude"].iter().any(|mark| word.known_start().starts_with(mark))
        && !word.splits()
}

/// What may come before the `@` of `name=@file` and `name@file`.
fn is_field_name(text: &str) -> bool {
    text.strip_suffix('=')
        .unwrap_or(text)
        .chars()
        .all(|c| c.is_alphanumeric() || "_-.[]".contains(c))
}

/// Whether `scp` and `rsync` take it for `host:path`.
pub(super) fn is_remote(word: &Value) -> bool {
    word.known_start()
        .split_once(':')
        .is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}
