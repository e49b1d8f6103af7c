//! Holds the README and the pages under `docs` to the program.

mod examples;
mod links;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Each page, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = ["docs", "crates"].into_iter().flat_map(|name| list(&root().join(name)));
    let folders = [root(), root().join("docs")].into_iter().chain(below.filter(|it| it.is_dir()));
    let mut files = Vec::from_iter(folders.flat_map(|folder| list(&folder)));
    files.retain(|file| file.extension().is_some_and(|it| it == "md"));
    files.sort();
    assert!(files.len() > 10);
    files.into_iter().map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}
