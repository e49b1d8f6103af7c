//! Finds the parts of an `awk` program that reach files or run programs.

use super::Embedded;
use crate::value::continues_name;

#[derive(Clone, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    /// `None` if it has an escape.
    Text(Option<&'a str>),
    Regex,
    Sign(char),
}

pub(crate) fn awk_effects(program: &str) -> Vec<Embedded> {
    let mut effects = Vec::new();
    let has_word = || ["system", "ENVIRON", "ARGV", "SYMTAB"].iter().any(|it| program.contains(it));
    if !program.contains(['|', '>', '<', '@']) && !has_word() {
        return effects;
    }
    let tokens = tokens(program);
    let at = |index: usize| tokens.get(index);
    // A string that is all of an expression, and not the start of a longer one.
    let literal = |index: usize| match (at(index), at(index + 1)) {
        (Some(Token::Text(text)), None | Some(Token::Sign(')' | ';' | '}' | '\n' | '>'))) => {
            text.map(str::to_owned)
        }
        _ => None,
    };
    let (mut depth, mut printing_at, mut is_getting) = (0_usize, None, false);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Name("system") if at(index + 1) == Some(&Token::Sign('(')) => {
                effects
                    .push(literal(index + 2).map_or(Embedded::UnknownCommand, Embedded::Command));
            }
            Token::Name("ENVIRON") => {
                let name = match (at(index + 1), at(index + 2), at(index + 3)) {
                    (Some(Token::Sign('[')), Some(Token::Text(name)), Some(Token::Sign(']'))) => {
                        *name
                    }
                    _ => None,
                };
                effects.push(Embedded::Environment(name.map(str::to_owned)));
            }
            // The program can put any name among the files that are still to be read.
            Token::Name("ARGV") => effects.push(Embedded::UnknownRead),
            // gawk's `@load`, `@include`, and its ways to use a name that is computed.
            Token::Sign('@') | Token::Name("SYMTAB") => effects.push(Embedded::Import),
            Token::Name("print" | "printf") => printing_at = Some(depth),
            Token::Name("getline") => is_getting = true,
            Token::Sign('(' | '[') => depth += 1,
            Token::Sign(')' | ']') => (depth, is_getting) = (depth.saturating_sub(1), false),
            Token::Sign('\n')
                if matches!(
                    index.checked_sub(1).and_then(at),
                    Some(Token::Sign(',' | '&' | 'o'))
                ) => {}
            Token::Sign(';' | '\n' | '{' | '}') => (printing_at, is_getting) = (None, false),
            Token::Sign('|') => {
                effects.push(literal(index + 1).map_or(Embedded::UnknownCommand, Embedded::Command))
            }
            Token::Sign('>')
                if printing_at == Some(depth) && at(index + 1) != Some(&Token::Sign('>')) =>
            {
                effects.push(literal(index + 1).map_or(Embedded::UnknownWrite, Embedded::Write));
            }
            Token::Sign('<') if is_getting => {
                effects.push(literal(index + 1).map_or(Embedded::UnknownRead, Embedded::Read))
            }
            _ => {}
        }
    }
    effects
}

/// `||` becomes the sign `o`, so that a `|` is always a pipe.
fn tokens(program: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = program;
    while let Some(first) = rest.chars().next() {
        let after = rest.get(first.len_utf8()..).unwrap_or_default();
        let follows_operand = match tokens.last() {
            Some(Token::Name(name)) => {
                !matches!(*name, "print" | "printf" | "return" | "in" | "case" | "else" | "do")
            }
            Some(Token::Text(_) | Token::Regex | Token::Sign(')' | ']' | '+' | '-')) => true,
            _ => false,
        };
        let (token, next) = match first {
            ' ' | '\t' => (None, after),
            '\\' => (None, after.strip_prefix('\n').unwrap_or(after)),
            '#' => (None, after.trim_start_matches(|character| character != '\n')),
            '"' => {
                let (inside, next) = delimited(after, '"');
                (Some(Token::Text(Some(inside).filter(|text| !text.contains('\\')))), next)
            }
            '/' if !follows_operand => (Some(Token::Regex), delimited(after, '/').1),
            '|' => after
                .strip_prefix('|')
                .map_or((Some(Token::Sign('|')), after), |next| (Some(Token::Sign('o')), next)),
            _ if continues_name(first) => {
                let next = rest.trim_start_matches(continues_name);
                (rest.strip_suffix(next).map(Token::Name), next)
            }
            _ => (Some(Token::Sign(first)), after),
        };
        tokens.extend(token);
        rest = next;
    }
    tokens
}

/// The text before the closing `delimiter`, and after it.
fn delimited(text: &str, delimiter: char) -> (&str, &str) {
    let (mut is_escaped, mut is_in_bracket) = (false, false);
    let is_end = |character: char| {
        let was_escaped = std::mem::take(&mut is_escaped);
        match character {
            _ if was_escaped => return false,
            '\\' => is_escaped = true,
            '[' | ']' if delimiter == '/' => is_in_bracket = character == '[',
            _ => {}
        }
        character == delimiter && !is_in_bracket
    };
    text.split_once(is_end).unwrap_or((text, ""))
}
