//! Turns a word that is, or may be, a file's name into accesses.

use crate::access::{Certainty, Extent, PathUser};
use crate::path::{components, is_within, join};
use crate::programs::Role;
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::value::{Uncertainty, Value};
use crate::{AccessKind, Direction, Entry, PathAccess, Span, normalize_path};

const MAX_DISTURBED: usize = 16;

#[derive(Clone, Copy)]
struct Use {
    direction: Direction,
    user: PathUser,
    extent: Extent,
    /// `None` if that depends on whether the word exists or starts like a path.
    certainty: Option<Certainty>,
}

impl Use {
    fn of(role: Role) -> Option<Self> {
        let plain = |direction| Self {
            direction,
            user: PathUser::Other,
            extent: Extent::Itself,
            certainty: Some(Certainty::Certain),
        };
        Some(match role {
            Role::Read | Role::Script | Role::BaseFolder => plain(Direction::Read),
            Role::Write | Role::Restrict => plain(Direction::Write),
            Role::Both => plain(Direction::Both),
            Role::MaybeRead => Self { certainty: None, ..plain(Direction::Read) },
            Role::Guess => Self { certainty: None, ..plain(Direction::Both) },
            Role::Mention => {
                Self { certainty: Some(Certainty::Possible), ..plain(Direction::Read) }
            }
            Role::Output => Self { user: PathUser::HiddenWrite, ..plain(Direction::Write) },
            Role::Edit => Self { user: PathUser::HiddenWrite, ..plain(Direction::Both) },
            Role::Remove => Self { extent: Extent::Removed, ..plain(Direction::Write) },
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
        if is_relative && place.is_lost && usage.certainty == Some(Certainty::Certain) {
            self.touch_unnamed(text, usage, span);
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
                extent: usage.extent,
                certainty,
                is_unfollowable,
                ..path
            };
            self.found(AccessKind::Path(path), span);
        }
    }

    fn touch_unknown(&mut self, word: &Value, usage: Use, role: Role, span: Span) {
        if word.uncertainty == Uncertainty::Unfollowed {
            self.give_up(span, "the files that it names cannot be worked out");
        }
        if word.uncertainty > Uncertainty::Number {
            self.note_unknown_operand(usage.direction, usage.extent);
            if usage.extent == Extent::Removed || role == Role::Restrict {
                self.disturb("/");
            }
            if usage.certainty == Some(Certainty::Certain) {
                self.touch_unnamed(&word.text, usage, span);
            }
        }
        if word.is_wholly_unknown() && word.uncertainty > Uncertainty::Number {
            return;
        }
        let start = word.known_start();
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

    fn touch_unnamed(&mut self, text: &str, usage: Use, span: Span) {
        if usage.direction != Direction::Read {
            let path = PathAccess {
                user: usage.user,
                ..PathAccess::unnamed(text.to_owned(), Direction::Write)
            };
            self.found(AccessKind::Path(path), span);
        }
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
