//! Recognises the content of a file that is only sometimes a secret as harmless.
//!
//! Every test here errs towards "secret". A needless deny is lifted with one rule, and a key that a
//! model has read cannot be taken back.

use crate::secrecy::Secrecy;

const PUBLIC_PEM_LABELS: [&str; 11] = [
    "CERTIFICATE",
    "TRUSTED CERTIFICATE",
    "CERTIFICATE REQUEST",
    "NEW CERTIFICATE REQUEST",
    "X509 CRL",
    "PKCS7",
    "PUBLIC KEY",
    "RSA PUBLIC KEY",
    "PGP PUBLIC KEY BLOCK",
    "DH PARAMETERS",
    "EC PARAMETERS",
];
/// Parts of a name that say that its value is a credential.
const CREDENTIAL_WORDS: [&str; 17] = [
    "auth", "bearer", "cookie", "cred", "dsn", "jwt", "key", "licen", "otp", "pass", "private",
    "pw", "salt", "secret", "session", "token", "webhook",
];
/// What a line with no value may start with: direnv's commands and the shell's keywords.
const HARMLESS_COMMANDS: [&str; 28] = [
    "MANPATH_add",
    "PATH_add",
    "PATH_rm",
    "direnv_version",
    "do",
    "done",
    "dotenv",
    "dotenv_if_exists",
    "else",
    "env_vars_required",
    "eval",
    "fi",
    "has",
    "if",
    "layout",
    "load_prefix",
    "path_add",
    "source",
    "source_env",
    "source_env_if_exists",
    "source_up",
    "source_up_if_exists",
    "strict_env",
    "then",
    "unset",
    "use",
    "use_flake",
    "watch_file",
];

pub(super) fn has_private_key(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("private key") || text.contains("private-key")
}

pub(super) fn is_service_account(text: &str) -> bool {
    text.contains("\"private_key\"") && text.contains("PRIVATE KEY-----")
}

/// Whether `text` is certificates and public keys, with at most a description of them.
pub(super) fn is_public_pem(text: &str) -> bool {
    if has_private_key(text) {
        return false;
    }
    let (mut blocks, mut is_inside, mut has_description) = (0, false, false);
    for line in lines(text) {
        if let Some(label) = line.strip_prefix("-----BEGIN ") {
            if !PUBLIC_PEM_LABELS.contains(&label.trim_end_matches('-')) {
                return false;
            }
            (blocks, is_inside) = (blocks + 1, true);
        } else if line.starts_with("-----END ") {
            is_inside = false;
        } else if !is_inside && !is_ssh_public_key(line) {
            let lower = line.to_ascii_lowercase();
            let is_bare_value = !line.contains([' ', ':']) && words(line).any(is_opaque);
            if is_bare_value || lower.contains("password") || lower.contains("secret") {
                return false;
            }
            has_description = true;
        }
    }
    !is_inside && (blocks > 0 || !has_description)
}

/// Whether `text` is settings, none of which is or looks like a credential.
pub(super) fn has_no_credential(text: &str) -> bool {
    !has_private_key(text) && lines(text).all(is_plain_line)
}

/// Whether a tool's settings give no credential a value. Such a file is seldom a secret, so unlike
/// [`has_no_credential`] this passes the lines that it does not understand.
pub(crate) fn sets_no_credential(text: &str) -> bool {
    let has_login = |url: &str| {
        let host = url.split(['/', ' ', '"']).next().unwrap_or_default();
        host.rsplit_once('@')
            .is_some_and(|(login, _)| login.contains(':') || is_opaque_somewhere(login))
    };
    let is_credential = |line: &str| {
        let in_element = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        let Some((name, value)) = in_element.or_else(|| split_setting(line)) else { return false };
        let name = name.split_whitespace().next_back().unwrap_or_default();
        let value = value.split("</").next().unwrap_or_default();
        // Git's `signingkey` names a public key.
        !value.is_empty()
            && !is_reference(value)
            && !name.eq_ignore_ascii_case("signingkey")
            && Secrecy::of(name).is_some_and(|secrecy| secrecy.holds_for(value))
    };
    !has_private_key(text)
        && !text.to_ascii_lowercase().contains("authorization:")
        && !lines(text).any(|line| is_credential(line) || line.split("://").skip(1).any(has_login))
}

fn is_opaque_somewhere(text: &str) -> bool {
    words(text).any(is_opaque)
}

/// Whether a file that is meant for credentials has none in the clear: each value is empty, says
/// where to find the real one, or is encrypted.
pub(super) fn has_only_references(text: &str) -> bool {
    let starts_a_line = |start: &str| text.lines().any(|line| line.starts_with(start));
    if text.starts_with("$ANSIBLE_VAULT;") {
        return true;
    }
    // A workflow, or a manifest that fetches secrets, may carry the name and no more.
    if starts_a_line("jobs:") || starts_a_line("kind: ExternalSecret") {
        return !has_private_key(text) && !lines(text).any(has_credential_shape);
    }
    // SOPS ends a file with how it was encrypted.
    let values = text.split_once("\nsops:").map_or(text, |(values, _)| values);
    lines(values).all(|line| match split_setting(line) {
        _ if is_comment(line) => is_plain_line(line),
        Some((_, value)) => matches!(value, "" | "{" | "[") || is_reference(value),
        None => is_structure(line),
    })
}

fn is_plain_line(line: &str) -> bool {
    if has_credential_shape(line) {
        return false;
    }
    match split_setting(line) {
        Some((_, value)) if is_reference(value) => true,
        Some(_) => !names_credential(line),
        None => {
            let command = line.split([' ', ';']).next().unwrap_or_default();
            is_comment(line)
                || is_structure(line)
                || HARMLESS_COMMANDS.contains(&command)
                // An item of a list, or an element of XML.
                || line.starts_with(['"', '-', '<']) && !names_credential(line)
        }
    }
}

/// A setting's name and value, without the value's quotes.
fn split_setting(line: &str) -> Option<(&str, &str)> {
    let separators = [line.find('='), line.find(": "), line.find("\":").map(|at| at + 1)];
    let at = separators.into_iter().flatten().min().or(line.strip_suffix(':').map(str::len))?;
    let (name, rest) = line.split_at_checked(at)?;
    let value = rest.get(1..)?.trim().trim_end_matches(',');
    let unquoted = value.trim_matches(['"', '\'']);
    Some((name, if unquoted.is_empty() && !value.is_empty() { "null" } else { unquoted }))
}

/// Whether the whole of `value` stands for a value that is kept elsewhere, or for none.
pub(crate) fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        !name.is_empty()
            && name.bytes().all(|it| it.is_ascii_uppercase() || b"_0123456789".contains(&it))
    };
    let between = |start, end| {
        let inside = value.strip_prefix(start)?.strip_suffix(end)?;
        (!inside.contains(end)).then_some(inside)
    };
    matches!(value, "true" | "false" | "null")
        || value.strip_prefix('$').is_some_and(is_variable)
        || between("${", "}").is_some_and(is_variable)
        || between("$(", ")").is_some_and(|command| !command.starts_with("echo"))
        || between("<%=", "%>").is_some_and(|code| !code.contains(['|', '{', ',']))
        || between("{{", "}}").is_some_and(|code| !code.contains('|'))
        || between("ENC[", "]").is_some()
}

fn names_credential(line: &str) -> bool {
    let line = line.to_ascii_lowercase().replace("author", "");
    CREDENTIAL_WORDS.iter().any(|word| line.contains(word))
}

/// Whether `line` has a random-looking word, or a URL with a login or a query.
fn has_credential_shape(line: &str) -> bool {
    let has_login_or_query = |url: &str| {
        let url = url.split(char::is_whitespace).next().unwrap_or_default();
        url.contains('?') || url.split('/').next().is_some_and(|host| host.contains('@'))
    };
    words(line).any(is_opaque) || line.split("://").skip(1).any(has_login_or_query)
}

/// Whether `word` is too long, or switches between letters and digits too often, to be a name.
pub(crate) fn is_opaque(word: &str) -> bool {
    let pairs = word.bytes().zip(word.bytes().skip(1));
    let switches = pairs.filter(|(one, next)| one.is_ascii_digit() != next.is_ascii_digit());
    word.len() >= 20 || word.len() >= 8 && switches.count() >= 2
}

fn is_ssh_public_key(line: &str) -> bool {
    ["ssh-rsa AAAA", "ssh-ed25519 AAAA", "ecdsa-sha2-"].iter().any(|it| line.starts_with(it))
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', ';']) || line.starts_with("// ")
}

/// Brackets, the start of a YAML document, or the heading of a section.
fn is_structure(line: &str) -> bool {
    line.chars().all(|it| "{}[](),-".contains(it))
        || line.starts_with('[') && line.ends_with(']') && !line.contains(['"', '\''])
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    lines.map(str::trim).filter(|line| !line.is_empty())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_ascii_alphanumeric())
}
