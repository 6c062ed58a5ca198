//! `RIG.toml`. Every key is required: no default is safe for an unknown machine.

use super::{Rig, SECTOR_BYTES, column_names, device_error};
use celm_base::error::{Error, Result, nearest};
use celm_base::file::write_atomically;
use celm_base::text::{decode_whole, excerpt};
use celm_base::toml::{Document, Item};
use celm_proof::constraint::Constraint;
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::{Channel, Gains, Limits, Line, MAX_REQUIRED, Range, Setting};
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;
const MAX_LABEL_BYTES: usize = 32;
/// The files of `collect` and of trajectories use these for columns of their own.
const RESERVED_NAMES: [&str; 3] = ["trial", "t", "time"];

/// A rig file that has been checked.
#[derive(Clone, Debug)]
pub struct RigFile {
    text: String,
    /// The rig as firmware reads it. Decoding lends its names to a [`Rig`].
    record: Vec<u8>,
    pub(super) constraints: Vec<Constraint>,
}

impl RigFile {
    /// Reads a rig file.
    ///
    /// # Errors
    /// A missing, unknown or bad key, with its line and column.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("read", path, &cause))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(device_error("a rig file may hold at most 1 MiB").at(path.display()));
        }
        Self::read(&decode_whole(&bytes), &path.display().to_string())
    }

    /// Reads a rig file's text.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text, "rig")
    }

    /// The settings.
    #[must_use]
    pub fn rig(&self) -> Rig<'_> {
        Rig::decode(&self.record).expect("it was encoded here").0
    }

    /// Writes this file to `path` with other gains. Its comments and layout stay.
    ///
    /// # Errors
    /// If a gain is out of range, or the file cannot be written. Any earlier file then stays.
    pub fn save_with_gains(&self, gains: &Gains, path: impl AsRef<Path>) -> Result<()> {
        let edit = self.text.parse::<toml_edit::DocumentMut>();
        let mut document = edit.map_err(|cause| device_error(cause.to_string()))?;
        let (mut after, mut before) = (*gains, self.rig().gains);
        for ((key, gain), (_, old)) in keyed(&mut after).into_iter().zip(keyed(&mut before)) {
            if let Some(value) = document["gains"][key]
                .as_value_mut()
                .filter(|_| gain != old)
            {
                let comment = value.decor().clone();
                // Through its shortest text, 0.7 does not become 0.699999988079071.
                *value = gain.to_string().parse().unwrap_or(f64::NAN).into();
                *value.decor_mut() = comment;
            }
        }
        let edited = Self::parse(&document.to_string())?;
        write_atomically(path.as_ref(), edited.text.as_bytes())
    }

    fn read(text: &str, name: &str) -> Result<Self> {
        let document = Document { name, text };
        let root = Item {
            document: &document,
            key: "",
            key_span: 0..0,
            value: &document.parse()?,
            span: 0..0,
        };
        let keys = [
            "length_unit",
            "pressure_unit",
            "pwm_hz",
            "constraints",
            "channel",
            "gains",
            "limits",
        ];
        let [
            length_unit,
            pressure_unit,
            pwm_hz,
            required,
            channels,
            gains,
            limits,
        ] = fields(&root, keys)?;
        let mut rig = Rig {
            length_unit: unit(&length_unit)?,
            pressure_unit: unit(&pressure_unit)?,
            pwm_hz: pwm_hz.whole_number("a whole number", 0..=u32::MAX.into())? as u32,
            gains: read_gains(&gains)?,
            limits: read_limits(&limits)?,
            ..Rig::default()
        };
        let tables = channels.elements("tables, each headed [[channel]]")?;
        let mut taken = RESERVED_NAMES.map(String::from).to_vec();
        for table in &tables {
            let too_many = |_| table.error(format!("a rig has at most {CHANNELS} channels"));
            rig.channels
                .push(read_channel(table, &mut taken)?)
                .map_err(too_many)?;
        }
        if let Err(setting) = rig.check() {
            return Err(match setting {
                Setting::Sensor(index)
                | Setting::ValidLengths(index)
                | Setting::Pressures(index)
                | Setting::Duty(index) => tables[usize::from(index)].error(setting),
                _ => device_error(setting.to_string()).at(name),
            });
        }

        let (lengths, pressures) = column_names(&rig);
        let mut constraints = Vec::new();
        for item in required.elements("a list of constraints in quotes")? {
            let parsed = Constraint::parse(item.text()?, &lengths, &pressures);
            constraints.push(parsed.map_err(|error| error.at(document.place(&item.span)))?);
            let too_many = |_| item.error(format!("a rig has at most {MAX_REQUIRED} constraints"));
            rig.constraints.push(item.text()?).map_err(too_many)?;
        }
        Ok(Self {
            text: text.to_owned(),
            record: record(&rig).map_err(|error| error.at(name))?,
            constraints,
        })
    }
}

/// `rig` as firmware reads it.
pub(super) fn record(rig: &Rig<'_>) -> Result<Vec<u8>> {
    let encoded = rig.encode(&mut [0; SECTOR_BYTES]).map(<[u8]>::to_vec);
    encoded.map_err(|cause| device_error(cause.to_string()))
}

/// The entries of `table`, which must have these keys and no others.
fn fields<'a, const COUNT: usize>(
    table: &Item<'a>,
    keys: [&str; COUNT],
) -> Result<[Item<'a>; COUNT]> {
    let entries = table.entries()?;
    if let Some(unknown) = entries.iter().find(|entry| !keys.contains(&entry.key)) {
        let help = match nearest(unknown.key, keys) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys here are {}", keys.join(", ")),
        };
        let key = excerpt(unknown.key);
        return Err(unknown.key_error(format!("unknown key `{key}`\nhelp: {help}")));
    }
    let find = |key: &str| entries.iter().find(|entry| entry.key == key);
    if let Some(key) = keys.iter().find(|key| find(key).is_none()) {
        let help = "help: `celm init --rig` prints a whole rig file";
        return Err(table.error(format!("the key `{key}` is missing\n{help}")));
    }
    Ok(keys.map(|key| find(key).unwrap_or(table).clone()))
}

fn number(item: &Item<'_>) -> Result<f32> {
    Ok(item.number("a finite number", |number| (number as f32).is_finite())? as f32)
}

fn two<'a>(item: &Item<'a>, form: &str) -> Result<[Item<'a>; 2]> {
    item.elements(form)?
        .try_into()
        .map_err(|_| item.expected(form))
}

fn range(item: &Item<'_>) -> Result<Range> {
    let [low, high] = two(item, "[low, high]")?;
    let (low, high) = (number(&low)?, number(&high)?);
    Ok(Range { low, high })
}

/// The line through two points.
fn line(item: &Item<'_>, form: &str) -> Result<Line> {
    let point = |item| {
        let [x, y] = two(item, form)?.map(|each| each.number(form, |_| true));
        Ok::<_, Error>((x?, y?))
    };
    let [first, second] = two(item, form)?;
    let ((x0, y0), (x1, y1)) = (point(&first)?, point(&second)?);
    let slope = (y1 - y0) / (x1 - x0);
    Ok(Line {
        slope: slope as f32,
        offset: (y0 - slope * x0) as f32,
    })
}

/// An end that should map to exactly 0 or 1 may miss by the line's rounding. This takes that out.
fn within_duties(mut duty: Line, pressures: Range) -> Line {
    const MOST_ULPS: usize = 16;
    for _ in 0..MOST_ULPS {
        if duty.at(pressures.high) > 1.0 {
            duty.slope = duty.slope.next_down();
        }
        if duty.at(pressures.low) < 0.0 {
            duty.offset = duty.offset.next_up();
        }
    }
    duty
}

fn unit<'a>(item: &Item<'a>) -> Result<&'a str> {
    let unit = item.text()?;
    if unit.len() > MAX_LABEL_BYTES || unit.contains(char::is_control) {
        return Err(item.expected(format!("a label of at most {MAX_LABEL_BYTES} bytes")));
    }
    Ok(unit)
}

/// Plain names need no quoting in a CSV header or a constraint.
fn column_name<'a>(item: &Item<'a>, taken: &mut Vec<String>) -> Result<&'a str> {
    let name = item.text()?;
    let is_plain = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    if !is_plain || name.len() > MAX_LABEL_BYTES {
        let form = "a letter and then letters, digits or `_`";
        return Err(item.expected(format!("{form}, in at most {MAX_LABEL_BYTES} bytes")));
    }
    if taken.contains(&name.to_lowercase()) {
        return Err(item.error(format!("the name `{name}` is taken")));
    }
    taken.push(name.to_lowercase());
    Ok(name)
}

fn read_channel<'a>(table: &Item<'a>, taken: &mut Vec<String>) -> Result<Channel<'a>> {
    let keys = [
        "length",
        "pressure",
        "sensor",
        "valid_lengths",
        "pressures",
        "duty",
    ];
    let [length, pressure, sensor, valid_lengths, pressures, duty] = fields(table, keys)?;
    let pressures = range(&pressures)?;
    let duty = line(&duty, "two points: [[pressure, duty], [pressure, duty]]")?;
    Ok(Channel {
        length_name: column_name(&length, taken)?,
        pressure_name: column_name(&pressure, taken)?,
        sensor: line(
            &sensor,
            "two points: [[reading, length], [reading, length]]",
        )?,
        valid_lengths: range(&valid_lengths)?,
        pressures,
        duty: within_duties(duty, pressures),
    })
}

/// Each gain, with its key.
fn keyed(gains: &mut Gains) -> [(&'static str, &mut f32); 7] {
    [
        ("kp", &mut gains.kp),
        ("ki", &mut gains.ki),
        ("lead", &mut gains.lead),
        ("acceleration_lead", &mut gains.acceleration_lead),
        ("sensor_lag", &mut gains.sensor_lag),
        ("friction", &mut gains.friction),
        ("friction_rate", &mut gains.friction_rate),
    ]
}

fn read_gains(table: &Item<'_>) -> Result<Gains> {
    let mut gains = Gains::default();
    let items = fields(table, keyed(&mut gains).map(|(key, _)| key))?;
    for ((_, gain), item) in keyed(&mut gains).into_iter().zip(items) {
        *gain = number(&item)?;
    }
    Ok(gains)
}

fn read_limits(table: &Item<'_>) -> Result<Limits> {
    let keys = [
        "pressure_rate",
        "speed",
        "acceleration",
        "tracking_error",
        "tracking_time",
        "host_timeout",
    ];
    let [pressure_rate, speed, acceleration, error, time, timeout] = fields(table, keys)?;
    let seconds = || number(&timeout).map_err(|_| timeout.expected("seconds, or \"off\""));
    Ok(Limits {
        pressure_rate: number(&pressure_rate)?,
        speed: number(&speed)?,
        acceleration: number(&acceleration)?,
        tracking_error: number(&error)?,
        tracking_time: number(&time)?,
        host_timeout: (!timeout.is("off")).then(seconds).transpose()?,
    })
}
