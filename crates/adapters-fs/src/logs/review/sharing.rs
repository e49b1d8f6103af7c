//! Masks a request that is shown to a program outside askgate.

use askgate_core::ApprovalRequest;
use serde_json::Value;

use super::describe::commands;
use crate::logs::masking::Masker;

/// Hides what looks like a secret in each string of `json`, which tells of `request`, as the review
/// log would. Unlike the log, it leaves what a file is to hold.
pub fn mask_request(json: &mut Value, request: &ApprovalRequest) {
    let (mut masker, command) = (Masker::default(), request.command.as_deref().unwrap_or_default());
    // The command goes first, so that its secrets are known in the texts that quote it.
    let masked = masker.secrets_alone(command, &commands(&request.decision)).into_owned();
    let mut rest = vec![json];
    while let Some(value) = rest.pop() {
        match value {
            Value::String(text) if text == command => text.clone_from(&masked),
            Value::String(text) => *text = masker.secrets_alone(text, &[]).into_owned(),
            Value::Array(items) => rest.extend(items),
            Value::Object(fields) => rest.extend(fields.values_mut()),
            _ => {}
        }
    }
}
