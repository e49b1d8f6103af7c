use std::cell::Cell;
use std::rc::Rc;

use crate::shell::source::Source;
use crate::shell::syntax::ast::Command;

/// Keeps a copy of the table cheap.
const MAX_DEFINITIONS: usize = 96;

pub(in crate::shell) struct Definition {
    pub name: String,
    pub body: Rc<Command>,
    pub source: Source,
    pub was_called: Cell<bool>,
    pub is_running: Cell<bool>,
}

#[derive(Clone)]
struct Entry {
    definition: Rc<Definition>,
    /// Whether the name is a function on every route.
    is_certain: bool,
    is_exported: bool,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.has_body_of(other)
            && self.is_certain == other.is_certain
            && self.is_exported == other.is_exported
    }
}

impl Entry {
    fn has_body_of(&self, other: &Self) -> bool {
        let (own, other) = (&self.definition, &other.definition);
        // Text that `eval` is given is parsed anew on each pass of a loop.
        Rc::ptr_eq(own, other)
            || own.name == other.name
                && own.source.slice(own.body.span) == other.source.slice(other.body.span)
    }
}

/// The functions that the line may have defined. A name has several entries if routes define it
/// differently.
#[derive(Clone, Default, PartialEq)]
pub(in crate::shell) struct Functions {
    table: Option<Rc<Vec<Entry>>>,
    /// Whether a join dropped some for being too many.
    pub has_overflowed: bool,
}

impl Functions {
    fn entries(&self) -> &[Entry] {
        self.table.as_deref().map_or(&[], Vec::as_slice)
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.entries().iter().filter(move |entry| entry.definition.name == name)
    }

    /// Every body that `name` could have.
    pub(in crate::shell) fn bodies(&self, name: &str) -> Vec<Rc<Definition>> {
        self.named(name).map(|entry| entry.definition.clone()).collect()
    }

    pub(in crate::shell) fn is_certain(&self, name: &str) -> bool {
        self.named(name).any(|entry| entry.is_certain)
    }

    /// Whether there was room for it.
    pub(in crate::shell) fn define(&mut self, definition: Rc<Definition>, replaces: bool) -> bool {
        let has_room = self.entries().len() < MAX_DEFINITIONS;
        if has_room {
            let entries = Rc::make_mut(self.table.get_or_insert_default());
            entries.retain(|entry| !replaces || entry.definition.name != definition.name);
            entries.push(Entry { definition, is_certain: true, is_exported: false });
        }
        has_room
    }

    fn update(&mut self, change: impl Fn(&mut Entry)) {
        self.table.iter_mut().flat_map(|entries| Rc::make_mut(entries).iter_mut()).for_each(change);
    }

    /// Notes that `name` may have been unset.
    pub(in crate::shell) fn uncertainty(&mut self, name: &str) {
        self.update(|entry| entry.is_certain &= entry.definition.name != name);
    }

    pub(in crate::shell) fn set_exported(&mut self, name: &str, is_exported: bool) {
        self.update(|entry| {
            entry.is_exported =
                if entry.definition.name == name { is_exported } else { entry.is_exported }
        });
    }

    /// Keeps as certain only those that a child shell is handed, which are none unless
    /// `takes_exports`.
    pub(in crate::shell) fn keep_exported(&mut self, takes_exports: bool) {
        self.update(|entry| entry.is_certain &= takes_exports && entry.is_exported);
    }

    /// A join compares each with each.
    pub(super) fn join_cost(&self) -> usize {
        self.entries().len().pow(2)
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.has_overflowed |= other.has_overflowed;
        if self.has_overflowed {
            // Any name may be a function by now, so none is sure to be one of these.
            self.update(|entry| entry.is_certain = false);
            return;
        }
        if self.table.as_ref().map(Rc::as_ptr) == other.table.as_ref().map(Rc::as_ptr) {
            return;
        }
        let is_new = |entry: &&Entry| !self.entries().iter().any(|own| own.has_body_of(entry));
        let joined =
            self.entries().iter().chain(other.entries().iter().filter(is_new)).map(|entry| {
                let name = &entry.definition.name;
                Entry {
                    definition: entry.definition.clone(),
                    is_certain: self.is_certain(name) && other.is_certain(name),
                    is_exported: self
                        .named(name)
                        .chain(other.named(name))
                        .all(|entry| entry.is_exported),
                }
            });
        let joined: Vec<Entry> = joined.collect();
        self.has_overflowed = joined.len() > MAX_DEFINITIONS;
        self.table = Some(Rc::new(joined));
    }
}
