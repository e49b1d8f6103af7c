//! What a person has refused.

use askgate_core::{
    Access, AccessKind, Action, Decision, Direction, Omission, PastCall, PermissionResolver,
    Surface, ToolCall, site_pattern, with_tilde,
};
use foldhash::HashSet;

use super::candidates::{MOST_WORDS, folders_of};

const BEFORE_A_COMMAND: [&str; 9] =
    ["if", "then", "elif", "else", "while", "until", "do", "{", "!"];

/// Every pattern that could be suggested and would match something refused.
#[derive(Debug)]
pub(super) struct Refusals {
    /// Each with its surface, or with `read` or `write` if it is a path.
    patterns: HashSet<(String, String)>,
    home: String,
    /// Tools that were refused on an input that the log does not hold.
    tools: HashSet<String>,
}

impl Refusals {
    pub(super) fn new(home: &str) -> Self {
        Self { patterns: HashSet::default(), home: home.to_owned(), tools: HashSet::default() }
    }

    /// Adds all in the refused call that the policy does not allow.
    pub(super) fn add(&mut self, past: &PastCall, resolver: &PermissionResolver) {
        if past.omission != Some(Omission::Incomplete) {
            self.add_held(&resolver.judge(&past.call));
        } else if past.call.tool != "mcp" {
            self.tools.insert(past.call.tool.clone());
        }
        for excerpt in &past.excerpts {
            if past.call.tool == "mcp" {
                self.insert("mcp", excerpt);
                continue;
            }
            // What is left of a line that was cut may not parse, so each piece that could be a
            // command is taken for one.
            for piece in excerpt.split(['\n', ';', '&', '|', '(', ')', '`', '<', '…']) {
                let words = piece.split_whitespace().skip_while(|it| BEFORE_A_COMMAND.contains(it));
                let command = Vec::from_iter(words).join(" ").replace(['\'', '"', '\\'], "");
                self.add_held(&resolver.judge(&ToolCall::bash(command)));
            }
        }
    }

    fn add_held(&mut self, decision: &Decision) {
        for ruling in decision.rulings.iter().filter(|it| it.action() != Action::Allow) {
            self.add_access(&ruling.access);
        }
    }

    pub(super) fn covered_by(&self, surface: &str, pattern: &str) -> bool {
        let has = |class| self.patterns.contains(&key(class, pattern));
        if self.tools.contains(surface) {
            return true;
        }
        if !Surface::named(surface).takes_paths() {
            return has(surface);
        }
        // Who may not read a file may not change it either.
        has("read") || (surface == "edit" || surface.ends_with("write")) && has("write")
    }

    fn add_access(&mut self, access: &Access) {
        match &access.kind {
            AccessKind::Command(command) => {
                for (text, _) in command.known_starts().chain([(command.resolved(), true)]) {
                    self.add_command(text);
                }
            }
            AccessKind::Path(path) => {
                let class = if path.direction() == Direction::Write { "write" } else { "read" };
                let folders =
                    folders_of(path).chain([path.path()]).map(|folder| format!("{folder}/*"));
                for pattern in folders.chain([path.path().to_owned()]) {
                    self.insert(class, &with_tilde(&pattern, &self.home));
                }
            }
            AccessKind::Mcp(_) => self.insert("mcp", &access.subject()),
            AccessKind::Skill { name } => self.insert("skill", name),
            AccessKind::Tool { name, value } => {
                let patterns = value
                    .iter()
                    .flat_map(|value| site_pattern(value).into_iter().chain([value.clone()]));
                for pattern in patterns.chain(["*".to_owned()]) {
                    self.insert(name, &pattern);
                }
            }
            _ => {}
        }
    }

    fn add_command(&mut self, text: &str) {
        self.insert("bash", text);
        let mut start = String::new();
        for word in text.split(' ').take(MOST_WORDS) {
            start.extend([word, " "]);
            self.insert("bash", &format!("{start}*"));
        }
    }

    fn insert(&mut self, class: &str, pattern: &str) {
        self.patterns.insert(key(class, pattern));
    }
}

fn key(class: &str, pattern: &str) -> (String, String) {
    // One MCP tool goes by `a-b:c`, `a_b:c` and `a_b_c`.
    let pattern = if class == "mcp" { pattern.replace(['-', ':'], "_") } else { pattern.into() };
    (class.to_owned(), pattern)
}
