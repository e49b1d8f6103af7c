//! Which files Gemini CLI could open for a path argument. The hook sees it before Gemini
//! reinterprets it.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use askgate_core::normalize_path;
use percent_encoding::percent_decode_str;

use crate::agents::tools::fields::Malformed;

/// Gemini decodes a path each time that it resolves it, which for an edit is more than once.
const MOST_DECODINGS: usize = 4;
/// Gemini searches 50 folders, but passes over those that are ignored, which this search cannot
/// tell.
const MOST_FOLDERS_SEARCHED: usize = 5_000;

/// The readings of the `file_path` of `read_file` or `write_file`.
pub(super) fn of_file(project: &str, written: &str) -> Vec<String> {
    decodings(normalize_path(project, without_at_sign(project, written)))
}

/// Whether `replace` could search for `written`, as it does for a relative path that is not there.
pub(super) fn is_searched_for(project: &str, written: &str) -> bool {
    !written.starts_with('/') && !of_file(project, written).iter().all(|it| Path::new(it).exists())
}

/// The absolute path that `replace` must be given in place of `written`, if it would otherwise
/// search for the file. It searches every folder of `--include-directories` too, and the hook is
/// not told which those are.
pub(super) fn in_place_of_search(
    project: &str,
    written: &str,
) -> Result<Option<String>, Malformed> {
    if !is_searched_for(project, written) {
        return Ok(None);
    }
    let readings = of_file(project, written);
    if readings.iter().any(|path| Path::new(path).exists()) {
        return Ok(readings.into_iter().next());
    }
    let problem = match files_ending_in(project, without_at_sign(project, written)).as_deref() {
        Some([only]) => return Ok(Some(only.clone())),
        Some([]) => "the project has no such file",
        Some(_) => "several files of the project have that name",
        None => "there is no such file, and too many folders to tell which is meant",
    };
    Err(Malformed(format!("{problem}: give its full path")))
}

/// An absolute `path`, and what it becomes each time that its `%61` escapes are decoded and its
/// links followed.
pub(super) fn decodings(path: String) -> Vec<String> {
    let decoded = |path: &str| {
        let decoded =
            percent_decode_str(path).decode_utf8().ok().filter(|decoded| decoded != path)?;
        Some(normalize_path("/", &decoded))
    };
    let next =
        |path: &String| decoded(path).or_else(|| decoded(fs::canonicalize(path).ok()?.to_str()?));
    std::iter::successors(Some(path), next).take(1 + MOST_DECODINGS).collect()
}

/// A leading `@` goes, with any slashes after it, unless a file really has that name.
fn without_at_sign<'a>(project: &str, written: &'a str) -> &'a str {
    let Some(marked) = written.strip_prefix('@') else { return written };
    let rest = marked.trim_start_matches(['/', '\\']);
    let exists = |path: &str| Path::new(&normalize_path(project, path)).exists();
    let first_name = written.split(['/', '\\']).next();
    if rest.is_empty() || exists(written) || rest == marked && first_name.is_some_and(exists) {
        written
    } else {
        rest
    }
}

/// The files below `project` whose path ends in `tail`, or `None` if there are too many folders to
/// be sure.
fn files_ending_in(project: &str, tail: &str) -> Option<Vec<String>> {
    let name = Path::new(tail).file_name();
    let tail = tail.replace('\\', "/");
    let (mut folders, mut found) = (VecDeque::from([PathBuf::from(project)]), Vec::new());
    for _ in 0..MOST_FOLDERS_SEARCHED {
        let Some(folder) = folders.pop_front() else { return Some(found) };
        for entry in fs::read_dir(folder).into_iter().flatten().map_while(Result::ok) {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(entry.path());
            } else if Some(&*entry.file_name()) == name {
                let path = entry.path().to_string_lossy().into_owned();
                found.extend(path.replace('\\', "/").ends_with(&tail).then_some(path));
            }
        }
    }
    None
}
