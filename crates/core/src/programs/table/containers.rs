//! Docker, Kubernetes and their kin.

use super::terms::*;
use crate::value::Value;

/// Its operands name an image or a container, and what runs in there among that container's own
/// files.
const IN_CONTAINER: Program = takes(&[Mention]).by(in_container).granted(Exact).with(&[
    (Flag, "-d|--detach -i|--interactive -t|--tty --privileged"),
    (Takes(Text), "-e|--env -w|--workdir -u|--user -p|--publish -l|--label -c -n --name"),
    (Takes(Text), "--entrypoint --tmpfs"),
    (Takes(Mount), "-v|--volume --mount"),
    (Takes(Credential), "--env-file --kubeconfig"),
    (Takes(Guess), "--label-file --cidfile --device"),
]);

const SHOWS: Program = does(REMOTE_READ);
const WORKS: Program = does(NETWORK);
const BUILDS_IMAGE: Program =
    does(NETWORK.and(RUN)).with(&[(Takes(Text), "-t|--tag"), (Adds(RELEASE), "--push")]);
const PRUNES: Program = WORKS.with(&[(Flag, "-f|--force -a|--all"), (Adds(DESTROY), "--volumes")]);

/// The verbs of `docker`, and of its groups such as `docker image`.
const VERBS: &Table = table! {
    "run" | "exec" | "create" => IN_CONTAINER,
    "ps" | "ls" | "list" | "images" | "logs" | "inspect" | "top" | "stats" | "port" | "history"
    | "diff" | "events" | "info" | "version" | "df" | "du" | "show" | "services" => SHOWS,
    "build" | "bake" => BUILDS_IMAGE,
    "push" => does(RELEASE),
    "deploy" => does(RELEASE),
    "prune" => PRUNES,
    "cp" => WORKS.taking(&[Transferred]).ending_in(Target).walking(walks::copy),
    "rm" | "remove" => WORKS.with(&[(Flag, "-f|--force -v|--volumes")]),
    _ => WORKS,
};

const DOCKER: Program = TELLS
    .that(HelpsAnywhere)
    .with(&[
        (Flag, "-v -D|--debug"),
        (Takes(Text), "-H|--host -c|--context -l|--log-level"),
        (Takes(Guess), "--config"),
        (Adds(NETWORK), "-H --config"),
    ])
    .aliased(&[
        "run|container run",
        "exec|container exec",
        "rm|container rm|container remove",
        "stop|container stop",
        "kill|container kill",
        "cp|container cp",
        "rmi|image rm|image remove",
        "push|image push",
        "pull|image pull",
        "build|image build|builder build|buildx build",
    ])
    .then(table! {
        "compose" => COMPOSE,
        "container" | "image" | "network" | "system" | "buildx" | "builder" | "context" | "service"
        | "stack" | "node" | "manifest" | "plugin" | "config" | "secret" | "pod" | "machine" =>
            TELLS.then(VERBS),
        "volume" => TELLS.aliased(&["rm|remove", "ls|list"]).then(table! {
            "ls" | "inspect" => SHOWS,
            "rm" | "prune" => does(DESTROY),
            _ => WORKS,
        }),
        "run" | "exec" | "create" => IN_CONTAINER,
        "ps" | "images" | "logs" | "inspect" | "top" | "stats" | "port" | "history" | "diff"
        | "events" | "info" | "version" | "search" => SHOWS,
        "build" => BUILDS_IMAGE,
        "push" => does(RELEASE),
        "cp" => WORKS.taking(&[Transferred]).ending_in(Target).walking(walks::copy),
        "rm" | "rmi" => WORKS.with(&[(Flag, "-f|--force -v|--volumes")]),
        "completion" => SETS_UP,
        _ => WORKS,
    });

const COMPOSE: Program = TELLS
    .with(&[
        (Takes(Guess), "-f|--file --project-directory"),
        (Takes(Credential), "--env-file"),
        (Takes(Text), "-p|--project-name --profile --ansi --progress --parallel"),
    ])
    .then(table! {
        "run" | "exec" | "create" => IN_CONTAINER,
        "ps" | "ls" | "logs" | "top" | "images" | "port" | "events" | "version" | "stats" => SHOWS,
        // It prints the file with the variables of `.env` filled in.
        "config" | "convert" => does(REVEAL)
            .with(&[(Only(READ), "-q|--quiet --services --volumes --images --profiles")]),
        "up" | "build" => BUILDS_IMAGE,
        "push" | "publish" => does(RELEASE),
        "down" | "rm" => WORKS.with(&[(Adds(DESTROY), "-v|--volumes")]),
        _ => WORKS,
    });

const CLUSTER: Options = &[
    (Flag, "-A|--all-namespaces --all -h"),
    (Takes(Text), "-n|--namespace -v --context --kube-context --cluster --user --token --as"),
    (Takes(Text), "-s|--server|--kube-apiserver --request-timeout -o|--output -l|--selector"),
    (Takes(Credential), "--kubeconfig"),
    (Adds(NETWORK), "-s"),
    // That file can name a program that fetches the credentials.
    (Adds(RUN), "--kubeconfig --post-renderer"),
];

const LOOKS: Program = does(CLOUD_READ);
const SIMULATES: Options = &[(Attached(Text), "--dry-run"), (Only(CLOUD_READ), "--dry-run")];
const DEPLOYS: Program = does(RELEASE).with(SIMULATES);
const DELETES: Program = does(DESTROY).with(SIMULATES);

const KUBECTL: Program = TELLS.that(HelpsAnywhere).that(SharesOptions).and(CLUSTER).then(table! {
    "get" => LOOKS.by(get).with(&[(Flag, "-w|--watch"), (Takes(Text), "--raw --template")]),
    "describe" | "logs" | "top" | "events" | "diff" | "wait" | "version" | "cluster-info"
    | "api-resources" | "api-versions" => LOOKS,
    "explain" | "help" => PLAIN.is(CLOUD_READ),
    "auth" => LOOKS.by(|words| if words.operand(0) == "reconcile" { RELEASE } else { CLOUD_READ }),
    "completion" => SETS_UP,
    "config" =>
        GUESSES.granted(NextWord).by(kube_config).with(&[(Flag, "--raw --flatten --minify")]),
    "rollout" => GUESSES.granted(NextWord).by(|words| {
        if is_listed("status history", words.operand(0)) { CLOUD_READ } else { RELEASE }
    }),
    "exec" => IN_CONTAINER,
    "run" => DEPLOYS.granted(Exact),
    "attach" | "port-forward" | "proxy" | "debug" => WORKS,
    "cp" => WORKS.taking(&[Transferred]).ending_in(Target).walking(walks::copy),
    "create" => DEPLOYS.by(|words| if words.operand(0) == "token" { REVEAL } else { RELEASE }),
    "apply" =>
        does(RELEASE).and(SIMULATES).with(&[(Takes(Text), "-n -o"), (Adds(DESTROY), "--prune")]),
    "replace" | "patch" | "edit" | "set" | "scale" | "autoscale" | "expose" | "label" | "annotate"
    | "taint" | "cordon" | "uncordon" | "certificate" => DEPLOYS,
    "delete" | "drain" => DELETES,
});

const HELM: Program = TELLS
    .that(HelpsAnywhere)
    .that(SharesOptions)
    .and(CLUSTER)
    .aliased(&["uninstall|un|del|delete", "list|ls", "show|inspect", "history|hist"])
    .then(table! {
        "list" | "status" | "history" | "version" | "env" | "help" => LOOKS,
        // A release's values and manifests hold its secrets.
        "get" => LOOKS
            .by(|words| match words.operand(0) {
                "notes" | "metadata" => CLOUD_READ,
                _ => REVEAL,
            }),
        "show" | "search" | "lint" | "verify" => GUESSES.by(chart),
        "template" => GUESSES.by(chart).with(&[(Adds(EDIT), "--output-dir")]),
        "repo" | "plugin" | "dependency" | "dep" => GUESSES.granted(NextWord).by(|words| {
            if is_listed("list ls", words.operand(0)) { READ } else { NETWORK | INSTALL }
        }),
        "completion" => SETS_UP,
        "pull" | "fetch" | "registry" | "test" => WORKS,
        "create" | "package" => does(EDIT),
        "install" | "upgrade" | "rollback" | "push" => DEPLOYS,
        "uninstall" => DELETES,
    });

pub(super) const TABLE: &Table = table! {
    "docker" | "podman" | "nerdctl" => DOCKER,
    "docker-compose" | "podman-compose" => COMPOSE.that(HelpsAnywhere),
    "kubectl" | "oc" => KUBECTL,
    "helm" => HELM,
    "kind" | "minikube" | "k3d" | "vagrant" => GUESSES.granted(NextWord).by(|words| {
        let deletes = words.operands().take(2).any(|it| is_listed("delete destroy", &it.text));
        RUN | DESTROY.when(deletes)
    }),
};

fn in_container(words: &Words<'_>) -> Kinds {
    let prints_environment =
        words.operands().last().is_some_and(|it| is_listed("env printenv", &it.text));
    NETWORK | SYSTEM.when(words.has("--privileged")) | REVEAL.when(prints_environment)
}

fn get(words: &Words<'_>) -> Kinds {
    let could_be_secret = |it: &Value| it.text.to_ascii_lowercase().contains("secret");
    let names_secret = words.operands().next().is_some_and(|it| it.unknown.is_some())
        || words.operands().take(1).any(could_be_secret)
        || words.operands().any(|it| it.text.contains('/') && could_be_secret(it));
    let shows_data = words.values("-o").any(|it| !it.is("name") && !it.is("wide"))
        || words.has("--template")
        || words.operands().any(Value::splits);
    let is_raw = words.values("--raw").any(|it| could_be_secret(&it));
    if names_secret && shows_data || is_raw { REVEAL } else { CLOUD_READ }
}

fn kube_config(words: &Words<'_>) -> Kinds {
    match words.operand(0) {
        "view" if words.has("--raw --flatten") || words.count() > 1 => REVEAL,
        "view" | "current-context" | "get-contexts" | "get-clusters" | "get-users" => CLOUD_READ,
        _ => SYSTEM,
    }
}

fn chart(words: &Words<'_>) -> Kinds {
    let names_host = words.has("--repo") || words.operands().any(|it| it.text.contains("://"));
    if names_host { NETWORK } else { REMOTE_READ }
}
