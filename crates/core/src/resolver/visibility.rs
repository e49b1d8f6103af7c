//! What the policy says of a tool as a whole, before any call to it.

use super::judge::Judge;
use crate::policy::Surface;
use crate::{Action, FileTool, McpCall};

impl Judge<'_> {
    pub(super) fn tool_permission(self, tool: &str) -> Action {
        if let Some(call) = McpCall::native(tool) {
            return self.mcp(&call).action;
        }
        let writes = FileTool::named(tool).map(|tool| matches!(tool, FileTool::Write | FileTool::Edit));
        let on_paths = writes.map(|write| Surface::Path { write }).filter(|&path| self.view.catch_all(path).is_some());
        if on_paths.is_some_and(|path| self.loosest(path) == Action::Deny) {
            return Action::Deny;
        }
        self.loosest(Surface::Tool(tool))
    }

    /// What applies to a call that no specific rule matches, but no deny while some specific rule is looser.
    fn loosest(self, surface: Surface<'_>) -> Action {
        let baseline = self.finding("", self.view.catch_all(surface)).action;
        let mut exceptions = self.view.specific_rules(surface).filter(|rule| rule.action != Action::Deny);
        let wins = |exception: &crate::Rule| {
            self.view
                .winner(surface, |rule| rule.pattern == exception.pattern)
                .is_some_and(|rule| rule.action != Action::Deny)
        };
        if baseline == Action::Deny && exceptions.any(|rule| wins(rule)) { Action::Ask } else { baseline }
    }
}
