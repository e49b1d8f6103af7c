//! The files that an `apply_patch` changes. Several agents give this tool to OpenAI's models.

use askgate_core::{FileTool, Operation, normalize_path};

use super::fields::Malformed;
use super::{Operations, Site, check_count};
use crate::compose::environment::resolve_with_tilde;

pub(crate) const START: &str = "*** Begin Patch";

/// The files of a patch that is the whole input of a tool.
pub(crate) fn operations(patch: &str, site: Site<'_>) -> Operations {
    let files = files(patch, site)?;
    if files.is_empty() {
        return Err(Malformed("the patch names no file".to_owned()));
    }
    Ok(files)
}

/// Every file under a header. The tool takes a header with any space around it, so this does
/// wherever it stands.
pub(crate) fn files(patch: &str, site: Site<'_>) -> Operations {
    let mut operations = Vec::new();
    let mut add = |tool, path: &str| {
        for path in readings(path, site)? {
            operations.push(Operation::File { tool, path });
        }
        check_count(&operations)
    };
    let mut updated = None;
    for line in patch.lines() {
        match line.trim().strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            Some(("Add File" | "Delete File", path)) => add(FileTool::Write, path)?,
            Some(("Update File", path)) => {
                updated = Some(path);
                add(FileTool::Edit, path)?;
            }
            Some(("Move to", path)) => {
                // A move also deletes the file that it started from.
                if let Some(source) = updated.take() {
                    add(FileTool::Write, source)?;
                }
                add(FileTool::Write, path)?;
            }
            _ => {}
        }
    }
    Ok(operations)
}

/// Where the tool could take `path` to be. Its versions differ on `~`.
pub(crate) fn readings(path: &str, site: Site<'_>) -> Result<Vec<String>, Malformed> {
    // It passes a path through a URL, which drops tabs and carriage returns.
    if path.contains(|character: char| character.is_ascii_control()) {
        return Err(Malformed("a path holds a control character".to_owned()));
    }
    let mut readings = vec![
        normalize_path(site.cwd, path),
        resolve_with_tilde(&site.workspace.home, site.cwd, path),
    ];
    readings.dedup();
    Ok(readings)
}
