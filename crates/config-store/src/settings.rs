//! Everything in a policy file but its rules.

use std::collections::BTreeMap;

use askgate_core::{CommandEffects, DialogKeys, Effects, Settings, ShellTool};
use serde::Deserialize;
use serde_json::Value;

use crate::document::{Member, Node};
use crate::report::{Report, quoted};
use crate::rules::is_misplaced;
use crate::vocabulary::nearest;

/// Stores a value, or says what was expected instead.
type Setter = fn(&mut Settings, &Value) -> Result<(), &'static str>;

const SETTERS: [(&str, Setter); 16] = [
    ("yoloMode", |to, value| flag(value).map(|it| to.yolo_mode = it)),
    ("permissionReviewLog", |to, value| flag(value).map(|it| to.permission_review_log = it)),
    ("debugLog", |to, value| flag(value).map(|it| to.debug_log = it)),
    ("doublePressToConfirm", |to, value| flag(value).map(|it| to.double_press_to_confirm = it)),
    ("permissionDialogKeys", |to, value| {
        dialog_keys(value).map(|it| to.permission_dialog_keys = it)
    }),
    ("promptNotifications", |to, value| {
        typed(value, "a list of \"bell\", \"osc9\" and \"osc777\"")
            .map(|it| to.prompt_notifications = it)
    }),
    ("promptTimeoutMs", |to, value| {
        (!value.is_null()).then(|| count(value)).transpose().map(|it| to.prompt_timeout_ms = it)
    }),
    ("forwardingTimeoutMs", |to, value| count(value).map(|it| to.forwarding_timeout_ms = it)),
    ("promptMaxRows", |to, value| count(value).map(|it| to.prompt_max_rows = it)),
    ("promptFieldMaxWidth", |to, value| count(value).map(|it| to.prompt_field_max_width = it)),
    ("reviewLogFieldMaxWidth", |to, value| {
        count(value).map(|it| to.review_log_field_max_width = it)
    }),
    ("toolInputPreviewMaxLength", |to, value| {
        count(value).map(|it| to.tool_input_preview_max_length = it)
    }),
    ("toolTextSummaryMaxLength", |to, value| {
        count(value).map(|it| to.tool_text_summary_max_length = it)
    }),
    ("piInfrastructureReadPaths", |to, value| {
        read_paths(value).map(|it| to.pi_infrastructure_read_paths = it)
    }),
    ("shellTools", |to, value| {
        by_name(value, SHELL_TOOLS, shell_tool).map(|it| to.shell_tools.extend(it))
    }),
    ("commandEffects", |to, value| {
        by_name(value, EFFECTS, command_effects).map(|it| to.command_effects.extend(it))
    }),
];
const MERGED_BY_NAME: [&str; 2] = ["shellTools", "commandEffects"];
const OTHER_KEYS: [&str; 3] = ["permission", "$schema", "authorizerChain"];
const SHELL_TOOLS: &str =
    "a map from a tool's name to { \"commandArgument\": KEY, \"workdirArgument\": KEY }";
const EFFECTS: &str = "a map from a program to { \"effects\", \"unlessOption\", \"subcommands\" }, \
                       where effects are \"read\", \"write\" or a list of them";

/// One valid setting of one file.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub key: &'static str,
    pub value: Value,
    setter: Setter,
}

impl Setting {
    /// Checks `value`, and says what was expected if it will not do. An unknown key gives nothing.
    pub(crate) fn new(key: &str, value: Value) -> Option<Result<Self, &'static str>> {
        let (key, setter) = SETTERS.into_iter().find(|(name, _)| *name == key)?;
        Some(setter(&mut Settings::default(), &value).map(|()| Self { key, value, setter }))
    }

    /// Whether this could turn an ask or a deny into an allow.
    pub(crate) fn could_loosen(&self) -> bool {
        match self.key {
            "yoloMode" => self.value == true,
            "piInfrastructureReadPaths" => {
                self.value.as_array().is_some_and(|paths| !paths.is_empty())
            }
            key => key == "commandEffects",
        }
    }

    /// Whether this replaces what an earlier layer said of `key`, which may name one entry of a
    /// map.
    pub(crate) fn decides(&self, key: &str) -> bool {
        match key.split_once('.') {
            Some((name, entry)) if MERGED_BY_NAME.contains(&name) => {
                name == self.key && self.value.get(entry).is_some()
            }
            Some((name, _)) => name == self.key,
            None => key == self.key,
        }
    }

    pub(crate) fn apply(&self, settings: &mut Settings) {
        // `new` saw this value accepted.
        let _ = (self.setter)(settings, &self.value);
    }
}

pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
    SETTERS.into_iter().map(|(key, _)| key)
}

pub(crate) fn is_known(key: &str) -> bool {
    keys().chain(OTHER_KEYS).any(|known| known == key)
}

/// The valid settings of a file. If it is the managed one, those that could loosen are left out.
pub(crate) fn read(root: &Node<'_>, is_managed: bool, report: &mut Report<'_>) -> Vec<Setting> {
    let mut settings = Vec::new();
    for member in root.entries() {
        match &*member.key {
            "permission" | "$schema" => {}
            "authorizerChain" => {
                let hint = "asks go to the approver instead; remove the key to silence this";
                report.warning(member.key_span, "\"authorizerChain\" has no effect", hint);
            }
            // One at a time, so that a bad entry does not take its neighbours with it.
            key if MERGED_BY_NAME.contains(&key) && member.node.is_map() => {
                for entry in member.node.entries() {
                    let value = Value::from_iter([(&*entry.key, entry.node.to_json())]);
                    settings.extend(read_one(member, &entry.node, value, is_managed, report));
                }
            }
            _ if is_misplaced(member) => {}
            _ => settings.extend(read_one(
                member,
                &member.node,
                member.node.to_json(),
                is_managed,
                report,
            )),
        }
    }
    settings
}

fn read_one(
    member: &Member<'_>,
    node: &Node<'_>,
    value: Value,
    is_managed: bool,
    report: &mut Report<'_>,
) -> Option<Setting> {
    let key = quoted(&member.key);
    match Setting::new(&member.key, value) {
        Some(Ok(setting)) if is_managed && setting.could_loosen() => {
            report.warning(
                node.span,
                format!("{key} is ignored here"),
                "the managed file can only tighten",
            );
        }
        Some(Ok(setting)) => return Some(setting),
        // Without its entry, a tool's commands would escape every `bash` rule.
        Some(Err(expected)) if member.key == "shellTools" => {
            report.error(
                node.span,
                format!("{key} has an invalid value"),
                format!("it takes {expected}"),
            );
        }
        Some(Err(expected)) => {
            report.warning(
                node.span,
                format!("{key} has an invalid value, which is ignored"),
                format!("it takes {expected}"),
            );
        }
        None => report.warning(
            member.key_span,
            format!("{key} is not a setting, and is ignored"),
            key_hint(&member.key),
        ),
    }
    None
}

pub(crate) fn key_hint(unknown: &str) -> String {
    nearest(unknown, keys()).map_or_else(
        || "`askgate config show` lists the settings".into(),
        |key| format!("did you mean \"{key}\"?"),
    )
}

fn typed<'a, T: Deserialize<'a>>(
    value: &'a Value,
    expected: &'static str,
) -> Result<T, &'static str> {
    T::deserialize(value).map_err(|_| expected)
}

fn flag(value: &Value) -> Result<bool, &'static str> {
    value.as_bool().ok_or("true or false")
}

fn count<T: TryFrom<u64>>(value: &Value) -> Result<T, &'static str> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 1.0);
    whole.and_then(|number| T::try_from(number as u64).ok()).ok_or("a whole number above 0")
}

fn read_paths(value: &Value) -> Result<Vec<String>, &'static str> {
    const EXPECTED: &str = "a list of folders or patterns";
    // An empty entry would stand for the root folder.
    typed::<Vec<String>>(value, EXPECTED)
        .ok()
        .filter(|paths| paths.iter().all(|path| !path.is_empty()))
        .ok_or(EXPECTED)
}

fn dialog_keys(value: &Value) -> Result<DialogKeys, &'static str> {
    const NAMES: [&str; 6] = [
        "approve",
        "approveSession",
        "deny",
        "denyWithReason",
        "approveSessionBoth",
        "approveAlways",
    ];
    const EXPECTED: &str = "a different single character for any of approve, approveSession, approveSessionBoth, \
                            approveAlways, deny and denyWithReason";
    let given = value
        .as_object()
        .filter(|given| given.keys().all(|name| NAMES.contains(&name.as_str())))
        .ok_or(EXPECTED)?;
    let mut keys: DialogKeys = typed(value, EXPECTED)?;
    let mut taken = vec![keys.approve, keys.approve_session, keys.deny, keys.deny_with_reason];
    // These two give way, so that a file which never mentions them is not at fault for using their
    // letters.
    for (name, key) in [
        ("approveSessionBoth", &mut keys.approve_session_both),
        ("approveAlways", &mut keys.approve_always),
    ] {
        if !given.contains_key(name) {
            let is_free = |letter: &char| {
                !taken.contains(letter) && given.values().all(|it| *it != letter.to_string())
            };
            *key = (*key..='z').find(is_free).ok_or(EXPECTED)?;
        }
        taken.push(*key);
    }
    let is_usable =
        |key: &char| !key.is_control() && taken.iter().filter(|other| *other == key).count() == 1;
    if taken.iter().all(is_usable) { Ok(keys) } else { Err(EXPECTED) }
}

fn by_name<T>(
    value: &Value,
    expected: &'static str,
    entry: fn(&Value) -> Option<T>,
) -> Result<BTreeMap<String, T>, &'static str> {
    let entries = value.as_object().ok_or(expected)?;
    entries.iter().map(|(name, value)| Ok((name.clone(), entry(value).ok_or(expected)?))).collect()
}

fn shell_tool(value: &Value) -> Option<ShellTool> {
    let has_known_keys =
        value.as_object()?.keys().all(|key| key == "commandArgument" || key == "workdirArgument");
    ShellTool::deserialize(value)
        .ok()
        .filter(|tool| has_known_keys && !tool.command_argument.is_empty())
}

/// An entry, or just its effects.
fn command_effects(value: &Value) -> Option<CommandEffects> {
    let mut entry = CommandEffects::default();
    let Some(fields) = value.as_object() else {
        entry.effects = Some(effects(value)?);
        return Some(entry);
    };
    for (field, value) in fields {
        match field.as_str() {
            "effects" => entry.effects = Some(effects(value)?),
            "unlessOption" => {
                entry.unless_option = words(value)?.into_iter().map(Into::into).collect()
            }
            "subcommands" => entry.subcommands = by_name(value, EFFECTS, command_effects).ok()?,
            _ => return None,
        }
    }
    Some(entry)
}

fn effects(value: &Value) -> Option<Effects> {
    words(value)?.into_iter().try_fold(Effects::default(), |effects, word| match word {
        "read" => Some(Effects { read: true, ..effects }),
        "write" => Some(Effects { write: true, ..effects }),
        _ => None,
    })
}

/// One word, or a list of them.
fn words(value: &Value) -> Option<Vec<&str>> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .map(Value::as_str)
        .collect()
}
