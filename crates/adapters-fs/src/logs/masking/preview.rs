//! Masks the preview of a tool's input. It is most often JSON, and was cut to fit a prompt.

use super::{CONTENT, MASK, Masker};
use askgate_core::secrecy::{Secrecy, words};

/// A field whose name has one of these words holds what a file could be given.
#[rustfmt::skip]
const CONTENT_WORDS: &[&str] = &[
    "base", "blob", "body", "bytes", "cells", "changes", "code", "content", "contents", "data",
    "diff", "edits", "lines", "new", "old", "patch", "repl", "replacement", "source", "text",
];
/// A field whose name ends in one of these says where, and not what.
#[rustfmt::skip]
const PLACE_WORDS: &[&str] = &[
    "branch", "destination", "dir", "directory", "file", "filename", "filepath", "folder", "id",
    "name", "owner", "path", "paths", "repo", "uri", "url",
];
/// A tool whose name has one of these words may write a file.
const WRITING_WORDS: &[&str] =
    &["append", "edit", "file", "files", "insert", "patch", "replace", "save", "upload", "write"];

impl Masker {
    /// Masks the first line of `preview`. Later lines quote what a file is to hold. Of a tool that
    /// `writes` a file, or whose name says that it may, only the fields that name a place are kept.
    pub(in crate::logs) fn preview(&mut self, preview: &str, tool: &str, writes: bool) -> String {
        let line = preview.lines().next().unwrap_or_default();
        let starts = ["{\"", "[\"", "[{"].into_iter().filter_map(|start| line.find(start));
        let start = if line.starts_with(['"', '{']) { Some(0) } else { starts.min() };
        let (prose, json) = line.split_at(start.unwrap_or(line.len()));
        let writes = writes || words(tool).iter().any(|word| WRITING_WORDS.contains(&&**word));
        self.quotation(prose).into_owned() + &self.json(json, writes)
    }

    /// Goes through `rest` token by token, since JSON that was cut does not parse.
    fn json(&mut self, mut rest: &str, writes: bool) -> String {
        let mut shown = String::new();
        // What stands for the values of each open map or list, if they are hidden.
        let mut enclosing: Vec<Option<&str>> = Vec::new();
        let (mut key, mut previous) = (String::new(), String::new());
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest));
            rest = after;
            let inherited = enclosing.last().copied().flatten();
            match token {
                "{" | "[" => enclosing.push(inherited.or_else(|| stand_in(&key))),
                "}" | "]" => drop(enclosing.pop()),
                _ => {}
            }
            if token.starts_with(is_punctuation) {
                shown += token;
                continue;
            }
            let is_text = token.starts_with('"');
            let text =
                if is_text { serde_json::from_str(token).ok() } else { Some(token.to_owned()) };
            // A text that was cut may have lost the sign of a secret in it.
            let Some(text) = text.filter(|text: &String| !text.ends_with('…')) else {
                shown += if is_text { "\"…\"" } else { "…" };
                continue;
            };
            let is_key = rest.trim_start().starts_with(':');
            // As in `["--token", "x"]` and `{"name": "API_KEY", "value": "x"}`.
            let is_named = !previous.contains([' ', '/', '='])
                && (previous.starts_with('-') || key == "value")
                && Secrecy::of(&previous).is_some_and(|it| it.holds_for(&text));
            let is_secret = is_named || Secrecy::of(&key).is_some_and(|it| it.holds_for(&text));
            let is_content = is_text && (text.contains('\n') || writes && !names_place(&key));
            let masked = match inherited.or_else(|| stand_in(&key)) {
                _ if is_key => self.quotation(&text).into_owned(),
                _ if is_secret || inherited == Some(MASK) => {
                    self.remembered.add(&text, true);
                    MASK.to_owned()
                }
                Some(CONTENT) if is_text && !names_place(&key) => CONTENT.to_owned(),
                _ if is_content => CONTENT.to_owned(),
                _ => self.quotation(&text).into_owned(),
            };
            shown +=
                &if masked == text { token.into() } else { serde_json::json!(masked).to_string() };
            *if is_key { &mut key } else { &mut previous } = text;
            key.truncate(key.floor_char_boundary(LONGEST_KEY));
        }
        shown
    }
}

/// Each value is held against its key, so a longer key would make a list take quadratic time.
const LONGEST_KEY: usize = 100;

/// What stands for every value under `key`, if all are hidden.
fn stand_in(key: &str) -> Option<&'static str> {
    let words = words(key);
    if Secrecy::of(key) == Some(Secrecy::Certain) || words == ["auth"] || words == ["cookies"] {
        Some(MASK)
    } else if words.iter().any(|word| CONTENT_WORDS.contains(&&**word)) {
        Some(CONTENT)
    } else {
        None
    }
}

fn names_place(key: &str) -> bool {
    words(key).last().is_some_and(|word| PLACE_WORDS.contains(&&**word))
}

fn is_punctuation(character: char) -> bool {
    "{}[]:, ".contains(character)
}

/// The length of the text, punctuation mark or other word that `json` starts with.
fn token_length(json: &str) -> usize {
    if json.starts_with(is_punctuation) {
        return 1;
    }
    if !json.starts_with('"') {
        return json.find(|it| it == '"' || is_punctuation(it)).unwrap_or(json.len());
    }
    let mut bytes = json.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => return at + 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    json.len()
}
