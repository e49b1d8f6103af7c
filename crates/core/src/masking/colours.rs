//! Terminal colour codes such as `ESC [ 1 m`, which can stand in the middle of a secret.

use std::borrow::Cow;

use memchr::{memchr, memrchr, memrchr_iter};

const ESCAPE: u8 = 0x1b;

pub(super) fn without_colours(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr(ESCAPE, line).is_none() {
        return Cow::Borrowed(line);
    }
    let mut parts = line.split(|byte| *byte == ESCAPE);
    let mut text = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        text.extend(after_code(part));
    }
    Cow::Owned(text)
}

/// Splits off a code at the end of `text` whose last letter has not come yet.
pub(super) fn split_unfinished_code(text: &[u8]) -> (&[u8], &[u8]) {
    let is_unfinished = |start: &usize| text.iter().skip(start + 1).all(is_parameter);
    text.split_at(memrchr(ESCAPE, text).filter(is_unfinished).unwrap_or(text.len()))
}

/// Where the last `count` bytes of `text` start, if its codes are not counted.
pub(super) fn start_of_last(text: &[u8], mut count: usize) -> usize {
    let mut end = text.len();
    for start in memrchr_iter(ESCAPE, text) {
        let visible = after_code(text.get(start + 1..end).unwrap_or_default()).len();
        if visible >= count {
            break;
        }
        count -= visible;
        end = start;
    }
    end.saturating_sub(count)
}

/// What is left of `part`, which follows an escape character, without its code.
fn after_code(part: &[u8]) -> &[u8] {
    let length = part.iter().take_while(|byte| is_parameter(byte)).count();
    let has_letter = length > 0 && part.get(length).is_some_and(u8::is_ascii_alphabetic);
    part.get(length + usize::from(has_letter)..).unwrap_or_default()
}

fn is_parameter(byte: &u8) -> bool {
    b"[(?:;0123456789".contains(byte)
}
