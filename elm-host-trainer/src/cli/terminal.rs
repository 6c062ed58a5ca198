//! All printing. Results go to stdout and everything else to stderr, in colour only on a terminal
//! and without `NO_COLOR`. Unlike `println!`, nothing here panics on a closed pipe.

use anstyle::{AnsiColor, Style};
use elm_host_trainer::data::Summary;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Prints text for people, which may be styled.
pub fn print(text: &str) -> io::Result<()> {
    write_result(anstream::stdout().lock(), text)
}

/// Prints text for programs, byte for byte.
pub fn print_plain(text: &str) -> io::Result<()> {
    write_result(io::stdout().lock(), text)
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print_plain(&serde_json::to_string_pretty(value)?)
}

/// Prints a binary file, which a terminal would take for commands.
pub fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        return Err(io::Error::other(
            "this format is binary; send it to a file with `> FILE`",
        ));
    }
    finish(stdout.write_all(bytes), stdout)
}

fn write_result(mut stdout: impl Write, text: &str) -> io::Result<()> {
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    finish(write!(stdout, "{text}{line_end}"), stdout)
}

/// A reader that has left, as `head` does, is no failure: the exit status stays the verdict's.
fn finish(written: io::Result<()>, mut stdout: impl Write) -> io::Result<()> {
    match written.and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(io::Error::other(format!(
            "cannot write the output: {cause}"
        ))),
        _ => Ok(()),
    }
}

fn remark(style: Style, label: &str, message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(
        anstream::stderr().lock(),
        "{style}{label}:{style:#} {message}"
    );
}

pub fn note(message: impl Display) {
    remark(BOLD, "note", message);
}

pub fn warn(message: impl Display) {
    remark(DOUBTFUL, "warning", message);
}

pub fn error(message: impl Display) {
    remark(BAD, "error", message);
}

/// Says what was detected in a data file, and which lines were left out.
pub fn account_for(data: &Summary) {
    note(format_args!("read {data}"));
    data.warnings.iter().for_each(warn);
}

/// A path as it must be typed in a shell.
pub fn typed(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |letter: char| letter.is_alphanumeric() || "/._-+:".contains(letter);
    if text.chars().all(is_plain) {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
