//! All colour and underlining.

use std::fmt::Display;
use std::io::IsTerminal;

use askgate_core::{Action, ConfigIssue, Severity, Span, escape_controls};
use clap::builder::styling::{self, AnsiColor};
use unicode_width::UnicodeWidthStr;

use crate::Environment;

/// How many characters of a long line are shown before an underlined part, within it, and after it.
const EXCERPT_WIDTHS: [usize; 3] = [60, 100, 40];

/// What a piece of text is to the reader.
#[derive(Clone, Copy)]
pub(crate) enum Tone {
    Good,
    Caution,
    Bad,
    Strong,
    Faint,
}

impl From<Action> for Tone {
    fn from(action: Action) -> Self {
        match action {
            Action::Allow => Self::Good,
            Action::Ask => Self::Caution,
            Action::Deny => Self::Bad,
        }
    }
}

/// How text is dressed for one stream.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    has_colour: bool,
}

impl Style {
    pub(crate) const PLAIN: Self = Self { has_colour: false };

    /// Colour on a terminal, unless `NO_COLOR` is set.
    pub(crate) fn of(stream: &impl IsTerminal, environment: &Environment) -> Self {
        let is_refused = environment.variable("NO_COLOR").is_some()
            || environment.variable("TERM") == Some("dumb");
        Self { has_colour: !is_refused && stream.is_terminal() }
    }

    /// `text` in a tone. It is not escaped here.
    pub(crate) fn paint(self, tone: impl Into<Tone>, text: impl Display) -> String {
        let style = match tone.into() {
            _ if !self.has_colour => styling::Style::new(),
            Tone::Good => AnsiColor::Green.on_default().bold(),
            Tone::Caution => AnsiColor::Yellow.on_default().bold(),
            Tone::Bad => AnsiColor::Red.on_default().bold(),
            Tone::Strong => styling::Style::new().bold(),
            Tone::Faint => styling::Style::new().dimmed(),
        };
        format!("{style}{text}{style:#}")
    }

    /// The line of `text` on which `span` starts, escaped and cut to size, and a line of carets to
    /// stand under it.
    pub(crate) fn underline(self, tone: impl Into<Tone>, text: &str, span: Span) -> [String; 2] {
        let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
        let rest = rest.lines().next().unwrap_or_default();
        let (marked, after) =
            rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(span.start)));
        let [lead, within, trail] = EXCERPT_WIDTHS;
        let shown = |part: &str| escape_controls(&part.replace('\t', "  ")).into_owned();
        let before = shown(&last_characters(before.rsplit('\n').next().unwrap_or_default(), lead));
        let (marked, after) = (
            shown(&askgate_core::shorten(marked, within)),
            shown(&askgate_core::shorten(after, trail)),
        );
        let carets = self.paint(tone, "^".repeat(marked.width().max(1)));
        [format!("{before}{marked}{after}"), format!("{}{carets}", " ".repeat(before.width()))]
    }

    /// A problem in a policy file, with its text underlined and its hint. It ends in a newline.
    pub(crate) fn issue(self, issue: &ConfigIssue) -> String {
        let (tone, label) = match issue.severity {
            Severity::Warning => (Tone::Caution, "warning"),
            _ => (Tone::Bad, "error"),
        };
        let mut lines = vec![format!("{}: {issue}", self.paint(tone, label))];
        if let Some(location) = &issue.location {
            let [text, carets] = self.underline(tone, &location.excerpt, location.underline);
            lines.push(format!(
                "{} {text}",
                self.paint(Tone::Faint, format_args!("{:>5} |", location.line))
            ));
            lines
                .push(format!("{} {carets}", self.paint(Tone::Faint, format_args!("{:>5} |", ""))));
        }
        let hint = issue.hint.as_deref().map(escape_controls);
        lines.extend(hint.map(|hint| format!("  {} {hint}", self.paint(Tone::Strong, "hint:"))));
        lines.join("\n") + "\n"
    }
}

fn last_characters(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit).and_then(|(at, cut)| text.get(at + cut.len_utf8()..))
    {
        Some(kept) => format!("…{kept}"),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Style = Style::PLAIN;

    #[test]
    fn carets_stand_under_the_span_past_wide_and_escaped_characters() {
        let text = "first\n日本\u{1b} rm x; ls\nlast";
        let start = text.find("rm").unwrap();
        let lines = PLAIN.underline(Tone::Bad, text, Span::new(start, start + 4));
        assert_eq!(lines, ["日本\\u{1b} rm x; ls", "           ^^^^"]);
    }

    #[test]
    fn a_long_line_is_cut_around_the_span() {
        let text = format!("{0}rm{0}", "x".repeat(5000));
        let [line, carets] = PLAIN.underline(Tone::Bad, &text, Span::new(5000, 5002));
        assert_eq!(line, format!("…{}rm{}…", "x".repeat(60), "x".repeat(40)));
        assert_eq!(carets.find('^'), Some(61));
    }

    #[test]
    fn only_a_coloured_style_writes_escape_codes() {
        assert_eq!(PLAIN.paint(Action::Deny, "deny"), "deny");
        assert_eq!(
            Style { has_colour: true }.paint(Action::Deny, "deny"),
            "\u{1b}[1m\u{1b}[31mdeny\u{1b}[0m"
        );
    }
}
