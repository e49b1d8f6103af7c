//! Finds a command's kinds. The table gives those of its own words, and this adds those that depend
//! on the disk, on the line around it, and on what it starts.

use std::cell::OnceCell;

use super::is_descriptor_path;
use super::program::Invocation;
use crate::access::Treatment;
use crate::kind::sets::*;
use crate::path::{file_name, is_within, join};
use crate::place::{is_build_output, is_named_like_build};
use crate::programs::{
    Argument, Embedded, Handling, Role, Trait, awk_effects, jq_effects, launched_name,
};
use crate::secrecy::is_secret_name;
use crate::shell::analysis::Analysis;
use crate::shell::flow::{Input, Via};
use crate::shell::spellings::Nature;
use crate::value::{Field, Uncertainty, Value};
use crate::{Entry, Kinds};

/// How many launchers deep a command's kinds are looked for.
const MOST_LAUNCHERS: usize = 8;
const MOST_DOWNLOADS: usize = 16;

/// What the line has fetched so far.
#[derive(Default)]
pub(in crate::shell) struct Downloads {
    has_any: bool,
    /// The names of the files that it went into.
    files: Vec<String>,
    /// Where the running command's output goes.
    pub redirected_to: Option<String>,
}

impl Analysis<'_> {
    pub(super) fn nature_of(&self, name: &str, invocation: &Invocation<'_>) -> Nature {
        let treatment = self.treatment(name, invocation);
        let mut kinds = self.kinds_of(invocation, MOST_LAUNCHERS);
        let is_wrapper =
            treatment == Treatment::NeedsNoAllow && invocation.program.handling != Handling::Passes;
        if is_wrapper {
            // What it runs is a command of its own.
            let writes = invocation.reading.arguments.iter().any(|it| it.role == Role::Both);
            let added =
                invocation.reading.options.iter().fold(EDIT.when(writes), |all, it| all | it.adds);
            kinds = READ.with(added | kinds.among(DOWNLOAD_RUN));
        } else if invocation.program.handling == Handling::Xargs
            && matches!(self.frame.input, Input::Inherited)
        {
            // With no command it only joins the lines of its input, but here it would wait for
            // them.
            kinds = kinds.with(RUN);
        } else if invocation.has_set_up_script(&self.frame.process_outputs) {
            kinds = READ;
        }
        let runs_project = kinds.overlaps(RUN) && invocation.reading.entry.has(Trait::RunsProject);
        if !self.is_itself(name, invocation) {
            kinds =
                kinds.with(RUN | DOWNLOAD_RUN.when(name.contains('/') && self.is_downloaded(name)));
        }
        let possible_kinds = invocation.words_read().possible_kinds().without(kinds);
        Nature { treatment, kinds, possible_kinds, runs_project }
    }

    fn kinds_of(&self, invocation: &Invocation<'_>, launchers: usize) -> Kinds {
        let folders = OnceCell::new();
        let folders = || folders.get_or_init(|| self.folders_of(invocation));
        let exists = |word: &str| self.exists_in(folders(), word);
        let own = || invocation.words_read().on_disk(&exists).kinds();
        let mut kinds = invocation.declared_kinds.unwrap_or_else(own);
        let is_sure = invocation.declared_kinds.is_none() && invocation.reading.obscurity.is_none();
        if kinds.overlaps(DISCARD) && is_sure {
            // `rsync --delete` loses no more than `rm -r` of its destination would.
            let mut targets = invocation.with_role(Role::Target);
            if targets.any(|it| self.is_disposable(&invocation.value(it), folders())) {
                kinds = kinds.without(DISCARD);
            }
        }
        let is_reading = kinds.overlaps(READ) && invocation.program.handling != Handling::Passes;
        let mut more = NONE;
        for argument in &invocation.reading.arguments {
            more |= self.kinds_of_argument(invocation, argument, folders);
        }
        // A program that only reads prints its words, in an error if not otherwise.
        if is_reading
            && self.is_given_secret(invocation)
            && invocation.with_role(Role::Variable).next().is_none()
        {
            more |= REVEAL;
        }
        if invocation.program.handling == Handling::Git
            && self.git_runs_programs(invocation, folders())
        {
            more |= RUN;
        }
        if self.downloads.has_any && self.runs_what_arrives(invocation) {
            more |= DOWNLOAD_RUN;
        }
        if let Some(words) = launched_words(invocation) {
            more |= RUN | self.kinds_of_launched(words, launchers);
        }
        kinds = kinds.with(more);
        if kinds.is_empty() { RUN } else { kinds }
    }

    fn kinds_of_launched(&self, words: &[Field], launchers: usize) -> Kinds {
        let Some(name) = words.first().and_then(|it| it.value.as_known()) else { return NONE };
        let Some(left) = launchers.checked_sub(1) else { return RISKY };
        let inner = self.invocation(launched_name(name), words, Via::Exec);
        // What a wrapper starts is reported as a command of its own.
        if inner.reading.arguments.iter().any(|it| it.role.is_command()) {
            return NONE;
        }
        self.kinds_of(&inner, left).without(READING)
    }

    fn kinds_of_argument<'f>(
        &self,
        invocation: &Invocation<'_>,
        argument: &Argument,
        folders: impl Fn() -> &'f Vec<String>,
    ) -> Kinds {
        let value = || invocation.value(argument);
        match argument.role {
            Role::Awk => kinds_of_script(&awk_effects(&value().text)),
            Role::Jq | Role::FileOrExpression | Role::EditedOrExpression => {
                kinds_of_script(&jq_effects(&value().text))
            }
            Role::RemoveTree => DISCARD.when(!self.is_disposable(&value(), folders())),
            // `find | xargs rm` loses as much as `find -delete` does.
            Role::Remove => DISCARD.when(value().listing().is_some_and(|listing| {
                listing.roots.iter().any(|root| {
                    let is_folder = |base: &String| {
                        self.disk.resolve(&join(base, &root.path)).entry == Entry::Folder
                    };
                    folders().iter().any(is_folder)
                        && !self.is_disposable(&Value::known(&root.path), folders())
                })
            })),
            Role::Dd => {
                SYSTEM.when(value().known_start().strip_prefix("of=").is_some_and(is_device))
            }
            Role::Script | Role::ShellScript => {
                DOWNLOAD_RUN.when(self.is_downloaded(&value().text))
            }
            role if role.writes() => SYSTEM.when(is_device(&value().text)),
            _ => NONE,
        }
    }

    fn is_given_secret(&self, invocation: &Invocation<'_>) -> bool {
        invocation.fields.iter().any(|field| field.value.provenance.is_secret)
            || matches!(&self.frame.input, Input::Text(text) if text.value.provenance.is_secret)
    }

    /// Whether removing `word` loses nothing: it is temporary, or in a build folder that git
    /// ignores.
    fn is_disposable(&self, word: &Value, folders: &[String]) -> bool {
        let is_placed = word.uncertainty <= Uncertainty::Number
            || word.known_start().contains('/') && !word.splits() && !word.text.contains("..");
        if !is_placed || self.state.folders.current.is_lost && !word.text.starts_with('/') {
            return false;
        }
        // An unknown name could be that of a repository, so only its folder can vouch for it.
        let text = match word.known_start().rsplit_once('/') {
            Some((folder, "")) if word.uncertainty > Uncertainty::Number => folder,
            _ => &word.text,
        };
        folders
            .iter()
            .all(|folder| self.is_disposable_at(&self.disk.resolve(&join(folder, text)).target))
    }

    pub(super) fn is_disposable_at(&self, path: &str) -> bool {
        // Clearing a build folder that is not there yet loses nothing either.
        let is_missing =
            || is_within(self.disk.top(), path) && self.disk.entry(path) == Entry::Missing;
        self.disk.is_temporary(path)
            || is_named_like_build(file_name(path)) && is_missing()
            || is_build_output(self.disk, path)
    }

    /// Whether it runs code that comes through a pipe, or that another command printed.
    fn runs_what_arrives(&self, invocation: &Invocation<'_>) -> bool {
        let arrives = |argument: &Argument| {
            let mut words = invocation.words(argument).iter().map(|it| &it.value);
            match argument.role {
                Role::ShellText | Role::ShellWords | Role::Code => words.any(|it| {
                    it.uncertainty >= Uncertainty::Any
                        && it.known_start().trim().is_empty()
                        && !it.provenance.is_set_up
                }),
                Role::ShellScript | Role::Script => words.any(|it| is_descriptor_path(&it.text)),
                _ => false,
            }
        };
        matches!(self.frame.input, Input::Pipe)
            && (invocation.runs_input() || invocation.interprets_input())
            || invocation.reading.arguments.iter().any(arrives)
    }

    fn is_downloaded(&self, path: &str) -> bool {
        self.downloads.files.iter().any(|name| name == file_name(path))
    }

    pub(super) fn note_download(&mut self, invocation: &Invocation<'_>) {
        if !invocation.program.has(Trait::Downloads) {
            return;
        }
        let saved = invocation
            .reading
            .arguments
            .iter()
            .filter(|it| matches!(it.role, Role::Output | Role::Download));
        let paths = saved
            .map(|it| invocation.value(it).text.clone())
            .chain(self.downloads.redirected_to.take());
        let names =
            paths.map(|path| file_name(path.split('?').next().unwrap_or_default()).to_owned());
        let room = MOST_DOWNLOADS.saturating_sub(self.downloads.files.len());
        self.downloads.files.extend(names.take(room));
        self.downloads.has_any = true;
    }
}

/// The words of the command that a launcher such as `npx` or `yarn` starts.
fn launched_words<'a>(invocation: &Invocation<'a>) -> Option<&'a [Field]> {
    if invocation.reading.entry.has(Trait::LaunchesItsName) {
        return invocation.fields.get(*invocation.reading.subcommands.last()?..);
    }
    invocation.launched()
}

fn kinds_of_script(effects: &[Embedded]) -> Kinds {
    let kinds = effects.iter().map(|effect| match effect {
        Embedded::Environment(name) => REVEAL.when(name.as_deref().is_none_or(is_secret_name)),
        Embedded::Import | Embedded::Command(_) => RUN,
        Embedded::Read(file) | Embedded::Write(file) => NETWORK.when(file.starts_with("/inet")),
        _ => NONE,
    });
    kinds.fold(NONE, Kinds::and)
}

/// Whether `path` is a disk, or another device that is no stream.
fn is_device(path: &str) -> bool {
    const STREAMS: [&str; 8] = ["null", "zero", "std", "tty", "fd/", "pts/", "shm/", "full"];
    path.strip_prefix("/dev/").is_some_and(|name| !STREAMS.iter().any(|it| name.starts_with(it)))
}
