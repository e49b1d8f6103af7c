//! The files that hold secrets. Each pattern is written as a policy would write it.

use Kind::*;

/// One row of the table.
#[derive(Debug)]
pub(super) struct Secret {
    pub pattern: &'static str,
    pub kind: Kind,
    /// The pattern without a leading `~/` or `*/`, and without a trailing `/*`.
    pub stem: &'static str,
}

/// What a row stands for, which decides when a file that matches it is no secret after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Never, unless its name says that it is a template.
    Always,
    /// `.env` and its kin: not source code, nor a virtual environment.
    Environment,
    /// A file right inside a folder named `.env`, unless that is a virtual environment.
    EnvironmentFolder,
    /// Not a public key, a test fixture, or part of an installed package or of a trust store.
    Key,
    /// A name that people give SSH keys, and programs too: as a key, and not if it holds none.
    NamedKey,
    /// As a key, and not if it holds only certificates and public keys.
    KeyOrCertificate,
    /// A name that a cloud's key is downloaded under, and other files have too: only if it holds one.
    CloudKey,
    /// Settings that may include a credential: not if the file has none.
    Settings,
    /// A file that is meant for credentials: not if it only says where to find them.
    Credentials,
    /// Not SSH's settings, known hosts or public keys.
    Ssh,
    /// Not AWS's `config`, if it holds no credential.
    Aws,
}

/// Tried on the file's name, in any letter case. They are written in lower case.
pub(super) const NAMES: &[Secret] = &[
    // Variables for a program's environment.
    row("*.env", Environment),
    row("*.env.*", Environment),
    row("*/.env-*", Environment),
    row("*/.env_*", Environment),
    row("*/.dev.vars", Environment),
    row("*/.dev.vars.*", Environment),
    row("*/.secrets", Environment),
    row("*/.envrc", Settings),
    row("*/.envrc.*", Settings),
    row("*/.flaskenv", Settings),
    // Private keys and keystores.
    row("*/id_rsa*", Key),
    row("*/id_dsa*", Key),
    row("*/id_ecdsa*", Key),
    row("*/id_ed25519*", Key),
    row("*/ssh_host_*_key", Key),
    row("*_rsa", NamedKey),
    row("*_dsa", NamedKey),
    row("*_ecdsa", NamedKey),
    row("*_ed25519", NamedKey),
    row("*.keypair", Key),
    row("*.ovpn", Key),
    row("*.kdb", Key),
    row("*.ppk", Key),
    row("*.p8", Key),
    row("*.p12", Key),
    row("*.pfx", Key),
    row("*.pkcs12", Key),
    row("*.jks", Key),
    row("*.jceks", Key),
    row("*.bks", Key),
    row("*.keystore", Key),
    row("*.keytab", Key),
    row("*.kdbx", Key),
    row("*.keychain", Key),
    row("*.keychain-db", Key),
    row("*/secring.gpg", Key),
    row("*.pem", KeyOrCertificate),
    row("*.key", KeyOrCertificate),
    // Logins and tokens.
    row("*/.netrc", Always),
    row("*/_netrc", Always),
    row("*/.git-credentials", Always),
    row("*/.pgpass", Always),
    row("*/pgpass.conf", Always),
    row("*/.mylogin.cnf", Always),
    row("*/.htpasswd", Always),
    row("*/.pypirc", Always),
    row("*/.s3cfg", Always),
    row("*/.boto", Always),
    row("*/.vault-token", Always),
    row("*/.vault_pass*", Always),
    row("*/.vault-pass*", Always),
    row("*/.dockercfg", Always),
    row("*/.authinfo", Always),
    row("*/.credentials.json", Always),
    row("*/credentials.tfrc.json", Always),
    row("*/application_default_credentials.json", Always),
    row("*/client_secret*.json", Always),
    row("*-firebase-adminsdk-*.json", Always),
    row("*/.npmrc", Settings),
    row("*/.my.cnf", Settings),
    row("*/.terraformrc", Settings),
    row("*/.sentryclirc", Settings),
    row("*/kubeconfig", Settings),
    row("*.kubeconfig", Settings),
    row("*/secrets.yml", Credentials),
    row("*/secrets.yaml", Credentials),
    row("*/secrets.json", Credentials),
    row("*/secrets.toml", Credentials),
    row("*/credentials.json", Credentials),
    row("*/service-account.json", Credentials),
    row("*/service_account.json", Credentials),
    row("*/serviceaccountkey.json", Credentials),
    row("*-????????????.json", CloudKey),
    row("*key.json", CloudKey),
    // Terraform's state holds every password that it has set.
    row("*.tfstate", Always),
    row("*.tfstate.*", Always),
    row("*.tfvars", Settings),
    row("*.tfvars.json", Settings),
];

/// Files and folders below any folder. Each starts with a hidden folder.
pub(super) const PLACES: &[Secret] = &[
    row("*/.ssh/*", Ssh),
    row("*/.gnupg/*", Always),
    row("*/.aws/credentials", Always),
    row("*/.kube/config", Always),
    row("*/.docker/config.json", Always),
    row("*/.env/*", EnvironmentFolder),
    row("*/.env.d/*", Environment),
    row("*/.envs/.local/*", Always),
    row("*/.envs/.production/*", Always),
];

/// Files and folders in the home folder. One that is a symlink is guarded where it leads, too.
pub(super) const HOME_PLACES: &[Secret] = &[
    row("~/.ssh/*", Ssh),
    row("~/.gnupg/*", Always),
    row("~/.password-store/*", Always),
    row("~/.local/share/keyrings/*", Always),
    row("~/Library/Keychains/*", Always),
    row("~/.config/sops/age/*", Always),
    row("~/.config/op/*", Always),
    // These are secrets under any folder, and stand here so that a symlink in their place is
    // followed.
    row("~/.netrc", Always),
    row("~/.git-credentials", Always),
    row("~/.pgpass", Always),
    row("~/.pypirc", Always),
    row("~/.npmrc", Settings),
    // Clouds and clusters.
    row("~/.aws/*", Aws),
    row("~/.aws/credentials", Always),
    row("~/.azure/*", Always),
    row("~/.config/gcloud/*", Always),
    row("~/.gcp/*", Always),
    row("~/.kube/config", Always),
    row("~/.docker/config.json", Always),
    row("~/.config/containers/auth.json", Always),
    row("~/.oci/*", Always),
    row("~/.config/doctl/*", Always),
    row("~/.config/hcloud/*", Always),
    row("~/.config/rclone/rclone.conf", Always),
    row("~/.pulumi/credentials.json", Always),
    row("~/.fly/config.yml", Always),
    row("~/.config/netlify/config.json", Always),
    row("~/.local/share/com.vercel.cli/auth.json", Always),
    row("~/.config/.wrangler/config/*", Always),
    row("~/.config/configstore/firebase-tools.json", Always),
    row("~/.config/stripe/config.toml", Always),
    row("~/.databrickscfg", Always),
    // Code hosts and package registries.
    row("~/.config/git/credentials", Always),
    row("~/.config/gh/hosts.yml", Always),
    row("~/.config/glab-cli/config.yml", Always),
    row("~/.config/hub", Always),
    row("~/.cargo/credentials", Always),
    row("~/.cargo/credentials.toml", Always),
    row("~/.gem/credentials", Always),
    row("~/.composer/auth.json", Always),
    row("~/.config/composer/auth.json", Always),
    row("~/.config/pypoetry/auth.toml", Always),
    row("~/.m2/settings-security.xml", Always),
    row("~/.cache/huggingface/token", Always),
    row("~/.cache/huggingface/stored_tokens", Always),
    row("~/.kaggle/kaggle.json", Always),
    row("~/.m2/settings.xml", Settings),
    row("~/.gradle/gradle.properties", Settings),
    row("~/.yarnrc.yml", Settings),
    // Coding agents.
    row("~/.pi/agent/auth.json", Always),
    row("~/.pi/agent/mcp-auth.json", Always),
    row("~/.claude/.credentials.json", Always),
    row("~/.codex/auth.json", Always),
    row("~/.gemini/oauth_creds.json", Always),
    row("~/.gemini/mcp-oauth-tokens.json", Always),
    row("~/.qwen/oauth_creds.json", Always),
    row("~/.qwen/mcp-oauth-tokens.json", Always),
    row("~/.qwen/mcp-oauth-tokens-v2.json", Always),
    row("~/.qwen/settings.json", Settings),
    row("~/.copilot/config.json", Always),
    row("~/.copilot/mcp-oauth-config/*", Always),
    row("~/.local/share/opencode/auth.json", Always),
    row("~/.local/share/opencode/mcp-auth.json", Always),
    row("~/.config/github-copilot/*", Always),
];

pub(super) fn rows() -> impl Iterator<Item = &'static Secret> {
    NAMES.iter().chain(PLACES).chain(HOME_PLACES)
}

const fn row(pattern: &'static str, kind: Kind) -> Secret {
    let mut stem = pattern;
    if let [b'~' | b'*', b'/', ..] = stem.as_bytes() {
        stem = stem.split_at(2).1;
    }
    if let [.., b'/', b'*'] = stem.as_bytes() {
        stem = stem.split_at(stem.len() - 2).0;
    }
    Secret { pattern, kind, stem }
}
