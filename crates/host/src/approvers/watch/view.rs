//! Lays the dialog out on a screen of any size.

use askgate_core::{ApprovalRequest, Grant, escape_controls, shorten};
use crossterm::event::KeyCode;

use super::dialog::Mode;
use super::editor::Editor;
use super::menu::Item;
use super::queue::{Ask, Queue};
use super::rows::{Row, call_rows, clip, wrap};
use crate::render::style::{Style, Tone};

const QUEUE_ROWS: usize = 3;
const TITLE_ROWS: usize = 2;
const PAUSED: &str = "The ask that was shown has been withdrawn. Press Enter to go on.";
const TOO_SMALL: &str = "Too small to show the call, so it takes no yes. Enlarge the pane.";
/// A call that does not fit whole must get this many rows before it can be approved.
const FEWEST_CALL_ROWS: usize = 3;
const FEWEST_COLUMNS: usize = 20;

/// Whether a key would count now.
#[derive(Clone, Copy)]
pub(super) enum Readiness {
    NotYet,
    Typing,
    Ready { double_press: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

/// A line for each row of the screen.
pub(super) struct Frame {
    pub lines: Vec<String>,
    /// The cursor's column on the last row, while text is typed.
    pub cursor: Option<usize>,
}

/// The part that scrolls. A call can be megabytes long, so its rows are kept between frames.
#[derive(Default)]
pub(super) struct Pane {
    width: usize,
    call: Vec<Row>,
    title: String,
    asks: Vec<String>,
    /// `None` until the first frame, which opens at the first asking part.
    top: Option<usize>,
    height: usize,
    /// Whether the reasons and grants are too long to stay in sight, and so follow the call.
    holds_details: bool,
    /// Whether the last frame had room for enough of the call to judge it by.
    pub shows_call: bool,
}

impl Pane {
    /// Returns whether `key` is one that scrolls.
    pub(super) fn scroll(&mut self, key: KeyCode) -> bool {
        let (top, page) = (self.top.unwrap_or(0), self.height.saturating_sub(1).max(1));
        self.top = Some(match key {
            KeyCode::Up | KeyCode::Char('k') => top.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => top.saturating_add(1),
            KeyCode::PageUp => top.saturating_sub(page),
            KeyCode::PageDown | KeyCode::Char(' ') => top.saturating_add(page),
            KeyCode::Home | KeyCode::Char('g') => 0,
            KeyCode::End | KeyCode::Char('G') => usize::MAX,
            KeyCode::Char('m') => {
                self.mark_from(top.saturating_add(self.height)).or(self.mark_from(0)).unwrap_or(top)
            }
            _ => return false,
        });
        true
    }

    pub(super) fn reveal_grants(&mut self) {
        if self.holds_details {
            self.scroll(KeyCode::End);
        }
    }

    fn mark_from(&self, start: usize) -> Option<usize> {
        self.call.iter().skip(start).position(|row| row.is_marked).map(|found| start + found)
    }

    fn lay_out(&mut self, ask: &Ask, style: Style, width: usize) {
        if self.width != width {
            let text = ask.request.text();
            self.asks = text.asks.iter().flat_map(|line| wrap("  - ", line, " ", width)).collect();
            (self.width, self.title, self.call) = (width, text.title, call_rows(ask, style, width));
        }
    }

    /// The `room` rows that show the call and `details`.
    fn fill(
        &mut self,
        details: Vec<String>,
        room: usize,
        note: impl Fn(&str) -> String,
    ) -> Vec<String> {
        let call = self.call.iter().map(|row| &row.text);
        if self.call.len() + details.len() <= room {
            (self.top, self.holds_details) = (Some(0), false);
            self.shows_call = self.width >= FEWEST_COLUMNS;
            return call.cloned().chain(details).collect();
        }
        // Without a command or a preview, it is the details that name the call.
        let subject_rows = if self.call.is_empty() { details.len() } else { self.call.len() };
        let fewest_rows = subject_rows.min(FEWEST_CALL_ROWS);
        self.holds_details = details.len() > room * 2 / 3 || details.len() + fewest_rows >= room;
        let (scrolling, pinned) =
            if self.holds_details { (details, Vec::new()) } else { (Vec::new(), details) };
        self.height = room.saturating_sub(pinned.len() + 1);
        self.shows_call = self.height >= fewest_rows && self.width >= FEWEST_COLUMNS;
        let first_mark = || {
            self.mark_from(0).filter(|at| *at >= self.height).map_or(0, |at| at - self.height / 3)
        };
        let last_top = (self.call.len() + scrolling.len()).saturating_sub(self.height);
        let top = self.top.unwrap_or_else(first_mark).min(last_top);
        self.top = Some(top);
        let shown = call.chain(&scrolling).skip(top).take(self.height).cloned();
        shown.chain([note(&self.position(top, top < last_top))]).chain(pinned).collect()
    }

    fn position(&self, top: usize, has_more: bool) -> String {
        let (above, rest) = self.call.split_at(top.min(self.call.len()));
        let (shown, below) = rest.split_at(self.height.min(rest.len()));
        let mut notes = Vec::new();
        if let (Some(first), Some(last), Some(end)) =
            (shown.first(), shown.last(), self.call.last())
        {
            notes.push(format!("lines {}-{} of {}", first.line, last.line, end.line));
        }
        for (rows, side) in [(above, "above"), (below, "below")] {
            let marked = rows.iter().filter(|row| row.is_marked).count();
            if marked > 0 {
                notes.push(format!("{marked} asking {side} (m)"));
            }
        }
        if top > 0 && above.iter().all(|row| !row.is_marked) {
            notes.push("more above".to_owned());
        }
        if has_more {
            notes.push(if self.holds_details { "reasons below" } else { "more below" }.to_owned());
        }
        format!("-- {}; arrows scroll --", notes.join(", "))
    }
}

pub(super) struct View<'a> {
    pub size: Size,
    pub style: Style,
    pub heading: &'a str,
    pub queue: &'a Queue,
    pub is_paused: bool,
    pub readiness: Readiness,
}

impl View<'_> {
    pub(super) fn idle(&self, history: &[String]) -> Frame {
        let mut lines = vec![self.header("nothing waits"), String::new()];
        let recent =
            history.iter().skip(history.len().saturating_sub(self.size.height.saturating_sub(4)));
        lines.extend(recent.map(|line| self.line(Tone::Faint, line)));
        let footer = if self.is_paused {
            self.notice(PAUSED)
        } else {
            self.notice("Waiting for asks.  q quit")
        };
        self.finish(lines, footer, None)
    }

    pub(super) fn of_ask(
        &self,
        at: usize,
        grants: &[Grant],
        mode: &Mode,
        menu: &[(char, Item)],
        pane: &mut Pane,
    ) -> Frame {
        let asks = self.queue.asks();
        let Some(ask) = asks.get(at) else { return self.idle(&[]) };
        pane.lay_out(ask, self.style, self.size.width);

        let more = if asks.len() > 1 { " (Tab)" } else { "" };
        let mut lines = vec![self.header(&format!("ask {} of {}{more}", at + 1, asks.len()))];
        if asks.len() > 1 && self.size.height >= 20 {
            let first = at.saturating_sub(1).min(asks.len().saturating_sub(QUEUE_ROWS));
            lines.extend(asks.iter().enumerate().skip(first).take(QUEUE_ROWS).map(
                |(index, ask)| {
                    let (tone, pointer) =
                        if index == at { (Tone::Strong, '*') } else { (Tone::Faint, ' ') };
                    self.line(tone, &format!("{pointer} {}. {}", index + 1, summary(&ask.request)))
                },
            ));
        }
        lines.push(self.style.paint(Tone::Faint, "-".repeat(self.size.width)));
        let mut title = wrap("", &pane.title, " ", self.size.width);
        let last = title.split_off(title.len().min(TITLE_ROWS - 1)).concat();
        lines.extend(
            title
                .iter()
                .chain([&last])
                .filter(|row| !row.is_empty())
                .map(|row| self.line(Tone::Strong, row)),
        );

        let (footer, cursor) = self.footer(mode, grants, menu);
        // The menu's rows are always kept free, so that the call does not jump at a key.
        let menu_rows = self.footer(&Mode::Choosing, grants, menu).0.len();
        let room = self.size.height.saturating_sub(lines.len() + footer.len().max(menu_rows));
        let details = self.details(ask, &pane.asks, grants, mode);
        lines.extend(pane.fill(details, room, |note| self.line(Tone::Caution, note)));
        if !pane.shows_call && matches!(mode, Mode::Choosing) {
            let mut rows = wrap("", TOO_SMALL, " ", self.size.width);
            let refusals: Vec<_> = menu.iter().copied().filter(|it| it.1.refuses()).collect();
            rows.extend(self.notice(&keys(&refusals)));
            return self.finish(lines, rows, None);
        }
        self.finish(lines, footer, cursor)
    }

    fn details(&self, ask: &Ask, asks: &[String], edited: &[Grant], mode: &Mode) -> Vec<String> {
        let mut rows = vec![self.line(Tone::Strong, "Needs approval:")];
        rows.extend_from_slice(asks);
        let grants = match mode {
            Mode::Confirming(_, item, _)
            | Mode::ChoosingScope(item, _)
            | Mode::Pending(item, _) => item.grants(ask, edited),
            _ => edited.to_vec(),
        };
        if !grants.is_empty() {
            let is_amiss =
                edited != ask.request.grants && !ask.is_answered_by(&grants, self.queue.home());
            let but = if is_amiss { " (but not this call again)" } else { "" };
            rows.push(self.line(Tone::Strong, &format!("Remembering it would allow{but}:")));
        }
        for grant in grants {
            rows.extend(wrap("  - ", &grant.to_string(), " ", self.size.width));
        }
        rows
    }

    fn footer(
        &self,
        mode: &Mode,
        grants: &[Grant],
        menu: &[(char, Item)],
    ) -> (Vec<String>, Option<usize>) {
        let typing = |what: String, editor: &Editor| {
            let (text, column) = editor.window(self.size.width.saturating_sub(2));
            let mut rows = self.notice(&format!("{what}  Enter accepts, Esc goes back"));
            rows.push(format!("> {text}"));
            (rows, Some(column + 2))
        };
        let notice = match mode {
            _ if self.is_paused => PAUSED.to_owned(),
            Mode::GivingReason(editor) => {
                return typing("Tell the agent why not.".to_owned(), editor);
            }
            Mode::EditingGrant(at, editor) => {
                return typing(
                    format!("Grant {} of {}, where * is any text.", at + 1, grants.len()),
                    editor,
                );
            }
            Mode::Confirming(key, item, _) => {
                format!("Press {key} again to answer: {}.  Esc goes back", item.label())
            }
            Mode::ChoosingScope(item, _) => {
                format!("Allow ({}):  {}Esc goes back", item.label(), keys(&item.submenu()))
            }
            Mode::Pending(Item::Edit, _) => "Opening the editor…".to_owned(),
            Mode::Pending(item, _) => format!("Allowing: {}.  Any key takes it back", item.label()),
            Mode::Choosing => {
                let quit = if menu.iter().any(|(key, _)| *key == 'q') { "^C" } else { "q" };
                let mut rows = vec![self.hint()];
                rows.extend(self.notice(&format!("{}{quit} quit", keys(menu))));
                return (rows, None);
            }
        };
        (self.notice(&escape_controls(&notice)), None)
    }

    fn hint(&self) -> String {
        match self.readiness {
            Readiness::NotYet => String::new(),
            Readiness::Typing => self.line(Tone::Caution, "Typing is ignored. Pause, then answer."),
            Readiness::Ready { double_press: true } => {
                self.line(Tone::Faint, "To answer, press a key twice.")
            }
            Readiness::Ready { double_press: false } => {
                self.line(Tone::Faint, "To answer, press a key.")
            }
        }
    }

    fn notice(&self, text: &str) -> Vec<String> {
        wrap("", text, "  ", self.size.width)
            .iter()
            .map(|row| self.style.paint(Tone::Good, row))
            .collect()
    }

    fn header(&self, status: &str) -> String {
        let heading = clip(self.heading, self.size.width.saturating_sub(status.len() + 2));
        self.line(Tone::Strong, &format!("{heading}, {status}"))
    }

    fn line(&self, tone: Tone, text: &str) -> String {
        self.style.paint(tone, clip(text, self.size.width))
    }

    fn finish(&self, mut lines: Vec<String>, footer: Vec<String>, cursor: Option<usize>) -> Frame {
        lines.resize(self.size.height.saturating_sub(footer.len()), String::new());
        lines.extend(footer);
        lines.truncate(self.size.height);
        Frame { lines, cursor }
    }
}

fn keys(menu: &[(char, Item)]) -> String {
    let keys: String = menu.iter().map(|(key, item)| format!("{key} {}  ", item.label())).collect();
    escape_controls(&keys).into_owned()
}

/// Who wants what, in one line that is safe to show.
pub(super) fn summary(request: &ApprovalRequest) -> String {
    let project = request.project.rsplit('/').next().unwrap_or_default();
    let agent = request
        .agent
        .as_deref()
        .map(|agent| format!("{}, ", shorten(agent, 20)))
        .unwrap_or_default();
    let what = request
        .decision
        .principal()
        .map(|(access, _)| format!("{} {}", access.verb(), shorten(&access.subject(), 200)));
    escape_controls(&format!("[{agent}{}] {}", shorten(project, 20), what.unwrap_or_default()))
        .into_owned()
}
