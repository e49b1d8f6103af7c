use std::sync::Arc;

use askgate_core::{Config, ConfigIssue, Layer, LayerKind, Settings, Span};

use crate::document::{Node, frontmatter, jsonc};
use crate::report::Report;
use crate::settings::Setting;
use crate::stack::{self, Base};
use crate::{paths, rules, settings, slips};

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
        Self::parse_into(Layer::new(kind, file), text)
    }

    /// Reads a project's `config.json`, whose relative patterns start from the absolute `folder`.
    pub fn parse_project(file: &str, folder: &str, text: &str) -> Self {
        Self::parse_into(Layer::new(LayerKind::Project, file).relative_to(folder), text)
    }

    /// Reads a `config.json` into its empty `layer`.
    pub(crate) fn parse_into(layer: Layer, text: &str) -> Self {
        let (file, kind) = (layer.file.clone(), layer.kind);
        let mut report = Report::new(&file, text);
        let root = read_json(text, &mut report);
        let settings = root.as_ref().map(|root| settings::read(root, kind, &mut report));
        let extent = Span::new(0, text.len());
        Self {
            settings: settings.unwrap_or_default(),
            ..Self::new(layer, root.as_ref(), extent, report)
        }
    }

    /// Reads the frontmatter of `agent`'s file. Without a `permission:` block it is no policy.
    pub fn parse_agent(kind: LayerKind, file: &str, agent: &str, text: &str) -> Option<Self> {
        Self::parse_agent_into(Layer::new(kind, file), agent, text)
    }

    pub(crate) fn parse_agent_into(mut layer: Layer, agent: &str, text: &str) -> Option<Self> {
        layer.agent = Some(agent.to_owned());
        let file = layer.file.clone();
        let mut report = Report::new(&file, text);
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
            let mut written = Vec::new();
            rules::read(root, &mut report, &mut |rule| written.push(rule));
            slips::fill(&mut layer, &written);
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

    /// The configuration that `files` make together, lowest first, over the preset that they extend
    /// and the secrets guard.
    pub fn combine<'a>(files: impl IntoIterator<Item = &'a Self>) -> Config {
        stack::combine(&Vec::from_iter(files))
    }

    pub(crate) fn shared_layer(&self) -> Arc<Layer> {
        self.layer.clone()
    }

    /// What its `"extends"` asks for.
    pub(crate) fn extends(&self) -> Option<Base> {
        let setting = self.settings.iter().find(|setting| setting.key() == settings::EXTENDS)?;
        Base::named(setting.value.as_str()?)
    }

    /// Whether it takes the default preset's place, unless some file says what to extend.
    /// pi-permission-system has no preset, so its user file does that even with no rules.
    pub(crate) fn is_whole_policy(&self) -> bool {
        self.layer.kind == LayerKind::User
            && (self.layer.rules().next().is_some() || paths::is_under_pi(&self.layer.file))
    }

    pub(crate) fn apply_settings(&self, settings: &mut Settings) {
        for setting in &self.settings {
            if self.layer.broken.is_none() || !setting.could_loosen(settings) {
                setting.apply(settings);
            }
        }
        for link in settings.authorizers.values_mut().filter(|link| link.folder.is_empty()) {
            link.folder = askgate_core::normalize_path("/", &format!("{}/..", self.layer.file));
        }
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
