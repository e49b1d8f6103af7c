//! JSON with comments and trailing commas.

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use askgate_core::Span;

use super::{MAX_DEPTH, Member, Node, Value, start_of};
use crate::report::Report;

const USE_DOUBLE_QUOTES: &str =
    "put keys and text in straight double quotes, as in \"rm *\": \"deny\"";
const SCANNER_OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
/// Each recovery can scan to the end of the text, so their number is bounded.
const MAX_RECOVERIES: usize = 100;

/// As much of `text` as can be read, or nothing if it is empty. Only the first fault is reported,
/// since the others tend to follow from it.
pub(crate) fn read<'a>(text: &'a str, report: &mut Report<'_>) -> Option<Node<'a>> {
    let offset = start_of(text);
    let mut reader = Reader {
        text,
        scanner: Scanner::new(text.get(offset..)?, &SCANNER_OPTIONS),
        offset,
        token: None,
        span: Span::default(),
        previous: Span::default(),
        line: 1,
        recoveries: 0,
        fault: None,
    };
    reader.advance();
    let mut root = reader.token.is_some().then(|| reader.value(0)).flatten();
    if reader.token.is_some() {
        reader.fail(
            reader.span,
            "there is more text after the end of the policy",
            "look for a stray } above this",
        );
        if let Some(Node { value: Value::Map(members), .. }) = &mut root {
            members.extend(reader.members(0));
        }
    }
    if let Some((span, message, hint)) = reader.fault {
        report.error(span, message, hint);
    }
    root
}

struct Reader<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
    /// Where the scanner's text starts in `text`.
    offset: usize,
    token: Option<Token<'a>>,
    span: Span,
    previous: Span,
    line: usize,
    recoveries: usize,
    fault: Option<(Span, &'static str, &'static str)>,
}

impl<'a> Reader<'a> {
    fn fail(&mut self, span: Span, message: &'static str, hint: &'static str) {
        self.fault.get_or_insert((span, message, hint));
    }

    fn advance(&mut self) {
        self.previous = self.span;
        let (token, span) = self.scan();
        let passed = Span::new(self.span.end, span.start).of(self.text);
        self.line += passed.bytes().filter(|byte| *byte == b'\n').count();
        (self.token, self.span) = (token, span);
    }

    /// The next token that is no comment. The rest of a line that cannot be scanned is skipped.
    fn scan(&mut self) -> (Option<Token<'a>>, Span) {
        while self.recoveries < MAX_RECOVERIES {
            let scanned = self.scanner.scan();
            let span = Span::new(
                self.offset + self.scanner.token_start(),
                self.offset + self.scanner.token_end(),
            );
            let (message, hint) = match scanned {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => continue,
                Ok(Some(Token::String(_)))
                    if span.of(self.text).bytes().any(|byte| byte == b'\n') =>
                {
                    UNCLOSED_TEXT
                }
                Ok(token) => return (token, span),
                Err(error) => {
                    scan_fault(error.kind(), self.text.get(span.start..).unwrap_or_default())
                }
            };
            let rest = self.text.get(span.start..).unwrap_or_default();
            self.offset = span.start + rest.find(['\n', '\r']).unwrap_or(rest.len());
            self.fail(Span::new(span.start, self.offset), message, hint);
            self.scanner =
                Scanner::new(self.text.get(self.offset..).unwrap_or_default(), &SCANNER_OPTIONS);
            self.recoveries += 1;
        }
        (None, Span::new(self.text.len(), self.text.len()))
    }

    fn take(&mut self, expected: &Token<'_>) -> bool {
        let is_there = self.token.as_ref() == Some(expected);
        if is_there {
            self.advance();
        }
        is_there
    }

    /// value = map | list | text | number | boolean | null
    fn value(&mut self, depth: usize) -> Option<Node<'a>> {
        let start = self.span;
        let value = match self.token.take() {
            Some(Token::OpenBrace | Token::OpenBracket) if depth >= MAX_DEPTH => {
                self.fail(start, "this is nested too deeply", "a policy needs only a few levels");
                return None;
            }
            Some(Token::OpenBrace) => {
                self.advance();
                let members = self.members(depth + 1);
                if !self.take(&Token::CloseBrace) {
                    self.fail(
                        start,
                        "this { is never closed",
                        "add the missing }, or restore the end of the file",
                    );
                }
                Value::Map(members)
            }
            Some(Token::OpenBracket) => {
                self.advance();
                let items = self.items(depth + 1);
                if !self.take(&Token::CloseBracket) {
                    self.fail(start, "this [ is never closed", "add the missing ]");
                }
                Value::List(items)
            }
            Some(Token::String(text)) => self.text_value(Value::Text(text)),
            Some(Token::Word(word)) => self.text_value(Value::Text(word.into())),
            Some(Token::Number(digits)) => self.scalar(Value::Number(digits)),
            Some(Token::Boolean(flag)) => self.scalar(Value::Boolean(flag)),
            Some(Token::Null) => self.scalar(Value::Null),
            other => {
                let span = if other.is_some() { start } else { self.previous };
                self.token = other;
                self.fail(span, "a value is missing here", "a rule looks like \"rm *\": \"deny\"");
                return None;
            }
        };
        Some(Node { span: Span::new(start.start, self.previous.end), value })
    }

    fn text_value<T>(&mut self, value: T) -> T {
        if self.text.as_bytes().get(self.span.start) != Some(&b'"') {
            self.fail(self.span, "this needs double quotes", USE_DOUBLE_QUOTES);
        }
        self.scalar(value)
    }

    fn scalar<T>(&mut self, value: T) -> T {
        self.advance();
        value
    }

    /// members = (text ":" value ","?)*
    fn members(&mut self, depth: usize) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        loop {
            let (key_span, line) = (self.span, self.line);
            let key = match self.token.take() {
                Some(Token::String(key)) => self.text_value(key),
                Some(Token::Word(key)) => self.text_value(key.into()),
                end @ (None | Some(Token::CloseBrace)) => {
                    self.token = end;
                    return members;
                }
                _ => {
                    self.fail(key_span, "a key should be here", USE_DOUBLE_QUOTES);
                    self.advance();
                    continue;
                }
            };
            if !self.take(&Token::Colon) {
                self.fail(
                    key_span,
                    "a colon should follow this key",
                    "a rule looks like \"rm *\": \"deny\"",
                );
                if self.line != line {
                    continue;
                }
            }
            // After a skipped line, what follows is the next key and not this one's value.
            if self.recoveries > 0
                && self.line != line
                && matches!(self.token, Some(Token::String(_)))
            {
                continue;
            }
            members.extend(self.value(depth).map(|node| Member { key, key_span, line, node }));
            self.separator();
        }
    }

    /// items = (value ","?)*
    fn items(&mut self, depth: usize) -> Vec<Node<'a>> {
        let mut items = Vec::new();
        while !matches!(self.token, None | Some(Token::CloseBracket | Token::CloseBrace)) {
            match self.value(depth) {
                Some(item) => items.push(item),
                None if self.token.is_some() => self.advance(),
                None => {}
            }
            self.separator();
        }
        items
    }

    fn separator(&mut self) {
        if !self.take(&Token::Comma)
            && !matches!(self.token, None | Some(Token::CloseBrace | Token::CloseBracket))
        {
            self.fail(self.previous, "a comma should follow this", "separate entries with commas");
        }
    }
}

const UNCLOSED_TEXT: (&str, &str) =
    ("this text has no closing quote", "end it with \" on the same line");

fn scan_fault(kind: &ParseErrorKind, rest: &str) -> (&'static str, &'static str) {
    let line = rest.lines().next().unwrap_or_default();
    match kind {
        ParseErrorKind::String(_) if line.contains('\\') => {
            ("this text has an invalid escape", "write a backslash as \\\\ and a quote as \\\"")
        }
        ParseErrorKind::String(_) => UNCLOSED_TEXT,
        ParseErrorKind::UnterminatedCommentBlock => {
            ("this comment is never closed", "end it with */")
        }
        _ if line.starts_with(['“', '”', '‘', '’', '„']) => {
            ("these are typographic quotes", USE_DOUBLE_QUOTES)
        }
        _ if line.starts_with('#') => ("this is not JSON", "start a comment with //"),
        _ => ("this is not JSON", USE_DOUBLE_QUOTES),
    }
}
