//! The warden of a confined command. Core rules on each attempt, and this asks a person, logs the
//! refusals and keeps the policy fresh.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use askgate_adapters_fs::SystemClock;
use askgate_core::{
    Action, Allowance, Attempt, CallDetails, ConfinedRun, Limit, Manner, Resolution, SCRATCH_MARK,
    Wall, Warden,
};
use askgate_forwarding::Clock;
use futures_lite::future::{or, pending};

use super::note::{Note, Refusal};
use crate::PermissionSession;

/// A server can run for days, and a new deny must hold for it too.
const REFRESH_MS: u64 = 1000;
/// A command that tries every file of a disk must not fill the log.
const MOST_LOGGED: usize = 200;
const NOT_ASKED: &str = "a confined command is not held up for this";

pub(super) struct Keeper {
    run: ConfinedRun,
    session: PermissionSession,
    started: Instant,
    /// When the agent gives up on the command.
    timeout: Option<Duration>,
    refreshed_ms: AtomicU64,
    note: Mutex<Note>,
    /// The line without any known secret, for a prompt and the log.
    shown_line: OnceLock<String>,
    /// Held while a person is asked, so that one yes answers all who wait for the same.
    asked: Mutex<Asked>,
}

#[derive(Default)]
struct Asked {
    /// What has had its question.
    refused: HashSet<Allowance>,
    /// Whether someone was there and did not answer in time.
    has_timed_out: bool,
}

impl Keeper {
    pub(super) fn new(
        run: ConfinedRun,
        session: PermissionSession,
        note: Note,
        timeout: Option<Duration>,
    ) -> Self {
        let (started, refreshed_ms) = (Instant::now(), AtomicU64::new(0));
        Self {
            run,
            session,
            started,
            timeout,
            refreshed_ms,
            note: Mutex::new(note),
            shown_line: OnceLock::new(),
            asked: Mutex::default(),
        }
    }

    fn details(&self) -> CallDetails {
        let shown = self.shown_line.get_or_init(|| {
            let line = locked(&self.note).line().to_owned();
            let filter = self.session.gate().output_filter(None, None);
            filter.and_then(|mut it| it.text(&line)).unwrap_or(line)
        });
        CallDetails::new(None, Some(shown.clone()))
    }

    /// Notes and logs a refusal, once.
    fn refuse(&self, wall: &Wall) {
        let is_new = locked(&self.note).add(Refusal::of(wall)).is_some_and(|it| it <= MOST_LOGGED);
        if is_new {
            self.session.runner().refuse(&wall.call, &self.details(), NOT_ASKED);
        }
    }

    fn ask(&self, attempt: &Attempt<'_>, program: &str) -> bool {
        let mut asked = locked(&self.asked);
        let Some(wall) = self.run.wall(attempt, program) else { return true };
        if asked.has_timed_out || wall.retry.as_ref().is_none_or(|it| asked.refused.contains(it)) {
            self.refuse(&wall);
            return false;
        }
        // The command may be killed while it waits, and its note must then have this too.
        let refusal = Refusal::of(&wall);
        locked(&self.note).add(refusal.clone());
        let (details, runner) = (self.details(), self.session.runner());
        let answered = async { Some(runner.authorize(&wall.call, &details).await) };
        let outcome = pollster::block_on(or(answered, self.run_out_of_time()));
        match outcome.map(|it| (it.action(), it.answered_by.is_some(), it.resolution)) {
            Some((Action::Allow, is_answered, _)) => {
                // Without an answer it was judged again by its path, which may lead elsewhere now.
                if is_answered {
                    self.run.approve(&wall);
                }
                self.run.refresh();
                if self.run.wall(attempt, program).is_none() {
                    locked(&self.note).remove(&refusal);
                    return true;
                }
            }
            Some((.., Resolution::Refused { reason })) => {
                locked(&self.note).mark_refused_by_user(&refusal, reason);
            }
            Some(_) => {}
            None => asked.has_timed_out = true,
        }
        asked.refused.extend(wall.retry);
        false
    }

    /// Ends early enough for the command to fail, and for its note to reach the agent.
    async fn run_out_of_time<T>(&self) -> Option<T> {
        let Some(timeout) = self.timeout else { return pending().await };
        // One that has outlived its timeout runs in the background.
        let left = timeout.checked_sub(self.started.elapsed()).unwrap_or(timeout);
        SystemClock.sleep(left.saturating_sub(timeout / 4)).await;
        None
    }

    fn keep_fresh(&self) {
        let now = u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX);
        if now.saturating_sub(self.refreshed_ms.load(Ordering::Relaxed)) >= REFRESH_MS {
            self.refreshed_ms.store(now, Ordering::Relaxed);
            self.run.refresh();
        }
    }
}

impl Warden for Keeper {
    fn prepare(&self) {
        self.run.prepare();
    }

    fn allows(&self, attempt: &Attempt<'_>) -> bool {
        self.keep_fresh();
        self.run.allows(attempt)
    }

    fn appeal(&self, attempt: &Attempt<'_>, program: &str) -> bool {
        let Some(wall) = self.run.wall(attempt, program) else { return true };
        match wall.manner {
            Manner::Ask => return self.ask(attempt, program),
            Manner::Ignore => {}
            _ => self.refuse(&wall),
        }
        false
    }

    fn note(&self, limit: Limit) {
        locked(&self.note).add_limit(limit);
    }

    fn conclude(&self, has_succeeded: bool) -> String {
        self.run.conclude(has_succeeded);
        for top in self.run.new_repositories() {
            let folder = Path::new(&top).join(".git");
            if fs::canonicalize(&folder).is_ok_and(|real| real == folder) {
                // Without the mark, a later command is only asked about more.
                let _ = fs::File::create_new(folder.join(SCRATCH_MARK));
            }
        }
        // `grep` fails when it finds nothing, and no variable or socket is to blame.
        locked(&self.note).text(!has_succeeded && !self.run.only_reads())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
