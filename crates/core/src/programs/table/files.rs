//! Programs that list, copy and change files.

use super::terms::*;

const LISTS: Program = takes(&[Named]).is(READ);

const LS: Program = LISTS.walking(walks::ls).with(&[
    (Flag, "-a|--all -A|--almost-all -b|--escape -B|--ignore-backups -d|--directory -D|--dired"),
    (Flag, "-G|--no-group -h|--human-readable -H|--dereference-command-line -i|--inode -s|--size"),
    (Flag, "-k|--kibibytes -L|--dereference -n|--numeric-uid-gid -N|--literal -Q|--quote-name"),
    (Flag, "-q|--hide-control-chars -r|--reverse -R|--recursive -Z|--context --zero --si --author"),
    (
        Flag,
        "-c -C -e -f -F -g -I -l -m -o -O -p -P -S -t -T -u -U -v -w -W -x -X -1 -@ --full-time",
    ),
    (Flag, "--file-type --group-directories-first --show-control-chars"),
    (Flag, "--dereference-command-line-symlink-to-dir"),
    (Attached(Text), "--color --classify --hyperlink"),
    (Takes(Text), "--ignore --hide --time --time-style --sort --format --width --block-size"),
    (Takes(Text), "--indicator-style --quoting-style --tabsize"),
]);

const TREE: Program = LISTS.written(Syntax::Detached).with(&[
    (Flag, "-a -A -c -C -d -D -f -F -g -h -i -J -l -n -N -p -q -Q -r -s -S -t -u -U -v -x -X"),
    (Flag, "--gitignore --matchdirs --metafirst --prune --noreport --si --du --inodes --device"),
    (Flag, "--dirsfirst --filesfirst --nolinks --ignore-case"),
    (TakesNumber, "-L"),
    (Takes(Text), "-P -I -H -T --filelimit --charset --timefmt --sort"),
    (Takes(Read), "--gitfile --infofile --hintro --houtro"),
    (Operands(Named, Read), "--fromfile --fromtabfile"),
    (Takes(Output), "-o"),
    (WritesUnnamed, "-R"),
]);

const FILE: Program = takes(&[Counted]).is(READ).with(&[
    (
        Flag,
        "-b|--brief -i|-I|--mime --mime-type --mime-encoding --extension --apple -k|--keep-going",
    ),
    (Flag, "-L|--dereference -h|--no-dereference -n|--no-buffer -N|--no-pad -0|--print0 -r|--raw"),
    (Flag, "-s|--special-files -z|--uncompress -Z|--uncompress-noreport -l|--list"),
    (Takes(Text), "-e|--exclude -F|--separator -P|--parameter"),
    (Takes(Read), "-f|--files-from -m|--magic-file"),
    (WritesUnnamed, "-C|--compile"),
]);

const DU: Program = LISTS.with(&[
    (
        Flag,
        "-0|--null -a|--all --apparent-size -b|--bytes -c|--total -D|--dereference-args --inodes",
    ),
    (Flag, "-h|--human-readable -L|--dereference -l|--count-links -P|--no-dereference --si"),
    (Flag, "-S|--separate-dirs -s|--summarize -x|--one-file-system -A -g -H -k -m"),
    (Attached(Text), "--time"),
    (Takes(Text), "-d|--max-depth -B|--block-size -t|--threshold --exclude --time-style"),
    (Takes(Read), "-X|--exclude-from --files0-from"),
]);

const PUTTING: Options = &[
    (Flag, "-f|--force -i|--interactive -v|--verbose -u|--update"),
    (Takes(Text), "-S|--suffix"),
    (Takes(Destination), "-t|--target-directory"),
    (Operands(Destination, Replace), "-T|--no-target-directory"),
];

const fn puts(operands: &'static [Role]) -> Program {
    takes(operands).is(EDIT).ending_in(Destination).and(PUTTING).walking(walks::copy)
}

const REMOVES: Program = takes(&[Remove]).is(EDIT).granted(Exact);

const CHANGES_MODE: Program = takes(&[Text, Restrict]).is(EDIT).changing(walks::attributes).and(&[
    (Flag, "-R|--recursive -H -L -P -f|--silent|--quiet -v|--verbose -c|--changes"),
    (Takes(Named), "--reference"),
    (Operands(Text, Restrict), "--reference"),
]);

pub(super) const TABLE: &Table = table! {
    "ls" | "dir" | "vdir" => LS,
    "eza" | "exa" | "lsd" => LISTS.with(&[
        (Flag, "-a|--all -l|--long -T|--tree -R|--recurse -r|--reverse -d -D -h -1 --git --icons"),
        (Takes(Text), "-L|--level -I|--ignore-glob -s|--sort"),
    ]),
    "tree" => TREE,
    "stat" => LISTS.with(&[
        (Flag, "-L|--dereference -f|--file-system -t|--terse -F -l -n -q -r -s -x"),
        (Takes(Text), "-c|--format --printf --cached"),
    ]),
    "file" => FILE,
    "du" => DU,
    "df" => LISTS.with(&[
        (Flag, "-a|--all -h|--human-readable -H|--si -i|--inodes -l|--local -P|--portability"),
        (Flag, "-T|--print-type -t|--type -g -k -m -v --total --sync"),
        (Attached(Text), "--output"),
        (Takes(Text), "-B|--block-size -x|--exclude-type"),
    ]),
    "realpath" | "readlink" => LISTS.taking(&[MaybeNamed]).printing(Printed::RealPath).with(&[
        (Flag, "-f|--canonicalize -e|--canonicalize-existing -m|--canonicalize-missing -q|--quiet"),
        (Flag, "-n|--no-newline -s|--silent|--strip|--no-symlinks -L|--logical -P|--physical"),
        (Flag, "-v|--verbose -z|--zero"),
        (Takes(MaybeNamed), "--relative-to --relative-base"),
    ]),
    "cloc" | "tokei" => READS.taking(&[MaybeRead]),
    "shellcheck" => READS.taking(&[MaybeRead]).with(&[
        (Flag, "-x|--external-sources"),
        (Takes(Text), "-e|--exclude -f|--format -s|--shell -S|--severity"),
    ]),

    "cp" => puts(&[Read]).with(&[
        (Flag, "-r|-R|--recursive -a|--archive -L|--dereference -n|--no-clobber --parents"),
        (Implies("-r"), "-a"),
        (Operands(Read, Both), "-l|--link -s|--symbolic-link"),
    ]),
    "mv" => puts(&[Move]).with(&[(Flag, "-n|--no-clobber")]),
    // A link lets its source be written under another name.
    "ln" | "link" => puts(&[Linked])
        .with(&[(Flag, "-s|--symbolic -r|--relative"), (Operands(Destination, Replace), "-n -h")]),
    "install" => puts(&[Read]).granted(Exact).with(&[
        (Takes(Text), "-m|--mode -o|--owner -g|--group"),
        (Takes(ShellText), "--strip-program"),
        (Operands(Read, Write), "-d|--directory"),
        (Operands(Destination, Write), "-d"),
    ]),
    "ditto" => puts(&[Read]).granted(Exact),
    "rm" => REMOVES.with(&[
        (Flag, "-f|--force -d|--dir -v|--verbose -i|--interactive --no-preserve-root"),
        (Operands(Remove, RemoveTree), "-r|-R|--recursive"),
    ]),
    "rimraf" => REMOVES.taking(&[RemoveTree]).changing(walks::removed_by_glob),
    "rmdir" | "unlink" | "trash" | "trash-put" => REMOVES,
    "shred" | "srm" => REMOVES
        .by(|words| by_operands(words, EDIT, DISCARD))
        .with(&[(Takes(Text), "-n|--iterations -s|--size")]),
    "mkdir" | "mkfifo" =>
        takes(&[Write]).is(EDIT).with(&[(Flag, "-p|--parents"), (Takes(Text), "-m|--mode")]),
    "touch" => takes(&[Write])
        .is(EDIT)
        .with(&[(Takes(Text), "-d|--date -t -A"), (Takes(Named), "-r|--reference")]),
    "truncate" => takes(&[Write])
        .is(EDIT)
        .granted(Exact)
        .with(&[(Takes(Text), "-s|--size"), (Takes(Named), "-r|--reference")]),
    "mktemp" => does(EDIT).printing(Printed::TemporaryPath).with(&[
        (Flag, "-d|--directory -q|--quiet -t"),
        (Takes(Write), "-p"),
        (Attached(Write), "--tmpdir"),
        (Takes(Text), "--suffix"),
        (Only(READ), "-u|--dry-run"),
    ]),
    // A mode such as `-x` reads as an option, so the first operand may already be a file.
    "chmod" => CHANGES_MODE.with(&[(Operands(Text, Restrict), "-r -w -x -X -s -t -u -g -o")]),
    "chown" | "chgrp" => CHANGES_MODE,
    "setfacl" | "chattr" | "chcon" | "chflags" => UNLISTED
        .changing(walks::attributes)
        .with(&[(Flag, "-R|--recursive -L|--logical")]),
    "dd" => takes(&[Dd]).is(EDIT).granted(Exact),
    "patch" => takes(&[Both, Read]).is(EDIT).with(&[
        (Takes(Text), "-p|--strip -F -z"),
        (Takes(Read), "-i|--input"),
        (Takes(Write), "-o|--output -r"),
        (Takes(Folder), "-d|--directory"),
    ]),
};
