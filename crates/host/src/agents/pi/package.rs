//! Installs the Pi extension, which the binary carries, as a local package.
//!
//! Packages load after `extensions/`, and in the order listed. Listed last, the gate judges a call
//! as every other extension has left it.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, ensure};
use askgate_adapters_fs::atomic::{self, Durability};
use askgate_core::normalize_path;
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::folders::EXTENSION_FOLDER;
use crate::agents::setup::program;
use crate::agents::setup::settings_file::{self, list_under, property};
use crate::compose::environment::{Environment, resolve_with_tilde};

const MANIFEST: &str = "package.json";

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../pi/", $name)))),*] };
}

/// The extension's files, by name.
const SOURCES: &[(&str, &str)] = &embed![
    "agents.ts",
    "approving.ts",
    "command.ts",
    "dialog.ts",
    "engine.ts",
    "hiding.ts",
    "index.ts",
    "keyboard.ts",
    "links.ts",
    "output.ts",
    "pages.ts",
    "prompt.ts",
    "protocol.ts",
    "service.ts",
    "session.ts"
];

/// The extension's place in one agent dir.
pub(super) struct Package<'a> {
    environment: &'a Environment,
    pub folder: String,
    /// The user's settings, which list it.
    pub settings: String,
}

impl<'a> Package<'a> {
    pub(super) fn of(environment: &'a Environment) -> Self {
        let [folder, settings] = [EXTENSION_FOLDER, "settings.json"]
            .map(|name| normalize_path(&environment.agent_dir(), name));
        Self { environment, folder, settings }
    }

    /// Says whether anything changed.
    pub(super) fn install(&self) -> anyhow::Result<bool> {
        let mut wrote = false;
        let listed = settings_file::edit(&self.settings, |root| {
            let packages = list_under(root, "packages")?;
            let (own, last) = (self.entries(root), packages.elements().pop());
            let from_npm = own.iter().filter_map(CstNode::to_serde_value).find(is_from_npm);
            let source = match from_npm.as_ref().and_then(source_of) {
                Some(source) => source.to_owned(),
                None => {
                    // Pi runs without a word when a listed package is missing, so the files come first.
                    wrote = self.write_files()?;
                    format!("./{EXTENSION_FOLDER}")
                }
            };
            if own.len() != 1
                || !last
                    .is_some_and(|last| last.as_string_lit().is_some() && self.is_named_by(&last))
            {
                own.into_iter().for_each(CstNode::remove);
                packages.append(source.into());
            }
            Ok(())
        })?;
        Ok(wrote || listed)
    }

    /// Says whether anything changed.
    pub(super) fn uninstall(&self) -> anyhow::Result<bool> {
        let unlisted = settings_file::edit(&self.settings, |root| {
            self.entries(root).into_iter().for_each(CstNode::remove);
            Ok(())
        })?;
        let is_there = self.program().is_some();
        if is_there {
            fs::remove_dir_all(&self.folder)
                .with_context(|| format!("cannot remove {}", self.folder))?;
        }
        Ok(unlisted || is_there)
    }

    /// The binary that the installed extension starts.
    pub(super) fn program(&self) -> Option<String> {
        let manifest: Value = serde_json::from_slice(&fs::read(self.path(MANIFEST)).ok()?).ok()?;
        Some(manifest.pointer("/askgate/binary")?.as_str()?.to_owned())
    }

    /// Whether the installed files are those that this binary carries.
    pub(super) fn is_current(&self) -> bool {
        SOURCES.iter().all(|(name, text)| self.holds(name, text))
    }

    /// Whether `entry`, of `packages` in the settings in `folder`, is this package.
    pub(super) fn is_entry(&self, entry: &Value, folder: &str) -> bool {
        is_from_npm(entry)
            || source_of(entry).is_some_and(|source| {
                resolve_with_tilde(self.environment.home(), folder, source) == self.folder
            })
    }

    fn is_named_by(&self, entry: &CstNode) -> bool {
        entry
            .to_serde_value()
            .is_some_and(|entry| self.is_entry(&entry, &self.environment.agent_dir()))
    }

    fn entries(&self, root: &CstObject) -> Vec<CstNode> {
        let packages = property(root, "packages").and_then(|packages| packages.array_value());
        packages
            .into_iter()
            .flat_map(|list| list.elements())
            .filter(|entry| self.is_named_by(entry))
            .collect()
    }

    fn write_files(&self) -> anyhow::Result<bool> {
        let is_free = fs::read_dir(&self.folder).map_or(true, |mut files| files.next().is_none());
        ensure!(
            is_free || self.program().is_some(),
            "{} holds other files: move it away",
            self.folder
        );
        let manifest = json!({
            "name": "askgate",
            "version": env!("CARGO_PKG_VERSION"),
            "private": true,
            "type": "module",
            "pi": {"extensions": ["./index.ts"]},
            "askgate": {"binary": program(self.environment)?},
        });
        let manifest = format!("{manifest:#}\n");
        let files = [(MANIFEST, manifest.as_str())].into_iter().chain(SOURCES.iter().copied());
        let stale: Vec<_> = files.filter(|(name, text)| !self.holds(name, text)).collect();
        let write = |(name, text): &(&str, &str)| -> io::Result<()> {
            atomic::write_private(Path::new(&self.path(name)), text.as_bytes(), Durability::Synced)
        };
        stale
            .iter()
            .try_for_each(write)
            .with_context(|| format!("cannot write to {}", self.folder))?;
        Ok(!stale.is_empty())
    }

    fn holds(&self, name: &str, text: &str) -> bool {
        fs::read(self.path(name)).is_ok_and(|found| found == text.as_bytes())
    }

    fn path(&self, name: &str) -> String {
        normalize_path(&self.folder, name)
    }
}

/// Whether `entry` is the same extension as npm has it, which brings its own binary.
pub(super) fn is_from_npm(entry: &Value) -> bool {
    source_of(entry).is_some_and(|it| it == "npm:askgate" || it.starts_with("npm:askgate@"))
}

/// An entry of `packages` is a source, or an object that has one beside its filters.
pub(super) fn source_of(entry: &Value) -> Option<&str> {
    entry.get("source").unwrap_or(entry).as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_file_is_embedded() {
        let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/pi")).unwrap();
        let mut names: Vec<_> =
            files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name.ends_with(".ts"));
        names.sort();
        assert_eq!(names, SOURCES.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
}
