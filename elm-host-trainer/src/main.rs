//! The `celm` command. It reads arguments and prints results; the library does the work.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
