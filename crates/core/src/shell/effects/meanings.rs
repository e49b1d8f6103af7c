//! The variables that mean something to bash or to the programs that it starts.

use crate::programs::is_listed;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    None,
    /// It changes how bash reads or looks up later words.
    Redefines,
    /// Bash expands its value.
    Expanded,
    /// Bash evaluates what is assigned to it as arithmetic.
    Number,
    StartupScript,
    ChangesWhatRuns,
    /// It holds options, of which those with one of these texts change what runs.
    Options(&'static [&'static str]),
    /// Half of a setting for git, which may hold a command.
    GitSetting,
    ShellOptions,
    ChangesGlobs,
    /// Programs run its value.
    Command,
    /// Programs write the file that it names, unless it is a switch or a descriptor.
    Output,
    /// A program reads the file that it names, and may show its lines.
    Input,
}

pub(super) fn meaning_of(name: &str) -> Meaning {
    match name {
        "IFS" | "CDPATH" | "BASH_CMDS" | "BASH_ALIASES" | "DIRSTACK" | "BASH_COMPAT" => {
            Meaning::Redefines
        }
        "BASH_ARGV0" | "POSIXLY_CORRECT" | "PARALLEL" => Meaning::Redefines,
        "PS0" | "PS4" => Meaning::Expanded,
        "RANDOM" | "SRANDOM" | "OPTIND" | "HISTCMD" | "SECONDS" | "BASHPID" => Meaning::Number,
        "BASH_ENV" => Meaning::StartupScript,
        "SHELLOPTS" | "BASHOPTS" => Meaning::ShellOptions,
        "GLOBIGNORE" => Meaning::ChangesGlobs,

        "PATH" | "EXECIGNORE" | "SHELL" | "ZDOTDIR" | "BASH_LOADABLES_PATH" | "GCONV_PATH" => {
            Meaning::ChangesWhatRuns
        }
        "NODE_OPTIONS" | "NODE_PATH" | "PYTHONPATH" | "PYTHONHOME" | "PYTHONSTARTUP"
        | "PYTHONUSERBASE" => Meaning::ChangesWhatRuns,
        "PERL5OPT" | "PERL5LIB" | "PERLLIB" | "PERL5DB" | "RUBYOPT" | "RUBYLIB" | "LUA_INIT" => {
            Meaning::ChangesWhatRuns
        }
        "JAVA_TOOL_OPTIONS" | "_JAVA_OPTIONS" | "JDK_JAVA_OPTIONS" | "CLASSPATH" => {
            Meaning::ChangesWhatRuns
        }
        "GIT_DIR" | "GIT_EXEC_PATH" | "GIT_TEMPLATE_DIR" | "GIT_ALLOW_PROTOCOL" => {
            Meaning::ChangesWhatRuns
        }
        "GIT_COMMON_DIR" | "GIT_WORK_TREE" | "GIT_OBJECT_DIRECTORY" => Meaning::ChangesWhatRuns,
        "RIPGREP_CONFIG_PATH" | "TAR_OPTIONS" | "MAKEFILES" | "PYTEST_PLUGINS" | "AWKPATH" => {
            Meaning::ChangesWhatRuns
        }
        // Git and login shells take commands from the files there.
        "HOME" | "XDG_CONFIG_HOME" => Meaning::ChangesWhatRuns,
        "GOFLAGS" => Meaning::Options(&["exec", "vettool", "overlay"]),
        "RUSTFLAGS" | "RUSTDOCFLAGS" => Meaning::Options(&["link", "backend", "runtool"]),
        "MAKEFLAGS" => Meaning::Options(&["=", "$"]),

        "PAGER" | "GIT_PAGER" | "GH_PAGER" | "MANPAGER" | "SYSTEMD_PAGER" | "AWS_PAGER"
        | "BAT_PAGER" => Meaning::Command,
        "EDITOR"
        | "VISUAL"
        | "GIT_EDITOR"
        | "GIT_SEQUENCE_EDITOR"
        | "GH_EDITOR"
        | "SUDO_EDITOR" => Meaning::Command,
        "KUBE_EDITOR" | "FCEDIT" | "GH_BROWSER" | "LESSOPEN" | "LESSCLOSE" | "PROMPT_COMMAND" => {
            Meaning::Command
        }
        "GIT_SSH" | "GIT_SSH_COMMAND" | "GIT_PROXY_COMMAND" | "GIT_EXTERNAL_DIFF" | "RSYNC_RSH" => {
            Meaning::Command
        }
        "GIT_ASKPASS" | "SSH_ASKPASS" | "SUDO_ASKPASS" | "RUSTC" | "RUSTC_WRAPPER" | "RUSTDOC" => {
            Meaning::Command
        }
        "RUSTC_WORKSPACE_WRAPPER" | "CARGO_BUILD_RUSTC_WRAPPER" | "CC" | "CXX" => Meaning::Command,

        "MAGIC" => Meaning::Input,
        "GREP_OPTIONS" | "MANOPT" | "BAT_CONFIG_PATH" | "AWKLIBPATH" | "FZF_DEFAULT_OPTS" => {
            Meaning::ChangesWhatRuns
        }
        "FZF_DEFAULT_COMMAND" | "PSQL_PAGER" | "BROWSER" => Meaning::Command,

        "GIT_INDEX_FILE"
        | "SSLKEYLOGFILE"
        | "LESSHISTFILE"
        | "GIT_REDIRECT_STDOUT"
        | "GIT_REDIRECT_STDERR" => Meaning::Output,

        _ if name.starts_with("GIT_TRACE") => Meaning::Output,
        _ if name.starts_with("GIT_CONFIG_KEY_") || name.starts_with("GIT_CONFIG_VALUE_") => {
            Meaning::GitSetting
        }
        _ if name.starts_with("BASH_FUNC_") => Meaning::Redefines,
        _ if ["LD_", "DYLD_", "GIT_CONFIG"].iter().any(|start| name.starts_with(start)) => {
            Meaning::ChangesWhatRuns
        }
        _ if name.starts_with("CARGO_TARGET_")
            && (name.ends_with("_RUNNER") || name.ends_with("_LINKER")) =>
        {
            Meaning::Command
        }
        _ if ["npm_config_script_shell", "npm_config_node_options"]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it)) =>
        {
            Meaning::ChangesWhatRuns
        }
        _ => Meaning::None,
    }
}

/// Zsh keeps its functions, commands, aliases and options in variables.
pub(super) fn meaning_in_zsh(name: &str) -> Meaning {
    const TABLES: &str = "functions commands aliases galiases saliases options nameddirs userdirs \
        argv cdpath fpath FPATH module_path MODULE_PATH dirstack histchars HISTCHARS mapfile \
        NULLCMD READNULLCMD ARGV0 STTY PROMPT4 TMPPREFIX";
    match name {
        "path" => Meaning::ChangesWhatRuns,
        _ if is_listed(TABLES, name)
            || name.starts_with("dis_")
            || name.ends_with("_functions") =>
        {
            Meaning::Redefines
        }
        _ => meaning_of(name),
    }
}

/// Where an inherited variable most likely points, if that is a folder with an agent's settings or
/// secrets.
pub(in crate::shell) fn usual_folder(name: &str) -> Option<&'static str> {
    Some(match name {
        "XDG_CONFIG_HOME" => "~/.config",
        "XDG_DATA_HOME" => "~/.local/share",
        "XDG_STATE_HOME" => "~/.local/state",
        "PI_CODING_AGENT_DIR" => "~/.pi/agent",
        "CLAUDE_CONFIG_DIR" => "~/.claude",
        "CODEX_HOME" => "~/.codex",
        "COPILOT_HOME" => "~/.copilot",
        "QWEN_HOME" => "~/.qwen",
        _ => return None,
    })
}
