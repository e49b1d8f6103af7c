//! Filters what a tool prints.

use std::borrow::Cow;
use std::fmt;

use memchr::memchr_iter;

use super::colours::{split_unfinished_code, start_of_last, without_colours};
use super::credentials::{is_credential, readings, split_setting};
use super::diffs::{Diffs, Fate};
use super::known::plain;
use super::matcher::Match;
use super::searches::{Lookup, Searches};
use super::{KnownSecrets, Scope};
use crate::{Gate, PermissionResolver, normalize_path};

/// A longer line is passed on in pieces.
const LONGEST_HELD: usize = 64 << 10;
/// It gives no name and no count, since the model chose the pattern and could probe a secret with it.
pub(super) const LINES_NOTE: &str = "askgate: lines of a denied file were removed";
pub(super) const DIFF_NOTE: &str = "askgate: a denied file's diff was removed";

/// Takes known secrets, and the lines and diffs of denied files, out of a tool's output. Output with
/// nothing to hide passes byte for byte. [`Gate::output_filter`] makes one.
pub struct OutputFilter {
    policy: Policy,
    stream: Stream,
}

struct Policy {
    resolver: PermissionResolver,
    agent: Option<String>,
    folder: String,
    known: KnownSecrets,
    has_own_denies: bool,
}

#[derive(Default)]
struct Stream {
    /// The start of a line whose end has not come yet.
    held: Vec<u8>,
    /// Whether the line is kept, if a piece of it has been dealt with.
    is_kept: Option<bool>,
    diffs: Diffs,
    searches: Searches,
    has_noted_lines: bool,
}

impl Gate {
    /// A filter for the output of `agent`'s tools, in which relative paths start from `cwd`, or else
    /// from the project. It reads the secrets now. There is none if the secrets guard is off, or the
    /// gate has no [`SecretSources`](crate::SecretSources).
    pub fn output_filter(&self, agent: Option<&str>, cwd: Option<&str>) -> Option<OutputFilter> {
        let resolver = self.resolver();
        resolver.secret_sources()?;
        let folder = normalize_path(resolver.disk().project(), cwd.unwrap_or("."));
        let policy = Policy::read(resolver, agent.map(str::to_owned), folder);
        Some(OutputFilter { policy, stream: Stream::default() })
    }
}

impl OutputFilter {
    /// One whole output as the model may see it, or `None` if it has nothing to hide.
    pub fn text(&mut self, text: &str) -> Option<String> {
        let mut shown = Vec::with_capacity(text.len());
        self.push(text.as_bytes(), &mut shown);
        self.finish(&mut shown);
        (shown != text.as_bytes()).then(|| String::from_utf8_lossy(&shown).into_owned())
    }

    /// Takes the next `bytes` of a stream, and adds each line that they end to `shown`.
    pub fn push(&mut self, bytes: &[u8], shown: &mut Vec<u8>) {
        let Self { policy, stream } = self;
        let mut start = 0;
        for end in memchr_iter(b'\n', bytes) {
            let line = bytes.get(start..=end).unwrap_or_default();
            if stream.held.is_empty() {
                stream.line(line, policy, shown);
            } else {
                let mut whole = std::mem::take(&mut stream.held);
                whole.extend_from_slice(line);
                stream.line(&whole, policy, shown);
            }
            start = end + 1;
        }
        stream.held.extend_from_slice(bytes.get(start..).unwrap_or_default());
        if stream.held.len() > LONGEST_HELD + 2 * policy.known.longest() {
            stream.piece(policy, shown);
        }
    }

    /// Ends a stream, and adds its last line to `shown`. Another may follow.
    pub fn finish(&mut self, shown: &mut Vec<u8>) {
        let rest = std::mem::take(&mut self.stream.held);
        if !rest.is_empty() {
            self.stream.line(&rest, &self.policy, shown);
        }
        self.stream = Stream::default();
    }

    /// Reads the policy and the secrets again, in the middle of a stream.
    pub fn refresh(&mut self, gate: &Gate) {
        let Policy { agent, folder, .. } = &self.policy;
        self.policy = Policy::read(gate.resolver(), agent.clone(), folder.clone());
    }
}

impl fmt::Debug for OutputFilter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("OutputFilter").finish_non_exhaustive()
    }
}

impl Policy {
    fn read(resolver: PermissionResolver, agent: Option<String>, folder: String) -> Self {
        let known =
            KnownSecrets::read(Scope { resolver: &resolver, agent: agent.as_deref() }, true);
        let has_own_denies = resolver.own_read_denies(agent.as_deref()).is_some();
        Self { resolver, agent, folder, known, has_own_denies }
    }

    fn scope(&self) -> Scope<'_> {
        Scope { resolver: &self.resolver, agent: self.agent.as_deref() }
    }

    /// A diff's paths start from the top of the checkout, unless it was asked for otherwise.
    fn denies_in_diff(&self, path: &str) -> bool {
        let disk = self.resolver.disk();
        disk.forget_files();
        let mut folders = vec![disk.top(), &self.folder];
        folders.dedup();
        folders.iter().any(|folder| self.scope().denies(&normalize_path(folder, path)))
    }

    /// `text`, which loses its colours if it holds a secret. `grep` puts them in the middle of one.
    fn uncoloured_if_secret<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match without_colours(text) {
            Cow::Owned(plain) if !self.known.find(&plain, self.scope()).is_empty() => plain.into(),
            _ => text.into(),
        }
    }

    fn write(&self, text: &[u8], found: &[Match], shown: &mut Vec<u8>) {
        let mut from = 0;
        for Match { range, secret } in found {
            shown.extend_from_slice(text.get(from..range.start).unwrap_or_default());
            shown.extend(format!("[askgate: {}]", self.known.label(*secret)).bytes());
            from = range.end;
        }
        shown.extend_from_slice(text.get(from..).unwrap_or_default());
    }

    /// `line` without its value, if it is a changed line that sets a known secret's name to another
    /// credential. That is what is left of a denied file's diff when `grep` or `tail` has cut its
    /// header off.
    fn without_old_value(&self, line: &[u8]) -> Option<String> {
        let line = str::from_utf8(line).ok()?;
        let (name, written) = split_setting(line.strip_prefix(['+', '-'])?.trim_end())?;
        let label = self.known.label_of(name)?;
        let value = readings(written).into_iter().find(|it| is_credential(name, it, true))?;
        let is_unindented = !line.get(1..)?.starts_with([' ', '\t']);
        is_unindented.then(|| line.replace(&value, &format!("[askgate: {label}]")))
    }
}

impl Stream {
    /// Deals with a line, or with the rest of one.
    fn line(&mut self, line: &[u8], policy: &Policy, shown: &mut Vec<u8>) {
        let line = &*policy.uncoloured_if_secret(line);
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        if !self.is_kept.take().unwrap_or_else(|| self.keeps(text, policy, shown)) {
            return;
        }
        let found = policy.known.find(text, policy.scope());
        if found.is_empty()
            && matches!(text.first(), Some(b'+' | b'-'))
            && !self.diffs.has_begun
            && let Some(masked) = policy.without_old_value(line)
        {
            return shown.extend(masked.bytes());
        }
        policy.write(line, &found, shown);
    }

    /// Deals with the start of a long line, up to where a secret could have begun.
    fn piece(&mut self, policy: &Policy, shown: &mut Vec<u8>) {
        let held = std::mem::take(&mut self.held);
        let (finished, mut unfinished) = split_unfinished_code(&held);
        let mut text = policy.uncoloured_if_secret(finished);
        let mut end = start_of_last(&text, policy.known.longest());
        // Codes without end would have to be held without end, so they are dropped.
        if text.len() - end + unfinished.len() > LONGEST_HELD / 2 + policy.known.longest() {
            text = without_colours(finished);
            end = text.len().saturating_sub(policy.known.longest());
            unfinished = unfinished.get(..2).unwrap_or(unfinished);
        }
        let is_kept = self.is_kept.unwrap_or_else(|| self.keeps(&text, policy, shown));
        self.is_kept = Some(is_kept);
        let mut found = policy.known.find(&text, policy.scope());
        found.retain(|it| it.range.start < end);
        end = found.last().map_or(end, |last| last.range.end.max(end));
        if is_kept {
            policy.write(text.get(..end).unwrap_or_default(), &found, shown);
        }
        self.held = [text.get(end..).unwrap_or_default(), unfinished].concat();
    }

    /// Whether `line` is no part of a denied file. If it is the first that is, a note is added.
    fn keeps(&mut self, line: &[u8], policy: &Policy, shown: &mut Vec<u8>) -> bool {
        let line = &*without_colours(line);
        match self.diffs.judge(line, |path| policy.denies_in_diff(path)) {
            Fate::Keep => {}
            Fate::Drop => return false,
            Fate::Announce(path) => {
                shown.extend(format!("[{DIFF_NOTE}: {}]\n", plain(&path)).bytes());
                return false;
            }
        }
        let Policy { known, folder, has_own_denies, .. } = policy;
        let lookup =
            Lookup { scope: policy.scope(), known, folder, has_own_denies: *has_own_denies };
        if !self.searches.is_denied(line, lookup) {
            return true;
        }
        if !std::mem::replace(&mut self.has_noted_lines, true) {
            shown.extend(format!("[{LINES_NOTE}]\n").bytes());
        }
        false
    }
}
