//! Files that are named on the command line.

use anyhow::Context;
use askgate_adapters_fs::FsConfigSource;
use askgate_config_store::{ConfigSource, PolicyFile};
use askgate_core::LayerKind;

/// The text of the file at the absolute `path`, read as a policy file is.
pub(super) fn text(path: &str) -> anyhow::Result<String> {
    let file = FsConfigSource.read(path).with_context(|| format!("cannot read {path}"))?;
    Ok(file.with_context(|| format!("cannot read {path}: there is no such file"))?.text)
}

/// The policy in a `config.json` or in an agent's `.md` file, as the user's own.
pub(super) fn policy(path: &str, text: &str) -> anyhow::Result<PolicyFile> {
    match path.strip_suffix(".md").and_then(|stem| stem.rsplit('/').next()) {
        Some(agent) => PolicyFile::parse_agent(LayerKind::UserAgent, path, agent, text)
            .with_context(|| format!("{path} has no permission: block in its frontmatter")),
        None => Ok(PolicyFile::parse(LayerKind::User, path, text)),
    }
}
