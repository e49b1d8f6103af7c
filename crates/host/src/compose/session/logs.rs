//! Where a session's records go.

use std::sync::Arc;

use askgate_adapters_fs::{DebugLog, LogFile, ReviewLog};
use askgate_config_store::ConfigStore;
use askgate_core::{ConfigReader, DecisionLog, LayerKind, LogEvent};
use serde_json::{Map, json};
use tracing::dispatcher::DefaultGuard;

use super::{SessionObserver, SessionOptions};
use crate::compose::environment::Environment;
use crate::compose::host::Host;

pub(super) struct Logs {
    review: ReviewLog,
    debug_path: String,
    observer: Arc<dyn SessionObserver>,
}

impl Logs {
    pub(super) fn new(environment: &Environment, host: &Host, options: &SessionOptions) -> Self {
        let (review_path, debug_path) = environment.log_files(options.logs_in_agent_dir);
        let (file, project) =
            (log_file(&review_path, &options.observer), &host.workspace().project);
        let review = ReviewLog::new(file, host.config().clone(), project, options.id.as_deref())
            .of_coding_agent(host.agent().word);
        Self { review, debug_path, observer: options.observer.clone() }
    }

    pub(super) fn keep_debug_log(&self, config: Arc<dyn ConfigReader>) -> DefaultGuard {
        let log = DebugLog::new(log_file(&self.debug_path, &self.observer), config);
        let present = tracing::dispatcher::get_default(Clone::clone);
        tracing::subscriber::set_default(log.in_front_of(present))
    }

    /// No reader may take it for one of askgate's own, such as a person's approval.
    pub(super) fn note_of_link(&self, event: &str, mut fields: Map<String, serde_json::Value>) {
        const OWN: [&str; 8] = [
            "timestamp",
            "extension",
            "stream",
            "event",
            "version",
            "sessionId",
            "project",
            "codingAgent",
        ];
        fields.retain(|key, _| !OWN.contains(&key.as_str()));
        let is_own = ["permission_", "forwarded_permission.", "config.", "authorizer.deferred"]
            .iter()
            .any(|it| event.starts_with(it));
        self.review.note(&if is_own { format!("link.{event}") } else { event.to_owned() }, fields);
    }

    pub(super) fn warn(&self, message: &str) {
        self.observer.warning(&askgate_core::escape_controls(message));
    }

    /// Records every place that is looked at, and the four that pi-permission-system knows under
    /// its own names too.
    pub(super) fn resolved_paths(&self, config: &ConfigStore) {
        let paths = config.log_resolved_paths();
        let mut fields = Map::new();
        for (layer, path_field, exists_field) in [
            (LayerKind::User, "globalConfigPath", "globalConfigExists"),
            (LayerKind::Project, "projectConfigPath", "projectConfigExists"),
            (LayerKind::UserAgent, "agentsDir", "agentsDirExists"),
            (LayerKind::ProjectAgent, "projectAgentsDir", "projectAgentsDirExists"),
        ] {
            if let Some(found) = paths.iter().find(|path| path.layer == layer) {
                fields.insert(path_field.to_owned(), json!(found.path));
                fields.insert(exists_field.to_owned(), json!(found.exists));
            }
        }
        fields.insert("paths".to_owned(), json!(paths));
        self.review.note("config.resolved", fields);
    }
}

impl DecisionLog for Logs {
    fn record(&self, event: &LogEvent<'_>) {
        self.review.record(event);
        self.observer.event(event);
    }
}

fn log_file(path: &str, observer: &Arc<dyn SessionObserver>) -> LogFile {
    let observer = observer.clone();
    LogFile::new(path, move |message| observer.warning(message))
}
