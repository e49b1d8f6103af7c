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

const RSYNC: Program = takes(&[Transferred]).ending_in(Target).with(&[
    (Takes(Text), "-f -B -M --exclude --include --filter --rsync-path --bwlimit --chmod --chown --port --timeout"),
    (Takes(Read), "--exclude-from --include-from --files-from --password-file"),
    (Takes(Write), "-T --log-file --backup-dir --temp-dir"),
    (Takes(ShellText), "-e --rsh"),
    (Operands(Transferred, Move), "--remove-source-files"),
    (Flag, "--backup"),
]);

/// Its operands name an image or a container, and what runs in there among that container's own
/// files.
const IN_CONTAINER: Program = takes(&[Mention]).with(&[
    (
        Takes(Text),
        "-e -w -u -p -l -c -n --env --workdir --user --publish --label --name --entrypoint --tmpfs",
    ),
    (Takes(Mount), "-v --volume --mount"),
    (Takes(Guess), "--env-file --label-file --cidfile --device --kubeconfig"),
]);

fn docker_subcommand(name: &str) -> Program {
    match name {
        "run" | "exec" | "create" => IN_CONTAINER,
        "container" => UNLISTED.then(docker_subcommand),
        "compose" => COMPOSE,
        _ => UNLISTED,
    }
}

const COMPOSE: Program = UNLISTED.then(docker_subcommand).with(&[
    (Takes(Guess), "-f --file --env-file --project-directory"),
    (Takes(Text), "-p --project-name --profile --ansi --progress --parallel"),
]);

const AWS_OPTIONS: Options = &[(Takes(Text), "--profile --region --output --endpoint-url --query")];

fn any(_subcommand: &str) -> Program {
    UNLISTED
}

pub(super) fn named(name: &str) -> Option<Program> {
    Some(match name {
        "curl" => CURL,
        "wget" => WGET,
        "rsync" => RSYNC,
        "ssh" => PLAIN.with(&[
            (Takes(Text), "-b -B -c -D -e -J -l -L -m -O -p -Q -R -w -W"),
            (Takes(Read), "-F -i -I"),
            (Takes(Write), "-E -S"),
            (Takes(Setting), "-o"),
        ]),
        "scp" | "sftp" => takes(&[Transferred]).ending_in(Target).with(&[
            (Takes(Text), "-c -J -l -P"),
            (Takes(Read), "-F -i -b"),
            (Takes(Setting), "-o"),
            (Takes(ShellText), "-S"),
        ]),
        "ping" | "dig" | "host" | "nslookup" | "traceroute" | "ss" | "netstat" => PLAIN.with(&[(Takes(MaybeRead), "-f -F")]),

        "docker-compose" | "podman-compose" => COMPOSE,
        "docker" | "podman" | "nerdctl" => UNLISTED.then(docker_subcommand).with(&[(Takes(Text), "-H -c -l --host --context --log-level"), (Takes(Guess), "--config")]),
        "kubectl" | "oc" | "helm" => UNLISTED.then(|name| match name { "exec" => IN_CONTAINER, "explain" => PLAIN, _ => UNLISTED }).with(&[
            (Takes(Text), "-n -s -v --namespace --context --kube-context --cluster --user --server --token --as --request-timeout"),
            (Takes(Read), "--kubeconfig"),
        ]),
        "terraform" | "tofu" => UNLISTED.then(any).written(Syntax::SingleDash).with(&[(Attached(Folder), "-chdir"), (Harmless, "-chdir")]),
        "aws" => UNLISTED.with(AWS_OPTIONS).then(|name| if name == "logs" { takes(&[Mention]) } else { UNLISTED }.with(AWS_OPTIONS)),
        "gcloud" | "az" => UNLISTED.then(any).with(&[(Takes(Text), "--project --account --configuration --subscription --format")]),
        _ => return None,
    })
}
