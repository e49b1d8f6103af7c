//! For an agent that lets askgate stand in for its shell. The call is then not altered, so the
//! agent's own rules, its prompts and its `cd` all work as before.

use std::path::Path;
use std::{fs, io};

use askgate_adapters_fs::atomic;

use crate::compose::environment::{Environment, is_executable};

/// The variable that holds the shell which askgate starts.
pub(crate) const REAL_SHELL: &str = "ASKGATE_SHELL";
/// The fact that the agent has really called askgate as its shell, which holds where it first did.
pub(crate) const IN_USE: &str = "shell";
/// The names under which askgate is a shell.
pub(crate) const SHELLS: [&str; 2] = ["bash", "zsh"];

/// How an agent calls its shell.
pub(crate) trait StandIn: Sync {
    /// What names the agent's process, alike in its hook and in its shell. `None` if this process is
    /// neither.
    fn holder(&self, environment: &Environment) -> Option<String>;

    /// Whether `script` is the one that it writes around `line`.
    fn runs(&self, script: &str, line: &str) -> bool;

    /// Whether `script` is one of its own, with no line in it.
    fn is_errand(&self, script: &str) -> bool;

    /// The files that `script` uses before and after the line.
    fn plumbing(&self, script: &str) -> Vec<String>;

    /// The variables with its own secrets, which no command has a use for.
    fn own_secrets(&self) -> &'static [&'static str];
}

/// The symlink through which askgate is the shell `name`.
pub(crate) fn link_of(environment: &Environment, name: &str) -> String {
    format!("{}/shell/{name}", environment.state_dir())
}

pub(crate) fn is_link(environment: &Environment, path: &str) -> bool {
    SHELLS.iter().any(|name| link_of(environment, name) == path)
}

/// Makes that symlink lead to `program`, and gives its path.
pub(crate) fn make_link(
    environment: &Environment,
    name: &str,
    program: &str,
) -> io::Result<String> {
    let link = link_of(environment, name);
    if fs::read_link(&link).is_ok_and(|target| target == Path::new(program)) {
        return Ok(link);
    }
    atomic::create_private_folder(Path::new(&link).parent().unwrap_or(Path::new("/")))?;
    let draft = format!("{link}.{}", std::process::id());
    std::os::unix::fs::symlink(program, &draft)?;
    fs::rename(draft, &link)?;
    Ok(link)
}

/// The shell `name` that askgate stands in for, or that runs a line for it.
pub(crate) fn real_shell(environment: &Environment, name: &str) -> String {
    let is_usable = |path: &String| {
        let real = fs::canonicalize(path).ok();
        path.rsplit('/').next().is_some_and(|own| own.contains(name))
            && is_executable(Path::new(path))
            && real.as_deref().and_then(Path::to_str) != environment.executable()
    };
    let chosen = [REAL_SHELL, "SHELL"].into_iter().filter_map(|it| environment.absolute(it));
    let on_path = || environment.find_program(name)?.into_os_string().into_string().ok();
    let usual = format!("/bin/{name}");
    chosen
        .chain([usual.clone()])
        .find(is_usable)
        .or_else(|| on_path().filter(is_usable))
        .unwrap_or(usual)
}
