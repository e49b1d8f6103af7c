//! Programs that read and filter text.

use super::terms::*;
use crate::programs::sed::script_as_file;
use crate::secrecy::is_secret_name;

const FILTERS: Program = READS.printing(Printed::SameLines);

const SED: Program = takes(&[Sed, Read]).is(READ).changing(script_as_file).with(&[
    (Flag, "-n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -a"),
    (Flag, "-z|--null-data --debug --follow-symlinks --posix --sandbox"),
    (Takes(Sed), "-e|--expression"),
    (Takes(Script), "-f|--file"),
    (TakesNumber, "-l|--line-length"),
    (Attached(Text), "-i|-I|--in-place"),
    (TakesEmpty, "-i"),
    (Operands(Sed, Read), "-e -f"),
    (Operands(Read, Edit), "-i"),
]);

const AWK: Program =
    takes(&[Awk, AwkFile]).is(READ).written(Syntax::Leading).interpreting("").with(&[
        (Flag, "-b|--characters-as-bytes -c|--traditional -P|--posix"),
        (Flag, "-S|--sandbox -M|--bignum -k|--csv"),
        (Takes(Text), "-F|--field-separator -W"),
        (Takes(Data), "-v|--assign"),
        (Takes(Awk), "-e|--source"),
        (Takes(Script), "-f|--file -E|--exec"),
        (Takes(MaybeRead), "-i|--include -l|--load"),
        (Attached(Output), "-d|--dump-variables -o|--pretty-print -p|--profile"),
        (Adds(RUN), "-W -i -l -d -o -p"),
        (Operands(Awk, AwkFile), "-e -f -E"),
        // `-i inplace` is how gawk edits.
        (Operands(AwkFile, Edit), "-i"),
    ]);

const JQ: Program = takes(&[Jq, Read]).is(READ).with(&[
    (Flag, "-c|--compact-output -n|--null-input -e|--exit-status -s|--slurp -r|--raw-output"),
    (Flag, "-R|--raw-input -C|--color-output -M|--monochrome-output -S|--sort-keys --tab --seq"),
    (Flag, "-j|--join-output -a|--ascii-output -b|--binary --raw-output0 --stream --unbuffered -V"),
    (TakesTwo(Text, Text), "--arg --argjson"),
    (TakesTwo(Text, Read), "--slurpfile --rawfile --argfile"),
    (Takes(Text), "--indent"),
    (Takes(Read), "-L|--library-path"),
    (Operands(Read, MaybeRead), "--args --jsonargs"),
    (Operands(Jq, Read), "-f|--from-file --run-tests"),
    (Adds(RUN), "-f --run-tests"),
]);

const YQ: Program = takes(&[FileOrExpression]).is(READ).ending_in(MaybeRead).with(&[
    (Flag, "-r|--unwrapScalar -P|--prettyPrint -e|--exit-status -N|--no-doc -n|--null-input"),
    (Flag, "-C|--colors -M|--no-colors -j|--tojson -y|--yaml-output -c"),
    (Attached(Text), "-o|--output-format -p|--input-format -I|--indent"),
    (Operands(FileOrExpression, EditedOrExpression), "-i|--inplace|--in-place"),
    (Operands(MaybeRead, Edit), "-i"),
]);

const CHECKSUM: Program = takes(&[Counted]).is(READ).with(&[
    (
        Flag,
        "-b|--binary -t|--text -z|--zero -w|--warn -c|--check --tag --untagged --quiet --status",
    ),
    (Flag, "--ignore-missing --strict --debug -q -r -s"),
    (Takes(Text), "-a|--algorithm -l|--length"),
]);

const HEAD_AND_TAIL: Options = &[
    (Flag, "-q|--quiet|--silent -v|--verbose -z|--zero-terminated"),
    (Takes(Text), "-n|--lines -c|--bytes"),
];

const DIFF: Program = READS.walking(walks::diff).with(&[
    (
        Flag,
        "--normal -q|--brief -s|--report-identical-files -e|--ed -n|--rcs -y|--side-by-side -c -u",
    ),
    (Flag, "--left-column --suppress-common-lines -p|--show-c-function -t|--expand-tabs -a|--text"),
    (Flag, "-T|--initial-tab --suppress-blank-empty -r|--recursive --no-dereference -N|--new-file"),
    (Flag, "--unidirectional-new-file --ignore-file-name-case -i|--ignore-case -d|--minimal"),
    (Flag, "-E|--ignore-tab-expansion -Z|--ignore-trailing-space -b|--ignore-space-change"),
    (Flag, "-w|--ignore-all-space -B|--ignore-blank-lines --strip-trailing-cr --speed-large-files"),
    (Flag, "-l|--paginate"),
    (Attached(Text), "--context --unified --color"),
    (Takes(Text), "-C -U -W|--width -I|--ignore-matching-lines -F|--show-function-line -L|--label"),
    (Takes(Text), "-x|--exclude -D|--ifdef -S|--starting-file --tabsize --horizon-lines --palette"),
    (Takes(Text), "--line-format --old-line-format --new-line-format --unchanged-line-format"),
    (Takes(Read), "-X|--exclude-from --from-file --to-file"),
    (Takes(ShellText), "--diff-program"),
    (Takes(Output), "-o|--output"),
]);

const SORT: Program = FILTERS.with(&[
    (Flag, "-b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -M|--month-sort"),
    (
        Flag,
        "-g|--general-numeric-sort -i|--ignore-nonprinting -h|--human-numeric-sort -r|--reverse",
    ),
    (Flag, "-n|--numeric-sort -R|--random-sort -V|--version-sort -m|--merge -s|--stable -c -C"),
    (Flag, "-u|--unique -z|--zero-terminated --debug"),
    (Attached(Text), "--check"),
    (Takes(Text), "-k|--key -t|--field-separator -S|--buffer-size --parallel --sort --batch-size"),
    (Takes(Output), "-o|--output"),
    (Takes(Write), "-T|--temporary-directory"),
    (Takes(Read), "--random-source"),
    (Takes(NameList), "--files0-from"),
    (Takes(ShellText), "--compress-program"),
]);

const DATE: Program = PLAIN.by(date).with(&[
    (Flag, "-u|--utc|--universal -R|--rfc-email --debug --resolution -j -n"),
    (Takes(Text), "-d|--date -s|--set -v --rfc-3339"),
    (Attached(Text), "-I|--iso-8601"),
    (Takes(MaybeRead), "-f|--file"),
    (Takes(MaybeNamed), "-r|--reference"),
    (Adds(SYSTEM), "-s"),
]);

pub(super) const TABLE: &Table = table! {
    "sed" => SED,
    "awk" | "mawk" | "nawk" => AWK,
    "jq" | "gojq" | "jaq" => JQ,
    "yq" => YQ,

    "cat" | "zcat" | "bzcat" | "xzcat" | "zstdcat" => FILTERS.with(&[
        (Flag, "-A|--show-all -b|--number-nonblank -E|--show-ends -n|--number -s|--squeeze-blank"),
        (Flag, "-T|--show-tabs -v|--show-nonprinting -e -t -u"),
    ]),
    "tac" => FILTERS.with(&[(Flag, "-b|--before -r|--regex"), (Takes(Text), "-s|--separator")]),
    "rev" | "more" => READS,
    "nm" | "readelf" | "otool" | "size" =>
        READS.with(&[(Flag, "-a -C -d -D -g -h -l -L -n -r -s -S -u -U -W")]),
    // It runs the loader that the file names.
    "ldd" => takes(&[Read]),
    "sum" | "cksum" | "md5" | "md5sum" | "shasum" | "sha1sum" | "sha224sum" | "sha256sum"
    | "sha384sum" | "sha512sum" | "b2sum" => CHECKSUM,
    "head" => FILTERS.with(HEAD_AND_TAIL),
    "tail" => FILTERS.and(HEAD_AND_TAIL).with(&[
        (Flag, "-f -F -r --retry"),
        (Attached(Text), "--follow"),
        (Takes(Text), "-b -s|--sleep-interval --pid --max-unchanged-stats"),
    ]),
    "wc" => takes(&[Counted]).is(READ).with(&[
        (Flag, "-c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words"),
        (Takes(Text), "--total"),
        (Takes(Read), "--files0-from"),
    ]),
    "nl" => READS.with(&[
        (Flag, "-p|--no-renumber"),
        (Takes(Text), "-b|--body-numbering -d|--section-delimiter -f|--footer-numbering"),
        (Takes(Text), "-h|--header-numbering -i|--line-increment -l|--join-blank-lines"),
        (Takes(Text), "-n|--number-format -s|--number-separator -v|--starting-line-number"),
        (Takes(Text), "-w|--number-width"),
    ]),
    "cut" => READS.with(&[
        (Flag, "-n -w --complement -s|--only-delimited -z|--zero-terminated"),
        (Takes(Text), "-b|--bytes -c|--characters -d|--delimiter -f|--fields --output-delimiter"),
    ]),
    "paste" => READS
        .with(&[(Flag, "-s|--serial -z|--zero-terminated"), (Takes(Text), "-d|--delimiters")]),
    "join" => READS.with(&[
        (Flag, "-i|--ignore-case --check-order --nocheck-order --header -z|--zero-terminated"),
        (Takes(Text), "-a -e -j -o -t -v -1 -2"),
    ]),
    "comm" => READS.with(&[
        (Flag, "-1 -2 -3 -i --check-order --nocheck-order --total -z|--zero-terminated"),
        (Takes(Text), "--output-delimiter"),
    ]),
    "column" => READS.with(&[
        (Flag, "-t|--table -x|--fillrows -J|--json -e -d -n"),
        (Takes(Text), "-c|--output-width -s|--separator -o|--output-separator -N|--table-columns"),
    ]),
    "fold" => READS.with(&[(Flag, "-b|--bytes -s|--spaces"), (Takes(Text), "-w|--width")]),
    "fmt" => READS.with(&[
        (Flag, "-c|--crown-margin -s|--split-only -t|--tagged-paragraph -u|--uniform-spacing"),
        (Takes(Text), "-w|--width -g|--goal"),
    ]),
    "expand" | "unexpand" =>
        READS.with(&[(Flag, "-i|--initial -a|--all --first-only"), (Takes(Text), "-t|--tabs")]),
    "od" => READS.with(&[
        (Flag, "-v|--output-duplicates --traditional -a -b -c -d -f -h -i -l -o -s -x"),
        (Takes(Text), "-A|--address-radix -j|--skip-bytes -N|--read-bytes -t|--format --endian"),
        (Attached(Text), "-w|--width --strings"),
        (TakesNumber, "-S"),
    ]),
    "hexdump" | "hd" => READS.with(&[
        (Flag, "-b -c -C|--canonical -d -o -x -v|--no-squeezing"),
        (Takes(Text), "-e|--format -n|--length -s|--skip"),
        (Takes(Read), "-f|--format-file"),
    ]),
    "strings" => READS.with(&[
        (Flag, "-a|--all -d|--data -f|--print-file-name -o -w"),
        (Takes(Text), "-n|--bytes -t|--radix -e|--encoding"),
    ]),
    "cmp" => READS.taking(&[Read, Read, MaybeRead]).with(&[
        (Flag, "-b|--print-bytes -l|--verbose -s|--quiet|--silent -x -z"),
        (Takes(Text), "-i|--ignore-initial -n|--bytes"),
    ]),
    "diff" | "diff3" | "sdiff" | "colordiff" => DIFF,
    "less" => READS.by(pager).with(&[
        (Flag, "-F -i -I -n -N -r -R -S -X"),
        (Takes(Text), "-p -P -x"),
        (Takes(Output), "-o|--log-file -O"),
    ]),
    "bat" | "batcat" => READS.with(&[
        (Flag, "-p|--plain -n|--number -A|--show-all -P|--no-pager"),
        (Takes(Text), "-l|--language -r|--line-range -H|--highlight-line --style --theme"),
        (Takes(Text), "--color --paging --wrap"),
        (Takes(ShellText), "--pager"),
    ]),

    "sort" => SORT,
    "uniq" => FILTERS.taking(&[Read, Output]).with(&[
        (Flag, "-c|--count -d|--repeated -D -i|--ignore-case -u|--unique -z|--zero-terminated"),
        (Attached(Text), "--all-repeated --group"),
        (Takes(Text), "-f|--skip-fields -s|--skip-chars -w|--check-chars"),
    ]),
    "xxd" =>
        READS.taking(&[Read, Output]).printing(Printed::Decoded).written(Syntax::SingleDash).with(&[
        (Flag, "-a -b -d -e -i -p|-ps|-plain -r|-revert -u -C -E"),
        (Takes(Text), "-c|-cols -g -l|-len -n -o -s|-seek"),
    ]),
    "shuf" => FILTERS.with(&[
        (Flag, "-r|--repeat -z|--zero-terminated"),
        (Takes(Text), "-i|--input-range -n|--head-count"),
        (Takes(Read), "--random-source"),
        (Takes(Output), "-o|--output"),
        (Operands(Read, Data), "-e|--echo"),
    ]),
    "base64" | "base32" | "basenc" => READS.printing(Printed::Decoded).with(&[
        (Flag, "-d|-D|--decode -i|--ignore-garbage --base64 --base64url --base32 --base16"),
        (Takes(Text), "-w|--wrap -b|--break"),
        (Takes(Read), "--input"),
        (Takes(Output), "-o|--output"),
    ]),
    "iconv" => READS.with(&[
        (Flag, "-l|--list -c -s|--silent --verbose"),
        (Takes(Text), "-f|--from-code -t|--to-code"),
        (Takes(Output), "-o|--output"),
    ]),
    "tee" | "sponge" => READS
        .taking(&[Output])
        .with(&[(Flag, "-a|--append -i|--ignore-interrupts -p"), (Attached(Text), "--output-error")]),
    "split" => takes(&[Read, Write])
        .is(EDIT)
        .with(&[(Takes(Text), "-a -b -C -l -n -t -p"), (Takes(ShellText), "--filter")]),
    "csplit" => takes(&[Read, Text])
        .is(EDIT)
        .with(&[(Takes(Text), "-b -n"), (Takes(Write), "-f|--prefix")]),

    "yes" => TELLS.taking(&[Data]),
    "dirname" => TELLS.taking(&[Data]).printing(Printed::Parent).with(&[(Flag, "-z|--zero")]),
    "basename" => TELLS
        .taking(&[Data])
        .printing(Printed::BaseName)
        .with(&[(Flag, "-a|--multiple -z|--zero"), (Takes(Text), "-s|--suffix")]),
    "tr" => TELLS.written(Syntax::Leading).with(&[
        (Flag, "-c|-C|--complement -d|--delete -s|--squeeze-repeats -t|--truncate-set1 -u"),
    ]),
    "seq" => TELLS
        .with(&[(Flag, "-w|--equal-width"), (Takes(Text), "-f|--format -s|--separator")]),
    "expr" => TELLS.written(Syntax::None),
    "factor" | "sleep" => TELLS,
    "numfmt" => TELLS.with(&[
        (Takes(Text), "--to --from --suffix --field --format --padding --round -d|--delimiter"),
    ]),
    "bc" => READS.with(&[(Flag, "-l|--mathlib -q|--quiet")]),
    "cal" | "ncal" => TELLS.with(&[(Flag, "-h -j -m -y -w")]),
    "date" => DATE,
    "printenv" => PLAIN.by(printenv).with(&[(Flag, "-0|--null")]),
    "envsubst" => PLAIN.is(REVEAL),
    "man" => READS.taking(&[MaybeRead]).with(&[
        (Flag, "-a|--all -f|--whatis -k|--apropos -w|--where"),
        (Takes(ShellText), "-P|--pager"),
        (Attached(ShellText), "-H|--html"),
        (Adds(RUN), "-H"),
    ]),
};

/// An operand that is no format sets the clock, unless BSD's `-j` is given.
fn date(words: &Words<'_>) -> Kinds {
    let only_formats = words.operands().all(|it| it.known_start().starts_with('+'));
    if only_formats || words.has("-j") { READ } else { SYSTEM }
}

fn printenv(words: &Words<'_>) -> Kinds {
    let is_harmless =
        words.operands().all(|it| it.as_known().is_some_and(|it| !is_secret_name(it)));
    if is_harmless { by_operands(words, REVEAL, READ) } else { REVEAL }
}

/// An operand that starts with `+` is one of the pager's commands.
fn pager(words: &Words<'_>) -> Kinds {
    if words.operands().any(|it| it.text.starts_with('+')) { RUN } else { READ }
}
