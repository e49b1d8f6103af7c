//! What holds for every policy and call.

use proptest::prelude::*;
use proptest::sample::select;

use super::{Verdict, call, judge};
use crate::testing::{Setup, seeded};
use crate::{Action, AskedBy, Coverage, Direction, Grant, GrantScope, Pattern, suggest_grants};

const SURFACES: [(&[&str], &[&str]); 4] = [
    (&["*", "mcp__a__b", "mcp__*", "b*", "skill"], &["*"]),
    (
        &["bash"],
        &[
            "*",
            "rm *",
            "rm -rf *",
            "git *",
            "git push *",
            "git push --force *",
            "sudo *",
            "cd *",
            "* a",
        ],
    ),
    (&["mcp"], &["*", "a", "a:b", "b", "mcp_*"]),
    (
        &[
            "path",
            "path_read",
            "path_write",
            "external_directory",
            "external_directory_write",
            "read",
            "write",
            "edit",
        ],
        &["*", "*.env", "src/*", "link", "/etc/*", "~/*"],
    ),
];

const CALLS: &[&str] = &[
    "read .env",
    "read link",
    "read /etc/a",
    "read /free/a",
    "read loop",
    "write src/a",
    "write .askgate/a",
    "edit ../a.env",
    "touch link",
    "filter . *.env",
    "skill a",
    "incidental b",
    "mcp__a__b",
    "mcp_list a",
    "powershell dir",
    "bash rm -fr a",
    "bash git push a --force",
    "bash git $x",
    "bash cd src && sudo rm a",
    "bash PATH=. git log > src/a",
    "bash tool x.env link",
    "bash echo .env | xargs cat > $f",
];

fn rules() -> impl Strategy<Value = String> {
    let key = select(&SURFACES[..])
        .prop_flat_map(|(surfaces, patterns)| (select(surfaces), select(patterns)));
    let rule = (key, select(&["allow", "ask", "deny"][..]))
        .prop_map(|((surface, pattern), action)| format!("{surface}: {pattern} = {action};"));
    prop::collection::vec(rule, 0..7).prop_map(|rules| rules.concat())
}

/// The user's layer, then up to two more.
fn layers() -> impl Strategy<Value = Vec<String>> {
    let heading =
        select(&["project", "project", "project untrusted", "project broken", "managed"][..]);
    let later = (heading, rules()).prop_map(|(heading, rules)| format!("[{heading}];{rules}"));
    (rules(), prop::collection::vec(later, 0..3))
        .prop_map(|(user, later)| [vec![format!("[user];{user}")], later].concat())
}

fn setup(layers: &[String]) -> Setup {
    let mut setup =
        Setup::new(&layers.concat()).on_disk(&[".env", "src/a", "link -> /etc/a", "loop -> loop"]);
    setup.workspace.protected = vec!["/home/me/project/.askgate".into()];
    setup.workspace.free_reads = vec!["/free".into()];
    setup
}

fn verdicts(setup: &Setup) -> impl Iterator<Item = (&'static str, Verdict)> {
    CALLS.iter().map(|text| (*text, Verdict::of(&judge(setup, text))))
}

/// Grants that cover all that the calls touch, as if from whatever is behind any of their findings.
fn widest_grants(setup: &Setup) -> Vec<Grant> {
    let mut grants = Vec::new();
    for ruling in CALLS.iter().flat_map(|text| judge(setup, text).rulings) {
        for mut finding in ruling.findings {
            (finding.action, finding.needs_person) = (Action::Ask, false);
            let asked_by = AskedBy::of(&finding).unwrap_or(AskedBy::Fallback);
            grants.extend(
                [Coverage::exactly(&ruling.access), Coverage::Pattern(Pattern::new("*"))].map(
                    |coverage| {
                        let direction = finding.direction.map(|_| Direction::Both);
                        Grant {
                            surface: finding.surface.to_string(),
                            direction,
                            coverage,
                            asked_by: asked_by.clone(),
                        }
                    },
                ),
            );
        }
    }
    grants
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn grants_and_yolo_answer_an_ordinary_ask_and_change_nothing_else(layers in layers()) {
        let (plain, granted) = (setup(&layers), setup(&layers));
        granted.session.grant(GrantScope::Session, &widest_grants(&plain)).unwrap();
        for lifted in [granted, setup(&layers).yolo()] {
            for ((text, before), (_, after)) in verdicts(&plain).zip(verdicts(&lifted)) {
                let is_answered = (before, after) == (Verdict::Ask, Verdict::Allow);
                prop_assert!(before == after && before != Verdict::Ask || is_answered, "{text}: {before:?}, {after:?}");
            }
        }
    }

    #[test]
    fn the_suggested_grants_answer_the_ask(layers in layers(), text in select(CALLS)) {
        let setup = setup(&layers);
        let grants = suggest_grants(&judge(&setup, text), &setup.workspace.home);
        setup.session.grant(GrantScope::Session, &grants).unwrap();
        prop_assert!(grants.is_empty() || judge(&setup, text).action() == Action::Allow);
    }

    #[test]
    fn an_untrusted_or_a_managed_layer_loosens_nothing(
        mut layers in layers(),
        heading in select(&["[project untrusted];", "[managed];"][..]),
        rules in rules(),
    ) {
        // Untrusted layers are read as one, and so are managed ones.
        layers.retain(|layer| !layer.starts_with(heading));
        let without = setup(&layers);
        layers.push(format!("{heading}{rules}"));
        for ((text, before), (_, after)) in verdicts(&without).zip(verdicts(&setup(&layers))) {
            prop_assert!(after >= before, "{text}: {before:?}, {after:?}");
        }
    }

    #[test]
    fn a_broken_layer_loosens_no_deny_and_allows_nothing(mut layers in layers(), rules in rules(), at in 0..4_usize) {
        let without = setup(&layers);
        layers.insert(at.min(layers.len()), format!("[project broken];{rules}"));
        for ((text, before), (_, after)) in verdicts(&without).zip(verdicts(&setup(&layers).yolo())) {
            // A filter is only ever part of a search, which is held.
            let floor = if text.starts_with("filter") { before } else { before.max(Verdict::Person) };
            prop_assert!(after >= floor, "{text}: {before:?}, {after:?}");
        }
    }

    #[test]
    fn no_call_to_a_hidden_tool_passes(layers in layers()) {
        let setup = setup(&layers);
        for (text, verdict) in verdicts(&setup) {
            let tool = call(text).tool;
            let is_real = matches!(tool.as_str(), "read" | "write" | "edit" | "bash" | "skill" | "mcp__a__b");
            let is_hidden = is_real && setup.gate().resolver().tool_permission(&tool, None) == Action::Deny;
            prop_assert!(!is_hidden || verdict == Verdict::Deny, "{text}: {verdict:?}");
        }
    }
}
