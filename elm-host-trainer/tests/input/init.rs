//! A drafted spec reads its data, and suggests only the directions that the data supports.

use elm_host_trainer::data::Source;
use elm_host_trainer::init::{Request, draft};
use elm_host_trainer::spec::Spec;
use rand::{Rng, SeedableRng};

fn suggestions(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.trim().strip_prefix("# \"")?.strip_suffix("\","))
        .collect()
}

#[test]
fn awkward_headers_get_short_names_units_and_ranges() {
    let log = "Rig 2\n\"Torque, Request\",Length 1 [m],=1+1,height_mm,T,Run\nNm,,,,°C,\n1,0.25,5,6,20,a\n2,0.5,4,7,21,b\n";
    let source = Source::bytes("log.csv", log.as_bytes());
    let mut request = Request::new(["Torque, Request,length 1", "=1+1"], ["height_mm,temp=T"]);
    request.group = Some("run".into());
    let spec = Spec::parse(&draft(&source, &request).unwrap().text, "").unwrap();
    assert_eq!(spec.inputs, ["torque_request", "length_1", "x1_1"]);
    assert_eq!(spec.outputs, ["height_mm", "temp"]);
    assert_eq!(
        spec.units.values().collect::<Vec<_>>(),
        ["mm", "m", "°C", "Nm"]
    );
    assert_eq!(
        spec.domain,
        [Some([1.0, 2.0]), Some([0.25, 0.5]), Some([4.0, 5.0])]
    );
    assert_eq!(
        spec.open_data(Some(&source))
            .unwrap()
            .read(|_| Ok(()))
            .unwrap()
            .rows,
        2
    );
}

#[test]
fn a_bend_noise_and_a_borrowed_slope_get_no_suggestion() {
    for (seed, count) in [(0, 400), (1, 2000), (2, 20_000)] {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let rows = (0..count).map(|_| {
            let [a, b, c, noise]: [f64; 4] = random.random();
            // `echo` follows `a`, but `y` falls with it.
            let echo = 0.6 * a + 0.4 * random.random::<f64>();
            [
                a,
                echo,
                b,
                c,
                3.0 * a - echo + 4.0 * (b - 0.3).powi(2) + 0.05 * noise,
            ]
        });
        let source = Source::rows(&["a", "echo", "bend", "idle", "y"], rows);
        let text = draft(&source, &Request::new(["a,echo,bend,idle"], ["y"]))
            .unwrap()
            .text;
        assert_eq!(
            suggestions(&text),
            ["increasing(y, a)", "decreasing(y, echo)"],
            "{count} rows"
        );
        assert!(Spec::parse(&text, "").unwrap().constraints.is_empty());
        assert_eq!(
            Spec::parse(&text.replace("    # \"", "    \""), "")
                .unwrap()
                .constraints
                .len(),
            2
        );
    }
}

#[test]
fn with_no_columns_chosen_it_lists_those_of_any_form() {
    for form in crate::forms::all() {
        let message = draft(&Source::bytes(form.name, form.bytes), &Request::default())
            .unwrap_err()
            .to_string();
        assert!(
            message.to_lowercase().contains("`l1`, `l2`, `l3`")
                || message.contains("`l3`, `l2`, `l1`"),
            "{message}"
        );
    }
}

#[test]
fn every_form_gives_the_same_domain() {
    let domain = |source: Source| {
        let text = draft(&source, &Request::new(["l1,l2,l3"], ["p1"]))
            .unwrap()
            .text;
        Spec::parse(&text, "").unwrap().domain
    };
    let clean = domain(elm_host_trainer::example::data());
    for form in crate::forms::all() {
        assert_eq!(
            domain(Source::bytes(form.name, form.bytes)),
            clean,
            "{}",
            form.name
        );
    }
}

#[test]
fn a_log_scale_is_suggested_only_for_a_positive_column_that_spans_decades() {
    let rows = (0..200).map(f64::from).map(|step| {
        let decades = 10f64.powf(step / 50.0);
        [decades, step + 0.01, decades - 1.0, 1.0 / decades]
    });
    let source = Source::rows(&["R", "even", "from_zero", "y"], rows);
    let request = Request::new(["R,even,from_zero"], ["y"]);
    let text = draft(&source, &request).unwrap().text;
    let logs = text.lines().filter(|line| line.ends_with("= \"log\""));
    assert!(logs.eq(["# R = \"log\"", "# y = \"log\""]), "{text}");
    assert!(text.contains("\n# [scale]"), "{text}");
}
