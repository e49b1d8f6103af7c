//! How a crate that embeds the gate tests its own code, with the mocks of the `mock` feature in
//! place of the ports.
//!
//! `cargo test -p askgate-core --features mock --example mocked`

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use std::sync::Arc;

use askgate_core::{
    Action, Config, ConfigReader, EmptyDisk, FileTool, Gate, Layer, LayerKind, PathProbe,
};
use askgate_core::{SessionRules, ToolCall, Workspace};

/// The code under test: the files that an agent may attach to a prompt without asking.
fn attachable<'a>(
    config: Arc<dyn ConfigReader>,
    probe: Arc<dyn PathProbe>,
    files: &[&'a str],
) -> Vec<&'a str> {
    let gate = Gate::new(
        config,
        Arc::new(SessionRules::in_memory()),
        probe,
        Workspace::new("/work", "/home/me"),
    );
    let resolver = gate.resolver();
    let is_allowed = |file: &&str| {
        resolver.judge(&ToolCall::file(FileTool::Read, *file)).action() == Action::Allow
    };
    files.iter().copied().filter(is_allowed).collect()
}

fn policy() -> Arc<Config> {
    let layer = Layer::new(LayerKind::User, "example");
    Arc::new(Config::from_layers([layer.with_rule("read", "*", Action::Allow).with_rule(
        "path",
        "*.env",
        Action::Deny,
    )]))
}

fn main() {
    println!("{:?}", attachable(Arc::new(policy()), Arc::new(EmptyDisk), &["README.md", ".env"]));
}

#[cfg(test)]
mod tests {
    use askgate_core::Entry;
    use askgate_core::mock::{MockConfigReader, MockPathProbe};

    use super::*;

    #[test]
    fn a_link_to_a_secret_is_not_attached() {
        let mut config = MockConfigReader::new();
        config.expect_current().once().return_const(policy());
        let mut disk = MockPathProbe::new();
        disk.expect_entry().returning(|path| match path {
            "/work" => Entry::Folder,
            "/work/notes.txt" => Entry::Link(".env".into()),
            _ => Entry::File,
        });

        assert_eq!(
            attachable(Arc::new(config), Arc::new(disk), &["README.md", "notes.txt"]),
            ["README.md"]
        );
    }
}
