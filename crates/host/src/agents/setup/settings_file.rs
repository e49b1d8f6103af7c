//! Edits an agent's JSON settings, and keeps all else in them as it was written.

use std::path::Path;
use std::{fs, io};

use anyhow::Context;
use askgate_adapters_fs::atomic;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};

/// The text of a settings file, or `None` if there is no such file.
pub(crate) fn read(path: &str) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}

/// Reads JSON that may have a byte-order mark, comments and trailing commas.
pub(crate) fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    Ok(CstRootNode::parse(text.trim_start_matches('\u{feff}'), &options)?)
}

/// Passes the file's object through `change`, and says whether that changed it. On any error the
/// file stays as it was.
pub(crate) fn edit(
    path: &str,
    change: impl FnOnce(&CstObject) -> anyhow::Result<()>,
) -> anyhow::Result<bool> {
    let edit = || {
        let text = read(path)?.unwrap_or_default();
        let document = parse(&text)?;
        let root = document.object_value_or_create().context("it does not hold a JSON object")?;
        let before = document.to_string();
        change(&root)?;
        let after = document.to_string();
        if after != before {
            let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
            atomic::rewrite(Path::new(path), format!("{mark}{after}").as_bytes())?;
        }
        anyhow::Ok(after != before)
    };
    edit().with_context(|| format!("{path} was left as it is"))
}

/// Of a repeated key, the last is the one that counts.
pub(crate) fn property(map: &CstObject, key: &str) -> Option<CstObjectProp> {
    map.properties().into_iter().rfind(|entry| entry.decoded_name().is_some_and(|name| name == key))
}

/// The object under `key`, made if there is nothing there.
pub(crate) fn map_under(map: &CstObject, key: &str) -> anyhow::Result<CstObject> {
    let entry =
        property(map, key).unwrap_or_else(|| map.append(key, CstInputValue::Object(Vec::new())));
    entry.object_value().with_context(|| format!("\"{key}\" is not an object"))
}

/// The list under `key`, made if there is nothing there.
pub(crate) fn list_under(map: &CstObject, key: &str) -> anyhow::Result<CstArray> {
    let entry =
        property(map, key).unwrap_or_else(|| map.append(key, CstInputValue::Array(Vec::new())));
    entry.array_value().with_context(|| format!("\"{key}\" is not a list"))
}

/// Makes a file of askgate's own hold `text`, and says whether that changed it.
pub(crate) fn put(path: &str, text: &str) -> anyhow::Result<bool> {
    let is_changed = read(path).ok().flatten().is_none_or(|present| present != text);
    if is_changed {
        atomic::rewrite(Path::new(path), text.as_bytes())
            .with_context(|| format!("cannot write {path}"))?;
    }
    Ok(is_changed)
}

/// Removes a file of askgate's own, and says whether it was there.
pub(crate) fn remove(path: &str) -> anyhow::Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).with_context(|| format!("cannot remove {path}")),
    }
}
