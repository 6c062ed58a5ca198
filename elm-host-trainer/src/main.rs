//! The `celm` command.

fn main() -> std::process::ExitCode {
    elm_host_trainer::cli::run(std::env::args_os())
}
