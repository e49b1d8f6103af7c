//! Lets a one-call process that is told to stop withdraw its ask and log that first.

use std::thread;

use futures_lite::future::{or, pending};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Waits for `asking`. On a signal it is dropped, and the process then ends as that signal would
/// have ended it.
pub(crate) fn wait_unless_stopped<T>(asking: impl Future<Output = T>) -> T {
    let (sender, stop) = async_channel::bounded(1);
    // Without the handlers, a signal still ends the process, and only the record is lost.
    if let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGTERM]) {
        thread::spawn(move || {
            signals.forever().try_for_each(|signal| sender.send_blocking(signal))
        });
    }
    let stopped = async {
        match stop.recv().await {
            Ok(signal) => Err(signal),
            Err(_) => pending().await,
        }
    };
    pollster::block_on(or(async { Ok(asking.await) }, stopped)).unwrap_or_else(|signal| {
        let _ = emulate_default_handler(signal);
        std::process::abort()
    })
}
