//! Takes the lines of denied files out of what a client's `grep` tool found.
//!
//! The tool prints `name:12: text` for a match and `name-12- text` for context. A name or a text
//! can itself hold such a marker, so every reading of a line that names a real file is judged.

use std::collections::HashMap;
use std::path::Path;

use askgate_core::{
    Action, Cause, FileTool, Operation, PermissionResolver, ToolCall, normalize_path,
};

use crate::agents::tools::LONGEST_PATH;

/// Gives no count and no name, since the model chose the pattern and could probe a secret with it.
const NOTE: &str = "[Some lines were withheld: the permission policy denies their files, or no such file was found.]";

/// `output` of the call `search` without the denied lines, or `None` if it has none.
pub(crate) fn withhold_denied(
    resolver: &PermissionResolver,
    search: &ToolCall,
    output: &str,
) -> Option<String> {
    let searched = search.operations.iter().find_map(|operation| match operation {
        Operation::File { path, .. } => Some(path.as_str()),
        _ => None,
    });
    let Some(searched) = searched else { return Some(NOTE.to_owned()) };
    let folder = if Path::new(searched).is_dir() {
        searched.to_owned()
    } else {
        normalize_path(searched, "..")
    };
    let mut known = HashMap::new();
    let mut denial_of = |name| {
        *known.entry(name).or_insert_with(|| {
            let file = normalize_path(&folder, name);
            Path::new(&file).is_file().then(|| is_denied(resolver, search, file))
        })
    };
    let (mut shown, mut is_any_withheld) = (String::new(), false);
    for line in output.split('\n') {
        // A line that has a marker and names no file came from a file whose name was garbled.
        if possible_names(line).next().is_none()
            || possible_names(line).filter_map(&mut denial_of).max() == Some(false)
        {
            shown.extend([line, "\n"]);
        } else {
            is_any_withheld = true;
        }
    }
    if !is_any_withheld {
        return None;
    }
    Some(format!("{shown}\n{NOTE}").trim_start_matches('\n').to_owned())
}

/// What stands before each `:12: ` and `-12- ` in `line`.
fn possible_names(line: &str) -> impl Iterator<Item = &str> {
    let marks = line.match_indices([':', '-']).take_while(|(at, _)| *at <= LONGEST_PATH);
    marks.filter_map(|(at, mark)| {
        let (name, rest) = line.split_at(at);
        let number = rest.strip_prefix(mark)?;
        let after = number.trim_start_matches(|c: char| c.is_ascii_digit());
        (after.len() < number.len() && after.strip_prefix(mark)?.starts_with(' ')).then_some(name)
    })
}

/// The search itself was let through, so a catch-all on `read` or `grep` has had its say.
fn is_denied(resolver: &PermissionResolver, search: &ToolCall, file: String) -> bool {
    let tools = [FileTool::Read, FileTool::Grep];
    let mut call = search.clone();
    call.input_text.clear();
    call.operations = tools.map(|tool| Operation::File { tool, path: file.clone() }).into();
    resolver.judge(&call).deciding().any(|(_, finding)| {
        let is_on_tool = tools.iter().any(|tool| tool.as_str() == finding.surface);
        let is_named = finding.cause == Cause::Rule
            && finding.rule.as_ref().is_some_and(|rule| !rule.pattern.is_catch_all());
        finding.action == Action::Deny && (is_named || !is_on_tool)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_marker_gives_a_name() {
        for (line, names) in [
            ("a.rs:12: x", &["a.rs"][..]),
            ("a-1-b.rs-3- ", &["a-1-b.rs"]),
            ("a:1: b:2: see c-3- d", &["a", "a:1: b", "a:1: b:2: see c"]),
            ("a:: b:1:c -1: d", &[]),
            ("[100 matches limit reached]", &[]),
        ] {
            assert_eq!(possible_names(line).collect::<Vec<_>>(), names, "{line}");
        }
    }
}
