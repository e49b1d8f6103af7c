//! What a program changes beyond the files that its words name: by recursion, through a glob of its
//! own, or under a name that it makes up.

use std::rc::Rc;

use super::{Change, Walk, folder_before_wildcard, without_empty_steps};
use crate::glob::alternatives;
use crate::path::{file_name, join};
use crate::programs::{Role, Words};
use crate::tree::{Links, Renaming, Selection, Test, TreeUse};
use crate::value::{Precision, Root, Value};

fn below(root: &Value, usage: TreeUse, selection: Selection) -> Change {
    Change::from(Walk {
        roots: vec![root.clone()],
        selection,
        usage: Some(usage),
        ..Walk::default()
    })
}

/// `chmod` and its kin.
pub(in crate::programs) fn attributes(words: &Words<'_>) -> Vec<Change> {
    if !words.has("-R") {
        return Vec::new();
    }
    let links = if words.has("-L") { Links::All } else { Links::None };
    let roots = words.operands_with(&[Role::Restrict, Role::Guess]);
    let altered = |root| below(&root, TreeUse::Alter, Selection { links, ..Selection::default() });
    roots.map(altered).collect()
}

/// The names that a compressing program gives its files.
pub(in crate::programs) struct Compression {
    /// The ending that it adds.
    pub ending: &'static str,
    /// Those that it takes off.
    pub endings: &'static str,
    /// Those that it turns into `.tar`.
    pub tar_endings: &'static str,
    /// Whether it keeps the file that it reads, unless it is given `--rm`.
    pub keeps_input: bool,
}

impl Compression {
    /// For the program that compresses unless it is told otherwise, as `gzip` does.
    pub(in crate::programs) fn packs(&self, words: &Words<'_>) -> Vec<Change> {
        self.changes(words, words.has("-d"))
    }

    /// For its opposite, such as `gunzip`.
    pub(in crate::programs) fn unpacks(&self, words: &Words<'_>) -> Vec<Change> {
        self.changes(words, !words.has("-z"))
    }

    fn changes(&self, words: &Words<'_>, decompresses: bool) -> Vec<Change> {
        if words.has("-c -l -t") {
            return Vec::new();
        }
        let renamings = self.renamings(words, decompresses);
        let is_read = Test::any(renamings.iter().map(|it| Test::name(format!("*{}", it.from))));
        let inputs = Selection { files: is_read, ..Selection::default() };
        let removes_input = words.has("--rm") || !self.keeps_input && !words.has("-k");
        let has_own_output = words.has("-o --output-dir-flat --output-dir-mirror");
        let mut changes = Vec::new();
        for operand in words.operands() {
            // Only with force does it replace a file that is there.
            if operand.unknown.is_some() && words.has("-f") && !has_own_output {
                changes.push(Change::File(renamed_at_run_time(operand, &renamings), Role::Write));
            }
            let Some(path) = operand.as_known().filter(|it| *it != "-") else { continue };
            if words.has("-r") && removes_input {
                changes.push(below(operand, TreeUse::Change, inputs.clone()));
            }
            if let Some(folder) = words.value("--output-dir-flat") {
                let output = Renaming::first_applied(&renamings, &join(&folder, file_name(path)));
                changes.extend(output.map(|it| Change::File(Value::known(it), Role::Write)));
            }
            if has_own_output {
                continue;
            }
            if words.has("-r") {
                let outputs = Selection { renamings: renamings.clone(), ..inputs.clone() };
                changes.push(below(operand, TreeUse::Change, outputs));
            }
            // Under `-r` the walk has whatever is there, be it a file or a folder.
            if !words.has("-r") || !(words.exists)(path) {
                let output = Renaming::first_applied(&renamings, path);
                changes.extend(output.map(|it| Change::File(Value::known(it), Role::Write)));
            }
        }
        changes
    }

    fn renamings(&self, words: &Words<'_>, decompresses: bool) -> Vec<Renaming> {
        let own = words.value("-S");
        if !decompresses {
            return vec![Renaming::new("", own.as_deref().unwrap_or(self.ending))];
        }
        let plain = own.as_deref().into_iter().chain(self.endings.split(' '));
        let archives = self.tar_endings.split(' ').map(|it| Renaming::new(it, ".tar"));
        plain.map(|it| Renaming::new(it, "")).chain(archives).collect()
    }
}

/// The output for an `input` that is only known at run time.
fn renamed_at_run_time(input: &Value, renamings: &[Renaming]) -> Value {
    let mut output = input.clone().loosened(Precision::Near);
    if let Some(end) = Renaming::first_applied(renamings, input.known_end()) {
        output.text.truncate(input.text.len() - input.known_end().len());
        output.text.push_str(&end);
    }
    // A listing can start at a file, as that of `ls *.gz` does.
    if let Some(listing) = output.provenance.listing.as_mut().map(Rc::make_mut) {
        let renamed = |root: &Root| Renaming::first_applied(renamings, &root.path);
        let outputs = Vec::from_iter(listing.roots.iter().filter_map(renamed));
        listing.roots.extend(outputs.iter().map(|it| Root::at(it)));
    }
    output
}

/// Any file in the working folder could be replaced by a member of the archive.
fn unpacks_here() -> Vec<Change> {
    vec![below(&Value::known("."), TreeUse::Unpack, Selection::default())]
}

/// The folder of `-C` has a role of its own.
pub(in crate::programs) fn untar(words: &Words<'_>) -> Vec<Change> {
    let replaces_nothing = words.has("-O -k --skip-old-files --to-command");
    if words.has("-x") && !words.has("-C") && !replaces_nothing {
        unpacks_here()
    } else {
        Vec::new()
    }
}

/// Without `-o` it asks before it replaces a file, but a pipe can answer. The folder of `-d` has a role
/// of its own.
pub(in crate::programs) fn unzip(words: &Words<'_>) -> Vec<Change> {
    if words.has("-n -d -l -t -v -z -Z -p -c") { Vec::new() } else { unpacks_here() }
}

/// `zip -R -m` takes away the files that fit its patterns, at any depth.
pub(in crate::programs) fn zip_away(words: &Words<'_>) -> Vec<Change> {
    if !words.has("-R") || !words.has("-m") {
        return Vec::new();
    }
    let patterns = words.operands().skip(1).filter_map(Value::as_known);
    let files = Test::any(patterns.map(|it| Test::path(format!("*/{it}"))));
    vec![below(&Value::known("."), TreeUse::Change, Selection { files, ..Selection::default() })]
}

/// `rimraf` expands globs itself.
pub(in crate::programs) fn removed_by_glob(words: &Words<'_>) -> Vec<Change> {
    let operands = words.operands().filter_map(Value::as_known);
    let globs = operands.filter(|it| it.contains(['*', '?', '[', '{']));
    let globs = globs.flat_map(|it| alternatives(it).unwrap_or_else(|| vec!["**".to_owned()]));
    let removed = |glob: String| {
        let glob = without_empty_steps(&glob);
        let root = folder_before_wildcard(&glob);
        let depth = glob.matches('/').count() + 1 - root.matches('/').count();
        let selection = Selection {
            files: Test::path(glob.replace("**/", "*").trim_end_matches('/')),
            max_depth: if glob.contains("**") { None } else { Some(depth) },
            takes_whole_folders: true,
            ..Selection::default()
        };
        below(&Value::known(root), TreeUse::Alter, selection)
    };
    globs.map(removed).collect()
}
