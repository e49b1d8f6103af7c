//! `askgate --help`, with the commands in groups. clap can group only options.

use clap::Command;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Set up", &["install", "doctor", "uninstall"]),
    ("While an agent works", &["watch", "undo", "log", "grants"]),
    ("Try a call", &["check", "explain"]),
    ("Change the policy", &["allow", "ask", "deny", "config", "init", "import", "trust"]),
    ("Improve the policy", &["suggest", "replay", "lint", "test"]),
    ("For agents and scripts", &["run", "unconfined", "mask", "authorize", "serve", "hook"]),
    ("Reference", &["schema", "completions", "man"]),
];

pub(super) fn grouped(command: Command) -> Command {
    let styles = command.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        template += &format!("\n{header}{heading}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            template += &format!("  {literal}{name:11}{literal:#}  {about}\n");
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}\n\n");
    command.help_template(template + "`askgate help COMMAND` says more about one command.")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = crate::cli::CommandLine::command();
        let mut all = Vec::from_iter(command.get_subcommands().map(Command::get_name));
        let mut listed = GROUPS.map(|(_, names)| names).concat();
        all.sort_unstable();
        listed.sort_unstable();
        assert_eq!(all, listed);
    }
}
