use askgate_core::Action::{Allow, Ask, Deny};
use askgate_core::ConfigReader;

use super::*;

const REVIEWER: &str = "/h/.pi/agent/agents/reviewer.md";
const DENIES_READ: &str = "---\npermission:\n  read: deny\n---\n";

#[test]
fn layers_come_lowest_first_and_settings_replace_or_merge() {
    let tool = |name: &str, rows: u8| {
        format!(
            r#"{{"promptMaxRows": {rows}, "shellTools": {{"{name}": {{"commandArgument": "c"}}}}}}"#
        )
    };
    let files = [PI_USER, USER, PI_PROJECT, PROJECT, REVIEWER, "/p/.pi/agents/team/a.md", MANAGED];
    let texts = [&tool("a", 1), &tool("b", 2), &tool("c", 3), "", DENIES_READ, DENIES_READ, ""];
    let config =
        World::with(&files.into_iter().zip(texts).collect::<Vec<_>>()).load_trusted().current();
    let names: Vec<_> = config.layers.iter().map(|layer| &*layer.file).collect();
    assert_eq!(names.split_first(), Some((&"secrets guard", &files[..])));
    assert_eq!(config.layers[6].agent.as_deref(), Some("team/a"));
    assert_eq!((config.settings.prompt_max_rows, config.settings.shell_tools.len()), (3, 3));
}

#[test]
fn the_preset_applies_only_while_the_user_has_no_rules() {
    let world = World::with(&[(REVIEWER, "---\nname: no rules\n---\n")]);
    let store = world.load();
    let verdicts =
        || ["/p/a.rs", "/p/.env", "/srv/a"].map(|path| reading(&store, Some("reviewer"), path));
    assert_eq!(verdicts(), [Allow, Deny, Ask]);
    world.write(USER, "");
    store.refresh();
    assert_eq!(verdicts(), [Allow, Deny, Ask]);
    world.write(USER, &policy(r#"{"bash": "ask"}"#));
    store.refresh();
    assert_eq!(verdicts(), [Ask, Deny, Ask]);
}

#[test]
fn a_file_that_cannot_be_read_is_broken_and_not_absent() {
    let open = policy(r#"{"*": "allow"}"#);
    for path in [PI_USER, PROJECT, MANAGED, REVIEWER] {
        let store = World::with(&[(USER, &open), (path, UNREADABLE)]).load();
        assert_eq!(reading(&store, Some("reviewer"), "/p/a"), Ask, "{path}");
        assert_eq!(
            reading(&store, None, "/p/a"),
            if path == REVIEWER { Allow } else { Ask },
            "{path}"
        );
    }
}

#[test]
fn the_settings_of_a_broken_or_managed_file_only_tighten() {
    let loose = r#""yoloMode": true, "commandEffects": {"cat": []}, "piInfrastructureReadPaths": ["/"], "debugLog": true"#;
    for (path, text) in [(MANAGED, format!("{{{loose}}}")), (USER, format!("{{{loose}"))] {
        let settings = World::with(&[(path, &text)]).load().current().settings.clone();
        assert!(!settings.yolo_mode && settings.command_effects.is_empty(), "{path}");
        assert!(settings.pi_infrastructure_read_paths.is_empty() && settings.debug_log, "{path}");
    }
    let store =
        World::with(&[(USER, r#"{"yoloMode": true}"#), (MANAGED, r#"{"yoloMode": false}"#)]).load();
    assert!(!store.current().settings.yolo_mode);
    assert_eq!(store.overriding_file("yoloMode").as_deref(), Some(MANAGED));
}

#[test]
fn refresh_reads_only_what_changed_and_leaves_old_snapshots_alone() {
    let world = World::with(&[(PI_USER, "{}"), (USER, "{}"), (MANAGED, UNREADABLE)]);
    let store = world.load();
    let before = store.current();
    world.contents().reads.clear();
    store.refresh();
    assert!(Arc::ptr_eq(&before, &store.current()));

    world.write(USER, &policy(r#"{"read": "deny"}"#));
    assert_ne!(reading(&store, None, "/p/a"), Deny);
    store.refresh();
    assert_eq!(reading(&store, None, "/p/a"), Deny);
    assert!(
        Arc::ptr_eq(&before.layers[1], &store.current().layers[1])
            && before.stamp != store.current().stamp
    );
    assert!(!world.contents().reads.contains(&PI_USER.to_owned()));

    world.contents().files.remove(USER);
    store.refresh();
    assert_eq!(store.current().layers.len(), 3);
}

#[test]
fn an_agent_file_that_comes_or_goes_is_noticed() {
    let world = World::default();
    let store = world.load();
    world.write(REVIEWER, DENIES_READ);
    store.refresh();
    assert_eq!(reading(&store, Some("reviewer"), "/p/a"), Deny);
    world.contents().files.clear();
    store.refresh();
    assert_eq!(reading(&store, Some("reviewer"), "/p/a"), Allow);
}

#[test]
fn each_problem_is_reported_once_until_it_is_mended() {
    let world =
        World::with(&[(USER, r#"{"odd": 1}"#), ("/h/.pi/agent/pi-permissions.jsonc", "{}")]);
    let store = world.load();
    let first = store.refresh();
    assert!(first.len() == 2 && first[1].message.contains(PI_USER), "{first:?}");
    let counts = ["\n\n{\"odd\": 1}", "{}", r#"{"odd": 1}"#].map(|text| {
        world.write(USER, text);
        store.refresh().len()
    });
    assert_eq!(counts, [0, 0, 1]);
}

#[test]
fn an_agents_name_cannot_leave_its_folder() {
    let long = "a".repeat(300);
    for name in ["../x", "a/../../x", "/etc/x", "a//x", "", "a\0", "a/b/c/d", &long] {
        let world = World::default();
        world.load_for(Some(name));
        assert_eq!(
            world.contents().reads,
            [PI_USER, USER, PI_PROJECT, PROJECT, MANAGED],
            "{name:?}"
        );
    }
}

#[test]
fn loading_for_one_agent_only_tries_to_read_its_seven_files() {
    let mut source = MockConfigSource::new();
    source
        .expect_read()
        .times(7)
        .returning(|path| Ok((path == REVIEWER).then(|| FileText::new(DENIES_READ, None))));
    let store = ConfigStore::load_for(
        Arc::new(source),
        Arc::new(MockTrustPins::new()),
        paths(),
        Some("reviewer"),
    );
    assert_eq!(reading(&Arc::new(store), Some("reviewer"), "/p/a"), Deny);
}

#[test]
fn the_resolved_paths_say_what_was_looked_for_and_found() {
    let places = World::with(&[(USER, "{}"), (PROJECT, UNREADABLE)]).load().log_resolved_paths();
    let found: Vec<_> =
        places.iter().filter(|place| place.exists).map(|place| place.path.as_str()).collect();
    assert_eq!((places.len(), found), (7, vec![USER, PROJECT]));
}
