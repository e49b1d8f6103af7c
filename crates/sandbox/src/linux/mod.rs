//! Three kinds of process make a sandbox.
//!
//! | Process | Job |
//! |---|---|
//! | The front | It is the caller's own process. It passes signals on, and returns as soon as the command ends |
//! | The broker | It serves the system calls of the command and of all its descendants, which it adopts, and ends with the last of them |
//! | The command | It runs under the floor and the filter |
//!
//! One rule holds everywhere in the broker: a call that was judged by a pointer is never continued
//! in the kernel, since another thread can change what the pointer shows. The broker copies the
//! path once, resolves it to a descriptor, judges the name that the kernel gives that descriptor,
//! and acts on that same descriptor.

mod affinity;
mod broker;
mod caller;
mod calls;
mod filter;
mod floor;
mod front;
mod launch;
mod owned;
mod pool;
mod processes;
mod proxy;
mod resolve;
mod sys;
mod table;

pub(crate) use front::run;
pub(crate) use sys::process::{die_of, is_confined};
