//! `git`. The subcommands that only read are in [`git_queries`](super::git_queries).

use super::git_queries::*;
use super::terms::*;
use crate::value::Value;

const GIT: Program = TELLS.handled_as(Handling::Git).then(SUBCOMMANDS).aliased(ALIASES).with(&[
    (Takes(Folder), "-C"),
    (Takes(Setting), "-c"),
    (Takes(Guess), "--git-dir --work-tree"),
    (Takes(Text), "--namespace --super-prefix --attr-source --config-env"),
    (Obscures, "--config-env"),
    (Attached(Guess), "--exec-path"),
    (Adds(RUN), "--git-dir --work-tree --exec-path"),
    (Flag, "-p|--paginate --bare --glob-pathspecs --noglob-pathspecs --icase-pathspecs -v"),
    (Harmless, "-C -P|--no-pager --no-optional-locks --literal-pathspecs --no-replace-objects"),
    (Harmless, "--no-lazy-fetch --no-advice"),
]);

const ALIASES: &[&str] = &["add|stage", "init|init-db"];

const COMMIT_HOOKS: &str = "pre-commit prepare-commit-msg commit-msg post-commit post-rewrite";
const MERGE_HOOKS: &str = "pre-merge-commit prepare-commit-msg commit-msg post-merge pre-commit \
    post-commit pre-rebase post-rewrite post-checkout applypatch-msg pre-applypatch post-applypatch";

const TRANSFER: Options = &[
    (Flag, "-v|--verbose -q|--quiet --progress -4|--ipv4 -6|--ipv6 --all --tags --atomic"),
    (Takes(Text), "--depth --deepen --filter --shallow-since --refmap --server-option --repo"),
    (Takes(ShellText), "--upload-pack --receive-pack --exec"),
];

const WITH_MESSAGE: Options = &[
    (Takes(Text), "-m|--message --author --date --trailer --fixup --squash --cleanup --strategy"),
    (Takes(Read), "-F|--file --template --pathspec-from-file"),
];

const FETCH: Program = takes(&[MaybeRead]).by(fetch).and(TRANSFER).with(&[
    (Flag, "-p|--prune -P|--prune-tags -t -n -a|--append -f|--force --unshallow --multiple"),
    (Flag, "--dry-run -h|--heads -b|--branches --refs --symref --exit-code --get-url"),
    (Attached(Text), "--recurse-submodules --sort -j|--jobs"),
]);

const PUSH: Program =
    takes(&[Guess, Text]).by(push).implying(push_implies).hooked("pre-push").and(TRANSFER).with(&[
        (Flag, "-u|--set-upstream --follow-tags --no-verify --porcelain --force-if-includes"),
        (Takes(Text), "-o|--push-option"),
        (Attached(Text), "--force-with-lease"),
        (Adds(DESTROY), "-f|--force --force-with-lease -d|--delete --mirror --prune"),
        (Only(REMOTE_READ), "-n|--dry-run"),
    ]);

const COMMIT: Program = takes(&[MaybeRead])
    .is(EDIT)
    .hooked(COMMIT_HOOKS)
    .walking(walks::git_commit)
    .and(WITH_MESSAGE)
    .with(&[
        (Flag, "-a|--all -n|--no-verify -q|--quiet -s|--signoff -v|--verbose -e|--edit --amend"),
        (Flag, "--allow-empty --short"),
        (Takes(Text), "-C|--reuse-message -c|--reedit-message"),
        (Attached(Text), "-S|--gpg-sign -u|--untracked-files"),
        (Only(READ), "--dry-run"),
    ]);

const BRANCH: Program =
    PLAIN.by(branch).printing(Printed::Revision).implying(branch_implies).and(REF_FILTERS).with(&[
        (Flag, "-v|--verbose -q|--quiet -r|--remotes -a|--all --show-current -f|--force"),
        (Flag, "-d|--delete -m|--move -c|--copy -t|--track --unset-upstream --edit-description"),
        (Flag, "--no-track"),
        (Takes(Text), "-u|--set-upstream-to"),
        (Implies("-d -f"), "-D"),
        (Implies("-m -f"), "-M"),
        (Implies("-c -f"), "-C"),
    ]);

const TAG: Program = PLAIN.by(tag).and(REF_FILTERS).with(&[
    (Flag, "-d|--delete -a|--annotate -s|--sign -f|--force"),
    (Attached(Text), "-n"),
    (Takes(Text), "-m|--message -u|--local-user"),
    (Takes(Read), "-F|--file"),
]);

const CHECKOUT: Program =
    GUESSES.by(checkout).hooked("post-checkout").changing(walks::git_checkout).with(&[
        (Flag, "-q|--quiet -d|--detach -t|--track --no-track -m|--merge"),
        (Takes(Text), "-b -B --orphan --conflict -U|--unified --inter-hunk-context"),
        (Attached(Guess), "--pathspec-from-file"),
        (Adds(DISCARD), "-f|--force -B -p|--patch --ours --theirs --pathspec-from-file"),
    ]);

const RESTORE: Program =
    GUESSES.by(restore).hooked("post-checkout").changing(walks::git_restore).with(&[
        (Flag, "-S|--staged -W|--worktree -q|--quiet -p|--patch"),
        (Takes(Text), "-s|--source --conflict -U|--unified --inter-hunk-context"),
        (Takes(Read), "--pathspec-from-file"),
    ]);

const CONFIG: Program = takes(&[SettingKey]).by(config).granted(NextWord).with(&[
    (
        Flag,
        "--global --local --system --worktree -l|--list --get --get-all --get-regexp --bool --int",
    ),
    (
        Flag,
        "--get-urlmatch --show-origin --show-scope --name-only -z|--null --includes --path --all",
    ),
    (Flag, "--add --unset --unset-all --replace-all --rename-section --remove-section -e|--edit"),
    (Takes(Both), "-f|--file"),
    (Takes(Text), "--type --default"),
    (Values(Both, Read), "-l --get --get-all --get-regexp"),
]);

/// Its first operand may be a path, so it is not read as a subcommand.
const STASH: Program = GUESSES
    .by(stash)
    .granted(NextWord)
    .walking(walks::git_stash)
    .changing(walks::git_stash_away)
    .with(&[
        (Flag, "-u|--include-untracked -a|--all -k|--keep-index -q|--quiet -p|--patch --index"),
        (Flag, "--stat --numstat --shortstat --name-only --name-status --oneline"),
        (Attached(Text), "--format --pretty --date"),
        (Takes(Text), "-m|--message"),
        (TakesNumber, "-n"),
        (Takes(Read), "--pathspec-from-file"),
    ]);

const CLONE: Program = takes(&[MaybeRead, Replace]).is(NETWORK.and(EDIT)).with(&[
    (Takes(Text), "-b|--branch -o|--origin -j|--jobs --depth --filter --shallow-since"),
    (Takes(Setting), "-c|--config"),
    (Takes(ShellText), "-u|--upload-pack"),
    (Takes(Guess), "--reference --template --separate-git-dir"),
]);

const FILTER_BRANCH: Options = &[
    (Takes(ShellText), "--setup --env-filter --tree-filter --index-filter --parent-filter"),
    (Takes(ShellText), "--msg-filter --commit-filter --tag-name-filter"),
];

/// One whose first operand says what to do.
const fn by_verb(classify: fn(&Words<'_>) -> Kinds) -> Program {
    GUESSES.by(classify).granted(NextWord)
}

pub(super) const TABLE: &Table = table! {
    "git" => GIT,
    "hg" | "svn" | "jj" => UNLISTED
        .granted(NextWord)
        .by(other_version_control)
        .with(&[(Takes(Text), "-m|--message")]),
};

const SUBCOMMANDS: &Table = table! {
    "diff" | "show" | "diff-tree" | "diff-index" | "diff-files" | "range-diff" => DIFF,
    "log" | "rev-list" | "whatchanged" | "cherry" => LOG,
    "shortlog" => SHORTLOG,
    "reflog" => LOG.by(reflog).with(DRY_RUN),
    "blame" | "annotate" => BLAME,
    "status" => STATUS.walking(walks::git_names),
    "ls-files" => LS_FILES.walking(walks::git_names),
    "ls-tree" => LS_TREE.walking(walks::git_names),
    "grep" => GREP,
    "cat-file" => CAT_FILE,
    "rev-parse" => REV_PARSE,
    "merge-base" | "describe" | "name-rev" | "show-branch" => RELATES,
    "check-ignore" | "check-attr" | "check-ref-format" | "for-each-ref" | "show-ref"
    | "count-objects" | "version" | "var" | "help" => LOOKS_UP,
    "fsck" => TELLS.with(&[(Flag, "--full --unreachable --dangling --no-reflogs --progress")]),
    "hash-object" => READS.taking(&[MaybeRead]).with(&[(Flag, "--stdin"), (Adds(EDIT), "-w")]),
    "merge-tree" => takes(&[Revision]).is(EDIT),
    "symbolic-ref" => PLAIN
        .printing(Printed::Revision)
        .by(|words| if words.count() < 2 { READ } else { EDIT })
        .with(&[(Flag, "-q|--quiet --short"), (Adds(EDIT), "-d|--delete")]),

    "add" => takes(&[MaybeRead]).is(EDIT).walking(walks::git_add).with(&[
        (Flag, "-A|--all -u|--update -f|--force -v|--verbose -p|--patch -N|--intent-to-add"),
        (Takes(NameList), "--pathspec-from-file"),
        (Only(READ), "-n|--dry-run"),
    ]),
    "commit" => COMMIT,
    "branch" => BRANCH,
    "tag" => TAG,
    "checkout" => CHECKOUT,
    "switch" => PLAIN.is(EDIT).hooked("post-checkout").changing(walks::git_reset).with(&[
        (Takes(Text), "-c|--create -C|--force-create"),
        (Adds(DISCARD), "-f|--force|--discard-changes -C"),
    ]),
    "restore" => RESTORE,
    "reset" => takes(&[MaybeNamed])
        .is(EDIT)
        .changing(walks::git_reset)
        .with(&[(Flag, "--soft --mixed --keep -q|--quiet"), (Adds(DISCARD), "--hard --merge")]),
    "clean" => does(DISCARD).changing(walks::git_clean).with(&[
        (Flag, "-f|--force -d -x -X -q|--quiet -i|--interactive"),
        (Takes(Text), "-e|--exclude"),
        (Only(READ), "-n|--dry-run"),
    ]),
    "rm" => takes(&[Remove]).by(remove).changing(walks::git_rm).with(&[
        (Takes(Read), "--pathspec-from-file"),
        (Flag, "-f|--force -r -q|--quiet --ignore-unmatch"),
        (Operands(Remove, Text), "--cached -n"),
        (Only(READ), "-n|--dry-run"),
    ]),
    "mv" => takes(&[Move]).is(EDIT).ending_in(Destination).walking(walks::copy),
    "stash" => STASH,
    "merge" | "cherry-pick" | "revert" => PLAIN
        .is(EDIT)
        .hooked(MERGE_HOOKS)
        .and(WITH_MESSAGE)
        .with(&[(Flag, "--no-verify --continue"), (Adds(DISCARD), "--abort")]),
    "rebase" => PLAIN.is(EDIT).hooked(MERGE_HOOKS).with(&[
        (Flag, "-i|--interactive --continue --no-verify"),
        (Takes(ShellText), "-x|--exec"),
        (Takes(Text), "-s|--strategy -X --onto"),
        (Adds(DISCARD), "--abort --skip"),
    ]),
    "apply" | "am" => takes(&[Read]).by(apply).hooked(MERGE_HOOKS).with(&[
        (Flag, "--check --stat --numstat --summary --apply -R|--reverse -v|--verbose --cached"),
        (Takes(Text), "-p -C --exclude --include --whitespace"),
        (Takes(Write), "--directory"),
    ]),
    "archive" | "format-patch" => takes(&[Revision]).is(EDIT).walking(walks::git_archive).with(&[
        (Takes(Output), "-o|--output|--output-directory"),
        (Takes(Text), "--prefix --format --remote"),
        (Takes(ShellText), "--exec"),
        (Adds(NETWORK), "--remote"),
    ]),
    "config" => CONFIG.that(ConfiguresGit),
    // A template brings hooks and settings.
    "init" => does(EDIT).with(&[(Adds(RUN), "--template --separate-git-dir")]),
    "read-tree" => does(EDIT).with(&[(Adds(DISCARD), "-u")]),
    "update-index" | "write-tree" | "commit-tree" | "repack" | "pack-refs"
    | "rerere" | "replace" => does(EDIT),
    "update-ref" => does(EDIT).with(&[(Adds(DISCARD), "-d")]),
    "checkout-index" => does(EDIT)
        .changing(walks::git_checkout_index)
        .with(&[(Flag, "-a|--all"), (Adds(DISCARD), "-f|--force")]),
    "gc" => PLAIN.hooked("pre-auto-gc").is(EDIT)
        .with(&[(Attached(Text), "--prune"), (Adds(DISCARD), "--prune")]),
    "prune" => does(DISCARD).with(&[(Only(READ), "-n|--dry-run")]),
    "filter-branch" => PLAIN.is(DISCARD).with(FILTER_BRANCH),
    "filter-repo" => does(DISCARD),
    "notes" => PLAIN.by(listing_or_edit).and(WITH_MESSAGE),
    "sparse-checkout" | "bundle" => by_verb(listing_or_edit),
    "worktree" => by_verb(worktree)
        .changing(walks::git_worktree)
        .hooked("post-checkout")
        .with(&[(Flag, "-f|--force -v|--verbose --porcelain -z"), (Takes(Text), "-b -B")]),
    "difftool" | "mergetool" => takes(&[Revision]).with(&[(Takes(ShellText), "-x|--extcmd")]),
    "bisect" => does(EDIT).then(table! {
        "run" => takes(&[Command]),
        "log" => TELLS,
        "start" | "good" | "bad" | "new" | "old" | "skip" | "reset" =>
            does(EDIT).hooked("post-checkout"),
    }),
    "submodule" => TELLS.then(table! {
        "foreach" => takes(&[ShellWords]),
        "status" | "summary" => TELLS.with(&[(Flag, "--recursive --cached")]),
        "deinit" => does(EDIT).with(&[(Adds(DISCARD), "-f|--force")]),
        "add" | "update" => does(NETWORK.and(EDIT)).with(&[(Adds(DISCARD), "-f|--force")]),
        "init" | "sync" => does(EDIT),
    }),

    "fetch" | "ls-remote" => FETCH,
    "pull" => FETCH.by(|words| fetch(words).with(EDIT)).hooked(MERGE_HOOKS).with(&[
        (Flag, "--ff --ff-only --autostash --edit --squash -p|--prune -f|--force --no-verify"),
        (Attached(Text), "-r|--rebase --recurse-submodules"),
    ]),
    "push" => PUSH,
    "clone" => CLONE,
    "remote" => by_verb(remote).with(&[(Flag, "-v|--verbose -n --push --all -p|--prune")]),
    "send-email" | "send-pack" => does(PUBLISH),
    "subtree" | "lfs" | "svn" => by_verb(|words| match words.operand(0) {
        "push" | "dcommit" => PUBLISH,
        _ => RUN,
    }),
    "credential" => does(REVEAL),
};

fn fetch(words: &Words<'_>) -> Kinds {
    let is_address = |it: &Value| it.unknown.is_some() || it.text.contains([':', '/', '@']);
    let source =
        if words.operands().next().is_some_and(is_address) { NETWORK } else { REMOTE_READ };
    // A refspec with a target moves a local branch.
    let moves_branch = words.operands().skip(1).any(|it| it.text.contains(':'));
    source | EDIT.when(moves_branch) | RUN.when(!words.is_understood())
}

fn push(words: &Words<'_>) -> Kinds {
    PUBLISH | DESTROY.when(words.has("-f -d"))
}

/// `+topic` is a forced push, and `:topic` deletes.
fn push_implies(words: &Words<'_>) -> &'static str {
    let has = |mark| words.operands().any(|it| it.text.starts_with(mark) && it.text.len() > 1);
    match (has('+'), has(':')) {
        (true, true) => "-f -d",
        (true, false) => "-f",
        (false, true) => "-d",
        (false, false) => "",
    }
}

/// The options with which `branch` and `tag` take their operands for patterns or commits.
const LISTING: &str = "-l --contains --no-contains --merged --no-merged --points-at";

fn branch(words: &Words<'_>) -> Kinds {
    if words.has("-f") && !words.has("-m -c") {
        DISCARD
    } else if words.has("-d -m -c -t -u --unset-upstream --edit-description") {
        EDIT
    } else if words.has(LISTING) {
        READ
    } else {
        by_operands(words, READ, EDIT)
    }
}

fn branch_implies(words: &Words<'_>) -> &'static str {
    if words.has("-d") && words.has("-f") && !words.has("-D") { "-D" } else { "" }
}

fn tag(words: &Words<'_>) -> Kinds {
    if words.has("-d") {
        DISCARD
    } else if words.has("-a -s -f -m -u -F") {
        EDIT
    } else if words.has(LISTING) || words.has("-n") {
        READ
    } else {
        by_operands(words, READ, EDIT)
    }
}

fn checkout(words: &Words<'_>) -> Kinds {
    let has_paths = words.after_dashes().is_some_and(|mut paths| paths.next().is_some());
    let is_path = words
        .operands()
        .any(|it| it.as_known().map_or(it.listing().is_some(), |it| words.is_pathspec(it)));
    if has_paths || is_path || words.count() > 1 { DISCARD } else { EDIT }
}

fn restore(words: &Words<'_>) -> Kinds {
    let has_no_path =
        words.count() == 0 && !words.has("-p --pathspec-from-file") && words.is_understood();
    if has_no_path || words.has("-S") && !words.has("-W") { EDIT } else { DISCARD }
}

/// Without force, it refuses to remove a file that has changes.
fn remove(words: &Words<'_>) -> Kinds {
    if words.has("-f") && !words.has("--cached") { DISCARD } else { EDIT }
}

fn apply(words: &Words<'_>) -> Kinds {
    let only_reports = words.has("--check --stat --numstat --summary") && !words.has("--apply");
    // `git diff | git apply -R` takes back changes of which there is no other copy.
    let discards =
        words.has("-R") && !words.has("--cached") && matches!(words.operand(0), "" | "-");
    if only_reports { READ } else { EDIT | DISCARD.when(discards) }
}

fn config(words: &Words<'_>) -> Kinds {
    let changes =
        words.has("--add --unset --unset-all --replace-all --rename-section --remove-section -e");
    let reads = words.has("-l --get --get-all --get-regexp --get-urlmatch")
        || is_listed("get list", words.operand(0))
        || words.operands().all(|it| !it.splits())
            && words.count() == 1
            && words.operand(0).contains('.');
    if reads && !changes {
        return READ;
    }
    let is_harmless =
        is_harmless_git_setting(words.operand(usize::from(words.operand(0) == "set")));
    let place = if words.has("--global --system") { SYSTEM } else { EDIT };
    // Many settings name a program that git will run later.
    place | RUN.when(!is_harmless)
}

fn stash(words: &Words<'_>) -> Kinds {
    match words.operand(0) {
        _ if words.after_dashes().is_some() => EDIT,
        "list" | "show" => READ,
        "drop" | "clear" => DISCARD,
        _ => EDIT,
    }
}

fn reflog(words: &Words<'_>) -> Kinds {
    if is_listed("expire delete drop write", words.operand(0)) { DISCARD } else { READ }
}

fn worktree(words: &Words<'_>) -> Kinds {
    match words.operand(0) {
        "list" => READ,
        // The ignored files of a worktree that is not known cannot be saved.
        "remove" if words.has("-f") || words.operands().any(|it| it.unknown.is_some()) => DISCARD,
        _ => EDIT,
    }
}

fn remote(words: &Words<'_>) -> Kinds {
    match words.operand(0) {
        "" | "get-url" => READ,
        "show" | "update" if !words.operand(1).contains([':', '/']) => REMOTE_READ,
        // A later fetch would count as one from a host that the user chose.
        "add" | "set-url" | "show" => NETWORK | EDIT,
        _ => EDIT,
    }
}

fn listing_or_edit(words: &Words<'_>) -> Kinds {
    if is_listed("list show list-heads verify", words.operand(0)) { READ } else { EDIT }
}

fn other_version_control(words: &Words<'_>) -> Kinds {
    match (words.program(), words.operand(0), words.operand(1)) {
        ("hg", "push", _) | ("svn", "commit" | "ci", _) | ("jj", "git", "push") => PUBLISH,
        ("hg" | "svn", "revert" | "purge" | "strip", _) => DISCARD,
        _ => RUN,
    }
}

/// Whether a setting of git's is known to name no program, and no other file of settings.
pub(crate) fn is_harmless_git_setting(key: &str) -> bool {
    const SECTIONS: &str = "user author committer color advice log status grep init push pull fetch \
        branch column i18n rebase rerere gc pack index extensions lfs";
    const KEYS: &str = "core.quotepath core.autocrlf core.filemode core.abbrev core.bare \
        core.ignorecase core.safecrlf core.symlinks core.repositoryformatversion core.eol \
        core.logallrefupdates core.precomposeunicode core.sparsecheckout core.whitespace \
        diff.renames diff.noprefix diff.algorithm diff.renamelimit diff.mnemonicprefix \
        commit.gpgsign tag.gpgsign merge.conflictstyle merge.ff";
    let key = key.to_ascii_lowercase();
    let section = key.split('.').next().unwrap_or_default();
    is_listed(KEYS, &key)
        || is_listed(SECTIONS, section)
            && !key.contains("customtransfer")
            && !key.contains("extension.")
            && !key.ends_with("hook")
}

/// The command that a setting of git, or of ssh, has run.
pub(crate) fn git_setting_command(key: &str, value: &Value) -> Option<Value> {
    const ENDINGS: &str = "pager editor sshcommand askpass gitproxy external command cmd textconv \
        clean smudge process driver program difffilter uploadpack receivepack packobjectshook \
        alternaterefscommand proxycommand localcommand knownhostscommand";
    let key = key.to_ascii_lowercase();
    let (section, ending) = (key.split('.').next()?, key.rsplit('.').next()?);
    let for_shell = value.known_start().starts_with('!').then(|| value.after(1));
    if section == "alias" {
        // It is given whatever words follow its name.
        let command = for_shell.unwrap_or_else(|| Value::joined([&Value::known("git"), value]));
        return Some(Value::joined([&command, &Value::known("\"$@\"")]));
    }
    if for_shell.is_some() && matches!(ending, "helper" | "update") {
        return for_shell;
    }
    let is_switch = value.text.is_empty()
        || is_listed("true false yes no on off none auto always never 0 1", &value.text);
    let holds_command = is_listed(ENDINGS, ending) || section == "pager" || ending == "fsmonitor";
    if holds_command && !is_switch { Some(value.clone()) } else { None }
}
