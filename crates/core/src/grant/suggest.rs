//! What to offer a person who wants an approval remembered.

use std::collections::HashSet;

use super::command::{leading_words, runs_its_input};
use crate::path::{is_within, parent};
use crate::{
    Access, AccessKind, Action, AskedBy, Coverage, Decision, Direction, Grant, PathAccess, Pattern,
    is_interpreter,
};

/// More than a person can judge in a prompt, and than every later ask should have to read.
const MOST_GRANTS: usize = 64;
const LONGEST_COVERAGE: usize = 8 << 10;

/// The grants that together answer every ask of `decision`. There are none if some ask cannot be
/// answered by a grant, or if they would be too many or too long to judge.
pub fn suggest_grants(decision: &Decision, home: &str) -> Vec<Grant> {
    if decision.action() != Action::Ask {
        return Vec::new();
    }
    if decision.deciding().any(|(access, _)| matches!(access.kind, AccessKind::Opening(_))) {
        // A retry is remembered whatever the answer, so there is nothing more to offer.
        return grants_for_openings(decision, false, home);
    }
    let suggest = |(access, finding)| Grant::answering(finding, Coverage::suggested(access, home)?);
    let needed: Vec<Grant> =
        decision.deciding().map(suggest).collect::<Option<_>>().unwrap_or_default();
    let mut grants: Vec<Grant> = needed.into_iter().flat_map(for_all_editing).collect();
    let mut seen = HashSet::new();
    grants.retain(|grant| seen.insert(grant.clone()));
    if grants.len() > MOST_GRANTS
        || grants.iter().any(|grant| grant.coverage.to_string().len() > LONGEST_COVERAGE)
    {
        grants.clear();
    }
    grants
}

/// What a yes to the `--allow-` options of `askgate run` grants.
pub(crate) fn grants_for_retries(decision: &Decision, home: &str) -> Vec<Grant> {
    grants_for_openings(decision, true, home)
}

fn grants_for_openings(decision: &Decision, of_retries: bool, home: &str) -> Vec<Grant> {
    let asking = decision.rulings.iter().filter(|ruling| ruling.action() == Action::Ask);
    let each = asking.flat_map(|ruling| match &ruling.access.kind {
        AccessKind::Opening(opening) if opening.is_retry == of_retries => {
            opening.grants(&ruling.findings, home)
        }
        _ => Vec::new(),
    });
    each.filter(|grant| grant.to_string().len() <= LONGEST_COVERAGE).collect()
}

/// Work in a folder takes reading, editing and writing, so one yes to a change covers them all.
fn for_all_editing(grant: Grant) -> Vec<Grant> {
    if !matches!(grant.coverage, Coverage::Folder(_)) {
        return vec![grant];
    }
    let other = match (grant.surface.as_str(), grant.direction) {
        ("write", _) => "edit",
        ("edit", _) => "write",
        ("external_directory", Some(Direction::Write)) => return vec![grant.in_both_directions()],
        _ => return vec![grant],
    };
    let mut twin = Grant { surface: other.to_owned(), ..grant.clone() };
    match &mut twin.asked_by {
        AskedBy::Fallback => {}
        AskedBy::Rule { surface, pattern, .. } if pattern == "*" || pattern.starts_with('$') => {
            other.clone_into(surface);
        }
        // A rule for some files was written for this tool alone.
        _ => return vec![grant],
    }
    vec![grant, twin]
}

/// The pattern for every page of the site that `url` is on.
pub fn site_pattern(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let host = rest.split('/').next()?;
    let is_plain =
        |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "._-:[]".contains(it);
    let is_site = matches!(scheme, "http" | "https" | "ws" | "wss" | "ftp")
        && !host.is_empty()
        && host.chars().all(is_plain);
    is_site.then(|| format!("{scheme}://{host}/*"))
}

impl Coverage {
    /// What a person who approves `access` most likely means to approve from now on: the
    /// subcommand, the site, or the file's folder or repository. It is the access alone where more
    /// would hand out too much, and `None` where the call's text does not say what would run.
    pub fn suggested(access: &Access, home: &str) -> Option<Self> {
        let wider = match &access.kind {
            AccessKind::Command(command) if runs_its_input(command) => return None,
            AccessKind::Unknown { text, .. }
                if text.split_whitespace().next().is_some_and(is_fed_shell) =>
            {
                return None;
            }
            AccessKind::Invalid { .. } | AccessKind::Opening(_) | AccessKind::Secret { .. } => {
                return None;
            }
            // A yes to `git clean -n` is no yes to `git clean *`.
            AccessKind::Command(command) => leading_words(command)
                .map(Self::Words)
                .filter(|words| words.grave_kinds().without(command.kinds).is_empty()),
            AccessKind::Path(path) => folder_of(path, home).map(Self::Folder),
            AccessKind::Tool { name, value: Some(url) } if name == "webfetch" => {
                site_pattern(url).map(|site| Self::Pattern(Pattern::new(site)))
            }
            AccessKind::Tool { value: None, .. } | AccessKind::Incidental { .. } => {
                Some(Self::Tool)
            }
            _ => None,
        };
        Some(
            wider
                .filter(|wider| wider.covers(access, home))
                .unwrap_or_else(|| Self::exactly(access)),
        )
    }
}

/// An interpreter is unknown only when its code is. For `eval` and `source`, the words still say
/// where that comes from.
fn is_fed_shell(program: &str) -> bool {
    is_interpreter(program) && !matches!(program, "eval" | "source" | ".")
}

/// The home folder and those above it hold keys and credentials, so one file there never opens
/// them.
pub(super) fn folder_of(path: &PathAccess, home: &str) -> Option<String> {
    let folder = if path.is_folder() { path.path() } else { parent(path.path()) };
    let folder = path.checkout.as_deref().unwrap_or(folder);
    (path.is_certain() && !is_within(folder, home)).then(|| folder.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HOME, Setup};
    use crate::{FileTool, GrantScope, McpCall, McpOperation, Operation, ToolCall};

    fn offered(setup: &Setup, call: &ToolCall) -> Vec<String> {
        suggest_grants(&setup.gate().judge(call), HOME).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_command_is_granted_by_its_subcommand_unless_that_hands_out_too_much() {
        for (command, expected) in [
            ("git checkout main", "git checkout *"),
            ("git --no-pager log -3", "git log *"),
            ("npm run dev -- --port 1", "npm run dev *"),
            ("timeout 5 cargo test --lib", "cargo test *"),
            ("ls src", "ls *"),
            ("git add a && git add b", "git add *"),
            ("dropdb --help", "exactly dropdb --help"),
            ("site build --fast", "site build *"),
            ("site --quiet build a", "site --quiet build *"),
            ("site --with python3 a", "exactly site --with python3 a"),
            ("corepack pnpm test a", "corepack pnpm test *"),
            ("corepack pnpm exec sh", "exactly corepack pnpm exec sh"),
            ("rm a", "exactly rm a"),
            ("rm '*'", "exactly rm '*'"),
            ("python3.12 x.py", "exactly python3.12 x.py"),
            ("uv run python x.py", "exactly uv run python x.py"),
            ("pixi run python x.py", "exactly pixi run python x.py"),
            ("pixi run lint --fix", "pixi run lint *"),
            ("asdf exec make", "exactly asdf exec make"),
            ("numactl python x.py", "exactly numactl python x.py"),
            ("uv run uv run python x.py", "exactly uv run uv run python x.py"),
            ("bun run lint --fix", "bun run lint *"),
            ("bun test a.test.ts", "bun test *"),
            ("bun a.ts", "exactly bun a.ts"),
            ("pnpm --filter api test", "pnpm test *"),
            ("rtk git push a", "git push *"),
            ("rtk test make", "exactly rtk test make"),
            ("npx jest -t a", "npx jest *"),
            ("yarn node a.js", "exactly yarn node a.js"),
            ("docker run image", "exactly docker run image"),
            ("git -c a=b push", "exactly git -c a=b push"),
        ] {
            let offered = offered(&Setup::new("* = allow; bash = ask"), &ToolCall::bash(command));
            assert_eq!(offered, [format!("bash: {expected}")], "{command}");
        }
    }

    #[test]
    fn nothing_is_offered_where_the_text_does_not_say_what_runs_or_a_person_is_needed() {
        for command in ["cat a | sh", "python3 <<'END'\nprint(1)\nEND", "make; cat a | node -"] {
            assert_eq!(
                offered(&Setup::new("* = ask"), &ToolCall::bash(command)),
                [""; 0],
                "{command}"
            );
        }
        assert_eq!(offered(&Setup::new("bash: rm * = deny"), &ToolCall::bash("make; $x")), [""; 0]);
    }

    #[test]
    fn nothing_is_offered_that_is_too_much_to_judge() {
        let many: String = (0..=MOST_GRANTS).map(|number| format!("rm {number};")).collect();
        for command in [many, format!("rm {}", "a ".repeat(LONGEST_COVERAGE))] {
            assert_eq!(offered(&Setup::new("* = ask"), &ToolCall::bash(command)), [""; 0]);
        }
    }

    #[test]
    fn a_file_opens_its_folder_but_never_the_home_folder() {
        let setup = Setup::new("* = allow; external_directory = ask");
        for (path, expected) in [
            ("/srv/data/a", "/srv/data/*"),
            ("/home/me/notes", "exactly /home/me/notes"),
            ("/a", "exactly /a"),
        ] {
            let offered = offered(&setup, &ToolCall::file(FileTool::Read, path));
            assert_eq!(offered, [format!("external_directory (read): {expected}")]);
        }
    }

    #[test]
    fn a_grant_reaches_what_it_shows_and_no_further() {
        let mcp = |name| ToolCall::new(name, McpCall::native(name).map(Operation::Mcp));
        let proxy = |operation| {
            let call = McpCall::new(operation, Some("db"), Some("get_file"));
            ToolCall::new("mcp", [Operation::Mcp(call)])
        };
        let read = |path| ToolCall::file(FileTool::Read, path);
        let bash = ToolCall::bash;
        for (approved, alike, other) in [
            (bash("git push a"), bash("git push"), bash("git pushy")),
            (bash("git push a"), bash("git push $x"), bash("PATH=. git push")),
            (bash("rm '*'"), bash("rm \\*"), bash("rm a")),
            (bash("rm 'a b'"), bash("rm a\\ b"), bash("rm a b")),
            (bash("python3"), bash("python3"), bash("python3 < a")),
            (read("/srv/*/a"), read("/srv/*/b/c"), read("/srv/x/a")),
            (read("/srv/a"), read("/srv/b"), ToolCall::file(FileTool::Write, "/srv/a")),
            (mcp("mcp__db__get_file"), mcp("mcp__db__get_file"), mcp("mcp__db__drop_table")),
            (mcp("mcp__db__get_file"), proxy(McpOperation::Call), mcp("mcp__db2__get_file")),
            (
                proxy(McpOperation::Describe),
                proxy(McpOperation::Describe),
                mcp("mcp__db__get_file"),
            ),
        ] {
            let setup = Setup::new("* = allow; bash = ask; mcp = ask; external_directory = ask");
            setup
                .session
                .grant(GrantScope::Session, &suggest_grants(&setup.gate().judge(&approved), HOME))
                .unwrap();
            let actions = [&alike, &other].map(|call| setup.gate().judge(call).action());
            assert_eq!(actions, [Action::Allow, Action::Ask], "{alike:?} {other:?}");
        }
    }
}
