//! `askgate watch`: answers the asks of agents that have no prompt of their own.

mod dialog;
mod editor;
mod events;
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
use askgate_core::{ApproverChain, ConfigReader};
use askgate_forwarding::{Address, InboxProcessor, PermissionForwarder};
use async_channel::Receiver;
use events::{Event, EventSender};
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
        return watch(environment, address, async |sender, events| {
            json::converse(queue, sender, events).await
        });
    }
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "watch needs a terminal. To answer from a script, use `askgate watch --json`"
    );
    let settings = Host::open(environment, CodingAgent::DEFAULT, environment.cwd())
        .config()
        .current()
        .settings
        .clone();
    let dialog =
        dialog::Dialog::new(queue, settings, Style::of(&io::stdout(), environment), session);
    watch(environment, address, async |sender, events| {
        terminal::converse(dialog, sender, events).await
    })
}

/// Takes the asks at `address` for as long as `converse` runs.
fn watch<Input: Send + 'static>(
    environment: &Environment,
    address: Address,
    converse: impl AsyncFnOnce(Arc<EventSender<Input>>, Receiver<Event<Input>>) -> io::Result<()>,
) -> anyhow::Result<ExitCode> {
    let (sender, events) = EventSender::open();
    let (mut signals, signalled) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, sender.clone());
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            signalled.send(Event::Ended);
            // The main thread may be blocked on a pipe that nobody reads, so exit from here if it
            // has not ended by itself.
            thread::sleep(std::time::Duration::from_secs(1));
            std::process::exit(128 + signal);
        }
    })?;

    let mailbox = Arc::new(FileMailbox::new(environment.agent_dir(), environment.state_dir()));
    let forwarder =
        PermissionForwarder::watcher(mailbox, Arc::new(SystemClock), sender.clone(), address);
    forwarder.open_inbox().context("cannot take asks")?;
    let mut inbox =
        forwarder.process_inbox(Arc::new(ApproverChain::default().then(sender.clone())));
    pollster::block_on(async {
        let ended = or(converse(sender, events), async { match inbox.as_mut().await {} }).await;
        // Sends the answers that were given last.
        poll_once(inbox).await;
        ended
    })?;
    Ok(ExitCode::SUCCESS)
}
