//! Conditions on a file, as `find` and the filters of other programs state them.

use serde::{Deserialize, Serialize};

use super::Regex;
use super::lazy::Lazy;
use crate::glob::GlobPattern;
use crate::path::file_name;

/// A longer pattern is not followed, since it is tried on every file.
const LONGEST_GLOB: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Test {
    /// One that is not followed.
    Maybe,
    Name(Glob),
    /// On the path as the program spells it. A `*` matches `/` too.
    Path(Glob),
    NameMatches(Regex),
    PathMatches(Regex),
    Is(FileType),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileType {
    File,
    Folder,
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Glob {
    text: String,
    ignores_case: bool,
    #[serde(skip)]
    compiled: Lazy<GlobPattern>,
}

impl Glob {
    fn matches(&self, text: &str) -> Option<bool> {
        if self.text.len() > LONGEST_GLOB {
            return None;
        }
        Some(self.compiled.get(|| GlobPattern::new(&self.text)).matches(text, self.ignores_case))
    }

    pub(crate) fn new(text: impl Into<String>, ignores_case: bool) -> Self {
        let mut text = text.into();
        // One byte past the limit is enough to know that it is not followed.
        text.truncate(text.ceil_char_boundary(LONGEST_GLOB + 1));
        Self { text, ignores_case, compiled: Lazy::default() }
    }
}

impl Default for Test {
    fn default() -> Self {
        Self::TRUE
    }
}

impl Test {
    pub(crate) const TRUE: Self = Self::All(Vec::new());
    pub(crate) const FALSE: Self = Self::Any(Vec::new());

    pub(crate) fn name(glob: impl Into<String>) -> Self {
        Self::Name(Glob::new(glob, false))
    }

    pub(crate) fn path(glob: impl Into<String>) -> Self {
        Self::Path(Glob::new(glob, false))
    }

    pub(crate) fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for test in tests {
            match test {
                Self::All(inner) => all.extend(inner),
                test if test == Self::FALSE => return test,
                test => all.push(test),
            }
        }
        if all.len() == 1 { all.remove(0) } else { Self::All(all) }
    }

    pub(crate) fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        let mut any = Vec::new();
        for test in tests {
            match test {
                Self::Any(inner) => any.extend(inner),
                test if test == Self::TRUE => return test,
                test => any.push(test),
            }
        }
        if any.len() == 1 { any.remove(0) } else { Self::Any(any) }
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::Maybe => Self::Maybe,
            test if test == Self::TRUE => Self::FALSE,
            test if test == Self::FALSE => Self::TRUE,
            test => Self::Not(Box::new(test)),
        }
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Maybe | Self::Is(_) => 0,
                Self::Name(glob) | Self::Path(glob) => glob.text.len(),
                Self::NameMatches(regex) | Self::PathMatches(regex) => regex.weight(),
                Self::Not(test) => test.weight(),
                Self::All(tests) | Self::Any(tests) => tests.iter().map(Self::weight).sum(),
            }
    }

    /// Whether the entry that a program calls `path` may pass.
    pub(super) fn may_pass(&self, path: &str, file_type: FileType) -> bool {
        self.answer(path, file_type) != Some(false)
    }

    /// `None` if it is not known.
    fn answer(&self, path: &str, file_type: FileType) -> Option<bool> {
        let combine = |tests: &[Self], deciding: bool| {
            let mut answer = Some(!deciding);
            for test in tests {
                match test.answer(path, file_type) {
                    Some(found) if found == deciding => return Some(deciding),
                    Some(_) => {}
                    None => answer = None,
                }
            }
            answer
        };
        match self {
            Self::Maybe => None,
            Self::Name(glob) => glob.matches(file_name(path)),
            Self::Path(glob) => glob.matches(path),
            Self::NameMatches(regex) => regex.matches(file_name(path)),
            Self::PathMatches(regex) => regex.matches(path),
            Self::Is(wanted) => Some(*wanted == file_type),
            Self::Not(test) => test.answer(path, file_type).map(|answer| !answer),
            Self::All(tests) => combine(tests, false),
            Self::Any(tests) => combine(tests, true),
        }
    }
}
