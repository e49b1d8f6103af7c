//! Claude Code's paths, which are written as in a `.gitignore`, as askgate's patterns.

// A policy file can only have a restriction in this syntax. Allows are for the importer.
#![cfg_attr(not(feature = "workbench"), allow(dead_code))]

/// Each `**/` doubles the patterns.
const MAX_DOUBLE_STARS: usize = 4;

const BRACES: &str =
    "braces offer no choice in a gitignore pattern, or here: write a rule for each";

/// An allowed path.
pub(crate) struct Allowed {
    /// Together they match the path.
    pub patterns: Vec<String>,
    /// What `patterns` match only because askgate's `*` crosses folders.
    pub excess: Vec<String>,
    /// Whether it can reach beyond the project.
    pub is_absolute: bool,
}

/// The patterns for a restriction on `path`, which match at least what it does. `root` is what a
/// single leading `/` stands for.
pub(crate) fn restricted(path: &str, root: &str) -> Vec<String> {
    // In a restriction, `./name` and `name/**` match at any depth, as a bare name does.
    let bare = path.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(path);
    let (start, rest) = anchor(bare, root, bare.trim_end_matches("/**"));
    let mut simple = with_contents(without_classes(&rest));
    if simple.matches("**/").count() > MAX_DOUBLE_STARS {
        simple = simple.replace("**/", "*");
    }
    let mut patterns = from(start, expand(&simple));
    // Whatever matches may be a folder.
    if !simple.ends_with('*') {
        patterns.extend(contents_of(&patterns));
    }
    patterns
}

/// The patterns for an allow of `path`, which match no more than it does.
pub(crate) fn allowed(path: &str, root: &str) -> Result<Allowed, &'static str> {
    let (start, rest) = anchor(path, root, path);
    if without_classes(&rest) != rest {
        return Err("askgate has no [class], and no way to write a literal * or ?");
    }
    if has_braces(&rest) {
        return Err(BRACES);
    }
    if rest.matches("**/").count() > MAX_DOUBLE_STARS {
        return Err("it has too many **");
    }
    let rest = with_contents(rest);
    let mut patterns = from(start, expand(&rest));
    let mut excess = Vec::new();
    if !rest.contains("**") {
        excess = from(start, deeper(&rest).collect());
    } else if has_star_that_must_not_cross(&rest) {
        return Err("askgate's * also matches /, so it would allow more");
    }
    // A name with no extension is taken for a folder.
    let last = rest.rsplit('/').next().unwrap_or_default();
    if !last.contains('*') && !last.trim_start_matches('.').contains('.') {
        patterns.extend(contents_of(&patterns));
    }
    Ok(Allowed { patterns, excess, is_absolute: start != "." || rest.starts_with("..") })
}

/// How the patterns for a restriction on `path` differ from what its author may expect.
pub(crate) fn difference(path: &str) -> Option<&'static str> {
    if without_classes(path) != path {
        Some("a [class] or an escaped wildcard became ?")
    } else if has_braces(path) {
        Some(BRACES)
    } else {
        None
    }
}

fn has_braces(path: &str) -> bool {
    path.split_once('{').is_some_and(|(_, rest)| rest.contains(','))
}

/// Whether `path`, which has a `**`, has a `*` elsewhere than at the start of its last name.
fn has_star_that_must_not_cross(path: &str) -> bool {
    let single = path.replace("**", "");
    let (folders, name) = single.rsplit_once('/').unwrap_or(("", &single));
    folders.contains('*') || name.rfind('*').is_some_and(|star| star > 0)
}

/// Where the path starts, and the rest of it. It matches at any depth if `name` has no folder.
fn anchor<'a>(path: &str, root: &'a str, name: &str) -> (&'a str, String) {
    let path = if matches!(path, "." | "~") { &format!("{path}/") } else { path };
    for (mark, start) in [("//", ""), ("~/", "~"), ("./", "."), ("/", root)] {
        if let Some(rest) = path.strip_prefix(mark) {
            return (start, if rest.is_empty() { "**".into() } else { rest.into() });
        }
    }
    let is_at_any_depth = !name.trim_end_matches('/').contains('/') && name != "..";
    (".", if is_at_any_depth { format!("**/{path}") } else { path.into() })
}

fn with_contents(path: String) -> String {
    if path.ends_with('/') { path + "**" } else { path }
}

fn contents_of(patterns: &[String]) -> Vec<String> {
    patterns.iter().map(|pattern| format!("{pattern}/*")).collect()
}

fn from(start: &str, paths: Vec<String>) -> Vec<String> {
    let climbs = |path: &str| start == "." && path.starts_with("..");
    paths.into_iter().map(|it| if climbs(&it) { it } else { format!("{start}/{it}") }).collect()
}

fn without_classes(mut path: &str) -> String {
    let mut simple = String::new();
    while let Some((before, rest)) = path.find(['[', '\\']).map(|at| path.split_at(at)) {
        simple.push_str(before);
        let mut characters = rest.chars();
        match (characters.next(), characters.next(), rest.split_once(']')) {
            (Some('\\'), Some('*' | '?'), _) => simple.push('?'),
            (Some('\\'), escaped, _) => simple.extend(escaped),
            (.., Some((_, after))) => {
                simple.push('?');
                characters = after.chars();
            }
            (first, second, None) => simple.extend(first.into_iter().chain(second)),
        }
        path = characters.as_str();
    }
    simple + path
}

/// `**/` stands for no folder or for several.
fn expand(path: &str) -> Vec<String> {
    let Some((before, after)) = path.split_once("**/") else {
        return vec![path.replace("**", "*")];
    };
    let both = |rest: String| {
        let several = (!rest.starts_with('*')).then(|| format!("{before}*/{rest}"));
        [format!("{before}{rest}")].into_iter().chain(several)
    };
    expand(after).into_iter().flat_map(both).collect()
}

/// `path` with each `*` in turn made to span a folder.
fn deeper(path: &str) -> impl Iterator<Item = String> {
    // A last `/*` would match the folder itself too.
    path.match_indices('*').map(|(at, _)| path.split_at(at)).map(|(before, rest)| match rest {
        "*" => format!("{before}*/?*"),
        _ => format!("{before}*/{rest}"),
    })
}
