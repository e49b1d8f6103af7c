//! The crates depend only inward, and the inner ones on nothing that does IO.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

/// Each crate, with those of the workspace that it may use.
const LAYERS: [(&str, &[&str]); 5] = [
    ("askgate-core", &[]),
    ("askgate-config-store", &["askgate-core"]),
    ("askgate-forwarding", &["askgate-core"]),
    ("askgate-adapters-fs", &["askgate-core", "askgate-config-store", "askgate-forwarding"]),
    (
        "askgate",
        &["askgate-core", "askgate-config-store", "askgate-forwarding", "askgate-adapters-fs"],
    ),
];
const INNER: [&str; 3] = ["askgate-core", "askgate-config-store", "askgate-forwarding"];

/// All that an inner crate may use. Add to it only a library that needs no disk, clock, environment
/// or runtime.
const PURE: &[&str] = &[
    "async-trait",
    "foldhash",
    "futures-lite",
    "globset",
    "jsonc-parser",
    "mockall",
    "schemars",
    "serde",
    "serde_json",
    "sha2",
    "strsim",
    "thiserror",
    "toml",
    "tracing",
    "wildmatch",
];
const RUNTIMES: [&str; 4] = ["async-std", "pollster", "smol", "tokio"];

/// What each crate of the workspace depends on outside its tests, optional dependencies included.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let name = |item: &Value| item["name"].as_str().unwrap().to_owned();
    let used = |package: &Value| {
        package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|used| used["kind"] != "dev")
            .map(name)
            .collect()
    };
    metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|package| (name(package), used(package)))
        .collect()
}

#[test]
fn every_dependency_points_inward_and_only_the_host_names_a_runtime() {
    let graph = dependencies();
    assert_eq!(graph.len(), LAYERS.len(), "{:?}", graph.keys());
    for (name, below) in LAYERS {
        for used in graph[name].iter().map(String::as_str) {
            let is_allowed = match name {
                _ if graph.contains_key(used) => below.contains(&used),
                _ if INNER.contains(&name) => PURE.contains(&used),
                _ => name == "askgate" || !RUNTIMES.contains(&used),
            };
            assert!(is_allowed, "{name} may not depend on {used}");
        }
    }
}

#[test]
fn clippy_bans_io_in_each_inner_crate() {
    for name in INNER {
        let file = format!(
            "{}/../{}/clippy.toml",
            env!("CARGO_MANIFEST_DIR"),
            name.trim_start_matches("askgate-")
        );
        let bans = std::fs::read_to_string(file).unwrap();
        crate::harness::assert_holds(
            &bans,
            &["std::fs::File", "std::env::var", "std::time::Instant::now"],
        );
    }
}

#[test]
fn no_crate_has_global_state() {
    let mut pending = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..")];
    let mut sources = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
            assert!(
                code.flat_map(str::split_whitespace).all(|word| word != "static"),
                "{}",
                path.display()
            );
            sources += 1;
        }
    }
    assert_ne!(sources, 0);
}
