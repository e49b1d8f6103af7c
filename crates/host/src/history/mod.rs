//! Reads the review log back, and learns from it. Memory does not grow with the length of the log.

mod files;
mod filter;
mod judges;
mod original;
mod reader;
mod record;
pub(crate) mod replay;
pub(crate) mod stats;
pub(crate) mod suggest;

pub(crate) use files::{Log, Snapshot};
pub(crate) use filter::Filter;
pub(crate) use reader::{Entry, Reader, Unread};
pub(crate) use record::{Ending, Gap, Record};

/// Once `map` has over `most` entries, forgets all but the commoner half. Returns whether it did.
fn keep_commonest<K, V>(
    map: &mut foldhash::HashMap<K, V>,
    most: usize,
    count: impl Fn(&V) -> usize,
) -> bool {
    if map.len() <= most {
        return false;
    }
    let mut counts: Vec<_> = map.values().map(&count).collect();
    let (_, &mut median, _) = counts.select_nth_unstable(map.len() / 2);
    map.retain(|_, value| count(value) > median);
    true
}

/// An absolute `path`, starting with `~` if it is in the home folder.
fn from_home(path: &str, home: &str) -> String {
    path.strip_prefix(home)
        .filter(|rest| rest.starts_with('/'))
        .map_or_else(|| path.to_owned(), |rest| format!("~{rest}"))
}
