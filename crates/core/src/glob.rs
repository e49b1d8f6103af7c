//! The patterns of bash, `find` and git. A file-glob library reads `?` as one byte and lacks
//! `[[:alpha:]]`, and would miss files.

use std::str::Chars;

enum Token {
    Star,
    Any,
    Literal(char),
    Set { is_negated: bool, members: Vec<Member> },
}

enum Member {
    Range(char, char),
    Class(fn(char) -> bool),
}

pub(crate) struct GlobPattern(Vec<Token>);

impl GlobPattern {
    /// A backslash in `text` quotes the next character.
    pub(crate) fn new(text: &str) -> Self {
        let mut tokens = Vec::new();
        let mut rest = text.chars();
        let mut has_open_set = false;
        while let Some(character) = rest.next() {
            tokens.push(match character {
                '*' if matches!(tokens.last(), Some(Token::Star)) => continue,
                '*' => Token::Star,
                '?' => Token::Any,
                '\\' => Token::Literal(rest.next().unwrap_or('\\')),
                '[' if !has_open_set => set(&mut rest).unwrap_or_else(|| {
                    has_open_set = true;
                    Token::Literal('[')
                }),
                _ => Token::Literal(character),
            });
        }
        Self(tokens)
    }

    /// The one text that it matches, if it has no wildcard.
    pub(crate) fn as_literal(&self) -> Option<String> {
        self.0
            .iter()
            .map(
                |token| if let Token::Literal(character) = token { Some(*character) } else { None },
            )
            .collect()
    }

    pub(crate) fn starts_with_dot(&self) -> bool {
        matches!(self.0.first(), Some(Token::Literal('.')))
    }

    pub(crate) fn matches(&self, text: &str, ignores_case: bool) -> bool {
        let (mut tokens, mut rest) = (self.0.iter(), text.chars());
        let mut last_star = None;
        loop {
            let is_met = match tokens.next() {
                Some(Token::Star) => {
                    last_star = Some((tokens.clone(), rest.clone()));
                    true
                }
                Some(token) => rest.next().is_some_and(|character| {
                    token.accepts(character)
                        || ignores_case
                            && character
                                .to_lowercase()
                                .chain(character.to_uppercase())
                                .any(|it| token.accepts(it))
                }),
                None if rest.as_str().is_empty() => return true,
                None => false,
            };
            if !is_met {
                let Some((after_star, taken)) = &mut last_star else { return false };
                if taken.next().is_none() {
                    return false;
                }
                (tokens, rest) = (after_star.clone(), taken.clone());
            }
        }
    }
}

impl Token {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Star | Self::Any => true,
            Self::Literal(literal) => *literal == character,
            Self::Set { is_negated, members } => {
                let has = |member: &Member| match member {
                    Member::Range(low, high) => (*low..=*high).contains(&character),
                    Member::Class(has) => has(character),
                };
                members.iter().any(has) != *is_negated
            }
        }
    }
}

/// Takes what follows a `[`, if a `]` closes it.
fn set(text: &mut Chars<'_>) -> Option<Token> {
    let inside = text.as_str();
    let is_negated = inside.starts_with(['!', '^']);
    let mut rest = inside.get(usize::from(is_negated)..)?;
    let mut members = Vec::new();
    loop {
        if let Some(after) = rest.strip_prefix(']')
            && !members.is_empty()
        {
            *text = after.chars();
            return Some(Token::Set { is_negated, members });
        }
        if let Some((name, after)) = enclosed(rest, ':') {
            members.push(Member::Class(class(name)));
            rest = after;
            continue;
        }
        let (low, after) = set_character(rest)?;
        let range_end =
            after.strip_prefix('-').filter(|end| !end.starts_with(']')).and_then(set_character);
        let (high, after) = range_end.unwrap_or((low, after));
        members.push(Member::Range(low, high));
        rest = after;
    }
}

/// Splits `[:name:]rest` and its kin.
fn enclosed(text: &str, mark: char) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?.strip_prefix(mark)?;
    let end = inside.char_indices().take(24).skip(1).find(|(_, character)| *character == mark)?.0;
    let (name, after) = inside.split_at_checked(end)?;
    Some((name, after.strip_prefix(mark)?.strip_prefix(']')?))
}

fn set_character(text: &str) -> Option<(char, &str)> {
    if let Some((name, after)) = enclosed(text, '.').or_else(|| enclosed(text, '=')) {
        let character = match name {
            "period" | "full-stop" => '.',
            "hyphen" | "hyphen-minus" => '-',
            "underscore" | "low-line" => '_',
            _ => name.chars().next()?,
        };
        return Some((character, after));
    }
    let mut rest = text.strip_prefix('\\').unwrap_or(text).chars();
    Some((rest.next()?, rest.as_str()))
}

fn class(name: &str) -> fn(char) -> bool {
    match name {
        "alnum" => char::is_alphanumeric,
        "alpha" => char::is_alphabetic,
        "ascii" => |c| c.is_ascii(),
        "blank" => |c| c == ' ' || c == '\t',
        "cntrl" => char::is_control,
        "digit" => |c| c.is_ascii_digit(),
        "graph" => |c| !c.is_control() && !c.is_whitespace(),
        "lower" => char::is_lowercase,
        "print" => |c| !c.is_control(),
        "punct" => |c| c.is_ascii_punctuation(),
        "space" => char::is_whitespace,
        "upper" => char::is_uppercase,
        "word" => |c| c.is_alphanumeric() || c == '_',
        "xdigit" => |c| c.is_ascii_hexdigit(),
        _ => |_| false,
    }
}

/// The globs that `{a,b}` stands for, or `None` if there are too many.
pub(crate) fn alternatives(glob: &str) -> Option<Vec<String>> {
    const MAX_ALTERNATIVES: usize = 64;
    let mut globs = vec![String::new()];
    let mut rest = glob;
    while let Some((before, (choices, after))) =
        rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        if globs.len() * choices.split(',').count() > MAX_ALTERNATIVES {
            return None;
        }
        let extend =
            |start: String| choices.split(',').map(move |choice| [&start, before, choice].concat());
        globs = globs.into_iter().flat_map(extend).collect();
        rest = after;
    }
    Some(globs.into_iter().map(|start| start + rest).collect())
}
