//! What to offer a person who wants an approval remembered.

use std::collections::HashSet;

use super::programs::{is_granted_only_exactly, is_interpreter, runs_its_input, subcommand_depth};
use crate::access::{Standing, Usage};
use crate::path::{is_within, parent};
use crate::{Access, AccessKind, Action, CommandAccess, Coverage, Decision, Grant, McpCall, McpOperation, PathAccess};

/// The grants that together answer every ask of `decision`, or none if some ask cannot be answered by a grant.
pub fn suggest_grants(decision: &Decision, home: &str) -> Vec<Grant> {
    if decision.action() != Action::Ask {
        return Vec::new();
    }
    let suggest = |(access, finding)| Grant::answering(finding, Coverage::suggested(access, home)?);
    let mut grants: Vec<Grant> = decision.deciding().map(suggest).collect::<Option<_>>().unwrap_or_default();
    let mut seen = HashSet::new();
    grants.retain(|grant| seen.insert(grant.clone()));
    grants
}

impl Coverage {
    /// What a person who approves `access` most likely means to approve from now on: the subcommand, the file's folder,
    /// the MCP server. It is the access alone where more would hand out too much, and `None` where the call's text does
    /// not say what would run.
    pub fn suggested(access: &Access, home: &str) -> Option<Self> {
        let wider = match &access.kind {
            AccessKind::Command(command) if runs_its_input(command) => return None,
            AccessKind::Unknown { text, .. } if text.split_whitespace().next().is_some_and(is_fed_shell) => {
                return None;
            }
            AccessKind::Invalid { .. } => return None,
            AccessKind::Command(command) => leading_words(command).map(Self::Words),
            AccessKind::Path(path) => folder_of(path, home).map(Self::Folder),
            AccessKind::Mcp(McpCall { operation: McpOperation::Call, server, .. }) => server.clone().map(Self::Server),
            AccessKind::Tool { value: None, .. } | AccessKind::Incidental { .. } => Some(Self::Tool),
            _ => None,
        };
        Some(wider.filter(|wider| wider.covers(access, home)).unwrap_or_else(|| Self::exactly(access)))
    }
}

/// An interpreter is unknown only when its code is. For `eval` and `source`, the words still say where that comes from.
fn is_fed_shell(program: &str) -> bool {
    is_interpreter(program) && !matches!(program, "eval" | "source" | ".")
}

/// The program and its subcommand, if a grant may cover whatever follows them.
fn leading_words(command: &CommandAccess) -> Option<String> {
    if !matches!(command.standing, Standing::Ordinary | Standing::NeedsNoAllow) || command.environment.is_some() {
        return None;
    }
    let words: Vec<_> = command.words.iter().filter(|word| word.usage != Usage::Global { harmless: true }).collect();
    let names: Vec<&str> =
        std::iter::once(command.program()).chain(words.iter().skip(1).take(3).map(|word| word.text.as_str())).collect();
    let looks_like_subcommand = |word: &&str| {
        word.starts_with(|letter: char| letter.is_ascii_lowercase())
            && word.chars().all(|letter| letter.is_ascii_lowercase() || "-:".contains(letter))
    };
    let depth = subcommand_depth(&names).unwrap_or(if names.get(1).is_some_and(looks_like_subcommand) { 2 } else { 1 });
    let leading = words.get(..depth).filter(|leading| !leading.is_empty())?;
    let is_name = |text: &str| {
        !text.is_empty()
            && !text.starts_with(['-', '+'])
            && text.chars().all(|letter| letter.is_alphanumeric() || "_-+:./@".contains(letter))
    };
    // A runner's subcommand is another program, as in `uv run python`.
    let runs_another = depth == 3 || matches!(command.program(), "npx" | "pnpx" | "bunx" | "uvx" | "pnpm" | "yarn");
    let programs = leading.iter().enumerate().filter(|(at, _)| *at == 0 || runs_another && at + 1 == depth);
    let is_fit = leading.iter().all(|word| word.gap.is_none() && is_name(&word.text))
        && !programs.into_iter().any(|(_, word)| is_granted_only_exactly(&word.text));
    is_fit.then(|| leading.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
}

/// The home folder and those above it hold keys and credentials, so one file there never opens them.
fn folder_of(path: &PathAccess, home: &str) -> Option<String> {
    let folder = if path.is_folder() { path.path() } else { parent(path.path()) };
    (path.is_certain() && !is_within(folder, home)).then(|| folder.to_owned())
}
