//! Signals. A command may send them to its own processes and to those of its family, so that it can
//! stop a server that an earlier command left. Landlock's own scope would refuse that.

use askgate_core::Limit;
use rustix::io::Errno;

use super::{Call, DONE, Served};
use crate::platform::processes::Kinship;
use crate::platform::sys::listener::Reply;
use crate::platform::sys::process::send_signal;

impl Call<'_> {
    pub(super) fn kill(self, target: i32, signal: i32) -> Served {
        let processes = &self.broker.processes;
        let group = match target {
            // It only asks whether the process is there.
            1.. if signal == 0 => return send_signal(target, 0).map(|()| DONE),
            1.. => {
                return match processes.kinship(target)? {
                    Kinship::Own => Ok(Reply::Continue),
                    Kinship::Family => send_signal(target, signal).map(|()| DONE),
                    Kinship::Stranger => self.refuse(Limit::Signal, Errno::PERM),
                };
            }
            0 => Some(processes.stat(self.caller.thread)?.group),
            -1 => None,
            _ => Some(target.checked_neg().ok_or(Errno::SRCH)?),
        };
        // A group can hold the agent too, so each member is judged. The caller comes last, since
        // its end may be awaited.
        let own = self.caller.process()?;
        let is_member = |process: &i32| match group {
            Some(group) => processes.stat(*process).is_ok_and(|stat| stat.group == group),
            None => *process != own,
        };
        let mut members = Vec::from_iter(processes.all().filter(is_member));
        if members.is_empty() {
            return Err(Errno::SRCH);
        }
        members.retain(|it| matches!(processes.kinship(*it), Ok(Kinship::Own | Kinship::Family)));
        members.sort_by_key(|process| *process == own);
        let sent = Vec::from_iter(members.into_iter().map(|it| send_signal(it, signal)));
        match sent.iter().find(|it| it.is_ok()).or(sent.first()) {
            Some(result) => result.map(|()| DONE),
            None => self.refuse(Limit::Signal, Errno::PERM),
        }
    }

    /// Lets a call through that affects the process `target`, if that is the command's own.
    pub(super) fn aim_at(self, target: i32) -> Served {
        match target {
            0 => Ok(Reply::Continue),
            1.. if self.broker.processes.kinship(target)? == Kinship::Own => Ok(Reply::Continue),
            _ => self.refuse(Limit::Signal, Errno::PERM),
        }
    }
}
