//! The names that a policy knows, and what a near miss was meant to be.

use askgate_core::{FileTool, Surface};

const OTHER_SURFACES: [&str; 5] = ["bash", "command_kind", "mcp", "network", "skill"];

pub(crate) fn surfaces() -> impl Iterator<Item = &'static str> {
    let file_tools = FileTool::ALL.iter().map(|tool| tool.as_str());
    OTHER_SURFACES.into_iter().chain(file_tools).chain(path_surfaces())
}

pub(crate) fn path_surfaces() -> impl Iterator<Item = &'static str> {
    Surface::FOR_PATHS.into_iter().map(Surface::as_str)
}

/// The surface that `key` is in another letter case, as `Bash` and `externalDirectory` are.
pub(crate) fn surface_in_any_case(key: &str) -> Option<&'static str> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|it| *it != b'_').map(|it| it.to_ascii_lowercase())
    }
    if !key.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return None;
    }
    surfaces().chain(["webfetch", "task"]).find(|surface| letters(surface).eq(letters(key)))
}

pub(crate) fn is_surface(key: &str) -> bool {
    key == "*" || surfaces().any(|surface| surface == key)
}

/// Whether `key` is `permission` or a slip for it.
pub(crate) fn resembles_permission(key: &str) -> bool {
    key == "permission" || nearest(key, ["permission"]).is_some()
}

/// The one of `names` that `word` is likeliest a slip for. Case and separators aside, a short name
/// may be one edit away and a long one two.
pub(crate) fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    let word = plain(word);
    let distances = names.into_iter().filter_map(|name| {
        let plain_name = plain(name);
        let allowed = if plain_name.len() > 7 { 2 } else { 1 };
        let distance = (word.len().abs_diff(plain_name.len()) <= allowed)
            .then(|| strsim::osa_distance(&word, &plain_name))?;
        (distance <= allowed).then_some((distance, name))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}
