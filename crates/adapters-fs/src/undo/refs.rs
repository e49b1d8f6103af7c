//! Git's branches, tags and stashes, read and written as git keeps them in files.
//!
//! Only a name is saved. Git keeps the commits of a deleted branch until it collects its garbage.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags, openat, renameat, unlinkat};

use super::place::Places;
use super::state::PathState;

const STASHES: &str = "logs/refs/stash";

/// Those of the repository whose git directory is `git_dir`.
pub(super) fn of(git_dir: &Path) -> Result<Vec<(PathBuf, PathState)>, String> {
    if git_dir.join("reftable").exists() {
        return Err("the repository keeps its branches in a reftable".to_owned());
    }
    let (mut refs, mut rest) = (packed(git_dir), vec![git_dir.join("refs")]);
    while let Some(path) = rest.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => rest.extend(entries.flatten().map(|it| it.path())),
            Err(_) => drop(refs.insert(path.clone(), text_of(&path).trim().to_owned())),
        }
    }
    let is_own = |path: &Path| {
        !["refs/remotes", "refs/stash"].iter().any(|it| path.starts_with(git_dir.join(it)))
    };
    refs.retain(|path, object| is_object(object) && is_own(path));
    let mut found =
        Vec::from_iter(refs.into_iter().map(|(path, object)| (path, PathState::Ref { object })));
    let log = git_dir.join(STASHES);
    for (position, line) in text_of(&log).lines().enumerate() {
        found.push((
            log.join(format!("{position:06}-{}", commit_of(line))),
            PathState::Stash { line: line.to_owned() },
        ));
    }
    Ok(found)
}

/// Whether git still has a ref or a stash of the name in `path`.
pub(super) fn exists(path: &Path, state: &PathState) -> bool {
    match state {
        PathState::Stash { line } => path
            .parent()
            .is_some_and(|log| text_of(log).lines().any(|it| commit_of(it) == commit_of(line))),
        _ => path.is_file() || git_dir_of(path).is_some_and(|it| packed(it).contains_key(path)),
    }
}

pub(super) fn restore(places: &mut Places, path: &Path, state: &PathState) -> io::Result<()> {
    let git_dir = git_dir_of(path).ok_or_else(|| io::Error::other("its repository is gone"))?;
    match state {
        PathState::Ref { object } => {
            require_object(git_dir, object)?;
            write(places, path, &format!("{object}\n"))
        }
        PathState::Stash { .. } if exists(path, state) => Ok(()),
        PathState::Stash { line } => {
            require_object(git_dir, commit_of(line))?;
            let (log, text) = (git_dir.join(STASHES), text_of(&git_dir.join(STASHES)));
            let mut lines = Vec::from_iter(text.lines());
            let time =
                |line: &str| line.split('\t').next()?.rsplit(' ').nth(1)?.parse::<u64>().ok();
            // Among those of the same second, it goes where it was.
            let position =
                path.file_name().and_then(|it| it.to_str()?.split('-').next()?.parse().ok());
            let first = lines.partition_point(|it| time(it) < time(line));
            let last = lines.partition_point(|it| time(it) <= time(line));
            lines.insert(position.unwrap_or(last).min(last).max(first), line);
            let newest = commit_of(lines.last().copied().unwrap_or_default());
            write(places, &git_dir.join("refs/stash"), &format!("{newest}\n"))?;
            write(places, &log, &(lines.join("\n") + "\n"))
        }
        _ => Ok(()),
    }
}

/// Whether bringing back the deleted file at `path` in a git directory would mislead git: it belongs
/// to a step that has ended, or git has only packed it.
pub(super) fn is_outdated(path: &Path) -> bool {
    let Some(git_dir) =
        path.ancestors().skip(1).find(|it| it.ends_with(".git") && it.join("HEAD").exists())
    else {
        return false;
    };
    let first = path
        .strip_prefix(git_dir)
        .ok()
        .and_then(|it| it.iter().next()?.to_str())
        .unwrap_or_default();
    path.extension().is_some_and(|it| it == "lock")
        || first.starts_with(char::is_uppercase)
        || first.starts_with("rebase-")
        || first == "sequencer"
        || first == "refs" && packed(git_dir).contains_key(path)
}

fn git_dir_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| it.join("objects").is_dir() && it.join("HEAD").is_file())
}

fn packed(git_dir: &Path) -> BTreeMap<PathBuf, String> {
    let text = text_of(&git_dir.join("packed-refs"));
    let refs = text.lines().filter_map(|line| line.split_once(' '));
    let refs = refs.filter(|(object, name)| {
        is_object(object) && name.starts_with("refs/") && !name.contains("..")
    });
    refs.map(|(object, name)| (git_dir.join(name), object.to_owned())).collect()
}

fn is_object(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|it| it.is_ascii_hexdigit())
}

fn commit_of(line: &str) -> &str {
    line.split(' ').nth(1).filter(|it| is_object(it)).unwrap_or("none")
}

fn text_of(path: &Path) -> String {
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A ref to nothing would break most of git's commands.
fn require_object(git_dir: &Path, object: &str) -> io::Result<()> {
    let (objects, (group, rest)) = (git_dir.join("objects"), object.split_at(2));
    let pairs = object
        .as_bytes()
        .chunks(2)
        .filter_map(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
    let id = Vec::from_iter(pairs);
    let packs =
        fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|it| it.path());
    let mut indexes =
        packs.filter(|it| it.extension().is_some_and(|it| it == "idx")).flat_map(fs::read);
    let is_there = objects.join(group).join(rest).exists()
        || objects.join("info/alternates").exists()
        || indexes.any(|index| memchr::memmem::find(&index, &id).is_some());
    if is_there { Ok(()) } else { Err(io::Error::other("git no longer has its commit")) }
}

/// Writes as git does, so that the two cannot write at once.
fn write(places: &mut Places, path: &Path, text: &str) -> io::Result<()> {
    let place = places.make(path)?;
    let mut lock = place.name.to_owned();
    lock.push(".lock");
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = File::from(openat(&place.directory, &lock, flags, Mode::from_raw_mode(0o666))?);
    file.write_all(text.as_bytes())
        .and_then(|()| Ok(renameat(&place.directory, &lock, &place.directory, place.name)?))
        .inspect_err(|_| unlinkat(&place.directory, &lock, AtFlags::empty()).unwrap_or_default())
}
