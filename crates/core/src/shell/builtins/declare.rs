//! `declare`, its kin, and `unset`.

use crate::shell::analysis::Analysis;
use crate::shell::effects::Attribute;
use crate::shell::expand::EVALUATED_AGAIN;
use crate::shell::state::Binding;
use crate::value::{Field, Origin, Uncertainty, Value};

/// The option letters that were turned on and off, and the operands after them.
fn split_options(arguments: &[Field]) -> (String, String, &[Field]) {
    let (mut on, mut off) = (String::new(), String::new());
    let mut operands = arguments;
    while let Some((first, rest)) = operands.split_first() {
        match first.value.as_known().and_then(|text| text.split_at_checked(1)) {
            Some(("-", "-")) => return (on, off, rest),
            Some(("-", letters)) => add_letters(&mut on, letters),
            Some(("+", letters)) => add_letters(&mut off, letters),
            _ => break,
        }
        operands = rest;
    }
    (on, off, operands)
}

/// Keeps `known` short, since it is searched for each operand. No option is outside ASCII.
fn add_letters(known: &mut String, letters: &str) {
    for letter in letters.chars().map(|letter| if letter.is_ascii() { letter } else { '?' }) {
        if !known.contains(letter) {
            known.push(letter);
        }
    }
}

impl Analysis<'_> {
    pub(super) fn declare(&mut self, builtin: &str, arguments: &[Field]) {
        let (mut on, mut off, operands) = split_options(arguments);
        match builtin {
            "export" if on.contains('n') => (on, off) = (on.replace('n', ""), "x".to_owned()),
            "export" => on.push('x'),
            "readonly" => on.push('r'),
            _ => {}
        }
        let is_local =
            !matches!(builtin, "export" | "readonly") && !on.contains('g') && self.is_in_function();
        // With any other option, or as `local` outside a function, it may assign nothing.
        let is_sure =
            on.chars().all(|letter| "aAirx".contains(letter)) && (builtin != "local" || is_local);
        for operand in operands {
            if on.contains(['f', 'F']) {
                self.declare_function(&operand.value.text, &on, &off);
            } else if is_sure {
                self.declare_variable(operand, &on, &off, is_local);
            } else {
                self.maybe(|this| this.declare_variable(operand, &on, &off, is_local));
            }
        }
    }

    fn declare_function(&mut self, name: &str, on: &str, off: &str) {
        if on.contains('x') || off.contains('x') {
            self.state.functions.set_exported(name, on.contains('x'));
        }
        if on.contains('r') {
            self.add_attribute(name, Attribute::ReadOnly);
        }
    }

    fn declare_variable(&mut self, operand: &Field, on: &str, off: &str, is_local: bool) {
        let Field { value: word, span, origin } = operand;
        let start = word.known_start();
        let equals = match start.find(['=', '[']) {
            Some(open) if start.get(open..).is_some_and(|rest| rest.starts_with('[')) => start
                .rfind("]=")
                .map(|close| close + 1)
                .or_else(|| start.rfind("]+=").map(|close| close + 2)),
            found => found,
        };
        let target = equals.and_then(|end| start.get(..end));
        let appends = target.is_some_and(|target| target.ends_with('+'));
        let target = target
            .map_or_else(|| word.clone(), |target| Value::known(target.trim_end_matches('+')));
        let Some(name) = self.variable_named(&target, *span) else { return };
        if on.contains('n') || word.splits() {
            self.unknown(*span, "it could make one variable's name stand for another");
        }
        if is_local {
            self.make_local(&name);
            // Under some options a local variable starts with the outer one's value.
            self.state.variables.maybe_restore(&name, Some(Binding::default().into()));
        }
        for (letters, attribute) in [("i", Attribute::Integer), ("luc", Attribute::Recased)] {
            if on.contains(|letter| letters.contains(letter)) {
                self.add_attribute(&name, attribute);
            }
        }
        let was_list = self.state.variables.get(&name).is_some_and(|binding| binding.is_list);
        match (origin, equals.map(|equals| word.after(equals + 1))) {
            (Origin::Array(elements), _) => {
                self.assign_list(&name, elements.clone(), appends, *span)
            }
            (_, Some(value)) => {
                // Given to an array, `( … )` is parsed anew, however it was quoted.
                let could_be_list = value.text.starts_with('(')
                    || value.known_start().is_empty() && value.uncertainty >= Uncertainty::Any;
                if could_be_list && (on.contains(['a', 'A']) || was_list && !is_local) {
                    self.unknown(*span, EVALUATED_AGAIN);
                }
                match (target.text == name, appends) {
                    (true, false) if is_local => {
                        self.assign(&name, Binding::of(vec![value]), *span)
                    }
                    (true, false) => self.assign_scalar(&name, value, *span),
                    (true, true) => self.append_scalar(&name, &value, *span),
                    (false, _) => self.assign_element(&name, &value, *span),
                }
            }
            (_, None) if is_local => self.note_unset(&name, *span),
            (_, None) => {}
        }
        if on.contains(['a', 'A']) {
            let binding = Binding::clone(&self.binding(&name));
            let is_map = on.contains('A') && !was_list || binding.is_map;
            self.state.variables.set(&name, Binding { is_list: true, is_map, ..binding });
        }
        if on.contains('x') || off.contains('x') {
            self.set_exported(&name, on.contains('x'));
        }
        if on.contains('r') {
            self.add_attribute(&name, Attribute::ReadOnly);
        }
    }

    pub(super) fn unset(&mut self, arguments: &[Field]) {
        let (on, _, operands) = split_options(arguments);
        for Field { value, span, .. } in operands {
            if !on.contains('v') {
                self.state.functions.uncertainty(&value.text);
            }
            if on.contains('f') && value.unknown.is_none() {
                continue;
            }
            let Some(name) = self.variable_named(value, *span) else { continue };
            self.note_unset(&name, *span);
            if self.is_in_function() {
                // It may uncover a caller's variable.
                self.state.variables.set(&name, Binding::unknown(Uncertainty::Any));
            } else if name != value.text
                || self.attributes.contains_key(&name)
                || on.contains(|letter| letter != 'v')
            {
                self.state.variables.maybe_restore(&name, Some(Binding::default().into()));
            } else {
                self.state.variables.set(&name, Binding::default());
            }
        }
    }
}
