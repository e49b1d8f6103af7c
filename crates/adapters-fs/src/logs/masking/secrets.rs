//! Finds the secrets in a text by their name, their place or their shape, in one pass.

use std::ops::Range;

use askgate_core::secrecy::{Secrecy, is_random};

use super::text::{Text, ends_word, is_quoting, is_variable, is_word};
use super::tokens::is_token;

/// Where a program's option has its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    /// `-pVALUE` alone. After a blank comes the database.
    Attached,
    /// `-p VALUE` alone. Other options start with the same letter.
    Apart,
    Either,
}

/// Programs or subcommands, and their option whose value is a secret.
const PASSWORD_OPTIONS: &[(&[&str], &str, Value)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mysqlimport"], "-p", Value::Attached),
    (&["mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar"], "-p", Value::Attached),
    (&["login", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh"], "-p", Value::Apart),
    (&["sshpass"], "-p", Value::Either),
    (&["redis-cli", "valkey-cli"], "-a", Value::Either),
    (&["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"], "-P", Value::Either),
    (&["ldapsearch", "ldapadd", "ldapmodify", "add-generic-password"], "-w", Value::Apart),
    (&["curl"], "-b", Value::Apart),
    (&["openssl"], "-k", Value::Apart),
    (&["ssh-keygen"], "-N", Value::Apart),
    (&["secret"], "-b", Value::Apart),
    (&["secret"], "--body", Value::Apart),
    (&["secret", "put-parameter"], "--value", Value::Apart),
];
/// Programs whose `-u` takes no password.
const CONTAINER_TOOLS: &[&str] = &["docker", "podman", "docker-compose"];
/// Whoever knows one of these addresses whole can post to it.
const WEBHOOKS: &[&str] = &[
    "api.telegram.org/bot",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "hc-ping.com/",
    "hooks.slack.com/services/",
    "hooks.zapier.com/hooks/",
    "maker.ifttt.com/",
    "webhook.office.com/",
];
/// How far ahead the rest of a sign is looked for, such as the `@` after a URL's password.
const REACH: usize = 256;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text: Text::new(text), command: Command::default(), is_in_key: false };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(byte) = scan.text.byte(at) {
        if !is_word(byte) {
            let is_separator = b"\n;|&".contains(&byte) && scan.text.byte_before(at) != b'\\';
            if is_separator && scan.text.open_quote(at) == scan.command.quote {
                scan.command = Command::default();
            }
            at += 1;
            continue;
        }
        let word = at..scan.text.skip(at, is_word);
        at = word.end;
        if let Some(secret) = scan.secret_at(word.clone()) {
            at = at.max(secret.end);
            found.push(secret);
        }
        scan.note(word);
    }
    found
}

struct Scan<'a> {
    text: Text<'a>,
    command: Command<'a>,
    /// Whether a private key has begun and not ended.
    is_in_key: bool,
}

/// What is known of the command that is being read.
#[derive(Default)]
struct Command<'a> {
    /// The last word that says what its options mean.
    program: &'a str,
    /// The quote that was open there.
    quote: Option<usize>,
    /// The word before the one in hand.
    previous: &'a str,
    /// Whether it has SQL's `IDENTIFIED`, which `BY 'password'` follows.
    identifies: bool,
}

impl Scan<'_> {
    fn note(&mut self, range: Range<usize>) {
        let word = self.text.get(range.clone());
        let is_known = PASSWORD_OPTIONS.iter().any(|(programs, ..)| programs.contains(&word))
            || CONTAINER_TOOLS.contains(&word)
            || matches!(word, "http" | "https" | "xh" | "htpasswd" | "smbclient");
        // In `curl host/login -b …` and `mysql -u login -p…`, `login` is no subcommand.
        let is_argument = !self.command.program.is_empty()
            && (self.command.program == "curl" || self.command.previous.len() == 2);
        if is_known && !is_argument && self.text.byte(range.end).is_some_and(ends_word) {
            self.command.program = word;
            self.command.quote = self.text.open_quote(range.start);
        }
        self.command.identifies |= word.eq_ignore_ascii_case("identified");
        self.command.previous = word;
    }

    /// The secret that the word at `range` is, or announces.
    fn secret_at(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let (word, end) = (self.text.get(range.clone()), range.end);
        // After an escaped newline, the `n` is no part of the word.
        let is_escaped = self.text.byte_before(range.start) == b'\\';
        if is_token(word) || is_escaped && word.get(1..).is_some_and(is_token) {
            return Some(range);
        }
        if let Some(key) = self.private_key(range.clone()) {
            return Some(key);
        }
        if self.text.has(end, "://") {
            return self.url_password(end + 3);
        }
        if word.eq_ignore_ascii_case("bearer") && self.text.has(end, " ") {
            return self.value_if(self.text.skip_blanks(end), |value| {
                value.len() >= 8 && !["authentication", "authorization"].contains(&value)
            });
        }
        self.webhook(range.clone())
            .or_else(|| self.option_value(range.clone()))
            .or_else(|| self.sql_password(range.clone()))
            .or_else(|| self.named_value(range))
    }

    fn value_if(&self, start: usize, is_secret: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        if is_secret(self.text.glance(start)?) { Some(self.text.value(start)) } else { None }
    }

    /// The password that an option of the program in hand takes, or that follows a user's name.
    fn option_value(&self, range: Range<usize>) -> Option<Range<usize>> {
        let (word, program) = (self.text.get(range.clone()), self.command.program);
        let before = self.text.byte_before(range.start);
        if !word.starts_with('-') || !(before.is_ascii_whitespace() || is_quoting(before)) {
            return None;
        }
        let apart = self.text.skip_blanks(self.text.skip(range.end, |byte| byte == b'='));
        let is_whole = self.text.byte(range.end).is_none_or(|it| it == b'=' || ends_word(it));
        for (programs, option, value) in PASSWORD_OPTIONS {
            if !programs.contains(&program) || !word.starts_with(option) {
                continue;
            }
            if word == *option && is_whole && *value != Value::Attached {
                // Without a `=`, curl's `-b` names a file.
                return self.value_if(apart, |value| program != "curl" || value.contains('='));
            }
            if *value != Value::Apart {
                return self.rest_of_argument(range.start, range.start + option.len());
            }
        }
        let letters = word.get(1..).unwrap_or_default();
        let login = match (program, word) {
            _ if CONTAINER_TOOLS.contains(&program) => return None,
            (_, "-u" | "--user" | "--proxy-user" | "--auth") => apart,
            ("http" | "https" | "xh", "-a") | ("smbclient", "-U") => apart,
            ("htpasswd", _) if letters.contains('b') => return self.last_argument(apart),
            // Options that take no value can stand before it, and its own value can be attached.
            ("curl", _) => {
                let flags = letters.trim_start_matches(|it| "sSfkLivIgGNOq".contains(it));
                match flags.strip_prefix(['u', 'U'])? {
                    "" => apart,
                    attached => range.end - attached.len(),
                }
            }
            _ => return None,
        };
        self.password_of_login(login, if program == "smbclient" { '%' } else { ':' })
    }

    /// The password in `user:password`. With none after the colon, the user is a key.
    fn password_of_login(&self, start: usize, separator: char) -> Option<Range<usize>> {
        let is_quoted = self.text.byte(start).is_some_and(is_quoting);
        let glance = self.text.get(start..start + REACH);
        let login = self.text.glance(start).unwrap_or_default();
        let (user, password) = login.split_once(separator)?;
        let is_user_and_group = login.bytes().all(|byte| b"0123456789:".contains(&byte));
        let is_date_format = user.starts_with('+');
        if is_user_and_group || is_date_format || password.starts_with("//") {
            return None;
        }
        let whole = || self.text.value(start);
        if password.is_empty() {
            return if is_variable(user) { None } else { Some(whole()) };
        }
        let password_start = start + glance.find(separator)? + 1;
        if !is_quoted {
            return self.value_if(password_start, |_| true);
        }
        if is_variable(password) { None } else { Some(password_start..whole().end) }
    }

    /// The last word of the command that goes on at `start`.
    fn last_argument(&self, start: usize) -> Option<Range<usize>> {
        let (mut at, mut last) = (start, None);
        while at < start + REACH && self.text.byte(at).is_some_and(|byte| !ends_word(byte)) {
            let value = self.text.value(at);
            at = self.text.skip_blanks(self.text.skip(value.end, is_quoting).max(at + 1));
            last = Some(value);
        }
        last
    }

    /// `PASSWORD 'secret'`, `PASSWORD('secret')` and `IDENTIFIED BY 'secret'`.
    fn sql_password(&self, range: Range<usize>) -> Option<Range<usize>> {
        let word = self.text.get(range.clone());
        let follows_identified = self.command.identifies && word.eq_ignore_ascii_case("by");
        if !follows_identified && !word.eq_ignore_ascii_case("password") {
            return None;
        }
        let start = self.text.skip(range.end, |byte| byte.is_ascii_whitespace() || byte == b'(');
        let start = if self.text.has(start, "E'") { start + 1 } else { start };
        let is_quoted = start > range.end && self.text.byte(start).is_some_and(is_quoting);
        // `grep password "a file"` is a search.
        let is_sql = !self.text.has(start, "\"") || word == "PASSWORD";
        if follows_identified || is_quoted && is_sql {
            self.value_if(start, |_| true)
        } else {
            None
        }
    }

    /// What follows `NAME=`, `"name": `, `Name: ` or `--name `.
    fn named_value(&self, range: Range<usize>) -> Option<Range<usize>> {
        let (name, end) = (self.text.get(range.clone()), range.end);
        let after_name = self.text.skip(end, |byte| is_quoting(byte) || byte == b']');
        let sign = self.text.skip_blanks(after_name);
        let start = match (self.text.byte(sign)?, self.text.byte(sign + 1)) {
            (b'=', Some(b'>')) | (b':', Some(b'=')) => self.text.skip_blanks(sign + 2),
            (b'=' | b':', Some(b'=' | b':')) => return None,
            (b'=', _) if sign == end => sign + 1,
            (b'=' | b':', _) => self.text.skip_blanks(sign + 1),
            // Neighbours in a list, as in `["--password", "secret"]`.
            (b',', _) if after_name > end && name.starts_with('-') => {
                return self.value_after_blank(name, self.text.skip_blanks(sign + 1));
            }
            _ if self.text.has(end, " ") => {
                return self.value_after_blank(name, self.text.skip_blanks(end));
            }
            _ => return None,
        };
        let is_parameter = b"?&".contains(&self.text.byte_before(range.start)) && sign == end;
        let secrecy = if is_parameter { Secrecy::of_parameter(name) } else { Secrecy::of(name) }?;
        let value = self.text.glance(start)?;
        if !secrecy.holds_for(value) {
            return None;
        }
        let header = name.to_ascii_lowercase();
        let scheme_end = self.text.skip(start, |byte| byte.is_ascii_alphabetic());
        if header.ends_with("authorization") && self.text.has(scheme_end, " ") {
            return self.rest_of_argument(range.start, self.text.skip_blanks(scheme_end));
        }
        let mut secret = self.rest_of_argument(range.start, start)?;
        while header.ends_with("cookie") && self.text.has(secret.end, ";") {
            let next = self.text.skip_blanks(secret.end + 1);
            let Some(pair) = self.value_if(next, |pair| pair.contains('=')) else { break };
            secret.end = pair.end;
        }
        Some(secret)
    }

    /// What follows `--name ` or `config set name `.
    fn value_after_blank(&self, name: &str, start: usize) -> Option<Range<usize>> {
        let is_setting = matches!(self.command.previous, "set" | "setx" | "setenv" | "ENV");
        if !name.starts_with('-') && !is_setting && !name.contains('_') && name != "password" {
            return None;
        }
        let secrecy = Secrecy::of(name)?;
        self.value_if(start, |value| {
            if name.starts_with('-') || is_setting {
                !value.starts_with('-') && secrecy.holds_for(value)
            } else {
                // It may be the next word of a search, as in `grep api_token src/`.
                let is_long = value.len() >= 16 || !value.contains('/') && value.len() >= 7;
                secrecy == Secrecy::Certain && is_long && is_random(value)
            }
        })
    }

    /// The value at `start`. Where its name at `name` opens a quoted argument, as in
    /// `-e 'PASSWORD=a; b'`, that is all the rest of the argument.
    fn rest_of_argument(&self, name: usize, start: usize) -> Option<Range<usize>> {
        let glance = self.text.glance(start)?;
        let previous = self.command.previous;
        let takes_script = !previous.starts_with("--") && previous.ends_with('c');
        let is_data = previous.starts_with('-') && !takes_script
            || self.text.has(name, "-")
            || matches!(previous, "echo" | "env" | "export" | "printf");
        match self.text.open_quote(start) {
            Some(quote) if quote + 1 == name && is_data && self.text.has(start, glance) => {
                Some(start..self.text.quoted_end(quote, self.text.len()))
            }
            _ => Some(self.text.value(start)),
        }
    }

    /// The password of the URL whose authority is at `start`, or a token that stands for its user.
    fn url_password(&self, start: usize) -> Option<Range<usize>> {
        let is_in_url = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`".contains(&byte);
        let mut end = self.text.skip(start, |byte| is_in_url(byte) && byte != b'/');
        let authority = self.text.get(start..end);
        if !authority.contains('@') {
            // What follows the colon is a port, or a password with a `/` or a quote in it.
            let (_, port) = authority.split_once(':')?;
            if port.starts_with('$') || port.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            let ahead = self.text.get(start..start + REACH).split_whitespace().next()?;
            end = start + ahead.find('@')? + 1;
        }
        let (login, _) = self.text.get(start..end).rsplit_once('@')?;
        match login.split_once(':') {
            Some((_, password)) if is_variable(password) || password.starts_with("$(") => None,
            Some((user, "" | "x-oauth-basic")) => Some(start..start + user.len()),
            Some((user, _)) if !is_token(user) => Some(start + user.len() + 1..start + login.len()),
            None if login.len() < 16 || !is_random(login) || is_variable(login) => None,
            _ => Some(start..start + login.len()),
        }
    }

    /// The secret end of a webhook's address, where `range` is its host or a part of its path.
    fn webhook(&self, range: Range<usize>) -> Option<Range<usize>> {
        if !self.text.has(range.end, "/") {
            return None;
        }
        let word = self.text.get(range.clone());
        let is_in_url = |byte| !ends_word(byte) && !is_quoting(byte);
        for (host, path) in WEBHOOKS.iter().filter_map(|address| address.split_once('/')) {
            let start = range.end + 1 + path.len();
            if word.ends_with(host) && self.text.has(range.end + 1, path) {
                return Some(start..self.text.skip(start, is_in_url));
            }
        }
        // Any other service's is known by a generated name below `hooks` or `webhook`.
        let is_hook = word.starts_with("hooks") || word.to_ascii_lowercase().contains("webhook");
        if !is_hook {
            return None;
        }
        let before = self.text.get(range.start.saturating_sub(REACH)..range.start);
        let url = before.rsplit(|it: char| it.is_whitespace()).next()?;
        let path = self.text.get(range.end..range.end + REACH).split([' ', '\n', '?']).next()?;
        let mut names = path.split(['/', '"', '\'']);
        if url.contains("://") && names.any(|name| name.len() >= 12 && is_random(name)) {
            return Some(range.end + 1..self.text.skip(range.end, is_in_url));
        }
        None
    }

    /// The body of a PEM block, however it is wrapped or indented. Where other text breaks it up,
    /// each long line up to its end is found in turn.
    fn private_key(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let word = self.text.get(range.clone());
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
        if word.contains("---END") {
            self.is_in_key = false;
        }
        if !word.ends_with("---BEGIN") {
            // The other is `-----BEGIN` in base64.
            let is_key =
                self.is_in_key && !word.starts_with('-') || word.starts_with("LS0tLS1CRUdJT");
            if !is_key {
                return None;
            }
            let line = range.start..self.text.skip(range.start, is_base64);
            return if line.len() >= 16 || self.text.get(line.clone()).ends_with('=') {
                Some(line)
            } else {
                None
            };
        }
        let label_end = self.text.skip(range.end, |byte| byte.is_ascii_uppercase() || byte == b' ');
        if !self.text.get(range.end..label_end).contains("PRIVATE") {
            return None;
        }
        self.is_in_key = true;
        let start = self.text.skip(label_end, |byte| byte == b'-');
        let mut end = start;
        while let Some(byte) = self.text.byte(end)
            && (is_base64(byte) || byte.is_ascii_whitespace() || b"\\:,-.".contains(&byte))
            && !self.text.has(end, "---")
        {
            end += 1;
        }
        Some(start..end)
    }
}
