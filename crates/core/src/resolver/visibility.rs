//! What the policy says of a tool as a whole, before any call to it.

use super::judge::Judge;
use crate::policy::Surface;
use crate::{Action, FileTool, McpCall};

impl Judge<'_> {
    pub(super) fn tool_permission(self, tool: &str) -> Action {
        if let Some(call) = McpCall::native(tool) {
            return self.mcp(&call).action;
        }
        let directions: &[bool] = match FileTool::named(tool) {
            None => &[],
            Some(FileTool::Write) => &[true],
            Some(FileTool::Edit) => &[false, true],
            Some(_) => &[false],
        };
        let denies_all =
            |path| self.view.catch_all(path).is_some() && self.loosest(path) == Action::Deny;
        if directions.iter().any(|&write| denies_all(Surface::Path { write })) {
            return Action::Deny;
        }
        self.loosest(Surface::Tool(tool))
    }

    /// What applies to a call that no specific rule matches, but no deny while some specific rule
    /// is looser.
    fn loosest(self, surface: Surface<'_>) -> Action {
        let baseline = self.finding("", self.view.catch_all(surface)).action;
        let is_excepted = |action| self.view.rule_in_force(surface, action).is_some();
        let has_way_in = || is_excepted(Action::Allow) || is_excepted(Action::Ask);
        if baseline == Action::Deny && has_way_in() { Action::Ask } else { baseline }
    }
}
