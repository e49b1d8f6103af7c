//! `askgate schema`, `completions` and `man`: text that is generated from the program's own types.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::CommandLine;
use super::exit::Outcome;
use super::options::JsonOption;

#[derive(clap::Args)]
pub(super) struct SchemaArgs {
    #[command(flatten)]
    always_json: JsonOption,
}

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    /// The shell to complete in
    shell: Shell,
}

pub(super) fn schema() -> Outcome {
    print(format!("{:#}\n", askgate_config_store::json_schema()).as_bytes())
}

pub(super) fn completions(args: &CompletionsArgs) -> Outcome {
    // The generator panics when it cannot write, so it is not given the pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut CommandLine::command(), "askgate", &mut script);
    print(&script)
}

/// One page, with a section for each command.
pub(super) fn man() -> Outcome {
    let mut command = CommandLine::command().disable_help_subcommand(true);
    command.build();
    let (top, mut page) = (Man::new(command.clone()), Vec::new());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    write_commands(&command, &mut page)?;
    print(&page)
}

fn write_commands(parent: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        if command.get_after_help().is_some() {
            man.render_extra_section(&mut sections)?;
        }
        writeln!(page, ".SS \"{}\"", command.get_bin_name().unwrap_or(command.get_name()))?;
        // What would be a section of the command's own page is a paragraph of this one.
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(page, "{}", if line.starts_with(".SH ") { ".PP" } else { line })?;
        }
        write_commands(command, page)?;
    }
    Ok(())
}

fn print(text: &[u8]) -> Outcome {
    io::stdout().lock().write_all(text)?;
    Ok(ExitCode::SUCCESS)
}
