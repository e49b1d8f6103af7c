//! Finds the files that the input of an unknown tool names.
//!
//! An MCP server calls its fields what it likes, so every string of the input is looked at. Two
//! things tell a file from prose: whether it is on the disk, and what its field is called.
//!
//! | The field's [`Role`] | A file that is there | One that is not |
//! |---|---|---|
//! | `Path`: `relative_path`, `files` | judged | judged |
//! | `Destination`: `output`, `target` | judged | judged if it is one word |
//! | `Unknown`: `source`, `name` | judged | judged if it is one word with a `/` |
//! | `Prose`: `title`, `query` | judged | not judged |
//!
//! A string must be the name as a whole, so a sentence that mentions a file names none. A guess
//! becomes an [`Operation::PossiblePath`], which only a rule that names the path restricts. So the
//! route `/api/users` is not taken for a file outside the project.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askgate_core::Operation;

use super::fields::Malformed;
use super::json::{self, Quoted, Token};
use super::paths::{of_file_url, resolve};
use super::{LONGEST_PATH, Operations, Site, check_count};

/// Each different string costs a look at the disk.
const MOST_STRINGS: usize = 100_000;
/// A longer name says nothing of its field, and would be read again for each item of a list.
const LONGEST_FIELD: usize = 200;
const DEEPEST_NESTING: usize = 10_000;
/// How many of the folders that an input names are tried as the start of its relative paths.
const MOST_BASES: usize = 4;

const PATH_WORDS: &[&str] = &[
    "cwd",
    "dir",
    "directories",
    "directory",
    "dirname",
    "dirpath",
    "dirs",
    "file",
    "filename",
    "filenames",
    "filepath",
    "filepaths",
    "files",
    "folder",
    "folders",
    "infile",
    "outdir",
    "outfile",
    "path",
    "pathname",
    "paths",
    "root",
    "workdir",
];
/// Before `path`, these make it a path through something other than the disk.
const OTHER_TREES: &[&str] = &[
    "api",
    "attribute",
    "class",
    "element",
    "field",
    "http",
    "import",
    "jmes",
    "json",
    "module",
    "name",
    "node",
    "property",
    "request",
    "route",
    "symbol",
    "url",
    "x",
];
const DESTINATION_WORDS: &[&str] = &["dest", "destination", "dst", "out", "output", "target"];
const PROSE_WORDS: &[&str] = &[
    "body",
    "branch",
    "code",
    "comment",
    "content",
    "contents",
    "description",
    "endpoint",
    "expression",
    "message",
    "pattern",
    "prompt",
    "q",
    "queries",
    "query",
    "regex",
    "route",
    "search",
    "selector",
    "sql",
    "str",
    "string",
    "subject",
    "summary",
    "symbol",
    "text",
    "title",
    "url",
];
/// Fields in which a proxy may pass another tool's input as JSON text.
const NESTED_INPUTS: &[&str] = &["args", "arguments", "input", "parameters", "params"];

/// What a field's name says of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Path,
    Destination,
    Unknown,
    Prose,
}

impl Role {
    /// The last word of a name says what it holds, but for one such as `files_to_read`.
    fn of(field: &str) -> Self {
        let mut words = words(field);
        let is_preposition = |word: &String| ["for", "in", "of", "on", "to"].contains(&&**word);
        if let Some(at @ 1..) = words.iter().position(is_preposition) {
            words.truncate(at);
        }
        let mut words = words.iter().rev().map(String::as_str);
        let (last, before) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        match last {
            "path" | "paths" if OTHER_TREES.contains(&before) => Self::Prose,
            "name" | "names" | "list" if PATH_WORDS.contains(&before) => Self::Path,
            _ if PATH_WORDS.contains(&last) => Self::Path,
            _ if DESTINATION_WORDS.contains(&last) => Self::Destination,
            _ if PROSE_WORDS.contains(&last) => Self::Prose,
            _ => Self::Unknown,
        }
    }
}

/// The words of `filePath`, `file_path` or `FILE-PATH2`, in lower case.
fn words(field: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in field.chars() {
        if follows_lower_case && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_ascii_lowercase();
        spaced.push(if character.is_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The paths that `input`, which is valid JSON, names or may name.
pub(super) fn operations(input: &str, site: Site<'_>) -> Operations {
    let mut search =
        Search { site, found: Vec::new(), strings: 0, bases: Vec::new(), relative: Vec::new() };
    search.walk(input, true)?;
    // In `{"directory": "config", "file": "secrets.yml"}`, neither string is the file.
    let (bases, names) = (search.bases.clone(), std::mem::take(&mut search.relative));
    for base in bases {
        for name in &names {
            let path = format!("{base}/{name}");
            if Path::new(&path).is_file() {
                search.add_path(&path)?;
            }
        }
    }
    Ok(search.found)
}

struct Search<'a> {
    site: Site<'a>,
    found: Vec<Operation>,
    strings: usize,
    /// The folders that the input names.
    bases: Vec<String>,
    /// The strings that could be paths from one of those.
    relative: Vec<String>,
}

impl Search<'_> {
    fn walk(&mut self, input: &str, is_outermost: bool) -> Result<(), Malformed> {
        let mut seen = HashSet::new();
        // The items of a list belong to the field that holds the list.
        let (mut field, mut enclosing) = (Quoted::default(), Vec::new());
        for token in json::tokens(input) {
            match token {
                Token::Open if enclosing.len() == DEEPEST_NESTING => {
                    return Err(Malformed::past_limit(DEEPEST_NESTING, "levels of nesting"));
                }
                Token::Open => enclosing.push(field),
                Token::Close => field = enclosing.pop().unwrap_or_default(),
                Token::Key(key) => {
                    field = if key.len() <= LONGEST_FIELD { key } else { Quoted::default() };
                    // As in `{"files": {"src/a.rs": "its content"}}`.
                    let parent = enclosing.last().copied().unwrap_or_default();
                    if key.text().contains(['.', '/']) && seen.insert((parent, key)) {
                        self.consider(Role::of(&parent.text()), &key.text())?;
                    }
                }
                Token::String(value) if seen.insert((field, value)) => {
                    let (field, value) = (field.text(), value.text());
                    if is_outermost && NESTED_INPUTS.contains(&&*field) && is_json_object(&value) {
                        self.walk(&value, false)?;
                    }
                    self.consider(Role::of(&field), &value)?;
                }
                Token::String(_) | Token::Comma => {}
            }
        }
        Ok(())
    }

    fn consider(&mut self, role: Role, value: &str) -> Result<(), Malformed> {
        self.strings += 1;
        if self.strings > MOST_STRINGS {
            return Err(Malformed::past_limit(MOST_STRINGS, "different strings"));
        }
        let trimmed = value.trim();
        if trimmed.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("file:/")) {
            return self.consider_url(role, trimmed);
        }
        if trimmed != value && self.add_if_there(role, value)? {
            return Ok(());
        }
        self.consider_name(role, trimmed)
    }

    fn consider_url(&mut self, role: Role, url: &str) -> Result<(), Malformed> {
        let is_sentence = role == Role::Prose && url.contains(char::is_whitespace);
        match of_file_url(url) {
            Some(path) if is_sentence => self.consider_name(role, &path),
            Some(path) => self.add_path(&path),
            // Many tools only cut the scheme off, and so open `file://.env`.
            None => self.consider_name(role, url.get("file://".len()..).unwrap_or_default()),
        }
    }

    fn consider_name(&mut self, role: Role, name: &str) -> Result<(), Malformed> {
        if role != Role::Prose && name.len() <= LONGEST_PATH && !name.starts_with(['/', '~']) {
            self.relative.push(name.to_owned());
        }
        if self.add_if_there(role, name)? || name.contains(['\n', '\0']) || name.contains("://") {
            return Ok(());
        }
        let is_one_word = !name.contains(char::is_whitespace);
        let could_be_path = match role {
            Role::Path => true,
            Role::Destination => is_one_word || name.starts_with(['/', '~']),
            Role::Unknown => is_one_word && name.contains('/'),
            Role::Prose => false,
        };
        if !could_be_path {
            return Ok(());
        }
        let Some(path) = self.resolve(name) else { return Ok(()) };
        // A route or a JSON pointer starts like an absolute path, but with no real folder.
        let top = Path::new(&path).components().take(2).collect::<PathBuf>();
        let is_in_a_folder = Path::new(&path).parent().is_some_and(Path::is_dir);
        let is_certain = match role {
            _ if !top.is_dir() => false,
            Role::Path => true,
            Role::Destination => name.contains('/'),
            _ => is_in_a_folder || name.starts_with("~/"),
        };
        if is_certain { self.add_path(name) } else { self.add_possible_path(path) }
    }

    /// Adds `name` if something on the disk has that name, and says whether it has.
    fn add_if_there(&mut self, role: Role, name: &str) -> Result<bool, Malformed> {
        let Some(path) = self.resolve(name) else { return Ok(false) };
        // The system takes `..` after a link somewhere else than the text does.
        let is_there = Path::new(&path).symlink_metadata().is_ok()
            || name.contains("..") && Path::new(self.site.cwd).join(name).exists();
        if !is_there {
            return Ok(false);
        }
        if !Path::new(&path).is_dir() {
            self.add_path(name)?;
            return Ok(true);
        }
        if role != Role::Prose && self.bases.len() < MOST_BASES {
            self.bases.push(path.clone());
        }
        // Plain words and signs, such as `test` and `/`, are the names of folders too.
        let is_spelled_as_path = name.contains('/') && name.contains(char::is_alphanumeric);
        match role {
            Role::Prose => {}
            Role::Unknown if !is_spelled_as_path => self.add_possible_path(path)?,
            _ => self.add_path(name)?,
        }
        Ok(true)
    }

    /// `None` if no file could have that name.
    fn resolve(&self, name: &str) -> Option<String> {
        let could_shrink = || name.contains("./") || name.contains("//");
        if name.is_empty() || name.len() > LONGEST_PATH && !could_shrink() {
            return None;
        }
        let path = resolve(&self.site.workspace.home, self.site.cwd, name).ok()?;
        if path.len() > LONGEST_PATH { None } else { Some(path) }
    }

    fn add_path(&mut self, name: &str) -> Result<(), Malformed> {
        self.found.extend(self.site.paths([name.into()])?);
        check_count(&self.found)
    }

    fn add_possible_path(&mut self, path: String) -> Result<(), Malformed> {
        self.found.push(Operation::PossiblePath { path });
        check_count(&self.found)
    }
}

fn is_json_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fields_role_is_read_from_its_words() {
        for (role, fields) in [
            (Role::Path, "relative_path filePath FILE_NAME path2 files_to_read out-dir fileList"),
            (Role::Destination, "destination Output link_target"),
            (Role::Unknown, "profile file_id source xpath name to"),
            (Role::Prose, "file_content jsonPath name_path searchQuery text_to_file"),
        ] {
            for field in fields.split(' ') {
                assert_eq!(Role::of(field), role, "{field}");
            }
        }
    }
}
