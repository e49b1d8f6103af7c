use std::fmt;
use std::sync::Arc;

use askgate_core::{ConfigReader, shorten};
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Dispatch, Event, Metadata, Subscriber};
use tracing_core::span::Current;

use super::LogFile;
use super::masking::Masker;

const FIELD_WIDTH: usize = 16 << 10;

/// Writes askgate's `tracing` events as JSON lines while the `debugLog` setting is on. An event's
/// message is its name.
pub struct DebugLog {
    file: LogFile,
    config: Arc<dyn ConfigReader>,
    next: Dispatch,
}

impl DebugLog {
    /// A log in `file` that follows the settings of `config`, which is read within events and so
    /// must not emit any while it is locked.
    pub fn new(file: LogFile, config: Arc<dyn ConfigReader>) -> Self {
        Self { file, config, next: Dispatch::none() }
    }

    /// The same log, which also hands everything on to the subscriber `next`.
    #[must_use]
    pub fn in_front_of(self, next: Dispatch) -> Self {
        Self { next, ..self }
    }

    fn wants(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
            && metadata.target().starts_with("askgate")
            && self.config.current().settings.debug_log
    }
}

impl Subscriber for DebugLog {
    /// The setting can change at any time.
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.wants(metadata) || self.next.enabled(metadata)
    }

    fn event(&self, event: &Event<'_>) {
        if self.wants(event.metadata()) {
            let mut fields = Fields::default();
            fields.values.insert("level".to_owned(), event.metadata().level().as_str().into());
            event.record(&mut fields);
            self.file.write("debug", &fields.message, fields.values);
        }
        if self.next.enabled(event.metadata()) {
            self.next.event(event);
        }
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.next.new_span(span)
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        self.next.record(span, values);
    }

    fn record_follows_from(&self, span: &Id, follows: &Id) {
        self.next.record_follows_from(span, follows);
    }

    fn enter(&self, span: &Id) {
        self.next.enter(span);
    }

    fn exit(&self, span: &Id) {
        self.next.exit(span);
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.next.clone_span(span)
    }

    fn try_close(&self, span: Id) -> bool {
        self.next.try_close(span)
    }

    fn current_span(&self) -> Current {
        self.next.current_span()
    }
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

impl fmt::Debug for DebugLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("DebugLog").field("file", &self.file).finish_non_exhaustive()
    }
}
