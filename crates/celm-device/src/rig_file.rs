//! `RIG.toml`. Every key but `measured` is required: no default is safe for an unknown machine.

use super::{Record, Rig, SECTOR_BYTES, column_names, device_error};
use celm_base::error::{Error, Result, nearest};
use celm_base::text::{decode_whole, excerpt};
use celm_base::toml::{Document, Item};
use celm_proof::constraint::Constraint;
use elm_embedded::format::Scales;
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::{
    Channel, Gains, Limits, Line, MAX_MEASURED, MAX_REQUIRED, Measured, Range, Setting,
};
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;
const MAX_LABEL_BYTES: usize = 32;
/// The files of `collect` and of trajectories use these for columns of their own.
const RESERVED_NAMES: [&str; 3] = ["trial", "t", "time"];

/// Each key that speaks of lengths or pressures, and its other name, which suits any quantity.
const ROLES: [(&str, &str); 7] = [
    ("length_unit", "controlled_unit"),
    ("pressure_unit", "command_unit"),
    ("length", "controlled"),
    ("pressure", "command"),
    ("valid_lengths", "valid"),
    ("pressures", "commands"),
    ("pressure_rate", "command_rate"),
];

/// A rig file that has been checked.
#[derive(Clone, Debug)]
pub struct RigFile {
    pub(super) text: String,
    /// The rig as firmware reads it. Decoding lends its names to a [`Rig`].
    record: Vec<u8>,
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
        self.record().rig
    }

    /// The inputs that are measured but not controlled.
    #[must_use]
    pub fn measured(&self) -> Vec<Measured<'_>> {
        self.record().measured.to_vec()
    }

    pub(super) fn record(&self) -> Record<'_> {
        let decoded = Record::decode(&self.record);
        decoded.expect("it was encoded here").0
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
        ] = fields_besides(&root, keys, &["measured"])?;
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
        let mut record = Record::from(rig);
        let further = root
            .entries()?
            .into_iter()
            .find(|entry| entry.key == "measured");
        let further = further.map(|list| list.elements("tables, each headed [[measured]]"));
        let further = further.transpose()?.unwrap_or_default();
        for table in &further {
            let too_many = format!("a rig has at most {MAX_MEASURED} measured inputs");
            let pushed = record.measured.push(read_measured(table, &mut taken)?);
            pushed.map_err(|_| table.error(too_many))?;
        }
        if let Err(setting) = record.check() {
            return Err(match setting {
                Setting::Sensor(index)
                | Setting::ValidLengths(index)
                | Setting::Pressures(index)
                | Setting::Duty(index) => {
                    let table = &tables[usize::from(index)];
                    table.error(in_its_keys(setting, table))
                }
                Setting::Measured(index) => further[usize::from(index)].error(setting),
                _ => device_error(in_its_keys(setting, &limits)).at(name),
            });
        }

        let [inputs, outputs] = column_names(&record);
        for item in required.elements("a list of constraints in quotes")? {
            let text = item.text()?;
            // Only a model says which scales are logarithmic. Here the text itself must do.
            let scales = Scales {
                inputs: logged_in(text, &inputs),
                outputs: logged_in(text, &outputs),
            };
            let parsed = Constraint::parse_scaled(text, &inputs, &outputs, scales);
            parsed.map_err(|error| error.at(document.place(&item.span)))?;
            let too_many = |_| item.error(format!("a rig has at most {MAX_REQUIRED} constraints"));
            record.rig.constraints.push(text).map_err(too_many)?;
        }
        Ok(Self {
            text: text.to_owned(),
            record: encode(&record).map_err(|error| error.at(name))?,
        })
    }
}

/// `record` as firmware reads it.
pub(super) fn encode(record: &Record<'_>) -> Result<Vec<u8>> {
    let encoded = record.encode(&mut [0; SECTOR_BYTES]).map(<[u8]>::to_vec);
    encoded.map_err(|cause| device_error(cause.to_string()))
}

/// Whether `constraint` takes the logarithm of `name`.
pub(super) fn takes_logarithm(constraint: &str, name: &str) -> bool {
    let packed = constraint.replace(char::is_whitespace, "");
    packed.contains(&format!("log({name})"))
}

/// A bit for each of `names` whose logarithm `constraint` takes.
fn logged_in(constraint: &str, names: &[&str]) -> u16 {
    let bits = names.iter().map(|name| takes_logarithm(constraint, name));
    bits.rfold(0, |later, bit| later << 1 | u16::from(bit))
}

/// What is wrong, with the keys named as `table` names them.
fn in_its_keys(setting: Setting, table: &Item<'_>) -> String {
    let entries = table.entries().unwrap_or_default();
    let used = ROLES
        .iter()
        .filter(|(_, role)| entries.iter().any(|entry| entry.key == *role));
    used.fold(setting.to_string(), |message, (key, role)| {
        message.replace(&format!("{key}`"), &format!("{role}`"))
    })
}

/// The entries of `table`, which must have these keys and no others.
fn fields<'a, const COUNT: usize>(
    table: &Item<'a>,
    keys: [&str; COUNT],
) -> Result<[Item<'a>; COUNT]> {
    fields_besides(table, keys, &[])
}

fn fields_besides<'a, const COUNT: usize>(
    table: &Item<'a>,
    keys: [&str; COUNT],
    optional: &[&str],
) -> Result<[Item<'a>; COUNT]> {
    let entries = table.entries()?;
    let roles = ROLES.iter().filter(|(key, _)| keys.contains(key));
    let plain = [&keys, optional].concat();
    let known = || {
        plain
            .iter()
            .copied()
            .chain(roles.clone().map(|&(_, role)| role))
    };
    if let Some(unknown) = entries
        .iter()
        .find(|entry| known().all(|key| key != entry.key))
    {
        let help = match nearest(unknown.key, known()) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys here are {}", plain.join(", ")),
        };
        let key = excerpt(unknown.key);
        return Err(unknown.key_error(format!("unknown key `{key}`\nhelp: {help}")));
    }
    let mut found = keys.map(|_| table.clone());
    for (slot, key) in found.iter_mut().zip(keys) {
        let is_it = |entry: &&Item<'a>| entry.key == key || ROLES.contains(&(key, entry.key));
        let mut given = entries.iter().filter(is_it);
        let Some(first) = given.next() else {
            let help = "help: `celm init --rig` prints a whole rig file";
            return Err(table.error(format!("the key `{key}` is missing\n{help}")));
        };
        if let Some(second) = given.next() {
            let (one, other) = (first.key, second.key);
            return Err(
                second.key_error(format!("`{other}` is another name for `{one}`; give one"))
            );
        }
        *slot = first.clone();
    }
    Ok(found)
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

fn read_measured<'a>(table: &Item<'a>, taken: &mut Vec<String>) -> Result<Measured<'a>> {
    let [name, label, sensor, valid] = fields(table, ["name", "unit", "sensor", "valid"])?;
    let mut input = Measured::default();
    (input.name, input.unit) = (column_name(&name, taken)?, unit(&label)?);
    input.sensor = line(&sensor, "two points: [[reading, value], [reading, value]]")?;
    input.valid = range(&valid)?;
    Ok(input)
}

/// Each gain, with its key.
pub(super) fn keyed(gains: &mut Gains) -> [(&'static str, &mut f32); 7] {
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
