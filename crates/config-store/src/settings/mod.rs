//! Everything in a policy file but its rules.

mod table;
mod values;

use askgate_core::{LayerKind, Settings, Severity};
use serde_json::Value;
use table::{Definition, Loosens, Merge, SETTINGS};

use crate::document::{Member, Node};
use crate::report::{Report, quoted};
use crate::rules::is_misplaced;
use crate::vocabulary::nearest;

pub(crate) const EXTENDS: &str = "extends";
const OTHER_KEYS: [&str; 2] = ["permission", "$schema"];

/// One valid setting of one file.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    definition: &'static Definition,
    pub value: Value,
}

impl Setting {
    /// Checks `value`, and says what was expected if it will not do. An unknown key gives nothing.
    pub(crate) fn new(key: &str, value: Value) -> Option<Result<Self, &'static str>> {
        let definition = definition_of(key)?;
        let accepted = (definition.set)(&mut Settings::default(), &value);
        Some(accepted.map(|()| Self { definition, value }))
    }

    pub(crate) fn key(&self) -> &'static str {
        self.definition.key
    }

    /// Whether putting this over the `earlier` settings could turn an ask or a deny into an allow.
    pub(crate) fn could_loosen(&self, earlier: &Settings) -> bool {
        match self.definition.loosens {
            Loosens::Never => false,
            Loosens::Always | Loosens::ByDelegating | Loosens::ByRunningAProgram => true,
            Loosens::When(loosens) => loosens(&self.value),
            Loosens::ByReplacingAnEntry => {
                let Ok(earlier) = serde_json::to_value(earlier) else { return true };
                let entries = earlier.get(self.key()).and_then(Value::as_object);
                entries.is_none_or(|entries| entries.keys().any(|it| self.value.get(it).is_some()))
            }
        }
    }

    fn is_for_links(&self) -> bool {
        matches!(self.definition.loosens, Loosens::ByDelegating | Loosens::ByRunningAProgram)
    }

    /// Whether this replaces what an earlier layer said of `key`, which may name one entry of a
    /// map.
    pub(crate) fn decides(&self, key: &str) -> bool {
        match (key.split_once('.'), self.definition.merge) {
            (Some((name, entry)), Merge::ByName) => {
                name == self.key() && self.value.get(entry).is_some()
            }
            (Some((name, _)), Merge::Replace) => name == self.key(),
            (None, _) => key == self.key(),
        }
    }

    pub(crate) fn apply(&self, settings: &mut Settings) {
        // `new` saw this value accepted.
        let _ = (self.definition.set)(settings, &self.value);
    }
}

fn definition_of(key: &str) -> Option<&'static Definition> {
    SETTINGS.iter().find(|definition| definition.key == key)
}

pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|definition| definition.key)
}

pub(crate) fn is_known(key: &str) -> bool {
    keys().chain(OTHER_KEYS).any(|known| known == key)
}

/// The valid settings of a file. If it is the managed one, those that could loosen are left out.
pub(crate) fn read(root: &Node<'_>, kind: LayerKind, report: &mut Report<'_>) -> Vec<Setting> {
    let mut settings = Vec::new();
    for member in root.entries() {
        let merge = definition_of(&member.key).map(|definition| definition.merge);
        match &*member.key {
            "permission" | "$schema" => {}
            // One at a time, so that a bad entry does not take its neighbours with it.
            _ if merge == Some(Merge::ByName) && member.node.is_map() => {
                for entry in member.node.entries() {
                    let value = Value::from_iter([(&*entry.key, entry.node.to_json())]);
                    settings.extend(read_one(member, &entry.node, value, kind, report));
                }
            }
            _ if is_misplaced(member) => {}
            _ => {
                let value = member.node.to_json();
                settings.extend(read_one(member, &member.node, value, kind, report));
            }
        }
    }
    settings
}

fn read_one(
    member: &Member<'_>,
    node: &Node<'_>,
    value: Value,
    kind: LayerKind,
    report: &mut Report<'_>,
) -> Option<Setting> {
    let key = quoted(&member.key);
    let if_invalid = definition_of(&member.key).map(|definition| definition.if_invalid);
    match Setting::new(&member.key, value) {
        Some(Ok(setting))
            if matches!(setting.definition.loosens, Loosens::ByRunningAProgram)
                && kind == LayerKind::Project =>
        {
            let hint = "only the user's and the managed files may name a program to run";
            report.warning(node.span, format!("{key} is ignored here"), hint);
        }
        Some(Ok(setting))
            if kind == LayerKind::Managed
                && !setting.is_for_links()
                && setting.could_loosen(&Settings::default()) =>
        {
            let hint = "the managed file can only tighten";
            report.warning(node.span, format!("{key} is ignored here"), hint);
        }
        Some(Ok(setting)) => return Some(setting),
        Some(Err(expected)) if if_invalid == Some(Severity::Error) => {
            let message = format!("{key} has an invalid value");
            report.error(node.span, message, format!("it takes {expected}"));
        }
        Some(Err(expected)) => {
            let message = format!("{key} has an invalid value, which is ignored");
            report.warning(node.span, message, format!("it takes {expected}"));
        }
        None => {
            let message = format!("{key} is not a setting, and is ignored");
            report.warning(member.key_span, message, key_hint(&member.key));
        }
    }
    None
}

pub(crate) fn key_hint(unknown: &str) -> String {
    match nearest(unknown, keys()) {
        Some(key) => format!("did you mean \"{key}\"?"),
        None => "`askgate config show` lists the settings".into(),
    }
}
