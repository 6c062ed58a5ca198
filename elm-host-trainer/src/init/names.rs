//! From the headers that a user types to short names and units.

use super::request::Request;
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::text::excerpt;
use celm_proof::constraint::quote_name;
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};

/// Units that are recognised after a header's last underscore, as in `height_mm`.
const UNITS: [&str; 36] = [
    "m", "cm", "mm", "um", "s", "ms", "Hz", "rpm", "kg", "N", "kN", "Nm", "Pa", "hPa", "kPa",
    "MPa", "bar", "mbar", "psi", "V", "mV", "A", "mA", "Ah", "W", "kW", "J", "Ohm", "K", "degC",
    "degF", "deg", "rad", "lpm", "ppm", "pct",
];

#[derive(Clone, Debug)]
pub(super) struct Named {
    pub name: String,
    pub header: String,
    pub unit: Option<String>,
}

pub(super) struct Choice {
    pub inputs: Vec<Named>,
    pub outputs: Vec<Named>,
    pub group: Option<Named>,
    /// The headers that were not chosen.
    pub unused: Vec<String>,
}

impl Choice {
    /// `found` has each header, and whether its column holds numbers.
    pub fn new(request: &Request, found: Vec<(String, bool)>) -> Result<Self> {
        if request.inputs.is_empty() || request.outputs.is_empty() {
            let numeric = found.iter().filter(|(_, numeric)| *numeric);
            let list: Vec<_> = numeric
                .take(50)
                .map(|(header, _)| format!("`{}`", excerpt(header)))
                .collect();
            let message = match list.join(", ").as_str() {
                "" => "no column of numbers was found".to_owned(),
                list => format!(
                    "choose columns, as in `--inputs a,b --outputs y`\nhelp: those with numbers are {list}"
                ),
            };
            return Err(Error::new(ErrorKind::Spec, message));
        }
        let headers = found.into_iter().map(|(header, _)| header).collect();
        let mut namer = Namer {
            headers,
            named: Vec::new(),
        };
        let inputs = namer.list(&request.inputs)?;
        let outputs = namer.list(&request.outputs)?;
        for (count, limit, what) in [
            (inputs.len(), MAX_INPUTS, "inputs"),
            (outputs.len(), MAX_OUTPUTS, "outputs"),
        ] {
            if count > limit {
                let message = format!("there are {count} {what}; the limit is {limit} {what}");
                return Err(Error::new(ErrorKind::Spec, message));
            }
        }
        let group = request
            .group
            .as_ref()
            .map(|typed| namer.name(typed))
            .transpose()?;
        let is_unused =
            |header: &String| !namer.named.iter().any(|each| same(&each.header, header));
        let unused = namer
            .headers
            .iter()
            .filter(|header| is_unused(header))
            .cloned()
            .collect();
        Ok(Self {
            inputs,
            outputs,
            group,
            unused,
        })
    }
}

struct Namer {
    headers: Vec<String>,
    named: Vec<Named>,
}

impl Namer {
    /// Splits at commas, except those inside a header such as `Torque, Request`.
    fn list(&mut self, lists: &[String]) -> Result<Vec<Named>> {
        let mut columns = Vec::new();
        for list in lists {
            let pieces: Vec<_> = list.split(',').collect();
            let mut rest = pieces.as_slice();
            while !rest.is_empty() {
                let is_header = |&count: &usize| self.resolve(&rest[..count].join(",")).is_some();
                let count = (1..=rest.len().min(8)).rfind(is_header).unwrap_or(1);
                let typed = rest[..count].join(",");
                if !typed.trim().is_empty() {
                    columns.push(self.name(&typed)?);
                }
                rest = &rest[count..];
            }
        }
        Ok(columns)
    }

    /// The name that `typed` asks for, and the header that it means.
    fn resolve<'a>(&'a self, typed: &'a str) -> Option<(&'a str, &'a str)> {
        let find = |text: &str| {
            let text = text.trim().trim_matches('"');
            let only = |is: &dyn Fn(&str) -> bool| {
                let mut hits = self.headers.iter().filter(|header| is(header));
                hits.next()
                    .filter(|_| hits.next().is_none())
                    .map(String::as_str)
            };
            only(&|header| header == text)
                .or_else(|| only(&|header| same(header, text)))
                .or_else(|| only(&|header| same(split_unit(header).0, text)))
        };
        let renamed = || {
            typed
                .split_once('=')
                .and_then(|(name, header)| (!name.contains(',')).then_some((name, find(header)?)))
        };
        find(typed).map(|header| (typed, header)).or_else(renamed)
    }

    fn name(&mut self, typed: &str) -> Result<Named> {
        // What is not found here, the reader finds by position or refuses with a suggestion.
        let by_position = || {
            typed
                .split_once('=')
                .filter(|(_, header)| header.starts_with('#'))
        };
        let (wish, header) = self
            .resolve(typed)
            .or_else(by_position)
            .unwrap_or((typed, typed));
        let (wish, header) = (wish.trim(), header.trim().to_owned());
        if self.named.iter().any(|each| each.header == header) {
            return Err(Error::new(
                ErrorKind::Spec,
                format!("`{}` is chosen twice", excerpt(&header)),
            ));
        }
        let is_plain = |name: &str| !name.is_empty() && quote_name(name) == name;
        let stem = if is_plain(wish) {
            wish.to_owned()
        } else {
            short_name(split_unit(wish).0)
        };
        let candidates =
            std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        let mut free = candidates
            .take(100)
            .filter(|name| is_plain(name) && self.named.iter().all(|each| each.name != *name));
        let name = free
            .next()
            .unwrap_or_else(|| format!("column_{}", self.named.len() + 1));
        let suffix = header
            .rsplit_once('_')
            .map(|(_, suffix)| suffix)
            .filter(|suffix| UNITS.contains(suffix));
        let unit = split_unit(&header).1.or(suffix).map(excerpt);
        self.named.push(Named { name, header, unit });
        Ok(self.named[self.named.len() - 1].clone())
    }
}

fn same(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// `Length [m]`, `Length (m)` and `Length / m` all give `Length` and `m`.
fn split_unit(header: &str) -> (&str, Option<&str>) {
    let bracketed =
        |(open, close): (char, char)| header.trim().strip_suffix(close)?.rsplit_once(open);
    let split = [('[', ']'), ('(', ')'), ('（', '）')]
        .into_iter()
        .find_map(bracketed);
    match split.or_else(|| header.rsplit_once(" / ")) {
        Some((name, unit)) if !name.trim().is_empty() => (
            name.trim(),
            Some(unit.trim()).filter(|unit| !matches!(*unit, "" | "-")),
        ),
        _ => (header, None),
    }
}

/// A name that a constraint can use without backticks.
fn short_name(text: &str) -> String {
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_lowercase();
    if name.starts_with(char::is_alphabetic) {
        name
    } else {
        format!("x{name}")
    }
}
