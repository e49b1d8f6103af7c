use std::sync::Arc;

use askgate_core::{Config, ConfigIssue, Layer, LayerKind, Settings, Span};

use crate::document::{Node, frontmatter, jsonc};
use crate::report::Report;
use crate::settings::Setting;
use crate::{rules, settings};

/// What one file says. Reading cannot fail: a fault is an issue, and an error among them breaks the
/// layer.
#[derive(Clone, Debug)]
pub struct PolicyFile {
    layer: Arc<Layer>,
    settings: Vec<Setting>,
    issues: Vec<ConfigIssue>,
    /// The part of the text that is policy.
    extent: Span,
}

impl PolicyFile {
    /// Reads the `text` of a `config.json`. Rules and issues name `file` as their origin.
    pub fn parse(kind: LayerKind, file: &str, text: &str) -> Self {
        let mut report = Report::new(file, text);
        let root = read_json(text, &mut report);
        let settings =
            root.as_ref().map(|root| settings::read(root, kind == LayerKind::Managed, &mut report));
        let extent = Span::new(0, text.len());
        Self {
            settings: settings.unwrap_or_default(),
            ..Self::new(Layer::new(kind, file), root.as_ref(), extent, report)
        }
    }

    /// Reads the frontmatter of `agent`'s file. Without a `permission:` block it is no policy.
    pub fn parse_agent(kind: LayerKind, file: &str, agent: &str, text: &str) -> Option<Self> {
        let mut layer = Layer::new(kind, file);
        layer.agent = Some(agent.to_owned());
        let mut report = Report::new(file, text);
        let root = frontmatter::read(text, &mut report);
        if root.is_none() && report.first_error().is_none() {
            return None;
        }
        let extent = root.as_ref().map(|root| root.span).unwrap_or_default();
        Some(Self::new(layer, root.as_ref(), extent, report))
    }

    /// A file that is there but cannot be read.
    pub(crate) fn unreadable(kind: LayerKind, agent: Option<&str>, issue: ConfigIssue) -> Self {
        let mut layer = Layer::new(kind, issue.file.as_str());
        layer.agent = agent.map(Into::into);
        layer.broken = Some(issue.clone());
        Self {
            layer: Arc::new(layer),
            settings: Vec::new(),
            issues: vec![issue],
            extent: Span::default(),
        }
    }

    fn new(
        mut layer: Layer,
        root: Option<&Node<'_>>,
        extent: Span,
        mut report: Report<'_>,
    ) -> Self {
        if let Some(root) = root {
            rules::read(root, &mut report, &mut |rule| {
                layer.push(rule.surface, rule.pattern, rule.action, rule.reason, rule.member.line);
            });
        }
        layer.broken = report.first_error().cloned();
        Self { layer: Arc::new(layer), settings: Vec::new(), issues: report.into_issues(), extent }
    }

    /// The file's rules.
    pub fn layer(&self) -> &Layer {
        &self.layer
    }

    /// What is wrong with the file.
    pub fn issues(&self) -> &[ConfigIssue] {
        &self.issues
    }

    /// The configuration that `files` make together, lowest first.
    pub fn combine<'a>(files: impl IntoIterator<Item = &'a Self>) -> Config {
        let mut config = Config::default();
        for file in files {
            config.layers.push(file.layer.clone());
            config.issues.extend_from_slice(&file.issues);
            if file.layer.trusted {
                file.apply_settings(&mut config.settings);
            }
        }
        config
    }

    fn apply_settings(&self, settings: &mut Settings) {
        let is_broken = self.layer.broken.is_some();
        let earlier_shell_tools = is_broken.then(|| settings.shell_tools.clone());
        self.settings
            .iter()
            .filter(|it| !(is_broken && it.could_loosen()))
            .for_each(|it| it.apply(settings));
        // A broken file may add a shell tool, but not point one away from its command.
        settings.shell_tools.extend(earlier_shell_tools.into_iter().flatten());
    }

    pub(crate) fn settings(&self) -> &[Setting] {
        &self.settings
    }

    pub(crate) fn extent(&self) -> Span {
        self.extent
    }

    pub(crate) fn set_trusted(&mut self, trusted: bool) {
        if self.layer.trusted != trusted {
            Arc::make_mut(&mut self.layer).trusted = trusted;
        }
    }
}

/// The top-level map of a `config.json`.
pub(crate) fn read_json<'a>(text: &'a str, report: &mut Report<'_>) -> Option<Node<'a>> {
    let root = jsonc::read(text, report)?;
    if !root.is_map() && report.first_error().is_none() {
        report.error(
            root.span,
            "a policy must be a map",
            "write it as { \"permission\": { \"*\": \"ask\" } }",
        );
    }
    Some(root)
}
