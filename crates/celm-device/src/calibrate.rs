//! A sensor's calibration, from its readings at two known values.

use super::{Device, Record, RigFile, column_names, device_error};
use celm_base::error::Result;
use celm_base::text::excerpt;
use elm_embedded::control::TICK_HZ;
use elm_embedded::link::Command;

/// 1% of a 12-bit converter's range. Closer readings mean that the sensor has not moved.
const LEAST_DIFFERENCE: f32 = 41.0;
/// A pin leaks up to 1 µA. Through the 100 kΩ of the wiring, that is 0.1 V of 3.3 V.
const BROKEN_WIRE_COUNTS: f32 = 125.0;

impl Device {
    /// The mean raw reading, over half a second, of the sensor of a length or a measured input.
    ///
    /// # Errors
    /// If the controller's rig has no such name, the sensor fails, or the link does.
    pub fn reading(&mut self, name: &str) -> Result<f32> {
        const TICKS: u32 = TICK_HZ / 2;
        self.require_rig()?;
        let (index, channels) = (input(&self.record(), name)?, self.rig().channels.len());
        let mut sum = 0.0;
        for _ in 0..TICKS {
            let status = self.send(Command::Status, 1, 0)?;
            sum += f64::from(match index.checked_sub(channels) {
                None => status.raw[index],
                Some(further) => self.measurements()?.raw[further],
            });
        }
        if !sum.is_finite() {
            return Err(device_error(format!(
                "the sensor of `{name}` gives no reading"
            )));
        }
        Ok((sum / f64::from(TICKS)) as f32)
    }
}

impl RigFile {
    /// This file, with the sensor of `name` calibrated by two points `[raw reading, value]`.
    ///
    /// # Errors
    /// If the rig has no such length or measured input, or the points are too close.
    pub fn calibrated(&self, name: &str, points: [[f32; 2]; 2]) -> Result<Self> {
        let (index, channels) = (input(&self.record(), name)?, self.rig().channels.len());
        let [[first, at_first], [second, at_second]] = points;
        if !points.as_flattened().iter().all(|x| x.is_finite()) || at_first == at_second {
            return Err(device_error(
                "a calibration needs two different, finite values",
            ));
        }
        if (first - second).abs() < LEAST_DIFFERENCE {
            return Err(device_error(format!(
                "the readings {first} and {second} differ by less than {LEAST_DIFFERENCE} counts\n\
                 help: check that the sensor of `{name}` is the one that moved"
            )));
        }
        match index.checked_sub(channels) {
            None => self.with_sensor(("channel", index), points),
            Some(further) => self.with_sensor(("measured", further), points),
        }
    }

    /// The inputs whose valid range includes a reading that a broken wire can give.
    #[must_use]
    pub fn blind_to_broken_wire(&self) -> Vec<&str> {
        let record = self.record();
        let channels = record.rig.channels.iter();
        let lengths =
            channels.map(|channel| (channel.length_name, channel.sensor, channel.valid_lengths));
        let further = record
            .measured
            .iter()
            .map(|input| (input.name, input.sensor, input.valid));
        let blind = lengths.chain(further).filter(|(_, sensor, valid)| {
            let (one, other) = (sensor.at(0.0), sensor.at(BROKEN_WIRE_COUNTS));
            one.min(other) <= valid.high && valid.low <= one.max(other)
        });
        blind.map(|(name, ..)| name).collect()
    }
}

/// The place of `name` among the model's inputs.
fn input(record: &Record<'_>, name: &str) -> Result<usize> {
    let [inputs, _] = column_names(record);
    inputs
        .iter()
        .position(|known| *known == name)
        .ok_or_else(|| {
            let (name, known) = (excerpt(name), inputs.join(", "));
            device_error(format!(
                "the rig has no sensor for `{name}`; it has {known}"
            ))
        })
}
