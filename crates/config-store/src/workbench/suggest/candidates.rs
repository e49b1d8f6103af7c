//! The allow rules that could answer one ask.

use askgate_core::{
    Access, AccessKind, Cause, CommandAccess, CommandKind, Coverage, Direction, Finding, McpCall,
    McpOperation, PathAccess, Surface, Workspace, escape_controls, is_interpreter, is_within,
    site_pattern, with_tilde,
};

/// How many words a pattern may have before its ` *`.
pub(super) const MOST_WORDS: usize = 6;
const LONGEST_PATTERN: usize = 200;
/// For any other kind, a rule is as narrow as the approved calls let it be.
const EVERYDAY: [CommandKind; 4] =
    [CommandKind::Read, CommandKind::RemoteRead, CommandKind::Edit, CommandKind::Run];

/// Patterns on one surface that all match an access, each within the one before it.
#[derive(Debug)]
pub(super) struct Alternatives {
    pub surface: String,
    pub patterns: Vec<String>,
}

impl Alternatives {
    /// Drops the patterns that are too wide.
    pub(super) fn drop_too_wide(&mut self, mut is_too_wide: impl FnMut(&str, &str) -> bool) {
        while self.patterns.first().is_some_and(|widest| is_too_wide(&self.surface, widest)) {
            self.patterns.remove(0);
            // Options can stand anywhere: `git push origin *` holds a forced push just as
            // `git push *` does.
            self.patterns.retain(|pattern| !pattern.ends_with(" *"));
        }
    }
}

/// The patterns for each rule that it takes to answer `finding`: two, for a path that is both read
/// and written.
pub(super) fn alternatives(
    access: &Access,
    finding: &Finding,
    workspace: &Workspace,
) -> Vec<Alternatives> {
    let home = &workspace.home;
    let mut patterns = match &access.kind {
        AccessKind::Command(command) => for_command(command, Coverage::suggested(access, home)),
        AccessKind::Path(path) if path.is_certain() => for_path(path, workspace),
        // A server's tools differ as much as programs do.
        AccessKind::Mcp(McpCall {
            operation: McpOperation::Call,
            server: Some(server),
            tool: Some(tool),
            ..
        }) => Vec::from_iter(literal(&format!("{server}:{tool}"))),
        AccessKind::Skill { name } => Vec::from_iter(literal(name)),
        AccessKind::Tool { name, .. } if !is_ordinary_tool(name) => Vec::new(),
        AccessKind::Tool { value: Some(value), .. } => {
            site_pattern(value).into_iter().chain(literal(value)).collect()
        }
        // A tool that has a rule of its own was meant to ask.
        AccessKind::Tool { value: None, .. } if finding.cause == Cause::Fallback => {
            vec!["*".to_owned()]
        }
        _ => Vec::new(),
    };
    patterns.retain(|pattern| pattern.len() <= LONGEST_PATTERN);
    let directions = match finding.direction {
        Some(Direction::Both) => vec![Direction::Read, Direction::Write],
        direction => vec![direction.unwrap_or(Direction::Both)],
    };
    let towards = |direction| Alternatives {
        surface: Surface::named(&finding.surface).towards(direction).to_string(),
        patterns: patterns.clone(),
    };
    directions.into_iter().map(towards).collect()
}

/// `text` as a pattern that matches it alone, if it can be one.
fn literal(text: &str) -> Option<String> {
    let is_literal = !text.contains(['*', '?'])
        && !text.starts_with(['~', '$'])
        && escape_controls(text) == text;
    (is_literal && !text.is_empty()).then(|| text.to_owned())
}

/// An agent chooses its tools' names, and one must not pass for a surface that means more.
fn is_ordinary_tool(name: &str) -> bool {
    literal(name).is_some()
        && !is_interpreter(name)
        && !Surface::named(name).takes_paths()
        && !Surface::named(name).has_unknown_direction()
        && !["mcp", "skill"].contains(&name)
}

/// From the subcommand that a grant would cover, a word at a time, to the command itself.
fn for_command(command: &CommandAccess, granted: Option<Coverage>) -> Vec<String> {
    let is_by_words = matches!(granted, Some(Coverage::Words(_)));
    if command.is_privileged() || is_interpreter(command.program()) && !is_by_words {
        return Vec::new();
    }
    let is_plain = |word: &&str| {
        !word.is_empty()
            && word
                .chars()
                .all(|letter| letter.is_alphanumeric() || "_-+=:,./@%^~".contains(letter))
    };
    let exactly = |(text, is_whole): (&str, bool)| {
        if is_whole && text.split(' ').all(|it| is_plain(&it)) { literal(text) } else { None }
    };
    let is_only = |kinds: &[CommandKind]| command.kinds().iter().all(|it| kinds.contains(&it));
    match granted {
        // What follows is the files and messages of one day's work, which will not come again.
        Some(Coverage::Words(leading)) if is_only(&EVERYDAY) => {
            Vec::from_iter(literal(&leading).map(|leading| format!("{leading} *")))
        }
        Some(_) if is_only(&[CommandKind::Read, CommandKind::Edit]) => Vec::new(),
        Some(Coverage::Words(leading)) => {
            let is_led = |text: &str| {
                text.strip_prefix(&leading)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            let Some((text, is_whole)) = command.known_starts().find(|(text, _)| is_led(text))
            else {
                return Vec::new();
            };
            let known =
                if is_whole { text } else { text.rsplit_once(' ').map_or("", |(known, _)| known) };
            let words: Vec<_> = known.split(' ').take_while(is_plain).take(MOST_WORDS).collect();
            let starts =
                (leading.split(' ').count()..=words.len()).filter_map(|count| words.get(..count));
            starts
                .map(|words| format!("{} *", words.join(" ")))
                .chain(exactly((text, is_whole)))
                .collect()
        }
        // A runner, as in `uv run python x.py`, is as much an interpreter as what it runs.
        Some(_)
            if command.resolved().split(' ').all(|word| word == "." || !is_interpreter(word)) =>
        {
            Vec::from_iter(command.known_starts().next().and_then(exactly))
        }
        _ => Vec::new(),
    }
}

/// From the highest folder that may be opened down to the path itself.
fn for_path(path: &PathAccess, workspace: &Workspace) -> Vec<String> {
    let folders: Vec<_> = folders_of(path).collect();
    let home = &workspace.home;
    let may_open = |(index, folder): &(usize, &&str)| {
        let is_nearest = index + 1 == folders.len();
        // `/usr` and `~/.config` hold too much to be opened for a file somewhere below them.
        let is_deep = with_tilde(folder, home).matches('/').count() > 1;
        !is_within(folder, home) && (is_nearest || is_deep || is_within(&workspace.project, folder))
    };
    let open =
        folders.iter().enumerate().filter(may_open).filter_map(|(_, folder)| literal(folder));
    let file = if path.is_folder() { None } else { literal(path.path()) };
    let patterns = open.map(|folder| format!("{folder}/*")).chain(file);
    patterns.map(|pattern| with_tilde(&pattern, home)).collect()
}

/// The folders that hold `path`, outermost first, and last itself if it is one.
pub(super) fn folders_of(path: &PathAccess) -> impl Iterator<Item = &str> {
    let text = path.path();
    let above = text
        .match_indices('/')
        .filter_map(|(end, _)| text.get(..end))
        .filter(|folder| !folder.is_empty());
    above.chain(path.is_folder().then_some(text).filter(|folder| *folder != "/"))
}
