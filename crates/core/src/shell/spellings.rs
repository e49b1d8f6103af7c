//! The texts that a rule is tried on for one command.

use std::borrow::Cow;
use std::rc::Rc;

use super::analysis::Analysis;
use super::flow::Input;
use super::quota::size_of_fields;
use crate::access::{CommandWord, RuleScope, Spelling, Synonym, Treatment, UnknownPart, Usage};
use crate::kind::sets::{NONE, READ};
use crate::path::{below, file_name};
use crate::programs::{PLAIN, Reading, Role, is_language_tool, launched_name};
use crate::value::{Field, Origin, span_of};
use crate::{AccessKind, CommandAccess, Kinds, Span};

/// How many of the folders that the shell may be in give a spelling each.
const MAX_BASES: usize = 4;

/// What a command is, beside its words.
#[derive(Clone, Copy)]
pub(super) struct Nature {
    pub treatment: Treatment,
    pub kinds: Kinds,
    pub possible_kinds: Kinds,
    /// Whether it runs the project's code anyway, so that more of that takes nothing from an allow.
    pub runs_project: bool,
}

/// A word as one spelling has it.
#[derive(Clone)]
struct Spelt<'a> {
    text: Cow<'a, str>,
    unknown_from: Option<usize>,
}

impl<'a> Spelt<'a> {
    fn of(word: &'a CommandWord) -> Self {
        Self {
            text: word.text.as_str().into(),
            unknown_from: word.unknown.map(|unknown| unknown.start),
        }
    }

    fn known(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), unknown_from: None }
    }
}

fn spell<'a>(words: impl IntoIterator<Item = Spelt<'a>>, scope: RuleScope) -> Spelling {
    let words = words.into_iter();
    let text = String::with_capacity(24 * words.size_hint().1.unwrap_or(0).min(8));
    let mut spelling = Spelling { text, unknown_from: None, scope };
    for (index, word) in words.enumerate() {
        spelling.text.push_str(if index > 0 { " " } else { "" });
        spelling.unknown_from =
            spelling.unknown_from.or(word.unknown_from.map(|start| spelling.text.len() + start));
        spelling.text.push_str(&word.text);
    }
    spelling
}

/// The words after expansion, with each glob as its pattern.
fn unglobbed<'a>(
    fields: &'a [Field],
    words: &'a [CommandWord],
) -> impl Iterator<Item = (Spelt<'a>, &'a CommandWord)> {
    let mut last_glob: Option<&Rc<str>> = None;
    fields.iter().zip(words).filter_map(move |(field, word)| match &field.origin {
        Origin::Glob(pattern)
            if last_glob.replace(pattern).is_some_and(|last| Rc::ptr_eq(last, pattern)) =>
        {
            None
        }
        Origin::Glob(pattern) => {
            Some((Spelt { text: (**pattern).into(), ..Spelt::of(word) }, word))
        }
        _ => Some((Spelt::of(word), word)),
    })
}

/// The other names of the command's options and subcommands.
fn synonyms(fields: &[Field], reading: &Reading) -> Vec<Synonym> {
    /// A restriction is tried once for each.
    const MOST: usize = 64;
    let is_spelt =
        |names: &str, index: usize| fields.get(index).is_some_and(|it| it.value.is(names));
    let options = reading.options.iter().map(|given| (given.names, given.index..given.index + 1));
    let mut synonyms: Vec<Synonym> = Vec::new();
    for (names, words) in reading.aliases.iter().cloned().chain(options) {
        let is_new = || synonyms.len() < MOST && synonyms.iter().all(|it| it.names != names);
        if !names.is_empty() && !is_spelt(names, words.start) && is_new() {
            synonyms.push(Synonym { names: names.into(), words });
        }
    }
    synonyms
}

fn is_global(word: &CommandWord) -> bool {
    matches!(word.usage, Usage::Global { .. })
}

fn is_harmless(word: &CommandWord) -> bool {
    word.usage == Usage::Global { harmless: true }
}

impl Analysis<'_> {
    /// Reports something that runs no program, as an assignment does.
    pub(super) fn report_wordless(&mut self, span: Span) {
        self.report_wordless_as(READ, span);
    }

    /// The same for something that the shell itself does, such as printing a traced word.
    pub(super) fn report_wordless_as(&mut self, kinds: Kinds, span: Span) {
        if !self.quota.take(span.len()) {
            return;
        }
        let spellings = vec![spell([Spelt::known(self.source.slice(span))], RuleScope::AnyRule)];
        let command = CommandAccess {
            spellings,
            words: Vec::new(),
            treatment: if kinds == READ { Treatment::NeedsNoAllow } else { Treatment::Ordinary },
            kinds,
            possible_kinds: NONE,
            synonyms: Vec::new(),
            environment: None,
            is_fed: false,
        };
        self.found(AccessKind::Command(command), span);
    }

    /// Reports a command whose words are not files.
    pub(super) fn report_plain(&mut self, fields: &[Field], treatment: Treatment, kinds: Kinds) {
        let nature = Nature { treatment, kinds, possible_kinds: NONE, runs_project: false };
        self.report_command(fields, &Reading::of(&PLAIN, fields), nature, &[]);
    }

    /// `launched` are the commands among its words that its restrictions are also tried on.
    pub(super) fn report_command(
        &mut self,
        fields: &[Field],
        reading: &Reading,
        nature: Nature,
        launched: &[&[Field]],
    ) {
        let Nature { treatment, kinds, possible_kinds, runs_project } = nature;
        let environment =
            self.state.environment.as_ref().filter(|it| !(runs_project && it.is_in_project));
        let environment = environment.map(|it| it.text.clone());
        // The words, their spellings as typed and as expanded, and one for each command among them.
        let spelt = span_of(fields).len() * (2 + launched.len());
        let spelt = spelt + environment.as_deref().map_or(0, str::len);
        if !self.quota.take(size_of_fields(fields) * (1 + launched.len()) + spelt) {
            return;
        }
        let to_word = |(field, usage): (&Field, &Usage)| CommandWord {
            text: field.value.text.clone(),
            unknown: field.value.unknown,
            usage: *usage,
            absolute: None,
            could_be_value: false,
        };
        let mut words: Vec<CommandWord> = fields.iter().zip(&reading.usages).map(to_word).collect();
        for index in &reading.after_unlisted {
            if let Some(word) = words.get_mut(*index) {
                word.could_be_value = true;
            }
        }
        let mut spellings = Spellings(Vec::with_capacity(2));
        spellings.0.push(self.typed(fields));
        // `"git status"` names one program, and is no `git`.
        let scope = if words.first().is_some_and(|word| word.text.contains(char::is_whitespace)) {
            RuleScope::Restrictions
        } else {
            RuleScope::AnyRule
        };
        let has_globals = words.iter().any(is_global);
        spellings.0.push(spell(unglobbed(fields, &words).map(|(spelt, _)| spelt), scope));
        if words.iter().any(is_harmless) {
            spellings.add(spell(
                unglobbed(fields, &words)
                    .filter(|(_, word)| !is_harmless(word))
                    .map(|(spelt, _)| spelt),
                scope,
            ));
        }
        if runs_project
            && let Some(name) = words.first().and_then(|it| self.name_in_project(&it.text))
        {
            let arguments = unglobbed(fields, &words).skip(1).map(|(spelt, _)| spelt);
            spellings.add(spell([Spelt::known(name)].into_iter().chain(arguments), scope));
        }
        self.add_absolute(fields, reading, &mut words, scope, &mut spellings);
        self.add_restricting(fields, &words, has_globals, &mut spellings);
        let launched = launched.iter().filter_map(|words| words.split_first());
        for (program, arguments) in
            launched.filter(|(program, _)| !is_language_tool(&program.value.text))
        {
            let arguments = arguments.iter().map(|field| Spelt::known(field.value.text.as_str()));
            spellings.add(spell(
                [Spelt::known(launched_name(&program.value.text))].into_iter().chain(arguments),
                RuleScope::Restrictions,
            ));
        }
        let command = CommandAccess {
            spellings: spellings.finish(),
            words,
            treatment,
            kinds,
            possible_kinds,
            synonyms: synonyms(fields, reading),
            environment,
            is_fed: !matches!(self.frame.input, Input::Inherited),
        };
        self.found(AccessKind::Command(command), span_of(fields));
    }

    /// The name of `program`, if it is given with a folder in the project.
    fn name_in_project<'p>(&self, program: &'p str) -> Option<&'p str> {
        let (folder, name) = program.rsplit_once('/')?;
        if !folder.is_empty() && self.is_in_project(folder) { Some(name) } else { None }
    }

    fn typed(&self, fields: &[Field]) -> Spelling {
        let is_supplied = |field: &Field| matches!(field.origin, Origin::Supplied);
        let words = fields
            .chunk_by(|left, right| left.span == right.span && !is_supplied(right))
            .filter_map(|expanded| {
                let first = expanded.first()?;
                let text = if is_supplied(first) {
                    &first.value.text
                } else {
                    self.source.slice(first.span)
                };
                let known_length = |UnknownPart { start, .. }| {
                    if text.starts_with(first.value.known_start()) { start } else { 0 }
                };
                let unknown_from = first
                    .value
                    .unknown
                    .map(known_length)
                    .or(expanded.iter().any(|field| field.value.unknown.is_some()).then_some(0));
                Some(Spelt { text: text.into(), unknown_from })
            });
        spell(words, RuleScope::AnyRule)
    }

    fn add_absolute(
        &mut self,
        fields: &[Field],
        reading: &Reading,
        words: &mut [CommandWord],
        scope: RuleScope,
        spellings: &mut Spellings,
    ) {
        let place = self.state.folders.current.clone();
        // After `git -C dir`, operands are not relative to the shell's folder.
        let is_sure = place.as_known().is_some()
            && reading.arguments.iter().all(|argument| argument.role != Role::Folder);
        for base in place.candidates.iter().take(MAX_BASES).filter(|base| base.len() <= 256) {
            // Each operand may become this much longer, in several spellings.
            if !self.quota.take(2 * base.len() * reading.arguments.len()) {
                return;
            }
            let mut absolutes =
                reading.arguments.iter().filter(|argument| argument.offset == 0).filter_map(
                    |argument| {
                        Some((
                            argument.index,
                            self.absolute_outside(
                                &fields.get(argument.index)?.value,
                                argument.role,
                                base,
                            )?,
                        ))
                    },
                );
            let Some(first) = absolutes.next() else { continue };
            for (index, absolute) in [first].into_iter().chain(absolutes) {
                if let Some(word) = words.get_mut(index) {
                    word.absolute = Some(absolute);
                }
            }
            let is_sure = is_sure
                && words.iter().all(|word| word.absolute.is_none() || word.unknown.is_none());
            let spelt = words
                .iter()
                .map(|word| word.absolute.as_deref().map_or_else(|| Spelt::of(word), Spelt::known));
            spellings.add(spell(spelt, if is_sure { scope } else { RuleScope::Restrictions }));
        }
    }

    /// The spellings that only ask and deny rules are tried on.
    fn add_restricting(
        &self,
        fields: &[Field],
        words: &[CommandWord],
        has_globals: bool,
        spellings: &mut Spellings,
    ) {
        let Some((program, arguments)) = words.split_first() else { return };
        let workspace = self.disk.workspace();
        let name = file_name(&program.text);
        let name = Spelt::known(if workspace.ignores_case {
            name.to_lowercase().into()
        } else {
            Cow::Borrowed(name)
        });
        let with_name = |arguments: &mut dyn Iterator<Item = Spelt<'_>>, scope| {
            let arguments: Vec<Spelt<'_>> = arguments.collect();
            spell([name.clone()].into_iter().chain(arguments), scope)
        };
        let is_renamed = name.text != program.text;
        if is_renamed {
            spellings.add(with_name(
                &mut unglobbed(fields, words).skip(1).map(|(spelt, _)| spelt),
                RuleScope::Restrictions,
            ));
        }
        if is_renamed || fields.iter().any(|field| matches!(field.origin, Origin::Glob(_))) {
            let mut spelt = arguments
                .iter()
                .map(|word| word.absolute.as_deref().map_or_else(|| Spelt::of(word), Spelt::known));
            spellings.add(with_name(&mut spelt, RuleScope::Restrictions));
            spellings.add(with_name(&mut arguments.iter().map(Spelt::of), RuleScope::Restrictions));
        }
        // A rule may say `~/x` where the command says `$HOME/x`.
        let in_home = |word: &'_ CommandWord| {
            below(&workspace.home, word.absolute.as_ref().unwrap_or(&word.text)).map(str::to_owned)
        };
        if arguments.iter().any(|word| {
            word.absolute.as_ref().unwrap_or(&word.text).starts_with('/') && in_home(word).is_some()
        }) {
            let contracted = |word| match in_home(word) {
                Some(rest) if !word.text.is_empty() => {
                    Spelt::known(format!("~/{rest}").trim_end_matches('/').to_owned())
                }
                _ => Spelt::of(word),
            };
            spellings
                .add(with_name(&mut arguments.iter().map(contracted), RuleScope::Restrictions));
        }
        if has_globals {
            spellings.add(with_name(
                &mut arguments.iter().filter(|word| !is_global(word)).map(Spelt::of),
                RuleScope::Rearranged,
            ));
        }
    }
}

/// The first is the command as typed, and the second as expanded.
struct Spellings(Vec<Spelling>);

impl Spellings {
    fn add(&mut self, spelling: Spelling) {
        if !self.0.iter().any(|known| known.text == spelling.text && known.scope <= spelling.scope)
        {
            self.0.push(spelling);
        }
    }

    fn finish(mut self) -> Vec<Spelling> {
        if matches!(self.0.as_slice(), [typed, expanded] if typed == expanded) {
            self.0.pop();
        }
        self.0
    }
}
