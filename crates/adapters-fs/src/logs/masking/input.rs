//! Finds the literal input that a command line hands to a file or to a password prompt: a
//! here-document, a here-string, a patch, or what `echo` prints.

use std::ops::Range;

use super::text::{Text, ends_word, is_quoting, is_variable, is_word};
use super::{Hidden, Kind};
use askgate_core::secrecy::Secrecy;

/// Programs and subcommands that put their input in a file.
#[rustfmt::skip]
const WRITERS: &[&str] = &[
    "am", "apply", "apply_patch", "applypatch", "cp", "crontab", "dd", "ed", "ex", "install",
    "patch", "sponge", "tee",
];
/// Programs, subcommands and options that read a secret from their input.
#[rustfmt::skip]
const SECRET_READERS: &[&str] = &[
    "--passphrase-fd", "--with-token", "chpasswd", "cryptsetup", "htpasswd", "kinit", "login",
    "passwd", "secret", "secret-tool", "smbpasswd", "ssh-add", "unlock",
];
/// How much of a pipeline is read to see where its input goes.
const REACH: usize = 400;
const PATCH_START: &str = "*** Begin Patch";
const PATCH_END: &str = "*** End Patch";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    File,
    PasswordPrompt,
    Other,
}

pub(super) fn find(whole: &str) -> Vec<Hidden> {
    let mut hidden = Vec::new();
    if whole.contains("<<") {
        redirected(&Text::new(whole), &mut hidden);
    }
    if whole.contains(['|', '>']) {
        printed(whole, &mut hidden);
    }
    patches(whole, &mut hidden);
    hidden
}

/// Here-documents and here-strings. The body of one that stays is read like any other lines, since
/// it may be a script that holds more.
fn redirected(text: &Text<'_>, hidden: &mut Vec<Hidden>) {
    let mut start = 0;
    while start < text.len() {
        let end = line_end(text, start);
        let line = text.get(start..end);
        let mut next_line = end + 1;
        let destination =
            if line.contains("<<") { destination_of_line(line) } else { Destination::Other };
        if destination == Destination::Other {
            start = next_line;
            continue;
        }
        let only_copies = only_copies(line);
        let (mut read_to, mut next_body) = (start, next_line);
        for (offset, _) in line.match_indices("<<") {
            let after = start + offset + 2;
            if after <= read_to {
                continue;
            }
            let mut kind =
                if destination == Destination::File { Kind::Content } else { Kind::Secret };
            if text.has(after, "<") {
                let value = text.skip_blanks(after + 1);
                if text.glance(value).is_some() {
                    let range = text.value(value);
                    read_to = range.end;
                    hidden.push(Hidden { range, kind });
                }
            } else if let Some(document) = HereDocument::at(text, after) {
                let (body, delimiter_line) = document.body(text, next_body);
                if kind == Kind::Content && only_copies && document.is_literal(text, &body) {
                    kind = Kind::InertContent;
                }
                hidden.push(Hidden { range: body, kind });
                // In a quoted script, more commands can follow the delimiter on its line.
                next_line = delimiter_line;
                next_body = line_end(text, delimiter_line) + 1;
            }
        }
        start = next_line.max(read_to);
    }
}

/// The end of the line at `start`, with the lines that continue it.
fn line_end(text: &Text<'_>, start: usize) -> usize {
    let mut end = text.skip(start, |byte| byte != b'\n');
    while end < text.len() && text.byte_before(end) == b'\\' {
        end = text.skip(end + 1, |byte| byte != b'\n');
    }
    end
}

struct HereDocument<'a> {
    delimiter: &'a str,
    strips_tabs: bool,
    expands: bool,
}

impl<'a> HereDocument<'a> {
    /// The one whose `<<` ends at `at`.
    fn at(text: &Text<'a>, at: usize) -> Option<Self> {
        let strips_tabs = text.has(at, "-");
        let word = text.skip_blanks(at + usize::from(strips_tabs));
        let start = text.skip(word, is_quoting);
        let expands = start == word;
        let is_quoted = !expands && text.byte_before(start) != b'\\';
        let end =
            text.skip(start, |it| !is_quoting(it) && (is_quoted && it == b' ' || !ends_word(it)));
        let delimiter = text.get(start..end);
        let is_shift = expands && (text.has(end, "))") || delimiter.starts_with(['$', '=']));
        if delimiter.is_empty() || is_shift {
            return None;
        }
        Some(Self { delimiter, strips_tabs, expands })
    }

    /// The body that starts at `start`, and where the line of its delimiter starts.
    fn body(&self, text: &Text<'_>, start: usize) -> (Range<usize>, usize) {
        let mut at = start;
        while at < text.len() {
            let end = text.skip(at, |byte| byte != b'\n');
            let line = text.get(at..end);
            let line = if self.strips_tabs { line.trim_start_matches('\t') } else { line };
            // Inside a substitution or a quoted script, that one's end follows the delimiter.
            let is_last =
                |rest: &str| rest.is_empty() || rest.starts_with([')', '\'', '"', '`', '\r']);
            if line.strip_prefix(self.delimiter).is_some_and(is_last) {
                return (start..at.saturating_sub(1).max(start), at);
            }
            at = end + 1;
        }
        (start.min(text.len())..text.len(), text.len())
    }

    /// Whether the shell takes `body` as it is, but for plain variables.
    fn is_literal(&self, text: &Text<'_>, body: &Range<usize>) -> bool {
        let body = text.get(body.clone());
        !self.expands || !["$(", "`", "${", "$["].iter().any(|sign| body.contains(sign))
    }
}

/// What `echo` and `printf` print into a password prompt, and the lines that they print into a
/// file. A single line for a file stays, like any other argument.
fn printed(whole: &str, hidden: &mut Vec<Hidden>) {
    let text = Text::new(whole);
    let mut at = 0;
    while at < text.len() {
        let start = text.skip(at, |byte| !is_word(byte));
        at = text.skip(start, is_word);
        if !matches!(text.get(start..at), "echo" | "printf" | "yes") || !text.has(at, " ") {
            continue;
        }
        let arguments = arguments(&text, at);
        at = arguments.end;
        let ahead = text.get(at..at + REACH).replace("\\\n", " ").replace("|\n", "| ");
        let ahead = ahead.trim_start();
        let ends = [";", "\n", "&&", "||"].into_iter().filter_map(|end| ahead.find(end));
        let pipeline = ahead.get(..ends.min().unwrap_or(ahead.len())).unwrap_or_default();
        if !pipeline.starts_with(['|', '>']) {
            continue;
        }
        let printed = text.get(arguments.clone());
        let mut words = printed.split(' ').map(|word| word.trim_matches(['"', '\'']));
        let is_literal = words.any(|word| !is_variable(word) && !word.starts_with("%s"));
        let lines = printed.trim_end_matches(['"', '\'', '\n']).trim_end_matches("\\n");
        let has_lines = lines.contains('\n') || lines.contains("\\n");
        let kind = match destination(pipeline) {
            Destination::PasswordPrompt if is_literal => Kind::Secret,
            Destination::File if has_lines && pipeline_keeps_text(pipeline) => Kind::Content,
            _ => continue,
        };
        hidden.push(Hidden { range: arguments, kind });
    }
}

/// Whether a file gets what enters `pipeline`, and not what a program makes of it.
fn pipeline_keeps_text(pipeline: &str) -> bool {
    pipeline.starts_with('>') || words(pipeline).any(|word| WRITERS.contains(&word))
}

/// The arguments at `start` that are no options, up to the end of their command or the start of
/// another.
fn arguments(text: &Text<'_>, start: usize) -> Range<usize> {
    let enclosing = text.open_quote(start).and_then(|at| text.byte(at));
    let mut start = text.skip_blanks(start);
    while ["-n ", "-e ", "-ne ", "-en ", "-- "].iter().any(|option| text.has(start, option)) {
        start = text.skip_blanks(text.skip(start, is_word));
    }
    let (mut at, mut end) = (start, start);
    while let Some(byte) = text.byte(at) {
        let closes_script = Some(byte) == enclosing && text.byte(at + 1).is_none_or(ends_word);
        match byte {
            b' ' | b'\t' => {
                at += 1;
                continue;
            }
            b'\\' if text.has(at + 1, "\n") => {
                at += 2;
                continue;
            }
            _ if closes_script || ends_word(byte) || text.starts_command(at) => break,
            b'\\' => at += 2,
            b'"' | b'\'' => {
                at = text.quoted_end(at, text.len());
                at += usize::from(text.byte(at) == Some(byte));
            }
            _ => at += 1,
        }
        end = at.min(text.len());
    }
    start..end
}

/// The patches of Codex's `apply_patch`, wherever they stand.
fn patches(whole: &str, hidden: &mut Vec<Hidden>) {
    let mut from = 0;
    while let Some(offset) = whole.get(from..).and_then(|rest| rest.find(PATCH_START)) {
        from += offset + PATCH_START.len();
        let rest = whole.get(from..).unwrap_or_default();
        let Some(newline) = ["\n", "\r\n", "\\n"].into_iter().find(|it| rest.starts_with(it))
        else {
            continue;
        };
        let end = from + rest.find(&format!("{newline}{PATCH_END}")).unwrap_or(rest.len());
        // Its files are logged as operations of their own.
        hidden.push(Hidden { range: from + newline.len()..end, kind: Kind::InertContent });
        from = end;
    }
}

/// Where the here-documents of `line` go.
fn destination_of_line(line: &str) -> Destination {
    let destination = destination(line);
    if destination != Destination::Other {
        return destination;
    }
    // What a lone `cat` prints can be redirected on a later line, or kept in a variable. A message
    // for git or gh is neither.
    let is_message =
        line.contains("$(cat") && words(line).any(|word| word == "git" || word == "gh");
    let is_piped = line.split_once("<<").is_some_and(|(_, rest)| is_piped(rest));
    let mut commands = line.split([';', '&', '|', '(', '{', '`']);
    let copies =
        commands.any(|it| it.contains("<<") && matches!(words(it).next(), Some("cat" | "read")));
    if copies && !is_message && !is_piped { Destination::File } else { Destination::Other }
}

fn is_piped(text: &str) -> bool {
    text.split("||").any(|part| part.contains('|'))
}

fn destination(commands: &str) -> Destination {
    let reads_secret = |word: &str| {
        let option = word.strip_suffix("-stdin").or(word.strip_prefix("--stdin-"));
        SECRET_READERS.contains(&word) || option.and_then(Secrecy::of).is_some()
    };
    let is_search = words(commands).any(|word| matches!(word, "grep" | "rg"));
    let is_sudo_prompt = words(commands).any(|word| word == "sudo") && commands.contains(" -S")
        || commands.contains("sudo -kS");
    let writes = |target: &str| {
        let target = target.trim_start_matches([' ', '|']);
        !target.is_empty() && !target.starts_with(['&', '=']) && !target.starts_with("/dev/")
    };
    if is_sudo_prompt || !is_search && words(commands).any(reads_secret) {
        Destination::PasswordPrompt
    } else if commands.split('>').skip(1).any(writes)
        || words(commands).any(|word| WRITERS.contains(&word))
    {
        Destination::File
    } else {
        Destination::Other
    }
}

/// Whether each here-document of `line` goes to a file as it is, so that nothing runs it.
fn only_copies(line: &str) -> bool {
    let copies = |command: &str| {
        let program = words(command).find(|word| *word != "sudo");
        matches!(program, Some("cat" | "tee" | "apply_patch" | "applypatch" | "patch"))
    };
    let mut pipelines = line.split([';', '&']).filter(|pipeline| pipeline.contains("<<"));
    !line.contains(['(', '`']) && pipelines.all(|pipeline| pipeline.split('|').all(copies))
}

/// The words of `commands`. A program in a `bin` folder goes by its name.
fn words(commands: &str) -> impl Iterator<Item = &str> {
    let words =
        commands.split(|it: char| it.is_ascii() && (ends_word(it as u8) || is_quoting(it as u8)));
    words.filter(|word| !word.is_empty()).map(|word| word.rsplit("bin/").next().unwrap_or(word))
}
