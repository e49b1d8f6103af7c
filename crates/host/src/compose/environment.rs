//! The one place that reads the process's environment.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use askgate_core::normalize_path;

const MANAGED_DIR: &str = "/etc/askgate";
/// The variables that say where the policy and the state are.
pub(crate) const POLICY_VARIABLES: [&str; 4] =
    ["HOME", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// A snapshot of a process's variables and working folder, and the folders that follow from them.
///
/// Every folder is absolute and none needs to exist.
#[derive(Clone)]
pub struct Environment {
    variables: Vec<(OsString, OsString)>,
    cwd: String,
    home: String,
    managed_dir: String,
    executable: Option<String>,
}

/// Why askgate cannot tell where it runs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EnvironmentError {
    /// There is no home folder to look for a policy in.
    #[error("HOME is not set to an absolute path, so the policy cannot be found")]
    NoHome,
    /// The working folder is gone or out of reach.
    #[error("the working folder cannot be found: {0}")]
    NoWorkingFolder(io::Error),
    /// A folder's name is not text, so no rule could be matched against it.
    #[error("{0} is not valid UTF-8")]
    NotText(String),
}

impl Environment {
    /// This process's own.
    #[allow(clippy::disallowed_methods, reason = "this is the one place")]
    pub fn of_this_process() -> Result<Self, EnvironmentError> {
        let cwd = std::env::current_dir().map_err(EnvironmentError::NoWorkingFolder)?;
        let cwd = cwd
            .to_str()
            .ok_or_else(|| EnvironmentError::NotText("the working folder's path".to_owned()))?;
        let home = match std::env::var_os("HOME") {
            Some(home) if !home.is_empty() => None,
            _ => home_in_passwd().map(|home| ("HOME".into(), home.into())),
        };
        let executable =
            std::env::current_exe().ok().and_then(|path| path.into_os_string().into_string().ok());
        Ok(Self { executable, ..Self::new(cwd, home.into_iter().chain(std::env::vars_os()))? })
    }

    /// That of a process in the folder `cwd` with these `variables`, of which `HOME` is required.
    pub fn new(
        cwd: &str,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Result<Self, EnvironmentError> {
        let mut environment = Self {
            variables: variables
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            cwd: normalize_path("/", cwd),
            home: String::new(),
            managed_dir: MANAGED_DIR.to_owned(),
            executable: None,
        };
        // Taking one of these for unset would quietly swap the user's policy for another.
        for name in POLICY_VARIABLES {
            if environment.raw(name).is_some_and(|value| value.to_str().is_none()) {
                return Err(EnvironmentError::NotText(name.to_owned()));
            }
        }
        environment.home = environment.absolute("HOME").ok_or(EnvironmentError::NoHome)?;
        Ok(environment)
    }

    /// The same, with the administrator's `config.json` in `folder`. No variable moves it, so that
    /// no user can.
    #[must_use]
    pub fn with_managed_dir(self, folder: &str) -> Self {
        Self { managed_dir: self.resolve(folder), ..self }
    }

    /// The same, with Pi's agent dir at `folder`.
    pub(crate) fn with_agent_dir(mut self, folder: &str) -> Self {
        self.variables.insert(0, ("PI_CODING_AGENT_DIR".into(), folder.into()));
        self
    }

    /// The same, where these variables have other values, or none.
    pub(crate) fn with_variables(
        &self,
        changes: &[(String, Option<String>)],
    ) -> Result<Self, EnvironmentError> {
        let mut variables = self.variables.clone();
        variables.retain(|(name, _)| changes.iter().all(|(changed, _)| name != changed.as_str()));
        let set =
            changes.iter().filter_map(|(name, value)| Some((name.into(), value.as_ref()?.into())));
        variables.extend(set);
        // The gate may have found the home folder without the variable.
        variables.push(("HOME".into(), self.home.clone().into()));
        let Self { managed_dir, executable, .. } = self.clone();
        Ok(Self { managed_dir, executable, ..Self::new(&self.cwd, variables)? })
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter().map(|(name, value)| (name, value))
    }

    /// The working folder.
    pub fn cwd(&self) -> &str {
        &self.cwd
    }

    /// The user's home folder.
    pub fn home(&self) -> &str {
        &self.home
    }

    /// Pi's agent dir: `$PI_CODING_AGENT_DIR`, else `~/.pi/agent`.
    pub fn agent_dir(&self) -> String {
        self.folder("PI_CODING_AGENT_DIR").unwrap_or_else(|| self.in_home(".pi/agent"))
    }

    /// `$XDG_CONFIG_HOME/askgate`, which holds the user's `config.json`.
    pub fn config_dir(&self) -> String {
        self.own_folder("XDG_CONFIG_HOME", ".config")
    }

    /// `$XDG_STATE_HOME/askgate`, which holds trust pins, grants and logs.
    pub fn state_dir(&self) -> String {
        self.own_folder("XDG_STATE_HOME", ".local/state")
    }

    /// The folder of the undo store.
    pub fn undo_dir(&self) -> String {
        normalize_path(&self.state_dir(), "undo")
    }

    /// The folder of the administrator's `config.json`.
    pub fn managed_dir(&self) -> &str {
        &self.managed_dir
    }

    /// The review log and the debug log: in the state folder, or under Pi where
    /// pi-permission-system put them.
    pub(crate) fn log_files(&self, in_agent_dir: bool) -> (String, String) {
        if in_agent_dir {
            let start = format!(
                "{}/extensions/pi-permission-system/logs/pi-permission-system",
                self.agent_dir()
            );
            (format!("{start}-permission-review.jsonl"), format!("{start}-debug.jsonl"))
        } else {
            let folder = self.state_dir();
            (format!("{folder}/review.jsonl"), format!("{folder}/debug.jsonl"))
        }
    }

    /// The running program, its links followed.
    pub(crate) fn executable(&self) -> Option<&str> {
        self.executable.as_deref()
    }

    /// A variable's value, unless it is empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.raw(name)?.to_str().filter(|value| !value.is_empty())
    }

    /// The folder that a variable names.
    pub(crate) fn folder(&self, name: &str) -> Option<String> {
        self.variable(name).map(|path| self.resolve(path))
    }

    /// `path` made absolute, from the home folder after `~` and else from the working folder.
    pub(crate) fn resolve(&self, path: &str) -> String {
        resolve_with_tilde(&self.home, &self.cwd, path)
    }

    /// The folder as an agent started in it would know it: absolute, with its links followed.
    pub(crate) fn existing_folder(&self, path: &str) -> io::Result<String> {
        let find = || {
            let folder = std::fs::canonicalize(self.resolve(path))?;
            if !folder.is_dir() {
                return Err(io::Error::other("it is not a folder"));
            }
            let text = folder.into_os_string().into_string();
            text.map_err(|_| io::Error::other("its path is not UTF-8"))
        };
        find().map_err(|error| {
            io::Error::new(error.kind(), format!("cannot use the project {path}: {error}"))
        })
    }

    pub(crate) fn in_home(&self, path: &str) -> String {
        normalize_path(&self.home, path)
    }

    /// Where a shell would find `program`.
    pub(crate) fn find_program(&self, program: &str) -> Option<PathBuf> {
        self.search_path().map(|it| Path::new(it).join(program)).find(|path| is_executable(path))
    }

    /// The absolute folders of `PATH`.
    pub(crate) fn search_path(&self) -> impl Iterator<Item = &str> {
        self.variable("PATH").unwrap_or_default().split(':').filter(|it| it.starts_with('/'))
    }

    fn raw(&self, name: &str) -> Option<&OsString> {
        self.variables.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    pub(crate) fn absolute(&self, name: &str) -> Option<String> {
        self.variable(name)
            .filter(|path| path.starts_with('/'))
            .map(|path| normalize_path("/", path))
    }

    /// The XDG specification says to ignore a relative path.
    fn own_folder(&self, variable: &str, default: &str) -> String {
        normalize_path(&self.absolute(variable).unwrap_or_else(|| self.in_home(default)), "askgate")
    }
}

/// The variables are left out, since they may hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Environment")
            .field("cwd", &self.cwd)
            .field("home", &self.home)
            .finish_non_exhaustive()
    }
}

/// This user's home folder by `/etc/passwd`. The C library is not asked, since it would load NSS
/// modules, which crashes a statically linked program.
fn home_in_passwd() -> Option<String> {
    let passwd = std::fs::read("/etc/passwd").ok()?;
    let user = rustix::process::getuid().as_raw().to_string();
    for line in String::from_utf8_lossy(&passwd).lines() {
        if let [_, _, id, _, _, home, ..] = Vec::from_iter(line.split(':')).as_slice()
            && *id == user
        {
            return Some((*home).to_owned());
        }
    }
    None
}

/// `path` made absolute as text, from `home` if it is `~` or starts with `~/`, and else from
/// `base`.
pub(crate) fn resolve_with_tilde(home: &str, base: &str, path: &str) -> String {
    match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => normalize_path(home, rest.trim_start_matches('/')),
        None => normalize_path(base, path),
    }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn folders_default_to_the_home_folder_and_a_relative_xdg_path_is_ignored() {
        let environment =
            Environment::new("/p", [("HOME", "/h/"), ("XDG_STATE_HOME", "state")]).unwrap();
        assert_eq!(environment.agent_dir(), "/h/.pi/agent");
        assert_eq!(environment.config_dir(), "/h/.config/askgate");
        assert_eq!(environment.state_dir(), "/h/.local/state/askgate");
    }

    #[test]
    fn variables_move_the_folders() {
        let variables =
            [("HOME", "/h"), ("PI_CODING_AGENT_DIR", "~/pi"), ("XDG_CONFIG_HOME", "/c")];
        let environment = Environment::new("/p", variables).unwrap();
        assert_eq!(
            (environment.agent_dir(), environment.config_dir()),
            ("/h/pi".into(), "/c/askgate".into())
        );
    }

    #[test]
    fn a_policy_folder_that_cannot_be_named_is_an_error() {
        assert!(matches!(Environment::new("/p", [("HOME", "")]), Err(EnvironmentError::NoHome)));
        let variables =
            [("HOME", "/h".into()), ("XDG_CONFIG_HOME", OsString::from_vec(b"/\xff".to_vec()))];
        assert!(matches!(Environment::new("/p", variables), Err(EnvironmentError::NotText(_))));
    }
}
