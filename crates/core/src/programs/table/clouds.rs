//! The clients of the big clouds. They have thousands of commands, and are read by their verbs.

use super::terms::*;

/// What the first word of a verb, up to its `-`, says.
const VERBS: &[(Kinds, &str)] = &[
    (CLOUD_READ, "list ls describe show get read tail query scan search lookup head filter exists"),
    (CLOUD_READ, "check validate wait estimate simulate preview version info help status cat du"),
    (DESTROY, "delete del rm rb remove terminate destroy purge deregister drop erase prune"),
    (RELEASE, "deploy publish release promote rollback apply up submit"),
    (NETWORK, "ssh scp login logout connect browse exec download tunnel"),
    (PUBLISH, "create update set add put start stop restart reset resize run invoke import export"),
    (
        PUBLISH,
        "attach detach enable disable cp mv sync copy move upload patch restore execute send",
    ),
    (
        PUBLISH,
        "deallocate cancel assign grant revoke rotate renew regenerate install upgrade scale",
    ),
];

/// What a command that reads must not name, since it would print a credential.
const CREDENTIALS: &str = "token tokens password passwords credentials credential secret-value \
    login access-key connection-string keys";

const AWS_OPTIONS: Options = &[
    (Flag, "--debug --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request"),
    (Takes(Text), "--profile --region --output --endpoint-url --query --color"),
    (Adds(NETWORK), "--endpoint-url"),
];

const AWS: Program = TELLS.that(HelpsAnywhere).that(SharesOptions).and(AWS_OPTIONS).then(table! {
    "logs" => takes(&[Mention]).by(aws).granted(NextWord),
    "s3" => GUESSES.by(aws).granted(NextWord).walking(walks::upload).with(&[
        (Flag, "--recursive --force"),
        (Takes(Text), "--exclude --include"),
        (Adds(DESTROY), "--delete"),
        (Only(CLOUD_READ), "--dryrun"),
    ]),
    "ssm" | "secretsmanager" => takes(&[Mention]).by(aws).granted(NextWord),
    "help" => TELLS,
    _ => GUESSES.by(aws).granted(NextWord),
});

const BY_VERBS: Program = TELLS.that(HelpsAnywhere).that(SharesOptions).and(&[
    (Flag, "-h -q|--quiet"),
    (
        Takes(Text),
        "--project --account --configuration --subscription --format -o|--output --query",
    ),
    (Takes(Text), "--region --zone --verbosity"),
    (Takes(Credential), "--key-file"),
]);

pub(super) const TABLE: &Table = table! {
    "aws" => AWS,
    "gcloud" | "az" | "doctl" | "hcloud" | "oci" | "eksctl" | "auth0" | "gsutil" | "argocd" =>
        BY_VERBS.then(table! { _ => GUESSES.by(by_verbs).granted(NextWord), }),
    "rclone" => GUESSES.then(table! {
        "ls" | "lsd" | "lsl" | "lsf" | "lsjson" | "size" | "about" | "listremotes" =>
            does(CLOUD_READ),
        "config" => does(REVEAL),
        "delete" | "deletefile" | "purge" | "rmdir" | "rmdirs" => does(DESTROY).with(DRY_RUN),
        "sync" => does(NETWORK.and(DESTROY)).walking(walks::upload),
        _ => does(NETWORK).walking(walks::upload),
    }),
    "vault" => GUESSES.granted(NextWord).by(|words| {
        let verb = words.operand(usize::from(words.operand(0) == "kv"));
        match verb {
            "read" | "get" | "print" | "token" | "unwrap" => REVEAL,
            _ => verb_kinds(verb).unwrap_or(PUBLISH),
        }
    }),
};

fn verb_kinds(verb: &str) -> Option<Kinds> {
    let verb = ["batch-", "admin-"].iter().find_map(|it| verb.strip_prefix(it)).unwrap_or(verb);
    look_up(verb.split('-').next()?, VERBS)
}

/// Whether a verb such as `get-session-token` ends in the name of a credential.
fn names_credential(verb: &str) -> bool {
    CREDENTIALS.split(' ').any(|name| verb.strip_suffix(name).is_some_and(|it| it.ends_with('-')))
}

fn aws(words: &Words<'_>) -> Kinds {
    /// These write what they fetch to a file.
    const DOWNLOADS: &str =
        "get-object get-object-torrent get-job-output get-export get-sdk get-media";
    let operation = words.operand(0);
    match (words.subcommand(), operation) {
        (_, "help") => READ,
        _ if words.leading_operands().skip(1).eq(["help"]) && !operation.is_empty() => READ,
        ("configure", "list" | "list-profiles") => CLOUD_READ,
        ("configure", "get") if is_listed("region output", words.operand(1)) => CLOUD_READ,
        ("configure", "get" | "export-credentials") | ("kms", "decrypt") => REVEAL,
        ("configure", _) | ("eks", "update-kubeconfig") => SYSTEM,
        _ if operation.starts_with("assume-role")
            || words.has("--with-decryption --include-value --include-values") =>
        {
            REVEAL
        }
        _ if is_listed(DOWNLOADS, operation) => CLOUD_READ | EDIT,
        ("s3", "cp" | "sync") if !words.operand(2).starts_with("s3://") => CLOUD_READ | EDIT,
        ("logs", "start-query" | "stop-query") => CLOUD_READ,
        _ if operation.starts_with("list-") => CLOUD_READ,
        _ => {
            let kinds = verb_kinds(operation).unwrap_or(PUBLISH);
            kinds | REVEAL.when(kinds != DESTROY && names_credential(operation))
        }
    }
}

/// A command is groups, a verb, and then operands, so the first verb counts. The first word is a
/// group even if it reads as a verb, as in `gcloud run services list`.
fn by_verbs(words: &Words<'_>) -> Kinds {
    let mut path: Vec<&str> =
        [words.subcommand()].into_iter().chain(words.leading_operands()).collect();
    path.retain(|word| !is_listed("alpha beta", word));
    let is_group = |position: usize, word: &str| {
        position == 0 && path.len() > 1 && is_listed("run deploy query search", word)
    };
    let mut verbs = path.iter().enumerate().filter(|(position, word)| !is_group(*position, word));
    let found = verbs.find_map(|(position, word)| Some((position, verb_kinds(word)?)));
    let (position, kinds) = found.unwrap_or((path.len().saturating_sub(1), PUBLISH));
    let (groups, rest) = path.split_at(position);
    let verb = rest.first().copied().unwrap_or_default();
    let is_in = |names: &str| groups.iter().any(|group| is_listed(names, group));
    let is_azure = words.program() == "az";
    match verb {
        "get-credentials" => SYSTEM,
        _ if path.contains(&"access") && is_in("secrets") || verb == "decrypt" => REVEAL,
        _ if kinds != DESTROY && names_credential(verb) => REVEAL,
        "show" | "download" if is_azure && is_in("secret credential") => REVEAL,
        "list" if is_azure && is_in("keys admin-key appsettings connection-string") => REVEAL,
        // A group may read as a verb, as in `az sql db query-store set`.
        _ if kinds == CLOUD_READ && is_azure && rest.len() > 1 => {
            rest.last().and_then(|last| verb_kinds(last)).unwrap_or(PUBLISH)
        }
        _ if kinds != CLOUD_READ
            && is_listed("config configure auth components extension", words.subcommand()) =>
        {
            SYSTEM
        }
        _ => kinds,
    }
}
