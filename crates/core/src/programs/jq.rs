//! Finds the parts of a `jq` filter that reach beyond its input.

use super::Embedded;
use crate::value::continues_name;

pub(crate) fn jq_effects(filter: &str) -> Vec<Embedded> {
    let mut effects = Vec::new();
    // Without interpolation, what stands in quotes is no code.
    let has_plain_strings = !filter.contains('\\') && !filter.contains('#');
    for (index, part) in filter.split('"').enumerate() {
        if index % 2 == 0 || !has_plain_strings {
            add_effects(part, &mut effects);
        }
    }
    effects
}

fn add_effects(code: &str, effects: &mut Vec<Embedded>) {
    let mut rest = code;
    while let Some(start) = rest.find(continues_name) {
        let (before, from_name) = rest.split_at(start);
        rest = from_name.trim_start_matches(continues_name);
        let name = from_name.strip_suffix(rest).unwrap_or_default();
        let is_field = before.ends_with('.') && !before.ends_with("..") || rest.starts_with(':');
        match (name, before.ends_with('$')) {
            _ if is_field => {}
            ("env", false) | ("ENV", true) => {
                let variable =
                    rest.strip_prefix('.').and_then(|it| it.split(|c| !continues_name(c)).next());
                effects.push(Embedded::Environment(
                    variable.filter(|it| !it.is_empty()).map(Into::into),
                ));
            }
            // The last ones are `yq`'s.
            ("import" | "include" | "modulemeta" | "eval" | "system", false) => {
                effects.push(Embedded::Import)
            }
            ("strenv" | "envsubst", false) => effects.push(Embedded::Environment(None)),
            (_, false) if name.starts_with("load") || name == "strload" => {
                effects.push(Embedded::Import)
            }
            _ => {}
        }
    }
}
