//! Rules on a use of an MCP server.

use super::judge::Judge;
use crate::policy::{Surface, wildcard_match};
use crate::{Action, Cause, Finding, McpCall, McpOperation, Rule};

const MCP: Surface<'static> = Surface::Tool("mcp");

impl Judge<'_> {
    pub(super) fn mcp(self, call: &McpCall) -> Finding {
        let on_mcp = self.view.matching(MCP, |rule| matches_rule(rule, call));
        let by_name =
            call.native_name.as_deref().and_then(|name| self.view.catch_all(Surface::Tool(name)));
        let winner = match by_name {
            Some(named) => on_mcp.specific.filter(|rule| rule.action >= named.action).or(by_name),
            None => on_mcp.winner,
        };
        let allows_something = || self.view.rule_in_force(MCP, Action::Allow).is_some();
        if winner.is_none() && call.operation != McpOperation::Call && allows_something() {
            return Finding::new("mcp", Action::Allow, Cause::McpDiscovery);
        }
        self.finding("mcp", winner)
    }
}

fn matches_rule(rule: &Rule, call: &McpCall) -> bool {
    let (pattern, restricts) = (rule.pattern.as_str(), rule.action.restricts());
    matches_a_name(pattern, restricts, call) || restricts && matches_as_rewritten(pattern, call)
}

/// To make a native name, an agent may turn a tool's punctuation into `_`, and add a hash where two
/// names then collide. A restriction written with the server's own name for the tool must still
/// hold.
fn matches_as_rewritten(pattern: &str, call: &McpCall) -> bool {
    let Some(name) = call.native_name.as_deref() else { return false };
    let rewrite = |text: &str| {
        text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '*' && c != '?', "_")
    };
    let on_server = pattern
        .split_once(':')
        .map(|(server, tool)| format!("{}:{}", rewrite(server), rewrite(tool)));
    let is_hash = |text: &str| text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let unhashed = name
        .rsplit_once('_')
        .filter(|(_, end)| is_hash(end))
        .and_then(|(name, _)| McpCall::native(name));
    let pattern = on_server.unwrap_or_else(|| rewrite(pattern));
    std::iter::once(call).chain(&unhashed).any(|call| matches_a_name(&pattern, true, call))
}

fn matches_a_name(pattern: &str, restricts: bool, call: &McpCall) -> bool {
    let tool = call.tool.as_deref();
    if wildcard_match(pattern, call.operation.as_str())
        || tool.is_some_and(|tool| wildcard_match(pattern, tool))
    {
        return true;
    }
    if call.server.as_deref().is_some_and(|server| matches_on_server(pattern, server, tool)) {
        return true;
    }
    if !restricts {
        return false;
    }
    let own_name =
        call.server.as_deref().zip(tool).filter(|(server, tool)| names_its_server(tool, server));
    let own_name = own_name.and_then(|(server, tool)| tool.get(server.len()..)?.strip_prefix('_'));
    if own_name.is_some_and(|name| wildcard_match(pattern, name)) {
        return true;
    }
    // Where a name does not show where the server ends, a restriction is tried at each place where
    // it could.
    let (joined, separator) =
        match (call.native_name.as_deref().and_then(|name| name.strip_prefix("mcp__")), tool) {
            (Some(joined), _) => (joined, "__"),
            (None, Some(tool))
                if call.server.as_deref().is_none_or(|server| names_its_server(tool, server)) =>
            {
                (tool, "_")
            }
            _ => return false,
        };
    joined.match_indices(separator).take(16).any(|(at, _)| {
        let (server, rest) = joined.split_at(at);
        matches_on_server(pattern, server, rest.strip_prefix(separator))
    })
}

/// The proxy takes a tool's name with its server's in front, too.
fn names_its_server(tool: &str, server: &str) -> bool {
    tool.get(..server.len())
        .is_some_and(|start| start.replace('-', "_") == server.replace('-', "_"))
}

/// Tries `server`, `server:tool` and `server_tool`, with `-` and `_` alike in the server's name.
fn matches_on_server(pattern: &str, server: &str, tool: Option<&str>) -> bool {
    let server = server.replace('-', "_");
    let alike_up_to = |end: usize| {
        let (name, rest) = pattern.split_at(pattern.floor_char_boundary(end));
        name.replace('-', "_") + rest
    };
    let by_colon = alike_up_to(pattern.find(':').unwrap_or(pattern.len()));
    wildcard_match(&by_colon, &server)
        || match tool {
            Some(tool) => {
                wildcard_match(&by_colon, &format!("{server}:{tool}"))
                    || wildcard_match(&alike_up_to(server.len()), &format!("{server}_{tool}"))
            }
            None => by_colon.strip_suffix(":*").is_some_and(|name| wildcard_match(name, &server)),
        }
}
