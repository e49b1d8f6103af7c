//! Whether a rule's pattern matches a path.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::path::{Disk, below, composed, folded, is_within, parent};
use crate::place::{Place, holds_autorun};
use crate::policy::{wildcard_match, words_match};
use crate::{Pattern, Rule, normalize_path};

/// An absolute, normal path in the forms that patterns are written in.
pub(super) struct PathForms<'a> {
    disk: &'a Disk,
    exact: Forms<'a>,
    composed: OnceCell<Forms<'a>>,
    folded: OnceCell<Forms<'a>>,
    vantage: Option<Vantage<'a>>,
    /// Whether a whole folder may be put in its place.
    is_replaced: bool,
}

/// Another place in the repository that relative patterns are tried from, so that a restriction
/// holds wherever in the repository the agent was started, and in each of its worktrees.
struct Vantage<'a> {
    /// The top of a checkout that holds the path.
    checkout: &'a str,
    /// What stands for the project, for the rules that have no folder of their own.
    project: String,
}

struct Forms<'a> {
    absolute: Cow<'a, str>,
    /// The length of the end of `absolute` that is relative to the project.
    in_project: Option<usize>,
    spelling: Spelling,
}

/// A restriction holds in every spelling that the disk could take for the same.
#[derive(Clone, Copy)]
enum Spelling {
    Exact,
    Composed,
    Folded,
}

impl<'a> PathForms<'a> {
    pub(super) fn new(disk: &'a Disk, absolute: &'a str) -> Self {
        Self {
            disk,
            exact: Forms::new(disk, absolute, Spelling::Exact),
            composed: OnceCell::new(),
            folded: OnceCell::new(),
            vantage: None,
            is_replaced: false,
        }
    }

    pub(super) fn replaced_if(self, is_replaced: bool) -> Self {
        Self { is_replaced, ..self }
    }

    /// `absolute` as seen from each of the repository's other vantages.
    pub(super) fn from_other_vantages(disk: &'a Disk, absolute: &'a str) -> Vec<Self> {
        let Some(repository) = &disk.workspace().repository else { return Vec::new() };
        let start = below(&repository.root, &repository.start).unwrap_or_default();
        let mut forms = Vec::new();
        for checkout in disk.checkouts().iter().filter(|checkout| disk.holds(checkout, absolute)) {
            let mut add = |project| {
                let vantage = Some(Vantage { checkout, project });
                forms.push(Self { vantage, ..Self::new(disk, absolute) });
            };
            if *checkout != repository.root {
                add(normalize_path(checkout, start));
            }
            if !start.is_empty() {
                add(checkout.clone());
            }
        }
        forms
    }

    /// Whether `rule` adds anything when it matches these forms. From another vantage, a rule that
    /// is not relative has been tried already, along with the relative exceptions to it.
    pub(super) fn is_concerned_with(&self, rule: &Rule) -> bool {
        self.vantage.is_none() || rule.pattern.is_relative_path()
    }

    pub(super) fn is_in_project(&self) -> bool {
        self.exact.in_project.is_some()
    }

    pub(super) fn match_rule(&self, rule: &Rule) -> bool {
        if let Some(place) = rule.place() {
            let (disk, path) = (self.disk, &*self.exact.absolute);
            return place.holds(disk, path)
                || place == Place::Autorun && self.is_replaced && holds_autorun(disk, path);
        }
        let restricts = rule.action.restricts();
        let ignores_case = rule.ignores_case || self.disk.workspace().ignores_case;
        let forms = if restricts && ignores_case {
            self.folded.get_or_init(|| self.respelt(Spelling::Folded))
        } else if restricts && !self.exact.absolute.is_ascii() {
            self.composed.get_or_init(|| self.respelt(Spelling::Composed))
        } else {
            &self.exact
        };
        if let Some(rest) =
            rule.pattern.as_str().strip_prefix("$TMPDIR").filter(|it| it.starts_with('/'))
        {
            let folder = self.disk.workspace().temporary.as_deref().unwrap_or("/tmp");
            return forms.match_below(&self.disk.named_place(folder).target, rest);
        }
        if rule.pattern.is_relative_path()
            && let Some(folder) = self.other_folder_of(rule)
        {
            let folder = forms.spelt(&folder);
            let relative = below(&folder, &forms.absolute);
            return forms.match_relative(&forms.spelt(rule.pattern.as_str()), &folder, relative);
        }
        self.match_in(forms, &rule.pattern, restricts)
    }

    /// Where the relative `rule` starts, unless that is the project.
    fn other_folder_of<'r>(&'r self, rule: &'r Rule) -> Option<Cow<'r, str>> {
        match (rule.folder.as_deref(), &self.vantage) {
            (None, None) => None,
            (None, Some(vantage)) => Some(vantage.project.as_str().into()),
            (Some(folder), None) if folder == self.disk.project() => None,
            (Some(folder), None) => Some(folder.into()),
            (Some(folder), Some(vantage)) => {
                let root = &self.disk.workspace().repository.as_ref()?.root;
                let moved = below(root, folder).map(|rest| normalize_path(vantage.checkout, rest));
                Some(moved.map_or(folder.into(), Cow::Owned))
            }
        }
    }

    fn respelt(&self, spelling: Spelling) -> Forms<'a> {
        Forms::new(self.disk, &self.exact.absolute, spelling).into_owned()
    }

    /// Matches a pattern that allows something.
    pub(super) fn match_allowing(&self, pattern: &Pattern) -> bool {
        self.match_in(&self.exact, pattern, false)
    }

    /// A pattern that `restricts` is followed through any link.
    fn match_in(&self, forms: &Forms<'_>, pattern: &Pattern, restricts: bool) -> bool {
        let text = pattern.as_str();
        let (start, rest) = match pattern.below_home() {
            Some(rest) => (self.disk.workspace().home.as_str(), rest),
            None if text.starts_with('/') => ("", text),
            None => {
                let project = self.disk.project();
                return forms.match_relative(&forms.spelt(text), project, forms.in_project());
            }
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
        let resolved = match pattern.below_home() {
            Some(rest) if !folder.starts_with('~') => {
                self.disk.named_place(&format!("~{}", rest.strip_suffix(tail).unwrap_or(rest)))
            }
            _ => self.disk.named_place(folder),
        };
        (restricts || !resolved.through_project_link) && forms.match_below(&resolved.target, tail)
    }
}

impl<'a> Forms<'a> {
    fn new(disk: &Disk, absolute: &'a str, spelling: Spelling) -> Self {
        let mut forms = Self { absolute: absolute.into(), in_project: None, spelling };
        forms.absolute = forms.spelt(absolute);
        let names = [disk.project(), &disk.workspace().project];
        forms.in_project = names
            .into_iter()
            .find_map(|name| below(&forms.spelt(name), &forms.absolute).map(str::len));
        forms
    }

    fn into_owned(self) -> Forms<'static> {
        Forms { absolute: self.absolute.into_owned().into(), ..self }
    }

    fn spelt<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.spelling {
            Spelling::Exact => text.into(),
            Spelling::Composed => composed(text),
            Spelling::Folded => folded(text).into(),
        }
    }

    /// Matches the literal `folder` followed by `pattern`.
    fn match_below(&self, folder: &str, pattern: &str) -> bool {
        let rest = self.absolute.strip_prefix(self.spelt(folder).trim_end_matches('/'));
        rest.is_some_and(|rest| path_match(&self.spelt(pattern), rest))
    }

    fn in_project(&self) -> Option<&str> {
        self.absolute.get(self.absolute.len() - self.in_project?..)
    }

    /// Matches a pattern that starts from `folder`. `relative` is the path from there, if it is
    /// inside.
    fn match_relative(&self, pattern: &str, folder: &str, relative: Option<&str>) -> bool {
        if let Some(pattern) = pattern.strip_prefix("./").or((pattern == ".").then_some("")) {
            return relative.is_some_and(|relative| path_match(pattern, relative));
        }
        // Only a pattern that itself climbs out is tried on `../`, or `.*` would match all that is
        // outside.
        if pattern.starts_with("..") && relative.is_none() {
            return path_match(pattern, &climbing(&self.spelt(folder), &self.absolute));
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
