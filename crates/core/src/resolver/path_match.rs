//! Whether a rule's pattern matches a path.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::path::{Disk, below, is_within, parent};
use crate::policy::{wildcard_match, words_match};
use crate::{Pattern, Rule};

/// An absolute, normal path in the forms that patterns are written in.
pub(super) struct PathForms<'a> {
    disk: &'a Disk,
    exact: Forms<'a>,
    lowercase: OnceCell<Forms<'a>>,
}

struct Forms<'a> {
    absolute: Cow<'a, str>,
    /// The length of the end of `absolute` that is relative to the project.
    in_project: Option<usize>,
    is_lowercase: bool,
}

impl<'a> PathForms<'a> {
    pub(super) fn new(disk: &'a Disk, absolute: &'a str) -> Self {
        Self { disk, exact: Forms::new(disk, absolute, false), lowercase: OnceCell::new() }
    }

    pub(super) fn is_in_project(&self) -> bool {
        self.exact.in_project.is_some()
    }

    pub(super) fn match_rule(&self, rule: &Rule) -> bool {
        self.match_pattern(&rule.pattern, rule.action.restricts())
    }

    /// A pattern that `restricts` is followed through any link, and ignores case where the disk
    /// does.
    pub(super) fn match_pattern(&self, pattern: &Pattern, restricts: bool) -> bool {
        let forms = if restricts && self.disk.workspace().ignores_case {
            self.lowercase
                .get_or_init(|| Forms::new(self.disk, &self.exact.absolute, true).into_owned())
        } else {
            &self.exact
        };
        let text = pattern.as_str();
        let (start, rest) = match pattern.below_home() {
            Some(rest) => (self.disk.workspace().home.as_str(), rest),
            None if text.starts_with('/') => ("", text),
            None => return forms.match_relative(&forms.cased(text), self.disk.project()),
        };
        if forms.match_below(start, rest) {
            return true;
        }
        let (literal, wild) = pattern.split_literal();
        let folder_length = if wild.is_empty() {
            literal.trim_end_matches('/').len()
        } else {
            literal.rfind('/').unwrap_or(0)
        };
        let (folder, tail) = text.split_at(folder_length);
        let resolved = match pattern.below_home().filter(|_| !folder.starts_with('~')) {
            Some(rest) => {
                self.disk.landmark(&format!("~{}", rest.strip_suffix(tail).unwrap_or(rest)))
            }
            None => self.disk.landmark(folder),
        };
        (restricts || !resolved.through_project_link) && forms.match_below(&resolved.target, tail)
    }
}

impl<'a> Forms<'a> {
    fn new(disk: &Disk, absolute: &'a str, is_lowercase: bool) -> Self {
        let mut forms = Self { absolute: absolute.into(), in_project: None, is_lowercase };
        forms.absolute = forms.cased(absolute);
        let names = [disk.project(), &disk.workspace().project];
        forms.in_project = names
            .into_iter()
            .find_map(|name| below(&forms.cased(name), &forms.absolute).map(str::len));
        forms
    }

    fn into_owned(self) -> Forms<'static> {
        Forms { absolute: self.absolute.into_owned().into(), ..self }
    }

    fn cased<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.is_lowercase { text.to_lowercase().into() } else { text.into() }
    }

    /// Matches the literal `folder` followed by `pattern`.
    fn match_below(&self, folder: &str, pattern: &str) -> bool {
        let rest = self.absolute.strip_prefix(self.cased(folder).trim_end_matches('/'));
        rest.is_some_and(|rest| path_match(&self.cased(pattern), rest))
    }

    fn match_relative(&self, pattern: &str, project: &str) -> bool {
        let relative =
            self.in_project.and_then(|length| self.absolute.get(self.absolute.len() - length..));
        if let Some(pattern) = pattern.strip_prefix("./").or((pattern == ".").then_some("")) {
            return relative.is_some_and(|relative| path_match(pattern, relative));
        }
        // Only a pattern that itself climbs out is tried on `../`, or `.*` would match all that is
        // outside.
        if pattern.starts_with("..") && relative.is_none() {
            return path_match(pattern, &climbing(&self.cased(project), &self.absolute));
        }
        // A leading `*` takes in the project's folder, so the relative form adds nothing.
        if pattern.starts_with('*') {
            let end = pattern.bytes().last().filter(|end| !matches!(end, b'*' | b'?' | b'/'));
            return end.is_none_or(|end| self.absolute.as_bytes().ends_with(&[end]))
                && path_match(pattern, &self.absolute);
        }
        path_match(pattern, &self.absolute)
            || relative.is_some_and(|relative| path_match(pattern, relative))
    }
}

/// `dir/*` and `dir/` also match `dir`.
fn path_match(pattern: &str, path: &str) -> bool {
    words_match(pattern, path)
        || pattern
            .trim_end_matches('*')
            .strip_suffix('/')
            .is_some_and(|stem| wildcard_match(stem, path))
}

/// `path` as seen from `folder`, which it is outside of.
fn climbing(mut folder: &str, path: &str) -> String {
    let mut relative = String::new();
    while !is_within(folder, path) && folder != "/" {
        folder = parent(folder);
        relative.push_str("../");
    }
    relative.push_str(below(folder, path).unwrap_or(path));
    relative.trim_end_matches('/').to_owned()
}
