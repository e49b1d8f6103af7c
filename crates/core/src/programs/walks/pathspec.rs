//! Git's own way to name files.

use super::{WILDCARDS, without_empty_steps};
use crate::tree::{Glob, Test};

/// One pathspec, without its magic.
pub(super) struct Pathspec {
    pub path: String,
    pub is_excluded: bool,
    /// Whether it is excluded, with no other magic.
    pub is_plain_exclusion: bool,
    pub is_from_top: bool,
    pub ignores_case: bool,
}

impl Pathspec {
    pub(super) fn parse(text: &str) -> Self {
        let (magic, path) = match (text.strip_prefix(":("), text.strip_prefix(':')) {
            (Some(rest), _) => rest.split_once(')').unwrap_or((rest, "")),
            (None, Some(rest)) => {
                rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len())
            }
            (None, None) => ("", text),
        };
        Self {
            path: without_empty_steps(path),
            is_excluded: magic.contains(['!', '^']) || magic.contains("exclude"),
            is_plain_exclusion: matches!(magic, "!" | "^" | "exclude"),
            is_from_top: magic.contains('/') || magic.contains("top"),
            ignores_case: magic.contains("icase"),
        }
    }

    pub(super) fn is_pattern(&self) -> bool {
        self.path.contains(WILDCARDS)
    }

    /// Whether it does not start from the working folder, or leaves it.
    pub(super) fn is_elsewhere(&self) -> bool {
        self.is_from_top || self.path.starts_with('/') || self.path.contains("..")
    }

    /// `is_from_top` says that the paths are tested from the top of the checkout, from where the
    /// working folder is not known.
    pub(super) fn test(&self, is_from_top: bool) -> Test {
        let path = self.path.replace("**/", "*");
        let path = match self.path.as_str() {
            _ if self.path.starts_with('/') || self.path.contains("..") => return Test::Maybe,
            "" => {
                return if is_from_top && !self.is_from_top { Test::Maybe } else { Test::TRUE };
            }
            _ if is_from_top && !self.is_from_top => format!("*{path}"),
            _ => path,
        };
        let glob = |text: String| Test::Path(Glob::new(text, self.ignores_case));
        Test::any([glob(format!("{path}/*")), glob(path)])
    }
}
