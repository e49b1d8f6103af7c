//! Links the release binary statically on Linux, where the C library is there to do so.
//!
//! A hook is a new process for every tool call, and loading shared libraries is a fifth of its
//! time. The usual `+crt-static` cannot be used without `--target`, since it would apply to
//! procedural macros too.
//!
//! Such a binary crashes when it asks the C library for a user, a group or a host name, since that
//! loads NSS modules. The test `the_binary_makes_no_nss_call` holds that it never does.

#![allow(
    clippy::disallowed_methods,
    reason = "Cargo talks to a build script through the environment"
)]

use std::process::Command;
use std::{env, fs, io};

const OPT_OUT: &str = "ASKGATE_DYNAMIC";
/// At a fixed address, its tables need no relocation, which would take another fifth.
const STATIC: [&str; 2] = ["-static", "-no-pie"];
/// The shared libraries that Rust's standard library asks the linker for.
const SHARED: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
/// Before glibc 2.34, the C library came in more pieces than the first.
const ARCHIVES: [&str; 7] =
    ["libc.a", "libgcc.a", "libgcc_eh.a", "libm.a", "libdl.a", "libpthread.a", "librt.a"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_plain_release = variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && [OPT_OUT, "CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"]
            .iter()
            .all(|name| variable(name).is_empty());
    let (folder, archives) = (variable("OUT_DIR"), ARCHIVES.map(|name| format!("-l:{name}")));
    if !is_plain_release || !links_statically(&folder, &archives)? {
        return Ok(());
    }
    // The linker finds these scripts in place of the shared libraries.
    for name in SHARED {
        fs::write(format!("{folder}/lib{name}.so"), format!("GROUP({})", archives.join(" ")))?;
    }
    println!("cargo::rustc-link-arg-bins=-L{folder}");
    for option in STATIC {
        println!("cargo::rustc-link-arg-bins={option}");
    }
    Ok(())
}

fn links_statically(folder: &str, archives: &[String]) -> io::Result<bool> {
    fs::write(format!("{folder}/probe.c"), "int main(void) { return 0; }")?;
    let linked =
        Command::new("cc").current_dir(folder).args(STATIC).arg("probe.c").args(archives).output();
    Ok(linked.is_ok_and(|linked| linked.status.success()))
}
