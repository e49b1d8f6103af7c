//! Command patterns that no single command can match.

/// Why a pattern describes more than a command and its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unmatchable {
    Pipe,
    List,
    Redirect,
    Assignment,
}

impl Unmatchable {
    /// What is quoted or escaped can be part of an argument, and so can match.
    pub(crate) fn of(pattern: &str) -> Option<Self> {
        let mut quote = None;
        let mut characters = pattern.chars().peekable();
        let mut found = None;
        while let Some(character) = characters.next() {
            found = found.or(match (quote, character, characters.peek()) {
                (None | Some('"'), '\\', _) => characters.next().and(None),
                (Some(open), ..) => {
                    quote = Some(open).filter(|open| *open != character);
                    None
                }
                (None, '"' | '\'' | '`', _) => quote.replace(character).and(None),
                (None, '$', Some('(')) => quote.replace(')').and(None),
                (None, '&', Some('&')) | (None, '|', Some('|')) | (None, ';', Some(' ')) => {
                    Some(Self::List)
                }
                (None, '|', _) => Some(Self::Pipe),
                (None, ' ' | '*', Some('>')) => Some(Self::Redirect),
                _ => None,
            });
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let is_assignment = pattern
            .split_once('=')
            .is_some_and(|(name, rest)| is_name(name) && rest.trim_end_matches(" *").contains(' '));
        found.or(is_assignment.then_some(Self::Assignment))
    }

    pub(crate) const fn cause(self) -> &'static str {
        match self {
            Self::Pipe => "each command of a pipe is judged by itself",
            Self::List => "each command of a list is judged by itself",
            Self::Redirect => "a command is matched without its redirects",
            Self::Assignment => "a command is matched without its leading assignments",
        }
    }

    pub(crate) const fn fix(self) -> &'static str {
        match self {
            Self::Pipe => {
                "write a rule for one of the commands; a shell that is fed by a pipe already asks"
            }
            Self::List => "write a rule for each command",
            Self::Redirect => "a redirect is a write: use \"write\" or \"path_write\"",
            Self::Assignment => "leave the assignment out",
        }
    }
}

/// The surface and the pattern of one access that each line which `pattern` describes makes.
pub(crate) fn one_access_of(pattern: &str) -> (&'static str, String) {
    let is_named = |text: &&str| text.starts_with(|it: char| it != '*' && it != '?');
    if let Some((_, target)) = pattern.rsplit_once('>')
        && let Some(target) = target.split_whitespace().next().filter(is_named)
        && !target.starts_with('&')
    {
        return ("path_write", target.to_owned());
    }
    let commands = pattern.split(['|', '&', ';']).map(|command| {
        let command = command.split(['>', '<']).next().unwrap_or_default().trim();
        let words = command.split(' ').skip_while(|word| word.contains('='));
        words.collect::<Vec<_>>().join(" ")
    });
    // The last command is usually the one that is feared, as in `cd * && rm *`.
    let commands: Vec<_> = commands.collect();
    let named = commands.iter().map(String::as_str).rfind(is_named);
    let longest = commands.iter().map(String::as_str).max_by_key(|command| command.len());
    match named.or(longest).filter(|command| !command.is_empty()) {
        Some(command) if command.ends_with('*') => ("bash", command.to_owned()),
        Some(command) => ("bash", format!("{command} *")),
        None => ("bash", "*".to_owned()),
    }
}
