//! Awkward names, degenerate numbers and the largest shape.

use crate::page::Element;
use crate::{trained, valve};
use elm_host_trainer::report::render;
use elm_host_trainer::{Model, Verdict};
use serde_json::json;

#[test]
fn names_and_units_stay_text() {
    let [a, b, c, y] = ["</script>", "=1+1", "*/ x", "\"><svg>&lt;"];
    let unit = "</style><b>";
    let rising = format!("increasing(`{y}`, `{a}`)");
    let cases = [
        (
            format!("'{rising}', 'd(`{y}`, `{b}`) >= abs(d(`{y}`, `{c}`)) - 9'"),
            Verdict::Proved,
        ),
        (format!("'`{y}` >= 2', '`{y}` <= 1'"), Verdict::Infeasible),
        (format!("'1 <= `{y}` <= 1'"), Verdict::Undecided),
    ];
    for (constraints, verdict) in cases {
        let spec = format!(
            "inputs = ['{a}', '{b}', '{c}']\noutputs = ['{y}']\nconstraints = [{constraints}]\n\
             units = {{ '{y}' = '{unit}', '{a}' = '{unit}' }}\nmodel = {{ neurons = 10, keep = 3 }}"
        );
        let mut training = trained(&spec, 40, |random| (0..4).map(|_| random()).collect());
        assert_eq!(training.proof.verdict, verdict);
        training.data.source = "<script>.csv".into();
        training.data.detected = "`<i>` and <i>".into();
        training.data.ignored.push("<img src=x>".into());
        training.data.warnings.push("</ul>".into());

        let page = Element::report(&training);
        assert_eq!(page.all("h1")[0].text, format!("{y} from {a}, {b}, {c}"));
        let labels: Vec<_> = page
            .all("text")
            .into_iter()
            .map(|label| label.text.clone())
            .collect();
        for label in [
            format!("{a} ({unit})"),
            b.into(),
            c.into(),
            format!("{y} ({unit})"),
        ] {
            assert!(labels.contains(&label), "{label}");
        }
    }
}

#[test]
fn any_scale_is_drawn() {
    // The offset and the spread of the inputs, then of the output.
    let scales = [
        ([101_320.0, 10.0], [1e-12, 1e-12]),
        ([1e-12, 1e-12], [101_320.0, 10.0]),
        ([-1e15, 2e15], [-1e20, 1e18]),
        ([0.0, 1.0], [7.0, 0.0]),
        ([0.0, 1.0], [0.0, 0.0]),
    ];
    for ([start, width], [offset, spread]) in scales {
        let spec = "inputs = ['a', 'b']\noutputs = ['y']\nconstraints = ['increasing(y, a)', 'convex(y, b)']\n\
                    model = { neurons = 12, keep = 4 }\nproof.time_limit_s = 5";
        let training = trained(spec, 30, |random| {
            let (a, b) = (random(), random());
            vec![
                start + width * a,
                start + width * b,
                offset + spread * (a + b * b),
            ]
        });
        let page = Element::report(&training);
        assert_eq!(
            page.section("Values and slopes").unwrap().all("svg").len(),
            4
        );
    }
}

#[test]
fn regions_that_are_points_or_faces_are_drawn() {
    let spec = "inputs = ['a', 'b']\noutputs = ['y']\nmodel = { neurons = 20, keep = 6 }\ndomain = { a = [0, 1], b = [0, 1] }\n\
                constraints = ['y <= -0.1 where a = 0.1 and b = 0.3', 'y >= 1.2 where a + b = 1.1', 'y <= 4*a + 3 where b = 1']";
    let training = trained(spec, 60, |random| {
        let (a, b) = (random(), random());
        vec![a, b, a + b]
    });
    let page = Element::report(&training);
    let plots = page
        .section("Where each constraint is tightest")
        .unwrap()
        .all("figure");
    let slices = plots
        .iter()
        .filter(|figure| figure.text.contains("Through the"));
    assert_eq!(
        slices
            .filter(|figure| !figure.plotted("#b42318").is_empty())
            .count(),
        3
    );
}

#[test]
fn missing_and_non_finite_results_leave_a_page() {
    let mut training = valve("'increasing(flow, duty)', 'flow >= -9'");
    training.proof.verdict = Verdict::Refuted;
    training.proof.error_bound = None;
    training.errors[0].held_out = f64::NAN;
    training.errors[0].linear = f64::INFINITY;
    let [first, second] = &mut training.proof.constraints[..] else {
        unreachable!()
    };
    (first.verdict, first.witness, first.violation) =
        (Verdict::Refuted, Some(vec![12.345_678_9]), Some(0.129_99));
    (second.verdict, second.near, second.slack) = (Verdict::Undecided, Vec::new(), f64::NAN);
    assert!(
        Element::report(&training)
            .text
            .contains("fails by at least 0.129 L/% at duty = 12.3456789 %")
    );
    training.sample = Default::default();
    assert_eq!(Element::report(&training).all("strong")[0].text, "refuted");
}

#[test]
fn the_largest_shape_stays_small() {
    let names = |letter: char| {
        (0..12)
            .map(|index| format!("{letter}{index}"))
            .collect::<Vec<_>>()
    };
    let spec = format!(
        "inputs = {:?}\noutputs = {:?}\nconstraints = ['y0 <= 99']\nmodel = {{ neurons = 4, refine = false }}",
        names('x'),
        names('y'),
    );
    let mut training = trained(&spec, 2500, |random| (0..24).map(|_| random()).collect());
    let matrix = |rows: usize, columns: usize, size: f64| -> Vec<Vec<f64>> {
        let row = |row: usize| {
            (0..columns)
                .map(|column| size * (((row * columns + column) as f64).powi(2)).sin())
                .collect()
        };
        (0..rows).map(row).collect()
    };
    let network = json!({
        "inputs": names('x'), "outputs": names('y'), "domain": vec![[0, 1]; 12],
        "hidden_weights": matrix(4096, 12, 3.0), "hidden_bias": matrix(1, 4096, 2.0)[0],
        "output_weights": matrix(12, 4096, 0.01), "output_bias": vec![0.5; 12],
    });
    training.model = Model::import_json(&network.to_string()).unwrap().model;
    training.unconstrained = training.model.clone();
    training.data.rows = 10_000_000;
    let outcome = |index: usize| {
        let (y, x) = (index % 12, index / 12 % 12);
        let mut outcome = training.proof.constraints[0].clone();
        outcome.text = format!(
            "d(y{y}, x{x}) >= abs(d(y{y}, x{})) - {index} where x{y} >= 0.00{index}",
            (x + 1) % 12
        );
        outcome
    };
    training.proof.constraints = (0..256).map(outcome).collect();

    let page = Element::report(&training);
    assert_eq!(page.section("Constraints").unwrap().rows().len(), 256);
    for admission in [
        "8 of 256 constraints",
        "12 of the 144 pairs",
        "6 of the 66 pairs",
        "of the 10,000,000 rows",
    ] {
        assert!(page.text.contains(admission), "{admission}");
    }
    let page = render(&training);
    assert!(page.len() < 1_000_000, "{} bytes", page.len());
}
