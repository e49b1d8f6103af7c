//! Which names are those of a secret: of a variable, an option or a key.

/// A word that ends so names a secret, as does a pair of words that joins to one of these.
#[rustfmt::skip]
const SECRETS: &[&str] = &[
    "accesskey", "accountkey", "amzsignature", "apikey", "apikeys", "authorization", "cookie",
    "credential", "credentials", "encryptionkey", "googsignature", "keybase", "keypass",
    "licensekey", "masterkey", "mnemonic", "passcode", "passphrase", "passwd", "password",
    "passwords", "privatekey", "requirepass", "secret", "secretkey", "secretstring", "signingkey",
    "sshpass", "storepass", "subscriptionkey", "token", "webhookurl",
];
/// These name a secret in `DB_PASS`, but not in `sort --key 2`.
const SOMETIMES_SECRETS: &[&str] =
    &["auth", "creds", "jwt", "key", "pass", "pat", "pw", "pwd", "secrets"];
/// These name one as a parameter of a URL.
const PARAMETERS: &[&str] = &["appid", "code", "session", "sessionid", "sid", "sig", "signature"];
/// A name that ends so says something about a secret, as `TOKEN_FILE` does.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "arn", "budget", "cmd", "command", "count", "days", "dir", "enabled", "endpoint", "env",
    "expiry", "fd", "field", "file", "format", "helper", "host", "id", "ids", "index", "len",
    "length", "limit", "method", "minutes", "mode", "name", "path", "policy", "port", "provider",
    "seconds", "size", "sock", "stdin", "store", "timeout", "ttl", "type", "uri", "url", "usage",
    "user",
];
/// A name that starts so is a switch or a limit.
const SWITCHES: &[&str] = &["ask", "has", "is", "max", "no", "skip", "use", "with"];
const LONGEST_NAME: usize = 100;

/// How sure it is that a name's value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Secrecy {
    /// Only if the value looks random: `key`, `auth_header`.
    Possible,
    /// Unless the value is a switch, a small number or a path: `API_KEY_PROD`, `pass`.
    Likely,
    /// `password`, `DB_PASS`.
    Certain,
}

impl Secrecy {
    /// That of `name`, if it could be a secret's at all.
    pub fn of(name: &str) -> Option<Self> {
        // `spring.datasource.password` names a secret, and `token.rs` a file.
        let name = name.rsplit('.').next().unwrap_or(name);
        let words = words(name.get(name.len().saturating_sub(LONGEST_NAME)..).unwrap_or(name));
        let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
        if SWITCHES.contains(&words.first()?.as_str()) {
            return None;
        }
        let (mut joined, mut found) = (String::new(), None);
        for (index, word) in words.iter().enumerate() {
            joined += word;
            let is_last = index + 1 == words.len();
            let secrecy = if SECRETS.iter().any(|secret| joined.ends_with(secret)) {
                if is_last { Self::Certain } else { Self::Likely }
            } else if !SOMETIMES_SECRETS.contains(&word.as_str()) {
                continue;
            } else if is_variable && index > 0 {
                if is_last { Self::Certain } else { Self::Likely }
            } else if is_last && word.starts_with('p') && word != "pat" {
                Self::Likely
            } else {
                Self::Possible
            };
            found = found.max(Some(secrecy));
        }
        let is_property = PROPERTIES.contains(&words.last()?.as_str());
        if is_property && found != Some(Self::Certain) { None } else { found }
    }

    /// As [`of`](Self::of), for the name of a URL's parameter.
    pub fn of_parameter(name: &str) -> Option<Self> {
        let is_in = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        if is_in(SOMETIMES_SECRETS) {
            Some(Self::Certain)
        } else if is_in(PARAMETERS) {
            Some(Self::Likely)
        } else {
            Self::of(name)
        }
    }

    /// Whether `value` is a secret, under a name of this secrecy.
    pub fn holds_for(self, value: &str) -> bool {
        let is_switch = ["true", "false", "none", "null", "nil", "undefined"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(value));
        let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
        let is_small_number = value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit());
        match self {
            Self::Certain => !is_switch,
            Self::Likely => value.len() > 2 && !is_switch && !is_path && !is_small_number,
            Self::Possible => value.len() >= 12 && is_random(value) && !value.contains([' ', '/']),
        }
    }
}

/// Whether the variable `name`, which holds `value`, is a secret.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    // Git numbers the names of settings so, and fails without them.
    !value.is_empty()
        && !name.starts_with("GIT_CONFIG_KEY_")
        && Secrecy::of(name).is_some_and(|secrecy| secrecy.holds_for(value))
}

/// Whether the setting `name` describes something or is meant to be seen, as `BUCKET_NAME`,
/// `GIT_COMMIT` and `PUBLIC_KEY` are, however random its value looks.
pub(crate) fn describes(name: &str) -> bool {
    #[rustfmt::skip]
    const DESCRIPTIONS: &[&str] = &[
        "address", "branch", "bucket", "commit", "database", "date", "db", "domain", "email", "image",
        "model", "project", "region", "sha", "tag", "username", "version", "zone",
    ];
    let words = words(name);
    words.last().is_some_and(|it| PROPERTIES.contains(&&**it) || DESCRIPTIONS.contains(&&**it))
        || words.iter().any(|word| word == "public" || word == "publishable")
}

/// The words of `API_KEY`, `api-key` or `apiKey2`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_alphabetic() {
            let starts_word = !previous.is_ascii_alphabetic()
                || previous.is_ascii_lowercase() && letter.is_ascii_uppercase();
            match words.last_mut() {
                Some(word) if !starts_word => word.push(letter.to_ascii_lowercase()),
                _ => words.push(letter.to_ascii_lowercase().into()),
            }
        }
        previous = letter;
    }
    words
}

/// Whether `text` mixes its characters as generated text does.
pub fn is_random(text: &str) -> bool {
    let has = |is_kind: fn(&u8) -> bool| text.as_bytes().iter().any(is_kind);
    (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
        && !text.contains('.')
}

/// Whether a variable of this name is likely to hold a credential.
pub fn is_secret_name(name: &str) -> bool {
    /// Such an address holds a password as often as not.
    const ADDRESSES: [&str; 8] = [
        "DATABASE_URL",
        "DB_URL",
        "POSTGRES_URL",
        "REDIS_URL",
        "MONGODB_URI",
        "MONGO_URI",
        "_DSN",
        "CONNECTION_STRING",
    ];
    name.len() > 2 && name != "PWD" && Secrecy::of(name) >= Some(Secrecy::Likely)
        || ADDRESSES.iter().any(|ending| name.ends_with(ending))
}
