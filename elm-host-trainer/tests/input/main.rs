//! What a user hands to celm: data files, specs and command lines.

mod ambiguous;
mod calibration_keys;
mod forms;
mod init;
mod loggers;
mod reading;
mod rules;
mod runs;
mod spec;
mod workbooks;

// These drive the binary through a POSIX shell.
#[cfg(unix)]
mod acceptance;
#[cfg(unix)]
mod checker;
#[cfg(unix)]
mod claims;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod folder;
#[cfg(unix)]
mod guide;
#[cfg(unix)]
mod integers;
#[cfg(unix)]
mod log_scales;
#[cfg(unix)]
mod predicting;
#[cfg(unix)]
mod refusals;
#[cfg(unix)]
mod saving;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod trim;
