//! The one option parser.

use super::model::{Effect, Handling, Program, Role, Syntax};
use super::{find, is_listed};
use crate::access::Usage;
use crate::value::{Field, Uncertainty, Value};

/// The name in the table of effects that need no option.
const ALWAYS: &str = "*";

const NOT_UNDERSTOOD: &str = "it runs a command, and one of its options is not understood";
const NOT_FOLLOWED: &str = "it runs something in a way that is not followed";
pub(super) const HIDDEN_BY_WORD: &str =
    "a word that is only known at run time could change what it runs";

/// A word, or the end of one, that a program does something with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub index: usize,
    /// One past the last word, for a role that takes several.
    pub end: usize,
    /// Where the value starts in its word.
    pub offset: usize,
    pub role: Role,
    pub is_operand: bool,
}

/// What a program makes of a command's words.
#[derive(Default)]
pub(crate) struct Reading {
    /// One for each word.
    pub usages: Vec<Usage>,
    pub arguments: Vec<Argument>,
    /// Why it could run something that is not among the arguments.
    pub obscurity: Option<&'static str>,
    pub clears_environment: bool,
    pub starts_shell: bool,
    /// The entry under which an unknown word could be an option.
    pub could_take_option: Option<Program>,
    /// The words that follow an option which is not in the table, and so could be its value. In
    /// order.
    pub after_unlisted: Vec<usize>,
}

impl Reading {
    pub(crate) fn of(program: Program, fields: &[Field]) -> Self {
        let mut reading = Self { usages: Vec::with_capacity(fields.len()), ..Self::default() };
        reading.usages.push(Usage::Operand);
        if program.handling == Handling::Find {
            find::read(&mut reading, fields);
            reading.could_take_option =
                fields.iter().any(|field| could_be_option(&field.value)).then_some(program);
            return reading;
        }
        let mut reader = Reader {
            fields,
            program,
            reading,
            operands: 0,
            marked: 1,
            recasts: Vec::new(),
            options: Options::Open,
        };
        reader.apply_effects(ALWAYS, None);
        while let Some(word) = reader.next_word() {
            reader.read_word(word);
        }
        reader.finish()
    }

    /// Gives the next word its usage and its role.
    pub(super) fn take(&mut self, usage: Usage, role: Role, is_operand: bool) {
        let index = self.usages.len();
        self.usages.push(usage);
        self.arguments.push(Argument { index, end: index + 1, offset: 0, role, is_operand });
    }

    /// Takes the words up to `end` as one argument.
    pub(super) fn take_until(&mut self, end: usize, role: Role) {
        let index = self.usages.len();
        self.usages.resize(end.max(index), Usage::PlainOperand);
        self.arguments.push(Argument { index, end, offset: 0, role, is_operand: false });
    }
}

fn could_be_option(word: &Value) -> bool {
    word.uncertainty >= Uncertainty::Any
        && (word.splits() || matches!(word.known_start(), "" | "-" | "--"))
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
    program: Program,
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
        let (text, syntax) = (word.known_start(), self.program.syntax);
        let is_first = self.reading.usages.len() == 1;
        if self.options == Options::Open && syntax != Syntax::None && could_be_option(word) {
            self.reading.could_take_option = Some(self.program);
        }
        if self.options == Options::Ended || syntax == Syntax::None {
            self.read_operand(word);
        } else if word.is("--") || word.is("-") && syntax == Syntax::Shell {
            self.reading.usages.push(Usage::Value);
            self.apply_effects("--", None);
            if !self.program.options.contains(&(Effect::KeepsOptions, "--")) {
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
        if let Some(subcommand) = self.program.subcommand(word.as_known().unwrap_or_default()) {
            return self.enter(*subcommand, word);
        }
        let roles = self.program.operands;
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
        if self.options == Options::Open {
            match self.program.syntax {
                _ if role == Role::Script => self.options = Options::Foreign,
                Syntax::Leading | Syntax::Shell => self.options = Options::Ended,
                _ => {}
            }
        }
    }

    /// Goes on with a subcommand. The options so far are global.
    fn enter(&mut self, subcommand: Program, word: &Value) {
        let mut is_harmless = false;
        let first = std::mem::replace(&mut self.marked, self.reading.usages.len());
        for (usage, field) in self.reading.usages.iter_mut().zip(self.fields).skip(first) {
            match *usage {
                Usage::Operand | Usage::PlainOperand | Usage::Global { .. } => continue,
                Usage::Value => {}
                Usage::Option | Usage::Cluster { .. } => {
                    let name = field.value.known_start().split('=').next().unwrap_or_default();
                    let mut harmless = self
                        .program
                        .options
                        .iter()
                        .filter(|(effect, _)| *effect == Effect::Harmless);
                    is_harmless = harmless.any(|(_, names)| is_listed(names, name));
                }
            }
            *usage = Usage::Global { harmless: is_harmless && !field.value.splits() };
        }
        // `cargo +nightly test`
        if word.known_start().starts_with('+') {
            return self.reading.usages.push(Usage::Global { harmless: false });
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
        self.program = Program { handling: self.program.handling, ..subcommand };
        self.options = Options::Open;
        self.apply_effects(ALWAYS, None);
    }

    fn read_option(&mut self, word: &'a Value) {
        let text = word.known_start();
        self.obscure_if(word.splits() || word.unknown.is_some() && text.len() < 2);
        let (name, value_at) =
            text.split_once('=').map_or((text, None), |(name, _)| (name, Some(name.len() + 1)));
        let is_long = name.starts_with("--") || self.program.syntax == Syntax::SingleDash;
        if !is_long && (name.len() == 2 || !self.has(name)) {
            return self.read_cluster(word, 1);
        }
        self.reading.usages.push(Usage::Option);
        let name = match name.strip_prefix('-') {
            Some(single)
                if self.program.syntax == Syntax::SingleDash && single.starts_with('-') =>
            {
                single
            }
            _ => name,
        };
        let is_whole = word.unknown.is_none() || value_at.is_some();
        let listed =
            if self.has(name) { Some(name) } else { self.abbreviated(name, value_at.is_some()) };
        match listed {
            Some(name) if is_whole => drop(self.apply_effects(name, value_at)),
            _ if matches!(name, "--help" | "--version") => self.reading.starts_shell = false,
            _ => self.read_unlisted(value_at),
        }
    }

    /// The long option that `start` is short for. It only takes the next word where that could hide
    /// a write or a command.
    fn abbreviated(&self, start: &str, has_value: bool) -> Option<&'static str> {
        let is_safe = |effect: &Effect| match effect {
            Effect::Takes(role) => {
                has_value || role.is_command() || matches!(role, Role::Output | Role::Destination)
            }
            Effect::TakesTwo(..) | Effect::Executes => false,
            _ => true,
        };
        if self.options != Options::Open || start.len() <= 2 || !start.starts_with("--") {
            return None;
        }
        let mut longer = self.program.options.iter().flat_map(|(effect, names)| {
            names.split(' ').filter(|name| name.starts_with(start)).map(move |name| (effect, name))
        });
        let (effect, name) = longer.next()?;
        (is_safe(effect) && longer.all(|(effect, other)| other == name && is_safe(effect)))
            .then_some(name)
    }

    /// One-letter options from byte `first` of `word`.
    fn read_cluster(&mut self, word: &Value, first: usize) {
        let text = word.known_start();
        let index = self.reading.usages.len();
        self.reading.usages.push(Usage::Cluster { length: text.len() });
        let attaches = first > 0 && self.program.syntax != Syntax::Shell;
        for (offset, letter) in text.bytes().enumerate().skip(first) {
            let name = [b'-', letter];
            let name = std::str::from_utf8(&name).unwrap_or_default();
            let after = offset + 1;
            let length = if self.has(name) {
                if !self.apply_effects(name, (attaches && after < word.text.len()).then_some(after))
                    || !attaches
                {
                    continue;
                }
                after
            } else if letter.is_ascii_alphanumeric() {
                self.refuse_if(!letter.is_ascii_digit());
                self.reading.after_unlisted.extend((after == word.text.len()).then_some(index + 1));
                continue;
            } else {
                self.read_unlisted(Some(text.find('=').map_or(2.min(offset), |equals| equals + 1)));
                offset
            };
            if let Some(usage) = self.reading.usages.get_mut(index) {
                *usage = Usage::Cluster { length };
            }
            return;
        }
        if word.unknown.is_some() {
            self.read_unlisted(Some(text.len()));
        }
    }

    fn read_unlisted(&mut self, value_at: Option<usize>) {
        self.refuse_if(true);
        let role = match self.program.operands {
            [Role::Text] | [Role::Data] | [Role::Tested] => Role::Text,
            [Role::Read] | [Role::Text, Role::Read] | [Role::Revision] | [Role::MaybeRead] => {
                Role::MaybeRead
            }
            _ => Role::Guess,
        };
        match value_at {
            Some(offset) => self.attach(offset, role),
            None => self.reading.after_unlisted.push(self.reading.usages.len()),
        }
    }

    fn has(&self, option: &str) -> bool {
        self.options != Options::Foreign
            && self.program.options.iter().any(|(_, names)| is_listed(names, option))
    }

    /// Whether the option, which is the last word read, takes a value. `value_at` is where one is
    /// attached.
    fn apply_effects(&mut self, option: &str, value_at: Option<usize>) -> bool {
        let mut takes_value = false;
        let is_meant =
            |names: &str| if option == ALWAYS { names == ALWAYS } else { is_listed(names, option) };
        for (effect, _) in self.program.options.iter().filter(|(_, names)| is_meant(names)) {
            takes_value |=
                matches!(effect, Effect::Takes(_) | Effect::Attached(_) | Effect::Executes);
            match (*effect, value_at) {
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
                    if !self.recasts.contains(effect) =>
                {
                    self.recasts.push(*effect)
                }
                (Effect::EndsOptions, _) => self.options = Options::Foreign,
                (Effect::WritesUnnamed, _) => {
                    // Once is enough for `-RRR`.
                    let last = self.reading.arguments.last();
                    if last.is_none_or(|last| last.role != Role::UnnamedOutput) {
                        self.attach(0, Role::UnnamedOutput);
                    }
                }
                (Effect::ClearsEnvironment, _) => self.reading.clears_environment = true,
                (Effect::StartsShell, _) => self.reading.starts_shell = true,
                (Effect::Informs, _) => self.reading.starts_shell = false,
                _ => {}
            }
        }
        // BSD's `sed -i ''` takes its suffix as a word of its own.
        if option == "-i"
            && self.program.operands.first() == Some(&Role::Sed)
            && self.next_word().is_some_and(|next| next.is(""))
        {
            self.reading.usages.push(Usage::Value);
        }
        takes_value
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
        if let Some(value) = self.next_word() {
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

    fn refuse_if(&mut self, is_unlisted: bool) {
        if is_unlisted && self.program.must_be_understood() {
            self.reading.obscurity = Some(NOT_UNDERSTOOD);
        }
    }

    fn obscure_if(&mut self, could_shift_words: bool) {
        if could_shift_words && self.program.must_be_understood() {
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
            .program
            .last
            .filter(|last| self.operands > 1 && arguments.iter().all(|it| it.role != *last));
        if let Some((argument, last)) =
            arguments.iter_mut().rfind(|argument| argument.is_operand).zip(last)
        {
            argument.role = last;
        }
        for argument in &mut arguments {
            // An operand that was passed cannot start a command any more.
            let role = self.recast(argument.role, argument.is_operand);
            argument.role = if role.takes_the_rest() { argument.role } else { role };
        }
        // An unlisted program may have subcommands, so the options before its first operand may be
        // global.
        if self.program.options.is_empty()
            && self.program.operands == [Role::Guess]
            && self.operands > 0
        {
            let leading = self.reading.usages.iter_mut().skip(1);
            leading
                .take_while(|usage| matches!(usage, Usage::Option | Usage::Cluster { .. }))
                .for_each(|usage| {
                    *usage = Usage::Global { harmless: false };
                });
        }
        Reading { arguments, ..self.reading }
    }
}
