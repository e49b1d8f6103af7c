//! The subcommands of `git` that only read.

use super::search::MATCHING;
use super::terms::*;

/// The options of `log`, `diff`, `show` and their kin.
pub(super) const HISTORY_OPTIONS: Options = &[
    (Flag, "-p|-u|--patch -s|--no-patch --raw --numstat --shortstat --summary --name-only -z -R"),
    (Flag, "--name-status --compact-summary --patch-with-stat --patch-with-raw --cached|--staged"),
    (Flag, "--check --exit-code --quiet -a|--text --binary --full-index --no-index --merge-base"),
    (
        Flag,
        "-w|--ignore-all-space -b|--ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol",
    ),
    (
        Flag,
        "--ignore-blank-lines -W|--function-context --minimal --patience --histogram --no-prefix",
    ),
    (
        Flag,
        "--no-renames --find-copies-harder -D|--irreversible-delete --no-ext-diff --no-textconv",
    ),
    (
        Flag,
        "--oneline --graph --all --reverse --first-parent --merges --no-merges --follow --source",
    ),
    (Flag, "--abbrev-commit --relative-date --parents --children --left-right --left-only --count"),
    (
        Flag,
        "--right-only --cherry --cherry-pick --cherry-mark --boundary --topo-order --date-order",
    ),
    (Flag, "--author-date-order --full-history --simplify-by-decoration --simplify-merges --not"),
    (Flag, "--full-diff --all-match --invert-grep -i|--regexp-ignore-case -E|--extended-regexp"),
    (Flag, "-F|--fixed-strings -P|--perl-regexp --pickaxe-all --pickaxe-regex -g|--walk-reflogs"),
    (Flag, "--reflog --objects --root --no-commit-id --mailmap|--use-mailmap --stdin --merge"),
    (Flag, "-m -c --cc --remerge-diff -r -t -v -q --base --ours --theirs --default-prefix"),
    (Takes(Text), "-S -G -I --grep --author --committer --since --until --after --before --date"),
    (Takes(Text), "--max-count --skip --diff-filter --exclude --glob --src-prefix --dst-prefix"),
    (Takes(Text), "--word-diff-regex --diff-algorithm --diff-merges --encoding --decorate-refs"),
    (TakesNumber, "-n"),
    (
        Attached(Text),
        "-U|--unified --format --pretty --color --decorate --stat --word-diff --abbrev",
    ),
    (Attached(Text), "--color-words --color-moved --relative --branches --tags --remotes --notes"),
    (Attached(Text), "-M|--find-renames -C|--find-copies -B|--break-rewrites --dirstat --no-walk"),
    (Attached(Text), "--submodule --ignore-submodules --ancestry-path --min-parents --max-parents"),
    (Attached(Text), "--stat-width --stat-count --stat-name-width --inter-hunk-context"),
    (Takes(Lines), "-L"),
    (Takes(Read), "-O"),
    (Takes(Output), "--output"),
];

const NAMES_REVISIONS: Program = takes(&[Revision]).is(READ);

pub(super) const DIFF: Program = NAMES_REVISIONS
    .and(HISTORY_OPTIONS)
    .walking(walks::git_diff)
    .with(&[(Operands(Revision, MaybeNamed), "--name-only --name-status --quiet")]);

/// It shows no file unless it is asked for patches.
pub(super) const LOG: Program = takes(&[MaybeNamed])
    .is(READ)
    .and(HISTORY_OPTIONS)
    .walking(walks::git_diff)
    .with(&[(Operands(MaybeNamed, Revision), walks::PATCH_OPTIONS)]);

pub(super) const SHORTLOG: Program =
    LOG.with(&[(Flag, "-e|--email --numbered --summary"), (Attached(Text), "--group")]);

pub(super) const BLAME: Program = NAMES_REVISIONS.and(HISTORY_OPTIONS).with(&[
    (Flag, "-e|--show-email -f|--show-name -l --porcelain --line-porcelain --incremental"),
    (Flag, "--show-number --show-stats"),
    (Takes(Text), "--ignore-rev"),
    (Takes(Read), "-S --contents --ignore-revs-file"),
]);

pub(super) const STATUS: Program = takes(&[MaybeNamed]).is(READ).with(&[
    (Flag, "-s|--short -b|--branch --long --show-stash --ahead-behind --renames -z|--null"),
    (Attached(Text), "--porcelain -u|--untracked-files --ignored --ignore-submodules --column"),
    (Operands(MaybeNamed, MaybeRead), "-v|--verbose"),
]);

pub(super) const LS_FILES: Program = takes(&[MaybeNamed]).is(READ).with(&[
    (
        Flag,
        "-c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -k|--killed",
    ),
    (
        Flag,
        "-u|--unmerged -z -t -v -f --directory --empty-directory --exclude-standard --full-name",
    ),
    (Flag, "--error-unmatch --eol --deduplicate --recurse-submodules --sparse"),
    (Takes(Text), "-x|--exclude --format --with-tree"),
    (Takes(Read), "-X|--exclude-from"),
]);

pub(super) const GREP: Program =
    takes(&[Text, Revision]).is(READ).walking(walks::git_grep).and(MATCHING).with(&[
        (
            Flag,
            "-E|--extended-regexp -G|--basic-regexp -L|--files-without-match -z|--null -h -I -r",
        ),
        (Flag, "-p|--show-function -W|--function-context --cached --index --no-index --untracked"),
        (Flag, "--exclude-standard --no-exclude-standard --recurse-submodules --full-name --break"),
        (Flag, "--heading --and --or --not --all-match"),
        (Takes(Text), "--context --max-depth --threads"),
        (Attached(Text), "--color"),
        (Attached(ShellText), "-O|--open-files-in-pager"),
        (Adds(RUN), "-O"),
        (Operands(Text, Revision), "-e -f"),
    ]);

pub(super) const CAT_FILE: Program = NAMES_REVISIONS.with(&[
    (Flag, "-e -p -s -t -z -Z --buffer"),
    (Attached(Text), "--batch-check"),
    (ReadsNames, "--batch --batch-command"),
]);

pub(super) const LS_TREE: Program = takes(&[MaybeNamed]).is(READ).with(&[
    (Flag, "-d -r -t -z -l|--long --name-only --name-status --object-only --full-name --full-tree"),
    (Attached(Text), "--abbrev --format"),
]);

pub(super) const REV_PARSE: Program = NAMES_REVISIONS.printing(Printed::Revision).with(&[
    (
        Flag,
        "--verify -q|--quiet --symbolic --symbolic-full-name --all --show-toplevel --show-prefix",
    ),
    (Flag, "--show-cdup --git-dir --absolute-git-dir --git-common-dir --is-inside-work-tree"),
    (Flag, "--is-inside-git-dir --is-bare-repository --is-shallow-repository --show-object-format"),
    (Flag, "--show-superproject-working-tree"),
    (Attached(Text), "--short --abbrev-ref --branches --tags --remotes --path-format"),
    (Takes(Text), "--git-path"),
]);

/// `merge-base`, `describe`, `name-rev` and `show-branch`.
pub(super) const RELATES: Program = NAMES_REVISIONS.printing(Printed::Revision).with(&[
    (Flag, "-a|--all --is-ancestor --fork-point --octopus --independent --tags --contains --long"),
    (Flag, "--always --exact-match --first-parent --name-only -r|--remotes --list --current"),
    (Attached(Text), "--abbrev --dirty --broken --more"),
    (Takes(Text), "--match --exclude --candidates --refs"),
]);

/// What picks the refs that `branch`, `tag` and `for-each-ref` list.
pub(super) const REF_FILTERS: Options = &[
    (Attached(Text), "--contains --no-contains --merged --no-merged --color --column --abbrev"),
    (Takes(Text), "--points-at --sort --format --count"),
    (Flag, "-l|--list -i|--ignore-case --omit-empty"),
];

/// `for-each-ref`, `show-ref`, `check-ignore` and other small questions.
pub(super) const LOOKS_UP: Program = TELLS.and(REF_FILTERS).with(&[
    (Flag, "-v|--verbose -q|--quiet -n|--non-matching -a|--all -d|--dereference -s|--hash -z"),
    (Flag, "-H|--human-readable --heads --branches --tags --head --verify --stdin --no-index"),
    (Flag, "--cached --branch"),
]);
