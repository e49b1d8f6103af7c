//! A patch that goes through the shell.

use crate::agents::tools::fields::Malformed;
use crate::agents::tools::patch::{START, files};
use crate::agents::tools::{Operations, Site, check_length};
use crate::compose::environment::resolve_with_tilde;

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
    let moved = leading_cd(before)
        .map(|folder| resolve_with_tilde(&site.workspace.home, site.cwd, &folder));
    check_length(moved.as_deref().unwrap_or_default())?;
    let from = |cwd| files(command, Site { cwd, ..site });
    let found = from(moved.as_deref().unwrap_or(site.cwd))?;
    // A patch with only absolute paths names the same files from any folder.
    if moves_outside_patches(command) > usize::from(moved.is_some())
        && found != from("/no other folder")?
    {
        let why = "the folder that the patch applies in is not clear; \
                   give it absolute paths, or call apply_patch itself";
        return Err(Malformed(why.to_owned()));
    }
    Ok(found)
}

/// The folder of a plain `cd FOLDER &&` at the start of `command`.
fn leading_cd(command: &str) -> Option<String> {
    let (first, _) = command.split_once("&&")?;
    if first.contains(['$', '`', '*', '?', '[', '{', ';', '|']) {
        return None;
    }
    let mut words = shlex::Shlex::new(first);
    match (words.next().as_deref(), words.next(), words.next()) {
        (Some("cd"), folder, None) if !words.had_error => folder,
        _ => None,
    }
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
