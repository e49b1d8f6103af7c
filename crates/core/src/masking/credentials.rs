//! Picks the credentials out of a file that holds secrets.
//!
//! Such a file has many other values, and masking `localhost` or a region's name would garble
//! ordinary output. So a value counts if its name says so, or in an environment file if it looks
//! random. One reader serves all formats, since nearly all are lines of a name and a value.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::matcher::SHORTEST;
use crate::guard::{is_opaque, is_reference};
use crate::programs::is_listed;
use crate::secrecy::{Secrecy, describes, is_secret_variable, words};

const LONGEST: usize = 16 << 10;
/// As long as `elasticsearch`.
const LONGEST_PLAIN_WORD: usize = 13;
/// Every unencrypted OpenSSH key starts so.
const COMMON_KEY_START: &str = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";

/// Each credential that has been found, with its name.
#[derive(Default)]
pub(super) struct Credentials(pub Vec<(String, String)>);

impl Credentials {
    /// Those in the `text` of the file called `name`.
    pub(super) fn in_file(name: &str, text: &str) -> Self {
        let mut found = Self::default();
        found.add_private_keys(text);
        match serde_json::from_str(text) {
            Ok(json @ (Value::Object(_) | Value::Array(_))) => found.add_json("", &json),
            _ => found.add_lines(&name.to_ascii_lowercase(), text),
        }
        found
    }

    /// Those in git's settings: in the URL of a remote, or in a header that is sent to one.
    pub(super) fn in_git_config(text: &str) -> Self {
        let mut found = Self::default();
        for line in text.lines() {
            found.add_urls("", line);
            if line.to_ascii_lowercase().contains("authorization:") {
                found.add_opaque_words("a token", line);
            }
        }
        found
    }

    pub(super) fn in_variable(name: &str, value: &str) -> Self {
        let mut found = Self::default();
        if value.len() >= SHORTEST && (value.contains("://") || is_secret_variable(name, value)) {
            found.add_private_keys(value);
            found.add_setting(name, value, false);
        }
        found
    }

    fn add(&mut self, name: &str, value: &str) {
        // Output is filtered line by line.
        for line in value.lines().map(str::trim).filter(|line| could_be_secret(line)) {
            self.0.push((name.to_owned(), line.to_owned()));
        }
    }

    fn add_private_keys(&mut self, text: &str) {
        for block in text.split("-----BEGIN ").skip(1) {
            let Some((label, rest)) = block.split_once("-----") else { continue };
            if !label.contains("PRIVATE KEY") {
                continue;
            }
            let body = rest.split("-----").next().unwrap_or_default().replace("\\n", "\n");
            for line in body.split(|it| !is_base64(it)) {
                if line.len() >= 2 * SHORTEST && !line.starts_with(COMMON_KEY_START) {
                    self.add("a private key", line);
                }
            }
        }
    }

    fn add_json(&mut self, name: &str, json: &Value) {
        match json {
            Value::String(value) => self.add_setting(name, value, false),
            Value::Array(items) => items.iter().for_each(|item| self.add_json(name, item)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    // As in Terraform's `"db_password": {"value": …}`.
                    self.add_json(if key == "value" { name } else { key }, value);
                }
            }
            _ => {}
        }
    }

    fn add_lines(&mut self, file: &str, text: &str) {
        let is_environment = ["env", "vars", "secret"].iter().any(|it| file.contains(it));
        let is_one_line = !text.trim().contains('\n');
        let (mut is_in_block, mut open_name) = (false, "a secret");
        for line in text.split(['\n', '\r']).map(str::trim) {
            if line.contains("-----BEGIN ") || is_in_block {
                is_in_block = !line.contains("-----END ");
                continue;
            }
            // A key that is commented out often still works.
            let line = line.trim_start_matches(['#', ';', ' ']).trim_start_matches("- ");
            let bare = line.trim_matches(['"', '\'', ',']);
            if file.contains("pgpass") {
                let password = line.splitn(5, ':').nth(4).unwrap_or_default();
                self.add("a password", &password.replace("\\:", ":"));
            } else if file.contains("netrc") || file == ".authinfo" {
                let mut rest = line.split_whitespace().skip_while(|word| *word != "password");
                self.add("a password", rest.nth(1).unwrap_or_default().trim_matches('"'));
            } else if !bare.trim_end_matches('=').contains([' ', '=', ':', '<']) {
                if is_one_line || looks_random(bare) {
                    self.add(open_name, bare);
                }
            } else if let Some((name, value)) = split_setting(line) {
                for value in readings(value) {
                    self.add_setting(name, &value, is_environment);
                }
                // Its value may go on in the lines below.
                open_name = if Secrecy::of(name).is_some() { name } else { "a secret" };
            } else {
                self.add_urls("", line);
            }
        }
    }

    fn add_setting(&mut self, name: &str, value: &str, is_environment: bool) {
        if value.contains("-----BEGIN ") {
            return;
        }
        if value.contains("://") {
            return self.add_urls(name, value);
        }
        // Go's driver for MySQL has no scheme: `user:password@tcp(host)/name`.
        if let Some((login, _)) = value.rsplit_once("@tcp(").or(value.rsplit_once("@unix(")) {
            return self.add(name, login.split_once(':').unwrap_or_default().1);
        }
        if is_credential(name, value, is_environment) {
            self.add(name, value);
            if value.contains([' ', ',']) {
                self.add_opaque_words(name, value);
            }
        }
        // A connection string, or JSON, has settings of its own.
        if let Ok(json @ Value::Object(_)) = serde_json::from_str(value) {
            self.add_json(name, &json);
        } else if value.contains([';', ' ']) {
            for (inner, value) in value.split([';', ' ']).filter_map(|it| it.split_once('=')) {
                if is_credential(inner, value, false) {
                    self.add(name, value);
                }
            }
        }
    }

    /// Only the login and the secret parts of a URL count, so that its host can still be shown.
    fn add_urls(&mut self, name: &str, text: &str) {
        let shown = if name.is_empty() { "a password" } else { name };
        let has_secret_path = words(name).iter().any(|it| it.contains("hook") || it == "secret");
        for rest in text.split("://").skip(1) {
            let url = rest.split([' ', '\t', '"', '\'', '\n']).next().unwrap_or_default();
            let (address, query) = url.split_once('?').unwrap_or((url, ""));
            let (login, place) = address.rsplit_once('@').unwrap_or(("", address));
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let mut secrets = Vec::new();
            // With a slash in it, the `@` belongs to the path, as in `host:80/@scope`.
            let is_port = password.split('/').next().is_some_and(|it| it.parse::<u16>().is_ok());
            if !(user.contains('/') || is_port && password.contains('/')) {
                secrets.extend([password].into_iter().filter(|it| *it != "x-oauth-basic"));
                secrets.extend([user].into_iter().filter(|it| looks_random(it)));
            }
            if has_secret_path {
                secrets.extend(place.split('/').skip(1).filter(|it| looks_random(it)));
            }
            for (key, value) in query.split('&').filter_map(|it| it.split_once('=')) {
                if Secrecy::of_parameter(key).is_some_and(|it| it.holds_for(value)) {
                    secrets.push(value);
                }
            }
            for secret in secrets {
                self.add(shown, secret);
                self.add(shown, &percent_decode_str(secret).decode_utf8_lossy());
            }
        }
    }

    fn add_opaque_words(&mut self, name: &str, text: &str) {
        for word in text.split([' ', ',', '"']).filter(|word| looks_random(word)) {
            self.add(name, word);
        }
    }
}

/// Whether the setting `name` gives a credential, if it stands in a file of secrets.
pub(super) fn is_credential(name: &str, value: &str, is_environment: bool) -> bool {
    could_be_secret(value)
        && match Secrecy::of(name) {
            // `AUTH_TOKEN_HEADER` may hold a header's name, or its value.
            Some(Secrecy::Likely) if is_detail(name) => {
                value.len() > LONGEST_PLAIN_WORD && looks_random(value) || value.contains(' ')
            }
            Some(Secrecy::Certain | Secrecy::Likely) => true,
            Some(_) => looks_random(value) && !describes(name),
            None => is_environment && looks_random(value) && !describes(name),
        }
}

/// Whether `name` is that of a setting about how a secret is used, as `PASSWORD_HASHER` is.
fn is_detail(name: &str) -> bool {
    const DETAILS: &str = "alg algorithm audience backend class digest encoder hasher header issuer \
        pattern prefix regex scheme separator strategy suffix";
    words(name).last().is_some_and(|last| is_listed(DETAILS, last))
}

fn could_be_secret(value: &str) -> bool {
    // Base64 can start with a slash too.
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
        && (value.contains('.') || !looks_random(value));
    value.chars().count() >= SHORTEST
        && value.len() <= LONGEST
        && !is_plain_word(value)
        && !is_reference(value)
        && !is_path
}

/// Whether it could be a word of a language, such as `postgres` or `changeme`.
fn is_plain_word(value: &str) -> bool {
    let is_vowel = |letter: char| "aeiouyAEIOUY".contains(letter);
    let is_in_one_case = value.bytes().skip(1).all(|it| it.is_ascii_lowercase())
        || value.bytes().all(|it| it.is_ascii_uppercase());
    value.len() <= LONGEST_PLAIN_WORD
        && is_in_one_case
        && value.starts_with(|first: char| first.is_ascii_alphabetic())
        && value.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

fn looks_random(value: &str) -> bool {
    let is_switch = |pair: &[u8]| {
        pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
    };
    value.split(|it: char| !it.is_ascii_alphanumeric()).any(is_opaque)
        || value.as_bytes().windows(2).filter(|pair| is_switch(pair)).count() >= 3
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || "+/=".contains(character)
}

/// The name and the value in `export A=b`, `a: b`, `"a": "b",` or `<a>b</a>`.
pub(super) fn split_setting(line: &str) -> Option<(&str, &str)> {
    if let Some((name, rest)) = line.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        return Some((name, rest.split("</").next()?));
    }
    let separators = [line.find('='), line.find(": "), line.find("\":").map(|at| at + 1)];
    let (name, rest) = line.split_at_checked(separators.into_iter().flatten().min()?)?;
    if name.contains("://") {
        return None;
    }
    let name = name.split_whitespace().next_back()?.trim_matches(['"', '\'']);
    // As in npm's `//host/:_authToken`.
    Some((name.rsplit(':').next()?, rest.get(1..)?.trim()))
}

/// What a value that is `written` so may be, since tools differ on escapes and comments.
pub(super) fn readings(written: &str) -> Vec<String> {
    let Some(quote) = written.chars().next().filter(|it| "\"'`".contains(*it)) else {
        let value = written.split(" #").next().unwrap_or_default().trim_end();
        let before_hash = value.split('#').next().unwrap_or_default();
        // An editor may have turned the quotes into typographic ones.
        let bare = value.trim_end_matches([',', ';']).trim_matches(['“', '”', '‘', '’']);
        let mut each = vec![bare.to_owned(), before_hash.to_owned()];
        each.dedup();
        return each;
    };
    let (mut raw, mut unescaped) = (String::new(), String::new());
    let mut characters = written.chars().skip(1);
    while let Some(character) = characters.next().filter(|it| *it != quote) {
        raw.push(character);
        match character {
            '\\' if quote == '"' => {
                let escaped = characters.next();
                raw.extend(escaped);
                unescaped.extend(escaped.map(|it| if it == 'n' { '\n' } else { it }));
            }
            _ => unescaped.push(character),
        }
    }
    if raw == unescaped { vec![raw] } else { vec![unescaped, raw] }
}
