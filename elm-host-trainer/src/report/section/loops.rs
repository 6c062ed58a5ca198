//! The measured and the modelled loops of each input with memory.

use super::{gallery, legend, section, table, text};
use crate::predict::Predictor;
use crate::report::html::{Html, html};
use crate::report::label::{axis_title, short_name};
use crate::report::plot::{Axis, INK, MODEL, Mark, Plot, Point};
use crate::report::run::Run;
use celm_base::number::{counted, exact_f32, extent};

const MAX_PAIRS: usize = 3;

pub(in crate::report) fn loops(run: &Run<'_>) -> Html {
    let (model, memory) = (run.model, run.model.memory());
    let predictor = Predictor::new(model).ok();
    let Some(predictor) = predictor.filter(|_| !memory.is_empty() && !run.is_infeasible()) else {
        return Html::default();
    };
    let rows = &run.training.sample.successive;
    let predict = |row: &Vec<f64>| {
        let x: Vec<_> = row[..model.inputs().len()]
            .iter()
            .map(|&x| x as f32)
            .collect();
        predictor.values(&x).unwrap_or_default().values
    };
    let predicted: Vec<_> = rows.iter().map(predict).collect();
    let owners = (0..model.inputs().len())
        .filter(|&input| memory.contains_key(&*model.inputs()[input].name));
    let pairs =
        owners.flat_map(|input| (0..model.outputs().len()).map(move |output| (input, output)));
    let figures = pairs
        .take(MAX_PAIRS)
        .flat_map(|pair| figures(run, &predicted, pair));
    let widths = memory.iter().map(|(name, widths)| {
        let widths: Vec<_> = widths.iter().map(|&width| exact_f32(width)).collect();
        vec![text(name), text(widths.join(", "))]
    });
    let lead = html!(
        "<p>A chain of play operators follows each of these inputs. Their gaps are further inputs of the \
         network, and the constraints hold for all their values. The plots show the first {}.</p>\n{}{}",
        counted(rows.len(), "fitted row"),
        table(&["Input", "Widths of the plays"], 1, widths),
        legend(&[("measured", "measured"), ("model", "modelled")]),
    );
    section("Hysteresis loops", lead, gallery(figures))
}

fn figures(run: &Run<'_>, predicted: &[Vec<f32>], (input, output): (usize, usize)) -> [Html; 3] {
    let (model, rows) = (run.model, &run.training.sample.successive);
    let (x, y) = (&model.inputs()[input], &model.outputs()[output]);
    let measured: Vec<_> = rows
        .iter()
        .map(|row| row[model.inputs().len() + output])
        .collect();
    let modelled = predicted
        .iter()
        .map(|row| row.get(output).map_or(f64::NAN, |&y| y.into()));
    let modelled: Vec<_> = modelled.collect();
    let y_axis = Axis::new(
        axis_title(y),
        extent(measured.iter().chain(&modelled).copied()),
    );
    // Every gap is zero where a run starts, and no line leads there from the run before.
    let gaps = model.measured_inputs().len()..model.inputs().len();
    let path = |place: &dyn Fn(usize) -> f64, values: &[f64]| -> Vec<Point> {
        let step = |(row, &value): (usize, &f64)| {
            let starts_run = rows[row][gaps.clone()].iter().all(|&gap| gap == 0.0);
            starts_run
                .then_some((f64::NAN, f64::NAN))
                .into_iter()
                .chain([(place(row), value)])
        };
        values.iter().enumerate().flat_map(step).collect()
    };
    let plot = |x: Axis, marks| Plot {
        x,
        y: y_axis.clone(),
        marks,
    };
    let (along_x, in_time) = (|row: usize| rows[row][input], |row: usize| (row + 1) as f64);
    let (x, y) = (short_name(x), short_name(y));
    [
        plot(
            run.axis(input),
            vec![Mark::Trace(path(&along_x, &measured), INK)],
        )
        .figure(&format!("{y} along {x}, as measured.")),
        plot(
            run.axis(input),
            vec![Mark::Trace(path(&along_x, &modelled), MODEL)],
        )
        .figure("The model, on the same path."),
        plot(
            Axis::new("row".into(), [1.0, rows.len() as f64]),
            vec![
                Mark::Trace(path(&in_time, &measured), INK),
                Mark::Trace(path(&in_time, &modelled), MODEL),
            ],
        )
        .figure("Both, in time."),
    ]
}
