//! Counts how calls ended, and what prompted.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askgate_adapters_fs::ReviewRecord;
use askgate_core::{
    AccessKind, Action, Coverage, EmptyDisk, Ending, Gate, ToolCall, Workspace, normalize_path,
    shorten, with_tilde,
};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::LateApprovals;

/// Past this many kinds of prompt, the rarer half is forgotten.
const MOST_KINDS: usize = 50_000;
const LONGEST_NAME: usize = 120;
/// Enough for a program, some global options and its subcommands.
const LEADING_WORDS: usize = 8;

pub(crate) struct Stats {
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    pub endings: BTreeMap<Ending, usize>,
    kinds: HashMap<(String, String), Answers>,
    late_approvals: LateApprovals,
    /// Splits a command into its words. It has no rules and sees no disk.
    gate: Gate,
}

/// How often one kind of call prompted, and what was said.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Answers {
    pub prompts: usize,
    pub approved: usize,
    pub refused: usize,
}

#[derive(Serialize)]
pub(crate) struct Kind<'a> {
    pub surface: &'a str,
    /// A subcommand, a folder or a name. It is the agent's text: escape it before showing it.
    pub subject: &'a str,
    #[serde(flatten)]
    pub answers: Answers,
}

impl Stats {
    pub(crate) fn new(home: &str) -> Self {
        let gate = Gate::builder(Workspace::new(home, home), EmptyDisk).build();
        Self {
            first: None,
            last: None,
            endings: BTreeMap::new(),
            kinds: HashMap::default(),
            late_approvals: LateApprovals::default(),
            gate,
        }
    }

    pub(crate) fn count(&mut self, record: &ReviewRecord) {
        let Some(ending) = record.ending() else { return };
        *self.endings.entry(ending).or_default() += 1;
        let replaced = self.late_approvals.replaced_by(record);
        if let Some(count) = replaced.and_then(|earlier| self.endings.get_mut(&earlier)) {
            *count -= 1;
            self.endings.retain(|_, count| *count > 0);
        }
        if let Ok(time) = Timestamp::try_from(record.timestamp) {
            self.first = Some(self.first.map_or(time, |first| first.min(time)));
            self.last = self.last.max(Some(time));
        }
        if !is_prompt(ending) {
            return;
        }
        let kind = [surface(record), &self.subject(record)]
            .map(|text| shorten(text, LONGEST_NAME).into_owned());
        let answers = self.kinds.entry(kind.into()).or_default();
        answers.prompts += usize::from(!replaced.is_some_and(is_prompt));
        answers.approved += usize::from(ending == Ending::Approved);
        answers.refused += usize::from(ending == Ending::Refused);
        if self.kinds.len() > MOST_KINDS {
            let mut counts: Vec<_> = self.kinds.values().map(|it| it.prompts).collect();
            let (_, &mut median, _) = counts.select_nth_unstable(self.kinds.len() / 2);
            self.kinds.retain(|_, it| it.prompts > median);
        }
    }

    pub(crate) fn calls(&self) -> usize {
        self.endings.values().sum()
    }

    pub(crate) fn prompts(&self) -> usize {
        self.endings.iter().filter(|(ending, _)| is_prompt(**ending)).map(|(_, count)| count).sum()
    }

    /// What prompted most, first.
    pub(crate) fn commonest(&self, limit: usize) -> Vec<Kind<'_>> {
        let kinds = self.kinds.iter().map(|((surface, subject), &answers)| Kind {
            surface,
            subject,
            answers,
        });
        let mut kinds: Vec<_> = kinds.collect();
        kinds.sort_unstable_by_key(|kind| {
            (Reverse(kind.answers.prompts), kind.surface, kind.subject)
        });
        kinds.truncate(limit);
        kinds
    }

    fn subject(&self, record: &ReviewRecord) -> String {
        let is_on_command =
            record.surface.as_deref().map_or(record.path.is_none(), |surface| surface == "bash");
        match (record.part.as_ref().or(record.command.as_ref()), &*record.path) {
            (Some(command), _) if is_on_command => self.subcommand(command),
            (_, Some(path)) if record.target.is_none() && record.skill_name.is_none() => {
                let path = normalize_path(record.project.as_deref().unwrap_or("/"), path);
                let is_folder = matches!(record.tool(), "ls" | "find" | "grep");
                let folder = if is_folder { path } else { normalize_path(&path, "..") };
                with_tilde(&Coverage::Folder(folder).to_string(), &self.gate.workspace().home)
            }
            (Some(part), _) => part.clone(),
            _ if record.target.is_none() && record.skill_name.is_none() => String::new(),
            _ => record.skill_name.clone().unwrap_or_else(|| site_of(record.subject()).to_owned()),
        }
    }

    /// As in `git commit`, or the program alone where its words are no subcommand.
    fn subcommand(&self, command: &str) -> String {
        let is_simple = |word: &&str| {
            !word.contains(['\'', '"', '`', '$', '(', '<', '>', '|', '&', ';', '{', '\\'])
        };
        let words: Vec<_> =
            command.split_whitespace().take_while(is_simple).take(LEADING_WORDS).collect();
        let accesses = self.gate.resolver().accesses(&ToolCall::bash(words.join(" ")));
        let named = accesses.iter().find_map(|access| {
            match (&access.kind, Coverage::suggested(access, "/")) {
                (AccessKind::Command(_), Some(Coverage::Words(words))) => Some(words),
                (AccessKind::Command(command), _) if !command.program().is_empty() => {
                    Some(command.program().to_owned())
                }
                _ => None,
            }
        });
        named.unwrap_or_else(|| command.split_whitespace().next().unwrap_or_default().to_owned())
    }
}

/// A call that was left to the agent counts once a person is known to have approved it.
fn is_prompt(ending: Ending) -> bool {
    ending.verdict() == Action::Ask && ending != Ending::Deferred
}

fn surface(record: &ReviewRecord) -> &str {
    record.surface.as_deref().unwrap_or(record.tool())
}

/// A URL up to its path. Any other text is whole.
fn site_of(text: &str) -> &str {
    match text.match_indices('/').nth(2) {
        Some((end, _)) if text.contains("://") => text.split_at(end).0,
        _ => text,
    }
}
