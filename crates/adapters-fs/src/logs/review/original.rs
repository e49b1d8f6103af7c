//! Recovers calls from pi-permission-system's records, which keep much of a call only in the
//! prompt's wording.

use askgate_core::{FileTool, Operation, Surface, ToolCall};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::ReviewRecord;

const PROJECT_CONFIG: &str = "/.pi/extensions/pi-permission-system/config.json";

/// Moves what the wording holds into the fields that askgate has for it. `project` is that of the
/// session which started last, since the records do not name their own.
pub(super) fn complete(record: &mut ReviewRecord, project: &mut Option<String>) {
    if let Some(started) =
        record.project_config_path.as_deref().and_then(|path| path.strip_suffix(PROJECT_CONFIG))
    {
        *project = Some(started.to_owned());
    }
    let message = &record.message.clone().unwrap_or_default();
    let named = message
        .rsplit_once(" outside working directory '")
        .and_then(|(_, rest)| up_to_closing_quote(rest));
    if let Some(folder) = named {
        let outside = message
            .rsplit_once(&format!("'{folder}': "))
            .and_then(|(_, list)| list.rsplit_once(". Allow "));
        *record.path =
            record.path.take().or_else(|| Some(outside?.0.split(", ").next()?.to_owned()));
        *record.surface = Some(Surface::EXTERNAL.to_string());
    }
    record.project = record.project.take().or(named.map(str::to_owned)).or_else(|| project.clone());

    // `command` is only the one in the line that asked.
    *record.part = record.command.clone();
    if let Some(whole) = record.command.as_deref().and_then(|part| whole_command(message, part)) {
        *record.command = Some(whole.to_owned());
    }
    if record.path.is_none() {
        let tool = FileTool::named(record.tool());
        *record.path = tool
            .zip(record.tool_input_preview.as_deref())
            .and_then(path_in_preview)
            .map(str::to_owned);
    }
}

fn whole_command<'a>(message: &'a str, part: &str) -> Option<&'a str> {
    let (_, after_part) = message.split_once(&format!("bash command '{part}'"))?;
    let (_, whole) = after_part.split_once(" (full command: '")?;
    Some(whole.strip_suffix("'). Allow this command?").unwrap_or(whole))
}

fn path_in_preview((tool, preview): (FileTool, &str)) -> Option<&str> {
    match (tool, preview.strip_prefix("for ")?) {
        (FileTool::Write | FileTool::Edit, rest) => up_to_closing_quote(rest.strip_prefix('\'')?),
        (_, rest) if let Some((_, path)) = rest.rsplit_once("path '") => up_to_closing_quote(path),
        (FileTool::Read, _) => None,
        (_, rest) if rest.ends_with('…') => None,
        _ => Some("."),
    }
}

/// Quotes within the text are not escaped, so the closing one is told by what follows it.
fn up_to_closing_quote(text: &str) -> Option<&str> {
    let closes = |rest: &str| {
        rest.is_empty() || [", ", ": ", ". ", " ("].iter().any(|next| rest.starts_with(next))
    };
    let (end, _) =
        text.match_indices('\'').find(|(at, _)| text.get(at + 1..).is_some_and(closes))?;
    text.get(..end)
}

pub(super) fn call(
    record: &ReviewRecord,
    read_input: impl Fn(&str, &RawValue) -> ToolCall,
) -> Option<ToolCall> {
    let tool = record.tool();
    let input =
        record.tool_input_preview.as_deref().and_then(|preview| preview.strip_prefix("input "));
    let call = match (&*record.command, &*record.path, &*record.skill_name) {
        (Some(command), ..) => {
            ToolCall::new(tool, [Operation::Shell { command: command.clone(), workdir: None }])
        }
        (_, _, Some(skill)) => ToolCall::new("skill", [Operation::Skill { name: skill.clone() }]),
        // Its target is one of a call's several names, and does not show where the server's ends.
        _ if tool == "mcp" || tool.is_empty() => return None,
        (_, Some(path), _) => read_input(tool, &to_raw_value(&json!({"path": path})).ok()?),
        _ => read_input(tool, serde_json::from_str(input?).ok()?),
    };
    let is_malformed = call.operations.iter().any(|it| matches!(it, Operation::Malformed { .. }));
    if is_malformed { None } else { Some(call) }
}

/// Whether `next` is another of the records that one call leaves, one for each gate that it meets.
pub(super) fn continues(first: &ReviewRecord, next: &ReviewRecord) -> bool {
    next.version.is_none()
        && next.tool_call_id.is_some()
        && (&*first.tool_call_id, first.tool(), first.subject())
            == (&*next.tool_call_id, next.tool(), next.subject())
        && *first.message != *next.message
}
