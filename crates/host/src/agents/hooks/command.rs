//! The command line of askgate's hook.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::agents::agent::HookProtocol;

/// The options of `askgate hook AGENT`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct HookOptions {
    /// The timeout that the agent gives the hook, in seconds, if it is not its default.
    pub timeout: Option<u32>,
    /// Whether asks are left to the agent's optional prompt.
    pub native_ask: bool,
    /// Whether a deferred ask is left to the agent.
    pub defer: bool,
    /// Whether askgate's sandbox takes the place of the agent's own.
    pub sandbox: bool,
}

impl HookOptions {
    /// Reads the words after the agent's, or gives `None` if askgate would refuse them.
    pub(crate) fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let (mut words, mut options) = (words.into_iter(), Self::default());
        while let Some(word) = words.next() {
            let seconds = match word.strip_prefix("--timeout") {
                None if word == "--native-ask" && !options.native_ask => {
                    options.native_ask = true;
                    continue;
                }
                None if word == "--defer" && !options.defer => {
                    options.defer = true;
                    continue;
                }
                None if word == "--sandbox" && !options.sandbox => {
                    options.sandbox = true;
                    continue;
                }
                Some("") => words.next()?,
                Some(rest) => rest.strip_prefix('=')?,
                None => return None,
            };
            let seconds = seconds.parse().ok().filter(|seconds| *seconds > 0)?;
            if options.timeout.replace(seconds).is_some() {
                return None;
            }
        }
        Some(options)
    }

    /// How long the hook takes `agent` to wait for it.
    pub(crate) fn timeout(self, agent: &dyn HookProtocol) -> Duration {
        Duration::from_secs(self.timeout.unwrap_or(agent.habits().default_timeout_seconds).into())
    }
}

/// A handler's command line that runs askgate.
pub(crate) struct OwnCommand {
    pub program: String,
    /// `None` if askgate would refuse them.
    pub options: Option<HookOptions>,
}

impl OwnCommand {
    /// Reads `handler` as `PROGRAM hook AGENT ...`, where the program has askgate's name or is
    /// `executable`.
    pub(crate) fn of(
        handler: &Value,
        agent: &dyn HookProtocol,
        executable: Option<&str>,
    ) -> Option<Self> {
        let words = shlex::split(handler.get("command")?.as_str()?)?;
        let [program, hook, name, rest @ ..] = words.as_slice() else { return None };
        let is_askgate = Path::new(program).file_name()?.to_str()?.starts_with("askgate")
            || Some(&**program) == executable;
        if !is_askgate || hook != "hook" || name != agent.word() {
            return None;
        }
        let options = rest.iter().map(String::as_str).take_while(|word| *word != "||");
        Some(Self { program: program.clone(), options: HookOptions::parse(options) })
    }
}
