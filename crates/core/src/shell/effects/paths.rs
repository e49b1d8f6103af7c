//! Turns a word that is, or may be, a file's name into accesses.

use std::rc::Rc;

use crate::access::{Certainty, Extent, PathUser, Purpose};
use crate::kind::sets::REVEAL;
use crate::path::{components, is_within, join};
use crate::programs::Role;
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::value::{Uncertainty, Value};
use crate::{AccessKind, Direction, Entry, PathAccess, Span, normalize_path};

const MAX_DISTURBED: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub direction: Direction,
    user: PathUser,
    pub purpose: Purpose,
    pub extent: Extent,
    /// `None` if that depends on whether the word exists or starts like a path.
    certainty: Option<Certainty>,
}

impl Use {
    fn of(role: Role) -> Option<Self> {
        let plain = |direction| Self {
            direction,
            user: PathUser::Other,
            purpose: Purpose::Contents,
            extent: Extent::Itself,
            certainty: Some(Certainty::Certain),
        };
        Some(match role {
            Role::Read | Role::Counted | Role::Script | Role::BaseFolder => plain(Direction::Read),
            Role::Named => Self { purpose: Purpose::Name, ..plain(Direction::Read) },
            Role::MaybeNamed => {
                Self { purpose: Purpose::Name, certainty: None, ..plain(Direction::Read) }
            }
            Role::Credential => Self { purpose: Purpose::Use, ..plain(Direction::Read) },
            Role::Write | Role::Restrict => plain(Direction::Write),
            Role::Both | Role::Linked => plain(Direction::Both),
            Role::MaybeRead => Self { certainty: None, ..plain(Direction::Read) },
            Role::Guess => Self { certainty: None, ..plain(Direction::Both) },
            Role::Mention => {
                Self { certainty: Some(Certainty::Possible), ..plain(Direction::Read) }
            }
            Role::Output => Self { user: PathUser::HiddenWrite, ..plain(Direction::Write) },
            Role::Edit => Self {
                user: PathUser::HiddenWrite,
                purpose: Purpose::Use,
                ..plain(Direction::Both)
            },
            Role::Remove | Role::RemoveTree => {
                Self { extent: Extent::Removed, ..plain(Direction::Write) }
            }
            Role::Delete => Self {
                extent: Extent::Removed,
                user: PathUser::HiddenWrite,
                ..plain(Direction::Write)
            },
            Role::Move => Self { extent: Extent::Removed, ..plain(Direction::Both) },
            Role::Replace => Self { extent: Extent::Replaced, ..plain(Direction::Write) },
            _ => return None,
        })
    }
}

pub(super) fn starts_like_path(text: &str) -> bool {
    text.starts_with('/')
        || text.starts_with("./")
        || text == "."
        || components(text).any(|name| name == "..")
}

/// Whether it is a process's environment.
fn is_environment(path: &PathAccess) -> bool {
    path.target.starts_with("/proc/") && path.target.ends_with("/environ")
}

impl Analysis<'_> {
    /// Judges `word` as a file that is used in `role`. Other roles touch nothing.
    pub(in crate::shell) fn touch(&mut self, word: &Value, role: Role, span: Span) {
        let Some(usage) = Use::of(role) else { return };
        if self.quota.is_exceeded() {
            return;
        }
        match word.as_known() {
            Some("" | "-") => {}
            // Bash left it, but many programs expand it themselves.
            Some(text)
                if usage.certainty.is_none()
                    && let Some(rest) = text.strip_prefix("~/") =>
            {
                self.touch_path(&join(&self.disk.workspace().home, rest), usage, role, span)
            }
            Some(text) => self.touch_path(text, usage, role, span),
            None => self.touch_unknown(word, usage, role, span),
        }
    }

    fn touch_path(&mut self, text: &str, usage: Use, role: Role, span: Span) {
        let place = self.state.folders.current.clone();
        let is_relative = !text.starts_with('/');
        if is_relative && place.has_overflowed {
            self.give_up(span, "the line could be in too many folders by now");
        }
        if is_relative && place.is_lost && usage.certainty != Some(Certainty::Indirect) {
            if usage.certainty == Some(Certainty::Certain) {
                self.touch_unnamed(text, usage, role, false, span);
            }
            // Of all the folders that it could be, the home folder has the most to lose.
            let at_home = Use { certainty: Some(Certainty::Indirect), ..usage };
            self.touch_path(&join(&self.disk.workspace().home, text), at_home, role, span);
        }
        for (index, base) in
            place.candidates.iter().take(if is_relative { usize::MAX } else { 1 }).enumerate()
        {
            if (index > 0 || base.len() > 256)
                && !self.afford(path_cost(base.len() + text.len()), span)
            {
                return;
            }
            let Some((path, exists)) = PathAccess::locate(self.disk, base, text, usage.direction)
            else {
                if usage.direction != Direction::Read {
                    self.note_stream_write(text, span);
                }
                continue;
            };
            if usage.purpose != Purpose::Name && is_environment(&path) {
                self.report_wordless_as(REVEAL, span);
            }
            let guessed = || {
                if exists || starts_like_path(text) {
                    Certainty::Certain
                } else {
                    Certainty::Possible
                }
            };
            let certainty = usage.certainty.unwrap_or_else(guessed);
            if path.is_folder && (usage.extent == Extent::Removed || role == Role::Restrict) {
                self.disturb(&path.target);
            }
            // A name that is too long for the disk is no link that could not be followed.
            let is_unfollowable =
                path.is_unfollowable && components(text).all(|name| name.len() < 256);
            let path = PathAccess {
                user: usage.user,
                purpose: usage.purpose,
                extent: usage.extent,
                certainty,
                is_unfollowable,
                is_edited_by_command: usage.direction != Direction::Read && role != Role::Guess,
                ..path
            };
            let removed = self.files_removed_with(&path);
            self.found(AccessKind::Path(path), span);
            if let Some(tree) = removed {
                self.found(AccessKind::Tree(tree.into()), span);
            }
        }
    }

    fn touch_unknown(&mut self, word: &Value, usage: Use, role: Role, span: Span) {
        if word.uncertainty == Uncertainty::Unfollowed {
            self.give_up(span, "the files that it names cannot be worked out");
        }
        if word.uncertainty > Uncertainty::Number {
            if usage.purpose != Purpose::Name {
                self.note_unknown_operand(usage.direction, usage.extent);
            }
            let is_placed = self.record_run_time_files(word, usage, role, span);
            if usage.extent == Extent::Removed || role == Role::Restrict {
                self.disturb("/");
            }
            if usage.certainty == Some(Certainty::Certain) {
                self.touch_unnamed(&word.text, usage, role, is_placed, span);
            }
        }
        if word.is_wholly_unknown() && word.uncertainty > Uncertainty::Number {
            return;
        }
        let start = word.known_start();
        if start.starts_with("/proc/") && word.known_end().ends_with("/environ") {
            self.report_wordless_as(REVEAL, span);
        }
        // What is typed for the unknown part must not lead back out of the folder before it.
        let text = format!("{start}{}", word.after(start.len()).text.replace("..", "…"));
        let is_placed = start.contains('/') || word.uncertainty == Uncertainty::Number;
        let certainty = if is_placed { usage.certainty } else { Some(Certainty::Possible) };
        self.touch_path(&text, Use { certainty, extent: Extent::Itself, ..usage }, role, span);
        if let Some((folder, _)) = start.rsplit_once('/')
            && usage.direction != Direction::Read
            && word.uncertainty > Uncertainty::Number
        {
            let anywhere_below =
                Use { certainty: Some(Certainty::Possible), extent: Extent::Replaced, ..usage };
            if usage.certainty.is_some() {
                self.touch_path(&format!("{folder}/"), anywhere_below, Role::Replace, span);
            }
        }
        // The unknown part may be nothing, and at the start it may be the working folder.
        let known = word.filled_with("");
        if start.is_empty() && known.starts_with('/') && word.uncertainty > Uncertainty::Number {
            self.note_below_unknown_folder(&known, span);
        }
        let without =
            if start.is_empty() { known.trim_start_matches('/') } else { &known }.to_owned();
        match word.uncertainty {
            _ if start.ends_with('/') && word.between.is_empty() || without.is_empty() => {}
            Uncertainty::Number => {
                let possible =
                    Use { certainty: Some(Certainty::Possible), extent: Extent::Itself, ..usage };
                self.touch_path(&without, possible, role, span);
            }
            _ => self.add_source(&Value::known(without), span),
        }
    }

    /// A file whose name is only known at run time. Unless it `is_placed` below a folder that is
    /// judged for it, it is not taken to be in the project.
    fn touch_unnamed(&mut self, text: &str, usage: Use, role: Role, is_placed: bool, span: Span) {
        let is_shown = usage.purpose != Purpose::Name && role != Role::Counted;
        let direction = match usage.direction {
            Direction::Read if is_placed || !is_shown => return,
            Direction::Both if is_placed => Direction::Write,
            direction => direction,
        };
        let path = PathAccess {
            user: usage.user,
            is_outside: !is_placed,
            ..PathAccess::unnamed(text.to_owned(), direction)
        };
        self.found(AccessKind::Path(path), span);
    }

    /// Judges the file or folder at `path`, where a word is only known to lie at or below it.
    pub(super) fn touch_at_or_below(&mut self, path: &str, usage: Use, role: Role, span: Span) {
        let usage = Use { purpose: Purpose::Name, ..usage };
        if self.could_be(path, &Entry::Folder) {
            self.touch_path(&join(path, "…"), Use { extent: Extent::Itself, ..usage }, role, span);
        } else {
            self.touch_path(path, usage, role, span);
        }
    }

    /// Whether `path` lies in the project, from each folder that the shell may be in.
    pub(in crate::shell) fn is_in_project(&self, path: &str) -> bool {
        let place = &self.state.folders.current;
        let is_inside = |base: &Rc<str>| {
            is_within(self.disk.top(), &self.disk.resolve(&join(base, path)).target)
        };
        !place.is_lost && place.candidates.iter().all(is_inside)
    }

    fn disturb(&mut self, folder: &str) {
        if self.disturbed.len() < MAX_DISTURBED {
            self.disturbed.push(folder.to_owned());
        } else {
            self.disturbed = vec!["/".to_owned()];
        }
    }

    /// What is at `text` as seen from any folder that the shell may be in.
    pub(super) fn could_be(&self, text: &str, entry: &Entry) -> bool {
        self.state
            .folders
            .current
            .candidates
            .iter()
            .any(|base| self.disk.resolve(&join(base, text)).entry == *entry)
    }

    /// `word` as an absolute path from `base`, if that is outside the project and reads
    /// differently.
    pub(in crate::shell) fn absolute_outside(
        &self,
        word: &Value,
        role: Role,
        base: &str,
    ) -> Option<String> {
        let text = word.text.as_str();
        let is_sure_inside =
            !text.contains("..") && (text.starts_with('/') || is_within(self.disk.project(), base));
        if is_sure_inside || word.known_start().is_empty() || text.starts_with('-') {
            return None;
        }
        let usage = Use::of(if matches!(role, Role::Destination | Role::Target | Role::Folder) {
            Role::Write
        } else {
            role
        })?;
        let absolute = normalize_path(base, text);
        let is_path = usage.certainty.is_some()
            || text.contains('/')
            || starts_like_path(text)
            || self.disk.resolve(&absolute).entry != Entry::Missing;
        (is_path
            && absolute != text
            && !is_within(self.disk.project(), &absolute)
            && !is_within(&self.disk.workspace().project, &absolute))
        .then_some(absolute)
    }
}
