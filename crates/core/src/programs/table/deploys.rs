//! Tools that deploy, and that manage infrastructure.

use super::terms::*;

const TERRAFORM_STEP: Program = GUESSES.written(Syntax::SingleDash).and(&[
    (Takes(Credential), "-var-file -backend-config -state"),
    (Takes(Text), "-var -target -replace"),
    (Takes(Output), "-out -generate-config-out"),
]);

const TERRAFORM: Program = TELLS
    .that(HelpsAnywhere)
    .written(Syntax::SingleDash)
    .with(&[(Flag, "-v|-version -h|-help"), (Attached(Folder), "-chdir"), (Harmless, "-chdir")])
    .then(table! {
        "plan" | "validate" | "graph" | "modules" | "version" => TERRAFORM_STEP.is(CLOUD_READ),
        // As JSON or alone, a sensitive value is printed in the clear.
        "show" => TERRAFORM_STEP.is(CLOUD_READ).with(&[(Adds(REVEAL), "-json")]),
        "output" => TERRAFORM_STEP.is(CLOUD_READ).with(&[(Adds(REVEAL), "-json -raw")]),
        "providers" => TERRAFORM_STEP
            .by(|words| match words.operand(0) {
                "lock" | "mirror" => INSTALL,
                _ => CLOUD_READ,
            }),
        "fmt" =>
            TERRAFORM_STEP.is(EDIT).with(&[(Flag, "-recursive -diff"), (Only(READ), "-check")]),
        "init" | "get" => TERRAFORM_STEP.is(INSTALL),
        "apply" => TERRAFORM_STEP.is(RELEASE).with(&[(Adds(DESTROY), "-destroy")]),
        "import" | "taint" | "untaint" | "refresh" | "test" | "force-unlock" =>
            TERRAFORM_STEP.is(PUBLISH),
        "destroy" => TERRAFORM_STEP.is(DESTROY),
        "state" | "workspace" => TERRAFORM_STEP.granted(NextWord).by(|words| {
            const VERBS: &[(Kinds, &str)] = &[
                (CLOUD_READ, "list show"),
                (EDIT, "select"),
                (REVEAL, "pull"),
                (DESTROY, "rm push delete"),
            ];
            look_up(words.operand(0), VERBS).unwrap_or(PUBLISH)
        }),
        "run-all" => TERRAFORM_STEP.by(by_verb),
    });

/// A tool whose commands are a verb, or a noun and a verb. Most of them run the project's code.
const BY_VERB: Program = GUESSES.by(by_verb).granted(NextWord).with(&[(Only(RUN), "--dry-run")]);

pub(super) const TABLE: &Table = table! {
    "terraform" | "tofu" | "terragrunt" => TERRAFORM,
    "pulumi" => BY_VERB.with(&[(Adds(REVEAL), "--show-secrets")]),
    "cdk" | "cdktf" | "sam" | "serverless" | "sls" | "sst" | "wrangler" | "netlify" | "ntl" | "fly"
    | "flyctl" | "firebase" | "heroku" | "railway" | "amplify" | "eb" | "kamal" | "cap" | "eas"
    | "skaffold" | "helmfile" | "flux" | "convex" => BY_VERB,
    // With no command, it deploys.
    "vercel" | "vc" | "surge" => BY_VERB.by(|words| {
        if words.count() == 0 || words.has("--prod") { RELEASE } else { by_verb(words) }
    }),
    "packer" => GUESSES.granted(NextWord)
        .by(|words| if words.operand(0) == "build" { RELEASE } else { RUN }),
    "ansible" | "ansible-playbook" => does(NETWORK.and(RELEASE)).with(&[
        (Takes(Credential), "--vault-password-file --private-key|--key-file"),
        (Only(RUN), "-C|--check --syntax-check --list-hosts --list-tasks --list-tags"),
    ]),
};

fn by_verb(words: &Words<'_>) -> Kinds {
    const VERBS: &[(Kinds, &str)] = &[
        (DESTROY, "destroy delete remove rm purge reset uninstall"),
        (
            RELEASE,
            "deploy up apply publish release promote rollback redeploy bootstrap submit sync",
        ),
        (PUBLISH, "create put set unset add update restart scale upload"),
        (REVEAL, "token"),
        (CLOUD_READ, "whoami status logs tail"),
    ];
    // Heroku and Firebase write `apps:destroy`.
    let mut verbs = words.operands().take(3).flat_map(|it| it.text.split(':'));
    let is_query = |verb| is_listed("list ls", verb) && !is_listed("cdk cdktf", words.program());
    verbs
        .find_map(|verb| if is_query(verb) { Some(CLOUD_READ) } else { look_up(verb, VERBS) })
        .unwrap_or(RUN)
}
