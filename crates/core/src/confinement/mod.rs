//! Confinement: the kernel holds a running command to the policy, so the gate need not see inside
//! it.
//!
//! Core makes both decisions, and a sandbox only carries them out.
//!
//! | When | Question | Module |
//! |---|---|---|
//! | Before the call | Is the line confined, and which of its asks does that answer? | [`verdict`] |
//! | While it runs | May it do this? If not, may a person be asked? | [`run`] |
//!
//! Take `npm test`, whose tests load `.env`. The preset's deferred ask becomes an allow, and the line
//! is confined. Each library that Node loads is an [`Attempt`] that passes. The one on `.env` meets
//! a [`Wall`], and a yes there can be remembered for `npm test` and that file.

mod line;
mod manner;
mod run;
#[cfg(test)]
mod tests;
mod verdict;
mod wall;
mod warden;

pub(crate) use line::Line;
pub use manner::Manner;
pub use run::{ConfinedRun, SCRATCH_MARK};
pub(crate) use verdict::{confine, confine_for_link};
pub use wall::{Allowance, Wall};
pub use warden::{Attempt, File, FileKind, Limit, Warden};
