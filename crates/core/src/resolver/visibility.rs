//! What the policy says of a tool as a whole, before any call to it.

use super::judge::Judge;
use crate::policy::Surface;
use crate::{Action, CommandKind, Direction, FileTool, McpCall};

impl Judge<'_> {
    pub(super) fn tool_permission(self, tool: &str) -> Action {
        if let Some(call) = McpCall::native(tool) {
            return self.mcp(&call).action;
        }
        let directions: &[Direction] = match FileTool::named(tool) {
            None => &[],
            Some(FileTool::Write) => &[Direction::Write],
            Some(FileTool::Edit) => &[Direction::Read, Direction::Write],
            Some(_) => &[Direction::Read],
        };
        let denies_all =
            |path| self.view.catch_all(path).is_some() && self.loosest(path) == Action::Deny;
        if directions.iter().any(|&direction| denies_all(Surface::Path(direction))) {
            return Action::Deny;
        }
        self.loosest(Surface::Tool(tool))
    }

    /// What applies to a call that no specific rule matches, but no deny while some specific rule
    /// is looser.
    fn loosest(self, surface: Surface<'_>) -> Action {
        let baseline = self.finding("", self.view.catch_all(surface)).action;
        let by_kind = |action| {
            let is_so = |kind: &CommandKind| {
                self.view
                    .command_winner(*kind, |_| false, |_| false)
                    .is_some_and(|it| it.action == action)
            };
            surface == Surface::BASH && CommandKind::ALL.iter().any(is_so)
        };
        let is_excepted =
            |action| self.view.rule_in_force(surface, action).is_some() || by_kind(action);
        let has_way_in = || is_excepted(Action::Allow) || is_excepted(Action::Ask);
        if baseline == Action::Deny && has_way_in() { Action::Ask } else { baseline }
    }
}
