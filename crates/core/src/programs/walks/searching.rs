//! `grep`, `rg` and their kin.

use super::{MOST_FILTERS, Prints, Walk, none_of, test_of};
use crate::glob::alternatives;
use crate::programs::{Role, Words};
use crate::tree::{Exclusion, IgnoreRule, Links, Regex, RegexSyntax, Selection, Test, TreeUse};
use crate::value::Value;

/// With these a search shows lines that its pattern does not match, or matches in another way.
const SHOWS_ANY_LINE: &str = "-v -f --files-without-match --passthru --null-data --crlf --not \
    --search-zip --pre --encoding --multiline-dotall";

/// What the search looks for, in `syntax` unless an option says otherwise.
pub(super) fn pattern(words: &Words<'_>, syntax: RegexSyntax) -> Regex {
    if words.has(SHOWS_ANY_LINE) || !words.is_understood() {
        return Regex::unknown();
    }
    line_pattern(words, syntax)
}

fn line_pattern(words: &Words<'_>, mut syntax: RegexSyntax) -> Regex {
    const SYNTAXES: [(&str, RegexSyntax); 4] = [
        ("--fixed-strings", RegexSyntax::Fixed),
        ("--basic-regexp", RegexSyntax::Basic),
        ("--extended-regexp", RegexSyntax::Extended),
        ("--perl-regexp", RegexSyntax::Perl),
    ];
    let mut patterns: Vec<Value> = words.values("-e").collect();
    if patterns.is_empty() {
        patterns.extend(words.operands().next().cloned());
    }
    let mut chosen = SYNTAXES.iter().filter(|(option, _)| words.has(option));
    syntax = chosen.next().map_or(syntax, |(_, syntax)| *syntax);
    if chosen.next().is_some() || words.has("-f") || patterns.iter().any(|it| it.unknown.is_some())
    {
        return Regex::unknown();
    }
    let mut regex = Regex::any_of(patterns.iter().map(|it| it.text.as_str()), syntax);
    if words.has("--word-regexp") {
        regex = regex.matching_whole_words();
    } else if words.has("--line-regexp") {
        regex = regex.matching_whole_lines();
    }
    let has_capitals =
        patterns.iter().any(|it| it.text.contains(char::is_uppercase) && !it.text.contains('\\'));
    if words.has("--ignore-case -y") || words.has("--smart-case") && !has_capitals {
        regex = regex.ignoring_case();
    }
    regex
}

/// The lines that the search passes on whole, when it reads its input.
fn lines(words: &Words<'_>, syntax: RegexSyntax) -> Option<Test> {
    const CHANGES_LINES: &str =
        "-o -c -n -b -H -l -A -B -C --context --replace --column --passthru";
    if words.has(CHANGES_LINES) || !words.is_understood() {
        return None;
    }
    let matches = Test::PathMatches(line_pattern(words, syntax));
    Some(if words.has("-v") { matches.negated() } else { matches })
}

fn search(words: &Words<'_>, syntax: RegexSyntax) -> Walk {
    let operands = words.operands_with(&[Role::Read, Role::Named]);
    let prints_names = words.has("-l --files-without-match --files");
    Walk {
        selection: Selection { contents: vec![pattern(words, syntax)], ..Selection::default() },
        prints: if prints_names { Prints::Names } else { Prints::NamesAmongText },
        lines: lines(words, syntax),
        ..Walk::from(operands, "")
    }
}

pub(in crate::programs) fn grep(words: &Words<'_>) -> Option<Walk> {
    let syntax = match words.program() {
        "egrep" | "ugrep" => RegexSyntax::Extended,
        "fgrep" => RegexSyntax::Fixed,
        _ => RegexSyntax::Basic,
    };
    let mut walk = search(words, syntax);
    let is_recursive = words.has("-r -R")
        || words.values("-d").any(|it| !it.is("skip") && !it.is("read"))
        || matches!(words.program(), "rgrep" | "ugrep")
        // It could be short for `--directories`, whose value is then not seen.
        || words.fields.iter().any(|it| it.value.text.starts_with("--di") && !words.is_understood());
    if is_recursive {
        walk.usage = Some(TreeUse::Show);
        walk.lines = None;
    }
    walk.exclusion = Exclusion::Exclude;
    walk.selection.files = included(words);
    walk.selection.folders =
        none_of(words.values("--exclude-dir"), |it| Test::name(it.trim_end_matches('/')));
    walk.selection.links = if words.has("-R") { Links::All } else { Links::None };
    Some(walk)
}

/// The last of `--include` and `--exclude` that matches decides. If none does, a file is searched
/// unless the first is `--include`.
fn included(words: &Words<'_>) -> Test {
    let filters: Vec<_> = words.given("--include --exclude").collect();
    let includes = |given| words.is_among(given, "--include");
    // Each change from one to the other nests the test deeper.
    let runs = filters.chunk_by(|left, right| includes(left) == includes(right)).count();
    if filters.len() > MOST_FILTERS || runs > 8 {
        return Test::Maybe;
    }
    let mut test =
        if filters.first().is_some_and(|first| includes(first)) { Test::FALSE } else { Test::TRUE };
    for given in filters {
        // GNU's grep tries a pattern on the name, and BSD's on the path too.
        let by_name = |it: &str| if it.contains('/') { Test::Maybe } else { Test::name(it) };
        let matches = words.value_of(given).map_or(Test::Maybe, |it| test_of(&it, by_name));
        test = if includes(given) {
            Test::any([test, matches])
        } else {
            Test::all([test, matches.negated()])
        };
    }
    test
}

pub(in crate::programs) fn ripgrep(words: &Words<'_>) -> Option<Walk> {
    if words.has("--type-list --version --help -h -V") {
        return None;
    }
    let mut walk = search(words, RegexSyntax::Perl);
    walk.exclusion = Exclusion::NegatedGlob;
    walk.prefers_input = !words.has("--files");
    walk.usage = if words.has("--files") { None } else { Some(TreeUse::Show) };
    let selection = &mut walk.selection;
    if words.has("--files") {
        selection.contents.clear();
    }
    if words.has("-L") {
        selection.links = Links::All;
    }
    if !words.is_understood() {
        return Some(walk);
    }
    let unrestricted = words.given("-u").count();
    let obeys =
        unrestricted == 0 && !words.has("--no-ignore --no-ignore-parent --no-ignore-exclude");
    selection.obeys_gitignore = obeys && !words.has("--no-ignore-vcs --no-ignore-dot");
    selection.obeys_dot_ignore = obeys && !words.has("--no-ignore-dot");
    selection.skips_hidden = unrestricted < 2 && !words.has("--hidden --ignore-file");
    selection.max_depth = words.value("-d").and_then(|depth| depth.parse().ok());

    let globs = words.given("-g --iglob").map(|given| {
        let ignores_case = words.is_among(given, "--iglob") || words.has("--glob-case-insensitive");
        Some((words.value_of(given)?.as_known()?.to_owned(), ignores_case))
    });
    let has_other_root =
        walk.roots.iter().any(|root| root.text.starts_with('/') || root.text.contains(".."));
    match globs.collect::<Option<Vec<_>>>().and_then(|globs| overrides(&globs, has_other_root)) {
        Some(rules) => selection.overrides = rules,
        None => {
            *selection = Selection {
                contents: selection.contents.clone(),
                links: selection.links,
                ..Selection::default()
            };
        }
    }
    if words.has("-t") {
        selection.tests_unhide = true;
        // An override takes a file in whatever its type.
        if selection.overrides.iter().all(|it| it.is_negated) && !words.has("--type-add") {
            selection.files =
                Test::any(words.values("-t").take(MOST_FILTERS).map(|it| test_of(&it, type_test)));
        }
    }
    Some(walk)
}

/// The rules for ripgrep's globs, each with whether it ignores case. `None` if they are not
/// followed.
///
/// A glob with a folder in it starts from the working folder, so it cannot be followed under a root
/// that is spelt from elsewhere.
pub(crate) fn overrides(globs: &[(String, bool)], has_other_root: bool) -> Option<Vec<IgnoreRule>> {
    let mut rules = Vec::new();
    for (glob, ignores_case) in globs {
        let names = glob.trim_start_matches('!').trim_start_matches("**/").trim_end_matches('/');
        let is_anchored = names.contains('/') && !glob.trim_start_matches('!').starts_with("**/");
        if has_other_root && is_anchored && glob.starts_with('!') {
            continue;
        }
        for glob in alternatives(glob)? {
            if glob.contains(['{', '}']) || has_other_root && is_anchored {
                return None;
            }
            rules.push(IgnoreRule::parse(&glob, *ignores_case)?);
        }
    }
    if rules.len() > MOST_FILTERS { None } else { Some(rules) }
}

/// The files of one of ripgrep's types.
pub(crate) fn type_test(name: &str) -> Test {
    let endings = match name {
        "py" | "python" => "py pyi",
        "js" => "js jsx vue cjs mjs",
        "ts" | "typescript" => "ts tsx cts mts",
        "rust" => "rs",
        "go" | "swift" | "lua" | "dart" | "zig" | "vue" | "svelte" => name,
        "java" => "java jsp jspx properties",
        "kotlin" => "kt kts",
        "c" => "[chH] [chH].in cats",
        "cpp" => "[ChH] cc [ch]pp [ch]xx hh inl *.in",
        "cs" | "csharp" => "cs",
        "css" => "css scss",
        "html" => "htm html ejs",
        "md" | "markdown" => "markdown md mdown mdwn mkd mkdn mdx",
        "sql" => "sql psql",
        "json" => "json sarif lock",
        "yaml" => "yaml yml",
        "toml" => "toml lock",
        _ => return Test::Maybe,
    };
    Test::any(endings.split(' ').map(|ending| Test::name(format!("*.{ending}"))))
}

/// `ag` and `ack`, of whose filters none is followed.
pub(in crate::programs) fn other_search(words: &Words<'_>) -> Option<Walk> {
    let mut walk =
        search(words, if words.has("-Q") { RegexSyntax::Fixed } else { RegexSyntax::Perl });
    walk.selection.contents =
        walk.selection.contents.into_iter().map(Regex::ignoring_case).collect();
    Some(Walk { usage: Some(TreeUse::Show), lines: None, prefers_input: true, ..walk })
}
