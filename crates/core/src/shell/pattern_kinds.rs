//! The risky kinds that a pattern's own words have.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Extras, list_accesses};
use crate::kind::sets::{NONE, REVEAL, RISKY};
use crate::path::Disk;
use crate::{AccessKind, CommandEffects, EmptyDisk, Kinds, Workspace};

/// A wildcard is filled with a word that no program knows, and with the commonest verbs that only
/// read. A kind that all of them leave in place is the words' own.
const FILLINGS: [&str; 3] = ["_", "list", "status"];

/// So `git push *` has `publish`, `rm -rf *` has `discard`, and `git *` and `gh pr *` have none. A
/// pattern with no wildcard spells the whole command, and has every kind that the command has.
pub(crate) fn kinds_of_pattern(pattern: &str, effects: &BTreeMap<String, CommandEffects>) -> Kinds {
    if !pattern.contains(['*', '?']) {
        return RISKY;
    }
    let disk = Disk::new(Arc::new(EmptyDisk), Arc::new(Workspace::new("/project", "/home")));
    let kinds_with = |filling: &str| {
        let fill = |word: &str| {
            if word == "*" { filling.to_owned() } else { word.replace('*', "").replace('?', "_") }
        };
        let line = pattern.split(' ').map(fill).collect::<Vec<_>>().join(" ");
        let mut accesses = Vec::new();
        list_accesses(&line, "/project", &disk, effects, Extras::default(), &mut accesses);
        accesses.iter().fold(NONE, |kinds, access| match &access.kind {
            AccessKind::Command(command) => kinds | command.kinds,
            _ => kinds,
        })
    };
    let mut kinds = RISKY;
    for filling in FILLINGS {
        if !kinds.is_empty() {
            kinds = kinds.among(kinds_with(filling));
        }
    }
    // `env` and `printenv` show the most when nothing follows them.
    kinds | kinds_with("").among(REVEAL)
}
