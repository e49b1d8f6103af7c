//! The `askgate` command.

fn main() -> std::process::ExitCode {
    askgate::run_command_line()
}
