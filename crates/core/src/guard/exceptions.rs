//! When a file that matches a row of the table is no secret after all.

use super::content;
use super::matching::Candidate;
use super::table::Kind;
use crate::Entry;
use crate::path::{below, components, file_name, is_within, join, parent};
use crate::value::is_name;

const TEMPLATE_WORDS: [&str; 6] = ["example", "sample", "template", "tmpl", "tpl", "dist"];
const SOURCE_EXTENSIONS: [&str; 27] = [
    "c", "cc", "cjs", "cpp", "cs", "cts", "dart", "ex", "go", "h", "html", "java", "js", "jsx",
    "kt", "md", "mdx", "mjs", "mts", "py", "rb", "rs", "rst", "svelte", "swift", "ts", "tsx",
];
const FIXTURE_FOLDERS: [&str; 8] = [
    "fixture",
    "fixtures",
    "__fixtures__",
    "__tests__",
    "testdata",
    "test-data",
    "test_data",
    "test-fixtures",
];
/// `deploy/test` may hold the real keys of a test system, so `test` counts only before one of
/// these.
const FOLDERS_OF_TEST_FILES: [&str; 9] =
    ["assets", "certs", "data", "files", "keys", "resources", "ssl", "support", "tls"];
const PACKAGE_FOLDERS: [&str; 6] = [
    "/node_modules/",
    "/site-packages/",
    "/dist-packages/",
    "/.cargo/registry/",
    "/pkg/mod/",
    "/vendor/bundle/",
];
const TRUST_STORES: [&str; 12] = [
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/cert.pem",
    "/etc/apt",
    "/usr/lib/ssl/certs",
    "/usr/lib/ssl/cert.pem",
    "/usr/share/ca-certificates",
    "/usr/local/share/ca-certificates",
    "/opt/homebrew/etc/ca-certificates",
];
/// How JavaScript and Lua reach the environment. As a word of a command, none is a file.
const ENVIRONMENT_OBJECTS: [&str; 5] =
    ["process.env", "import.meta.env", "Deno.env", "Bun.env", "vim.env"];

/// Whether `file`, which matches a row of this `kind`, is no secret.
pub(super) fn apply(kind: Kind, file: &Candidate<'_>) -> bool {
    let name = &*file.name;
    let holds = |is_harmless: fn(&str) -> bool| file.disk.holds_text(file.path, is_harmless);
    if is_template(kind, name) {
        return true;
    }
    match kind {
        Kind::Always => false,
        Kind::Environment => is_source_code(name) || is_virtual_environment(file, file.path),
        Kind::EnvironmentFolder => {
            let folder = parent(file.path);
            file_name(folder) != ".env"
                || is_source_code(name)
                || is_virtual_environment(file, folder)
        }
        Kind::Key => is_public_key(file),
        Kind::NamedKey => {
            let is_there = file.disk.resolve(file.path).entry != Entry::Missing;
            is_public_key(file) || is_there && !holds(content::has_private_key)
        }
        Kind::KeyOrCertificate => is_public_key(file) || holds(content::is_public_pem),
        Kind::CloudKey => !holds(content::is_service_account) || is_public_key(file),
        Kind::Settings => is_in_package(file.path) || holds(content::has_no_credential),
        Kind::Credentials => is_in_package(file.path) || holds(content::has_only_references),
        Kind::Ssh => {
            name.ends_with(".pub")
                || name.starts_with("known_hosts")
                || name.starts_with("authorized_keys")
                || matches!(name, "config" | "allowed_signers" | "config.d")
                || file_name(parent(file.path)) == "config.d"
        }
        Kind::Aws => name == "config" && holds(content::has_no_credential),
    }
}

/// Whether `word`, which names no existing file, is a sentence or an expression.
pub(super) fn is_prose_or_code(word: &str) -> bool {
    // `test_rsa` is more likely a test than a key that is not there.
    let is_identifier = is_name(word) && !word.starts_with("id_") && !word.starts_with("ssh_");
    is_identifier && !word.starts_with('_')
        || word.contains(char::is_whitespace)
        || ENVIRONMENT_OBJECTS.iter().any(|it| word.contains(it))
}

/// As in `.env.local.example`, `.env-sample` and `example.env`. A key named `deploy-dist` is none.
pub(super) fn is_template(kind: Kind, name: &str) -> bool {
    let separators: &[char] = if kind == Kind::Environment { &['.', '-', '_'] } else { &['.'] };
    name.rsplit_once(separators).is_some_and(|(_, last)| TEMPLATE_WORDS.contains(&last))
        || kind == Kind::Environment
            && [".env.example.", ".env.sample.", ".env.template."]
                .iter()
                .any(|it| name.starts_with(it))
        || matches!(name.trim_start_matches('.'), "example.env" | "sample.env" | "template.env")
}

/// `.env.js` is not counted, since some tools keep their variables in such a file.
fn is_source_code(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_prose_or_types = extension == "md" || stem.ends_with(".d");
    SOURCE_EXTENSIONS.contains(&extension) && (!name.starts_with('.') || is_prose_or_types)
}

fn is_virtual_environment(file: &Candidate<'_>, folder: &str) -> bool {
    ["pyvenv.cfg", "conda-meta", "bin/activate"].iter().any(|marker| {
        matches!(file.disk.resolve(&join(folder, marker)).entry, Entry::File | Entry::Folder)
    })
}

/// Whether a key is one that anybody can have.
fn is_public_key(file: &Candidate<'_>) -> bool {
    let name = &*file.name;
    name.ends_with(".pub")
        || is_source_code(name)
        || name.contains("truststore")
        || is_in_package(file.path)
        || is_test_fixture(file)
        || is_in_trust_store(file)
}

fn is_in_package(path: &str) -> bool {
    PACKAGE_FOLDERS.iter().any(|folder| path.contains(folder))
}

/// Only folders inside the repository count, since the repository itself may lie below a `tests`.
fn is_test_fixture(file: &Candidate<'_>) -> bool {
    let (disk, folder) = (file.disk, parent(file.path));
    let root = disk.workspace().repository.as_ref().map_or(disk.project(), |it| &it.root);
    let inside = below(root, folder).or_else(|| {
        let mut checkouts = disk.checkouts().iter();
        checkouts.find_map(|checkout| below(checkout, folder))
    });
    let mut previous = "";
    components(inside.unwrap_or_default()).enumerate().any(|(depth, name)| {
        let follows_test = matches!(previous, "test" | "tests" | "spec");
        previous = name;
        FIXTURE_FOLDERS.contains(&name)
            || follows_test && FOLDERS_OF_TEST_FILES.contains(&name)
            || depth == 0 && name == "tests"
    })
}

/// People do leave a server's private key beside its certificate.
fn is_in_trust_store(file: &Candidate<'_>) -> bool {
    // On macOS, `/etc` is a symlink into `/private`.
    let path = file.path.strip_prefix("/private").unwrap_or(file.path);
    TRUST_STORES.iter().any(|store| is_within(store, path))
        && !file.disk.holds_text(file.path, content::has_private_key)
}
