//! Whether a rule's pattern matches a path.

use crate::path::{Disk, below, is_within, parent};
use crate::policy::wildcard_match;
use crate::{Pattern, Rule};

/// An absolute, normal path in the forms that patterns are written in.
pub(super) struct PathForms<'a> {
    disk: &'a Disk,
    absolute: &'a str,
    in_project: Option<&'a str>,
}

impl<'a> PathForms<'a> {
    pub(super) fn new(disk: &'a Disk, absolute: &'a str) -> Self {
        Self { disk, absolute, in_project: disk.in_project(absolute) }
    }

    pub(super) fn is_in_project(&self) -> bool {
        self.in_project.is_some()
    }

    pub(super) fn match_rule(&self, rule: &Rule) -> bool {
        self.match_pattern(&rule.pattern, rule.action.restricts())
    }

    /// A pattern that `restricts` is followed through any link, and ignores case where the disk does.
    pub(super) fn match_pattern(&self, pattern: &Pattern, restricts: bool) -> bool {
        let ignore_case = restricts && self.disk.workspace().ignores_case;
        let matches = |folder: &str, pattern: &str, path: &str| {
            if ignore_case {
                matches_below(&folder.to_lowercase(), &pattern.to_lowercase(), &path.to_lowercase())
            } else {
                matches_below(folder, pattern, path)
            }
        };
        let text = pattern.as_str();
        let (start, rest) = match pattern.below_home() {
            Some(rest) => (self.disk.workspace().home.as_str(), rest),
            None if text.starts_with('/') => ("", text),
            None => return self.match_relative(text, |pattern, path| matches("", pattern, path)),
        };
        if matches(start, rest, self.absolute) {
            return true;
        }
        let (literal, wild) = pattern.split_literal();
        let folder_length =
            if wild.is_empty() { literal.trim_end_matches('/').len() } else { literal.rfind('/').unwrap_or(0) };
        let (folder, tail) = text.split_at(folder_length);
        let resolved = match pattern.below_home().filter(|_| !folder.starts_with('~')) {
            Some(rest) => self.disk.landmark(&format!("~{}", rest.strip_suffix(tail).unwrap_or(rest))),
            None => self.disk.landmark(folder),
        };
        (restricts || !resolved.through_project_link)
            && (resolved.through_link || folder.contains("/.."))
            && matches(&resolved.target, tail, self.absolute)
    }

    fn match_relative(&self, pattern: &str, matches: impl Fn(&str, &str) -> bool) -> bool {
        if let Some(pattern) = pattern.strip_prefix("./").or((pattern == ".").then_some("")) {
            return self.in_project.is_some_and(|relative| matches(pattern, relative));
        }
        // Only a pattern that itself climbs out is tried on `../`, or `.*` would match all that is outside.
        if pattern.starts_with("..") && !self.is_in_project() {
            return matches(pattern, &climbing(self.disk.project(), self.absolute));
        }
        matches(pattern, self.absolute) || self.in_project.is_some_and(|relative| matches(pattern, relative))
    }
}

/// Matches `path` against the literal `folder` followed by `pattern`. `dir/*` and `dir/` also match `dir`.
fn matches_below(folder: &str, pattern: &str, path: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| {
        wildcard_match(pattern, rest)
            || pattern.trim_end_matches('*').strip_suffix('/').is_some_and(|stem| wildcard_match(stem, rest))
    })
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
