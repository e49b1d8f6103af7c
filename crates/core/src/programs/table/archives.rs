//! Programs that pack and unpack files.

use super::terms::*;
use crate::programs::walks::Compression;

const TAR: Program =
    takes(&[Read]).by(tar).written(Syntax::Tar).walking(walks::tar).changing(walks::untar).with(&[
        (
            Flag,
            "-v|--verbose -z|--gzip -j|--bzip2 -J|--xz --zstd -a|--auto-compress -h|--dereference",
        ),
        (Flag, "-r|--append -u|--update -O|--to-stdout --exclude-vcs --checkpoint --wildcards"),
        (Flag, "-k|--keep-old-files --skip-old-files"),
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
    (
        Flag,
        "-d|--decompress|--uncompress -k|--keep -f|--force -q|--quiet -v|--verbose -r|--recursive",
    ),
    (Flag, "-z|--compress --rm"),
    (Takes(Text), "-S|--suffix"),
    (Takes(Write), "-o --output-dir-flat --output-dir-mirror"),
    (Operands(Both, Read), "-c|--stdout|--to-stdout -l|--list -t|--test"),
]);

const GZIP: Compression = Compression {
    ending: ".gz",
    endings: ".gz -gz .z -z _z .GZ -GZ .Z -Z _Z",
    tar_endings: ".tgz .taz .TGZ .TAZ",
    keeps_input: false,
};
const BZIP2: Compression =
    Compression { ending: ".bz2", endings: ".bz2 .bz", tar_endings: ".tbz2 .tbz", ..GZIP };
const XZ: Compression =
    Compression { ending: ".xz", endings: ".xz .lzma .lz", tar_endings: ".txz .tlz", ..GZIP };
const ZSTD: Compression = Compression {
    ending: ".zst",
    endings: ".zst .zstd .gz .xz .lzma .lz4",
    tar_endings: ".tzst .tgz .txz .tlz4",
    keeps_input: true,
};

pub(super) const TABLE: &Table = table! {
    "tar" | "bsdtar" => TAR,
    "gzip" => COMPRESSES.changing(|words| GZIP.packs(words)),
    "gunzip" => COMPRESSES.changing(|words| GZIP.unpacks(words)),
    "bzip2" => COMPRESSES.changing(|words| BZIP2.packs(words)),
    "bunzip2" => COMPRESSES.changing(|words| BZIP2.unpacks(words)),
    "xz" => COMPRESSES.changing(|words| XZ.packs(words)),
    "unxz" => COMPRESSES.changing(|words| XZ.unpacks(words)),
    "zstd" => COMPRESSES.changing(|words| ZSTD.packs(words)),
    "unzstd" => COMPRESSES.changing(|words| ZSTD.unpacks(words)),
    "zip" => takes(&[Write, Read]).is(EDIT).walking(walks::zip).changing(walks::zip_away).with(&[
        (Flag, "-r|--recurse-paths -R|--recurse-patterns"),
        (Takes(Text), "-x|--exclude -i|--include -P -n"),
        (Takes(ShellText), "-TT|--unzip-command"),
        (Operands(Read, Move), "-m|--move"),
    ]),
    "unzip" => takes(&[Read, Mention]).is(EDIT).changing(walks::unzip).with(&[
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
