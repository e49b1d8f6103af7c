//! Code that an interpreter is given. It is not followed, but its strings are looked at.

use super::paths::starts_like_path;
use crate::access::Certainty;
use crate::path::join;
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::shell::flow::Input;
use crate::value::{Uncertainty, Value};
use crate::{AccessKind, Direction, PathAccess, Span};

const LONGEST_NAME: usize = 1024;
/// The functions whose first argument is a line for a shell.
const SHELL_CALLS: [&str; 7] = [
    "system(",
    "popen(",
    "execSync(",
    "shell_exec(",
    "getoutput(",
    "check_output(",
    "subprocess.run(",
];

impl Analysis<'_> {
    pub(super) fn record_input_as_code(&mut self) {
        if let Input::Text(code) = self.frame.input.clone() {
            self.record_code(&code.value, code.span);
        } else if let Some((code, span)) = self.last_data.take_if(|_| self.frame.piped.is_some()) {
            self.record_code(&code, span);
        }
    }

    /// Any string in `code` could be a file that it opens.
    pub(super) fn record_code(&mut self, code: &Value, span: Span) {
        if code.uncertainty == Uncertainty::Unfollowed {
            self.unknown(span, "part of its code is put together in a way that is not followed");
        }
        let text = code.text.as_str();
        let mut seen = foldhash::HashSet::default();
        // Splitting at every quote takes code for a string at worst, and misses no string.
        for string in text.split(['"', '\'', '`']).map(|it| it.trim_end_matches('\\')) {
            let is_phrase = string.contains(char::is_whitespace);
            for word in string.split_whitespace() {
                let is_name = word.len() <= LONGEST_NAME
                    && !word.contains(['(', ')', '=', '<', '>', ';', '*']);
                if is_name && word.contains(char::is_alphabetic) && seen.insert((word, is_phrase)) {
                    self.record_string(word, is_phrase, span);
                }
            }
        }
        for line in
            SHELL_CALLS.iter().flat_map(|call| text.split(call).skip(1)).filter_map(sole_string)
        {
            self.run_handed_text(&Value::known(line), span);
        }
    }

    /// A word among others, or one that reads as a name in code, counts only if the file is there.
    fn record_string(&mut self, word: &str, is_in_phrase: bool, span: Span) {
        if is_in_phrase && !word.contains(['.', '/', '_']) {
            return;
        }
        let in_home = word.strip_prefix("~/").map(|rest| join(&self.disk.workspace().home, rest));
        let word = in_home.as_deref().unwrap_or(word);
        let is_surely_path =
            starts_like_path(word) || word.starts_with('.') || word.starts_with("id_");
        for (index, base) in self.state.folders.current.candidates.clone().iter().enumerate() {
            if index > 0 && !self.afford(path_cost(word.len()), span) {
                return;
            }
            if let Some((path, exists)) = PathAccess::locate(self.disk, base, word, Direction::Read)
                && (exists || is_surely_path && !is_in_phrase)
            {
                self.found(
                    AccessKind::Path(PathAccess { certainty: Certainty::Indirect, ..path }),
                    span,
                );
            }
        }
    }
}

/// The string that `arguments` starts with, if it is a whole argument and has no escape.
fn sole_string(arguments: &str) -> Option<&str> {
    let quote = arguments.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let (text, after) = arguments.get(1..)?.split_once(quote)?;
    let is_whole = after.trim_start().starts_with([')', ',']);
    if is_whole && !text.is_empty() && !text.contains(['\\', '\n', '{']) {
        Some(text)
    } else {
        None
    }
}
