//! The files that a command reaches without naming them, as a search or an archive does.
//!
//! The shell analysis never sees a rule, so it cannot know which files matter. It only describes
//! them, as a folder and a [`Selection`], and the resolver [`walk`]s that and asks the policy about
//! each file. `rg TOKEN src` is the folder `src`, without hidden and ignored files, where `TOKEN`
//! could match.
//!
//! A selection errs on the side of more files. Each [`Test`] has three answers, and a file is left
//! out only if the answer is a sure no. That is what keeps `find ! -newer a` right, though nothing
//! here knows a file's age.
//!
//! The walk lists folders and looks at names. It opens a file only if the policy restricts it, so
//! it costs less than the command that it stands for.
//!
//! These types travel in the mailbox as they are, so their names and fields never change.

mod ignore;
mod lazy;
mod regex;
mod test;
#[cfg(test)]
mod tests;
mod untracked;
mod walk;

pub(crate) use ignore::{IgnoreRule, is_ignored_by_git};
pub(crate) use regex::{Regex, RegexSyntax};
use serde::{Deserialize, Serialize};
pub(crate) use test::{FileType, Glob, Test};
pub(crate) use untracked::untracked_files;
pub(crate) use walk::{TooLarge, walk};

/// The files below a folder that a call would show, copy or change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TreeAccess {
    /// Absolute, with its symlinks followed.
    pub(crate) root: String,
    /// The root as the command spells it, which is what its filters see.
    pub(crate) spelling: String,
    pub(crate) selection: Selection,
    pub(crate) usage: TreeUse,
    /// Whether the files are only what a word could turn out to be.
    pub(crate) is_run_time: bool,
    pub(crate) exclusion: Exclusion,
    /// The folder whose files come to lie below the root. The selection is then of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) copied_from: Option<String>,
}

impl TreeAccess {
    /// The folder: absolute, with its symlinks followed.
    pub fn folder(&self) -> &str {
        &self.root
    }

    pub(crate) fn verb(&self) -> &'static str {
        match self.usage {
            _ if self.is_run_time => "use files from",
            TreeUse::Show if !self.selection.contents.is_empty() => "search",
            TreeUse::Show => "read all in",
            TreeUse::Copy => "copy all in",
            TreeUse::Change if self.copied_from.is_some() => "put files in",
            TreeUse::Change => "change all in",
            TreeUse::Remove => "remove all in",
            TreeUse::Alter => "change files in",
            TreeUse::Unpack => "unpack into",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TreeUse {
    Show,
    /// They are packed, copied, staged, moved or linked.
    Copy,
    Change,
    /// They go with their folder, which has an access of its own.
    Remove,
    /// Their modes change, or git puts them back as they were. As for a removal, the command itself
    /// is what a preset judges.
    Alter,
    /// The members of an archive could replace any of them. No rule can be tried on that, but undo
    /// can save them.
    Unpack,
}

impl TreeUse {
    /// Whether what the files hold is read or written.
    pub(crate) fn opens_files(self) -> bool {
        matches!(self, Self::Show | Self::Copy | Self::Change)
    }
}

/// How a program is told to leave a file out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exclusion {
    #[default]
    None,
    /// `--exclude=NAME`
    Exclude,
    /// `-g '!NAME'`
    NegatedGlob,
    /// `':!*NAME'`
    Pathspec,
    /// A search tool's `glob`.
    ToolGlob,
}

impl Exclusion {
    /// The words that leave out each file called `name`.
    pub(crate) fn leaving_out(self, name: &str) -> Option<String> {
        // A `?` stands for any character that a glob or the shell could take for more than itself.
        let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let glob: String = name.chars().map(|c| if is_plain(c) { c } else { '?' }).collect();
        Some(match self {
            Self::None => return None,
            Self::Exclude if glob == name => format!("--exclude={glob}"),
            Self::Exclude => format!("--exclude='{glob}'"),
            Self::NegatedGlob => format!("-g '!{glob}'"),
            Self::Pathspec => format!("':!*{glob}'"),
            Self::ToolGlob => format!("!{glob}"),
        })
    }
}

/// Which of the files below a folder are meant. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Selection {
    pub files: Test,
    /// The folders that are entered.
    pub folders: Test,
    /// Whether that holds for the root too.
    pub may_skip_root: bool,
    /// Whether a folder that passes `files` is meant too, with all that it holds.
    pub takes_whole_folders: bool,
    /// The last that matches a name decides, before any ignore file does.
    pub overrides: Vec<IgnoreRule>,
    pub skips_hidden: bool,
    /// Whether a file that passes `files` is taken even if it is hidden, as with `rg --type`.
    pub tests_unhide: bool,
    pub obeys_gitignore: bool,
    /// `.ignore`, and ripgrep's and fd's own.
    pub obeys_dot_ignore: bool,
    pub source: Source,
    /// Whether a tracked file is left out while it is as git last staged it.
    pub skips_unchanged: bool,
    pub links: Links,
    pub max_depth: Option<usize>,
    /// Each of these could match somewhere in the file.
    pub contents: Vec<Regex>,
    /// If there are any, each file stands for the one that the first to fit it makes of its name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renamings: Vec<Renaming>,
}

/// A change to the end of a file's name, as from `.tgz` to `.tar`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Renaming {
    pub from: String,
    to: String,
}

impl Renaming {
    pub(crate) fn new(from: &str, to: &str) -> Self {
        Self { from: from.to_owned(), to: to.to_owned() }
    }

    pub(crate) fn first_applied(renamings: &[Self], path: &str) -> Option<String> {
        renamings.iter().find_map(|it| Some([path.strip_suffix(&it.from)?, &it.to].concat()))
    }
}

/// Where the names come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    #[default]
    Disk,
    /// Git's index.
    Tracked,
    Both,
    /// What is on the disk and not in the index.
    Untracked,
}

/// Which symlinks are followed, fewest first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Links {
    #[default]
    None,
    ToFiles,
    All,
}

impl Selection {
    pub(crate) fn follows_links(&self) -> bool {
        self.links > Links::None
    }

    /// About how many bytes it takes.
    pub(crate) fn weight(&self) -> usize {
        let patterns = self.contents.iter().map(Regex::weight).sum::<usize>();
        let overrides = self.overrides.iter().map(IgnoreRule::weight).sum::<usize>();
        let renamings = self.renamings.iter().map(|it| it.from.len() + it.to.len()).sum::<usize>();
        size_of::<Self>()
            + renamings
            + self.files.weight()
            + self.folders.weight()
            + patterns
            + overrides
    }

    /// The same, narrowed to the files that pass `test`.
    pub(crate) fn narrowed(mut self, test: Test) -> Self {
        self.files = Test::all([self.files, test]);
        self
    }
}
