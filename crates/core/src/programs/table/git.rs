//! `git` and `gh`.

use super::terms::*;
use crate::programs::is_listed;
use crate::value::Value;

const GIT: Program = GUESSES.then(GIT_SUBCOMMANDS).with(&[
    (Takes(Folder), "-C"),
    (Takes(Setting), "-c"),
    (Takes(Guess), "--git-dir --work-tree"),
    (Takes(Text), "--namespace --super-prefix --attr-source --config-env"),
    (Obscures, "--config-env"),
    (Attached(Guess), "--exec-path"),
    (Flag, "-p --paginate --bare --glob-pathspecs --noglob-pathspecs --icase-pathspecs"),
    (
        Harmless,
        "-C -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --no-lazy-fetch --no-advice",
    ),
]);

/// `log`, `diff`, `show` and the others that take their options.
const HISTORY: Program = takes(&[Revision]).with(&[
    (Takes(Text), "-S -G -I --grep --author --committer --since --until --after --before --date --max-count --skip"),
    (Takes(Text), "--diff-filter --exclude --glob --src-prefix --dst-prefix --word-diff-regex"),
    (Attached(Text), "-n -U --format --pretty --color --decorate --stat --word-diff --color-words --relative --branches --tags --remotes"),
    (Takes(Lines), "-L"),
    (Takes(Read), "-O --contents --ignore-revs-file"),
    (Takes(Output), "--output"),
]);

const TRANSFER: Program = takes(&[MaybeRead]).with(&[
    (
        Takes(Text),
        "--depth --deepen --filter --shallow-since --refmap --push-option --server-option",
    ),
    (Takes(ShellText), "--upload-pack --receive-pack --exec"),
]);

const WITH_MESSAGE: Options = &[
    (
        Takes(Text),
        "-m --message --author --date --trailer --fixup --squash --cleanup --format --sort --strategy",
    ),
    (Takes(Read), "-F --file --template --pathspec-from-file"),
];

pub(super) const TABLE: &Table = table! {
    "git" => GIT,
    "hg" | "svn" | "jj" => UNLISTED.granted(NextWord),
    "gh" | "glab" => GUESSES.with(&[(Takes(Text), "-R --repo")]).then(GH_SUBCOMMANDS),
};

const GIT_SUBCOMMANDS: &Table = table! {
        "log" | "diff" | "show" | "blame" | "annotate" | "shortlog" | "rev-list" | "whatchanged" | "reflog" => HISTORY,
        "diff-tree" | "diff-index" | "diff-files" | "range-diff" | "cherry" => HISTORY,
        "cat-file" | "ls-tree" | "rev-parse" | "merge-base" | "merge-tree" | "describe" | "name-rev" => takes(&[Revision]),
        "status" | "ls-files" | "add" | "hash-object" => takes(&[MaybeRead]).with(&[(Takes(Text), "-x --exclude")]),
        "grep" => takes(&[Text, Revision]).with(GREP_OPTIONS),
        "check-ignore" | "check-attr" | "for-each-ref" | "show-ref" | "symbolic-ref" | "count-objects" | "version" => PLAIN,
        "branch" | "switch" | "cherry-pick" | "revert" => PLAIN,
        "tag" | "merge" | "notes" => PLAIN.with(WITH_MESSAGE),
        "commit" => takes(&[MaybeRead]).with(WITH_MESSAGE),
        // Its first operand may be a path, so it is not read as a subcommand.
        "stash" => GUESSES.granted(NextWord).with(WITH_MESSAGE),
        "checkout" => GUESSES.with(&[(Takes(Text), "-b -B")]),
        "worktree" => GUESSES.granted(NextWord).with(&[(Takes(Text), "-b -B")]),
        "fetch" | "pull" | "ls-remote" => TRANSFER,
        "push" => Program { operands: &[Guess, Text], ..TRANSFER },
        "clone" => takes(&[MaybeRead, Replace]).with(&[
            (Takes(Text), "-b -o -j --branch --origin --depth --filter --jobs --shallow-since"),
            (Takes(Setting), "-c --config"),
            (Takes(ShellText), "-u --upload-pack"),
            (Takes(Guess), "--reference --template --separate-git-dir"),
        ]),
        "rm" => takes(&[Remove]).with(&[(Operands(Remove, Text), "--cached")]),
        "mv" => takes(&[Move]).ending_in(Destination),
        "apply" | "am" => takes(&[Read]).with(&[(Takes(Text), "-p -C --exclude --include --whitespace"), (Takes(Write), "--directory")]),
        "archive" | "format-patch" => takes(&[Revision]).with(&[(Takes(Output), "-o --output --output-directory"), (Takes(Text), "--prefix --format"), (Takes(ShellText), "--exec")]),
        "config" => takes(&[SettingKey]).granted(NextWord).with(&[(Takes(Both), "-f --file"), (Takes(Text), "--type --default")]),
        "rebase" => PLAIN.with(&[(Takes(ShellText), "-x --exec"), (Takes(Text), "-s -X --onto --strategy")]),
        "difftool" | "mergetool" => takes(&[Revision]).with(&[(Takes(ShellText), "-x --extcmd")]),
        "filter-branch" => PLAIN.with(&[(Takes(ShellText), "--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter --commit-filter --tag-name-filter")]),
        "bisect" => GUESSES.then(table! { "run" => takes(&[Command]), }),
        "submodule" => GUESSES.then(table! { "foreach" => takes(&[ShellWords]), }),
        "remote" => GUESSES.granted(NextWord),
};

const GREP_OPTIONS: Options = &[
    (
        Takes(Text),
        "-e -m -A -B -C --max-count --after-context --before-context --context --max-depth --threads",
    ),
    (Takes(Read), "-f"),
    (Attached(ShellText), "-O --open-files-in-pager"),
    (Operands(Text, Revision), "-e -f"),
];

const GH_SUBCOMMANDS: &Table = table! {
        "api" => PLAIN.granted(NextWord).with(&[
            (
                Takes(Text),
                "-X -H -f -q -t -p --method --header --raw-field --jq --template --preview --hostname --cache",
            ),
            (Takes(AtFile), "-F --field"),
            (Takes(Read), "--input"),
        ]),
        "pr" | "mr" | "issue" | "search" | "label" | "browse" | "status" => PLAIN.granted(NextWord)
            .with(&[(Takes(Text), "-q --jq --title --body --search"), (Takes(Read), "-F -T --body-file --recover")]),
        "release" => GUESSES.granted(NextWord).with(&[(Takes(Text), "-R -q -t -n --repo --jq --json --template --title --notes")]),
        "repo" => GUESSES.granted(NextWord).with(&[(Takes(Text), "-q -t -d --jq --json --template --description")]),
        _ => GUESSES.granted(NextWord)
            .with(&[(Takes(Text), "-R -q -t --repo --jq --json --template --title --notes --body --description")]),
};

/// The command that a setting of git, or of ssh, has run.
pub(crate) fn git_setting_command(key: &str, value: &Value) -> Option<Value> {
    const ENDINGS: &str = "pager editor sshcommand askpass gitproxy external command cmd textconv clean smudge process driver \
        program difffilter uploadpack receivepack packobjectshook alternaterefscommand proxycommand localcommand knownhostscommand";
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
    let is_switch = is_listed("true false yes no on off none auto always never 0 1 ", &value.text);
    ((is_listed(ENDINGS, ending) || section == "pager" || ending == "fsmonitor") && !is_switch)
        .then(|| value.clone())
}
