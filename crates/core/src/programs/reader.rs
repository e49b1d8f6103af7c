//! The one option parser.

use super::model::{Effect, Program, Syntax, Trait};
use super::options::Listed;
use super::reading::{Argument, Given, HIDDEN_BY_WORD, Reading, could_be_option};
use super::{Role, Words, each_name, is_listed};
use crate::access::Usage;
use crate::kind::sets::NONE;
use crate::value::{Field, Uncertainty, Value};

const NOT_UNDERSTOOD: &str = "it runs a command, and one of its options is not understood";
const UNSURE_DESTINATION: &str =
    "its last word could be the destination, or the value of an option that is not understood";
const NOT_FOLLOWED: &str = "it runs something in a way that is not followed";

/// Reads the words after the program's name, which `reading` has taken.
pub(super) fn read(reading: Reading, fields: &[Field]) -> Reading {
    let aliases = reading.entry.aliases;
    let mut reader = Reader {
        fields,
        reading,
        operands: 0,
        marked: 1,
        recasts: Vec::new(),
        options: Options::Open,
    };
    reader.apply_effects(reader.reading.entry.constant_effects(), None);
    while let Some(word) = reader.next_word() {
        reader.read_word(word);
    }
    reader.add_phrase(aliases);
    reader.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Options {
    Open,
    /// The words are those of a script or a module, of which nothing is known.
    Foreign,
    Ended,
}

struct Reader<'a> {
    fields: &'a [Field],
    reading: Reading,
    /// How many the current subcommand has had.
    operands: usize,
    /// The words before this one have been marked as global options, where they are.
    marked: usize,
    recasts: Vec<Effect>,
    options: Options,
}

impl<'a> Reader<'a> {
    fn next_word(&self) -> Option<&'a Value> {
        self.fields.get(self.reading.usages.len()).map(|field| &field.value)
    }

    fn read_word(&mut self, word: &'a Value) {
        let (text, syntax) = (word.known_start(), self.reading.entry.syntax);
        let is_first = self.reading.usages.len() == 1;
        if self.options == Options::Open && syntax != Syntax::None && could_be_option(word) {
            self.reading.could_take_option = Some(self.reading.entry);
        }
        if self.options == Options::Ended || syntax == Syntax::None {
            self.read_operand(word);
        } else if word.is("--") || word.is("-") && syntax == Syntax::Shell {
            self.reading.usages.push(Usage::Value);
            if let Some(option) = self.reading.entry.option("--") {
                self.apply(option, None);
            }
            if !self.reading.entry.options.contains(&(Effect::KeepsOptions, "--")) {
                self.options = Options::Ended;
            }
        } else if text.starts_with('-') && (!word.is("-") || self.has("-"))
            || text.starts_with('+') && syntax == Syntax::Shell
        {
            self.read_option(word);
        } else if is_first && syntax == Syntax::Tar && word.unknown.is_none() {
            self.read_cluster(word, 0);
        } else {
            self.read_operand(word);
        }
    }

    fn read_operand(&mut self, word: &Value) {
        if let Some(subcommand) = self.reading.entry.subcommand(word.as_known().unwrap_or_default())
        {
            if self.is_value_before_subcommand(word) {
                return self.reading.take(Usage::Value, Role::Guess, false);
            }
            if subcommand.has(Trait::IsTheCommand) {
                return self.reading.take_until(self.fields.len(), Role::Command);
            }
            return self.enter(*subcommand, word);
        }
        let roles = self.reading.entry.operands;
        let role = self.recast(
            roles.get(self.operands).or(roles.last()).copied().unwrap_or(Role::Guess),
            true,
        );
        if role == Role::Command && word.known_start().contains('=') && self.has("NAME=VALUE") {
            self.obscure_if(word.splits());
            return self.reading.take(Usage::Value, Role::Assignment, false);
        }
        if role.takes_the_rest() {
            return self.reading.take_until(self.fields.len(), role);
        }
        let is_before_command = roles.last().is_some_and(|last| last.takes_the_rest());
        self.obscure_if(
            is_before_command
                && (word.splits()
                    || word.uncertainty >= Uncertainty::Any && word.known_start().is_empty()),
        );
        self.reading.take(
            if self.options == Options::Ended { Usage::PlainOperand } else { Usage::Operand },
            role,
            true,
        );
        self.operands += 1;
        // Its words could reach the places after this one, as in `xargs uniq`.
        if word.splits() && roles.get(self.operands).is_some_and(|next| next.writes()) {
            self.attach(0, Role::UnnamedOutput);
        }
        if self.options == Options::Open {
            match self.reading.entry.syntax {
                _ if role == Role::Script => self.options = Options::Foreign,
                Syntax::Leading | Syntax::Shell => self.options = Options::Ended,
                _ => {}
            }
        }
    }

    fn follows_unlisted(&self, index: usize) -> bool {
        self.reading.after_unlisted.last() == Some(&index)
    }

    /// Whether `word` is the `b` of `kubectl --unlisted b delete`.
    fn is_value_before_subcommand(&self, word: &Value) -> bool {
        let (index, entry) = (self.reading.usages.len(), &self.reading.entry);
        let later = self.fields.iter().skip(index + 1).take(8);
        self.follows_unlisted(index)
            && !entry.lists_subcommand(&word.text)
            && later
                .map(|it| &it.value.text)
                .find(|it| !it.starts_with('-'))
                .is_some_and(|it| entry.lists_subcommand(it))
    }

    /// Goes on with a subcommand. The options so far are global.
    fn enter(&mut self, subcommand: Program, word: &Value) {
        let (index, parent) = (self.reading.usages.len(), self.reading.entry);
        let mut is_harmless = false;
        let first = std::mem::replace(&mut self.marked, self.reading.usages.len());
        for (usage, field) in self.reading.usages.iter_mut().zip(self.fields).skip(first) {
            match *usage {
                Usage::Operand | Usage::PlainOperand | Usage::Global { .. } => continue,
                Usage::Value => {}
                Usage::Option | Usage::Cluster { .. } => {
                    let name = field.value.known_start().split('=').next().unwrap_or_default();
                    let mut harmless =
                        parent.all_options().filter(|(effect, _)| *effect == Effect::Harmless);
                    is_harmless = harmless.any(|(_, names)| is_listed(names, name));
                }
            }
            *usage = Usage::Global { harmless: is_harmless && !field.value.splits() };
        }
        // `cargo +nightly test`
        if word.known_start().starts_with('+') {
            // A toolchain can also be given by its folder, which holds the programs that run.
            let harmless = word.unknown.is_none() && !word.text.contains('/');
            self.reading.is_understood &= harmless;
            return self.reading.usages.push(Usage::Global { harmless });
        }
        self.reading.subcommands.push(index);
        self.reading.has_sure_subcommands &= !self.follows_unlisted(index)
            && (parent.lists_subcommand(&word.text) || parent.has(Trait::HelpsAnywhere));
        let main_name = parent.main_name(&word.text);
        let is_meant = |names: &&&str| names.split('|').next() == Some(main_name);
        let listed = || parent.subcommands?.names.iter().find(|it| **it == main_name);
        if let Some(names) = parent.aliases.iter().find(is_meant) {
            self.reading.aliases.push((names, index..index + 1));
        } else if main_name != word.text
            && let Some(name) = listed()
        {
            self.reading.aliases.push((name, index..index + 1));
        }
        let is_known = subcommand.operands != [Role::Guess]
            || !subcommand.options.is_empty()
            || subcommand.subcommands.is_some();
        let could_be_file = word.unknown.is_some() || !is_known && word.text.contains(['/', '.']);
        self.reading.take(
            Usage::Operand,
            if could_be_file { Role::Guess } else { Role::Text },
            false,
        );
        let entry = subcommand.below(&parent);
        self.reading.entry = entry;
        self.options = Options::Open;
        self.apply_effects(entry.constant_effects(), None);
    }

    /// Notes the other names of two subcommands together, as `docker rm` is of
    /// `docker container rm`.
    fn add_phrase(&mut self, aliases: &[&'static str]) {
        let [first, second] = *self.reading.subcommands else { return };
        let text = |index| self.fields.get(index).map_or("", |it: &Field| &it.value.text);
        let is_meant = |name: &str| name.split_once(' ') == Some((text(first), text(second)));
        if let Some(names) = aliases.iter().find(|names| names.split('|').any(is_meant)) {
            self.reading.aliases.push((names, first..second + 1));
        }
    }

    fn read_option(&mut self, word: &'a Value) {
        let text = word.known_start();
        self.obscure_if(word.splits() || word.unknown.is_some() && text.len() < 2);
        let (name, value_at) =
            text.split_once('=').map_or((text, None), |(name, _)| (name, Some(name.len() + 1)));
        let is_long = name.starts_with("--") || self.reading.entry.syntax == Syntax::SingleDash;
        if !is_long && (name.len() == 2 || !self.has(name)) {
            return self.read_cluster(word, 1);
        }
        self.reading.usages.push(Usage::Option);
        let name = match name.strip_prefix('-') {
            Some(single)
                if self.reading.entry.syntax == Syntax::SingleDash && single.starts_with('-') =>
            {
                single
            }
            _ => name,
        };
        let is_whole = word.unknown.is_none() || value_at.is_some();
        if is_whole && let Some(option) = self.option(name) {
            self.apply(option, value_at);
            return;
        }
        if is_whole && self.negate(name) {
            return;
        }
        if is_whole && let Some(option) = self.abbreviated(name, value_at.is_some()) {
            // It could also be the whole name of an option that the table lacks.
            self.reading.is_understood = false;
            self.apply(option, value_at);
        } else if matches!(name, "--help" | "--version") {
            self.reading.starts_shell = false;
            self.add_given("", None);
        } else {
            self.add_given("", value_at);
            self.read_unlisted(name == "--env-file", value_at);
        }
    }

    /// Takes back the option that `--no-…` names, and says whether it is one that the table has.
    fn negate(&mut self, name: &str) -> bool {
        let Some(rest) = name.strip_prefix("--no-") else { return false };
        if self.options != Options::Open || self.reading.entry.must_be_understood() {
            return false;
        }
        let names = self.reading.entry.option(&format!("--{rest}")).map(|it| it.names);
        match names {
            Some(names) => self.reading.options.retain(|given| given.names != names),
            // It could be short for `--no-dry-run`.
            None => self.reading.options.retain(|given| {
                given.only.is_empty() || !given.names.contains(&format!("--{rest}"))
            }),
        }
        names.is_some()
    }

    /// Notes the option that is the last word read.
    fn add_given(&mut self, names: &'static str, value_at: Option<usize>) {
        if self.options != Options::Foreign {
            let index = self.reading.usages.len().saturating_sub(1);
            let value = Some(value_at.map_or((index + 1, 0), |offset| (index, offset)));
            self.reading.options.push(Given { names, index, value, adds: NONE, only: NONE });
        }
    }

    /// The long option that `start` is short for. It only takes the next word where that could hide
    /// a write or a command.
    fn abbreviated(&self, start: &str, has_value: bool) -> Option<Listed> {
        let is_safe = |effect: &Effect| match effect {
            Effect::Takes(role) => {
                has_value
                    || role.is_command()
                    || matches!(role, Role::Output | Role::Destination | Role::Sed | Role::Awk)
            }
            Effect::TakesTwo(..) | Effect::Executes => false,
            _ => true,
        };
        if self.options != Options::Open || start.len() <= 2 || !start.starts_with("--") {
            return None;
        }
        let mut longer = self.reading.entry.all_options().flat_map(|(effect, names)| {
            each_name(names).filter(|name| name.starts_with(start)).map(move |name| (effect, name))
        });
        let (effect, name) = longer.next()?;
        let is_sure =
            is_safe(effect) && longer.all(|(effect, other)| other == name && is_safe(effect));
        if is_sure { self.option(name) } else { None }
    }

    /// One-letter options from byte `first` of `word`.
    fn read_cluster(&mut self, word: &Value, first: usize) {
        let text = word.known_start();
        let index = self.reading.usages.len();
        self.reading.usages.push(Usage::Cluster { length: text.len() });
        let attaches =
            first > 0 && !matches!(self.reading.entry.syntax, Syntax::Shell | Syntax::Detached);
        for (offset, letter) in text.bytes().enumerate().skip(first) {
            let name = [b'-', letter];
            let name = std::str::from_utf8(&name).unwrap_or_default();
            let after = offset + 1;
            let length = if let Some(option) = self.option(name) {
                let value_at = (attaches && after < word.text.len()).then_some(after);
                let takes_value = self.apply(option, value_at);
                if !takes_value || !attaches {
                    continue;
                }
                after
            } else if letter.is_ascii_alphanumeric() {
                if !letter.is_ascii_digit() {
                    self.refuse();
                    self.add_given("", None);
                }
                if after == word.text.len() {
                    self.reading.after_unlisted.push(index + 1);
                }
                continue;
            } else {
                self.read_unlisted(
                    false,
                    Some(text.find('=').map_or(2.min(offset), |equals| equals + 1)),
                );
                offset
            };
            if let Some(usage) = self.reading.usages.get_mut(index) {
                *usage = Usage::Cluster { length };
            }
            return;
        }
        if word.unknown.is_some() {
            self.read_unlisted(false, Some(text.len()));
        }
    }

    /// `--env-file` means the same to every program that has it.
    fn read_unlisted(&mut self, is_env_file: bool, value_at: Option<usize>) {
        self.refuse();
        let role = match self.reading.entry.operands {
            _ if is_env_file => Role::Credential,
            [Role::Text] | [Role::Data] | [Role::Tested] => Role::Text,
            [
                Role::Read
                | Role::Named
                | Role::Counted
                | Role::Revision
                | Role::MaybeRead
                | Role::MaybeNamed,
            ]
            | [Role::Text | Role::Jq, Role::Read] => Role::MaybeRead,
            _ => Role::Guess,
        };
        match value_at {
            Some(offset) => self.attach(offset, role),
            None if is_env_file => self.take_value(role),
            None => self.reading.after_unlisted.push(self.reading.usages.len()),
        }
    }

    fn option(&self, name: &str) -> Option<Listed> {
        if self.options == Options::Foreign { None } else { self.reading.entry.option(name) }
    }

    fn has(&self, name: &str) -> bool {
        self.option(name).is_some()
    }

    /// Whether `option`, which is the last word read, takes a value. `value_at` is where one is
    /// attached.
    fn apply(&mut self, option: Listed, value_at: Option<usize>) -> bool {
        let (given, takes_value) =
            self.apply_effects(self.reading.entry.effects_of(option), value_at);
        self.reading.options.push(Given { names: option.names, ..given });
        takes_value
    }

    fn apply_effects(
        &mut self,
        effects: impl Iterator<Item = Effect>,
        value_at: Option<usize>,
    ) -> (Given, bool) {
        let index = self.reading.usages.len().saturating_sub(1);
        let mut given = Given { names: "", index, value: None, adds: NONE, only: NONE };
        let mut takes_value = false;
        for effect in effects {
            if matches!(
                effect,
                Effect::Takes(_) | Effect::Attached(_) | Effect::Executes | Effect::TakesNumber
            ) {
                takes_value = true;
                let is_apart = !matches!(effect, Effect::Attached(_));
                given.value = value_at
                    .map(|offset| (index, offset))
                    .or(is_apart.then_some((self.reading.usages.len(), 0)));
            }
            match (effect, value_at) {
                (Effect::Takes(Role::Launched), Some(offset)) => self.attach(offset, Role::Text),
                (Effect::TakesNumber, None)
                    if self.next_word().is_some_and(|it| it.widened() == Uncertainty::Number) =>
                {
                    self.take_value(Role::Text);
                }
                (Effect::TakesEmpty, None) if self.next_word().is_some_and(|it| it.is("")) => {
                    self.take_value(Role::Text);
                }
                (Effect::Adds(kinds), _) => given.adds |= kinds,
                (Effect::Only(kinds), _) if self.is_switched_on(index, value_at) => {
                    given.only = kinds;
                    self.reading.starts_shell = false;
                }
                (Effect::Implies(others), _) => self.imply(others, index),
                (Effect::Takes(role) | Effect::Attached(role), Some(offset)) => {
                    self.attach(offset, role)
                }
                (Effect::Attached(Role::Placeholder), None) => {
                    self.attach(usize::MAX, Role::Placeholder)
                }
                (Effect::Takes(role), None) => self.take_value(role),
                (Effect::TakesTwo(first, second), _) => {
                    [first, second].into_iter().for_each(|role| self.take_value(role))
                }
                (Effect::Executes, None) => {
                    let rest = self.fields.iter().enumerate().skip(self.reading.usages.len());
                    let end = rest
                        .filter(|(_, field)| field.value.is(";"))
                        .map(|(index, _)| index)
                        .next();
                    self.reading.take_until(end.unwrap_or(self.fields.len()), Role::Command);
                    self.reading.usages.extend(end.map(|_| Usage::Value));
                }
                (Effect::Executes, Some(_)) | (Effect::Obscures, _) => {
                    self.reading.obscurity = Some(NOT_FOLLOWED)
                }
                (Effect::Operands(..) | Effect::Values(..), _)
                    if !self.recasts.contains(&effect) =>
                {
                    self.recasts.push(effect)
                }
                (Effect::EndsOptions, _) => self.options = Options::Foreign,
                (Effect::WritesUnnamed, _) => {
                    // Once is enough for `-RRR`.
                    let last = self.reading.arguments.last();
                    if last.is_none_or(|last| last.role != Role::UnnamedOutput) {
                        self.attach(0, Role::UnnamedOutput);
                    }
                }
                (Effect::ReadsNames, _) => self.attach(usize::MAX, Role::NameList),
                (Effect::ClearsEnvironment, _) => self.reading.clears_environment = true,
                (Effect::StartsShell, _) => self.reading.starts_shell = true,
                _ => {}
            }
        }
        (given, takes_value)
    }

    /// Whether the option in the word at `index` is sure to be one, and is not set to false.
    fn is_switched_on(&self, index: usize, value_at: Option<usize>) -> bool {
        let Some(word) = self.fields.get(index).and_then(|it| it.value.as_known()) else {
            return false;
        };
        let value = match value_at {
            Some(offset) if word.contains('=') => word.get(offset..),
            _ => self.next_word().map(|next| &*next.text).filter(|it| *it == "false"),
        };
        !self.follows_unlisted(index)
            && value.is_none_or(|value| is_listed("true client server 1", value))
    }

    /// Notes that the word at `index` amounts to `options`.
    fn imply(&mut self, options: &str, index: usize) {
        for Listed { names, .. } in
            each_name(options).filter_map(|it| self.reading.entry.option(it))
        {
            self.reading.options.push(Given { names, index, value: None, adds: NONE, only: NONE });
        }
    }

    fn attach(&mut self, offset: usize, role: Role) {
        let index = self.reading.usages.len().saturating_sub(1);
        self.reading.arguments.push(Argument {
            index,
            end: index + 1,
            offset,
            role,
            is_operand: false,
        });
        self.end_at_split_text(role);
    }

    fn take_value(&mut self, role: Role) {
        if role.takes_the_rest() {
            self.reading.take_until(self.fields.len(), role);
        } else if let Some(value) = self.next_word() {
            self.obscure_if(value.splits());
            self.reading.take(Usage::Value, role, false);
            self.end_at_split_text(role);
        }
    }

    /// `env` goes on with the words of that text, so those after it are read with them.
    fn end_at_split_text(&mut self, role: Role) {
        if role == Role::SplitText {
            self.reading.usages.resize(self.fields.len(), Usage::PlainOperand);
        }
    }

    fn refuse(&mut self) {
        self.reading.is_understood = false;
        if self.reading.entry.must_be_understood() {
            self.reading.obscurity = Some(NOT_UNDERSTOOD);
        }
    }

    fn obscure_if(&mut self, could_shift_words: bool) {
        if could_shift_words && self.reading.entry.must_be_understood() {
            self.reading.obscurity = Some(HIDDEN_BY_WORD);
        }
    }

    /// The role that the options given make of `role`. For an operand, one change can lead to a
    /// second.
    fn recast(&self, role: Role, is_operand: bool) -> Role {
        let once = |role| {
            let changed = self.recasts.iter().find_map(|recast| match (*recast, is_operand) {
                (Effect::Operands(from, to), true) | (Effect::Values(from, to), false)
                    if from == role =>
                {
                    Some(to)
                }
                _ => None,
            });
            changed.unwrap_or(role)
        };
        if is_operand { once(once(role)) } else { once(role) }
    }

    fn finish(mut self) -> Reading {
        let mut arguments = std::mem::take(&mut self.reading.arguments);
        let last = self
            .reading
            .entry
            .last
            .filter(|last| self.operands > 1 && arguments.iter().all(|it| it.role != *last));
        if let Some((argument, last)) =
            arguments.iter_mut().rfind(|argument| argument.is_operand).zip(last)
        {
            argument.role = last;
            if self.operands > 2 && self.reading.after_unlisted.contains(&argument.index) {
                self.reading.obscurity = Some(UNSURE_DESTINATION);
            }
        }
        for argument in &mut arguments {
            // An operand that was passed cannot start a command any more.
            let role = self.recast(argument.role, argument.is_operand);
            argument.role = if role.takes_the_rest() { argument.role } else { role };
        }
        // An unlisted program may have subcommands, so the options before its first operand may be
        // global.
        if self.reading.entry.options.is_empty()
            && self.reading.entry.operands == [Role::Guess]
            && self.operands > 0
        {
            let leading = self.reading.usages.iter_mut().skip(1);
            leading
                .take_while(|usage| matches!(usage, Usage::Option | Usage::Cluster { .. }))
                .for_each(|usage| {
                    *usage = Usage::Global { harmless: false };
                });
        }
        self.reading.arguments = arguments;
        if let Some(implied) = self.reading.entry.implied {
            let options = implied(&Words::new(self.fields, &self.reading));
            self.imply(options, self.fields.len().saturating_sub(1));
        }
        self.reading
    }
}
