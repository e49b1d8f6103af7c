//! Programs that read, search and filter text.

use super::terms::*;

const READS: Program = takes(&[Read]);
const SEARCHES: Program = takes(&[Text, Read]);

const GREP: Program = SEARCHES.with(&[
    (Takes(Text), "-e -m -A -B -C -d -D --regexp --max-count --after-context --before-context --exclude --exclude-dir"),
    (Takes(Text), "--label --binary-files --directories --devices --group-separator --max-depth --threads"),
    (Attached(Text), "--color --colour --context"),
    (Takes(NamePattern), "--include"),
    (Takes(Read), "-f --file --exclude-from"),
    (Operands(Text, Read), "-e -f --regexp --file"),
]);

const RG: Program = SEARCHES.with(&[
    (
        Takes(Text),
        "-e -m -A -B -C -d -E -j -M -r -t -T --regexp --max-count --after-context --before-context --context",
    ),
    (
        Takes(Text),
        "--type --type-not --type-add --type-clear --replace --max-depth --max-columns --max-filesize --threads",
    ),
    (
        Takes(Text),
        "--color --colors --encoding --engine --sort --sortr --pre-glob --path-separator --context-separator",
    ),
    (Takes(NamePattern), "-g --glob --iglob"),
    (Takes(Read), "-f --file --ignore-file"),
    (Takes(ShellText), "--pre --hostname-bin"),
    (Operands(Text, Read), "-e -f --regexp --file --files"),
    (Flag, "--ignore"),
]);

const SED: Program = takes(&[Sed, Read]).with(&[
    (Takes(Sed), "-e --expression"),
    (Takes(Script), "-f --file"),
    (Takes(Text), "--line-length"),
    (Attached(Text), "-i -I --in-place"),
    (Operands(Sed, Read), "-e -f --expression --file"),
    (Operands(Read, Edit), "-i -I --in-place"),
]);

const AWK: Program = takes(&[Awk, AwkFile]).written(Syntax::Leading).interpreting("").with(&[
    (Takes(Text), "-F -W --field-separator"),
    (Takes(Data), "-v --assign"),
    (Takes(Awk), "-e --source"),
    (Takes(Script), "-f -E --file --exec"),
    (Takes(MaybeRead), "-i -l --include --load"),
    (Attached(Output), "-d -o -p --dump-variables --pretty-print --profile"),
    (Operands(Awk, AwkFile), "-e -f -E --source --file --exec"),
    // `-i inplace` is how gawk edits.
    (Operands(AwkFile, Edit), "-i --include"),
]);

const JQ: Program = SEARCHES.with(&[
    (TakesTwo(Text, Text), "--arg --argjson"),
    (TakesTwo(Text, Read), "--slurpfile --rawfile --argfile"),
    (Takes(Text), "--indent"),
    (Takes(Read), "-L --library-path"),
    (Operands(Text, Read), "-f --from-file"),
]);

pub(super) const TABLE: &Table = table! {
    "grep" | "egrep" | "fgrep" | "zgrep" | "bzgrep" | "xzgrep" => GREP,
    "rg" => RG,
    "sed" => SED,
    "awk" | "mawk" | "nawk" => AWK,
    "jq" | "gojq" | "jaq" => JQ,
    "yq" => takes(&[FileOrExpression]).ending_in(MaybeRead).with(&[
        (Operands(FileOrExpression, EditedOrExpression), "-i --inplace --in-place"),
        (Operands(MaybeRead, Edit), "-i --inplace --in-place"),
    ]),
    "ast-grep" => GUESSES.with(&[(Takes(Text), "-p -r -l --pattern --rewrite --lang")]),
    "ag" | "ack" => SEARCHES.with(&[
        (Takes(Text), "-A -B -m -G --ignore --ignore-dir --depth"),
        (Takes(ShellText), "--pager"),
    ]),

    "cat" | "tac" | "rev" | "zcat" | "bzcat" | "xzcat" | "zstdcat" | "more" | "sum"
    | "cksum" | "md5" | "md5sum" => READS,
    "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "b2sum" | "ldd"
    | "nm" | "readelf" => READS,
    "shasum" => READS.with(&[(Takes(Text), "-a --algorithm")]),
    "head" => READS.with(&[(Takes(Text), "-n -c --lines --bytes")]),
    "tail" =>
        READS.with(&[(Takes(Text), "-n -c -b -s --lines --bytes --pid --sleep-interval")]),
    "wc" => READS.with(&[(Takes(Read), "--files0-from")]),
    "nl" => READS.with(&[(Takes(Text), "-b -d -f -h -i -l -n -s -v -w")]),
    "cut" => READS.with(&[(
        Takes(Text),
        "-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter",
    )]),
    "paste" => READS.with(&[(Takes(Text), "-d --delimiters")]),
    "join" => READS.with(&[(Takes(Text), "-a -e -j -o -t -v -1 -2")]),
    "comm" => READS.with(&[(Takes(Text), "--output-delimiter")]),
    "column" => READS.with(&[(Takes(Text), "-c -s -o -N --separator --output-separator")]),
    "fold" | "fmt" => READS.with(&[(Takes(Text), "-w --width")]),
    "expand" | "unexpand" => READS.with(&[(Takes(Text), "-t --tabs")]),
    "od" => READS.with(&[(Takes(Text), "-A -j -N -t")]),
    "hexdump" | "hd" => READS.with(&[(Takes(Text), "-e -n -s"), (Takes(Read), "-f")]),
    "strings" => READS.with(&[(Takes(Text), "-n -t -e")]),
    "cmp" => takes(&[Read, Read, Text]).with(&[(Takes(Text), "-i -n")]),
    "diff" | "diff3" | "sdiff" | "colordiff" => READS.with(&[
        (
            Takes(Text),
            "-C -U -W -I -F -x -D -L --label --exclude --ignore-matching-lines --width",
        ),
        (Takes(Read), "-X --exclude-from --from-file --to-file"),
        (Takes(ShellText), "--diff-program"),
        (Takes(Output), "-o --output"),
    ]),
    "less" => READS.with(&[(Takes(Text), "-p -P -x"), (Takes(Output), "-o -O --log-file")]),
    "bat" | "batcat" => READS.with(&[
        (Takes(Text), "-l -r -H --language --line-range --style --theme"),
        (Takes(ShellText), "--pager"),
    ]),

    "sort" => READS.with(&[
        (Takes(Text), "-k -t -S --key --field-separator --buffer-size --parallel --sort"),
        (Takes(Output), "-o --output"),
        (Takes(Write), "-T --temporary-directory"),
        (Takes(Read), "--files0-from --random-source"),
        (Takes(ShellText), "--compress-program"),
    ]),
    "uniq" => takes(&[Read, Output])
        .with(&[(Takes(Text), "-f -s -w --skip-fields --skip-chars --check-chars")]),
    "xxd" => takes(&[Read, Output])
        .written(Syntax::SingleDash)
        .with(&[(Takes(Text), "-c -g -l -n -o -s -cols -len -seek")]),
    "shuf" => READS.with(&[
        (Takes(Text), "-i -n"),
        (Takes(Output), "-o --output"),
        (Operands(Read, Data), "-e --echo"),
    ]),
    "base64" | "base32" | "basenc" =>
        READS.with(&[(Takes(Text), "-w -b --wrap"), (Takes(Output), "-o --output")]),
    "iconv" => READS
        .with(&[(Takes(Text), "-f -t --from-code --to-code"), (Takes(Output), "-o --output")]),
    "tee" | "sponge" => takes(&[Output]),
    "split" => takes(&[Read, Write])
        .with(&[(Takes(Text), "-a -b -C -l -n -t -p"), (Takes(ShellText), "--filter")]),
    "csplit" =>
        takes(&[Read, Text]).with(&[(Takes(Text), "-b -n"), (Takes(Write), "-f --prefix")]),

    "basename" | "dirname" | "yes" => takes(&[Data]),
    "tr" | "seq" | "expr" | "factor" | "numfmt" | "sleep" | "printenv" | "which"
    | "whereis" | "whatis" | "apropos" => PLAIN,
    "uname" | "whoami" | "id" | "groups" | "nproc" | "uptime" | "free" | "tty" | "tput"
    | "clear" | "locale" => PLAIN,
    "ps" | "getent" | "getconf" | "envsubst" => PLAIN,
    "pgrep" => PLAIN.with(&[(Takes(Read), "-F --pidfile")]),
    "pkill" => PLAIN.granted(Exact).with(&[(Takes(Read), "-F --pidfile")]),
    "killall" => PLAIN.granted(Exact),
    "date" => PLAIN.with(&[
        (Takes(Text), "-d -s -v --date --set"),
        (Attached(Text), "-I"),
        (Takes(MaybeRead), "-f -r --file --reference"),
    ]),
    "man" => takes(&[MaybeRead])
        .with(&[(Takes(ShellText), "-P --pager"), (Attached(ShellText), "-H --html")]),
};
