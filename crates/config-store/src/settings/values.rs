//! Reads the value of each kind of setting, or says what was expected instead.

use std::collections::BTreeMap;

use askgate_core::{Authorizer, CommandEffects, CommandKind, DialogKeys, Effects, ShellTool};
use serde::Deserialize;
use serde_json::Value;

use crate::stack::Base;

pub(super) const SHELL_TOOLS: &str =
    "a map from a tool's name to { \"commandArgument\": KEY, \"workdirArgument\": KEY }";
pub(super) const EFFECTS: &str = "a map from a program to { \"effects\", \"kind\", \
    \"unlessOption\", \"subcommands\" }, where effects are \"read\", \"write\" or a list of them, \
    and a kind is one of those of \"command_kind\"";

pub(super) const AUTHORIZERS: &str =
    "a map from a link's name to { \"command\": [PROGRAM, ARGUMENT...], \"timeoutMs\": NUMBER }";
pub(super) const TRUST: &str = "a map from a link's name to a list of \"path\", \
    \"external_directory\" and the kinds of \"command_kind\"";

pub(super) fn authorizer(value: &Value) -> Option<Authorizer> {
    let link = Authorizer::deserialize(value).ok()?;
    (link.timeout_ms > 0 && link.command.first().is_some_and(|it| !it.is_empty())).then_some(link)
}

pub(super) fn trust(value: &Value) -> Option<Vec<String>> {
    let is_known = |word: &&str| {
        ["path", "external_directory"].contains(word) || CommandKind::named(word).is_some()
    };
    words(value)?.into_iter().map(|word| Some(word).filter(is_known).map(str::to_owned)).collect()
}

pub(super) fn base(value: &Value) -> Result<Option<String>, &'static str> {
    let base = value.as_str().and_then(Base::named);
    let base =
        base.ok_or("\"standard\", \"balanced\", \"read-only\", \"permissive\" or \"none\"")?;
    Ok(base.name().map(str::to_owned))
}

pub(super) fn typed<'a, T: Deserialize<'a>>(
    value: &'a Value,
    expected: &'static str,
) -> Result<T, &'static str> {
    T::deserialize(value).map_err(|_| expected)
}

pub(super) fn flag(value: &Value) -> Result<bool, &'static str> {
    value.as_bool().ok_or("true or false")
}

pub(super) fn count<T: TryFrom<u64>>(value: &Value) -> Result<T, &'static str> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 1.0);
    whole.and_then(|number| T::try_from(number as u64).ok()).ok_or("a whole number above 0")
}

pub(super) fn optional_count(value: &Value) -> Result<Option<u64>, &'static str> {
    if value.is_null() { Ok(None) } else { count(value).map(Some) }
}

pub(super) fn read_paths(value: &Value) -> Result<Vec<String>, &'static str> {
    const EXPECTED: &str = "a list of folders or patterns";
    // An empty entry would stand for the root folder.
    typed::<Vec<String>>(value, EXPECTED)
        .ok()
        .filter(|paths| paths.iter().all(|path| !path.is_empty()))
        .ok_or(EXPECTED)
}

pub(super) fn dialog_keys(value: &Value) -> Result<DialogKeys, &'static str> {
    const NAMES: [&str; 6] = [
        "approve",
        "approveSession",
        "deny",
        "denyWithReason",
        "approveSessionBoth",
        "approveAlways",
    ];
    const EXPECTED: &str = "a different single character for any of approve, approveSession, \
                            approveSessionBoth, approveAlways, deny and denyWithReason";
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

pub(super) fn by_name<T>(
    value: &Value,
    expected: &'static str,
    entry: fn(&Value) -> Option<T>,
) -> Result<BTreeMap<String, T>, &'static str> {
    let entries = value.as_object().ok_or(expected)?;
    entries.iter().map(|(name, value)| Ok((name.clone(), entry(value).ok_or(expected)?))).collect()
}

pub(super) fn shell_tool(value: &Value) -> Option<ShellTool> {
    let has_known_keys =
        value.as_object()?.keys().all(|key| key == "commandArgument" || key == "workdirArgument");
    ShellTool::deserialize(value)
        .ok()
        .filter(|tool| has_known_keys && !tool.command_argument.is_empty())
}

/// An entry, or just its effects.
pub(super) fn command_effects(value: &Value) -> Option<CommandEffects> {
    let mut entry = CommandEffects::default();
    let Some(fields) = value.as_object() else {
        entry.effects = Some(effects(value)?);
        return Some(entry);
    };
    for (field, value) in fields {
        match field.as_str() {
            "effects" => entry.effects = Some(effects(value)?),
            "kind" => {
                let kinds: Option<Vec<_>> =
                    words(value)?.into_iter().map(CommandKind::named).collect();
                entry.kind = kinds?.into();
            }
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
