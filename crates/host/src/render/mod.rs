//! Text for people and JSON for programs.

pub(crate) mod config;
pub(crate) mod plain;
pub(crate) mod style;
pub(crate) mod trust;
pub(crate) mod undo;
pub(crate) mod verdict;

use std::io::{self, Write};

use serde::Serialize;

/// Writes `value` as one line of JSON.
pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// As in `1 file` and `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
