//! Lengths over time, as waypoints that a controller joins smoothly.

use super::{Rig, device_error};
use celm_base::error::Result;
use celm_data::{Format, Selection, Source, Table};
use elm_embedded::control::{SetPoint, TICK_SECONDS};
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::Range;

/// Rows closer than this are thinned out: the link carries ten waypoints a second with ease.
const SPACING_SECONDS: f64 = 0.0999;
const LONGEST_GAP_SECONDS: f64 = 3600.0;

/// A trajectory that has been checked against a rig.
#[derive(Clone, Debug)]
pub struct Trajectory {
    pub(super) start: [f32; CHANNELS],
    /// Each later waypoint, and the seconds from the one before.
    pub(super) legs: Vec<([SetPoint; CHANNELS], f32)>,
}

/// A time, and for each channel a length, a rate and an acceleration, which are NaN if not given.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) seconds: f64,
    pub(super) channels: [[f64; 3]; CHANNELS],
}

impl Trajectory {
    /// Reads a table with seconds in `t` or `time`, and a column for each of the rig's lengths.
    ///
    /// A length `l1` may come with `l1_rate` and `l1_acceleration`. Where they are absent, they
    /// are estimated from the neighbouring rows. At most ten rows a second are used.
    ///
    /// # Errors
    /// If a row is unreadable, time does not rise, or a length is outside the rig's valid range.
    pub fn read(source: &Source, format: &Format, rig: &Rig<'_>) -> Result<Self> {
        let mut selection = Selection::default()
            .column_or_name("t", "time")
            .format(format);
        let mut slots = Vec::new();
        for (index, channel) in rig.channels.iter().enumerate() {
            selection = selection.column(channel.length_name, channel.length_name);
            slots.push((index, 0));
        }
        let mut table = Table::open(source, &selection)?;
        for (index, channel) in rig.channels.iter().enumerate() {
            for (order, suffix) in [(1, "rate"), (2, "acceleration")] {
                let name = format!("{}_{suffix}", channel.length_name);
                let wider = selection.clone().column(&name, &name);
                if let Ok(opened) = Table::open(source, &wider) {
                    (selection, table) = (wider, opened);
                    slots.push((index, order));
                }
            }
        }

        let mut rows: Vec<Row> = Vec::new();
        let summary = table.read(|block| {
            for (values, line) in block.rows().zip(block.lines()) {
                let mut row = Row {
                    seconds: values[0],
                    channels: [[0.0, f64::NAN, f64::NAN]; CHANNELS],
                };
                for (&(index, order), &value) in slots.iter().zip(&values[1..]) {
                    row.channels[index][order] = value;
                }
                check(&row, rows.last(), rig)
                    .map_err(|error| error.at(format!("{source}: line {line}")))?;
                rows.push(row);
            }
            Ok(())
        })?;
        let refuse = |message: String| Err(device_error(message).at(&summary.source));
        if let Some(skipped) = summary.skipped.first() {
            let (line, reason) = (skipped.line, &skipped.reason);
            return refuse(format!(
                "line {line}: {reason}; a trajectory may skip no row"
            ));
        }
        match rows.as_slice() {
            [first, .., last] if last.seconds - first.seconds >= TICK_SECONDS.into() => {
                Ok(Self::through(&rows))
            }
            _ => refuse("a trajectory needs two rows or more, and must last 0.01 s".into()),
        }
    }

    /// How long it lasts.
    #[must_use]
    pub fn seconds(&self) -> f64 {
        self.legs.iter().map(|leg| f64::from(leg.1)).sum()
    }

    /// There are at least two `rows`, in rising time.
    pub(super) fn through(rows: &[Row]) -> Self {
        let last = rows[rows.len() - 1];
        let mut kept = vec![rows[0]];
        for row in rows {
            let since = row.seconds - kept[kept.len() - 1].seconds;
            if since.min(last.seconds - row.seconds) >= SPACING_SECONDS {
                kept.push(*row);
            }
        }
        kept.push(last);
        let leg = |index: usize| {
            let (before, row, after) = (&kept[index - 1], &kept[index], kept.get(index + 1));
            let waypoint = std::array::from_fn(|channel| set_point(before, row, after, channel));
            (waypoint, (row.seconds - before.seconds) as f32)
        };
        Self {
            start: kept[0].channels.map(|[length, ..]| length as f32),
            legs: (1..kept.len()).map(leg).collect(),
        }
    }
}

fn check(row: &Row, before: Option<&Row>, rig: &Rig<'_>) -> Result<()> {
    let gap = before.map_or(1.0, |before| row.seconds - before.seconds);
    if gap <= 0.0 || gap > LONGEST_GAP_SECONDS - 1.0 {
        return Err(device_error(
            "the time must rise from row to row, by less than an hour",
        ));
    }
    rig.channels
        .iter()
        .zip(row.channels)
        .try_for_each(|(channel, [length, ..])| {
            check_range(
                channel.length_name,
                length as f32,
                channel.valid_lengths,
                rig.length_unit,
            )
        })
}

/// What the row does not give is estimated. The trajectory ends at rest.
fn set_point(before: &Row, row: &Row, after: Option<&Row>, channel: usize) -> SetPoint {
    let [length, rate, acceleration] = row.channels[channel];
    let estimates = after.map_or((0.0, 0.0), |after| {
        let gaps = [row.seconds - before.seconds, after.seconds - row.seconds];
        let changes = [
            length - before.channels[channel][0],
            after.channels[channel][0] - length,
        ];
        estimate(gaps, changes)
    });
    let given_or = |given: f64, estimate: f64| if given.is_nan() { estimate } else { given } as f32;
    SetPoint {
        length: length as f32,
        rate: given_or(rate, estimates.0),
        acceleration: given_or(acceleration, estimates.1),
    }
}

/// The rate and acceleration between two legs, from the parabola through their ends.
fn estimate([back, ahead]: [f64; 2], changes: [f64; 2]) -> (f64, f64) {
    /// Rows this close are samples of a curve. Those further apart are corners of a path.
    const SAMPLED_SECONDS: f64 = 0.5;
    let (arriving, leaving) = (changes[0] / back, changes[1] / ahead);
    let rate = (arriving * ahead + leaving * back) / (back + ahead);
    if back.max(ahead) <= SAMPLED_SECONDS && arriving != 0.0 && leaving != 0.0 {
        return (rate, 2.0 * (leaving - arriving) / (back + ahead));
    }
    // With no acceleration at its ends, and rates of at most twice its mean, a leg cannot overshoot.
    let top = if arriving * leaving > 0.0 {
        2.0 * arriving.abs().min(leaving.abs())
    } else {
        0.0
    };
    (rate.clamp(-top, top), 0.0)
}

pub(super) fn check_range(name: &str, value: f32, range: Range, unit: &str) -> Result<()> {
    if range.contains(value) {
        return Ok(());
    }
    let Range { low, high } = range;
    Err(device_error(format!(
        "{name} = {value} is outside the rig's range of {low} to {high} {unit}"
    )))
}
