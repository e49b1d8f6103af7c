//! Saves what a call's accesses would change.

use std::ops::ControlFlow;

use super::at_risk::WILDCARDS;
use super::{Change, Extent, Need, Snapshot, SnapshotOwner, Undo, UndoStore, is_disposable};
use crate::access::{self, Certainty, PathUser};
use crate::kind::sets::DISCARD;
use crate::listing::{list_losses, list_unglobbed};
use crate::masking::Blanks;
use crate::path::{Disk, file_name, join, parent};
use crate::tree::{TreeUse, walk};
use crate::{
    Access, AccessKind, Action, Cause, Decision, Direction, Entry, Finding, Lift, PathAccess,
    PermissionResolver, Ruling, ToolCall, TreeAccess, shorten,
};

const LONGEST_SUMMARY: usize = 400;

/// What is to be saved.
pub(super) struct Plan<'a> {
    pub disk: &'a Disk,
    pub changes: Vec<Change>,
    /// Why it is not all that the call could lose.
    pub gap: Option<&'static str>,
}

/// `summary` is stored, so it must hold no known secret.
pub(super) fn start_snapshot(
    store: &dyn UndoStore,
    resolver: &PermissionResolver,
    call: &ToolCall,
    summary: &str,
) -> Box<dyn Snapshot> {
    let (summary, top) = (&shorten(summary, LONGEST_SUMMARY), resolver.disk().top());
    store.snapshot(SnapshotOwner { call, summary, top, settings: resolver.settings() })
}

/// Saves what `call` would change, and has `decision` say how that went.
pub(crate) fn save_before(
    store: &dyn UndoStore,
    resolver: &PermissionResolver,
    (call, blanks): (&ToolCall, &Blanks),
    decision: &mut Decision,
) -> Option<Box<dyn Snapshot>> {
    let (disk, settings) = (resolver.disk(), resolver.settings());
    let changing = decision.rulings.iter().find(|ruling| changes_files(&ruling.access))?;
    let summary = match call.command() {
        Some(command) => blanks.in_text(command),
        None => format!("{} {}", call.tool, changing.access.subject()),
    };
    // The decision's own accesses have their secrets blanked, and do not say what git discards.
    let (accesses, losses) = list_losses(call, disk, &settings.command_effects);
    let mut plan = Plan { disk, changes: Vec::new(), gap: None };
    accesses.iter().for_each(|access| plan.add_access(access));
    losses.iter().for_each(|loss| plan.add_loss(loss));
    let commands = accesses.iter().filter(|it| it.kinds().is_some());
    if call.command().is_some_and(|line| line.contains(WILDCARDS)) && commands.count() > 1 {
        plan.add_late_matches(&list_unglobbed(call, disk, &settings.command_effects));
    }
    plan.changes.sort_by_key(|change| change.need);

    let mut snapshot = start_snapshot(store, resolver, call, &summary);
    let saved = snapshot.save(&plan.changes, &|path| is_disposable(disk, path));
    if let Err(why) = &saved
        && !settings.yolo_mode
    {
        ask_where_only_the_preset_allows(decision, why);
    }
    decision.undo = match saved.err().or(plan.gap.map(str::to_owned)) {
        Some(why) => Some(Undo::Unsaved(why)),
        None => snapshot.id().map(Undo::Saved),
    };
    Some(snapshot)
}

fn changes_files(access: &Access) -> bool {
    match &access.kind {
        AccessKind::Path(path) => {
            path.direction != Direction::Read && path.certainty != Certainty::Possible
        }
        AccessKind::Tree(tree) => {
            matches!(tree.usage, TreeUse::Change | TreeUse::Remove | TreeUse::Unpack)
        }
        _ => access.kinds().is_some_and(|kinds| kinds.overlaps(DISCARD)),
    }
}

fn ask_where_only_the_preset_allows(decision: &mut Decision, why: &str) {
    let is_by_user = |finding: &Finding| match &finding.lifted_by {
        Some(lift) => matches!(lift, Lift::Grant(_)),
        None => {
            finding.rule.as_ref().is_some_and(|it| !it.is_presets()) && finding.surface != "path"
        }
    };
    let has_say = |it: &&Ruling| {
        changes_files(&it.access)
            || it.access.kinds().is_some_and(|it| it != crate::kind::sets::READ)
    };
    let is_users =
        decision.rulings.iter().filter(has_say).flat_map(|it| &it.findings).any(is_by_user);
    let is_asked = decision.action() == Action::Ask && !decision.defers();
    if let Some(first) = decision.rulings.iter_mut().find(|ruling| changes_files(&ruling.access))
        && !is_users
        && !is_asked
    {
        first.findings.push(Finding::for_person("undo", Cause::Unsaved(why.to_owned())));
    }
}

impl Plan<'_> {
    pub(super) fn add(&mut self, path: String, extent: Extent, need: Need) {
        if !is_disposable(self.disk, &path) {
            self.changes.push(Change { path, extent, need });
        }
    }

    fn add_access(&mut self, access: &Access) {
        match &access.kind {
            AccessKind::Path(path) if path.direction != Direction::Read => self.add_path(path),
            // Its destination has an access of its own.
            AccessKind::Tree(tree) if tree.copied_from.is_some() => {}
            AccessKind::Tree(tree) if tree.usage == TreeUse::Change => self.add_tree(tree),
            AccessKind::Tree(tree) if tree.usage == TreeUse::Unpack => {
                self.add_at_risk(vec![tree.folder().to_owned()]);
            }
            AccessKind::Unknown { .. } => self.gap = Some("part of the line cannot be followed"),
            _ => {}
        }
    }

    fn add_path(&mut self, path: &PathAccess) {
        if path.certainty == Certainty::Unnamed && path.is_outside {
            self.gap = Some("the name of one of its files is only known when it runs");
        }
        // An ellipsis stands for any name below a folder, which has an access of its own.
        if !path.is_certain() || file_name(&path.target).contains('…') && self.is_missing(path) {
            return;
        }
        let is_sure = path.is_edited_by_command || path.user != PathUser::Other;
        let extent = match path.extent {
            access::Extent::Itself if !is_sure && path.is_folder => return,
            access::Extent::Itself => Extent::Itself,
            access::Extent::Replaced => Extent::Contents,
            access::Extent::Removed => Extent::Everything,
        };
        let mut need = if is_sure { Need::Required } else { Need::Guessed };
        // `rm` and `sed -i` take the symlink itself, and a redirect the file behind it.
        if let Some(written) = &path.written {
            let link = join(&self.disk.resolve(parent(written)).target, file_name(written));
            if matches!(self.disk.entry(&link), Entry::Link(_)) {
                self.add(link, Extent::Itself, need);
                if extent == Extent::Everything {
                    need = Need::Wanted;
                }
            }
        }
        self.add(path.target.clone(), extent, need);
    }

    fn is_missing(&self, path: &PathAccess) -> bool {
        self.disk.entry(&path.target) == Entry::Missing
    }

    fn add_tree(&mut self, tree: &TreeAccess) {
        if is_disposable(self.disk, tree.folder()) {
            return;
        }
        let (disk, mut folder) = (self.disk, (String::new(), false));
        let walked = walk(
            disk,
            tree,
            |_, _| Some(()),
            |path, ()| {
                if folder.0 != parent(path) {
                    folder = (parent(path).to_owned(), is_disposable(disk, parent(path)));
                }
                if !folder.1 {
                    self.changes.push(Change::new(path, Extent::Itself, Need::Required));
                }
                ControlFlow::Continue(())
            },
        );
        if walked.is_err() {
            self.add(tree.folder().to_owned(), Extent::Everything, Need::Required);
        } else if tree.selection.takes_whole_folders {
            // The walk names no symlink and no folder.
            self.add(tree.folder().to_owned(), Extent::Contents, Need::Wanted);
        }
    }
}
