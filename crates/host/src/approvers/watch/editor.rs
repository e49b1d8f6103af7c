//! One line of text that a person types.

use askgate_core::escape_controls;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::rows::{clip, columns};

/// The text before the cursor, and after it.
#[derive(Default)]
pub(super) struct Editor {
    before: String,
    after: String,
}

impl Editor {
    pub(super) fn holding(text: &str) -> Self {
        let mut editor = Self::default();
        editor.insert(text);
        editor
    }

    pub(super) fn text(&self) -> String {
        [self.before.as_str(), &self.after].concat()
    }

    pub(super) fn insert(&mut self, text: &str) {
        self.before.push_str(&escape_controls(text));
    }

    pub(super) fn press(&mut self, key: KeyEvent) {
        let Self { before, after } = self;
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char(character), false) => self.insert(character.encode_utf8(&mut [0; 4])),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => {
                before.truncate(last_start(before))
            }
            (KeyCode::Delete, _) => drop(after.drain(..after.ceil_char_boundary(1))),
            (KeyCode::Left, _) => after.insert_str(0, &before.split_off(last_start(before))),
            (KeyCode::Right, _) => before.extend(after.drain(..after.ceil_char_boundary(1))),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                after.insert_str(0, &std::mem::take(before))
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => {
                before.push_str(&std::mem::take(after))
            }
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('k'), true) => after.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(before.trim_end().rfind(' ').map_or(0, |space| space + 1))
            }
            _ => {}
        }
    }

    /// What fits in `width` around the cursor, and the cursor's column.
    pub(super) fn window(&self, width: usize) -> (String, usize) {
        let mut used = 0;
        let fitting = self.before.char_indices().rev().take_while(|(_, character)| {
            used += columns(*character);
            used < width
        });
        let before =
            fitting.last().and_then(|(start, _)| self.before.get(start..)).unwrap_or_default();
        let column = before.chars().map(columns).sum();
        (format!("{before}{}", clip(&self.after, width.saturating_sub(column))), column)
    }
}

fn last_start(text: &str) -> usize {
    text.floor_char_boundary(text.len().saturating_sub(1))
}
