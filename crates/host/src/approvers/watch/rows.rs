//! Breaks text into rows of a screen, so that none of it is lost past the edge.

use askgate_core::{Span, escape_controls};
use crossterm::style::Stylize;
use unicode_width::UnicodeWidthChar;

use super::queue::Ask;
use crate::render::style::{Style, Tone};

/// A row of the call, ready to print.
pub(super) struct Row {
    pub text: String,
    /// The line of the call that it is part of, from 1.
    pub line: usize,
    pub is_marked: bool,
}

pub(super) fn columns(character: char) -> usize {
    // The emoji selector can widen the character before it.
    if character == '\u{fe0f}' { 1 } else { character.width().unwrap_or(1) }
}

/// How many bytes of `text` fit in `width`.
fn fitting(text: &str, width: usize) -> usize {
    let mut used = 0;
    let is_past = |(_, character): &(usize, char)| {
        used += columns(*character);
        used > width
    };
    text.char_indices().find(is_past).map_or(text.len(), |(end, _)| end)
}

/// What fits of `text`, ending in `…` if that is not all.
pub(crate) fn clip(text: &str, width: usize) -> String {
    if fitting(text, width) == text.len() {
        return text.to_owned();
    }
    format!("{}…", text.split_at(fitting(text, width.saturating_sub(1))).0)
}

/// `text` after `bullet`, broken after a `separator` where there is one, with later rows indented
/// to match.
pub(super) fn wrap(bullet: &str, text: &str, separator: &str, width: usize) -> Vec<String> {
    let (mut rows, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let fits =
            fitting(rest, width.saturating_sub(bullet.len())).max(rest.ceil_char_boundary(1));
        let after_separator = rest.split_at(fits).0.rfind(separator).map(|at| at + separator.len());
        let end = if fits < rest.len() { after_separator.unwrap_or(fits) } else { fits };
        let (row, later) = rest.split_at(end);
        rows.push(format!("{:1$}{row}", if rows.is_empty() { bullet } else { "" }, bullet.len()));
        rest = later;
    }
    rows
}

/// The whole command with its asking parts marked, and then any preview. Every row has a margin, so
/// that none can pass for askgate's own words.
pub(super) fn call_rows(ask: &Ask, style: Style, width: usize) -> Vec<Row> {
    let texts = [(&ask.request.command, ask.marks()), (&ask.request.preview, Vec::new())];
    let texts = texts.iter().filter_map(|(text, marks)| Some((text.as_deref()?, marks)));
    let lines: usize = texts.clone().map(|(text, _)| text.split('\n').count()).sum();
    let digits = lines.to_string().len();
    let room = width.saturating_sub(digits + 5);
    let mut writer =
        Writer { style, digits, room, rows: Vec::new(), line: 1, runs: Vec::new(), used: 0 };
    for (text, marks) in texts {
        writer.write(text, marks);
    }
    writer.rows
}

struct Writer {
    style: Style,
    digits: usize,
    room: usize,
    rows: Vec<Row>,
    line: usize,
    /// The row so far, in runs that are marked or not.
    runs: Vec<(bool, String)>,
    used: usize,
}

impl Writer {
    fn write(&mut self, text: &str, marks: &[Span]) {
        let (mut marks, mut marked_until) = (marks.iter().peekable(), 0);
        for (at, character) in text.char_indices().chain([(text.len(), '\n')]) {
            while let Some(mark) = marks.next_if(|mark| mark.start <= at) {
                marked_until = marked_until.max(mark.end);
            }
            if character == '\n' {
                self.end_row();
                self.line += 1;
            } else {
                let mut bytes = [0; 4];
                let shown = escape_controls(character.encode_utf8(&mut bytes));
                for shown in shown.chars() {
                    self.put(shown, at < marked_until);
                }
            }
        }
    }

    fn put(&mut self, character: char, is_marked: bool) {
        if self.used + columns(character) > self.room {
            self.end_row();
        }
        self.used += columns(character);
        match self.runs.last_mut() {
            Some((was_marked, run)) if *was_marked == is_marked => run.push(character),
            _ => self.runs.push((is_marked, character.into())),
        }
    }

    fn end_row(&mut self) {
        let Self { style, digits, line, .. } = *self;
        let is_marked = self.runs.iter().any(|(is_marked, _)| *is_marked);
        let is_continued = self.rows.last().is_some_and(|row| row.line == line);
        let number = if is_continued { String::new() } else { line.to_string() };
        let mut text = if is_marked { style.paint(Tone::Caution, '>') } else { " ".to_owned() };
        text += &style.paint(Tone::Faint, format_args!(" {number:>digits$} | "));
        for (is_marked, run) in self.runs.drain(..) {
            text += &if is_marked {
                style.paint(Tone::Caution, run).underlined().to_string()
            } else {
                run
            };
        }
        self.used = 0;
        self.rows.push(Row { text, line, is_marked });
    }
}
