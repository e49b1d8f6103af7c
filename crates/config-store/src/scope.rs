//! What rules cover, compared as patterns. Nothing here judges a call.

use askgate_core::{Action, Layer, Pattern, Rule, normalize_path};

use crate::vocabulary::{FILE_TOOLS, PATH_SURFACES};

pub(crate) fn takes_paths(surface: &str) -> bool {
    PATH_SURFACES.contains(&surface) || FILE_TOOLS.contains(&surface)
}

/// Whether rules under `key` apply to all that rules under `other` do. A wildcard key stands only
/// for tools.
pub(crate) fn key_contains(key: &str, other: &str) -> bool {
    key == other
        || key.contains(['*', '?'])
            && !PATH_SURFACES.contains(&other)
            && Pattern::new(key).contains(&Pattern::new(other), "")
}

/// Whether `outer` matches all that `inner` does on `surface`.
pub(crate) fn pattern_contains(
    surface: &str,
    outer: &Pattern,
    inner: &Pattern,
    home: &str,
) -> bool {
    let (outer_text, inner_text) = (outer.as_str(), inner.as_str());
    if outer.is_catch_all() {
        return true;
    }
    if !outer_text.starts_with('.') && !inner_text.starts_with('.') || !takes_paths(surface) {
        return outer.contains(inner, home);
    }
    // These prefixes say where a path starts, and are not text that another pattern could match.
    match (outer_text.strip_prefix("./"), inner_text.strip_prefix("./")) {
        (None, Some(inner)) => outer.contains(&Pattern::new(inner), home),
        (Some(_), None) => false,
        _ => {
            outer_text.starts_with("..") == inner_text.starts_with("..")
                && outer.contains(inner, home)
        }
    }
}

/// The last catch-all that `layers` have on `surface`.
pub(crate) fn catch_all<'a>(layers: &[&'a Layer], surface: &str) -> Option<&'a Rule> {
    let rules = layers.iter().flat_map(|layer| layer.rules());
    rules
        .filter(|rule| {
            !rule.is_fallback()
                && rule.pattern.is_catch_all()
                && key_contains(&rule.surface, surface)
        })
        .last()
}

/// What `layers` say when no rule matches.
pub(crate) fn fallback(layers: &[&Layer]) -> Action {
    let own = layers
        .iter()
        .rev()
        .find_map(|layer| layer.rules().next().filter(|rule| rule.is_fallback()));
    own.map_or(Action::Ask, |rule| rule.action)
}

pub(crate) fn plain_surface(surface: &str) -> &str {
    ["path", "external_directory"]
        .into_iter()
        .find(|plain| surface.starts_with(&format!("{plain}_")))
        .unwrap_or(surface)
}

pub(crate) fn share_a_surface(one: &Rule, two: &Rule) -> bool {
    let within = |one: &str, two: &str| key_contains(one, two) || one == plain_surface(two);
    within(&one.surface, &two.surface) || within(&two.surface, &one.surface)
}

/// The rule's pattern, made absolute if it is a path from `folder`.
pub(crate) fn anchored(rule: &Rule, folder: &str) -> Pattern {
    let text = rule.pattern.as_str();
    if takes_paths(&rule.surface) && !text.starts_with(['*', '/', '~', '$']) {
        Pattern::new(normalize_path(folder, text))
    } else {
        rule.pattern.clone()
    }
}
