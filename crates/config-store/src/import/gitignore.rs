//! Claude Code's paths, which are written as in a `.gitignore`, as askgate's patterns.

use askgate_core::Action;

/// Each `**/` doubles the patterns.
const MAX_DOUBLE_STARS: usize = 4;

/// One path rule, converted.
pub(super) struct Converted {
    /// Together they match the path.
    pub patterns: Vec<String>,
    /// What `patterns` match only because askgate's `*` crosses folders.
    pub excess: Vec<String>,
    /// Whether it can reach beyond the project.
    pub is_absolute: bool,
    /// How the result differs.
    pub difference: Option<&'static str>,
}

/// `root` is what a single leading `/` stands for.
pub(super) fn convert(path: &str, root: &str, action: Action) -> Result<Converted, &'static str> {
    let is_allow = action == Action::Allow;
    if path.starts_with('!') {
        return Err("askgate has no negated pattern");
    }
    let (start, rest) = anchor(path, root, is_allow);
    let simple = without_classes(&rest);
    let mut difference = (simple != rest).then_some("a [class] or an escaped wildcard became ?");
    if is_allow && difference.is_some() {
        return Err("askgate has no [class], and no way to write a literal * or ?");
    }
    if simple.split_once('{').is_some_and(|(_, rest)| rest.contains(',')) {
        return Err(
            "braces offer no choice in a gitignore pattern, or here: write a rule for each",
        );
    }
    if simple.matches("**/").count() > MAX_DOUBLE_STARS {
        return Err("it has too many **");
    }
    let simple =
        simple.strip_suffix('/').map_or_else(|| simple.clone(), |folder| format!("{folder}/**"));
    let mut patterns: Vec<_> =
        expand(&simple).into_iter().map(|it| format!("{start}/{it}")).collect();

    let mut excess = Vec::new();
    let last = simple.rsplit('/').next().unwrap_or_default();
    if is_allow && !simple.contains("**") {
        excess = deeper(&simple).map(|it| format!("{start}/{it}")).collect();
    } else if is_allow
        && simple
            .replace("**", "")
            .rsplit('/')
            .enumerate()
            .any(|(at, name)| name.rfind('*').is_some_and(|star| at > 0 || star > 0))
    {
        difference = Some("askgate's * also matches /, so this allows a little more");
    }
    // A name stands for a folder's contents too. An allow is taken to mean that only where it has
    // no extension.
    if !last.contains('*') && (!is_allow || !last.trim_start_matches('.').contains('.')) {
        patterns.extend(patterns.clone().iter().map(|pattern| format!("{pattern}/*")));
    }
    let is_absolute = start != "." || simple.starts_with("..");
    for pattern in
        patterns.iter_mut().chain(&mut excess).filter(|pattern| pattern.starts_with("./.."))
    {
        pattern.drain(.."./".len());
    }
    Ok(Converted { patterns, excess, is_absolute, difference })
}

/// Where the path starts, and the rest of it.
fn anchor<'a>(path: &str, root: &'a str, is_allow: bool) -> (&'a str, String) {
    let path = if matches!(path, "." | "~") { &format!("{path}/") } else { path };
    let starts = [("//", ""), ("~/", "~"), ("./", "."), ("/", root)];
    if let Some((rest, start)) =
        starts.into_iter().find_map(|(mark, start)| Some((path.strip_prefix(mark)?, start)))
    {
        return (start, if rest.is_empty() { "**".into() } else { rest.into() });
    }
    let name = if is_allow { path } else { path.trim_end_matches("/**") };
    let is_at_any_depth = !name.trim_end_matches('/').contains('/') && name != "..";
    (".", if is_at_any_depth { format!("**/{path}") } else { path.into() })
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
