use askgate_core::Action::{Allow, Deny};
use askgate_core::ConfigReader;
use serde_json::json;

use super::*;
use crate::{NewRule, Preset, SaveError, Target};

#[test]
fn saving_changes_the_value_and_nothing_else() {
    let text = "\u{feff}// mine\r\n{\r\n\t\"z\": 1, \"yoloMode\": 0,\r\n\t\"yoloMode\": false, /* keep */\r\n\t\"a\": [],\r\n}\r\n";
    let world = World::with(&[(PI_USER, text)]);
    let store = world.load();
    assert_eq!(store.save("yoloMode", &json!(true)).unwrap(), PI_USER);
    assert_eq!(world.text(PI_USER).unwrap(), text.replace("false", "true"));
    assert!(store.current().settings.yolo_mode);

    store.save("permissionDialogKeys.deny", &json!("x")).unwrap();
    let added = "[],\r\n\t\"permissionDialogKeys\": {\r\n\t\t\"deny\": \"x\"";
    assert!(world.text(PI_USER).unwrap().contains(added), "{:?}", world.text(PI_USER));
}

#[test]
fn the_later_file_is_the_one_that_is_changed() {
    for text in ["", "// only a comment", "{}"] {
        let world = World::with(&[(PI_USER, "{}"), (USER, text)]);
        let store = world.load();
        assert_eq!(store.save("debugLog", &json!(true)).unwrap(), USER);
        assert!(
            store.current().settings.debug_log
                && store.current().layers[1].rules().next().is_none(),
            "{text:?}"
        );
    }
}

#[test]
fn a_first_file_carries_the_preset_on() {
    let world = World::default();
    let store = world.load();
    store.save("debugLog", &json!(true)).unwrap();
    assert_eq!(rules(&parse(&world.text(USER).unwrap())), [""; 0]);
    assert_eq!(store.current().settings.extends.as_deref(), Some(Preset::DEFAULT.name()));
}

#[test]
fn a_broken_file_is_never_rewritten() {
    for text in ["{\"a\": ", UNREADABLE, &policy(r#"{"ls": "block"}"#), "{} // caf\u{fffd}"] {
        let world = World::with(&[(USER, text)]);
        assert!(
            matches!(world.load().save("debugLog", &json!(true)), Err(SaveError::Broken(_))),
            "{text}"
        );
        assert_eq!(world.text(USER).unwrap(), text);
    }
}

#[test]
fn a_change_that_makes_no_sense_writes_nothing() {
    let world = World::default();
    let changes = [
        ("yolo", json!(true)),
        ("yoloMode", json!(1)),
        ("yoloMode.a", json!(true)),
        ("permission", json!({})),
    ];
    for (key, value) in changes {
        assert!(matches!(world.load().save(key, &value), Err(SaveError::Invalid(_))), "{key}");
    }
    assert!(world.load().add_rules(Target::User, &[NewRule::new("path_x", "a", Allow)]).is_err());
    assert!(world.contents().files.is_empty());
}

#[test]
fn saving_starts_again_when_another_process_wrote_first() {
    let (world, mut source) = (World::with(&[(USER, "{}")]), MockConfigSource::new());
    let (real, rival) = (Arc::new(world.source()), world.clone());
    let reader = real.clone();
    source.expect_read().returning(move |path| crate::ConfigSource::read(&*reader, path));
    source.expect_stamp().return_const(None);
    source.expect_replace().times(2).returning(move |path, expected, text| {
        rival.write(USER, r#"{"debugLog": true}"#);
        crate::ConfigSource::replace(&*real, path, expected, text)
    });
    let store = ConfigStore::load_for(Arc::new(source), Arc::new(world.pins()), paths(), None);
    store.save("yoloMode", &json!(true)).unwrap();
    assert!(store.current().settings.yolo_mode && store.current().settings.debug_log);
}

#[test]
fn an_added_allow_wins_over_the_catch_all_and_never_over_a_specific_restriction() {
    let text = "{\"permission\": {\n\"read\": \"ask\", // r\n\"bash\": {\n\"make\": \"ask\",\n\"*\": \"ask\", // all\n\
                // Never\n\"git push *\": \"deny\" // push\n}\n}}";
    let world = World::with(&[(USER, text)]);
    let added = [
        ("bash", "git *", Allow),
        ("bash", "make", Allow),
        ("bash", "a \"b\\", Deny),
        ("read", "a/*", Allow),
        ("mcp", "s", Allow),
        ("todo", "*", Allow),
    ];
    world
        .load()
        .add_rules(
            Target::User,
            &added.map(|(surface, pattern, action)| NewRule::new(surface, pattern, action)),
        )
        .unwrap();
    let after = world.text(USER).unwrap();
    let expected = [
        "read *=ask",
        "read a/*=allow",
        "bash *=ask",
        "bash git *=allow",
        "bash make=allow",
        "bash git push *=deny",
        "bash a \"b\\=deny",
        "mcp s=allow",
        "todo *=allow",
    ];
    assert_eq!(rules(&parse(&after)), expected);
    for kept in ["// r", "\"*\": \"ask\", // all", "// Never\n\"git push *\": \"deny\", // push"] {
        assert!(after.contains(kept), "{kept:?} is not in {after}");
    }
}

#[test]
fn creating_never_overwrites_or_overrides() {
    for existing in [PI_USER, USER] {
        let world = World::with(&[(existing, "{}")]);
        assert!(
            matches!(world.load().create(Target::User, Preset::Permissive), Err(SaveError::Exists(path)) if path == existing)
        );
        assert_eq!(world.load().create(Target::Project, Preset::ReadOnly).unwrap(), PROJECT);
        assert_eq!(world.contents().writes, 2);
    }
}
