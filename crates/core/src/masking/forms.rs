//! The ways in which a program may print a value.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// `value` itself, and as it stands in a URL, in a string of JSON or YAML, or in a Compose file.
pub(super) fn escaped(value: &str) -> Vec<String> {
    let mut forms = vec![value.to_owned()];
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return forms;
    }
    // Each library leaves other characters alone.
    for kept in ["~", "~!*'()", "~/", "*", "~!*'();/?:@&=+$,#"] {
        let encoded = in_url(value, kept);
        forms.extend([encoded.replace("%20", "+"), encoded]);
    }
    let plain = in_json(value, |_| false);
    forms.extend([
        plain.replace('/', "\\/"),
        plain.replace('$', "$$"),
        plain,
        value.replace('\'', "''"),
        value.replace('\'', "''").replace('$', "$$"),
        in_json(value, |it| !it.is_ascii()),
        in_json(value, |it| "<>&".contains(it)),
    ]);
    forms.sort_unstable();
    forms.dedup();
    forms
}

/// What `value` becomes in base64: alone, and at each of the three places that it can have in a
/// longer text. There the characters at its ends depend on its neighbours, and are left out.
pub(super) fn in_base64(value: &str) -> Vec<String> {
    let mut forms = vec![STANDARD.encode(value)];
    for before in 0..3 {
        let encoded = STANDARD.encode([&vec![0; before], value.as_bytes()].concat());
        let own = (before * 8).div_ceil(6)..(before + value.len()) * 8 / 6;
        forms.extend(encoded.get(own).map(str::to_owned));
    }
    let for_urls = forms.iter().filter(|form| form.contains(['+', '/']));
    let for_urls = Vec::from_iter(for_urls.map(|form| form.replace('+', "-").replace('/', "_")));
    forms.extend(for_urls);
    forms
}

fn in_url(value: &str, kept: &str) -> String {
    let mut encoded = String::with_capacity(value.len() + 8);
    for byte in value.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) || kept.contains(byte as char) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(percent_encoding::percent_encode_byte(byte));
        }
    }
    encoded
}

fn in_json(value: &str, is_numbered: fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(value.len() + 8);
    for character in value.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '\t' => escaped.push_str("\\t"),
            _ if is_numbered(character) || character.is_control() => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(escaped, "\\u{unit:04x}");
                }
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
