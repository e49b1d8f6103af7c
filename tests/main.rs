//! Tests of the composition root and the binary, each in a scratch home.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "tests")]

mod harness;

mod cases;
mod check;
mod layers;
mod workspace;
