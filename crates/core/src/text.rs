//! Makes text from an agent safe and short enough to show, and splits short texts.

use std::borrow::Cow;

/// Spells out control, invisible and direction-changing characters (`\n`, `\u{1b}`), so that text
/// cannot redraw a terminal or hide part of itself.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    // Unlike `all`, a fold has no early exit and so is vectorised.
    if text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte))
        || !text.chars().any(is_deceptive)
    {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_deceptive(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// At most `limit` characters of `text`, with `…` after them if any were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    match text.char_indices().nth(limit).and_then(|(end, _)| text.get(..end)) {
        Some(kept) => Cow::Owned(format!("{kept}…")),
        None => Cow::Borrowed(text),
    }
}

/// What stands between the ASCII bytes that `is_separator` picks. For short texts, looking at each
/// byte is faster than the search that `str::split` makes.
pub(crate) fn split_at_ascii(
    text: &str,
    is_separator: impl FnMut(&u8) -> bool,
) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes().split(is_separator).filter_map(move |part| {
        start += part.len() + 1;
        text.get(start - 1 - part.len()..start - 1)
    })
}

fn is_deceptive(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}'
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_letters_kept() {
        assert_eq!(escape_controls("é\n\u{1b}[2J\u{202e}\u{9b}"), "é\\n\\u{1b}[2J\\u{202e}\\u{9b}");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("éééé", 4), "éééé");
        assert_eq!(shorten("ééééé", 4), "éééé…");
    }
}
