//! The toolchains that `PATH` leads to, wherever they are installed.

use crate::Entry;
use crate::path::{Disk, file_name, is_within, join, parent};

/// What lies beside a `bin` and belongs to its programs. The rest may be the tool's logins, or
/// another project of the user's.
#[rustfmt::skip]
const BESIDE_PROGRAMS: &[&str] = &[
    "bin", "sbin", "shims", "lib", "lib32", "lib64", "libexec", "include", "share", "conf", "jmods",
    "pkg", "plugins", "ssl", "conda-meta", "node_modules", "packages", "installs", "toolchains",
    "versions", "version", "VERSION", "release", "pyvenv.cfg", "package.json", "go.env",
    "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu", "pyenv.d", "rbenv.d", "nodenv.d", "goenv.d",
];

/// The folders and files of those toolchains.
pub(crate) fn find_toolchains(disk: &Disk) -> Vec<String> {
    let mut places = Vec::new();
    for named in &disk.workspace().search_path {
        let resolved = disk.resolve(named);
        // A command could have put a symlink where it can write, and aimed it anywhere.
        let is_writable = |path: &str| {
            disk.is_shared_with_commands(path) || disk.caches().iter().any(|it| is_within(it, path))
        };
        if resolved.entry != Entry::Folder || resolved.through_link && is_writable(named) {
            continue;
        }
        add(disk, &resolved.target, &mut places);
        if is_writable(&resolved.target) {
            continue;
        }
        for (name, entry) in disk.entries(&resolved.target) {
            if matches!(&entry, Entry::Link(text) if text.contains('/')) {
                let program = disk.resolve(&join(&resolved.target, &name));
                if program.entry == Entry::File && !super::system::holds(disk, &program.target) {
                    add(disk, parent(&program.target), &mut places);
                    places.push(program.target);
                }
            }
        }
    }
    places
}

fn add(disk: &Disk, programs: &str, places: &mut Vec<String>) {
    let home = &disk.home().target;
    if is_within(programs, home) || places.iter().any(|known| known == programs) {
        return;
    }
    places.push(programs.to_owned());
    let prefix = parent(programs);
    let is_prefix = matches!(file_name(programs), "bin" | "sbin" | "shims")
        && !is_within(prefix, home)
        && *prefix != join(home, ".local");
    if is_prefix {
        places.extend(BESIDE_PROGRAMS.iter().map(|name| join(prefix, name)));
        // Go builds its standard library from source.
        if disk.entry(&join(prefix, "go.env")) == Entry::File {
            places.push(join(prefix, "src"));
        }
    }
}
