//! What rules cover, compared as patterns. Nothing here judges a call.

use askgate_core::{Pattern, Surface};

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
    if !outer_text.starts_with('.') && !inner_text.starts_with('.')
        || !Surface::named(surface).takes_paths()
    {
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
