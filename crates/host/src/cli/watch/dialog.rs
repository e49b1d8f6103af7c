//! What each key does. It knows nothing of the terminal.

use askgate_core::{
    Answer, ApprovalRequest, Direction, Grant, GrantScope, Settings, escape_controls,
};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::editor::Editor;
use super::queue::{Ask, Queue};
use super::view::{Frame, Pane, Size, View, summary};
use crate::cli::style::Style;

const HISTORY_LENGTH: usize = 50;

pub(super) struct Dialog {
    pub settings: Settings,
    style: Style,
    heading: String,
    queue: Queue,
    open: Option<Open>,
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
    /// This key has been pressed once.
    Confirming(char, Choice),
    ChoosingScope,
    GivingReason(Editor),
    EditingGrant(usize, Editor),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Once,
    Session,
    SessionBoth,
    Always,
    Edit,
    Deny,
    DenyWithReason,
}

impl Choice {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Session => "session",
            Self::SessionBoth => "session, read+write",
            Self::Always => "always",
            Self::Edit => "edit grant",
            Self::Deny => "no",
            Self::DenyWithReason => "no, with reason",
        }
    }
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
        Self { settings, style, heading, queue, open: None, is_paused: false, history: Vec::new() }
    }

    pub(super) fn add(&mut self, ask: Ask) {
        self.queue.push(ask);
        if self.open.is_none() {
            self.show(0);
        }
    }

    pub(super) fn drop_withdrawn(&mut self) {
        let withdrawn = self.queue.take_withdrawn();
        withdrawn.iter().for_each(|request| self.note("withdrawn", request));
        if let Some(open) = self.open.take_if(|open| self.queue.find(&open.id).is_none()) {
            self.show(0);
            self.is_paused = self.open.is_some()
                || matches!(open.mode, Mode::GivingReason(_) | Mode::EditingGrant(..));
        }
    }

    pub(super) fn warn(&mut self, message: &str) {
        self.remember(format!("warning: {}", escape_controls(message)));
    }

    pub(super) fn paste(&mut self, text: &str) {
        if let Some(Open {
            mode: Mode::GivingReason(editor) | Mode::EditingGrant(_, editor), ..
        }) = &mut self.open
        {
            editor.insert(text.trim_end_matches(['\r', '\n']));
        }
    }

    pub(super) fn frame(&mut self, size: Size) -> Frame {
        let choices = self.choices();
        let Self { style, heading, queue, is_paused, history, .. } = self;
        let view = View { size, style: *style, heading, queue, is_paused: *is_paused };
        match self.open.as_mut().and_then(|open| Some((queue.position(&open.id)?, open))) {
            Some((at, open)) => view.of_ask(at, &open.grants, &open.mode, &choices, &mut open.pane),
            None => view.idle(history),
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Flow {
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            return Flow::Quit;
        }
        if self.is_paused {
            self.is_paused = !matches!(key.code, KeyCode::Enter | KeyCode::Esc);
            return Flow::Continue;
        }
        let letter =
            key.code.as_char().filter(|_| key.modifiers.difference(KeyModifiers::SHIFT).is_empty());
        let choice = self.choices().into_iter().find(|(offered, _)| Some(*offered) == letter);
        let Some(open) = &mut self.open else {
            return if letter == Some('q') { Flow::Quit } else { Flow::Continue };
        };
        match (std::mem::replace(&mut open.mode, Mode::Choosing), key.code) {
            (_, KeyCode::Esc) => {}
            (Mode::GivingReason(editor), KeyCode::Enter) => {
                self.answer("refused", Answer::Refused { reason: Some(editor.text()) });
            }
            (Mode::EditingGrant(at, editor), KeyCode::Enter) => open.keep_edit(at, &editor.text()),
            (mut mode @ (Mode::GivingReason(_) | Mode::EditingGrant(..)), _) => {
                if let Mode::GivingReason(editor) | Mode::EditingGrant(_, editor) = &mut mode {
                    editor.press(key);
                }
                open.mode = mode;
            }
            (Mode::ChoosingScope, _) if letter == Some('p') => {
                self.grant("allowed in the project", GrantScope::Project)
            }
            (Mode::ChoosingScope, _) if letter == Some('e') => {
                self.grant("allowed everywhere", GrantScope::Everywhere)
            }
            (Mode::ChoosingScope, _) => {}
            (Mode::Confirming(pressed, choice), _) if letter == Some(pressed) => {
                self.choose(choice)
            }
            (_, code) => match choice {
                Some((key, choice)) => self.begin(key, choice),
                None if letter == Some('q') => return Flow::Quit,
                None => self.browse(code),
            },
        }
        Flow::Continue
    }

    /// The answers that apply to the open ask. Of two that share a key, the earlier has it.
    fn choices(&self) -> Vec<(char, Choice)> {
        let Some(ask) = self.open.as_ref().and_then(|open| self.queue.find(&open.id)) else {
            return Vec::new();
        };
        let (keys, grants) = (&self.settings.permission_dialog_keys, &ask.request.grants);
        let is_one_way =
            |grant: &Grant| matches!(grant.direction, Some(Direction::Read | Direction::Write));
        let offers = [
            (keys.deny, Choice::Deny, true),
            (keys.deny_with_reason, Choice::DenyWithReason, true),
            (keys.approve, Choice::Once, true),
            (keys.approve_session, Choice::Session, !grants.is_empty()),
            (keys.approve_session_both, Choice::SessionBoth, grants.iter().any(is_one_way)),
            (keys.approve_always, Choice::Always, ask.has_own_grants()),
            ('e', Choice::Edit, ask.has_own_grants()),
        ];
        let mut choices: Vec<(char, Choice)> = Vec::new();
        for (key, choice, applies) in offers {
            if applies && choices.iter().all(|(taken, _)| *taken != key) {
                choices.push((key, choice));
            }
        }
        choices.sort_by_key(|(_, choice)| *choice as u8);
        choices
    }

    fn begin(&mut self, key: char, choice: Choice) {
        let Some(open) = &mut self.open else { return };
        if matches!(choice, Choice::Session | Choice::SessionBoth | Choice::Always | Choice::Edit) {
            open.pane.reveal_grants();
        }
        let has_second_step =
            matches!(choice, Choice::Always | Choice::Edit | Choice::DenyWithReason);
        if self.settings.double_press_to_confirm && !has_second_step {
            open.mode = Mode::Confirming(key, choice);
        } else {
            self.choose(choice);
        }
    }

    fn choose(&mut self, choice: Choice) {
        let Some(open) = &mut self.open else { return };
        match choice {
            Choice::Once => self.answer("allowed once", Answer::Once),
            Choice::Deny => self.answer("refused", Answer::Refused { reason: None }),
            Choice::Session => self.grant("allowed for the session", GrantScope::Session),
            Choice::SessionBoth => {
                open.grants = open.grants.drain(..).map(Grant::in_both_directions).collect();
                self.choose(Choice::Session);
            }
            Choice::Always => open.mode = Mode::ChoosingScope,
            Choice::Edit => open.edit(0),
            Choice::DenyWithReason => open.mode = Mode::GivingReason(Editor::default()),
        }
    }

    fn browse(&mut self, code: KeyCode) {
        let Some(open) = &mut self.open else { return };
        let (at, count) = (self.queue.position(&open.id).unwrap_or(0), self.queue.asks().len());
        match code {
            KeyCode::Tab | KeyCode::Right if count > 1 => self.show((at + 1) % count),
            KeyCode::BackTab | KeyCode::Left if count > 1 => self.show((at + count - 1) % count),
            code => open.pane.scroll(code),
        }
    }

    fn grant(&mut self, outcome: &str, scope: GrantScope) {
        let grants = self.open.as_ref().map(|open| open.grants.clone()).unwrap_or_default();
        self.answer(outcome, Answer::Granted { scope, grants });
    }

    fn answer(&mut self, outcome: &str, answer: Answer) {
        let Some(open) = self.open.take() else { return };
        let line =
            self.queue.find(&open.id).map(|ask| format!("{outcome}: {}", summary(&ask.request)));
        line.into_iter().for_each(|line| self.remember(line));
        self.queue
            .answer(&open.id, answer)
            .iter()
            .for_each(|cleared| self.note("allowed by that grant", cleared));
        self.show(0);
    }

    fn show(&mut self, at: usize) {
        self.open = self.queue.asks().get(at).map(|Ask { request, .. }| Open {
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
    fn edit(&mut self, at: usize) {
        if let Some(grant) = self.grants.get(at) {
            self.mode = Mode::EditingGrant(at, Editor::holding(&grant.coverage.to_string()));
        }
    }

    /// An empty pattern leaves the grant as it was.
    fn keep_edit(&mut self, at: usize, typed: &str) {
        if let Some(grant) = self.grants.get_mut(at).filter(|_| !typed.trim().is_empty()) {
            *grant = grant.clone().with_pattern(typed);
        }
        self.edit(at + 1);
    }
}
