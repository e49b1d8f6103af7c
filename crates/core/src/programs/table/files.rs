//! Programs that list, copy, change and pack files.

use super::terms::*;
use crate::programs::Role;

const READS: Program = takes(&[Read]);

const FD: Program = takes(&[NamePattern, Read]).handled_as(Handling::Fd).with(&[
    (Takes(Text), "-d -t -e -E -c -j -S -o --max-depth --min-depth --exact-depth --type --extension --exclude --color"),
    (
        Takes(Text),
        "--threads --size --owner --changed-within --changed-before --max-results --and --format --batch-size",
    ),
    (Takes(Read), "--search-path --ignore-file"),
    (Takes(Folder), "-C --base-directory"),
    (Executes, "-x -X --exec --exec-batch"),
]);

const TAR: Program = READS.written(Syntax::Tar).with(&[
    (Takes(Both), "-f -g --file --listed-incremental --index-file"),
    (Takes(BaseFolder), "-C --directory"),
    (Takes(MaybeRead), "-T -X --files-from --exclude-from --add-file"),
    (
        Takes(Text),
        "-b -H -K -N -V --exclude --strip-components --transform --xform --format --owner --group --mode --mtime",
    ),
    (Takes(ShellText), "-I -F --use-compress-program --to-command --info-script --new-volume-script --rsh-command"),
    (Obscures, "--checkpoint-action"),
    (Flag, "--checkpoint"),
    (Values(Both, Write), "-c --create"),
    (Values(Both, Read), "-x -t -d --extract --get --list --diff"),
    (Values(BaseFolder, Replace), "-x --extract --get"),
    (Operands(Read, Guess), "-x --extract --get"),
    (Operands(Read, Mention), "-t --list"),
    (Operands(Read, Move), "--remove-files"),
]);

const fn puts(operands: &'static [Role]) -> Program {
    takes(operands).ending_in(Destination)
}

pub(super) const TABLE: &Table = table! {
    "find" => READS.handled_as(Handling::Find).with(&[
        (Executes, "-exec -execdir -ok -okdir"),
        (WritesUnnamed, "-delete -fprint0 -fprintf -fls"),
    ]),
    "fd" | "fdfind" => FD,
    "ls" | "dir" | "vdir" =>
        READS.with(&[(Takes(Text), "--ignore --hide --time-style --sort --format --width")]),
    "eza" | "exa" | "lsd" =>
        READS.with(&[(Takes(Text), "-L -I -s --level --ignore-glob --sort")]),
    "tree" => READS.with(&[
        (Takes(Text), "-L -P -I -H -T --filelimit --charset --timefmt"),
        (Takes(Output), "-o"),
        (WritesUnnamed, "-R"),
    ]),
    "stat" => READS.with(&[(Takes(Text), "-c --format --printf")]),
    "file" => READS.with(&[
        (Takes(Text), "-e -F -P"),
        (Takes(Read), "-f -m --files-from --magic-file"),
        (WritesUnnamed, "-C --compile"),
    ]),
    "du" => READS.with(&[
        (Takes(Text), "-d -B -t --max-depth --exclude --block-size"),
        (Takes(Read), "-X --files0-from"),
    ]),
    "df" => READS.with(&[(Takes(Text), "-B -x")]),
    "realpath" | "readlink" | "cloc" | "tokei" | "shellcheck" => takes(&[MaybeRead]),

    "cp" => puts(&[Read]).with(&[
        (Takes(Text), "--suffix"),
        (Takes(Destination), "-t --target-directory"),
        (Operands(Destination, Replace), "-T --no-target-directory"),
        (Operands(Read, Both), "-l -s --link --symbolic-link"),
    ]),
    "mv" => puts(&[Move]).with(&[
        (Takes(Text), "-S --suffix"),
        (Takes(Destination), "-t --target-directory"),
        (Operands(Destination, Replace), "-T --no-target-directory"),
    ]),
    // A link lets its source be written under another name.
    "ln" | "link" => puts(&[Both]).with(&[
        (Takes(Text), "-S --suffix"),
        (Takes(Destination), "-t --target-directory"),
        (Operands(Destination, Replace), "-T -n -h --no-target-directory"),
    ]),
    "install" => puts(&[Read]).granted(Exact).with(&[
        (Takes(Text), "-m -o -g --mode --owner --group --suffix"),
        (Takes(Destination), "-t --target-directory"),
        (Takes(ShellText), "--strip-program"),
        (Operands(Read, Write), "-d --directory"),
        (Operands(Destination, Write), "-d --directory"),
    ]),
    "rm" | "rmdir" | "unlink" | "trash" | "trash-put" => takes(&[Remove]).granted(Exact),
    "shred" => takes(&[Remove]).granted(Exact).with(&[(Takes(Text), "-n -s --iterations --size")]),
    "mkdir" | "mkfifo" => takes(&[Write]).with(&[(Takes(Text), "-m --mode")]),
    "touch" => takes(&[Write])
        .with(&[(Takes(Text), "-d -t -A --date"), (Takes(Read), "-r --reference")]),
    "truncate" =>
        takes(&[Write]).granted(Exact).with(&[(Takes(Text), "-s --size"), (Takes(Read), "-r --reference")]),
    "mktemp" => takes(&[Guess]).with(&[
        (Takes(Write), "-p"),
        (Attached(Write), "--tmpdir"),
        (Takes(Text), "--suffix"),
    ]),
    // A mode such as `-x` reads as an option, so the first operand may already be a file.
    "chmod" => takes(&[Text, Restrict]).with(&[
        (Takes(Read), "--reference"),
        (Operands(Text, Restrict), "--reference -r -w -x -X -s -t -u -g -o"),
    ]),
    "chown" | "chgrp" => takes(&[Text, Restrict])
        .with(&[(Takes(Read), "--reference"), (Operands(Text, Restrict), "--reference")]),
    "dd" => takes(&[Dd]).granted(Exact),
    "mkfs" => GUESSES.granted(Exact),
    "patch" => takes(&[Both, Read]).with(&[
        (Takes(Text), "-p -F -z --strip"),
        (Takes(Read), "-i --input"),
        (Takes(Write), "-o -r --output"),
        (Takes(Folder), "-d --directory"),
    ]),

    "tar" | "bsdtar" => TAR,
    "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" =>
        takes(&[Both]).with(&[
            (Takes(Text), "-S"),
            (Takes(Write), "-o"),
            (Operands(Both, Read), "-c -l -t --stdout --list --test"),
        ]),
    "zip" => takes(&[Write, Read]).with(&[
        (Takes(Text), "-x -i -P -n"),
        (Takes(ShellText), "-TT --unzip-command"),
        (Operands(Read, Move), "-m --move"),
    ]),
    "unzip" => takes(&[Read, Mention]).with(&[(Takes(Replace), "-d"), (Takes(Text), "-P -x")]),
};
