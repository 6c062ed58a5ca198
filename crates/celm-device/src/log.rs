//! The CSV of `--log`: a row per tick, each written as it comes.

use super::Record;
use celm_base::error::{Error, Result};
use elm_embedded::control::TICK_HZ;
use elm_embedded::link::Sample;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::{Path, PathBuf};

pub(super) struct Log {
    file: File,
    path: PathBuf,
    /// Until the first row, which is when an earlier log is replaced.
    header: Option<String>,
    channels: usize,
    measured: usize,
    tracking: bool,
}

impl Log {
    /// Opens the file now, so that a bad path is found before anything moves.
    pub(super) fn open(path: &Path, record: &Record<'_>, tracking: bool) -> Result<Self> {
        let file = File::options().append(true).create(true).open(path);
        let [inputs, pressures] = super::column_names(record);
        let (lengths, measured) = inputs.split_at(pressures.len());
        let mut header = format!("t,{},{}", lengths.join(","), pressures.join(","));
        for name in lengths.iter().filter(|_| tracking) {
            let _ = write!(header, ",{name}_set");
        }
        header += ",saturated,rate_limited,clamped";
        for name in measured {
            let _ = write!(header, ",{name}");
        }
        Ok(Self {
            file: file.map_err(|cause| Error::io("write", path, &cause))?,
            path: path.to_owned(),
            header: Some(header + "\n"),
            channels: lengths.len(),
            measured: measured.len(),
            tracking,
        })
    }

    /// `start` is the tick at which t is zero.
    pub(super) fn write(&mut self, sample: &Sample, start: u32) -> Result<()> {
        let mut text = self.header.take().unwrap_or_default();
        if !text.is_empty() {
            // A pipe or a terminal has no length to set.
            let _ = self.file.set_len(0);
        }
        let seconds = f64::from(sample.tick.wrapping_sub(start)) / f64::from(TICK_HZ);
        let _ = write!(text, "{seconds:.2}");
        let signals = [sample.lengths, sample.pressures, sample.set_points];
        for values in &signals[..2 + usize::from(self.tracking)] {
            for value in &values[..self.channels] {
                let _ = write!(text, ",{value}");
            }
        }
        let flags = sample.flags;
        for flag in [flags.saturated, flags.rate_limited, flags.clamped] {
            let _ = write!(text, ",{}", u8::from(flag));
        }
        for value in &sample.measured[..self.measured] {
            let _ = write!(text, ",{value}");
        }
        text.push('\n');
        let written = self.file.write_all(text.as_bytes());
        written.map_err(|cause| Error::io("write", &self.path, &cause))
    }
}
