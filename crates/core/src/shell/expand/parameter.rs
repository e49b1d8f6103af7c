//! `$name` and `${…}`.

use std::rc::Rc;

use super::arithmetic::EVALUATED_AGAIN;
use super::fields::{Drafts, Mode};
use super::tilde;
use crate::kind::sets::REVEAL;
use crate::programs::Dialect;
use crate::secrecy::is_secret_name;
use crate::shell::analysis::Analysis;
use crate::shell::effects::usual_folder;
use crate::shell::state::{Binding, POSITIONALS};
use crate::shell::syntax::ast::{Modifier, Parameter, Part, Prefix, Word};
use crate::value::{Precision, Uncertainty, Value, continues_name, is_name};
use crate::{Entry, Span};

/// Which of a variable's elements an expansion takes.
#[derive(Clone, Copy, PartialEq)]
enum Selection {
    Index(usize),
    /// One, and it is not known which.
    Some,
    /// `@`
    Each,
    /// `*`
    Joined,
}

impl Analysis<'_> {
    /// What `name` holds, whether the line has set it or not.
    pub(in crate::shell) fn binding(&self, name: &str) -> Rc<Binding> {
        let uncertainty = match name {
            "#" | "?" | "$" | "RANDOM" | "SRANDOM" | "SECONDS" | "EPOCHSECONDS" | "LINENO"
            | "BASHPID" | "PPID" | "UID" | "EUID" | "OPTIND" | "PIPESTATUS" | "SHLVL"
            | "HISTCMD" => Some(Uncertainty::Number),
            // Bash fills these with text from the line, whatever the line assigns to them.
            "_" | "REPLY" | "OPTARG" | "MAPFILE" | "FUNCNAME" | "DIRSTACK" | "GROUPS" => {
                Some(Uncertainty::Any)
            }
            _ if name.starts_with("BASH_") => Some(Uncertainty::Any),
            _ => None,
        };
        if let Some(set) = self.state.variables.get(name) {
            return uncertainty.map_or(set.clone(), |uncertainty| {
                Binding::unknown(uncertainty.max(set.widened())).into()
            });
        }
        let folders = &self.state.folders;
        let (known, uncertainty) = match name {
            "HOME" => (Some(self.disk.workspace().home.as_str()), Uncertainty::Inherited),
            "TMPDIR" => (self.disk.workspace().temporary.as_deref(), Uncertainty::Inherited),
            "PWD" => (folders.current.as_known(), Uncertainty::Any),
            "OLDPWD" => {
                (folders.previous.as_ref().and_then(|place| place.as_known()), Uncertainty::Any)
            }
            _ => (None, uncertainty.unwrap_or(Uncertainty::Inherited)),
        };
        Rc::new(known.map_or_else(
            || Binding::unknown(uncertainty),
            |text| Binding::of(vec![Value::known(text)]),
        ))
    }

    /// The value of `$name`, shown as `typed` if it is unknown. `None` if it is unset.
    pub(in crate::shell) fn scalar(&mut self, name: &str, typed: &str) -> Option<Value> {
        self.select(&self.binding(name), Selection::Index(0), typed).pop()
    }

    pub(super) fn add_parameter(
        &mut self,
        parameter: &Parameter,
        is_quoted: bool,
        drafts: &mut Drafts,
    ) {
        let source = self.source.clone();
        let typed = source.slice(parameter.span);
        let is_zsh = self.frame.dialect == Dialect::Zsh;
        let (binding, mut selection) = self.subject(parameter);
        if is_zsh {
            selection = self.select_as_zsh(parameter, &binding, selection, is_quoted);
        }
        let mut values = self.select(&binding, selection, typed);
        if self.is_harmless_if_unset(parameter) {
            values = vec![Value::known("/tmp")];
        }
        let mut is_secret = self.is_secret(parameter, &values);
        if let Some(folder) = usual_folder(&parameter.name)
            && values.iter().all(Value::is_wholly_unknown)
        {
            self.add_source(&Value::known(folder), parameter.span);
        }
        match parameter.prefix {
            Some(Prefix::Length) => values = vec![Value::unknown(typed, Uncertainty::Number)],
            Some(Prefix::Indirect) => {
                values = self.follow_indirection(parameter, selection, &values, typed)
            }
            None => {}
        }
        if parameter.modifier.is_some() || parameter.prefix.is_some() {
            self.may_abort();
        }
        match &parameter.modifier {
            Some(Modifier::Default { operator, or_empty, word }) => {
                let all = Value::joined(&values);
                let is_set =
                    all.as_known().map(|text| !(values.is_empty() || *or_empty && text.is_empty()));
                let is_set =
                    if is_set.is_none() && !all.is_wholly_unknown() { Some(true) } else { is_set };
                let uses_word = is_set.map(|is_set| is_set == (*operator == '+'));
                if uses_word == Some(true) && matches!(operator, '-' | '+') {
                    return self.add_operand(word, is_quoted, drafts);
                }
                let other = self.maybe(|this| this.expand_single(word));
                if uses_word != Some(false) && *operator != '?' {
                    self.add_source(&other, word.span);
                    is_secret = is_secret && *operator != '+' || other.provenance.is_secret;
                    let uncertainty = all.widened().max(other.widened());
                    values = vec![
                        Value::unknown(typed, uncertainty).splitting(selection == Selection::Each),
                    ];
                    if *operator == '=' {
                        self.assign_element(&parameter.name, &other, parameter.span);
                    }
                }
            }
            Some(modifier) => {
                let is_near =
                    matches!(modifier, Modifier::Trim { suffix: true, longest: false, .. });
                let listed = match values.as_slice() {
                    [only] if only.listing().is_some() => Some(only.clone()),
                    _ => None,
                };
                values = self.modify(values, modifier, parameter, selection != Selection::Index(0));
                if let (Some(listed), [only]) = (listed, values.as_mut_slice()) {
                    let precision = if is_near { Precision::Near } else { Precision::Derived };
                    only.provenance = listed.loosened(precision).provenance;
                }
            }
            None => {}
        }
        if is_secret {
            self.note_secret(&mut values, parameter.span);
        }
        let add = |drafts: &mut Drafts, value: &Value| {
            if is_zsh && !is_quoted {
                drafts.unsplit(value)
            } else {
                drafts.expanded(value, is_quoted)
            }
        };
        if selection != Selection::Each && (is_quoted || selection != Selection::Joined) {
            return add(drafts, &Value::joined(&values));
        }
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                drafts.next_element();
            }
            add(drafts, value);
        }
    }

    /// The agent may have a `TMPDIR` that askgate does not see. It is taken for `/tmp` where its
    /// being unset would come to the same, or would name nothing.
    fn is_harmless_if_unset(&self, parameter: &Parameter) -> bool {
        if parameter.name != "TMPDIR"
            || self.disk.workspace().temporary.is_some()
            || self.state.variables.get("TMPDIR").is_some()
        {
            return false;
        }
        let after = self.source.text.get(parameter.span.end..).unwrap_or_default();
        let rest = after.trim_start_matches('"').strip_prefix('/').unwrap_or_default();
        let (name, end) = rest.split_at(
            rest.find(|c| !continues_name(c) && c != '-' && c != '.').unwrap_or(rest.len()),
        );
        let is_whole_name = !name.is_empty()
            && end.trim_start_matches('"').chars().next().is_none_or(|c| " \n;&|)/".contains(c));
        match self.source.slice(parameter.span) {
            "${TMPDIR:-/tmp}" => true,
            "$TMPDIR" | "${TMPDIR}" => {
                is_whole_name && self.disk.resolve(&format!("/{name}")).entry == Entry::Missing
            }
            _ => false,
        }
    }

    /// Whether `values`, which `parameter` stands for, may hold a credential.
    fn is_secret(&self, parameter: &Parameter, values: &[Value]) -> bool {
        let is_positional =
            matches!(&*parameter.name, "@" | "*") || parameter.name.parse::<usize>().is_ok();
        let name = if is_positional { POSITIONALS } else { &parameter.name };
        let is_inherited = || values.iter().any(|it| it.uncertainty >= Uncertainty::Inherited);
        match (parameter.prefix, &parameter.modifier) {
            (Some(Prefix::Length), _) | (_, Some(Modifier::Names)) => false,
            (Some(Prefix::Indirect), _) if parameter.subscript.is_none() => {
                values.iter().any(|it| it.as_known().is_none_or(is_secret_name))
            }
            _ => {
                values.iter().any(|it| it.provenance.is_secret)
                    || is_inherited()
                        && (is_secret_name(name) || self.secret_variables.contains(name))
            }
        }
    }

    fn note_secret(&mut self, values: &mut [Value], span: Span) {
        for value in values.iter_mut().filter(|it| it.unknown.is_some()) {
            value.provenance.is_secret = true;
        }
        // It may be handed to a function or a shell from here on.
        self.secret_variables.insert(POSITIONALS.to_owned());
        if self.state.is_tracing {
            self.report_wordless_as(REVEAL, span);
        }
    }

    /// In zsh an array stands for all its elements, and they are counted from 1.
    fn select_as_zsh(
        &mut self,
        parameter: &Parameter,
        binding: &Binding,
        selection: Selection,
        is_quoted: bool,
    ) -> Selection {
        self.check_zsh_parameter(parameter, binding.is_list || binding.is_map);
        match (selection, &parameter.subscript) {
            (Selection::Index(0), None) if binding.is_list && is_name(&parameter.name) => {
                if is_quoted {
                    Selection::Joined
                } else {
                    Selection::Each
                }
            }
            (Selection::Index(index), Some(_)) => {
                Selection::Index(index.checked_sub(1).unwrap_or(usize::MAX - 1))
            }
            (Selection::Some, _) => Selection::Each,
            _ => selection,
        }
    }

    fn add_operand(&mut self, word: &Word, is_quoted: bool, drafts: &mut Drafts) {
        if is_quoted {
            drafts.quoted("");
        }
        for (index, part) in word.parts.iter().enumerate() {
            match part {
                Part::Bare(text) if index == 0 && text.starts_with('~') => {
                    let place = tilde::Place {
                        starts_word: true,
                        ends_word: word.parts.len() == 1,
                        is_assignment: false,
                    };
                    let (first, rest) = text
                        .split_at_checked(text.find([' ', '\t', '\n']).unwrap_or(text.len()))
                        .unwrap_or_default();
                    self.add_with_tildes(first, place, drafts);
                    drafts.split(rest);
                }
                _ => self.add_part(part, is_quoted, drafts),
            }
        }
    }

    fn subject(&mut self, parameter: &Parameter) -> (Rc<Binding>, Selection) {
        let (name, selection) = match (parameter.name.as_str(), parameter.name.parse::<usize>()) {
            ("@", _) => (POSITIONALS, Selection::Each),
            ("*", _) => (POSITIONALS, Selection::Joined),
            (_, Ok(number @ 1..)) => (POSITIONALS, Selection::Index(number - 1)),
            (_, Ok(0)) => ("0", Selection::Index(0)),
            (name, _) => (name, Selection::Index(0)),
        };
        let Some(subscript) = &parameter.subscript else { return (self.binding(name), selection) };
        let is_map = self.binding(name).is_map;
        let key = self
            .draft(subscript, if is_map { Mode::Single } else { Mode::Arithmetic }, false)
            .value;
        let selection = match self.source.slice(subscript.span) {
            "@" => Selection::Each,
            "*" => Selection::Joined,
            _ if is_map => Selection::Some,
            typed if typed == "0" || !typed.starts_with('0') && typed.parse::<usize>().is_ok() => {
                typed.parse().map_or(Selection::Some, Selection::Index)
            }
            _ => {
                self.evaluate_text(&key, parameter.span);
                Selection::Some
            }
        };
        (self.binding(name), selection)
    }

    fn select(&mut self, binding: &Binding, selection: Selection, typed: &str) -> Vec<Value> {
        let elements = binding.elements.as_slice();
        let is_list = matches!(selection, Selection::Each | Selection::Joined);
        let unknown = |uncertainty| vec![Value::unknown(typed, uncertainty).splitting(is_list)];
        let looked_at = match selection {
            Selection::Index(index) => elements.get(..=index).unwrap_or(elements),
            _ => elements,
        };
        if !self.budget.spend(looked_at.len()) {
            return unknown(Uncertainty::Unfollowed);
        }
        let chosen = match selection {
            Selection::Index(index) if !looked_at.iter().any(Value::splits) => {
                elements.get(index..=index).unwrap_or_default()
            }
            Selection::Each | Selection::Joined => elements,
            _ if self.budget.spend(elements.len()) => return unknown(binding.widened()),
            _ => return unknown(Uncertainty::Unfollowed),
        };
        if !self
            .budget
            .spend(chosen.iter().map(|value| value.text.len() + value.between.len()).sum())
        {
            return unknown(Uncertainty::Unfollowed);
        }
        let shown = |value: &Value| {
            if value.is_wholly_unknown() {
                Value::unknown(typed, value.uncertainty)
                    .splitting(value.splits())
                    .coming_from(value)
            } else {
                value.clone()
            }
        };
        chosen.iter().map(shown).collect()
    }

    /// `${!name}`, and the lists of keys and names that are written like it.
    fn follow_indirection(
        &mut self,
        parameter: &Parameter,
        selection: Selection,
        names: &[Value],
        typed: &str,
    ) -> Vec<Value> {
        let is_list = matches!(selection, Selection::Each | Selection::Joined);
        if matches!(parameter.modifier, Some(Modifier::Names)) {
            return vec![Value::unknown(typed, Uncertainty::Any).splitting(true)];
        }
        if is_list && parameter.subscript.is_some() && parameter.modifier.is_none() {
            let uncertainty = if self.binding(&parameter.name).is_map {
                Uncertainty::Any
            } else {
                Uncertainty::Inherited
            };
            return vec![Value::unknown(typed, uncertainty).splitting(true)];
        }
        let name = Value::joined(names);
        let assigns = matches!(parameter.modifier, Some(Modifier::Default { operator: '=', .. }));
        match name.as_known() {
            Some(name) if is_name(name) && !assigns => {
                return self.scalar(name, typed).into_iter().collect();
            }
            _ if assigns || name.widened() >= Uncertainty::Any => {
                self.unknown(parameter.span, EVALUATED_AGAIN)
            }
            _ => {}
        }
        vec![Value::unknown(typed, Uncertainty::Any).splitting(true)]
    }
}
