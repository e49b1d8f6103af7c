//! The clients of GitHub and GitLab.

use super::terms::*;

const CLIENT: Program = TELLS
    .that(HelpsAnywhere)
    .that(SharesOptions)
    .then(SUBCOMMANDS)
    .and(&[(Takes(Text), "-R|--repo -q|--jq --json --hostname"), (Adds(NETWORK), "--hostname")]);

const BY_VERB: Program = GUESSES.by(by_verb).granted(NextWord);

pub(super) const TABLE: &Table = table! {
    "gh" | "glab" => CLIENT,
};

const SUBCOMMANDS: &Table = table! {
    "api" => PLAIN.by(api).granted(NextWord).with(&[
        (Takes(Text), "-X|--method -H|--header -f|--raw-field -t|--template -p|--preview --cache"),
        (Takes(AtFile), "-F|--field"),
        (Takes(Read), "--input"),
    ]),
    "pr" | "mr" | "issue" | "label" => BY_VERB.taking(&[Text]).with(&[
        (Flag, "-w|--web --admin --auto"),
        (Takes(Text), "-t|--title -b|--body -S|--search"),
        (Takes(Read), "-F|--body-file -T --recover"),
        (Only(REMOTE_READ), "--dry-run"),
    ]),
    "search" | "status" => PLAIN.is(REMOTE_READ).granted(NextWord),
    "browse" => PLAIN.granted(NextWord).with(&[(Only(REMOTE_READ), "-n|--no-browser")]),
    "release" => BY_VERB.with(&[(Takes(Text), "-t|--title -n|--notes --template")]),
    "repo" => BY_VERB.with(&[(Takes(Text), "-t|--template -d|--description")]),
    "auth" => BY_VERB.with(&[(Adds(REVEAL), "-t|--show-token")]),
    "completion" => SETS_UP.with(&[(Takes(Text), "-s|--shell")]),
    "help" | "version" => TELLS,
    "run" | "workflow" | "gist" | "cache" | "secret" | "variable" | "project" | "org" | "ruleset"
    | "codespace" | "cs" | "ssh-key" | "gpg-key" | "alias" | "config" | "extension" | "ci"
    | "attestation" =>
        BY_VERB.with(&[(Takes(Text), "-t|--template --title --notes --body --description")]),
};

fn by_verb(words: &Words<'_>) -> Kinds {
    const VERBS: &[(Kinds, &str)] = &[
        (REMOTE_READ, "list ls view status diff checks watch get check verify trace search"),
        (REMOTE_READ, "field-list item-list logs"),
        (REMOTE_READ.and(EDIT), "download clone"),
        (DESTROY, "delete delete-asset item-delete field-delete archive"),
    ];
    let group = words.subcommand();
    let verb = match (group, words.operand(0)) {
        ("repo", "deploy-key" | "autolink" | "gitignore" | "license") => words.operand(1),
        (_, verb) => verb,
    };
    let is_local = is_listed("alias config extension", group);
    match (group, verb) {
        (_, "") => READ,
        ("auth", "status") => REMOTE_READ,
        ("auth", "token" | "git-credential") => REVEAL,
        ("config", "get") if words.operand(1).contains("token") => REVEAL,
        (_, "list" | "ls" | "get" | "search") if is_local => REMOTE_READ,
        ("extension", "exec") => RUN,
        ("auth", _) => SYSTEM,
        _ if is_local => SYSTEM,
        // It may check out a branch, and so run the repository's hooks.
        ("pr" | "mr", "checkout" | "co") => REMOTE_READ | EDIT | RUN,
        ("pr" | "mr", "merge" | "accept") | ("workflow", "run") => RELEASE,
        ("release", "create" | "new" | "upload" | "edit") => RELEASE,
        ("label", "clone") => PUBLISH,
        ("repo", "set-default") => EDIT,
        ("repo", "sync") if words.has("--force") => PUBLISH | DESTROY,
        _ => look_up(verb, VERBS).unwrap_or(PUBLISH),
    }
}

fn api(words: &Words<'_>) -> Kinds {
    let endpoint = words.operand(0);
    let fields = || words.values("-f -F");
    let sends = fields().next().is_some() || words.has("--input");
    let method = words.value("-X").unwrap_or_else(|| if sends { "POST" } else { "GET" }.into());
    let is_query = |field: crate::value::Value| match field.known_start().strip_prefix("query=") {
        Some(query) => {
            !query.is_empty() && !query.starts_with('@') && !field.text.contains("mutation")
        }
        None => field.known_start().contains('='),
    };
    let own = match method.to_ascii_uppercase().as_str() {
        "GET" | "HEAD" => REMOTE_READ,
        "POST" if endpoint == "graphql" && !words.has("--input") && fields().all(is_query) => {
            REMOTE_READ
        }
        "DELETE" => PUBLISH | DESTROY,
        _ if endpoint.ends_with("/merge") || endpoint.contains("/releases") => RELEASE,
        _ => PUBLISH,
    };
    own | NETWORK.when(endpoint.contains("://"))
}
