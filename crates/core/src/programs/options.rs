//! Looks an option up in a program's entry.

use super::lists::{each_name, is_listed, item_with};
use super::model::{Effect, Program};

/// The name in the table of effects that need no option.
const ALWAYS: &str = "*";

/// An option that an entry lists.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    /// All its names, parted by `|`.
    pub names: &'static str,
    /// One bit for each of the entry's rows that it stands in.
    rows: u64,
}

impl Program {
    pub(super) fn option(&self, name: &str) -> Option<Listed> {
        let mut listed = Listed { names: "", rows: 0 };
        for (row, (_, list)) in self.all_options().enumerate() {
            let Some(names) = item_with(list, name) else { continue };
            listed.rows |= 1 << row;
            // An option that has several effects is written in full once, and else by its first name.
            if !listed.names.contains('|') {
                listed.names = names;
            }
        }
        if listed.rows == 0 {
            return None;
        }
        if let Some(first) = each_name(listed.names).next().filter(|first| *first != name) {
            for (row, (_, list)) in self.all_options().enumerate() {
                listed.rows |= u64::from(is_listed(list, first)) << row;
            }
        }
        Some(listed)
    }

    pub(super) fn effects_of(&self, option: Listed) -> impl Iterator<Item = Effect> + use<> {
        let rows = self.all_options().enumerate();
        rows.filter(move |(row, _)| option.rows >> row & 1 == 1).map(|(_, (effect, _))| *effect)
    }

    /// The effects that it has whatever its options.
    pub(super) fn constant_effects(&self) -> impl Iterator<Item = Effect> + use<> {
        self.all_options().filter(|(_, list)| *list == ALWAYS).map(|(effect, _)| *effect)
    }
}
