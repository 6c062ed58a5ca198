//! Statistics over seeds, and tables.

pub fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, count), number| (sum + number, count + 1.0);
    let (sum, count): (f64, f64) = numbers.into_iter().fold((0.0, 0.0), add);
    sum / count
}

pub fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = numbers.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    0.5 * (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2])
}

pub fn root_mean_square(numbers: impl IntoIterator<Item = f64>) -> f64 {
    mean(numbers.into_iter().map(|number| number * number)).sqrt()
}

/// The least and the greatest, which are NaN if there is no number.
pub fn extremes(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], number| [low.min(number), high.max(number)];
    numbers.into_iter().fold([f64::NAN; 2], widen)
}

/// The mean ± the sample's standard deviation. A single number stands alone.
pub fn spread(numbers: impl IntoIterator<Item = f64>, decimals: usize) -> String {
    let numbers: Vec<f64> = numbers.into_iter().collect();
    let middle = mean(numbers.iter().copied());
    if numbers.len() < 2 {
        return format!("{middle:.decimals$}");
    }
    let squares: f64 = numbers.iter().map(|number| (number - middle).powi(2)).sum();
    let deviation = (squares / (numbers.len() - 1) as f64).sqrt();
    format!("{middle:.decimals$} ± {deviation:.decimals$}")
}

/// A Markdown table whose columns line up in a terminal. In each line, `|` parts the cells.
pub fn table(header: &str, lines: &[String]) -> String {
    let cells = |line: &str| line.split('|').map(|cell| cell.trim().into()).collect();
    let mut rows: Vec<Vec<String>> = vec![cells(header)];
    rows.extend(lines.iter().map(|line| cells(line)));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..rows[0].len()).filter_map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        let padded = cells.map(|(cell, &width)| format!("| {cell:width$} "));
        padded.collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
}

#[test]
fn statistics_match_hand_calculation() {
    assert_eq!(median([9.0, 1.0, 2.0]), 2.0);
    assert_eq!(median([9.0, 1.0, 2.0, 4.0]), 3.0);
    assert_eq!(root_mean_square([1.0, -7.0]), 5.0);
    assert_eq!(extremes([2.0, f64::NAN, -1.0]), [-1.0, 2.0]);
    assert_eq!(spread([1.0, 3.0, 5.0], 1), "3.0 ± 2.0");
}

#[test]
fn a_table_lines_up_and_keeps_empty_cells() {
    let expected = "|     | b |\n| --- | - |\n| 1±2 |   |\n";
    assert_eq!(table(" | b", &["1±2 | ".into()]), expected);
}
