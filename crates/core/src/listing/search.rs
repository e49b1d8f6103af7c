//! The files that an agent's search tool would show.

use crate::path::{Disk, join};
use crate::programs::{overrides, type_test};
use crate::tree::{Exclusion, Regex, RegexSyntax, Selection, Source, Test, TreeUse};
use crate::{AccessKind, Entry, Search, TreeAccess};

/// `None` if it searches one file, which is judged as any path is.
pub(super) fn tree_of(search: &Search, cwd: &str, disk: &Disk) -> Option<AccessKind> {
    let root = disk.resolve(&join(cwd, &search.folder));
    if root.entry != Entry::Folder {
        return None;
    }
    let mut regex = search
        .pattern
        .as_deref()
        .map_or_else(Regex::unknown, |it| Regex::any_of([it], RegexSyntax::Perl));
    if search.ignores_case {
        regex = regex.ignoring_case();
    }
    // Tools differ on where a glob with a folder in it starts.
    let from_any_folder = |glob: &String| match glob.strip_prefix('!') {
        None if glob.contains('/') => {
            format!("**/{}", glob.trim_start_matches("./").trim_start_matches('/'))
        }
        _ => glob.clone(),
    };
    let globs: Vec<_> = search.globs.iter().map(|glob| (from_any_folder(glob), false)).collect();
    let is_elsewhere = root.target != disk.resolve(cwd).target;
    let rules = overrides(&globs, is_elsewhere);
    let takes_all_types = rules.as_ref().is_none_or(|rules| rules.iter().any(|it| !it.is_negated));
    let by_type = search.file_type.as_deref().filter(|_| !takes_all_types).map(type_test);
    let selection = Selection {
        files: by_type.unwrap_or_default(),
        folders: Test::name(".git").negated(),
        obeys_gitignore: search.obeys_gitignore && rules.is_some(),
        source: if search.takes_tracked { Source::Both } else { Source::Disk },
        overrides: rules.unwrap_or_default(),
        contents: vec![regex],
        ..Selection::default()
    };
    let spelling = if is_elsewhere { root.target.clone() } else { String::new() };
    let (usage, exclusion) = (TreeUse::Show, Exclusion::ToolGlob);
    let tree = TreeAccess {
        root: root.target,
        spelling,
        selection,
        usage,
        is_run_time: false,
        copied_from: None,
        exclusion,
    };
    Some(AccessKind::Tree(tree.into()))
}
