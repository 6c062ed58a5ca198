//! The paper's Fig. 2: the cells of some rounds on the square from −1 to 1, and the samples so far.
//!
//! Cells of one colour share a path with whole coordinates, which keeps thousands of them small.

use anyhow::Result;
use elm_host_trainer::paper::{Round, map_cells};
use std::fmt::Write;

/// Halvings of a cell. The smallest is then one unit of the drawing wide.
const DEPTH: usize = 14;
const SIDE: usize = 1 << (DEPTH / 2);
const GAP: usize = 8;
const KINDS: [(Option<bool>, &str, &str); 3] = [
    (Some(true), "#b7e4cf", "holds"),
    (Some(false), "#f0a070", "fails"),
    (None, "#666", "open"),
];

/// A panel for each of the `shown` rounds, with `constraint` as the paper's test sees it.
pub fn draw(rounds: &[Round], shown: &[usize], constraint: &str) -> Result<String> {
    let (width, height) = (shown.len() * (SIDE + GAP) + GAP, SIDE + 30);
    let place = |x: f64| 0.5 * (x + 1.0) * SIDE as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{}\" font-family=\"sans-serif\" font-size=\"6.5\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
        2 * width
    );
    for (panel, &round) in shown.iter().enumerate() {
        let samples: Vec<_> = rounds[..=round]
            .iter()
            .flat_map(|round| &round.samples)
            .collect();
        writeln!(
            svg,
            "<g transform=\"translate({} 14)\">",
            GAP + panel * (SIDE + GAP)
        )?;
        writeln!(
            svg,
            "<text y=\"-4\">Fit {}, with {} samples</text>",
            round + 1,
            samples.len()
        )?;
        let cells = map_cells(&rounds[round].model, constraint, DEPTH)?;
        for (holds, colour, _) in KINDS {
            write!(
                svg,
                "<path fill=\"{colour}\" stroke=\"#555\" stroke-width=\".12\" d=\""
            )?;
            for cell in cells.iter().filter(|cell| cell.holds == holds) {
                let [left, right] = cell.bounds[0].map(|x| place(x).round());
                let [bottom, top] = cell.bounds[1].map(|y| place(-y).round());
                write!(
                    svg,
                    "M{left} {top}h{}v{}H{left}z",
                    right - left,
                    bottom - top
                )?;
            }
            writeln!(svg, "\"/>")?;
        }
        let crosses: String = samples
            .iter()
            .map(|point| {
                format!(
                    "M{:.1} {:.1}m-1.5-1.5l3 3m0-3l-3 3",
                    place(point[0]),
                    place(-point[1])
                )
            })
            .collect();
        writeln!(
            svg,
            "<path stroke=\"#000\" stroke-width=\".7\" d=\"{crosses}\"/></g>"
        )?;
    }
    let line = height - 5;
    for (index, (_, colour, name)) in KINDS.iter().enumerate() {
        let left = GAP + 36 * index;
        writeln!(
            svg,
            "<path fill=\"{colour}\" d=\"M{left} {line}h5v-5h-5z\"/><text x=\"{}\" y=\"{line}\">{name}</text>",
            left + 7
        )?;
    }
    writeln!(
        svg,
        "<text x=\"{}\" y=\"{line}\">× sample</text>\n</svg>",
        GAP + 36 * KINDS.len()
    )?;
    Ok(svg)
}
