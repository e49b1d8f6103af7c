use std::rc::Rc;

use crate::value::{Uncertainty, Value};

/// The name under which `$1`, `$2` and the rest are kept, as a list.
pub(in crate::shell) const POSITIONALS: &str = "@";

/// Keeps a copy of the table cheap. Further variables are unknown.
const MAX_VARIABLES: usize = 96;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::shell) struct Binding {
    /// One for a plain variable, and none once it is unset. One that splits stands for any number.
    pub elements: Vec<Value>,
    pub is_exported: bool,
    /// Whether it may be an array.
    pub is_list: bool,
    /// Whether it is sure to be an associative array, whose subscripts are not arithmetic.
    pub is_map: bool,
}

impl Binding {
    pub(in crate::shell) fn of(elements: Vec<Value>) -> Self {
        Self { elements, ..Self::default() }
    }

    pub(in crate::shell) fn unknown(uncertainty: Uncertainty) -> Self {
        Self::of(vec![Value::unknown("…", uncertainty).splitting(true)])
    }

    /// The uncertainty that covers every element.
    pub(in crate::shell) fn widened(&self) -> Uncertainty {
        self.elements.iter().map(Value::widened).max().unwrap_or(Uncertainty::Number)
    }

    fn joined(&self, other: &Self) -> Self {
        let is_same = self.elements == other.elements;
        let merged =
            if is_same { self.clone() } else { Self::unknown(self.widened().max(other.widened())) };
        Self {
            is_exported: self.is_exported && other.is_exported,
            is_list: self.is_list || other.is_list,
            is_map: self.is_map && other.is_map,
            ..merged
        }
    }
}

type Entry = (Rc<str>, Rc<Binding>);

/// The variables that the line has set.
#[derive(Clone, Default, PartialEq, Eq)]
pub(in crate::shell) struct Variables {
    /// Sorted by name.
    table: Option<Rc<Vec<Entry>>>,
    /// Whether the line has set some that are not in the table.
    has_overflowed: bool,
}

impl Variables {
    fn entries(&self) -> &[Entry] {
        self.table.as_deref().map_or(&[], Vec::as_slice)
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.entries().binary_search_by(|(entry, _)| (**entry).cmp(name))
    }

    /// `None` if the line has not set it.
    pub(in crate::shell) fn get(&self, name: &str) -> Option<Rc<Binding>> {
        match self.position(name) {
            Ok(index) => self.entries().get(index).map(|(_, binding)| binding.clone()),
            Err(_) => {
                self.has_overflowed.then(|| Rc::new(Binding::unknown(Uncertainty::Unfollowed)))
            }
        }
    }

    pub(in crate::shell) fn set(&mut self, name: &str, binding: impl Into<Rc<Binding>>) {
        let position = self.position(name);
        if position.is_err() && self.entries().len() >= MAX_VARIABLES {
            self.has_overflowed = true;
            return;
        }
        let table = Rc::make_mut(self.table.get_or_insert_default());
        match position {
            Ok(index) => {
                if let Some((_, old)) = table.get_mut(index) {
                    *old = binding.into();
                }
            }
            Err(index) => table.insert(index, (name.into(), binding.into())),
        }
    }

    /// Gives `name` back what `get` once gave.
    pub(in crate::shell) fn restore(&mut self, name: &str, binding: Option<Rc<Binding>>) {
        match (binding, self.position(name), &mut self.table) {
            (Some(binding), ..) => self.set(name, binding),
            (None, Ok(index), Some(table)) => drop(Rc::make_mut(table).remove(index)),
            (None, ..) => {}
        }
    }

    /// Notes that `name` may have what `get` once gave, or what it has now.
    pub(in crate::shell) fn maybe_restore(&mut self, name: &str, binding: Option<Rc<Binding>>) {
        let current = self.get(name);
        if current != binding {
            let or_inherited = |side: Option<Rc<Binding>>| {
                side.unwrap_or_else(|| Binding::unknown(Uncertainty::Inherited).into())
            };
            self.set(name, or_inherited(current).joined(&or_inherited(binding)));
        }
    }

    /// A join may look at every value.
    pub(super) fn join_cost(&self) -> usize {
        let values = self.entries().iter().flat_map(|(_, binding)| &binding.elements);
        values.map(|value| 1 + value.text.len() / 8).sum()
    }

    pub(super) fn join(&mut self, other: &Self) {
        let is_shared = self.table.as_ref().map(Rc::as_ptr) == other.table.as_ref().map(Rc::as_ptr);
        if !is_shared {
            let before = self.clone();
            // Most entries are shared, and stand at the same place in both tables.
            let is_in = |table: &Self, index: usize, binding: &Rc<Binding>, name: &Rc<str>| {
                table
                    .entries()
                    .get(index)
                    .is_some_and(|it| Rc::ptr_eq(&it.1, binding) && Rc::ptr_eq(&it.0, name))
            };
            for (index, (name, binding)) in before.entries().iter().enumerate() {
                if !is_in(other, index, binding, name) {
                    self.maybe_restore(name, other.get(name));
                }
            }
            for (index, (name, binding)) in other.entries().iter().enumerate() {
                if !is_in(&before, index, binding, name) && before.position(name).is_err() {
                    self.maybe_restore(name, Some(binding.clone()));
                }
            }
        }
        self.has_overflowed |= other.has_overflowed;
    }

    /// Keeps what another program is sure to be handed. It may or may not see the rest.
    pub(in crate::shell) fn keep_exported(&mut self) {
        self.widen(|binding| !binding.is_exported || binding.is_list);
    }

    pub(in crate::shell) fn widen(&mut self, is_widened: impl Fn(&Binding) -> bool) {
        for (_, binding) in self.table.iter_mut().flat_map(|table| Rc::make_mut(table).iter_mut()) {
            if is_widened(binding) {
                *binding = Binding::unknown(binding.widened().max(Uncertainty::Inherited)).into();
            }
        }
    }
}
