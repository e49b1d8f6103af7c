//! Gemini CLI does not run `bash -c REST`. It cuts the wrapper off by its own rules, and runs all
//! of the rest as a line.

use std::borrow::Cow;

use askgate_core::Operation;

/// How many wrappers it cuts off.
const MAX_WRAPPERS: usize = 5;
const POWERSHELL_SWITCHES: &[&str] =
    &["-nologo", "-noprofile", "-noninteractive", "-nol", "-nop", "-noni"];

/// What Gemini may run for `command` that bash would not.
pub(super) fn operations(command: &str, workdir: Option<&str>) -> Vec<Operation> {
    let (mut operations, mut line) = (Vec::new(), command.to_owned());
    for _ in 0..MAX_WRAPPERS {
        let Some(wrapped) = Wrapped::of(&line) else { break };
        let Some(script) = wrapped.script().map(Cow::into_owned) else { break };
        if wrapped.is_foreign {
            let why = "Gemini takes the quotes off by another shell's rules".to_owned();
            operations.push(Operation::Unseen { text: line.trim().to_owned(), why });
        }
        let mut judge = |script: &str| {
            // Blanks stand for what was cut, so that a place in the script is a place in the
            // command.
            let command = format!("{}{script}", " ".repeat(command.rfind(script).unwrap_or(0)));
            operations.push(Operation::Shell { command, workdir: workdir.map(str::to_owned) });
        };
        if !wrapped.reads_as_in_bash() {
            judge(&script);
            // Where its reader of quotes gives up, it only drops the outer two.
            wrapped.between('"').filter(|inner| *inner != script).into_iter().for_each(judge);
        }
        line = script;
    }
    operations
}

struct Wrapped<'a> {
    /// All that follows the option.
    rest: &'a str,
    /// Whether it is `cmd` or PowerShell.
    is_foreign: bool,
    /// Whether bash, too, would take it for a shell and its `-c`.
    is_spelt_exactly: bool,
}

impl<'a> Wrapped<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (program, mut rest) = first_word(line)?;
        let name = program.trim_matches(['"', '\'']).rsplit(['/', '\\']).next()?;
        let (switches, options, is_foreign): (&[&str], &[&str], _) =
            match name.to_lowercase().as_str() {
                "sh" | "bash" | "zsh" => (&[], &["-c"], false),
                "cmd" | "cmd.exe" => (&["/d", "/s"], &["/c"], true),
                "powershell" | "powershell.exe" | "pwsh" | "pwsh.exe" => {
                    (POWERSHELL_SWITCHES, &["-command", "-c"], true)
                }
                _ => return None,
            };
        loop {
            let (word, after) = first_word(rest)?;
            rest = after;
            if options.contains(&word.to_lowercase().as_str()) {
                let head = line.strip_suffix(rest.trim_start_matches(is_space))?;
                let is_spelt_exactly = !is_foreign
                    && head.chars().all(|c| c.is_ascii_lowercase() || " /._-".contains(c));
                return Some(Self {
                    rest: rest.trim_matches(is_space),
                    is_foreign,
                    is_spelt_exactly,
                });
            }
            if !switches.contains(&word.to_lowercase().as_str()) {
                return None;
            }
        }
    }

    /// The line that Gemini goes on with. `None` if it leaves the wrapper on.
    fn script(&self) -> Option<Cow<'a, str>> {
        let unquoted = match (self.between('\''), self.between('"')) {
            (Some(inner), _) => (!inner.contains('\'')).then_some(inner.into()),
            (_, Some(inner)) => {
                let mut words = shlex::Shlex::new(self.rest);
                let (first, more) = (words.next(), words.by_ref().count());
                match first {
                    _ if words.had_error => Some(inner.into()),
                    Some(word) if more == 0 => Some(word.into()),
                    _ => None,
                }
            }
            _ => (!self.rest.starts_with(['\'', '"', '-', '+'])).then_some(self.rest.into()),
        };
        unquoted.or(self.is_foreign.then_some(self.rest.into()))
    }

    fn between(&self, quote: char) -> Option<&'a str> {
        self.rest.strip_prefix(quote)?.strip_suffix(quote)
    }

    /// Whether the script is one quoted word, which bash would run just the same.
    fn reads_as_in_bash(&self) -> bool {
        let is_one_string =
            |inner: &str| !inner.replace("\\\\", "").replace("\\\"", "").contains('"');
        self.is_spelt_exactly
            && (self.between('\'').is_some() || self.between('"').is_some_and(is_one_string))
    }
}

/// The first word, which may be in quotes, and all that follows it. `None` if nothing does.
fn first_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(is_space);
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| Some(text.strip_prefix(quote)?.find(quote)? + 2));
    text.split_at_checked(quoted.or_else(|| text.find(is_space))?)
}

/// JavaScript's `\s`.
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripts(command: &str) -> Vec<String> {
        let script = |operation| match operation {
            Operation::Shell { command, .. } => command.trim().to_owned(),
            _ => "?".to_owned(),
        };
        operations(command, None).into_iter().map(script).collect()
    }

    #[test]
    fn all_that_follows_a_wrapper_is_a_line() {
        for (command, expected) in [
            ("bash -c cat .env", &["cat .env"][..]),
            (" /x/ZSH\n-C 'cat .env'", &["cat .env"]),
            ("bash -c\n'cat .env'", &["cat .env"]),
            ("sh -c 'bash -c cat .env'", &["cat .env"]),
            ("sh -c bash -c cat .env", &["bash -c cat .env", "cat .env"]),
            (r#"bash -c "a \"; b; "*"\"""#, &[r#"a "; b; *""#, r#"a \"; b; "*"\""#]),
            ("cmd /d /C rm x", &["?", "rm x"]),
            ("'/a b/pwsh' -nop -Command \"rm x\"", &["?", "rm x"]),
        ] {
            assert_eq!(scripts(command), expected, "{command}");
        }
    }

    #[test]
    fn a_line_that_bash_reads_alike_adds_nothing() {
        for command in [
            "ls -c x",
            "bash x.sh",
            "bash -lc a b",
            "bash -c 'a b'",
            r#"sh -c "a \"b\"""#,
            "bash -c 'a' b",
            "bash -c",
        ] {
            assert_eq!(scripts(command), [""; 0], "{command}");
        }
    }

    #[test]
    fn a_script_keeps_its_place_in_the_command() {
        let expected =
            Operation::Shell { command: "        rm x".to_owned(), workdir: Some("/w".to_owned()) };
        assert_eq!(operations("bash -c rm x", Some("/w")), [expected]);
    }
}
