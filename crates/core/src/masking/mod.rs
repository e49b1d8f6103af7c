//! Keeps known secrets out of what the model reads.
//!
//! A secret reaches a model without anyone opening its file: a failing test prints its settings, or
//! `git log -p` shows a tracked `.env`. Masking by shape would also hide the dummy token in a test
//! that the agent must edit. So this module masks only *known* secrets: the values that stand, right
//! now, in the files that the policy denies. The price is that it reads those files for every call.
//!
//! | Step | Module |
//! |---|---|
//! | Find the files, git's remotes and the variables | `sources` |
//! | Pick the credentials out of each | `credentials` |
//! | Spell each as it may be printed, and search for all at once | `forms`, `matcher` |
//! | Filter a tool's output, line by line | `output`, with `colours`, `diffs` and `searches` |
//! | Look at a call's input | `input` |
//!
//! Take `API_KEY=Zq7mK9x2Lm4P` in `.env`. A test that prints `key: Zq7mK9x2Lm4P` shows the model
//! `key: [askgate: API_KEY from .env]`. A write of that placeholder is denied, and a `curl` with the
//! value itself needs a person.
//!
//! No type here implements `Debug` with a value in it, and none is stored.

mod colours;
mod credentials;
mod diffs;
mod forms;
mod input;
mod known;
mod matcher;
mod output;
mod searches;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use input::Blanks;
pub(crate) use known::{KnownSecrets, Scope};
pub use output::OutputFilter;
pub use sources::{FileSearch, SecretSources};
