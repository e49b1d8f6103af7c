//! Shows and changes the settings, and offers trust, for a client's own menus.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use askgate_adapters_fs::atomic::{self, Durability};
use askgate_config_store::{Trust, TrustReview, digest};
use askgate_core::{ConfigReader, Settings, escape_controls};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::{Params, Reply, RpcError};
use crate::compose::trust::PolicyChange;
use crate::render::plain;
use crate::{Environment, PermissionSession};

/// What `config.reset` puts back.
const SWITCHES: [&str; 4] = ["yoloMode", "permissionReviewLog", "debugLog", "doublePressToConfirm"];

#[derive(Deserialize)]
struct Change {
    key: String,
    value: Value,
}

#[derive(Deserialize)]
struct TrustAnswer {
    digest: String,
    trusted: bool,
}

/// The reply to `method`, if it is one of these.
pub(super) fn handle(
    environment: &Environment,
    session: &PermissionSession,
    method: &str,
    params: Params<'_>,
) -> Option<Reply> {
    let store = session.host().config();
    let failed = |error: anyhow::Error| RpcError::failed(format!("{error:#}"));
    let text = match method {
        "config.show" => params
            .fields()
            .and_then(|params| Ok(plain::config(store, params.filled("agent")?.as_deref()))),
        "config.paths" => Ok(plain::config_paths(store)),
        "config.set" => params.parse().and_then(|change| set(session, &change).map_err(failed)),
        "config.reset" => reset(session).map_err(failed),
        "trust.offer" => {
            return Some(Ok(
                Offer::of(environment, session).map_or(Value::Null, |offer| offer.shown())
            ));
        }
        "trust.answer" => {
            params.parse().and_then(|answer| settle(environment, session, &answer).map_err(failed))
        }
        _ => return None,
    };
    session.refresh();
    Some(text.map(|text| json!({"lines": lines(&text)})))
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().collect()
}

fn set(session: &PermissionSession, Change { key, value }: &Change) -> anyhow::Result<String> {
    let store = session.host().config();
    let mut text = format!("Set {key} to {value} in {}.", store.save(key, value)?);
    text.extend(
        store.overriding_file(key).map(|later| format!(" But {later} sets it too, and wins here.")),
    );
    Ok(escape_controls(&text).into_owned())
}

fn reset(session: &PermissionSession) -> anyhow::Result<String> {
    let (now, defaults) =
        (json!(session.host().config().current().settings), json!(Settings::default()));
    let changed = SWITCHES.into_iter().filter(|key| now.get(key) != defaults.get(key));
    let changes = changed
        .filter_map(|key| Some(Change { key: key.to_owned(), value: defaults.get(key)?.clone() }));
    let said = changes.map(|change| set(session, &change)).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(if said.is_empty() {
        "The switches are at their defaults.".to_owned()
    } else {
        said.join("\n")
    })
}

/// An untrusted project policy that would loosen something.
struct Offer {
    review: TrustReview,
    changes: Vec<PolicyChange>,
    /// Stands for the project and the content of its policy.
    digest: String,
    /// An empty file that is there once the person has declined this content.
    declined_mark: PathBuf,
}

impl Offer {
    fn of(environment: &Environment, session: &PermissionSession) -> Option<Self> {
        let (store, workspace) = (session.host().config(), session.host().workspace());
        if matches!(store.trust(), Trust::NoPolicy | Trust::Trusted) {
            return None;
        }
        let review = store.review_trust(workspace);
        let loosens = review.rules.iter().any(|it| it.is_looser()) || !review.settings.is_empty();
        let digest = digest(&json!([workspace.project, review.pins]).to_string());
        let declined_mark = [&environment.state_dir(), "trust-declined", &digest].iter().collect();
        let changes = session.host().changes_since_trust(&review);
        loosens.then_some(Self { review, changes, digest, declined_mark })
    }

    fn shown(&self) -> Value {
        let review = plain::trust_review(&self.review, &self.changes);
        json!({"digest": self.digest, "declined": self.declined_mark.exists(), "lines": lines(&review)})
    }
}

fn settle(
    environment: &Environment,
    session: &PermissionSession,
    answer: &TrustAnswer,
) -> anyhow::Result<String> {
    let changed = "the project's policy changed after it was shown, so it is not trusted";
    let offer = Offer::of(environment, session)
        .filter(|offer| offer.digest == answer.digest)
        .context(changed)?;
    if !answer.trusted {
        atomic::write_private(&offer.declined_mark, b"", Durability::Cached)
            .context("cannot remember the answer")?;
        return Ok("This project's policy can only tighten yours.".to_owned());
    }
    let store = session.host().config();
    session.host().trust(&offer.review).context("cannot pin the policy")?;
    ensure!(store.trust() == Trust::Trusted, changed);
    Ok("This project's policy is trusted until it changes.".to_owned())
}
