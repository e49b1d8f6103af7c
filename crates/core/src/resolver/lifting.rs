//! Answers asks without a prompt: by a grant, or by yolo mode.

use super::{PermissionResolver, is_managed};
use crate::{
    Access, AccessKind, Action, Cause, Coverage, Direction, Finding, Grant, Lift, Opening,
    PathAccess, Ruling, Target,
};

impl PermissionResolver {
    pub(super) fn lift<'a>(&self, mut ruling: Ruling, grants: impl Fn() -> &'a [Grant]) -> Ruling {
        let home = &self.disk.workspace().home;
        let Ruling { access, findings } = &mut ruling;
        for finding in findings {
            let is_yolo = self.config.settings.yolo_mode;
            if let AccessKind::Opening(opening) = &access.kind {
                if finding.action == Action::Ask && !is_managed(finding) {
                    let by_yolo = (is_yolo && finding.is_answerable()).then_some(Lift::Yolo);
                    let by_grant = self.opened_for_each(opening, finding, grants());
                    finding.lift(by_grant.map(Lift::by).or(by_yolo));
                }
            } else if finding.is_answerable() {
                let by_grant = answering(grants(), access, finding, home).map(Lift::by);
                finding.lift(by_grant.or(is_yolo.then_some(Lift::Yolo)));
            } else if finding.defers && !is_managed(finding) {
                // The agent would ask about it, and the person has said that nobody should.
                let asked = Finding { action: Action::Ask, ..finding.clone() };
                finding.defers = !is_yolo && answering(grants(), access, &asked, home).is_none();
            }
        }
        ruling
    }

    /// Lifts the asks of an opening by what a person has `approved` for this very run.
    pub(crate) fn lift_by_approval(&self, ruling: &mut Ruling, approved: &[Grant]) {
        let AccessKind::Opening(opening) = &ruling.access.kind else { return };
        for finding in ruling.findings.iter_mut().filter(|it| it.action == Action::Ask) {
            let grant = approved.iter().find(|grant| self.opens(grant, &opening.target, finding));
            finding.lift(grant.map(Lift::by));
        }
    }

    /// A grant that answers `finding`, if there is one for each of the opening's commands, or one
    /// for the path whatever uses it.
    fn opened_for_each<'a>(
        &self,
        opening: &Opening,
        finding: &Finding,
        grants: &'a [Grant],
    ) -> Option<&'a Grant> {
        let for_command = |command| {
            let mut own = grants.iter().filter(|grant| grant.confined_command() == Some(command));
            own.find(|grant| self.opens(grant, &opening.target, finding))
        };
        let each: Option<Vec<_>> = opening.commands.iter().map(for_command).collect();
        each.and_then(|each| each.first().copied()).or_else(|| {
            let Target::Path(path) = &opening.target else { return None };
            let mut path = path.clone();
            path.describe(&self.disk);
            answering(grants, &AccessKind::Path(path).into(), finding, &self.workspace().home)
        })
    }

    /// A grant for a folder opens no secret in it, nor anything else that a rule singles out,
    /// unless that rule is about the folder too.
    fn opens(&self, grant: &Grant, target: &Target, finding: &Finding) -> bool {
        let is_beyond_grants =
            matches!(finding.cause, Cause::SelfProtection | Cause::BrokenPolicy(_));
        if is_beyond_grants || !grant.opens(target, &self.workspace().home) {
            return false;
        }
        let (Some(path), true) = (target.path(), finding.is_specific()) else { return true };
        let folder = match &grant.coverage {
            Coverage::Folder(folder) => folder,
            Coverage::Pattern(pattern) => return !pattern.as_str().ends_with('*'),
            _ => return true,
        };
        let folder =
            PathAccess { target: folder.clone(), written: None, is_folder: true, ..path.clone() };
        let on_folder = self.by_policy(AccessKind::Path(folder).into(), None);
        on_folder
            .findings
            .iter()
            .any(|it| it.rule == finding.rule || it.is_by_guard() && finding.is_by_guard())
    }
}

/// A grant that answers `finding`. One for reading and one for writing together answer an ask for
/// both.
fn answering<'a>(
    grants: &'a [Grant],
    access: &Access,
    finding: &Finding,
    home: &str,
) -> Option<&'a Grant> {
    let find = |finding: &Finding| grants.iter().find(|grant| grant.answers(access, finding, home));
    let one_way = |direction| find(&Finding { direction: Some(direction), ..finding.clone() });
    match find(finding) {
        None if finding.direction == Some(Direction::Both) => {
            one_way(Direction::Read).and(one_way(Direction::Write))
        }
        found => found,
    }
}

impl Lift {
    fn by(grant: &Grant) -> Self {
        Self::Grant(grant.coverage.to_string())
    }
}
