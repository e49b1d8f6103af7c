//! Programs that pack and unpack files.

use super::terms::*;

const TAR: Program = takes(&[Read]).by(tar).written(Syntax::Tar).walking(walks::tar).with(&[
    (Flag, "-v|--verbose -z|--gzip -j|--bzip2 -J|--xz --zstd -a|--auto-compress -h|--dereference"),
    (Flag, "-r|--append -u|--update -O|--to-stdout --exclude-vcs --checkpoint --wildcards"),
    (Takes(Both), "-f|--file -g|--listed-incremental --index-file"),
    (Takes(BaseFolder), "-C|--directory"),
    (Takes(NameList), "-T|--files-from"),
    (Takes(MaybeRead), "-X|--exclude-from --add-file"),
    (Takes(Text), "-b -H|--format -K -N -V --exclude --strip-components --transform|--xform"),
    (Takes(Text), "--owner --group --mode --mtime"),
    (Takes(ShellText), "-I|--use-compress-program -F|--info-script|--new-volume-script"),
    (Takes(ShellText), "--to-command --rsh-command"),
    (Obscures, "--checkpoint-action"),
    (Values(Both, Write), "-c|--create"),
    (Values(Both, Read), "-x|--extract|--get -t|--list -d|--diff"),
    (Values(BaseFolder, Replace), "-x"),
    (Operands(Read, Guess), "-x"),
    (Operands(Read, Mention), "-t"),
    (Operands(Read, Move), "--remove-files"),
]);

const COMPRESSES: Program = takes(&[Both]).by(compress).walking(walks::compress).with(&[
    (Flag, "-d|--decompress -k|--keep -f|--force -q|--quiet -v|--verbose -r|--recursive"),
    (Takes(Text), "-S|--suffix"),
    (Takes(Write), "-o"),
    (Operands(Both, Read), "-c|--stdout -l|--list -t|--test"),
]);

pub(super) const TABLE: &Table = table! {
    "tar" | "bsdtar" => TAR,
    "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" => COMPRESSES,
    "zip" => takes(&[Write, Read]).is(EDIT).walking(walks::zip).with(&[
        (Flag, "-r|--recurse-paths -R|--recurse-patterns"),
        (Takes(Text), "-x|--exclude -i|--include -P -n"),
        (Takes(ShellText), "-TT|--unzip-command"),
        (Operands(Read, Move), "-m|--move"),
    ]),
    "unzip" => takes(&[Read, Mention]).is(EDIT).with(&[
        (Flag, "-q -o"),
        (Takes(Replace), "-d"),
        (Takes(Text), "-P -x"),
        (Only(READ), "-l -t -v -z -Z"),
    ]),
    "zipinfo" => READS.taking(&[Read, Mention]).with(&[(Flag, "-1 -l -t -v")]),
    "7z" | "7za" | "7zr" | "7zz" => GUESSES.then(table! {
        "l" | "t" | "h" | "i" => READS.taking(&[Read, Mention]),
        "a" | "u" => takes(&[Write, Read]).is(EDIT).walking(walks::copy),
        "x" | "e" | "d" | "rn" => does(EDIT),
    }),
};

fn tar(words: &Words<'_>) -> Kinds {
    // An archive named `host:file` is fetched over the network.
    let is_remote = words.values("-f").any(|archive| archive.text.contains(':'));
    let own = if words.has("-t -d") && !words.has("-c -x -r -u") { READ } else { EDIT };
    own.with(NETWORK.when(is_remote))
}

fn compress(words: &Words<'_>) -> Kinds {
    if words.has("-c -l -t") { READ } else { by_operands(words, READ, EDIT) }
}
