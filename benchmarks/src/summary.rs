//! Statistics over seeds, and tables.

pub fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = numbers
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), number| {
            (sum + number, count + 1.0)
        });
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

/// A Markdown table whose columns line up in a terminal.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let mut rows: Vec<_> = std::iter::once(header.map(String::from))
        .chain(rows)
        .collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .fold(0, usize::max)
    });
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; COLUMNS]| {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        format!("| {} |\n", cells.join(" | "))
    };
    rows.iter().map(line).collect()
}

#[test]
fn statistics_match_hand_calculation() {
    assert_eq!(median([9.0, 1.0, 2.0]), 2.0);
    assert_eq!(median([9.0, 1.0, 2.0, 4.0]), 3.0);
    assert_eq!(root_mean_square([1.0, -7.0]), 5.0);
    assert_eq!(spread([1.0, 3.0, 5.0], 1), "3.0 ± 2.0");
}
