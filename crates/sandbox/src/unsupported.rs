//! Any system but Linux on x86-64 or arm64.

use std::process::Command;
use std::sync::Arc;

use askgate_core::Warden;

use crate::{Ended, Error, Sandbox};

pub(crate) fn run(_: &Sandbox, _: Command, _: Arc<dyn Warden>) -> Result<Ended, Error> {
    Err(Error::Unsupported("confinement needs Linux on x86-64 or arm64".to_owned()))
}

pub(crate) fn is_confined() -> bool {
    false
}

pub(crate) fn die_of(_signal: i32) {}
