//! Changes to a policy file that keep its comments, its order and keys that askgate does not know.

use std::io;

use askgate_core::{Action, ConfigIssue, LayerKind, Pattern, Severity};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::document::start_of;
use crate::files::unreadable;
use crate::policy_file::read_json;
use crate::report::{Report, quoted};
use crate::rules::{DEFER, IGNORE_CASE};
use crate::settings::{self, Setting};
use crate::stack::Base;
use crate::{ConfigPaths, ConfigSource, MAX_POLICY_BYTES, PolicyFile, Preset};

/// How often to start again when another process writes first.
const ATTEMPTS: usize = 100;

/// Whose policy to change. Of its two files, the later one that exists is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The user's.
    User,
    /// The project's.
    Project,
}

impl Target {
    fn files(self, paths: &ConfigPaths) -> [String; 2] {
        match self {
            Self::User => paths.user_files(),
            Self::Project => paths.project_files(),
        }
    }
}

/// A rule to add to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewRule {
    /// The key to put it under.
    pub surface: String,
    /// What it matches.
    pub pattern: String,
    /// What it says.
    pub action: Action,
    /// What the agent is told, if it is a deny.
    pub reason: Option<String>,
    /// Whether, as a restriction on paths, it matches in any letter case.
    pub ignores_case: bool,
    /// Whether it is to win over the wider restrictions of its file.
    pub is_exception: bool,
}

impl NewRule {
    /// The rule `pattern: action` on `surface`.
    pub fn new(surface: impl Into<String>, pattern: impl Into<String>, action: Action) -> Self {
        let (surface, pattern) = (surface.into(), pattern.into());
        Self { surface, pattern, action, reason: None, ignores_case: false, is_exception: false }
    }

    /// The same rule, with what the agent is told when it denies.
    #[must_use]
    pub fn with_reason(self, reason: Option<&str>) -> Self {
        Self { reason: reason.map(Into::into), ..self }
    }

    /// The same rule, which is to win over the wider restrictions of its file.
    #[must_use]
    pub fn overriding(self) -> Self {
        Self { is_exception: true, ..self }
    }

    /// What stands after its pattern in a file.
    pub(crate) fn value(&self) -> Value {
        let mut details = serde_json::Map::new();
        if let (Action::Deny, Some(reason)) = (self.action, &self.reason) {
            details.insert("reason".into(), reason.as_str().into());
        }
        if self.ignores_case && self.action.restricts() {
            details.insert(IGNORE_CASE.into(), true.into());
        }
        if details.is_empty() {
            return self.action.as_str().into();
        }
        details.insert("action".into(), self.action.as_str().into());
        details.into()
    }
}

/// Why a file was left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The change makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// The file is broken, so a change could lose part of it.
    #[error("nothing was saved, because the file must be mended first: {0}")]
    Broken(Box<ConfigIssue>),
    /// There is a policy already, in this file.
    #[error("there is a policy already, and it was left as it is: {0}")]
    Exists(String),
    /// The file could not be written.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file.
        path: String,
        /// What went wrong.
        cause: io::Error,
    },
}

/// Passes `target`'s file through `edit`, and returns its path.
pub(crate) fn change(
    source: &dyn ConfigSource,
    paths: &ConfigPaths,
    target: Target,
    edit: impl Fn(&str) -> Result<String, SaveError>,
) -> Result<String, SaveError> {
    let broken = |issue| SaveError::Broken(Box::new(issue));
    let read = |path: &str| source.read(path).map_err(|error| broken(unreadable(path, &error)));
    let [under_pi, own] = target.files(paths);
    for _ in 0..ATTEMPTS {
        let (path, old) = match read(&own)? {
            Some(file) => (&own, Some(file.text)),
            None => read(&under_pi)?.map_or((&own, None), |file| (&under_pi, Some(file.text))),
        };
        let mut new = match &old {
            Some(text) => {
                fault_in(path, text).map_or_else(|| edit(text), |issue| Err(broken(issue)))?
            }
            None if target == Target::User => edit(&Preset::DEFAULT.starter())?,
            None => edit("")?,
        };
        if target == Target::User && source.stamp(&under_pi).is_none() {
            new = keeping_the_preset(path, old.as_deref().unwrap_or_default(), new)?;
        }
        if let Some(issue) = fault_in(path, &new) {
            return Err(SaveError::Invalid(format!(
                "the change would break the file: {}",
                issue.message
            )));
        }
        let failed = |cause| SaveError::Write { path: path.clone(), cause };
        if old.as_ref() == Some(&new)
            || source.replace(path, old.as_deref(), &new).map_err(failed)?
        {
            return Ok(path.clone());
        }
    }
    Err(SaveError::Write {
        path: own,
        cause: io::Error::other("another process keeps changing it"),
    })
}

/// `new`, with an `"extends"` if it would otherwise end the preset that applied with `old`.
fn keeping_the_preset(path: &str, old: &str, new: String) -> Result<String, SaveError> {
    let base = |text| Base::beneath(&[&PolicyFile::parse(LayerKind::User, path, text)]);
    match (base(old), base(&new)) {
        (Base::Preset(preset), Base::Guard) => edited(&new, |root| {
            root.insert(0, settings::EXTENDS, preset.name().into());
        }),
        _ => Ok(new),
    }
}

/// Writes `target`'s first file, and returns its path.
pub(crate) fn create(
    source: &dyn ConfigSource,
    paths: &ConfigPaths,
    target: Target,
    preset: Preset,
) -> Result<String, SaveError> {
    let [under_pi, own] = target.files(paths);
    // askgate's own file would come after the one under Pi, and its allows would lift that one's
    // denies.
    if let Some(existing) =
        [&own, &under_pi].into_iter().find(|path| !matches!(source.read(path), Ok(None)))
    {
        return Err(SaveError::Exists(existing.clone()));
    }
    match source.replace(&own, None, &preset.starter()) {
        Ok(true) => Ok(own),
        Ok(false) => Err(SaveError::Exists(own)),
        Err(cause) => Err(SaveError::Write { path: own, cause }),
    }
}

fn fault_in(path: &str, text: &str) -> Option<ConfigIssue> {
    let issue = |message| ConfigIssue::new(Severity::Error, path, message);
    if text.len() as u64 > MAX_POLICY_BYTES {
        return Some(issue("it is too large"));
    }
    // Writing it back would replace those bytes for good.
    if let Some(start) = text.find(char::REPLACEMENT_CHARACTER) {
        let span = askgate_core::Span::new(start, start + char::REPLACEMENT_CHARACTER.len_utf8());
        return Some(
            issue("this is not valid UTF-8").at(text, span).with_hint("save the file as UTF-8"),
        );
    }
    PolicyFile::parse(LayerKind::User, path, text).layer().broken.clone()
}

/// `text` with the setting `key` set to `value`.
pub(crate) fn set(text: &str, key: &str, value: &Value) -> Result<String, SaveError> {
    // Only one level, since the name of a tool or a program may itself hold a dot.
    let (name, entry) =
        key.split_once('.').map_or((key, None), |(name, entry)| (name, Some(entry)));
    let changed = edited(text, |root| match entry {
        Some(entry) => put(&map_under(root, name), entry, input(value)),
        None => put(root, name, input(value)),
    })?;
    let whole = read_json(&changed, &mut Report::new("", ""))
        .and_then(|root| Some(root.get(name)?.to_json()));
    match Setting::new(name, whole.unwrap_or_default()) {
        Some(Ok(_)) => Ok(changed),
        Some(Err(expected)) => {
            Err(SaveError::Invalid(format!("{} takes {expected}", quoted(name))))
        }
        None => Err(SaveError::Invalid(format!(
            "{} is not a setting: {}",
            quoted(name),
            settings::key_hint(name)
        ))),
    }
}

/// `text` with `rules` added.
pub(crate) fn add_rules(text: &str, rules: &[NewRule]) -> Result<String, SaveError> {
    edited(text, |root| {
        rules.iter().for_each(|rule| add_rule(&map_under(root, "permission"), rule))
    })
}

fn add_rule(permission: &CstObject, rule: &NewRule) {
    let action = input(&rule.value());
    match last(permission, &rule.surface) {
        Some(surface) if surface.object_value().is_some_and(|it| !is_one_rule(&it)) => {}
        _ if rule.pattern == "*" && rule.value().is_string() => {
            return put(permission, &rule.surface, action);
        }
        Some(surface) => {
            let value = surface.value().and_then(|it| it.to_serde_value());
            let catch_all = value.map(|value| ("*".to_owned(), input(&value)));
            surface.set_value(CstInputValue::Object(catch_all.into_iter().collect()));
        }
        None => {}
    }
    let patterns = map_under(permission, &rule.surface);
    let entries = patterns.properties();
    let after_catch_all =
        entries.iter().position(|it| is_named(it, "*")).map_or(0, |index| index + 1);
    // An entry before the catch-all never wins, so it is written again where it does.
    if let Some(dead) = entries
        .iter()
        .take(after_catch_all.saturating_sub(1))
        .find(|it| is_named(it, &rule.pattern))
    {
        dead.clone().remove();
        return add_rule(permission, rule);
    }
    let position = match last(&patterns, &rule.pattern) {
        // A later allow could hide a restriction that was changed in place.
        Some(existing) if rule.pattern != "*" && (rule.action.restricts() || rule.is_exception) => {
            existing.remove();
            return add_rule(permission, rule);
        }
        Some(existing) => return existing.set_value(action),
        None if rule.pattern == "*" => Some(0),
        None => {
            let is_wider = |entry: &CstObjectProp| {
                let wider = entry.decoded_name().map(Pattern::new);
                rule.is_exception
                    && wider.is_some_and(|it| it.contains(&Pattern::new(&*rule.pattern), "~"))
            };
            let start = entries.iter().rposition(is_wider).map_or(0, |index| index + 1);
            let start = start.max(after_catch_all);
            entries.iter().skip(start).position(|it| must_follow(it, rule)).map(|at| start + at)
        }
    };
    patterns.insert(position.unwrap_or(entries.len()), &rule.pattern, action);
}

/// Whether a surface's `map` is `{"action": …, "defer": true}`, and so has no patterns.
fn is_one_rule(map: &CstObject) -> bool {
    last(map, DEFER).is_some_and(|it| text_of(&it).is_none_or(|word| word.parse::<bool>().is_ok()))
        && last(map, "action").is_some()
}

/// Whether `entry` has to stay after `rule`, so that it still wins.
fn must_follow(entry: &CstObjectProp, rule: &NewRule) -> bool {
    let word = entry.object_value().and_then(|details| last(&details, "action"));
    let word = text_of(word.as_ref().unwrap_or(entry));
    let action = word.and_then(|word| word.parse().ok()).unwrap_or(Action::Deny);
    match rule.action {
        Action::Allow => action.restricts(),
        // Two spellings of a path or a command can match the same thing, so only a command of
        // another program is known not to meet it.
        Action::Ask => {
            let program = |pattern: &str| {
                let first = pattern.split(' ').next().unwrap_or_default();
                if first.contains(['*', '?', '/']) { None } else { Some(first.to_owned()) }
            };
            let programs =
                entry.decoded_name().and_then(|it| program(&it)).zip(program(&rule.pattern));
            let is_apart = rule.surface == "bash" && programs.is_some_and(|(one, two)| one != two);
            action == Action::Deny && !is_apart
        }
        Action::Deny => false,
    }
}

fn edited(text: &str, edit: impl FnOnce(&CstObject)) -> Result<String, SaveError> {
    let (mark, body) = text.split_at(start_of(text));
    let root = CstRootNode::parse(body, &ParseOptions::default())
        .map_err(|it| SaveError::Invalid(it.to_string()))?;
    edit(&root.object_value_or_set());
    Ok(format!("{mark}{root}"))
}

fn is_named(entry: &CstObjectProp, key: &str) -> bool {
    entry.decoded_name().is_some_and(|name| name == key)
}

/// Of a repeated key, the last value is the one that counts.
fn last(map: &CstObject, key: &str) -> Option<CstObjectProp> {
    map.properties().into_iter().rfind(|entry| is_named(entry, key))
}

fn text_of(entry: &CstObjectProp) -> Option<String> {
    entry.value()?.as_string_lit()?.decoded_value().ok()
}

fn map_under(map: &CstObject, key: &str) -> CstObject {
    last(map, key)
        .unwrap_or_else(|| map.append(key, CstInputValue::Object(Vec::new())))
        .object_value_or_set()
}

fn put(map: &CstObject, key: &str, value: CstInputValue) {
    match last(map, key) {
        Some(entry) => entry.set_value(value),
        None => drop(map.append(key, value)),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
