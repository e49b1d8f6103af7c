//! Replaces what a tool has printed.

use serde_json::value::RawValue;

use super::events::Answer;
use crate::agents::tools::json;

/// Gives a text as the model may see it, or `None` if it has nothing to hide.
pub(crate) type Mask<'a> = dyn FnMut(&str) -> Option<String> + 'a;

/// The model would otherwise take a blocked output for a call that did not run, and repeat it.
const HAS_RUN: &str = "askgate: the tool has run. This is its output, with secrets hidden:";

/// `output` in the same shape, if `mask` changes any string in it.
pub(crate) fn masked_json(output: Option<&RawValue>, mask: &mut Mask<'_>) -> Option<String> {
    json::with_strings(output?.get(), |_, text| mask(text))
}

/// The same as plain text, if `output` is one string.
pub(crate) fn masked_text(output: Option<&RawValue>, mask: &mut Mask<'_>) -> Option<String> {
    let json = masked_json(output, mask)?;
    Some(serde_json::from_str(&json).unwrap_or(json))
}

/// For an agent that can only block an output, and then shows the model the reason.
pub(crate) fn as_block(masked: Option<String>) -> Answer {
    masked.map_or(Answer::None, |text| Answer::Block(format!("{HAS_RUN}\n{text}")))
}
