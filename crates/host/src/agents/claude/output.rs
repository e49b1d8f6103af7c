//! Replaces a tool's output. Claude Code ignores a replacement that has another shape, and any for
//! a call that failed. The output of a failed command is filtered by [`super::shell`] instead.

use crate::agents::hooks::events::Answer;
use crate::agents::hooks::output::{Mask, masked_json};
use crate::agents::tools::fields::Fields;
use crate::agents::tools::json;

/// The keys whose values give an output its shape, and the key of a key.
const SHAPE: [&str; 6] = ["", "type", "status", "mode", "mimeType", "media_type"];

pub(super) fn masked(payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
    masked_json(payload.raw("tool_response"), mask).map_or(Answer::None, Answer::Output)
}

pub(super) fn withheld(payload: &Fields<'_>, note: &str) -> Answer {
    let Some(output) = payload.raw("tool_response").map(|it| it.get()) else {
        return if payload.json().is_empty() {
            Answer::Stop(note.to_owned())
        } else {
            Answer::None
        };
    };
    let is_text = output.starts_with('"');
    let blank = |key: &str, text: &str| {
        let is_content = is_text || !SHAPE.contains(&key);
        (is_content && !text.is_empty()).then(|| note.to_owned())
    };
    json::with_strings(output, blank).map_or(Answer::None, Answer::Output)
}
