//! Tests of the composition root and the binary, each in a scratch home.

#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "tests"
)]

mod engine;
mod harness;

mod cases;
mod check;
mod config;
mod extends;
mod forwarding;
mod grants;
mod history;
mod hooks;
mod host_option;
mod import;
mod install_pi;
mod layers;
mod links;
mod manual;
mod masking;
#[cfg(target_os = "linux")]
mod oracle;
mod policy_tools;
mod prompts;
mod pty;
mod repository;
mod review_log;
mod rule;
#[cfg(target_os = "linux")]
mod sandbox;
mod serve;
mod serve_queries;
mod session;
mod slips;
mod standard;
mod stored;
mod undo;
mod workspace;
