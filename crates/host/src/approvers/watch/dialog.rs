//! What each key does. It knows nothing of the terminal, and reads no clock.

use std::time::Instant;

use askgate_core::{Answer, ApprovalRequest, Choice, Grant, GrantScope, Settings, escape_controls};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::editor::Editor;
use super::keyboard::{Keyboard, SHORTEST_WAIT, takes_effect_at};
use super::menu::{Item, menu};
use super::queue::{Ask, Queue};
use super::view::{Frame, Pane, Readiness, Size, View, summary};
use crate::render::style::Style;

const HISTORY_LENGTH: usize = 50;

pub(super) struct Dialog {
    pub settings: Settings,
    style: Style,
    heading: String,
    queue: Queue,
    open: Option<Open>,
    keyboard: Keyboard,
    /// The size of the last frame.
    size: Option<Size>,
    /// Keys that were meant for an ask that has been withdrawn must not answer the next.
    is_paused: bool,
    /// What has happened, oldest first.
    history: Vec<String>,
}

/// The ask that is on the screen.
struct Open {
    id: String,
    /// As the person has edited them.
    grants: Vec<Grant>,
    mode: Mode,
    pane: Pane,
}

pub(super) enum Mode {
    Choosing,
    /// The item's key was pressed at that time, and must be pressed again.
    Confirming(char, Item, Instant),
    /// The item's submenu was opened at that time.
    ChoosingScope(Item, Instant),
    /// The item takes effect at that time, unless a key comes first.
    Pending(Item, Instant),
    GivingReason(Editor),
    EditingGrant(usize, Editor),
}

#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    Continue,
    Quit,
}

impl Dialog {
    pub(super) fn new(
        queue: Queue,
        settings: Settings,
        style: Style,
        session: Option<&str>,
    ) -> Self {
        let watched = session
            .map_or("every session".to_owned(), |id| format!("session {}", escape_controls(id)));
        let heading = format!("askgate watch: {watched}");
        Self {
            settings,
            style,
            heading,
            queue,
            open: None,
            keyboard: Keyboard::default(),
            size: None,
            is_paused: false,
            history: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, ask: Ask) {
        self.queue.push(ask);
        if self.open.is_none() {
            self.show(0);
        }
    }

    pub(super) fn drop_withdrawn(&mut self) {
        let withdrawn = self.queue.take_withdrawn();
        for request in &withdrawn {
            self.note("withdrawn", request);
        }
        if let Some(open) = self.open.take_if(|open| self.queue.find(&open.id).is_none()) {
            self.show(0);
            self.is_paused = self.open.is_some()
                || matches!(open.mode, Mode::GivingReason(_) | Mode::EditingGrant(..));
        }
    }

    pub(super) fn warn(&mut self, message: &str) {
        self.remember(format!("warning: {}", escape_controls(message)));
    }

    pub(super) fn paste(&mut self, text: &str, at: Instant) {
        match self.open.as_mut().map(|open| &mut open.mode) {
            Some(Mode::GivingReason(editor) | Mode::EditingGrant(_, editor)) => {
                editor.insert(text.trim_end_matches(['\r', '\n']));
            }
            _ => self.ignore_text(at),
        }
    }

    /// The ask must be read again at its new size before it is answered.
    pub(super) fn resized(&mut self) {
        self.keyboard.question_changed();
        if let Some(open) = &mut self.open {
            open.pane = Pane::default();
            open.take_back();
        }
    }

    pub(super) fn frame(&mut self, size: Size, now: Instant) -> Frame {
        if self.size.replace(size) != Some(size) {
            self.resized();
        }
        let menu = self.menu();
        let readiness = if self.keyboard.is_typing(now) {
            Readiness::Typing
        } else if self.keyboard.is_ready(now) {
            Readiness::Ready { double_press: self.settings.double_press_to_confirm }
        } else {
            Readiness::NotYet
        };
        let Self { style, heading, queue, is_paused, history, .. } = self;
        let view = View { size, style: *style, heading, queue, is_paused: *is_paused, readiness };
        match self.open.as_mut().and_then(|open| Some((queue.position(&open.id)?, open))) {
            Some((at, open)) => view.of_ask(at, &open.grants, &open.mode, &menu, &mut open.pane),
            None => view.idle(history),
        }
    }

    /// The last frame has reached the terminal.
    pub(super) fn drawn(&mut self, now: Instant) {
        self.keyboard.question_drawn(now);
    }

    /// When the dialog will next change with no key, if that is after `now`.
    pub(super) fn next_change(&self, now: Instant) -> Option<Instant> {
        match self.open.as_ref()?.mode {
            Mode::Pending(_, due) => Some(due),
            _ => self.keyboard.ready_at().filter(|ready_at| *ready_at > now),
        }
    }

    /// Tells the dialog that the time is `now`, and that no key has come meanwhile.
    pub(super) fn pass_time(&mut self, now: Instant) {
        if let Some(Open { mode: Mode::Pending(item, due), .. }) = self.open
            && due <= now
        {
            self.carry_out(item);
        }
    }

    /// Takes a key that was pressed `at` that time.
    pub(super) fn press(&mut self, key: KeyEvent, at: Instant) -> Flow {
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            return Flow::Quit;
        }
        if self.is_paused {
            self.is_paused = !matches!(key.code, KeyCode::Enter | KeyCode::Esc);
            self.keyboard.note_command(at);
            return Flow::Continue;
        }
        let is_plain = key.modifiers.difference(KeyModifiers::SHIFT).is_empty();
        let letter = if is_plain { key.code.as_char() } else { None };
        let item_in = |menu: Vec<(char, Item)>| menu.into_iter().find(|it| Some(it.0) == letter);
        let item = item_in(self.menu());
        let mode = self.open.as_mut().map(|open| std::mem::replace(&mut open.mode, Mode::Choosing));
        match mode.unwrap_or(Mode::Choosing) {
            _ if key.code == KeyCode::Esc => {}
            mode @ (Mode::GivingReason(_) | Mode::EditingGrant(..)) => self.edit(mode, key, at),
            Mode::Confirming(pressed, item, first) if letter == Some(pressed) => {
                self.choose(item, Some(first), at);
            }
            Mode::ChoosingScope(opened, first) => match item_in(opened.submenu()) {
                Some((_, item)) => self.choose(item, Some(first), at),
                None => self.ignore_text(at),
            },
            Mode::Choosing => match item {
                Some((key, item)) => self.begin(key, item, at),
                None if letter == Some('q') && !self.keyboard.is_typing(at) => return Flow::Quit,
                None => self.browse(key.code, at),
            },
            // A person who began a yes can still change it to a no at once.
            Mode::Confirming(..) | Mode::Pending(..) => match item {
                Some((key, item)) if item.refuses() => self.begin(key, item, at),
                _ if key.code.as_char().is_none() => self.browse(key.code, at),
                _ => self.ignore_text(at),
            },
        }
        Flow::Continue
    }

    fn menu(&self) -> Vec<(char, Item)> {
        match self.open.as_ref().and_then(|open| self.queue.find(&open.id)) {
            Some(ask) => menu(ask, &self.settings.permission_dialog_keys),
            None => Vec::new(),
        }
    }

    fn ignore_text(&mut self, at: Instant) {
        self.keyboard.note_text(at);
        if let Some(open) = &mut self.open {
            open.take_back();
        }
    }

    /// Takes the first key of an answer.
    fn begin(&mut self, key: char, item: Item, at: Instant) {
        let Some(open) = &mut self.open else { return };
        if !self.keyboard.is_ready(at) || !(open.pane.shows_call || item.refuses()) {
            return self.ignore_text(at);
        }
        if !item.refuses() && item != Item::Answer(Choice::Once) {
            open.pane.reveal_grants();
        }
        match item {
            Item::Always | Item::WholeServer => open.mode = Mode::ChoosingScope(item, at),
            // A word that begins with this key must not become part of the pattern.
            Item::Edit => open.mode = Mode::Pending(item, at + SHORTEST_WAIT),
            Item::DenyWithReason => self.choose(item, None, at),
            _ if self.settings.double_press_to_confirm => {
                open.mode = Mode::Confirming(key, item, at);
            }
            _ => self.choose(item, None, at),
        }
    }

    /// Takes the last key of an answer. A no takes effect at once, and a yes after a pause.
    fn choose(&mut self, item: Item, previous: Option<Instant>, at: Instant) {
        if item.refuses() {
            self.keyboard.note_command(at);
            return self.carry_out(item);
        }
        match (takes_effect_at(previous, at), &mut self.open) {
            (Some(due), Some(open)) => open.mode = Mode::Pending(item, due),
            _ => {
                self.ignore_text(previous.unwrap_or(at));
                self.ignore_text(at);
            }
        }
    }

    fn carry_out(&mut self, item: Item) {
        let Some(open) = &mut self.open else { return };
        let Some(ask) = self.queue.find(&open.id) else { return };
        open.mode = Mode::Choosing;
        match (item, item.answer(ask, &open.grants)) {
            (_, Some(answer)) => self.answer(answer),
            (Item::DenyWithReason, _) => open.mode = Mode::GivingReason(Editor::default()),
            (Item::Edit, _) => open.edit(0),
            _ => {}
        }
    }

    /// Takes a key for the line editor that `mode` holds.
    fn edit(&mut self, mut mode: Mode, key: KeyEvent, at: Instant) {
        self.keyboard.note_command(at);
        let Some(open) = &mut self.open else { return };
        match (&mut mode, key.code) {
            (Mode::GivingReason(editor), KeyCode::Enter) => {
                self.answer(Answer::Refused { reason: Some(editor.text()) });
            }
            (Mode::EditingGrant(index, editor), KeyCode::Enter) => {
                open.keep_edit(*index, &editor.text());
            }
            (Mode::GivingReason(editor) | Mode::EditingGrant(_, editor), _) => {
                editor.press(key);
                open.mode = mode;
            }
            _ => {}
        }
    }

    /// Takes a key that is no answer.
    fn browse(&mut self, code: KeyCode, at: Instant) {
        let Some(open) = &mut self.open else { return self.ignore_text(at) };
        let index = self.queue.position(&open.id).unwrap_or(0);
        let count = self.queue.asks().len();
        match code {
            KeyCode::Tab | KeyCode::Right if count > 1 => self.show((index + 1) % count),
            KeyCode::BackTab | KeyCode::Left if count > 1 => self.show((index + count - 1) % count),
            _ if !open.pane.scroll(code) => return self.ignore_text(at),
            _ => {}
        }
        if code.as_char().is_some() || self.keyboard.is_typing(at) {
            self.keyboard.note_command(at);
        }
    }

    fn answer(&mut self, answer: Answer) {
        let Some(open) = self.open.take() else { return };
        let outcome = match &answer {
            Answer::Once => "allowed once",
            Answer::Granted { scope: GrantScope::Project, .. } => "allowed in the project",
            Answer::Granted { scope: GrantScope::Everywhere, .. } => "allowed everywhere",
            Answer::Granted { .. } => "allowed for the session",
            _ => "refused",
        };
        if let Some(ask) = self.queue.find(&open.id) {
            self.remember(format!("{outcome}: {}", summary(&ask.request)));
        }
        for cleared in self.queue.answer(&open.id, answer) {
            self.note("allowed by that grant", &cleared);
        }
        self.show(0);
    }

    fn show(&mut self, index: usize) {
        self.keyboard.question_changed();
        self.open = self.queue.asks().get(index).map(|Ask { request, .. }| Open {
            id: request.id.clone(),
            grants: request.grants.clone(),
            mode: Mode::Choosing,
            pane: Pane::default(),
        });
    }

    fn note(&mut self, outcome: &str, request: &ApprovalRequest) {
        self.remember(format!("{outcome}: {}", summary(request)));
    }

    fn remember(&mut self, line: String) {
        self.history.drain(..self.history.len().saturating_sub(HISTORY_LENGTH));
        self.history.push(line);
    }
}

impl Open {
    /// Forgets an answer that has been begun.
    fn take_back(&mut self) {
        if !matches!(self.mode, Mode::GivingReason(_) | Mode::EditingGrant(..)) {
            self.mode = Mode::Choosing;
        }
    }

    fn edit(&mut self, at: usize) {
        if let Some(grant) = self.grants.get(at) {
            self.mode = Mode::EditingGrant(at, Editor::holding(&grant.coverage.to_string()));
        }
    }

    /// An empty pattern leaves the grant as it was.
    fn keep_edit(&mut self, at: usize, typed: &str) {
        if let Some(grant) = self.grants.get_mut(at)
            && !typed.trim().is_empty()
        {
            *grant = grant.clone().with_pattern(typed);
        }
        self.edit(at + 1);
    }
}
