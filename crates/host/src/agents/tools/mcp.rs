//! MCP tools whose name is a server's and a tool's, joined by a character that either may hold.

use askgate_core::{McpCall, McpOperation, Operation};

use super::Operations;
use super::fields::Malformed;

/// How many places in a name are tried as the end of a server's.
const MOST_JOINTS: usize = 8;

/// A call of `name` on each of `servers` that it could belong to.
pub(crate) fn on_known_servers(
    name: &str,
    joint: char,
    servers: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<Operation> {
    let on_server = |server: &str| {
        let is_kept = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
        let written = server.replace(|it| !is_kept(it), &joint.to_string());
        let tool = name.strip_prefix(server).or(name.strip_prefix(&written))?;
        Some(call(server, tool.strip_prefix(joint)?))
    };
    servers.into_iter().filter_map(|server| on_server(server.as_ref())).collect()
}

/// A call for each way to split `name`, where the servers are not known.
pub(crate) fn on_any_server(name: &str, joint: char) -> Operations {
    if name.matches(joint).count() > MOST_JOINTS {
        return Err(Malformed::past_limit(MOST_JOINTS, "parts in a tool's name"));
    }
    let splits = name.match_indices(joint).map(|(at, _)| name.split_at(at));
    Ok(splits.map(|(server, tool)| call(server, tool.trim_start_matches(joint))).collect())
}

/// A rule that names the tool holds in every agent, so it goes by the name that most give it.
fn call(server: &str, tool: &str) -> Operation {
    let mut call = McpCall::new(McpOperation::Call, Some(server), Some(tool));
    call.native_name = Some(format!("mcp__{server}__{tool}"));
    Operation::Mcp(call)
}
