//! Finds a denied file's lines among the results of a search.
//!
//! A message about such a file starts the same way, as `.env:3: no such command` does. So a line
//! counts only if what follows the name really stands in the file.

use memchr::memchr2_iter;

use super::{KnownSecrets, Scope};
use crate::path::{file_name, join};
use crate::{Entry, normalize_path};

const LONGEST_NAME: usize = 512;
/// A tool cuts a long line short, so only its start is compared.
const COMPARED: usize = 40;

#[derive(Default)]
pub(super) struct Searches {
    /// The last line that had no number, which may name the file of those that follow.
    heading: Vec<u8>,
    /// The last name that was looked up, and the denied file that it leads to.
    last: (Vec<u8>, Option<String>),
}

/// What a name is looked up in.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub scope: Scope<'a>,
    pub known: &'a KnownSecrets,
    pub folder: &'a str,
    /// Whether a rule of the user's could deny a file of any name.
    pub has_own_denies: bool,
}

impl Searches {
    /// `line` has no colours and no line break.
    pub(super) fn is_denied(&mut self, line: &[u8], lookup: Lookup<'_>) -> bool {
        let start = line.get(..LONGEST_NAME).unwrap_or(line);
        for at in memchr2_iter(b':', b'-', start) {
            let (name, rest) = line.split_at(at);
            let (is_match, text) = (rest.starts_with(b":"), rest.get(1..).unwrap_or_default());
            let could_be_any = lookup.has_own_denies && (is_match || after_number(text).is_some());
            if (could_be_any || lookup.has_name_of_secret(name)) && self.shows(name, text, lookup) {
                return true;
            }
            if is_match {
                break;
            }
        }
        // As in `3:text`, `L3: text` and `  Line 3: text`.
        let text = line.trim_ascii_start();
        let text = text.strip_prefix(b"Line ").or(text.strip_prefix(b"L")).unwrap_or(text);
        if after_number(text).is_none() {
            if line != b"--" {
                start.clone_into(&mut self.heading);
            }
            return false;
        }
        let heading = std::mem::take(&mut self.heading);
        let name = heading.strip_prefix(b"File: ").unwrap_or(&heading);
        let name = name.strip_suffix(b":").unwrap_or(name);
        let is_denied = (lookup.has_own_denies || lookup.has_name_of_secret(name))
            && self.shows(name, text, lookup);
        self.heading = heading;
        is_denied
    }

    /// Whether `text` is from a denied file that is spelt `name`.
    fn shows(&mut self, name: &[u8], text: &[u8], lookup: Lookup<'_>) -> bool {
        if self.last.0 != name {
            self.last = (name.to_vec(), lookup.denied_file(&String::from_utf8_lossy(name)));
        }
        let Some(file) = &self.last.1 else { return false };
        // A line's number, and perhaps a column's.
        let text = after_number(text).map_or(text, |rest| after_number(rest).unwrap_or(rest));
        let text = String::from_utf8_lossy(text.trim_ascii());
        let text = text.get(..text.floor_char_boundary(COMPARED)).unwrap_or_default();
        let is_count = text.bytes().all(|byte| byte.is_ascii_digit());
        !is_count && lookup.scope.resolver.disk().text(file).is_none_or(|it| it.contains(text))
    }
}

impl Lookup<'_> {
    fn has_name_of_secret(self, name: &[u8]) -> bool {
        let last = name.last();
        let mut files = self.known.denied_files().iter();
        files.any(|file| {
            file.as_bytes().last() == last && name.ends_with(file_name(file).as_bytes())
        })
    }

    fn denied_file(self, name: &str) -> Option<String> {
        let disk = self.scope.resolver.disk();
        // Endless output must not fill the memory with names.
        disk.forget_files();
        let name = name.trim_start_matches("./");
        let near = [self.folder, disk.top()].map(|folder| normalize_path(folder, name));
        let mut existing = near.into_iter().filter(|path| disk.resolve(path).entry == Entry::File);
        match existing.next() {
            Some(path) => self.scope.denies(&path).then_some(path),
            // The search ran in another folder.
            None => {
                self.known.denied_files().iter().find(|it| it.ends_with(&join("", name))).cloned()
            }
        }
    }
}

/// What follows `12:` or `12-`.
fn after_number(text: &[u8]) -> Option<&[u8]> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (mark, rest) = text.get(digits..)?.split_first()?;
    (digits > 0 && matches!(mark, b':' | b'-')).then_some(rest)
}
