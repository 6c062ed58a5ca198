//! A strict reader of the report's markup, which shares no code with its writer.

use elm_host_trainer::report::render;
use elm_host_trainer::train::Training;

const ELEMENTS: &str = "html head meta title style body section header h1 h2 h3 p div span a b i strong small code pre br \
    ol ul li dl dt dd table thead tbody tr th td figure figcaption svg path text";
const ATTRIBUTES: &str = "lang charset http-equiv content name class id href value style viewBox font-size role aria-label \
    fill stroke stroke-width d x y dy text-anchor transform";

pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// All the text inside it.
    pub text: String,
}

impl Element {
    /// The report of `training`. Anything but well-formed markup of known, inert elements panics.
    pub fn report(training: &Training) -> Self {
        let page = render(training);
        let mut rest = page.strip_prefix("<!DOCTYPE html>\n").unwrap();
        let root = Self::read(&mut rest);
        assert_eq!(rest, "\n");
        let style = &root.all("style")[0].text;
        assert!(!style.contains("url(") && !style.contains("@import"));
        let words = root.all("body")[0]
            .text
            .split(|c: char| !c.is_alphanumeric());
        assert_eq!(
            words.filter(|word| ["NaN", "inf"].contains(word)).count(),
            0
        );
        assert!(!root.text.contains("could not be drawn"));
        root.all("svg").into_iter().for_each(Self::check_plot);
        root
    }

    fn read(rest: &mut &str) -> Self {
        let (tag, after) = rest.strip_prefix('<').unwrap().split_once('>').unwrap();
        *rest = after;
        let (name, mut list) = tag
            .trim_end_matches('/')
            .split_once(' ')
            .unwrap_or((tag, ""));
        assert!(ELEMENTS.split(' ').any(|known| known == name), "<{tag}>");
        let mut attributes = Vec::new();
        while !list.is_empty() {
            let (key, after) = list.trim_start().split_once("=\"").unwrap();
            let (value, after) = after.split_once('"').unwrap();
            assert!(ATTRIBUTES.split(' ').any(|known| known == key), "<{tag}>");
            assert!(key != "href" || value.starts_with('#'), "<{tag}>");
            attributes.push((key.to_owned(), unescaped(value)));
            list = after;
        }
        let mut element = Self {
            name: name.into(),
            attributes,
            children: Vec::new(),
            text: String::new(),
        };
        while !tag.ends_with('/') && !["meta", "br"].contains(&name) {
            let (text, after) = rest.split_at(rest.find('<').unwrap());
            element.text += &unescaped(text);
            *rest = after;
            if after.starts_with("</") {
                *rest = after.strip_prefix(&format!("</{name}>")).expect(name);
                break;
            }
            let child = Self::read(rest);
            element.text += &format!(
                "{}{}",
                child.text,
                if child.name == "text" { " " } else { "" }
            );
            element.children.push(child);
        }
        element
    }

    /// Every point lies in the picture, and each axis has at least two ticks.
    fn check_plot(&self) {
        for (x, y) in self.all("path").into_iter().flat_map(Self::points) {
            assert!(
                (0.0..=1200.0).contains(&x) && (0.0..=880.0).contains(&y),
                "({x}, {y})"
            );
        }
        assert!(
            self.ticks("middle", "x").len() >= 2 && self.ticks("end", "y").len() >= 2,
            "{}",
            self.text
        );
    }

    pub fn attribute(&self, key: &str) -> &str {
        let found = self.attributes.iter().find(|(name, _)| name == key);
        found.map_or("", |(_, value)| value)
    }

    pub fn all(&self, name: &str) -> Vec<&Self> {
        let below = self.children.iter().flat_map(|child| child.all(name));
        (self.name == name)
            .then_some(self)
            .into_iter()
            .chain(below)
            .collect()
    }

    pub fn section(&self, title: &str) -> Option<&Self> {
        self.all("section")
            .into_iter()
            .find(|section| section.all("h2")[0].text == title)
    }

    /// The cells of each row of the first table.
    pub fn rows(&self) -> Vec<Vec<&str>> {
        let rows = self.all("tbody")[0].children.iter();
        rows.map(|row| row.children.iter().map(|cell| cell.text.as_str()).collect())
            .collect()
    }

    /// The points of a plot's paths of one colour, in the units of its tick labels.
    pub fn plotted(&self, stroke: &str) -> Vec<(f64, f64)> {
        let scale = |ticks: Vec<(f64, f64)>| {
            let (first, last) = (ticks[0], ticks[ticks.len() - 1]);
            move |place: f64| first.1 + (place - first.0) * (last.1 - first.1) / (last.0 - first.0)
        };
        let (across, up) = (
            scale(self.ticks("middle", "x")),
            scale(self.ticks("end", "y")),
        );
        let paths = self
            .all("path")
            .into_iter()
            .filter(|path| path.attribute("stroke").starts_with(stroke));
        paths
            .flat_map(Self::points)
            .map(|(x, y)| (across(x), up(y)))
            .collect()
    }

    /// The place and the value of each label on one axis.
    fn ticks(&self, anchor: &str, coordinate: &str) -> Vec<(f64, f64)> {
        let labels = self
            .all("text")
            .into_iter()
            .filter(|text| text.attribute("text-anchor") == anchor);
        labels
            .filter_map(|text| {
                Some((
                    text.attribute(coordinate).parse().ok()?,
                    text.text.parse().ok()?,
                ))
            })
            .collect()
    }

    fn points(&self) -> Vec<(f64, f64)> {
        let path = self.attribute("d");
        let operands = path.split(char::is_alphabetic).skip(1);
        let (mut pen, mut start, mut points) = ((0.0, 0.0), (0.0, 0.0), Vec::new());
        for (command, operands) in path.matches(char::is_alphabetic).zip(operands) {
            let numbers: Vec<f64> = operands
                .split_whitespace()
                .map(|number| number.parse().unwrap())
                .collect();
            pen = match (command, numbers.as_slice()) {
                ("m" | "l" | "a", [.., x, y]) => (pen.0 + x, pen.1 + y),
                ("h", [x]) => (pen.0 + x, pen.1),
                ("H", &[x]) => (x, pen.1),
                ("V", &[y]) => (pen.0, y),
                ("z", []) => start,
                _ => panic!("{command}{operands}"),
            };
            start = if command == "m" { pen } else { start };
            points.extend((command != "h").then_some(pen));
        }
        points
    }
}

/// A no-break space becomes a plain one.
fn unescaped(text: &str) -> String {
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&amp;", "&"),
    ];
    let known: usize = entities
        .iter()
        .map(|(entity, _)| text.matches(entity).count())
        .sum();
    assert_eq!(text.matches('&').count(), known, "{text}");
    entities
        .iter()
        .fold(text.replace('\u{a0}', " "), |text, (entity, plain)| {
            text.replace(entity, plain)
        })
}
