//! Programs that talk to other machines. What they run there is out of sight.

use super::terms::*;

const CURL: Program = takes(&[Url]).is(NETWORK).that(Downloads).with(&[
    (
        Flag,
        "-s|--silent -S|--show-error -L|--location -f|--fail -k|--insecure -I|--head -n|--netrc",
    ),
    (Takes(Text), "-A|--user-agent -e|--referer -m|--max-time -r|--range -u|--user -x|--proxy"),
    (Takes(Text), "-X|--request -y -Y -C -U -Q --connect-timeout --retry --retry-delay"),
    (Takes(Text), "--max-redirs --resolve --data-raw --form-string --limit-rate"),
    (Takes(AtFile), "-d|--data -F|--form -H|--header -w|--write-out --data-ascii --data-binary"),
    (Takes(AtFile), "--data-urlencode --json --url-query --variable --proxy-header"),
    (Takes(Url), "--url"),
    (Takes(Read), "-K|--config -T|--upload-file"),
    (Takes(Credential), "-E|--cert --key --cacert --capath --netrc-file"),
    (Takes(MaybeRead), "-b|--cookie -z"),
    (Takes(Output), "-o|--output -c|--cookie-jar -D|--dump-header --output-dir --trace"),
    (Takes(Output), "--trace-ascii --stderr --libcurl"),
    (Takes(Both), "--unix-socket"),
    (Operands(Url, Download), "-O|--remote-name --remote-name-all"),
]);

const WGET: Program = takes(&[Download]).is(NETWORK).that(Downloads).with(&[
    (Takes(Text), "-t|--tries -T|--timeout -U|--user-agent -l -A -R --header --post-data --method"),
    (Takes(Read), "-i|--input-file --post-file --body-file --config"),
    (Takes(Credential), "--load-cookies --certificate --private-key"),
    (Takes(Output), "-O|--output-document -o|--output-file -a|--append-output --save-cookies"),
    (Takes(Output), "-P|--directory-prefix"),
    (Takes(ShellText), "--use-askpass"),
    (Operands(Download, Url), "-O --spider"),
]);

const TRANSFERS: Program =
    takes(&[Transferred]).by(transfer).granted(Exact).ending_in(Target).walking(walks::copy);

const RSYNC: Program = TRANSFERS.with(&[
    (Flag, "-a|--archive -r|--recursive -v|--verbose -z|--compress -L|--copy-links --backup"),
    (Flag, "--delete|--del --delete-before --delete-during --delete-after --delete-excluded"),
    (Flag, "--delete-delay"),
    (Takes(Text), "-f|--filter -B -M --exclude --include --rsync-path --bwlimit --chmod --chown"),
    (Takes(Text), "--port --timeout --contimeout --address --info --debug --out-format --suffix"),
    (Takes(Text), "--max-size --min-size --max-delete --modify-window --compress-level --iconv"),
    (Takes(Named), "--link-dest --compare-dest --copy-dest"),
    (Takes(Read), "--exclude-from --include-from --files-from --read-batch --early-input"),
    (Takes(Credential), "--password-file"),
    (Takes(Write), "-T|--temp-dir --log-file --backup-dir --partial-dir"),
    (Takes(ShellText), "-e|--rsh"),
    (Operands(Transferred, Move), "--remove-source-files"),
    (Flag, "-n|--dry-run -R|--relative -P --progress --partial -h|--human-readable -q|--quiet"),
]);

pub(super) const TABLE: &Table = table! {
    "curl" => CURL,
    "wget" => WGET,
    "http" | "https" | "xh" | "aria2c" => does(NETWORK).that(Downloads),
    "rsync" => RSYNC,
    "ssh" => PLAIN.is(NETWORK).interactive().with(&[
        (Takes(Text), "-b -B -c -D -e -J -l -L -m -O -p -Q -R -w -W"),
        (Takes(Read), "-F -I"),
        (Takes(Credential), "-i"),
        (Takes(Write), "-E -S"),
        (Takes(Setting), "-o"),
        (Only(READ), "-V"),
    ]),
    "scp" | "sftp" => TRANSFERS.with(&[
        (Flag, "-r"),
        (Takes(Text), "-c -J -l -P"),
        (Takes(Read), "-F -b"),
        (Takes(Credential), "-i"),
        (Takes(Setting), "-o"),
        (Takes(ShellText), "-S"),
    ]),
    "ssh-add" => takes(&[Credential]).with(&[(Takes(Text), "-t"), (Only(READ), "-l -L")]),
    "ssh-keygen" => PLAIN.with(&[(Takes(Credential), "-f"), (Takes(Text), "-t -b -C -N -P -E")]),
    "ssh-copy-id" => PLAIN.is(NETWORK).with(&[(Takes(Credential), "-i")]),
    "ping" | "dig" | "host" | "nslookup" | "traceroute" | "whois" | "ssh-keyscan" =>
        PLAIN.is(NETWORK).with(&[(Takes(MaybeRead), "-f -F")]),
    "nc" | "ncat" | "netcat" | "socat" | "telnet" | "ftp" | "nmap" | "grpcurl" | "mosh" =>
        does(NETWORK).granted(Exact),
    "ngrok" | "cloudflared" | "sendmail" | "mail" => does(NETWORK.and(PUBLISH)).granted(Exact),
    "openssl" => UNLISTED.granted(NextWord).by(|words| match words.operand(0) {
        "version" | "help" if words.count() == 1 => READ,
        "s_client" | "s_server" | "ocsp" => NETWORK,
        _ => RUN,
    }),
};

fn transfer(words: &Words<'_>) -> Kinds {
    let is_remote = |it: &crate::value::Value| it.unknown.is_some() || it.text.contains(':');
    const DELETING: &str =
        "--delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded";
    let deletes = words.has(DELETING) && !words.has("-n");
    let loss = if words.operands().last().is_some_and(|it| it.text.contains(':')) {
        DESTROY
    } else {
        DISCARD
    };
    let own = if words.operands().any(is_remote) { NETWORK } else { EDIT };
    own | loss.when(deletes)
}
