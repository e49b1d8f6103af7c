//! What some subcommands print, without colour, for an agent's own screen.

use std::io;

use askgate_adapters_fs::{Restored, SavedCall, UndoPlan};
use askgate_config_store::{ConfigStore, TrustReview};
use askgate_core::ConfigReader;

use super::style::Style;
use super::{config, trust, undo};
use crate::compose::trust::PolicyChange;
use crate::compose::undoing::Undoing;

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

/// As `askgate undo`, before it asks.
pub(crate) fn undo_plan(undoing: &Undoing, calls: &[SavedCall], plan: &UndoPlan) -> String {
    text(|out| undo::write_plan(out, Style::PLAIN, undoing, calls, plan))
}

/// As `askgate undo`, after a yes.
pub(crate) fn undo_result(undoing: &Undoing, plan: &UndoPlan, restored: &Restored) -> String {
    text(|out| undo::write_result(out, undoing, plan, restored))
}

fn text(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out)
        .map_or_else(|error| error.to_string(), |()| String::from_utf8_lossy(&out).into_owned())
}
