//! Programs that search for files, or in them.

use super::terms::*;

const SEARCHES: Program = takes(&[Text, Read]).is(READ);

/// What `grep`, `rg` and `git grep` agree on.
pub(super) const MATCHING: Options = &[
    (Flag, "-F|--fixed-strings -i|--ignore-case -w|--word-regexp -v|--invert-match -c|--count"),
    (Flag, "-n|--line-number -H|--with-filename -o|--only-matching -q|--quiet|--silent -a|--text"),
    (Flag, "-l|--files-with-matches|--name-only -P|--perl-regexp|--pcre2 --line-buffered --column"),
    (Flag, "-x|--line-regexp -b|--byte-offset --no-ignore-case"),
    (Takes(Text), "-e|--regexp -m|--max-count -A|--after-context -B|--before-context -C"),
    (Takes(Read), "-f|--file"),
];

const GREP: Program = SEARCHES.walking(walks::grep).and(MATCHING).with(&[
    (Flag, "-E|--extended-regexp -G|--basic-regexp -z|--null-data -s|--no-messages -I -U|--binary"),
    (Flag, "-h|--no-filename -r|--recursive -R|--dereference-recursive -L|--files-without-match"),
    (Flag, "-T|--initial-tab -Z|--null --no-group-separator -V -y"),
    (Takes(Text), "-d|--directories -D|--devices --exclude --exclude-dir --label --binary-files"),
    (Takes(Text), "--group-separator --max-depth --threads"),
    (Attached(Text), "--color|--colour"),
    (TakesNumber, "--context"),
    (Takes(NamePattern), "--include"),
    (Takes(Read), "--exclude-from"),
    (Operands(Text, Read), "-e -f"),
]);

const RG: Program = SEARCHES.walking(walks::ripgrep).and(MATCHING).with(&[
    (Flag, "-s|--case-sensitive -S|--smart-case -L|--follow -.|--hidden -U|--multiline -0|--null"),
    (
        Flag,
        "-I|--no-filename -N|--no-line-number -p|--pretty -z|--search-zip -u|--unrestricted -h -V",
    ),
    (Flag, "--ignore --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent --no-config"),
    (
        Flag,
        "--no-ignore-exclude --no-ignore-global --no-ignore-files --no-ignore-messages --binary",
    ),
    (Flag, "--files-without-match --count-matches --heading --json --messages --multiline-dotall"),
    (
        Flag,
        "--passthru|--passthrough --stats --trim --vimgrep --crlf --null-data --type-list --debug",
    ),
    (
        Flag,
        "--glob-case-insensitive --ignore-file-case-insensitive --include-zero --block-buffered",
    ),
    (
        Flag,
        "--max-columns-preview --mmap --one-file-system --no-require-git --unicode --sort-files",
    ),
    (Flag, "--auto-hybrid-regex --pcre2-version --pcre2-unicode --stop-on-nonmatch --trace"),
    (
        Takes(Text),
        "-d|--max-depth|--maxdepth -E|--encoding -j|--threads -M|--max-columns --context",
    ),
    (Takes(Text), "-r|--replace -t|--type -T|--type-not --type-add --type-clear --max-filesize"),
    (Takes(Text), "--color --colors --engine --sort --sortr --pre-glob --path-separator"),
    (Takes(Text), "--context-separator --field-context-separator --field-match-separator"),
    (Takes(Text), "--dfa-size-limit --regex-size-limit --hyperlink-format --generate"),
    (Takes(NamePattern), "-g|--glob --iglob"),
    (Takes(Read), "--ignore-file"),
    (Takes(ShellText), "--pre --hostname-bin"),
    (Operands(Text, Read), "-e -f --files"),
    (Operands(Read, Named), "--files"),
]);

const FD: Program =
    takes(&[NamePattern, Named]).is(READ).handled_as(Handling::Fd).walking(walks::fd).with(&[
        (Flag, "-H|--hidden -I|--no-ignore --no-ignore-vcs --no-ignore-parent"),
        (Flag, "-u|--unrestricted -1 -h -V"),
        (
            Flag,
            "-s|--case-sensitive -i|--ignore-case -g|--glob --regex -F|--fixed-strings -L|--follow",
        ),
        (
            Flag,
            "-a|--absolute-path -l|--list-details -p|--full-path -0|--print0 --prune -q|--quiet",
        ),
        (Flag, "--show-errors --strip-cwd-prefix --one-file-system --no-require-git"),
        (
            Takes(Text),
            "-d|--max-depth --min-depth --exact-depth -t|--type -e|--extension -E|--exclude",
        ),
        (
            Takes(Text),
            "-c|--color -j|--threads -S|--size -o|--owner --changed-within --changed-before",
        ),
        (Takes(Text), "--max-results --and --format --batch-size --path-separator"),
        (Takes(Named), "--search-path"),
        (Takes(Read), "--ignore-file"),
        (Takes(Folder), "-C|--base-directory"),
        (Executes, "-x|--exec -X|--exec-batch"),
    ]);

pub(super) const TABLE: &Table = table! {
    "grep" | "egrep" | "fgrep" | "zgrep" | "bzgrep" | "xzgrep" | "rgrep" | "ugrep" => GREP,
    "rg" => RG,
    "ag" | "ack" => SEARCHES.walking(walks::other_search).with(&[
        (Flag, "-c -i -l -n -o -s -w -Q --hidden --nogroup --nocolor"),
        (TakesNumber, "-C"),
        (Takes(Text), "-A -B -m -G --ignore --ignore-dir --depth"),
        (Takes(ShellText), "--pager"),
    ]),
    "ast-grep" => GUESSES.with(&[(Takes(Text), "-p|--pattern -r|--rewrite -l|--lang")]),
    "find" => takes(&[Named]).is(READ).handled_as(Handling::Find).walking(walks::find).with(&[
        (Executes, "-exec -execdir -ok -okdir"),
        (WritesUnnamed, "-delete -rm -fprint0 -fprintf -fls"),
    ]),
    "fd" | "fdfind" => FD,
    "locate" | "mdfind" =>
        TELLS
            .with(&[(Flag, "-b -c -i -r -0 -name"), (TakesNumber, "-l -n"), (Takes(Named), "-onlyin")]),
    "which" | "whereis" | "whatis" | "apropos" | "where" | "whence" =>
        TELLS.with(&[(Flag, "-a|--all -b -m -p -s -v")]),
    "fzf" => TELLS.with(&[
        (Flag, "-e|--exact -i -m|--multi -1|--select-1 -0|--exit-0 --ansi --tac --reverse --sort"),
        (Flag, "--read0 --print0 --print-query --cycle --literal --sync"),
        (Attached(Text), "--border --color"),
        (Takes(Text), "-f|--filter -q|--query -d|--delimiter"),
        (Takes(Text), "-n|--nth --with-nth --height --layout"),
        (Takes(Text), "--prompt --header --tiebreak --scheme"),
    ]),
};
