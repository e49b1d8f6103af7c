//! Finds the secrets in a text by their name, their place or their shape, in one pass.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

const MASK: &str = "[masked]";
/// A name that ends so holds a secret. Letter case, `-` and `_` do not count.
const SECRET_ENDINGS: &str = "token secret password passwd passphrase apikey accesskey secretkey privatekey masterkey \
    signingkey encryptionkey licensekey accountkey keybase credential credentials authorization cookie amzsignature";
/// These are secret names only as a last word of their own, as in `DB_PASS`.
const SECRET_LAST_WORDS: [&str; 5] = ["pass", "pwd", "key", "auth", "pat"];
const TOKEN_PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- \
    xoxb- xoxp- xoxs- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ dop_v1_ gsk_ xai- SG. hvs. eyJ";
/// Programs and their option whose value is a password. All but the first take it attached too.
const PASSWORD_OPTIONS: [(&str, &str); 7] = [
    ("login", "-p"),
    ("sshpass", "-p"),
    ("redis-cli", "-a"),
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("mysqladmin", "-p"),
    ("mariadb", "-p"),
];
const MOST_REMEMBERED: usize = 16;

/// Masks the texts of one record. A secret that it has seen is masked in later texts too, wherever
/// it stands.
#[derive(Default)]
pub(super) struct Masker {
    seen: Vec<String>,
}

impl Masker {
    /// `text` itself, borrowed, if it holds no secret.
    pub(super) fn mask<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        // Without its quotes, only the first word of a secret would be found again. One of a single
        // word waits, since it may be part of the name that announces another.
        let text = self.mask_seen(Cow::Borrowed(text), |secret| !secret.bytes().all(is_word));
        let secrets = find_secrets(text.as_bytes());
        if secrets.is_empty() {
            return self.mask_seen(text, |_| true);
        }
        let (mut shown, mut from) = (String::new(), 0);
        for secret in secrets {
            shown.extend([text.get(from..secret.start).unwrap_or_default(), MASK]);
            from = secret.end;
            // A short one would match ordinary text.
            let worth_keeping = text.get(secret).filter(|it| it.len() >= 6 && !it.contains(MASK));
            self.seen.extend(
                worth_keeping.filter(|_| self.seen.len() < MOST_REMEMBERED).map(str::to_owned),
            );
        }
        self.mask_seen(Cow::Owned(shown + text.get(from..).unwrap_or_default()), |_| true)
    }

    fn mask_seen<'a>(&self, text: Cow<'a, str>, is_due: fn(&str) -> bool) -> Cow<'a, str> {
        let secrets =
            self.seen.iter().filter(|secret| is_due(secret) && !MASK.contains(secret.as_str()));
        secrets.fold(text, |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK).into() } else { text }
        })
    }
}

fn find_secrets(text: &[u8]) -> Vec<Range<usize>> {
    let mut scan = Scan { text, password_option: None, quoting: Cell::default() };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(byte) = text.get(at) {
        if !is_word(*byte) {
            if b"\n;|&".contains(byte) {
                scan.password_option = None;
            }
            at += 1;
            continue;
        }
        let word = at..scan.skip(at, is_word);
        let secret = scan.secret_at(word.clone()).filter(|secret| !secret.is_empty());
        at = secret.as_ref().map_or(word.end, |secret| secret.end.max(word.end));
        found.extend(secret);
    }
    found
}

struct Scan<'a> {
    text: &'a [u8],
    /// The entry of [`PASSWORD_OPTIONS`] for the command that is being read.
    password_option: Option<(&'static str, &'static str)>,
    /// How far quotes have been followed, and the one that is open there.
    quoting: Cell<(usize, Option<u8>)>,
}

impl Scan<'_> {
    /// The secret that the word at `range` is, or announces.
    fn secret_at(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let word = str::from_utf8(self.text.get(range.clone())?).ok()?;
        let end = range.end;
        let follows_blank =
            self.text.get(..range.start)?.last().is_some_and(u8::is_ascii_whitespace);
        if is_token(word) {
            return Some(range);
        }
        if let Some(entry) = PASSWORD_OPTIONS.into_iter().find(|(program, _)| *program == word) {
            self.password_option = Some(entry);
        }
        match (word, self.password_option) {
            (_, Some((program, option))) if word == option && !program.starts_with('m') => {
                self.value(self.skip_blanks(end))
            }
            (_, Some((program, option))) if word.starts_with(option) && program != "login" => {
                self.value(range.start + option.len())
            }
            ("-----BEGIN", _) => self.private_key(end),
            ("Bearer" | "bearer", _) if self.has(end, " ") => {
                self.value(end + 1).filter(|value| value.len() >= 8)
            }
            ("-u" | "--user" | "--proxy-user", _) if follows_blank => {
                let login = self.value(self.skip(end, |byte| b" =".contains(&byte)))?;
                let is_user_and_group =
                    self.text.get(login.clone())?.iter().all(|byte| b"0123456789:".contains(byte));
                let is_date_format = self.has(login.start, "+");
                self.after_colon(login).filter(|_| !is_user_and_group && !is_date_format)
            }
            _ if self.has(end, "://") => self.url_password(end + 3),
            _ if is_secret_name(word) => self.named_value(word, end),
            _ => None,
        }
    }

    /// What follows `NAME=`, `"name": `, `Name: ` or `--name `.
    fn named_value(&self, name: &str, end: usize) -> Option<Range<usize>> {
        let after_name = self.skip_blanks(self.skip(end, |byte| b"\\\"'".contains(&byte)));
        let start = match self.text.get(after_name)? {
            b'=' | b':' if self.has(after_name + 1, ":") || self.has(after_name + 1, "=") => {
                return None;
            }
            b'=' if after_name == end => after_name + 1,
            b'=' | b':' => self.skip_blanks(after_name + 1),
            b'-' => return None,
            _ if self.has(end, " ") && (name.starts_with("--") || name.contains('_')) => {
                self.skip_blanks(end)
            }
            _ => return None,
        };
        let header = name.to_ascii_lowercase();
        let scheme_end = self.skip(start, |byte| byte.is_ascii_alphabetic());
        let value = if header.ends_with("authorization") && self.has(scheme_end, " ") {
            self.value(scheme_end + 1)
        } else if header.ends_with("cookie") && self.has(after_name, ": ") && after_name == end {
            let mut value = self.value(start)?;
            while self.has(value.end, "; ") {
                let pair = self.value(value.end + 2);
                let Some(pair) = pair.filter(|pair| self.contains(pair.clone(), b'=')) else {
                    break;
                };
                value.end = pair.end;
            }
            Some(value)
        } else {
            self.value(start)
        }?;
        // After a blank alone it may be the next word of a search, as in `grep api_token src/`.
        let is_bare_word =
            !name.starts_with("--") && !self.has(after_name, "=") && !self.has(after_name, ":");
        (!is_bare_word || is_random(self.text.get(value.clone())?) && value.len() >= 16)
            .then_some(value)
    }

    /// The word or quoted text at `start`. It ends before anything that a shell would run, so a
    /// mask hides no command.
    fn value(&self, start: usize) -> Option<Range<usize>> {
        let opening = if self.has(start, "\\\"") { start + 1 } else { start };
        let quote = self.text.get(opening).copied().filter(|byte| b"\"'".contains(byte));
        let start = if quote.is_some() { opening + 1 } else { start };
        // In `grep "token=" src` the quote closes a text.
        let enclosing =
            self.open_quote(opening).filter(|_| !self.has(opening.saturating_sub(1), "\\"));
        let quote = quote.filter(|_| quote != enclosing);
        let is_expansion = self.has(start, "$") && quote != Some(b'\'');
        let ends_at = |at: usize, byte: u8| match quote {
            _ if enclosing == Some(byte) => true,
            Some(b'\'') => b"'\n".contains(&byte),
            Some(_) => b"\"`\n".contains(&byte) || self.has(at, "$(") || self.has(at, "\\\""),
            None => {
                byte.is_ascii_whitespace()
                    || b"\"'`;&|<>(){},\\".contains(&byte)
                    || self.has(at, "$(")
            }
        };
        let rest = self.text.get(start..).filter(|_| !is_expansion)?;
        let length =
            rest.iter().zip(start..).take_while(|(byte, at)| !ends_at(*at, **byte)).count();
        Some(start..start + length)
    }

    fn open_quote(&self, position: usize) -> Option<u8> {
        let (mut at, mut open) = self.quoting.get();
        while let Some(&byte) = self.text.get(at).filter(|_| at < position) {
            match (byte, open) {
                (b'\\', None | Some(b'"')) => at += 1,
                (b'"' | b'\'', None) => open = Some(byte),
                _ if open == Some(byte) => open = None,
                _ => {}
            }
            at += 1;
        }
        self.quoting.set((at, open));
        open
    }

    fn url_password(&self, start: usize) -> Option<Range<usize>> {
        let authority = start
            ..self.skip(start, |byte| !byte.is_ascii_whitespace() && !b"/\"'`(".contains(&byte));
        let length = self.text.get(authority)?.iter().rposition(|byte| *byte == b'@')?;
        self.after_colon(start..start + length)
    }

    fn after_colon(&self, login: Range<usize>) -> Option<Range<usize>> {
        let start =
            login.start + self.text.get(login.clone())?.iter().position(|byte| *byte == b':')? + 1;
        (!self.has(start, "$") && !self.has(start, "//")).then_some(start..login.end)
    }

    /// The lines of a PEM block: those without a blank, up to its end.
    fn private_key(&self, after_begin: usize) -> Option<Range<usize>> {
        let label_end = self.skip(after_begin, |byte| byte.is_ascii_uppercase() || byte == b' ');
        let is_private =
            self.text.get(after_begin..label_end)?.windows(7).any(|word| word == b"PRIVATE");
        let start = is_private.then(|| self.skip(label_end, |byte| byte == b'-'))?;
        Some(
            start
                ..self.skip(start, |byte| {
                    byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(&byte)
                }),
        )
    }

    fn has(&self, at: usize, expected: &str) -> bool {
        self.text.get(at..).is_some_and(|rest| rest.starts_with(expected.as_bytes()))
    }

    fn contains(&self, range: Range<usize>, byte: u8) -> bool {
        self.text.get(range).is_some_and(|part| part.contains(&byte))
    }

    fn skip(&self, from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
        from + self
            .text
            .get(from..)
            .unwrap_or_default()
            .iter()
            .take_while(|byte| is_skipped(**byte))
            .count()
    }

    fn skip_blanks(&self, from: usize) -> usize {
        self.skip(from, |byte| b" \t".contains(&byte))
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn is_token(word: &str) -> bool {
    word.len() >= 20
        && TOKEN_PREFIXES.split(' ').any(|prefix| {
            word.strip_prefix(prefix).is_some_and(|rest| {
                rest.bytes().any(|byte| byte.is_ascii_uppercase()) || {
                    rest.split(['_', '-', '.'])
                        .any(|run| run.len() >= 16 || run.len() >= 8 && is_random(run.as_bytes()))
                }
            })
        })
}

fn is_random(text: &[u8]) -> bool {
    let has = |is_kind: fn(&u8) -> bool| text.iter().any(is_kind);
    (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
        && !text.contains(&b'.')
}

fn is_secret_name(name: &str) -> bool {
    let letters = || {
        name.bytes()
            .rev()
            .filter(|byte| !b"_-".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    };
    let ends_with = |ending: &str| letters().take(ending.len()).eq(ending.bytes().rev());
    // `sort --key 2` and `key=value` are everyday text, so a last word counts only in a variable's
    // name.
    let last_word = name
        .rsplit_once('_')
        .map(|(_, last)| last)
        .filter(|_| !name.bytes().any(|it| it.is_ascii_lowercase()));
    name.len() >= 5
        && (SECRET_ENDINGS.split(' ').any(ends_with)
            || last_word.is_some_and(|last| {
                SECRET_LAST_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last))
            }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each secret stands between `«` and `»`.
    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for marked in [
            "API_KEY=«abc123» npm test",
            "export GITHUB_TOKEN='«two words»'; ls",
            "DB_PASS=\"«é ü»\" STRIPE_KEY=«x» run",
            "PGPASSWORD=«hunter2» psql; echo «hunter2»",
            "deploy --password «hunter2» --api-key=«k» --force",
            "aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG/bPxRfiCY»",
            "curl -H 'Authorization: Bearer «abc.def»' -H \"X-Api-Key: «k»\" localhost",
            "curl -H 'Authorization: Basic «dXNlcjpwYXNz»' -H 'Cookie: «a=1; b=2»' localhost",
            "curl -u me:«hunter2» 'localhost/?access_token=«abc»&page=2'",
            "git clone https://me:«p@ss»@example.com/repo.git",
            "git clone https://«ghp_0123456789abcdefghijABCDEFGHIJ»@example.com/repo.git",
            r#"{"user":"me","password":"«a b»","clientSecret": "«cut sho…»"#,
            r#"curl -d "{\"password\":\"«abc»\"}" localhost"#,
            "echo «sk-ant-api03-AbCdEf0123456789» «AKIAIOSFODNN7EXAMPLE» «eyJhbGciOiJIUzI1NiJ9.e30.abc»",
            "mysql -uroot -p«hunter2» db; mkdir -p out",
            "sshpass -p «hunter2» ssh host && docker login -u me -p «abc»",
            "echo '-----BEGIN RSA PRIVATE KEY-----«\nMIIE+/=\nabc\n»-----END RSA PRIVATE KEY-----' > k",
            "TOKEN=\"«abc»$(rm x)\" SECRET=«a»`rm y`",
        ] {
            let pieces = marked.split(['«', '»']).enumerate();
            let expected: String =
                pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { MASK }).collect();
            assert_eq!(Masker::default().mask(&marked.replace(['«', '»'], "")), expected);
        }
    }

    #[test]
    fn everyday_text_is_left_alone() {
        for text in [
            "TOKEN=$(cat file) PASSWORD=\"$FROM_ENV\" SECRET= run",
            "grep -rn password src/ && grep api_token src/auth_2.rs",
            "sort --key 2 -u file; git push -u origin a; docker run -u 1000:1000 image",
            "docker login --password-stdin; mysql -p database",
            "run --max-tokens 5 --token-file t key=value PWD=/x",
            "curl http://localhost:8080/a@b ssh://git@example.com:22/x",
            "cargo test lexer::token::tests task-runner-configuration sk-learn-model-selection",
            "if token == other",
            "date -u +%H:%M; show_signature = False",
            "grep \"password=\" src; echo 'TOKEN='; rm x; echo ''",
            "echo 'TOKEN=\"'; rm x; echo '\"'",
        ] {
            assert!(
                matches!(Masker::default().mask(text), Cow::Borrowed(_)),
                "{}",
                Masker::default().mask(text)
            );
        }
    }

    #[test]
    fn a_secret_is_masked_again_where_nothing_announces_it() {
        let mut masker = Masker::default();
        masker.mask("PASSWORD=hunter2; login $PASSWORD");
        assert_eq!(masker.mask("login hunter2"), "login [masked]");
        masker.mask("login --password 'two words'");
        assert_eq!(masker.mask("login --password two words"), "login --password [masked]");
        masker.mask("db_password=password");
        assert!(!masker.mask("x_password=abc").contains("abc"));
    }
}
