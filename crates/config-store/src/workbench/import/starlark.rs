//! As much of Starlark as a file of Codex rules uses: calls, texts, lists and names for them.

use std::iter::Peekable;
use std::vec;

use askgate_core::Span;
use foldhash::{HashMap, HashMapExt};

use crate::document::start_of;
use crate::report::Report;

const MAX_DEPTH: usize = 8;
/// Names can double a list with each line.
const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug)]
pub(super) enum Term {
    Text(String),
    List(Vec<Term>),
}

pub(super) struct Call<'a> {
    pub function: &'a str,
    /// Each with its name, or an empty one if it is positional.
    pub arguments: Vec<(&'a str, Term)>,
}

/// A statement other than a plain assignment, with its call if it is one that can be read.
pub(super) struct Statement<'a> {
    pub span: Span,
    pub call: Option<Call<'a>>,
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Mark(char),
}

type Tokens<'a> = Peekable<vec::IntoIter<Token<'a>>>;

pub(super) fn statements<'a>(text: &'a str, report: &mut Report<'_>) -> Vec<Statement<'a>> {
    let mut names = HashMap::new();
    let mut statements = Vec::new();
    let mut rest = text.get(start_of(text)..).unwrap_or_default();
    while !rest.is_empty() {
        let (span, tokens) = match split_statement(text, &mut rest) {
            Ok(found) => found,
            Err((span, message)) => {
                report.error(span, message, "Codex would refuse this file too");
                break;
            }
        };
        let mut tokens = tokens.into_iter().peekable();
        let call = match (tokens.next(), tokens.next()) {
            (None, _) => continue,
            (Some(Token::Name(name)), Some(Token::Mark('='))) => {
                if let Some(value) = term(&mut tokens, &names, 0)
                    && tokens.peek().is_none()
                {
                    names.insert(name, value);
                    continue;
                }
                // What is assigned may make calls.
                names.remove(name);
                None
            }
            (Some(Token::Name(function)), Some(Token::Mark('('))) => {
                arguments(&mut tokens, &names).map(|arguments| Call { function, arguments })
            }
            // It may change any list in a way that is not followed.
            _ => {
                names.clear();
                None
            }
        };
        statements.push(Statement { span, call });
    }
    statements
}

/// Takes tokens up to the end of a line that is outside all brackets and not followed by an
/// indented block.
fn split_statement<'a>(
    text: &str,
    rest: &mut &'a str,
) -> Result<(Span, Vec<Token<'a>>), (Span, &'static str)> {
    let (mut tokens, mut span, mut depth, mut has_block) =
        (Vec::new(), Span::default(), 0_usize, false);
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let name_length =
            rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (token, length) = match first {
            '#' => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
            '\n' | '\r' if depth == 0 => {
                has_block |= tokens.last() == Some(&Token::Mark(':'));
                *rest = rest.trim_start_matches(['\n', '\r']);
                if has_block && rest.starts_with([' ', '\t', '#']) { continue } else { break }
            }
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if rest.trim_start_matches('r').starts_with(['"', '\'']) => {
                let (content, length) = string(rest)
                    .ok_or((Span::new(start, start + 1), "this text has no closing quote"))?;
                (Some(Token::Text(content)), length)
            }
            _ if name_length > 0 => (rest.get(..name_length).map(Token::Name), name_length),
            _ => {
                depth = (depth + usize::from("([{".contains(first)))
                    .saturating_sub(usize::from(")]}".contains(first)));
                (Some(Token::Mark(first)), first.len_utf8())
            }
        };
        if let Some(token) = token {
            span = Span::new(if tokens.is_empty() { start } else { span.start }, start + length);
            tokens.push(token);
        }
        *rest = rest.get(length..).unwrap_or_default();
    }
    if depth > 0 { Err((span, "a bracket here is never closed")) } else { Ok((span, tokens)) }
}

/// The content of the string that `source` starts with, and its length as written.
fn string(source: &str) -> Option<(String, usize)> {
    let quoted = source.trim_start_matches('r');
    let is_raw = quoted.len() < source.len();
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| quoted.starts_with(quote))?;
    let (mut characters, mut content) = (quoted.strip_prefix(quote)?.chars(), String::new());
    loop {
        if let Some(after) = characters.as_str().strip_prefix(quote) {
            return Some((content, source.len() - after.len()));
        }
        match characters.next()? {
            '\n' if quote.len() == 1 => return None,
            '\\' => match characters.next()? {
                other if is_raw => content.extend(['\\', other]),
                'n' => content.push('\n'),
                't' => content.push('\t'),
                '\n' => {}
                plain @ ('\\' | '"' | '\'') => content.push(plain),
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    content.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
                }
                other => content.extend(['\\', other]),
            },
            other => content.push(other),
        }
    }
}

/// arguments = ((name "=")? term ","?)* ")"
fn arguments<'a>(
    tokens: &mut Tokens<'a>,
    names: &HashMap<&str, Term>,
) -> Option<Vec<(&'a str, Term)>> {
    let mut arguments = Vec::new();
    while tokens.next_if_eq(&Token::Mark(')')).is_none() {
        arguments.push(match tokens.next_if(|token| matches!(token, Token::Name(_))) {
            Some(Token::Name(name)) if tokens.next_if_eq(&Token::Mark('=')).is_some() => {
                (name, term(tokens, names, 0)?)
            }
            Some(Token::Name(name)) => ("", names.get(name)?.clone()),
            _ => ("", term(tokens, names, 0)?),
        });
        separator(tokens, ')')?;
    }
    tokens.peek().is_none().then_some(arguments)
}

/// term = text | name | "[" (term ","?)* "]"
fn term(tokens: &mut Tokens<'_>, names: &HashMap<&str, Term>, depth: usize) -> Option<Term> {
    match tokens.next()? {
        Token::Text(text) => Some(Term::Text(text)),
        Token::Name(name) => names.get(name).cloned(),
        Token::Mark('[') if depth < MAX_DEPTH => {
            let (mut items, mut size) = (Vec::new(), 0);
            while tokens.next_if_eq(&Token::Mark(']')).is_none() {
                let item = term(tokens, names, depth + 1)?;
                size += item.size(0)?;
                if size > MAX_ITEMS {
                    return None;
                }
                items.push(item);
                separator(tokens, ']')?;
            }
            Some(Term::List(items))
        }
        Token::Mark(_) => None,
    }
}

fn separator(tokens: &mut Tokens<'_>, closing: char) -> Option<()> {
    if tokens.peek() == Some(&Token::Mark(closing)) {
        return Some(());
    }
    tokens.next_if_eq(&Token::Mark(',')).map(drop)
}

impl Term {
    /// How many items this holds, unless it is nested too deeply.
    fn size(&self, depth: usize) -> Option<usize> {
        match self {
            Self::Text(_) => Some(1),
            Self::List(_) if depth >= MAX_DEPTH => None,
            Self::List(items) => items
                .iter()
                .map(|item| item.size(depth + 1))
                .sum::<Option<usize>>()
                .map(|it| it + 1),
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::List(_) => None,
        }
    }
}
