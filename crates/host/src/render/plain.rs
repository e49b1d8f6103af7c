//! What some subcommands print, without colour, for an agent's own screen.

use std::io;

use askgate_config_store::{ConfigStore, TrustReview};
use askgate_core::ConfigReader;

use super::style::Style;
use super::{config, trust};
use crate::compose::trust::PolicyChange;

/// As `askgate config show`.
pub(crate) fn config(store: &ConfigStore, agent: Option<&str>) -> String {
    text(|out| config::Shown::of(&store.current(), store.trust(), agent).write(out, Style::PLAIN))
}

/// As `askgate config path`.
pub(crate) fn config_paths(store: &ConfigStore) -> String {
    text(|out| config::write_paths(out, Style::PLAIN, store))
}

/// As `askgate trust`, before it asks.
pub(crate) fn trust_review(review: &TrustReview, changes: &[PolicyChange]) -> String {
    text(|out| trust::write_review(out, Style::PLAIN, review, changes))
}

fn text(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out)
        .map_or_else(|error| error.to_string(), |()| String::from_utf8_lossy(&out).into_owned())
}
