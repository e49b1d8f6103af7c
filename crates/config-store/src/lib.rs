//! Reads askgate's policy files into layers and owns the resulting configuration.
//!
//! [`ConfigStore`] finds the files through the [`ConfigSource`] and [`TrustPins`] ports, and does
//! no IO itself. [`PolicyFile`] reads one text:
//!
//! ```
//! use askgate_config_store::PolicyFile;
//! use askgate_core::{Action, LayerKind};
//!
//! let text = r#"{
//!   "permission": {
//!     "bash": { "rm *": "deny" }, // comments and trailing commas are fine
//!     "read": "block",
//!   }
//! }"#;
//! let file = PolicyFile::parse(LayerKind::User, "config.json", text);
//!
//! let rule = file.layer().rules().next().unwrap();
//! assert_eq!((rule.pattern.as_str(), rule.action, rule.origin.line), ("rm *", Action::Deny, 3));
//! assert_eq!(file.issues()[0].to_string(), r#"config.json:4:13: "block" is not an action"#);
//! ```

mod claude_paths;
mod document;
mod edit;
mod files;
mod paths;
mod pins;
mod policy_file;
mod preset;
mod report;
mod review;
mod rules;
#[cfg(feature = "schema")]
mod schema;
mod settings;
mod slips;
mod source;
mod stack;
mod store;
#[cfg(test)]
mod tests;
mod trust;
mod vocabulary;
#[cfg(feature = "workbench")]
mod workbench;

pub use edit::{NewRule, SaveError, Target};
pub use paths::{ConfigPaths, ResolvedPath};
pub use policy_file::PolicyFile;
pub use preset::Preset;
pub use review::{Loosening, ProjectSetting, TrustReview};
#[cfg(feature = "schema")]
pub use schema::json_schema;
pub use source::{ConfigSource, FileStamp, FileText, MAX_POLICY_BYTES};
pub use store::ConfigStore;
pub use trust::{Pins, Trust, TrustPins, digest};
#[cfg(feature = "workbench")]
pub use workbench::*;

/// Mocks of this crate's ports.
#[cfg(any(test, feature = "mock"))]
pub mod mock {
    pub use crate::source::MockConfigSource;
    pub use crate::trust::MockTrustPins;
}
