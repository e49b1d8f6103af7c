//! `askgate install pi`, `uninstall pi`, and what `doctor` says of Pi.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{BINARY, Home, assert_holds};

const SETTINGS: &str = ".pi/agent/settings.json";
const MANIFEST: &str = ".pi/agent/askgate/package.json";

fn text_of(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap()
}

fn json_of(home: &Home, name: &str) -> Value {
    serde_json::from_str(text_of(home, name).trim_start_matches('\u{feff}')).unwrap()
}

fn changes(home: &Home, verb: &str) -> bool {
    home.run(&[verb, "pi", "--json"]).success().json()["changed"].as_bool().unwrap()
}

#[test]
fn installing_and_uninstalling_are_idempotent_from_an_empty_home() {
    let home = Home::new();
    assert!(!changes(&home, "uninstall") && !Path::new(&home.path(".pi")).exists());
    assert!(changes(&home, "install") && !changes(&home, "install"));
    assert_eq!(json_of(&home, SETTINGS), json!({"packages": ["./askgate"]}));
    assert_eq!(
        json_of(&home, MANIFEST)["askgate"]["binary"],
        json!(fs::canonicalize(BINARY).unwrap())
    );
    assert!(changes(&home, "uninstall") && !changes(&home, "uninstall"));
    assert!(!Path::new(&home.path(".pi/agent/askgate")).exists());
}

#[test]
fn the_rest_of_the_settings_stay_byte_for_byte() {
    let home = Home::new();
    let before = "\u{feff}{\r\n\t\"theme\": \"dark\",\r\n\t\"packages\": [\r\n\t\t\"npm:other\"\r\n\t]\r\n}\r\n";
    home.write(SETTINGS, before);
    changes(&home, "install");
    assert_eq!(json_of(&home, SETTINGS)["packages"], json!(["npm:other", "./askgate"]));
    changes(&home, "uninstall");
    assert_eq!(text_of(&home, SETTINGS), before);
}

#[test]
fn doctor_names_each_fault_and_installing_again_mends_it() {
    for (file, content, fault) in [
        (SETTINGS, r#"{"packages": ["~/.pi/agent/askgate/", "npm:later"]}"#, "loads after askgate"),
        (SETTINGS, r#"{"packages": [{"source": "askgate", "extensions": []}]}"#, "filters"),
        (SETTINGS, r#"{"packages": [{"source": "askgate", "autoload": false}]}"#, "filters"),
        (SETTINGS, "{}", "does not list"),
        (MANIFEST, r#"{"askgate": {"binary": "/gone/askgate"}}"#, "cannot run /gone/askgate"),
        (".pi/agent/askgate/index.ts", "", "not the one"),
    ] {
        let home = Home::new();
        changes(&home, "install");
        home.write(file, content);
        assert_holds(&home.run(&["doctor"]).stdout, &[fault, "askgate install pi"]);
        assert!(changes(&home, "install"), "{fault}");
        home.run(&["doctor"]).success();
        let packages = json_of(&home, SETTINGS)["packages"].to_string();
        assert!(
            packages.ends_with(r#""./askgate"]"#) && packages.matches("askgate").count() == 1,
            "{packages}"
        );
    }
}

#[test]
fn both_warn_while_the_original_is_installed() {
    let original = "npm:@gotgenes/pi-permission-system@20.7.3";
    for (file, content, step) in [
        (SETTINGS, json!({"packages": [original]}), format!("`pi remove {original}`")),
        (
            "project/.pi/settings.json",
            json!({"packages": [{"source": original}]}),
            "pi remove --local".to_owned(),
        ),
        (
            ".pi/agent/extensions/pi-permission-system/package.json",
            json!({}),
            "all but config.json".to_owned(),
        ),
    ] {
        let home = Home::new();
        home.write(file, content.to_string());
        assert_holds(&home.run(&["install", "pi"]).success().stdout, &["still installed", &step]);
        assert_holds(&home.run(&["uninstall", "pi"]).success().stdout, &["still installed"]);
    }
    let home = Home::new();
    home.write(".pi/agent/extensions/pi-permission-system/config.json", "{}");
    assert!(!home.run(&["install", "pi"]).success().stdout.contains("still installed"));
}

#[test]
fn broken_settings_and_a_folder_of_other_files_are_left_alone() {
    for (file, content) in
        [(SETTINGS, "{\"theme\":"), (SETTINGS, "{\"packages\": 1}"), (MANIFEST, "{}")]
    {
        let home = Home::new();
        home.write(file, content);
        let ran = home.run(&["install", "pi"]);
        assert_eq!(ran.code, 1, "{ran:?}");
        home.run(&["uninstall", "pi"]);
        assert_eq!(text_of(&home, file), content);
        assert!(!Path::new(&home.path(".pi/agent/askgate/index.ts")).exists());
    }
}

#[test]
fn settings_that_pi_cannot_read_are_a_step_left() {
    let home = Home::new();
    home.write(SETTINGS, "{\"theme\": \"dark\", // Pi takes no comments\n}");
    assert_holds(&home.run(&["install", "pi"]).stdout, &["Pi cannot read", "runs without askgate"]);
}
