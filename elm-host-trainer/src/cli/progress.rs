//! One line that shows what long work is doing, on a terminal only.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

const REDRAW: Duration = Duration::from_millis(250);

/// Runs `work`, which may rename its step. The line is gone before this returns.
pub fn show<T>(step: &str, work: impl FnOnce(&(dyn Fn(String) + Sync)) -> T) -> T {
    // The line is drawn with escape codes, of which `NO_COLOR` asks for none.
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return work(&drop);
    }
    let style = ProgressStyle::with_template("  {msg}... {elapsed}");
    let line = ProgressBar::new_spinner()
        .with_style(style.expect("the template is valid"))
        .with_message(step.to_owned())
        .with_finish(ProgressFinish::AndClear);
    line.enable_steady_tick(REDRAW);
    work(&|step| line.set_message(step))
}
