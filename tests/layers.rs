//! The crates depend only inward, and the inner ones on nothing that does IO. Inside `host`,
//! imports go one way too, and each agent has one home.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Each crate, with those of the workspace that it may use.
const LAYERS: [(&str, &[&str]); 6] = [
    ("askgate-core", &[]),
    ("askgate-config-store", &["askgate-core"]),
    ("askgate-forwarding", &["askgate-core"]),
    ("askgate-adapters-fs", &["askgate-core", "askgate-config-store", "askgate-forwarding"]),
    ("askgate-sandbox", &["askgate-core"]),
    (
        "askgate",
        &[
            "askgate-core",
            "askgate-config-store",
            "askgate-forwarding",
            "askgate-adapters-fs",
            "askgate-sandbox",
        ],
    ),
];
const INNER: [&str; 3] = ["askgate-core", "askgate-config-store", "askgate-forwarding"];

/// All that an inner crate may use. Add to it only a library that needs no disk, clock, environment
/// or runtime.
const PURE: &[&str] = &[
    "aho-corasick",
    "async-trait",
    "base64",
    "foldhash",
    "futures-lite",
    "globset",
    "jsonc-parser",
    "memchr",
    "mockall",
    "percent-encoding",
    "regex",
    "schemars",
    "serde",
    "serde_json",
    "sha2",
    "smallvec",
    "strsim",
    "thiserror",
    "toml",
    "tracing",
    "unicode-normalization",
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

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

#[test]
fn no_crate_has_global_state() {
    let files = rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    assert!(!files.is_empty());
    for path in files {
        let source = std::fs::read_to_string(&path).unwrap();
        let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        let mut words = code.flat_map(str::split_whitespace);
        assert!(words.all(|word| word != "static"), "{}", path.display());
    }
}

/// The modules of `host`, outermost first. Each may use only those in later rows.
const HOST_LAYERS: [&[&str]; 5] = [
    &["cli"],
    &["transports", "approvers", "history"],
    &["agents", "render"],
    &["compose"],
    &["process"],
];

/// Each source file of `host`, from `src`, with its lines of code outside its unit tests.
fn host_sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for path in rust_files(&root) {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        let source = std::fs::read_to_string(&path).unwrap();
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        if !name.contains("tests") {
            sources.push((name, code.join("\n")));
        }
    }
    sources
}

/// The modules that `code` reaches through `crate::`, by name or by what the root re-exports.
fn modules_used(code: &str) -> BTreeSet<&str> {
    let mut used = BTreeSet::new();
    for rest in code.split("crate::").skip(1) {
        let list = rest.strip_prefix('{').map(|list| list.split('}').next().unwrap());
        for item in list.map_or(vec![rest], |list| list.split(',').collect()) {
            let name = item.trim().split(|it: char| !it.is_alphanumeric() && it != '_').next();
            used.insert(match name.unwrap() {
                "" => continue,
                "CodingAgent" | "ToolRegistry" => "agents",
                exported if exported.starts_with(char::is_uppercase) => "compose",
                module => module,
            });
        }
    }
    used
}

#[test]
fn imports_inside_the_host_go_one_way() {
    let row = |module: &str| {
        let row = HOST_LAYERS.iter().position(|row| row.contains(&module));
        row.unwrap_or_else(|| panic!("{module} is in no layer"))
    };
    let mut imports = 0;
    for (name, code) in host_sources() {
        let Some((module, _)) = name.split_once('/') else { continue };
        let depth = name.matches('/').count() + usize::from(!name.ends_with("mod.rs"));
        assert!(!code.contains(&"super::".repeat(depth)), "{name} climbs out of {module}");
        for used in modules_used(&code).into_iter().filter(|used| *used != module) {
            assert!(row(used) > row(module), "{name} may not use {used}");
            imports += 1;
        }
    }
    assert_ne!(imports, 0);
}

#[test]
fn only_its_own_folder_and_the_list_name_an_agent() {
    // The importers, and the paths and variables that pi-permission-system shares with askgate.
    let elsewhere = [
        ("cli/import.rs", ""),
        ("agents/list.rs", ""),
        ("agents/mod.rs", ""),
        ("compose/environment.rs", "pi"),
        ("cli/authorize.rs", "pi"),
        // Copilot runs its hooks.
        ("agents/claude/foreign.rs", "copilot"),
        // These two read Claude Code's settings and skills.
        ("agents/copilot/folders.rs", "claude"),
        ("agents/opencode/folders.rs", "claude"),
    ];
    for (name, code) in host_sources() {
        let code = code.to_lowercase();
        let words: BTreeSet<_> = code.split(|it: char| !it.is_alphanumeric()).collect();
        for agent in askgate::CodingAgent::ALL.iter().map(|agent| agent.as_str()) {
            let may_name = name.starts_with(&format!("agents/{agent}/"))
                || elsewhere.contains(&(&name, ""))
                || elsewhere.contains(&(&name, agent));
            assert!(may_name || !words.contains(agent), "{name} names {agent}");
        }
    }
}
