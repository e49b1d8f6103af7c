//! The files that a command reaches without naming them: by recursion, or through a word that
//! another command printed.

use std::rc::Rc;

use super::paths::Use;
use super::program::Invocation;
use crate::access::{Extent, Purpose};
use crate::path::join;
use crate::programs::{Prints, Role, Walk};
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::shell::flow::Input;
use crate::tree::{Exclusion, Links, Selection, Test, TreeUse};
use crate::value::{Listing, Precision, Root, Uncertainty, Value, span_of};
use crate::{AccessKind, Direction, Entry, Span, TreeAccess};

/// A listing from more places is not followed.
const MOST_ROOTS: usize = 64;

impl Analysis<'_> {
    /// The folders that the program may work in, after options such as `git -C`.
    pub(super) fn folders_of(&self, invocation: &Invocation<'_>) -> Vec<String> {
        let mut folders: Vec<String> =
            self.state.folders.current.candidates.iter().map(ToString::to_string).collect();
        let mut has_operand = false;
        for argument in &invocation.reading.arguments {
            has_operand |= argument.is_operand;
            let moves = matches!(argument.role, Role::Folder | Role::BaseFolder)
                && folders.len() <= MOST_ROOTS;
            if moves
                && let Some(text) =
                    invocation.value(argument).as_known().filter(|it| it.len() <= 4096)
            {
                let moved: Vec<String> =
                    folders.iter().map(|it| self.disk.resolve(&join(it, text)).target).collect();
                // `tar a -C b c` takes only the operands after it from there.
                if argument.role == Role::Folder || !has_operand {
                    folders.clear();
                }
                folders.extend(moved);
            }
        }
        folders
    }

    /// Reports the folders that the command goes through, and gives its walk.
    pub(super) fn record_walk(&mut self, invocation: &Invocation<'_>) -> Option<Rc<Walk>> {
        let find = invocation.reading.entry.walk?;
        let folders = self.folders_of(invocation);
        let exists = |word: &str| self.exists_in(&folders, word);
        let mut walk = find(&invocation.words_read().on_disk(&exists))?;
        if walk.is_diff && !self.is_unfiltered {
            return None;
        }
        let has_pipe = self.frame.piped.is_some() || matches!(self.frame.input, Input::Text(_));
        if walk.prefers_input && has_pipe && walk.roots.iter().all(|root| root.is("")) {
            walk.usage = None;
        }
        let span = span_of(invocation.fields);
        for (index, folder) in folders.iter().enumerate() {
            let Some(usage) = walk.usage else { break };
            let top = if walk.starts_at_top {
                self.disk.checkout_around(&self.disk.resolve(folder).target)
            } else {
                None
            };
            for spelling in walk.roots.iter().filter_map(Value::as_known) {
                if index > 0 && !self.afford(path_cost(folder.len() + spelling.len()), span) {
                    break;
                }
                let root = self.disk.resolve(&join(top.as_ref().unwrap_or(folder), spelling));
                if root.entry == Entry::Folder {
                    let tree = walk.tree_at(root.target, spelling, usage);
                    self.found(AccessKind::Tree(tree.into()), span);
                }
            }
        }
        Some(walk.into())
    }

    pub(super) fn exists_in(&self, folders: &[String], word: &str) -> bool {
        folders.iter().any(|folder| self.disk.resolve(&join(folder, word)).entry != Entry::Missing)
    }

    /// The names that `walk` prints, if it prints any and it is known where it starts.
    pub(super) fn listing_of(&self, invocation: &Invocation<'_>, walk: &Walk) -> Option<Listing> {
        let mut precision = match walk.prints {
            Prints::Other => return None,
            Prints::Names => Precision::Exact,
            Prints::NamesAmongText => Precision::Derived,
        };
        let place = &self.state.folders.current;
        let has_moved = invocation.with_role(Role::Folder).next().is_some();
        if has_moved || walk.starts_at_top && place.as_known() != Some(self.disk.top()) {
            precision = Precision::Derived;
        }
        if let [only] = walk.roots.as_slice()
            && let Some(inner) = only.listing()
        {
            // A search that is not recursive picks among the files that it was given.
            let picks =
                walk.usage.is_none() && !walk.contents().is_empty() && only.known_end().is_empty();
            let kept = if picks { precision } else { precision.max(Precision::Near) };
            return Some(Listing {
                precision: inner.precision.max(kept),
                prefix: String::new(),
                ..inner.clone()
            });
        }
        if walk.roots.len() > MOST_ROOTS {
            return None;
        }
        let mut roots = Vec::new();
        for root in &walk.roots {
            let text = root.as_known()?;
            if walk.leaves_folders_out
                && !matches!(text, "" | ".")
                && self.could_be(text, &Entry::Folder)
            {
                precision = Precision::Derived;
            }
            roots.push(Root::at(text));
        }
        let folder = place.as_known().map(str::to_owned);
        Some(Listing {
            roots,
            selection: walk.selection.clone(),
            precision,
            folder,
            prefix: String::new(),
        })
    }

    /// Notes that `found` is one of the files that the running `find` or `fd` picks below `start`.
    /// With `moves`, it is used from another folder.
    pub(super) fn attach_listing(&self, found: &mut Value, start: &Value, moves: bool) {
        let (Some(walk), Some(text)) = (&self.frame.walk, start.as_known()) else {
            found.provenance = start.clone().loosened(Precision::Near).provenance;
            return;
        };
        let folder = self.state.folders.current.as_known().map(str::to_owned);
        let mut root = Root::at(text);
        if let Some(folder) = folder.as_ref().filter(|_| moves) {
            root.path = join(folder, text);
        }
        let (selection, prefix) = (walk.selection.clone(), found.known_start().to_owned());
        let listing =
            Listing { roots: vec![root], selection, precision: Precision::Exact, folder, prefix };
        found.provenance.listing = Some(listing.into());
    }

    /// Any number of the words on the running command's input.
    pub(super) fn names_on_input(&self) -> Value {
        let names = Value::unknown("…", Uncertainty::Any).splitting(true);
        match (&self.frame.piped, &self.frame.input) {
            (Some(piped), _) => names.coming_from(piped),
            (None, Input::Text(text)) if text.value.is_wholly_unknown() => {
                names.coming_from(&text.value)
            }
            (None, Input::Text(text)) => {
                names.coming_from(&text.value).loosened(Precision::Derived)
            }
            _ => names,
        }
    }

    /// Reports the files that the partly unknown `word` could name, and says whether they are all
    /// below folders that are known.
    pub(super) fn record_run_time_files(
        &mut self,
        word: &Value,
        usage: Use,
        role: Role,
        span: Span,
    ) -> bool {
        let (start, end) = (word.known_start(), word.known_end());
        let is_lost = self.state.folders.current.is_lost && !start.starts_with('/');
        let Some(listing) = self.files_of(word) else { return !start.is_empty() && !is_lost };
        let is_whole = start.is_empty();
        let is_opened = usage.purpose != Purpose::Name && role != Role::Counted;
        if !self.afford(
            listing.roots.len() * (path_cost(start.len()) + listing.selection.weight() / 64),
            span,
        ) {
            return false;
        }
        for root in &listing.roots {
            if is_whole && listing.precision < Precision::Derived {
                self.touch_at_or_below(&root.path, usage, role, span);
            }
            if is_opened {
                self.record_listed(root, &listing.selection, usage, span);
            }
        }
        let is_relative = listing.roots.iter().any(|root| !root.path.starts_with('/'));
        listing.precision < Precision::Derived && !end.contains("..") && !(is_lost && is_relative)
    }

    /// The files that `word` could be, going by its listing and by the text around that.
    fn files_of(&self, word: &Value) -> Option<Listing> {
        let (start, end) = (word.known_start(), word.known_end());
        let here = self.state.folders.current.as_known();
        let ending = Test::path(format!("*{end}"));
        if let Some(listing) = word.listing() {
            let before = start.strip_suffix(listing.prefix.as_str());
            let is_here = |it: &str| {
                it == "./" || here.is_some_and(|here| it.strip_suffix('/') == Some(here))
            };
            let is_absolute = listing.roots.iter().all(|root| root.path.starts_with('/'));
            let mut listing = listing.clone();
            if before.is_some_and(|it| it.is_empty() || is_here(it)) {
                let has_moved = !is_absolute && listing.folder.as_deref() != here;
                if listing.precision == Precision::Near || !end.is_empty() {
                    listing.selection = Selection { files: ending, ..Selection::default() };
                } else if has_moved {
                    listing.selection =
                        Selection { files: listing.selection.files, ..Selection::default() };
                }
                return Some(listing);
            }
        }
        // Without a listing, the unknown part is taken for one name.
        let (folder, name) = start.rsplit_once('/').map_or((".", start), |(folder, name)| {
            (if folder.is_empty() { "/" } else { folder }, name)
        });
        let depth = word.listing().map_or(Some(1), |it| it.selection.max_depth);
        let selection = Selection {
            files: Test::all([Test::path(format!("{name}*")), ending]),
            max_depth: depth.map(|depth| depth.max(1) + end.matches('/').count()),
            ..Selection::default()
        };
        let roots = vec![Root { path: folder.to_owned(), spelling: String::new() }];
        if start.is_empty() || word.listing().is_none() && word.uncertainty < Uncertainty::Any {
            return None;
        }
        Some(Listing {
            roots,
            selection,
            precision: Precision::Near,
            folder: None,
            prefix: String::new(),
        })
    }

    fn record_listed(&mut self, root: &Root, selection: &Selection, usage: Use, span: Span) {
        let mut selection = selection.clone();
        let walk = self.frame.walk.clone();
        let consumer = walk.as_ref().and_then(|walk| walk.usage);
        selection.takes_whole_folders = consumer.is_some() || usage.extent == Extent::Removed;
        if usage.extent != Extent::Removed {
            selection.links = selection.links.max(Links::ToFiles);
        }
        let mut uses = Vec::new();
        if usage.direction != Direction::Read {
            uses.push((TreeUse::Change, selection.clone()));
        }
        if usage.direction != Direction::Write {
            selection.contents.extend(walk.iter().flat_map(|walk| walk.contents()).cloned());
            uses.push((consumer.unwrap_or(TreeUse::Show), selection));
        }
        for base in self.state.folders.current.candidates.clone().iter() {
            let found = self.disk.resolve(&join(base, &root.path));
            for (usage, selection) in uses.iter().filter(|_| found.entry != Entry::Missing) {
                let tree = TreeAccess {
                    copied_from: None,
                    root: found.target.clone(),
                    spelling: root.spelling.clone(),
                    selection: selection.clone(),
                    usage: *usage,
                    is_run_time: true,
                    exclusion: Exclusion::None,
                };
                self.found(AccessKind::Tree(tree.into()), span);
            }
        }
    }
}
