//! Connects the dialog to a terminal.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use askgate_adapters_fs::SystemClock;
use askgate_core::Notification;
use askgate_forwarding::Clock;
use async_channel::Receiver;
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event as Input};
use crossterm::style::Print;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{execute, queue};
use futures_lite::future::or;

use super::dialog::{Dialog, Flow};
use super::events::{Event, EventSender};
use super::view::{Frame, Size};

/// Runs until the person quits.
pub(super) async fn converse(
    mut dialog: Dialog,
    sender: Arc<EventSender<(Input, Instant)>>,
    events: Receiver<Event<(Input, Instant)>>,
) -> io::Result<()> {
    let _screen = Screen::enter()?;
    // Keys are timed as they are read, so that slow drawing cannot space them out.
    thread::Builder::new().spawn(move || {
        while let Ok(input) = event::read() {
            sender.send(Event::Input((input, Instant::now())));
        }
        sender.send(Event::Ended);
    })?;
    loop {
        let now = Instant::now();
        if events.is_empty() {
            dialog.pass_time(now);
            draw(&dialog.frame(size(), now))?;
            dialog.drawn(Instant::now());
        }
        let next_change = dialog.next_change(now);
        let event = async { Some(events.recv().await.unwrap_or(Event::Ended)) };
        let time_passed = async {
            match next_change {
                Some(at) => SystemClock.sleep(at.saturating_duration_since(Instant::now())).await,
                None => std::future::pending().await,
            }
            None
        };
        let Some(event) = or(event, time_passed).await else { continue };
        match event {
            Event::Asked(ask) => {
                dialog.add(*ask);
                ring(&dialog.settings.prompt_notifications)?;
            }
            Event::Closed => dialog.drop_withdrawn(),
            Event::Warning(message) => dialog.warn(&message),
            Event::Input((Input::Key(key), at)) => {
                if dialog.press(key, at) == Flow::Quit {
                    return Ok(());
                }
            }
            Event::Input((Input::Paste(text), at)) => dialog.paste(&text, at),
            Event::Input((Input::Resize(..), _)) => dialog.resized(),
            Event::Input(_) => {}
            Event::Ended => return Ok(()),
        }
    }
}

/// The terminal is as it was once this is dropped.
struct Screen;

impl Screen {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        // Pasted text must not pass for keys.
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // These fail only if the terminal has gone.
        let _ = execute!(
            io::stdout(),
            DisableBracketedPaste,
            EnableLineWrap,
            Show,
            LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

fn size() -> Size {
    // A bare pseudo-terminal has no size.
    let known = terminal::window_size().ok().filter(|size| size.columns > 0 && size.rows > 0);
    known.map_or(Size { width: 80, height: 24 }, |size| Size {
        width: size.columns.into(),
        height: size.rows.into(),
    })
}

fn draw(frame: &Frame) -> io::Result<()> {
    let mut bytes = Vec::new();
    queue!(bytes, Hide)?;
    for (row, line) in (0..).zip(&frame.lines) {
        queue!(bytes, MoveTo(0, row), Clear(ClearType::CurrentLine), Print(line))?;
    }
    if let Some(column) = frame.cursor {
        let [column, row] = [column, frame.lines.len().saturating_sub(1)]
            .map(|at| at.try_into().unwrap_or(u16::MAX));
        queue!(bytes, MoveTo(column, row), Show)?;
    }
    send(&bytes)
}

/// A notification can outlive the prompt and show on a locked screen, so it says nothing of the
/// call.
fn ring(notifications: &[Notification]) -> io::Result<()> {
    let desktop = notifications.iter().map(|notification| match notification {
        Notification::Osc9 => "\x1b]9;askgate: an agent needs approval\x07",
        Notification::Osc777 => "\x1b]777;notify;askgate;An agent needs approval\x07",
        _ => "",
    });
    send(desktop.chain(["\x07"]).collect::<String>().as_bytes())
}

fn send(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}
