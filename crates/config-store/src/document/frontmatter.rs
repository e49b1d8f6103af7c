//! The rules in an agent file's frontmatter.
//!
//! This is not a YAML library's job: people write keys that YAML forbids (`*: ask`), and a fault
//! outside the `permission:` block must not matter.

use std::borrow::Cow;

use askgate_core::Span;

use super::{MAX_DEPTH, Member, Node, Value, start_of};
use crate::report::Report;
use crate::vocabulary::{is_surface, resembles_permission};

const RULE_SHAPE: &str = "a rule looks like \"rm *\": deny, indented under its surface";

/// The frontmatter's `permission:` blocks as a map, or nothing if it has none. A block under a
/// misspelling of that key, or under a surface that lost its indent, is included if it holds an
/// action.
pub(crate) fn read<'a>(text: &'a str, report: &mut Report<'_>) -> Option<Node<'a>> {
    let mut lines = lines(text);
    let opening = lines.next()?;
    if opening.text.contains('\0') {
        report.error(opening.span(), "this is not UTF-8 text", "save the file as UTF-8");
    }
    if !opening.is_fence() {
        return None;
    }
    let mut is_closed = false;
    let is_inside = |line: &Line<'_>| {
        is_closed = line.is_fence() && line.indent <= opening.indent;
        !is_closed
    };
    let lines: Vec<_> =
        lines.take_while(is_inside).filter(|line| !line.text.starts_with('#')).collect();
    let margin = lines.iter().map(|line| line.indent).min()?;

    let mut members = Vec::new();
    for block in
        lines.chunk_by(|_, next| next.indent > margin || next.text.starts_with(['}', ']', '-']))
    {
        let Some((key, ..)) = block.first().and_then(|line| split_key(line.text)) else { continue };
        if !resembles_permission(&key) && !is_surface(&key) {
            continue;
        }
        let mut reader = Reader { lines: block, faults: Vec::new() };
        let found = reader.members(None, 0);
        if key == "permission" {
            reader
                .faults
                .into_iter()
                .for_each(|(span, message)| report.error(span, message, RULE_SHAPE));
            members.extend(found);
        } else {
            members.extend(found.into_iter().take(1).filter(|member| member.node.holds_action()));
        }
    }
    let span = Span::new(members.first()?.key_span.start, members.last()?.node.span.end);
    if !is_closed {
        report.error(
            opening.span(),
            "this frontmatter is never closed",
            "end it with a line of ---",
        );
    }
    Some(Node { span, value: Value::Map(members) })
}

/// What is left of a line, without the space around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    indent: usize,
    number: usize,
}

impl Line<'_> {
    fn is_fence(self) -> bool {
        self.text.starts_with("---")
    }

    fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    fn first(self, length: usize) -> Span {
        Span::new(self.start, self.start + length)
    }

    /// What follows the first `length` bytes, unless it is a comment.
    fn after(self, length: usize) -> Self {
        let text = self.text.get(length..).unwrap_or_default().trim_start();
        let start = self.start + self.text.len() - text.len();
        Self { text: if text.starts_with('#') { "" } else { text }, start, ..self }
    }
}

/// The lines that are not blank.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let (mut start, mut number) = (start_of(text), 1);
    let raw_lines = text.get(start..).unwrap_or_default().split_inclusive(['\n', '\r']);
    raw_lines.filter_map(move |raw| {
        let margin = raw.strip_suffix(raw.trim_start()).unwrap_or_default();
        let line = Line {
            text: raw.trim(),
            start: start + margin.len(),
            indent: margin.chars().count(),
            number,
        };
        start += raw.len();
        number += usize::from(raw.ends_with('\n'));
        (!line.text.is_empty()).then_some(line)
    })
}

struct Reader<'a, 'b> {
    lines: &'b [Line<'a>],
    faults: Vec<(Span, &'static str)>,
}

impl<'a> Reader<'a, '_> {
    fn next_below(&mut self, indent: Option<usize>) -> Option<Line<'a>> {
        let (line, rest) =
            self.lines.split_first().filter(|(line, _)| Some(line.indent) > indent)?;
        self.lines = rest;
        Some(*line)
    }

    fn fail<T>(&mut self, span: Span, message: &'static str) -> Option<T> {
        self.faults.push((span, message));
        None
    }

    /// members = (key ":" (text | flow | members))*, each indented further than `indent`
    fn members(&mut self, indent: Option<usize>, depth: usize) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        while let Some(line) = self.next_below(indent) {
            members.extend(self.member(line, depth));
        }
        members
    }

    fn member(&mut self, line: Line<'a>, depth: usize) -> Option<Member<'a>> {
        if line.text.starts_with("- ") {
            return self.fail(line.span(), "rules are a map, not a list");
        }
        let Some((key, key_length, length)) = split_key(line.text) else {
            return self.fail(line.span(), "this line is not a key and a value");
        };
        let (key_span, mut rest) = (line.first(key_length), line.after(length));
        let node = if depth >= MAX_DEPTH {
            return self.fail(key_span, "this is nested too deeply");
        } else if rest.text.is_empty() {
            let members = self.members(Some(line.indent), depth + 1);
            let end = members.last().map_or(key_span.end, |member| member.node.span.end);
            Node { span: Span::new(key_span.start, end), value: Value::Map(members) }
        } else if key == "reason" && depth > 2 {
            self.reason(rest)
        } else {
            let node = self.value(&mut rest, depth, false)?;
            if !rest.text.is_empty() {
                self.faults.push((rest.span(), "there is more text after the value"));
            }
            node
        };
        Some(Member { key, key_span, line: line.number, node })
    }

    /// Prose, which may run on over further lines.
    fn reason(&mut self, first: Line<'a>) -> Node<'a> {
        let is_block =
            first.text.trim_end_matches(['-', '+']).trim_end_matches(['|', '>']).is_empty();
        let mut parts = if is_block { Vec::new() } else { vec![first.text] };
        let mut span = first.span();
        while let Some(line) = self.next_below(Some(first.indent)) {
            parts.push(line.text);
            span.end = line.span().end;
        }
        let text = parts.join(" ");
        let text = match unquote(&text) {
            _ if is_block => text.clone(),
            Some((inner, _)) => inner.into_owned(),
            None => without_comment(&text).to_owned(),
        };
        Node { span, value: Value::Text(text.into()) }
    }

    /// value = "{" (key ":" value ","?)* "}" | text
    fn value(&mut self, rest: &mut Line<'a>, depth: usize, is_in_braces: bool) -> Option<Node<'a>> {
        if rest.text.starts_with('{') {
            return self.braces(rest, depth + 1);
        }
        let (text, length) = unquote(rest.text).unwrap_or_else(|| {
            let end = if is_in_braces { rest.text.find([',', '}']) } else { None };
            let end = end.unwrap_or(rest.text.len());
            let text = without_comment(rest.text.get(..end).unwrap_or_default());
            (text.into(), text.len())
        });
        let span = rest.first(length);
        *rest = rest.after(length);
        Some(Node { span, value: Value::Text(text) })
    }

    fn braces(&mut self, rest: &mut Line<'a>, depth: usize) -> Option<Node<'a>> {
        let opening = rest.first(1);
        if depth >= MAX_DEPTH {
            return self.fail(opening, "this is nested too deeply");
        }
        let mut members = Vec::new();
        *rest = rest.after(1);
        let fault = loop {
            if rest.text.is_empty() {
                let Some(line) = self.next_below(None) else {
                    break Some((opening, "this { is never closed"));
                };
                *rest = line;
            } else if rest.text.starts_with(',') {
                *rest = rest.after(1);
            } else if rest.text.starts_with('}') {
                break None;
            } else if let Some((key, key_length, length)) = split_key(rest.text) {
                let (key_span, line) = (rest.first(key_length), rest.number);
                *rest = rest.after(length);
                let node = self.value(rest, depth, true)?;
                members.push(Member { key, key_span, line, node });
            } else {
                break Some((rest.span(), "this is not a key and a value"));
            }
        };
        let length = if fault.is_some() { rest.text.len() } else { 1 };
        self.faults.extend(fault);
        let span = Span::new(opening.start, rest.start + length);
        *rest = rest.after(length);
        Some(Node { span, value: Value::Map(members) })
    }
}

/// The key that `text` starts with, its length as written, and the length up to and including its
/// colon.
fn split_key(text: &str) -> Option<(Cow<'_, str>, usize, usize)> {
    if let Some((key, length)) = unquote(text)
        && let Some(rest) = text.get(length..)?.trim_start().strip_prefix(':')
    {
        return Some((key, length, text.len() - rest.len()));
    }
    let ends_key = |colon: &usize| {
        text.get(colon + 1..).is_some_and(|it| it.chars().next().is_none_or(char::is_whitespace))
    };
    let colon = text
        .match_indices(':')
        .map(|(colon, _)| colon)
        .find(ends_key)
        .or_else(|| text.rfind(':'))?;
    let key = text.get(..colon)?.trim_end();
    // Taken as a bare key, one with a stray quote would never match.
    let has_stray_quote = key.starts_with(['“', '”', '‘', '’'])
        || key.starts_with(['"', '\'']) && unquote(key).is_none();
    (!key.is_empty() && !has_stray_quote).then(|| (key.into(), key.len(), colon + 1))
}

fn without_comment(text: &str) -> &str {
    let is_comment = |before: &&str| before.ends_with([' ', '\t']);
    text.match_indices('#')
        .filter_map(|(hash, _)| text.get(..hash))
        .find(is_comment)
        .unwrap_or(text)
        .trim_end()
}

/// The content of the quoted text that `text` starts with, and its length with the quotes.
fn unquote(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((index, character)) = characters.next() {
        // Any other backslash stays as it is, as in `find * -exec rm {} \;`.
        let escaped = characters.next_if(|&(_, next)| match quote {
            '"' => character == '\\' && matches!(next, '"' | '\\'),
            _ => character == quote && next == quote,
        });
        match escaped {
            Some((_, next)) => content.push(next),
            None if character == quote => return Some((content.into(), index + 1)),
            None => content.push(character),
        }
    }
    None
}
