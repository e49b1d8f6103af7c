//! The files that an `apply_patch` changes.

use askgate_core::{FileTool, Operation, normalize_path};

use crate::agents::common::{Operations, Site};
use crate::agents::fields::Malformed;
use crate::environment::resolve_with_tilde;

const START: &str = "*** Begin Patch";

/// Every file under a header. Codex takes a header with any space around it, so this does wherever
/// it stands.
pub(super) fn files(patch: &str, site: Site<'_>) -> Operations {
    let mut operations = Vec::new();
    let mut add = |tool, path: &str| {
        operations
            .extend(readings(path, site)?.into_iter().map(|path| Operation::File { tool, path }));
        Ok::<_, Malformed>(())
    };
    let mut updated = None;
    for (header, path) in
        patch.lines().filter_map(|line| line.trim().strip_prefix("*** ")?.split_once(": "))
    {
        match header {
            "Add File" | "Delete File" => add(FileTool::Write, path)?,
            "Update File" => add(FileTool::Edit, updated.insert(path))?,
            // A move also deletes the file that it started from.
            "Move to" => updated
                .take()
                .into_iter()
                .chain([path])
                .try_for_each(|path| add(FileTool::Write, path))?,
            _ => {}
        }
    }
    Ok(operations)
}

/// The files of a patch that a shell command hands to `apply_patch`. Codex calls the hook again for
/// the plainest forms of that, but lets the program run for all others.
pub(super) fn in_command(command: &str, site: Site<'_>) -> Operations {
    let Some((before, _)) = command.split_once(START) else { return Ok(Vec::new()) };
    let runs_it = |line: &str| {
        !line.starts_with(['+', '-'])
            && (line.contains("apply_patch") || line.contains("applypatch"))
    };
    if !command.lines().any(runs_it) {
        return Ok(Vec::new());
    }
    let moved =
        before.split_once("&&").and_then(|(first, _)| match shlex::split(first)?.as_slice() {
            [cd, folder]
                if cd == "cd" && !first.contains(['$', '`', '*', '?', '[', '{', ';', '|']) =>
            {
                Some(resolve_with_tilde(&site.workspace.home, site.cwd, folder))
            }
            _ => None,
        });
    let from = |cwd| files(command, Site { cwd, ..site });
    let found = from(moved.as_deref().unwrap_or(site.cwd))?;
    // A patch with only absolute paths names the same files from any folder.
    if moves_outside_patches(command) > usize::from(moved.is_some())
        && found != from("/no other folder")?
    {
        let why = "the folder that the patch applies in is not clear; give it absolute paths, or call apply_patch itself";
        return Err(Malformed(why.to_owned()));
    }
    Ok(found)
}

/// How many words of the command could change its folder.
fn moves_outside_patches(command: &str) -> usize {
    let mut parts = command.split(START);
    let before = parts.next().into_iter();
    let shell = before.chain(
        parts.map(|part| part.split_once("\n*** End Patch").map_or(part, |(_, after)| after)),
    );
    let shell = Vec::from_iter(shell).join(" ").replace(['\'', '"', '\\'], "");
    let words =
        shell.split(|character: char| character.is_whitespace() || ";&|(){}`=".contains(character));
    words
        .filter(|word| {
            matches!(*word, "cd" | "pushd" | "popd" | "--chdir" | "-execdir")
                || word.starts_with("-C")
        })
        .count()
}

/// Where Codex could take `path` to be. Its versions differ on `~`.
pub(super) fn readings(path: &str, site: Site<'_>) -> Result<Vec<String>, Malformed> {
    // Codex passes a path through a URL, which drops tabs and carriage returns.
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
