use std::collections::HashMap;
use std::fmt;

use askgate_core::{CallDetails, ConfigReader, ToolCall};
use serde_json::{Value, json};

use super::{Calls, CodingAgent};
use crate::agents::tools::fields::Fields;
use crate::agents::tools::preview::preview;
use crate::compose::host::Host;

type Formatter = Box<dyn Fn(&Value) -> Option<String> + Send + Sync>;
type PathExtractor = Box<dyn Fn(&Value) -> Vec<String> + Send + Sync>;

/// Reads tool calls that come as JSON. It knows Pi's tools, and an embedder teaches it others.
#[derive(Default)]
pub struct ToolRegistry {
    formatters: HashMap<String, Formatter>,
    path_extractors: HashMap<String, PathExtractor>,
}

impl ToolRegistry {
    /// Lets `format` say in a prompt what a call of `tool` would do. Where it returns `None`, the
    /// usual preview stands.
    #[must_use]
    pub fn with_formatter(
        mut self,
        tool: impl Into<String>,
        format: impl Fn(&Value) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.formatters.insert(tool.into(), Box::new(format));
        self
    }

    /// Has the paths that `extract` finds in the input of `tool` judged as read and written,
    /// besides `input.path`.
    #[must_use]
    pub fn with_path_extractor(
        mut self,
        tool: impl Into<String>,
        extract: impl Fn(&Value) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.path_extractors.insert(tool.into(), Box::new(extract));
        self
    }

    /// The call of `tool` with `input` in the project of `host`, and what a prompt would say of it.
    /// If the input cannot be read, it is a call that will be denied.
    pub fn read(&self, host: &Host, tool: &str, input: &Value) -> (ToolCall, CallDetails) {
        let settings = &host.config().current().settings;
        let tools = Calls { agent: CodingAgent::DEFAULT, workspace: host.workspace(), settings };
        let raw = serde_json::value::to_raw_value(input).ok();
        let mut call = tools.call(tool, raw.as_deref(), None);
        if let Some(extract) = self.path_extractors.get(tool) {
            match Fields::parse(json!({"path": extract(input)}).to_string().as_bytes()) {
                Ok(found) => tools.also_touching(&mut call, &found),
                Err(malformed) => call.operations.push(malformed.into()),
            }
        }
        let formatted = self.formatters.get(tool).and_then(|format| format(input));
        let preview = formatted.or_else(|| preview(&call, raw.as_deref(), settings));
        (call, CallDetails::new(None, preview))
    }
}

impl fmt::Debug for ToolRegistry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ToolRegistry").finish_non_exhaustive()
    }
}
