//! A question on the terminal that is answered with a line, under the rule of [`super::keyboard`].

use std::io::{self, Write};
use std::time::{Duration, Instant};

use askgate_core::escape_controls;
use crossterm::event::{
    self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyModifiers,
};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{execute, style::Print};

use super::keyboard::{Keyboard, takes_effect_at};

const IGNORED: &str = "Ignored what was typed ahead or pasted. Pause, then type your answer.";

/// Whether the person says yes to `question`. Anything else is a no.
pub(crate) fn confirm(question: &str) -> io::Result<bool> {
    let answer = ask_line(&format!("{question} [y/N]"))?;
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}

/// The line that the person types in answer to `question`. It is empty if they give up.
pub(crate) fn ask_line(question: &str) -> io::Result<String> {
    let _raw = RawMode::enter()?;
    let mut keyboard = Keyboard::default();
    keyboard.question_drawn(Instant::now());
    loop {
        show(question, "")?;
        if let Some(line) = read_line(question, &keyboard)? {
            return Ok(line);
        }
        keyboard.note_text(Instant::now());
        write!(io::stderr(), "\r\n{IGNORED}\r\n")?;
        while let Some(input) = next_input(keyboard.ready_at().unwrap_or_else(Instant::now))? {
            if gives_up(&input) {
                return Ok(String::new());
            }
            keyboard.note_text(Instant::now());
        }
    }
}

/// `None` as soon as the input shows itself to be no deliberate answer.
fn read_line(question: &str, keyboard: &Keyboard) -> io::Result<Option<String>> {
    let (mut line, mut previous) = (String::new(), None);
    loop {
        let (input, at) = (event::read()?, Instant::now());
        let key = match input {
            _ if gives_up(&input) => return Ok(Some(String::new())),
            Event::Key(key) if keyboard.is_ready(at) => key,
            Event::Key(_) | Event::Paste(_) => return Ok(None),
            _ => continue,
        };
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, has_control) {
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                if line.is_empty() {
                    return Ok(Some(line));
                }
                return match takes_effect_at(previous, at) {
                    Some(due) if next_input(due)?.is_none() => Ok(Some(line)),
                    _ => Ok(None),
                };
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(line.pop()),
            (KeyCode::Char('u'), true) => line.clear(),
            (KeyCode::Char(character), false) => line.push(character),
            _ => {}
        }
        previous = Some(at);
        // Drawing between the keys of a paste would space them out as if they were typed.
        if !event::poll(Duration::ZERO)? {
            show(question, &line)?;
        }
    }
}

/// The next key or paste, if one comes by `deadline`.
fn next_input(deadline: Instant) -> io::Result<Option<Event>> {
    while event::poll(deadline.saturating_duration_since(Instant::now()))? {
        if let input @ (Event::Key(_) | Event::Paste(_)) = event::read()? {
            return Ok(Some(input));
        }
    }
    Ok(None)
}

fn gives_up(input: &Event) -> bool {
    let Event::Key(key) = input else { return false };
    key.code == KeyCode::Esc
        || key.modifiers == KeyModifiers::CONTROL && matches!(key.code, KeyCode::Char('c' | 'd'))
}

fn show(question: &str, line: &str) -> io::Result<()> {
    let text = format!("\r{question} {}", escape_controls(line));
    execute!(io::stderr(), Print(text), Clear(ClearType::UntilNewLine))
}

/// The terminal is as it was once this is dropped.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let raw = Self;
        execute!(io::stderr(), EnableBracketedPaste)?;
        Ok(raw)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        // These fail only if the terminal has gone.
        let _ = execute!(io::stderr(), DisableBracketedPaste, Print("\r\n"));
        let _ = terminal::disable_raw_mode();
    }
}
