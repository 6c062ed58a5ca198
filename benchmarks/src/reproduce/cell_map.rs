//! The paper's Fig. 2: the cells of some rounds on the square from −1 to 1, and the samples so far.
//!
//! Cells of one colour share a path with whole coordinates, which keeps thousands of them small.

use anyhow::Result;
use elm_host_trainer::paper::map_cells;
use elm_host_trainer::train::Training;

/// Halvings of a cell. The smallest is then one unit of the drawing wide.
const DEPTH: usize = 14;
const SIDE: usize = 1 << (DEPTH / 2);
const GAP: usize = 8;
const KINDS: [(Option<bool>, &str, &str); 3] = [
    (Some(true), "#b7e4cf", "holds"),
    (Some(false), "#f0a070", "fails"),
    (None, "#666", "open"),
];

/// A panel each for the first, the fourth and the last fit, as the paper's test sees the constraint.
pub fn draw(training: &Training) -> Result<String> {
    let (rounds, constraint) = (&training.rounds, &training.proof.constraints[0].text);
    let shown = [0, 3.min(rounds.len() - 1), rounds.len() - 1];
    let (width, height) = (shown.len() * (SIDE + GAP) + GAP, SIDE + 30);
    let place = |x: f64| 0.5 * (x + 1.0) * SIDE as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{}\" font-family=\"sans-serif\" font-size=\"6.5\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
        2 * width
    );
    for (panel, &round) in shown.iter().enumerate() {
        let samples = || rounds[..=round].iter().flat_map(|round| &round.samples);
        let (left, fit, count) = (GAP + panel * (SIDE + GAP), round + 1, samples().count());
        svg += &format!("<g transform=\"translate({left} 14)\">\n");
        svg += &format!("<text y=\"-4\">Fit {fit}, with {count} samples</text>\n");
        let cells = map_cells(&rounds[round].model, constraint, DEPTH)?;
        for (holds, colour, _) in KINDS {
            svg += &format!(r##"<path fill="{colour}" stroke="#555" stroke-width=".12" d=""##);
            for cell in cells.iter().filter(|cell| cell.holds == holds) {
                let [left, right] = cell.bounds[0].map(|x| place(x).round());
                let [bottom, top] = cell.bounds[1].map(|y| place(-y).round());
                svg += &format!("M{left} {top}h{}v{}H{left}z", right - left, bottom - top);
            }
            svg += "\"/>\n";
        }
        svg += r##"<path stroke="#000" stroke-width=".7" d=""##;
        for point in samples() {
            let (x, y) = (place(point[0]), place(-point[1]));
            svg += &format!("M{x:.1} {y:.1}m-1.5-1.5l3 3m0-3l-3 3");
        }
        svg += "\"/></g>\n";
    }
    let line = height - 5;
    let label = |left, text: &str| format!("<text x=\"{left}\" y=\"{line}\">{text}</text>\n");
    for (index, (_, colour, name)) in KINDS.iter().enumerate() {
        let left = GAP + 36 * index;
        svg += &format!("<path fill=\"{colour}\" d=\"M{left} {line}h5v-5h-5z\"/>");
        svg += &label(left + 7, name);
    }
    Ok(svg + &label(GAP + 36 * KINDS.len(), "× sample") + "</svg>\n")
}
