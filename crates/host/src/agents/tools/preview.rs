//! What a prompt says of a tool's input. A command needs none of it, since it is shown whole.

use askgate_core::{FileTool, Operation, Settings, ToolCall, shorten};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::agents::tools::{OLD_TEXT, json, patch};

const NEW_TEXT: [&str; 4] = ["new_string", "newString", "newText", "new_str"];
/// How many lines of each text are quoted.
const QUOTED_LINES: usize = 3;
const QUOTED_EDITS: usize = 3;
/// A patch names its own files, so it is shown as far as anyone would scroll.
const PATCH_LINES: usize = 500;
const PATCH_WIDTH: usize = 400;

/// A first line that quotes no file content, and is logged; then for a write or an edit, the start
/// of the change.
pub(crate) fn preview(
    call: &ToolCall,
    input: Option<&RawValue>,
    settings: &Settings,
) -> Option<String> {
    let width = settings.tool_text_summary_max_length;
    let operation = call.operations.first()?;
    match operation {
        Operation::Shell { workdir, .. } => {
            let folder = workdir.as_ref().or(call.cwd.as_ref())?;
            return Some(format!("(in {})", one_line(folder)));
        }
        Operation::PowerShell { .. } => return None,
        _ => {}
    }
    let small = input.map(RawValue::get).filter(|input| json::is_small(input));
    let parsed = small.and_then(|input| serde_json::from_str::<Value>(input).ok());
    match operation {
        Operation::File { .. } if let Some(text) = parsed.as_ref().and_then(patch_in) => {
            Some(patch(text))
        }
        Operation::File { tool: FileTool::Write, path } => Some(write(
            &one_line(path),
            parsed.as_ref().and_then(|input| text(input, &["content", "file_text"])),
            width,
        )),
        Operation::File { tool: FileTool::Edit, path } => {
            Some(edit(&one_line(path), &parsed?, width))
        }
        _ => {
            let shown = match parsed {
                Some(mut input) => {
                    shorten_strings(&mut input, width);
                    input.to_string()
                }
                None => format!("an input of {}", counted(input?.get().len(), "byte")),
            };
            (shown != "{}")
                .then(|| shorten(&shown, settings.tool_input_preview_max_length).into_owned())
        }
    }
}

fn patch_in(input: &Value) -> Option<&str> {
    let text =
        input.as_str().or_else(|| text(input, &["command", "patch", "patchText", "input"]))?;
    text.trim_start().starts_with(patch::START).then_some(text)
}

fn patch(text: &str) -> String {
    let is_frame = |line: &&str| matches!(line.trim(), patch::START | "*** End Patch" | "");
    let lines = || text.lines().filter(|line| !is_frame(line));
    let count = |start| lines().filter(|line| line.starts_with(start)).count();
    let files = counted(count("*** Add") + count("*** Update") + count("*** Delete"), "file");
    let mut shown = format!("a patch of {files} (-{} +{} lines)", count("-"), count("+"));
    for line in lines().take(PATCH_LINES) {
        shown.extend(["\n", &shorten(line, PATCH_WIDTH)]);
    }
    if let rest @ 1.. = lines().skip(PATCH_LINES).count() {
        shown += &format!("\n… {}", counted(rest, "more line"));
    }
    shown
}

fn write(path: &str, content: Option<&str>, width: usize) -> String {
    let Some(content) = content else { return format!("write {path}") };
    let (lines, bytes) = (counted(content.lines().count(), "line"), counted(content.len(), "byte"));
    format!("write {lines} ({bytes}) to {path}{}", quoted('+', content, width))
}

fn edit(path: &str, input: &Value, width: usize) -> String {
    let edits = input
        .get("edits")
        .and_then(Value::as_array)
        .map_or(std::slice::from_ref(input), Vec::as_slice);
    let changes: Vec<_> = edits
        .iter()
        .filter_map(|edit| Some((text(edit, &OLD_TEXT)?, text(edit, &NEW_TEXT)?)))
        .collect();
    if changes.is_empty() {
        return format!("edit {path}");
    }
    let removed: usize = changes.iter().map(|(old, _)| old.lines().count()).sum();
    let added: usize = changes.iter().map(|(_, new)| new.lines().count()).sum();
    let mut shown =
        format!("{} in {path} (-{removed} +{added} lines)", counted(changes.len(), "replacement"));
    for (old, new) in changes.iter().take(QUOTED_EDITS) {
        // An edit repeats the lines before the change, to say where it goes.
        let same = old
            .split_inclusive('\n')
            .zip(new.split_inclusive('\n'))
            .take_while(|(old, new)| old == new);
        let start: usize = same.map(|(line, _)| line.len()).sum();
        shown.extend(
            [('-', old), ('+', new)]
                .map(|(mark, it)| quoted(mark, it.get(start..).unwrap_or(it), width)),
        );
    }
    if changes.len() > QUOTED_EDITS {
        shown += &format!("\n… {}", counted(changes.len() - QUOTED_EDITS, "more replacement"));
    }
    shown
}

/// The first lines of `text`, each after a newline and `mark`.
fn quoted(mark: char, text: &str, width: usize) -> String {
    let mut lines = text.lines();
    let mut shown: String = lines
        .by_ref()
        .take(QUOTED_LINES)
        .map(|line| format!("\n{mark} {}", shorten(line, width)))
        .collect();
    if let rest @ 1.. = lines.count() {
        shown += &format!("\n{mark} … {}", counted(rest, "more line"));
    }
    shown
}

/// So that one long value does not crowd out the other arguments.
fn shorten_strings(value: &mut Value, width: usize) {
    match value {
        Value::String(text) => *text = shorten(text, width).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| shorten_strings(item, width)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| shorten_strings(field, width))
        }
        _ => {}
    }
}

fn text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| object.get(key)?.as_str())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn one_line(text: &str) -> String {
    askgate_core::escape_controls(text).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(call: &ToolCall, input: Value) -> Option<String> {
        preview(call, Some(&serde_json::value::to_raw_value(&input).unwrap()), &Settings::default())
    }

    #[test]
    fn a_write_is_counted_and_its_start_quoted() {
        let shown =
            shown(&ToolCall::file(FileTool::Write, "/a\nb"), json!({"content": "1\n2\n3\n4\n"}));
        assert_eq!(
            shown.unwrap(),
            "write 4 lines (8 bytes) to /a\\nb\n+ 1\n+ 2\n+ 3\n+ … 1 more line"
        );
    }

    #[test]
    fn an_edit_is_quoted_from_where_it_differs() {
        let call = ToolCall::file(FileTool::Edit, "/a");
        let (old, new) = ("same\nold\n", "same\nnew\nmore\n");
        for input in [
            json!({"edits": [{"oldText": old, "newText": new}]}),
            json!({"old_string": old, "new_string": new}),
        ] {
            assert_eq!(
                shown(&call, input).unwrap(),
                "1 replacement in /a (-2 +3 lines)\n- old\n+ new\n+ more"
            );
        }
    }

    #[test]
    fn another_tool_shows_every_argument_within_bounds() {
        let call =
            ToolCall::new("send", [Operation::Tool { name: "send".to_owned(), value: None }]);
        assert!(
            shown(&call, json!({"body": "é".repeat(999), "to": "ops"}))
                .unwrap()
                .ends_with(r#"…","to":"ops"}"#)
        );
        assert_eq!(shown(&call, json!({"list": vec![1; 999]})).unwrap().chars().count(), 201);
        assert_eq!(shown(&call, json!({})), None);
    }
}
