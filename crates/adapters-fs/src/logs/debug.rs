use std::fmt;
use std::sync::Arc;

use askgate_core::{ConfigReader, shorten};
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};

use super::LogFile;
use super::masking::Masker;

const FIELD_WIDTH: usize = 16 << 10;

/// Writes askgate's `tracing` events as JSON lines while the `debugLog` setting is on. An event's
/// message is its name.
pub struct DebugLog {
    file: LogFile,
    config: Arc<dyn ConfigReader>,
}

impl DebugLog {
    /// A log in `file` that follows the settings of `config`, which is read within events and so
    /// must not emit any while it is locked.
    pub fn new(file: LogFile, config: Arc<dyn ConfigReader>) -> Self {
        Self { file, config }
    }
}

impl Subscriber for DebugLog {
    /// The setting can change at any time.
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
            && metadata.target().starts_with("askgate")
            && self.config.current().settings.debug_log
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        fields.values.insert("level".to_owned(), event.metadata().level().as_str().into());
        event.record(&mut fields);
        self.file.write("debug", &fields.message, fields.values);
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}

#[derive(Default)]
struct Fields {
    masker: Masker,
    message: String,
    values: Map<String, Value>,
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        let masked = match field.name() {
            "command" => self.masker.call(value),
            _ => self.masker.quotation(value),
        };
        let text = shorten(&masked, FIELD_WIDTH).into_owned();
        match field.name() {
            "message" => self.message = text,
            name => drop(self.values.insert(name.to_owned(), text.into())),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
