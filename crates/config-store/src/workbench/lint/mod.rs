//! Finds rules that cannot do what their author meant. It reads patterns and never judges a call.

mod commands;
mod index;
mod keys;
mod paths;
mod preset_copy;
mod shadowing;
mod syntax;

use std::sync::Arc;

use askgate_core::{
    ConfigIssue, Layer, LayerKind, PathProbe, Pattern, Policy, Severity, Span, Surface, Workspace,
};
use index::Index;
pub use keys::meant_surface;
pub use paths::folder_contents;
use serde::Serialize;

use crate::document::frontmatter;
use crate::policy_file::read_json;
use crate::report::Report;
use crate::rules::{self, WrittenRule};
use crate::workbench::patterns::pattern_contains;
use crate::{PolicyFile, slips};

/// For one file. Placing a finding costs a pass over the text.
const MAX_LINTS: usize = 200;

/// The kinds of thing that lint finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LintKind {
    /// A fault that loading reports too.
    Invalid,
    /// A likely slip in a surface or a setting's key.
    Misspelt,
    /// A key that is written twice in one map.
    RepeatedKey,
    /// A rule that a later, different one wholly covers.
    Shadowed,
    /// A command pattern that no single command can match, such as one with a pipe.
    NotOneCommand,
    /// A pattern in a syntax that a policy does not have, such as a regular expression.
    ForeignSyntax,
    /// A restriction that any argument escapes.
    BareProgram,
    /// A folder's path, which does not match what is in it.
    BareFolder,
    /// An allow that runs any code, in a policy that otherwise asks.
    OpenInterpreter,
    /// Every command is allowed, and only because of the fallback.
    OpenShell,
    /// A rule that a later one with the same effect wholly covers. It is harmless.
    Redundant,
    /// A key that askgate does not use. It is harmless.
    UnusedKey,
    /// A whole policy that began as a copy of a preset, and so misses the preset's later fixes. It
    /// is harmless.
    PresetCopy,
}

impl LintKind {
    /// Whether the policy does what it says despite this.
    pub const fn is_harmless(self) -> bool {
        matches!(self, Self::Redundant | Self::UnusedKey | Self::PresetCopy)
    }
}

/// One thing that lint found. The issue's hint is the fix.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lint {
    /// What kind of thing.
    pub kind: LintKind,
    /// Where it is and what is wrong.
    #[serde(flatten)]
    pub issue: ConfigIssue,
}

impl From<ConfigIssue> for Lint {
    fn from(issue: ConfigIssue) -> Self {
        Self { kind: LintKind::Invalid, issue }
    }
}

/// Checks `file`, which was parsed from `text`, in order of position.
///
/// `stack` is every layer that applies along with it, lowest first and the file's own among them.
/// `probe` tells folders from files.
pub fn lint(
    file: &PolicyFile,
    text: &str,
    stack: &[&Layer],
    workspace: &Workspace,
    probe: &dyn PathProbe,
) -> Vec<Lint> {
    let layer = file.layer();
    let unheard = &mut Report::new("", "");
    let root = if layer.agent.is_some() {
        frontmatter::read(text, unheard)
    } else {
        read_json(text, unheard)
    };
    let mut lints = Lints { file: &layer.file, text, found: Vec::new() };
    if let Some(root) = &root {
        let mut rules = Vec::new();
        rules::read(root, unheard, &mut |written| {
            let surface = slips::surface_of(&written);
            let pattern = Pattern::new(slips::without_stray_spaces(surface, written.pattern));
            if !written.is_superseded {
                rules.push(Entry { pattern, written: WrittenRule { surface, ..written } });
            }
        });
        let stack: Vec<_> = stack.iter().map(|layer| as_if_in_force(layer)).collect();
        let subject = Subject {
            index: Index::of(&rules),
            rules,
            policy: Policy::new(&stack, layer.agent.as_deref()),
            workspace,
            only_tightens: layer.kind == LayerKind::Managed,
        };
        keys::check(root, &mut lints);
        commands::check(&subject, &mut lints);
        syntax::check(&subject, &mut lints);
        paths::check(&subject, probe, &mut lints);
        shadowing::check(&subject, &mut lints);
        preset_copy::check(file, root, &mut lints);
    }
    let mut found = lints.found;
    for issue in file.issues() {
        let is_said = found.iter().any(|lint| {
            lint.issue.location == issue.location && issue.severity == Severity::Warning
        });
        if !is_said {
            found.push(issue.clone().into());
        }
    }
    found.sort_by_key(|lint| lint.issue.location.as_ref().map(|place| (place.line, place.column)));
    found
}

/// A file is checked for what it will do once it is mended and trusted.
fn as_if_in_force(layer: &Layer) -> Arc<Layer> {
    let mut layer = layer.clone();
    (layer.trusted, layer.broken) = (true, None);
    Arc::new(layer)
}

/// The rules of the file under check, and their surroundings.
struct Subject<'a> {
    rules: Vec<Entry<'a>>,
    index: Index<'a>,
    policy: Policy<'a>,
    workspace: &'a Workspace,
    /// In the managed file an allow hands out nothing.
    only_tightens: bool,
}

struct Entry<'a> {
    written: WrittenRule<'a>,
    pattern: Pattern,
}

impl Entry<'_> {
    fn span(&self) -> Span {
        self.written.member.key_span
    }

    fn is_fallback(&self) -> bool {
        self.written.surface == "*" && self.pattern.is_catch_all()
    }

    /// Whether this matches all that `pattern` does on `surface`.
    fn covers(&self, surface: &str, pattern: &Pattern, home: &str) -> bool {
        Surface::named(self.written.surface).stands_for(Surface::named(surface))
            && pattern_contains(surface, &self.pattern, pattern, home)
            && !self.is_fallback()
    }
}

impl<'a> Subject<'a> {
    fn on(&self, surface: &str) -> impl Iterator<Item = &Entry<'a>> {
        self.rules.iter().filter(move |rule| rule.written.surface == surface)
    }

    /// The rules on `surface` that match all that `pattern` does, in order.
    fn covering(
        &self,
        surface: &str,
        pattern: &Pattern,
    ) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.covering_from(0, surface, pattern).filter(move |rule| rule.written.surface == surface)
    }

    /// The same from the rule at `first` on, with those whose surface is a wildcard.
    fn covering_from(
        &self,
        first: usize,
        surface: &str,
        pattern: &Pattern,
    ) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        let home = &self.workspace.home;
        let positions = self.index.candidates(surface, pattern.as_str(), home).into_iter();
        let rules = positions.filter(move |it| *it >= first).filter_map(|it| self.rules.get(it));
        rules.filter(move |rule| rule.covers(surface, pattern, home))
    }

    /// The last rule after the one at `index` that leaves it nothing to match.
    fn shadow_of(&self, index: usize) -> Option<&Entry<'a>> {
        let rule = self.rules.get(index).filter(|rule| !rule.is_fallback())?;
        self.covering_from(index + 1, rule.written.surface, &rule.pattern).next_back()
    }
}

struct Lints<'a> {
    file: &'a str,
    text: &'a str,
    found: Vec<Lint>,
}

impl Lints<'_> {
    fn add(
        &mut self,
        kind: LintKind,
        span: Span,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        // Harmless ones must not crowd out those that matter.
        if self.found.iter().filter(|lint| lint.kind.is_harmless() == kind.is_harmless()).count()
            < MAX_LINTS
        {
            let issue = ConfigIssue::new(Severity::Warning, self.file, message)
                .at(self.text, span)
                .with_hint(fix);
            self.found.push(Lint { kind, issue });
        }
    }
}
