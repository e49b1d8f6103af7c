//! Installs the two plugins, which the binary carries.

use askgate_core::normalize_path;
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::json;

use super::folders::settings_dir;
use crate::agents::setup::settings_file::{self, list_under, property};
use crate::agents::setup::{Change, Setup, program};
use crate::compose::environment::Environment;

/// The line of each source that says where askgate is.
const PROGRAM_LINE: &str = "const PROGRAM = \"askgate\";";

pub(super) struct Plugin {
    /// Its file, from the folder of settings.
    pub name: &'static str,
    source: &'static str,
}

/// OpenCode loads whatever is in this folder.
pub(super) const GATE: Plugin =
    Plugin { name: "plugins/askgate.ts", source: include_str!("../../../opencode/gate.ts") };
/// This one must be listed in `tui.json`.
pub(super) const DIALOG: Plugin =
    Plugin { name: "askgate-dialog.ts", source: include_str!("../../../opencode/dialog.ts") };

impl Plugin {
    pub(super) fn path(&self, environment: &Environment, project: Option<&str>) -> String {
        normalize_path(&settings_dir(environment, project), self.name)
    }

    /// A project's copy finds askgate on `PATH`, since each teammate keeps it somewhere else.
    pub(super) fn text(
        &self,
        environment: &Environment,
        project: Option<&str>,
    ) -> anyhow::Result<String> {
        let program = if project.is_some() { "askgate".to_owned() } else { program(environment)? };
        Ok(self.source.replace(PROGRAM_LINE, &format!("const PROGRAM = {};", json!(program))))
    }
}

pub(super) fn install(Setup { environment, project, .. }: Setup<'_>) -> anyhow::Result<Change> {
    let mut is_changed = settings_file::edit(&ui_settings(environment, project), |root| {
        if entries(root).is_empty() {
            list_under(root, "plugin")?.append(entry().into());
        }
        Ok(())
    })?;
    for plugin in [GATE, DIALOG] {
        let text = plugin.text(environment, project)?;
        is_changed |= settings_file::put(&plugin.path(environment, project), &text)?;
    }
    Ok(Change { file: GATE.path(environment, project), is_changed, notes: Vec::new() })
}

pub(super) fn uninstall(Setup { environment, project, .. }: Setup<'_>) -> anyhow::Result<Change> {
    let mut is_changed = settings_file::edit(&ui_settings(environment, project), |root| {
        entries(root).into_iter().for_each(CstNode::remove);
        Ok(())
    })?;
    for plugin in [GATE, DIALOG] {
        is_changed |= settings_file::remove(&plugin.path(environment, project))?;
    }
    Ok(Change { file: GATE.path(environment, project), is_changed, notes: Vec::new() })
}

fn ui_settings(environment: &Environment, project: Option<&str>) -> String {
    normalize_path(&settings_dir(environment, project), "tui.json")
}

fn entry() -> String {
    format!("./{}", DIALOG.name)
}

fn entries(root: &CstObject) -> Vec<CstNode> {
    let listed = property(root, "plugin").and_then(|it| it.array_value());
    let listed = listed.into_iter().flat_map(|list| list.elements());
    listed.filter(|it| it.to_serde_value().is_some_and(|it| it == entry())).collect()
}
