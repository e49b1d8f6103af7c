//! The wanted files of a checkout, with what it takes to tell whether they are still the same.
//!
//! A directory's modification time changes when a name in it does. So a listing holds that time for
//! each directory, and an update reads only those whose time differs. It stays in the form in which
//! it is cached, since most calls only pick its few files out: entries that each end in a NUL,
//! `d<time> <directory>` and after that `f<file>` for each file in it, the shallowest first.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::fs;
use std::os::fd::AsFd;
use std::time::{Duration, Instant, SystemTime};

use rustix::fs::{AtFlags, CWD, statat};

const MOST_DIRECTORIES: usize = 20_000;
/// What is not reached in this time is left for the next update.
const LONGEST_UPDATE: Duration = Duration::from_millis(1500);
const NANOS_IN_SECOND: u64 = 1_000_000_000;
/// The time of a directory that must be read again.
const UNSURE: &str = "?";
#[rustfmt::skip]
const SKIPPED: &[&str] = &[
    ".cache", ".git", ".gradle", ".hg", ".jj", ".next", ".tox", ".yarn", "Pods", "__pycache__",
    "bower_components", "node_modules", "site-packages",
];
/// The files that mark a directory of build output, or a virtual environment.
const MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy)]
pub(super) struct Listing<'a> {
    top: &'a str,
    text: &'a str,
}

/// What is directly in one directory, each path starting with `/` at the top.
#[derive(Default)]
struct Contents {
    files: Vec<String>,
    directories: Vec<String>,
}

impl<'a> Listing<'a> {
    pub(super) fn read(top: &'a str, text: &'a str) -> Self {
        Self { top, text }
    }

    pub(super) fn files(self) -> Vec<String> {
        let starts = memchr::memmem::find_iter(self.text.as_bytes(), b"\0f");
        let files = starts.filter_map(|at| self.text.get(at + 2..)?.split('\0').next());
        files.map(|file| format!("{}{file}", self.top)).collect()
    }

    /// Each directory after its time.
    pub(super) fn directories(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.text.split('\0').filter_map(|entry| entry.strip_prefix('d')?.split_once(' '))
    }

    /// Whether the first `count` directories are unchanged.
    pub(super) fn still_holds(self, count: usize) -> bool {
        // Paths from the top spare the kernel half of each walk.
        let Ok(top) = fs::File::open(self.top) else { return false };
        let is_same = |(time, path): (&str, &str)| {
            let path = path.strip_prefix('/').unwrap_or(".");
            u64::from_str_radix(time, 16).is_ok_and(|time| modified(&top, path) == Some(time))
        };
        !self.text.is_empty() && self.directories().take(count).all(is_same)
    }

    /// The text of the listing as the disk now is.
    pub(super) fn updated(self, wants: &dyn Fn(&str) -> bool) -> String {
        let (mut known, started) = (self.by_directory(), Instant::now());
        let (mut text, mut queue) = (String::new(), VecDeque::from([String::new()]));
        for _ in 0..MOST_DIRECTORIES {
            let Some(path) = queue.pop_front() else { break };
            let mut time = self.time_of(&path);
            let (old_time, mut contents) = known.remove(path.as_str()).unwrap_or_default();
            if time == UNSURE || time != old_time {
                if started.elapsed() < LONGEST_UPDATE {
                    contents = self.contents_of(&path, wants);
                } else {
                    UNSURE.clone_into(&mut time);
                }
            }
            let _ = write!(text, "d{time} {path}\0");
            text.extend(contents.files.iter().flat_map(|file| ["f", file, "\0"]));
            queue.extend(contents.directories);
        }
        text
    }

    fn by_directory(self) -> HashMap<&'a str, (&'a str, Contents)> {
        let mut known = HashMap::<_, (_, Contents)>::new();
        for (time, path) in self.directories() {
            known.entry(path).or_default().0 = time;
            if let Some((parent, _)) = path.rsplit_once('/') {
                known.entry(parent).or_default().1.directories.push(path.to_owned());
            }
        }
        for file in self.text.split('\0').filter_map(|entry| entry.strip_prefix('f')) {
            let (parent, _) = file.rsplit_once('/').unwrap_or_default();
            known.entry(parent).or_default().1.files.push(file.to_owned());
        }
        known
    }

    fn contents_of(self, directory: &str, wants: &dyn Fn(&str) -> bool) -> Contents {
        let mut contents = Contents::default();
        for entry in
            fs::read_dir(format!("{}{directory}", self.top)).into_iter().flatten().flatten()
        {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if MARKS.contains(&name.as_str()) && !directory.is_empty() {
                return Contents::default();
            }
            let path = format!("{directory}/{name}");
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                if !SKIPPED.contains(&name.as_str()) {
                    contents.directories.push(path);
                }
            } else if wants(&format!("{}{path}", self.top)) {
                contents.files.push(path);
            }
        }
        contents.files.sort_unstable();
        contents.directories.sort_unstable();
        contents
    }

    fn time_of(self, directory: &str) -> String {
        let Some(time) = modified(CWD, &format!("{}{directory}", self.top)) else {
            return UNSURE.to_owned();
        };
        // A second change within one tick of the disk's clock would leave the time as it is.
        let tick = Duration::from_millis(if time % NANOS_IN_SECOND == 0 { 2000 } else { 20 });
        let age = (SystemTime::UNIX_EPOCH + Duration::from_nanos(time)).elapsed();
        if age.is_ok_and(|age| age < tick) { UNSURE.to_owned() } else { format!("{time:x}") }
    }
}

/// When the directory at `path` last changed, in nanoseconds.
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn modified(start: impl AsFd, path: &str) -> Option<u64> {
    let found = statat(start, path, AtFlags::empty()).ok()?;
    let seconds = found.st_mtime as u64;
    Some(seconds.wrapping_mul(NANOS_IN_SECOND).wrapping_add(found.st_mtime_nsec as u64))
}
