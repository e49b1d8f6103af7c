use std::sync::Arc;

use super::table::{HOME_PLACES, Kind, NAMES, PLACES, Secret, rows};
use super::{is_named_by, secret_at};
use crate::path::Disk;
use crate::testing::{HOME, MemoryDisk, PROJECT};
use crate::{Pattern, Workspace, normalize_path};

const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n";
const PRIVATE_KEY: &str = "-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\n";

fn is_secret(entries: &[&str], path: &str) -> bool {
    let workspace = Arc::new(Workspace::new(PROJECT, HOME));
    let disk = Disk::new(Arc::new(MemoryDisk::with(entries)), workspace);
    secret_at(&disk, &normalize_path(PROJECT, &path.replace("~/", "/home/me/"))).is_some()
}

fn is_secret_with(name: &str, text: &str) -> bool {
    is_secret(&[&format!("{name} <- {text}")], name)
}

#[test]
fn every_row_guards_a_file() {
    for Secret { pattern, .. } in rows().filter(|row| row.kind != Kind::CloudKey) {
        let path = pattern.strip_prefix("*/").unwrap_or(pattern).replace('*', "x");
        assert!(is_secret(&[], &path), "{path} falls under {pattern}");
    }
}

#[test]
fn a_clouds_key_is_known_by_its_content() {
    let key = format!(r#"{{"type": "service_account", "private_key": {PRIVATE_KEY:?}}}"#);
    for name in ["shop-4f2a1b9c8d7e.json", "gcp-key.json", "key.json"] {
        assert!(is_secret_with(name, &key), "{name}");
        assert!(!is_secret_with(name, r#"{"label": "Private key"}"#) && !is_secret(&[], name));
    }
}

#[test]
fn the_rows_have_the_shape_that_matching_relies_on() {
    for row in NAMES {
        let name = row.pattern.strip_prefix("*/").unwrap_or(row.pattern);
        assert!(!name.contains('/') && name == name.to_lowercase(), "{row:?}");
    }
    for row in PLACES {
        assert!(row.pattern.starts_with("*/.") && !row.stem.contains('*'), "{row:?}");
    }
    for row in HOME_PLACES {
        assert!(row.pattern.starts_with("~/") && !row.stem.contains('*'), "{row:?}");
    }
}

#[test]
fn copies_and_other_letter_cases_are_secrets_too() {
    for path in [
        ".env~",
        ".env.bak",
        "#.env#",
        ".ENV",
        "a/.env copy",
        ".env copy 2",
        ".env (1)",
        ".env - Copy",
        "id_rsa copy",
        "id_rsa.bak",
        "deploy.PEM.old",
        "terraform.tfstate.backup",
        "~/.kube/config.bak",
        "~/.ssh.old/deploy",
        "/root/.aws/credentials",
        "deploy/test/server.key",
    ] {
        assert!(is_secret(&[], path), "{path}");
    }
}

#[test]
fn what_only_looks_like_a_secret_is_none() {
    for path in [
        "src/app.env.ts",
        ".env.local.example",
        ".env-sample",
        "example.env",
        ".env.d.ts",
        "app.env/notes.txt",
        "environment.yml",
        "~/.ssh/config",
        "~/.ssh/known_hosts",
        "~/.ssh/id_ed25519.pub",
        "test/fixtures/server.key",
        "node_modules/a/test.pem",
        "/etc/ssl/certs/ca.pem",
        "~/.config/gh/config.yml",
    ] {
        assert!(!is_secret(&[], path), "{path}");
    }
}

#[test]
fn a_virtual_environment_named_env_is_no_secret() {
    for path in [".env", ".env/pyvenv.cfg", ".env/bin/python"] {
        assert!(!is_secret(&[".env/pyvenv.cfg"], path), "{path}");
    }
    assert!(is_secret(&[".env/production"], ".env/production"));
}

#[test]
fn a_file_that_is_only_sometimes_a_secret_is_one_unless_it_is_seen_to_be_harmless() {
    let both = format!("{CERTIFICATE}{PRIVATE_KEY}");
    let as_windows_saves_it = format!("\u{feff}{}", CERTIFICATE.replace('\n', "\r\n"));
    for (name, text, expected) in [
        ("ca.pem", CERTIFICATE, false),
        ("ca.pem", &as_windows_saves_it, false),
        ("ca.pem", &both, true),
        ("ca.pem", "-----BEGIN CERTIFICATE-----\nMIIB", true),
        ("/etc/ssl/certs/site.pem", PRIVATE_KEY, true),
        ("master.key", "3f9a1c0b7d2e4f6a8b9c0d1e2f3a4b5c", true),
        ("master.key", "hunter2", true),
        (".npmrc", "save-exact=true\nregistry=https://npm.example.com/", false),
        (".npmrc", "//npm.example.com/:_authToken=${NPM_TOKEN}", false),
        (".npmrc", "//npm.example.com/:_authToken=abc", true),
        (".npmrc", "registry=https://me:pw@npm.example.com/", true),
        (".envrc", "use flake\nPATH_add bin\nexport RAILS_ENV=development", false),
        (".envrc", "export API_KEY=abc", true),
        (".envrc", "export X=a1b2c3d4e5", true),
        ("prod.tfvars", "region = \"eu-west-1\"", false),
        ("prod.tfvars", "db_password = \"hunter2\"", true),
        ("secrets.yml", "production:\n  secret_key_base: <%= ENV[\"KEY\"] %>", false),
        ("secrets.yml", "production:\n  mail: hunter2", true),
        ("credentials.json", "{\n  \"user\": \"me\"\n}", true),
    ] {
        assert_eq!(is_secret_with(name, text), expected, "{name}: {text}");
    }
    for unread in [&[][..], &["ca.pem"], &["ca.pem!"]] {
        assert!(is_secret(unread, "ca.pem"));
    }
}

#[test]
fn a_place_that_is_a_symlink_is_guarded_where_it_leads() {
    let linked = ["/home/me/.ssh -> dotfiles/ssh", "/home/me/dotfiles/ssh/deploy"];
    assert!(is_secret(&linked, "~/dotfiles/ssh/deploy"));
    assert!(!is_secret(&linked, "~/dotfiles/ssh/config") && !is_secret(&linked, "~/dotfiles/a"));
}

#[test]
fn a_pattern_names_a_secret_if_it_is_exact_or_within_one_of_the_guards() {
    let names = |pattern: &str| is_named_by(&Pattern::new(pattern), PROJECT, HOME);
    for pattern in [".env", "a/b", "*.env", "config/*.env", ".env.*", "~/.ssh/*", "~/.ssh/id_*"] {
        assert!(names(pattern), "{pattern}");
    }
    for pattern in ["*", "~/*", "config/*", ".*", "*env*", "~/.s*", ".en?"] {
        assert!(!names(pattern), "{pattern}");
    }
}
