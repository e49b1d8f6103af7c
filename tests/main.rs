//! Tests of the composition root and the binary, each in a scratch home.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "tests")]

mod engine;
mod harness;

mod cases;
mod check;
mod grants;
mod hooks;
mod install_pi;
mod layers;
mod review_log;
mod serve;
mod serve_queries;
mod session;
mod workspace;
