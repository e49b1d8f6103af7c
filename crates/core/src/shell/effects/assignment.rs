//! Every way of giving a variable a value ends here.

use super::meanings::{Meaning, meaning_in_zsh, meaning_of};
use crate::programs::{Dialect, Role, is_listed};
use crate::shell::analysis::Analysis;
use crate::shell::expand::EVALUATED_AGAIN;
use crate::shell::state::{Binding, Environment};
use crate::shell::syntax::ast::{Assignment, Part};
use crate::value::{Uncertainty, Value, is_name};
use crate::{Span, shorten};

/// Every later command carries the text of these assignments.
const MAX_ENVIRONMENT: usize = 2048;

/// Something that keeps a variable from holding what it is given, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::shell) enum Attribute {
    ReadOnly,
    Recased,
    Integer,
}

impl Analysis<'_> {
    pub(in crate::shell) fn run_assignment(&mut self, assignment: &Assignment) {
        let Assignment { name, subscript, append, value, span } = assignment;
        if let [Part::Array(words)] = value.parts.as_slice() {
            let elements = self.expand_array(words);
            return self.assign_list(name, elements, *append, *span);
        }
        let value = self.expand_assigned(value);
        match subscript {
            Some(key) if self.binding(name).is_map => drop(self.expand_single(key)),
            Some(index) => self.evaluate(index),
            None if *append => return self.append_scalar(name, &value, *span),
            None => return self.assign_scalar(name, value, *span),
        }
        self.assign_element(name, &value, *span);
    }

    /// `name=value`, which leaves an array's other elements as they are.
    pub(in crate::shell) fn assign_scalar(&mut self, name: &str, value: Value, span: Span) {
        let old = self.state.variables.get(name).filter(|old| old.is_list);
        let others = old.map(|_| Value::unknown("…", Uncertainty::Any).splitting(true));
        self.assign(name, Binding::of([value].into_iter().chain(others).collect()), span);
    }

    pub(in crate::shell) fn append_scalar(&mut self, name: &str, added: &Value, span: Span) {
        let mut value = self.scalar(name, &format!("${name}")).unwrap_or_default();
        value.push(added);
        self.add_source(added, span);
        self.assign_scalar(name, value.splitting(false), span);
    }

    pub(in crate::shell) fn assign_list(
        &mut self,
        name: &str,
        mut elements: Vec<Value>,
        appends: bool,
        span: Span,
    ) {
        if appends {
            let old = self.binding(name);
            let is_paid =
                self.budget.spend(old.elements.iter().map(|value| value.text.len() + 4).sum());
            let kept = if is_paid {
                old.elements.clone()
            } else {
                Binding::unknown(Uncertainty::Unfollowed).elements
            };
            elements.splice(..0, kept);
        }
        self.assign(name, Binding { is_list: true, ..Binding::of(elements) }, span);
    }

    /// Notes that some element of `name` may now be `value`.
    pub(in crate::shell) fn assign_element(&mut self, name: &str, value: &Value, span: Span) {
        let old = self.binding(name);
        let uncertainty = if self.budget.spend(old.elements.len()) {
            old.widened()
        } else {
            Uncertainty::Unfollowed
        };
        self.assign(name, Binding::of(vec![value.clone()]), span);
        let new = self.binding(name);
        let is_list = old.is_list || value.uncertainty != Uncertainty::Number;
        let unknown = Binding::unknown(uncertainty.max(new.widened()));
        self.state.variables.set(name, Binding { is_list, is_map: old.is_map, ..unknown });
    }

    pub(in crate::shell) fn assign(&mut self, name: &str, mut binding: Binding, span: Span) {
        let meaning = if self.frame.dialect == Dialect::Zsh {
            meaning_in_zsh(name)
        } else {
            meaning_of(name)
        };
        if binding.elements.iter().any(|value| value.provenance.is_secret) {
            self.secret_variables.insert(name.to_owned());
        }
        let attribute = self
            .attributes
            .get(name)
            .copied()
            .max((meaning == Meaning::Number).then_some(Attribute::Integer));
        for value in &binding.elements {
            self.add_source(value, span);
            if attribute == Some(Attribute::Integer) {
                self.evaluate_text(value, span);
            }
        }
        if meaning != Meaning::None {
            self.follow_meaning(name, meaning, &Value::joined(&binding.elements), span);
        }
        let old = self.state.variables.get(name);
        match attribute {
            Some(Attribute::Integer) => {
                binding = Binding::unknown(binding.widened().min(Uncertainty::Inherited))
            }
            Some(Attribute::Recased) => binding = Binding::unknown(Uncertainty::Unfollowed),
            Some(Attribute::ReadOnly) | None => {}
        }
        if let Some(old) = &old {
            binding = Binding {
                is_exported: old.is_exported,
                is_list: old.is_list || binding.is_list,
                is_map: old.is_map,
                ..binding
            };
        }
        if attribute.is_some() {
            self.may_abort();
        }
        self.state.variables.set(name, binding);
        if attribute == Some(Attribute::ReadOnly) {
            self.state.variables.maybe_restore(name, old);
        }
    }

    fn follow_meaning(&mut self, name: &str, meaning: Meaning, value: &Value, span: Span) {
        let could_expand =
            value.uncertainty >= Uncertainty::Any || value.known_start().contains(['$', '`', '\\']);
        match meaning {
            Meaning::Redefines if !(matches!(name, "CDPATH" | "PARALLEL") && value.is("")) => {
                self.unknown(span, "it changes what the words after it mean");
            }
            Meaning::Expanded if could_expand => self.unknown(span, EVALUATED_AGAIN),
            Meaning::StartupScript => {
                if could_expand || super::is_descriptor_path(&value.text) {
                    self.unknown(span, EVALUATED_AGAIN);
                }
                self.touch(value, Role::Read, span);
                self.change_environment(name, value, span);
            }
            Meaning::ChangesWhatRuns => self.change_environment(name, value, span),
            Meaning::GitSetting => {
                let number = name.rsplit('_').next().unwrap_or_default();
                let half = |part: &str| match format!("GIT_CONFIG_{part}_{number}") {
                    other if other == name => Some(value.clone()),
                    other => self.state.variables.get(&other).map(|it| Value::joined(&it.elements)),
                };
                if let (Some(key), Some(value)) = (half("KEY"), half("VALUE")) {
                    self.record_setting(&key.text, &value, span);
                }
                self.change_environment(name, value, span);
            }
            Meaning::Options(words)
                if value.unknown.is_some()
                    || words.iter().any(|word| value.text.contains(word)) =>
            {
                self.change_environment(name, value, span);
            }
            Meaning::ShellOptions => {
                self.state.has_odd_globs = true;
                value
                    .text
                    .split(':')
                    .for_each(|option| self.turn_option(&Value::known(option), span));
                self.change_environment(name, value, span);
            }
            Meaning::ChangesGlobs => self.state.has_odd_globs = true,
            Meaning::Output
                if value.widened() > Uncertainty::Number
                    && !value.is("true")
                    && !value.is("false") =>
            {
                self.touch(value, Role::Output, span);
            }
            Meaning::Input => self.touch(value, Role::Read, span),
            Meaning::Command => {
                let marks = value.known_start().len()
                    - value.known_start().trim_start_matches(['|', '-']).len();
                self.run_handed_text(&value.after(marks), span);
            }
            _ => {}
        }
    }

    pub(in crate::shell) fn note_unset(&mut self, name: &str, span: Span) {
        // Without a `PATH`, bash looks in the working folder.
        if name == "PATH" {
            self.change_environment(name, &Value::default(), span);
        }
    }

    fn change_environment(&mut self, name: &str, value: &Value, span: Span) {
        let earlier = self.state.environment.take();
        let mut text = earlier.as_ref().map_or_else(String::new, |it| format!("{} ", it.text));
        text.extend([name, "=", &value.text]);
        if text.len() > MAX_ENVIRONMENT {
            self.too_much(span);
            text = shorten(&text, 100).into();
        }
        let is_in_project = earlier.is_none_or(|it| it.is_in_project)
            && self.adds_only_project_folders(name, value);
        self.state.environment = Some(Environment { text: text.into(), is_in_project });
    }

    /// Whether `name` is a search path, and `value` its old value and folders in the project.
    fn adds_only_project_folders(&self, name: &str, value: &Value) -> bool {
        const SEARCH_PATHS: &str = "PATH PYTHONPATH NODE_PATH PERL5LIB RUBYLIB CLASSPATH";
        let is_old_value = |part: &str| {
            let variable = part.strip_prefix('$').map(|it| it.trim_matches(['{', '}']));
            value.uncertainty == Uncertainty::Inherited && variable == Some(name)
        };
        is_listed(SEARCH_PATHS, name)
            && value.text.len() <= MAX_ENVIRONMENT
            && value.text.split(':').all(|part| {
                is_old_value(part) || !part.contains(['$', '`', '…']) && self.is_in_project(part)
            })
            && value.uncertainty <= Uncertainty::Inherited
    }

    pub(in crate::shell) fn add_attribute(&mut self, name: &str, attribute: Attribute) {
        let held = self.attributes.entry(name.to_owned()).or_insert(attribute);
        *held = attribute.max(*held);
    }

    pub(in crate::shell) fn set_exported(&mut self, name: &str, is_exported: bool) {
        if let Some(binding) =
            self.state.variables.get(name).filter(|binding| binding.is_exported != is_exported)
        {
            let is_paid = self
                .budget
                .spend(binding.elements.iter().map(|value| value.text.len() / 8 + 1).sum());
            let binding = if is_paid {
                Binding::clone(&binding)
            } else {
                Binding::unknown(Uncertainty::Unfollowed)
            };
            self.state.variables.set(name, Binding { is_exported, ..binding });
        }
    }

    /// The variable that a builtin takes `word` to name. It evaluates any subscript in it.
    pub(in crate::shell) fn variable_named(&mut self, word: &Value, span: Span) -> Option<String> {
        let start = word.known_start();
        let name = match start.split_once('[') {
            Some((name, _)) => {
                self.evaluate_text(&word.after(name.len()), span);
                name
            }
            None if word.unknown.is_some() => {
                self.unknown(span, "the variable that it names is only known at run time");
                return None;
            }
            None => start,
        };
        is_name(name).then(|| name.to_owned())
    }
}
