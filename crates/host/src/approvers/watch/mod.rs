//! `askgate watch`: answers the asks of agents that have no prompt of their own.

mod desk;
mod dialog;
mod editor;
mod json;
mod keyboard;
pub(crate) mod line;
mod menu;
mod queue;
pub(crate) mod rows;
mod terminal;
#[cfg(test)]
mod tests;
mod view;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, ensure};
use askgate_adapters_fs::{FileMailbox, SystemClock};
use askgate_core::ConfigReader;
use askgate_forwarding::{Address, InboxProcessor, PermissionForwarder};
use async_channel::Receiver;
use desk::{Desk, Event};
use futures_lite::future::{or, poll_once};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::render::style::Style;
use crate::{CodingAgent, Environment, Host};

/// Answers for `session`, or for any agent that has no other approver.
pub(crate) fn run(
    environment: &Environment,
    session: Option<&str>,
    as_json: bool,
) -> anyhow::Result<ExitCode> {
    let address = session.map(str::to_owned).map_or(Address::Shared, Address::Session);
    let queue = queue::Queue::new(environment.home());
    if as_json {
        return watch(environment, address, async |desk, events| {
            json::converse(queue, desk, events).await
        });
    }
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "watch needs a terminal. To answer from a script, use `askgate watch --json`"
    );
    let settings = Host::open(environment, CodingAgent::Pi, environment.cwd())
        .config()
        .current()
        .settings
        .clone();
    let dialog =
        dialog::Dialog::new(queue, settings, Style::of(&io::stdout(), environment), session);
    watch(environment, address, async |desk, events| terminal::converse(dialog, desk, events).await)
}

/// Takes the asks at `address` for as long as `converse` runs.
fn watch<Input: Send + 'static>(
    environment: &Environment,
    address: Address,
    converse: impl AsyncFnOnce(Arc<Desk<Input>>, Receiver<Event<Input>>) -> io::Result<()>,
) -> anyhow::Result<ExitCode> {
    let (desk, events) = Desk::open();
    let (mut signals, signalled) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, desk.clone());
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            signalled.send(Event::Ended);
            // A write to a pipe that nobody reads would never let it end.
            thread::sleep(std::time::Duration::from_secs(1));
            std::process::exit(128 + signal);
        }
    })?;

    let mailbox = Arc::new(FileMailbox::new(environment.agent_dir(), environment.state_dir()));
    let forwarder =
        PermissionForwarder::watcher(mailbox, Arc::new(SystemClock), desk.clone(), address);
    forwarder.open_inbox().context("cannot take asks")?;
    let mut inbox = forwarder.process_inbox(desk.clone());
    pollster::block_on(async {
        let ended = or(converse(desk, events), async { match inbox.as_mut().await {} }).await;
        // Sends the answers that were given last.
        poll_once(inbox).await;
        ended
    })?;
    Ok(ExitCode::SUCCESS)
}
