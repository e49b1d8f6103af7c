//! The tables that come from the program. With `UPDATE_MANUAL` set, the test writes them.

use std::fs;

use askgate_core::CommandKind;

use crate::harness::Home;

fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let top = format!("| {} |\n{}|\n", heading.join(" | "), "|---".repeat(heading.len()));
    let row = |cells: Vec<String>| {
        format!(
            "| {} |\n",
            Vec::from_iter(cells.iter().map(|it| it.replace('|', "\\|"))).join(" | ")
        )
    };
    rows.map(row).fold(top, |table, row| table + &row)
}

fn settings() -> String {
    let schema = Home::new().run(&["schema"]).json();
    let rows = schema["properties"].as_object().unwrap().iter().filter_map(|(key, setting)| {
        let meaning = setting["description"].as_str()?.replace('\n', " ");
        let default = match &setting["default"] {
            serde_json::Value::Null => "none".to_owned(),
            serde_json::Value::Object(map) if !map.is_empty() => "see below".to_owned(),
            value => format!("`{value}`"),
        };
        (key != "$schema" && key != "permission")
            .then(|| vec![format!("`{key}`"), default, meaning])
    });
    table(&["Setting", "Default", "Meaning"], rows)
}

fn kinds() -> String {
    let row = |kind: &CommandKind| vec![format!("`{}`", kind.as_str()), kind.description().into()];
    table(&["Kind", "The command"], CommandKind::ALL.iter().map(row))
}

fn commands() -> String {
    let help = Home::new().run(&["--help"]).success().stdout;
    let lines = help.lines().take_while(|line| *line != "Options:");
    let rows = lines.filter_map(|line| line.strip_prefix("  ")?.split_once(' '));
    let rows = rows.map(|(name, about)| vec![format!("`{name}`"), about.trim().to_owned()]);
    table(&["Command", "What it does"], rows)
}

#[test]
#[allow(clippy::disallowed_methods, reason = "the variable is for the test alone")]
fn each_generated_table_is_current() {
    let tables = [
        ("settings", "settings.md", settings()),
        ("kinds", "kinds.md", kinds()),
        ("commands", "cli.md", commands()),
    ];
    for (name, file, table) in tables {
        let file = super::root().join("docs/reference").join(file);
        let (page, start) =
            (fs::read_to_string(&file).unwrap(), format!("<!-- generated: {name} -->\n"));
        let (before, rest) = page.split_once(&start).expect(name);
        let (present, after) = rest.split_once("<!-- end -->").expect(name);
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(&file, format!("{before}{start}{table}<!-- end -->{after}")).unwrap();
        } else {
            assert_eq!(present, table, "run this test with UPDATE_MANUAL=1");
        }
    }
}
