//! Programs that talk to other machines. What they run there is out of sight.

use super::terms::*;

const CURL: Program = takes(&[Url]).with(&[
    (
        Takes(Text),
        "-A -e -m -r -u -x -X -y -Y -C -U -Q --user-agent --referer --max-time --connect-timeout --range --user",
    ),
    (
        Takes(Text),
        "--proxy --request --retry --retry-delay --max-redirs --resolve --data-raw --form-string --limit-rate",
    ),
    (
        Takes(AtFile),
        "-d -F -H -w --data --data-ascii --data-binary --data-urlencode --json --form --header --write-out",
    ),
    (Takes(AtFile), "--url-query --variable --proxy-header"),
    (Takes(Url), "--url"),
    (Takes(Read), "-K -T -E --config --upload-file --cert --key --cacert --capath --netrc-file"),
    (Takes(MaybeRead), "-b -z --cookie"),
    (
        Takes(Output),
        "-o -c -D --output --output-dir --cookie-jar --dump-header --trace --trace-ascii --stderr --libcurl",
    ),
    (Takes(Both), "--unix-socket"),
    (Operands(Url, Download), "-O --remote-name --remote-name-all"),
    (Flag, "--head --netrc"),
]);

const WGET: Program = takes(&[Download]).with(&[
    (Operands(Download, Url), "-O --output-document --spider"),
    (Takes(Text), "-t -T -U -l -A -R --header --user-agent --post-data --tries --timeout --method"),
    (Takes(Read), "-i --input-file --post-file --body-file --load-cookies --config --certificate --private-key"),
    (Takes(Output), "-O -o -a -P --output-document --output-file --append-output --directory-prefix --save-cookies"),
    (Takes(ShellText), "--use-askpass"),
]);

const RSYNC: Program = takes(&[Transferred]).granted(Exact).ending_in(Target).with(&[
    (Takes(Text), "-f -B -M --exclude --include --filter --rsync-path --bwlimit --chmod --chown --port --timeout"),
    (Takes(Read), "--exclude-from --include-from --files-from --password-file"),
    (Takes(Write), "-T --log-file --backup-dir --temp-dir"),
    (Takes(ShellText), "-e --rsh"),
    (Operands(Transferred, Move), "--remove-source-files"),
    (Flag, "--backup"),
]);

/// Its operands name an image or a container, and what runs in there among that container's own
/// files.
const IN_CONTAINER: Program = takes(&[Mention]).granted(Exact).with(&[
    (
        Takes(Text),
        "-e -w -u -p -l -c -n --env --workdir --user --publish --label --name --entrypoint --tmpfs",
    ),
    (Takes(Mount), "-v --volume --mount"),
    (Takes(Guess), "--env-file --label-file --cidfile --device --kubeconfig"),
]);

const ON_CONTAINERS: &Table = table! { "run" | "exec" | "create" => IN_CONTAINER, };

const DOCKER: &Table = table! {
    "run" | "exec" | "create" => IN_CONTAINER,
    "container" => GUESSES.then(ON_CONTAINERS),
    "compose" => COMPOSE,
    "image" | "volume" | "network" | "system" => GUESSES.granted(NextWord),
};

const COMPOSE: Program = GUESSES.then(ON_CONTAINERS).with(&[
    (Takes(Guess), "-f --file --env-file --project-directory"),
    (Takes(Text), "-p --project-name --profile --ansi --progress --parallel"),
]);

const AWS_OPTIONS: Options = &[(Takes(Text), "--profile --region --output --endpoint-url --query")];

pub(super) const TABLE: &Table = table! {
    "curl" => CURL,
    "wget" => WGET,
    "rsync" => RSYNC,
    "ssh" => PLAIN.interactive().with(&[
        (Takes(Text), "-b -B -c -D -e -J -l -L -m -O -p -Q -R -w -W"),
        (Takes(Read), "-F -i -I"),
        (Takes(Write), "-E -S"),
        (Takes(Setting), "-o"),
    ]),
    "scp" | "sftp" => takes(&[Transferred]).granted(Exact).ending_in(Target).with(&[
        (Takes(Text), "-c -J -l -P"),
        (Takes(Read), "-F -i -b"),
        (Takes(Setting), "-o"),
        (Takes(ShellText), "-S"),
    ]),
    "ping" | "dig" | "host" | "nslookup" | "traceroute" | "ss" | "netstat" => PLAIN.with(&[(Takes(MaybeRead), "-f -F")]),

    "pulumi" | "openssl" => UNLISTED.granted(NextWord),
    "docker-compose" | "podman-compose" => COMPOSE,
    "docker" | "podman" | "nerdctl" => GUESSES.then(DOCKER).with(&[(Takes(Text), "-H -c -l --host --context --log-level"), (Takes(Guess), "--config")]),
    "kubectl" | "oc" | "helm" => GUESSES.then(table! {
        "exec" => IN_CONTAINER,
        "run" => GUESSES.granted(Exact),
        "explain" => PLAIN,
        "config" | "rollout" => GUESSES.granted(NextWord),
    }).with(&[
        (Takes(Text), "-n -s -v --namespace --context --kube-context --cluster --user --server --token --as --request-timeout"),
        (Takes(Read), "--kubeconfig"),
    ]),
    "terraform" | "tofu" => GUESSES.then(table! { "state" => GUESSES.granted(NextWord), }).written(Syntax::SingleDash).with(&[(Attached(Folder), "-chdir"), (Harmless, "-chdir")]),
    "aws" => GUESSES.with(AWS_OPTIONS).then(table! {
        "logs" => takes(&[Mention]).granted(NextWord).with(AWS_OPTIONS),
        _ => GUESSES.granted(NextWord).with(AWS_OPTIONS),
    }),
    "gcloud" | "az" => GUESSES.then(table! { _ => GUESSES.granted(NextWord), }).with(&[(Takes(Text), "--project --account --configuration --subscription --format")]),
};
