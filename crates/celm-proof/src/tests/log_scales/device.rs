use super::*;
use crate::interval::Interval;
use crate::rounding::Rounding;
use crate::tests::random::model;
use crate::tests::rounding::Device;
use elm_embedded::kernel::Kernel;
use elm_embedded::{EvaluationError, ModelFile};

#[test]
fn results_and_what_the_check_sees_stay_within_their_bounds() {
    let mut random = Random::new(34);
    let mut closest = [0f64; 2];
    for case in 1..48 {
        let network = random_network(&mut random, case);
        let (model, rounding) = (model(&network), Rounding::derive(&network).unwrap());
        let (bytes, bound, ranges) = (
            model.to_bytes(),
            rounding.error_bound(),
            model.output_range(),
        );
        let file = ModelFile::parse(&bytes).unwrap();
        let device = Device::from_unproved_file(&file).unwrap();
        let kernel = Kernel::<3, 2>::load(&file, drop).unwrap();
        let domain = network.wide_domain().into_iter();
        let domain: Vec<_> = domain.map(|[low, high]| Interval::new(low, high)).collect();
        for _ in 0..10 {
            let x = model.user_point(&random.point(&domain), None);
            let x: Vec<_> = x.into_iter().map(|x| x as f32).collect();
            let wide: Vec<f64> = x.iter().map(|&x| x.into()).collect();
            let point = device.evaluate(&x).unwrap();
            assert!(!point.clamped && device.values(&x).unwrap().values == point.values);
            let seen = kernel.in_logarithms(&point);
            for (output, &[low, high]) in ranges.iter().enumerate() {
                let is_log = network.scales.is_log_output(output);
                let y = reference(&network, output, &[], &exactly(&x));
                assert!(
                    y.is_near(point.values[output], bound.values[output]),
                    "{case}"
                );
                assert!(y.is_near(model.value(output, &wide), 1e-4 * bound.values[output]));
                assert!(y.is_in(Interval::new(low, high)));
                let miss = (model.value(output, &wide) - f64::from(point.values[output])).abs();
                closest[usize::from(is_log)] =
                    closest[usize::from(is_log)].max(miss / bound.values[output]);

                let assert_seen = |along, computed: f32, exact: Big| {
                    let tracked = rounding.entry(output, along);
                    assert!((tracked.low..=tracked.high).contains(&computed), "{case}");
                    assert!(exact.is_near(computed, tracked.bound()), "{case}");
                };
                assert_seen(
                    None,
                    seen.values[output],
                    if is_log { y.ln() } else { y.clone() },
                );
                for input in 0..2 {
                    let mut slope = reference(&network, output, &[input], &exactly(&x));
                    let error = bound.jacobian[output][input];
                    assert!(
                        slope.is_near(point.jacobian[output][input], error),
                        "{case}"
                    );
                    assert!(slope.is_near(model.slope(output, input, &wide), 1e-4 * error + 1e-40));
                    if network.scales.is_log_input(input) {
                        slope = slope * big(x[input]);
                    }
                    let slope = if is_log { slope / y.clone() } else { slope };
                    assert_seen(Some(input), seen.jacobian[output][input], slope);
                }
            }
        }
    }
    assert!(closest.iter().all(|&share| share > 0.2), "{closest:?}");
}

#[test]
fn weights_that_cancel_do_not_inflate_the_bound_on_an_exponential() {
    let mut weights = weights("xy", [1.0, 0.0]);
    weights["hidden_weights"] = json!([[0.5, 2], [0.5, 2]]);
    weights["hidden_bias"] = json!([-2, -2.001]);
    weights["output_weights"] = json!([[500, -500]]);
    let bound = prove(&import(&weights), &[]).proof.error_bound.unwrap();
    assert!(
        bound.values[0] < 2000.0 * 1e-3 && bound.jacobian[0][0] < 0.05,
        "{bound:?}"
    );
}

#[test]
fn an_input_that_is_not_positive_is_clamped_and_nan_is_an_error() {
    let model = prove(&import(&weights("xy", [2.0, 0.0])), &[])
        .model
        .unwrap();
    let device = Device::load(&model.to_bytes()).unwrap();
    let at_the_edge = device.evaluate(&[0.5, 0.0]).unwrap();
    for x in [0.0, -0.0, -3.0, 1e-42, f32::NEG_INFINITY] {
        let point = device.evaluate(&[x, 0.0]).unwrap();
        assert!(point.clamped && point.values == at_the_edge.values);
    }
    assert_eq!(
        device.evaluate(&[f32::NAN, 0.0]),
        Err(EvaluationError::NanInput(0))
    );
}

#[test]
fn there_is_no_proof_where_a_value_or_a_slope_leaves_f32() {
    let is_proved = |weights: &Value| prove(&import(weights), &[]).model.is_some();
    for sign in [1.0, -1.0] {
        assert!(is_proved(&weights("y", [0.0, sign * 80.0])));
        assert!(!is_proved(&weights("y", [0.0, sign * 87.5])));
    }
    let mut tiny = weights("x", [1.0, 0.0]);
    tiny["domain"][0] = json!([1e-30, 1]);
    assert!(is_proved(&tiny));
    tiny["linear_weights"] = json!([[1e9, 0]]);
    assert!(!is_proved(&tiny));
}

#[test]
fn the_check_raises_no_false_alarm_and_sees_wrong_results_in_their_regions() {
    // y = x²·eᵗ
    let constraints = [
        "y <= 272 where x <= 10",
        "d(log(y), log(x)) = 2 within 1e-5",
        "increasing(y, t) where log(x) + t >= 5",
        "y >= 0",
    ];
    let model = prove(&import(&weights("xy", [2.0, 1.0])), &constraints)
        .model
        .unwrap();
    let device = Device::load(&model.to_bytes()).unwrap();
    let mut random = Random::new(35);
    for _ in 0..2000 {
        let x = [
            random.size(-0.5, 3.5) as f32,
            random.between(-1.1, 1.1) as f32,
        ];
        assert_eq!(device.check(&device.evaluate(&x).unwrap()), Ok(()));
    }
    // Each result is multiplied by its factor.
    let alarm = |x: [f32; 2], [value, along_x, along_t]: [f32; 3]| {
        let mut point = device.evaluate(&x).unwrap();
        point.values[0] *= value;
        point.jacobian[0][0] *= along_x;
        point.jacobian[0][1] *= along_t;
        device.check(&point).err().map(|alarm| alarm.constraint)
    };
    assert_eq!(alarm([9.9999, 1.0], [1.001; 3]), Some(0));
    assert_eq!(alarm([10f32.next_up(), 1.0], [1.001; 3]), None);
    assert_eq!(alarm([50.0, 0.0], [1.0, 1.0001, 1.0]), Some(1));
    assert_eq!(alarm([148.42, 0.0], [1.0, 1.0, -1.0]), Some(2));
    assert_eq!(alarm([148.41, 0.0], [1.0, 1.0, -1.0]), None);
    assert_eq!(alarm([50.0, 0.0], [-1.0; 3]), Some(3));
}

#[test]
fn a_guard_on_a_log_input_passes_no_point_outside_its_range() {
    let mut random = Random::new(36);
    let line = import(&weights("x", [1.0, 0.0]));
    for _ in 0..40 {
        let edge = random.size(0.0, 3.0) as f32;
        for (relation, outward) in [(">=", -1), ("<=", 1)] {
            let text = format!("y <= 100 where x {relation} {:.30}", f64::from(edge));
            let device = Device::load(&prove(&line, &[&text]).model.unwrap().to_bytes()).unwrap();
            let is_checked = |steps: i32| {
                let x = f32::from_bits(edge.to_bits().wrapping_add_signed(steps * outward));
                let mut point = device.evaluate(&[x, 0.0]).unwrap();
                point.values[0] = 101.0;
                device.check(&point).is_err()
            };
            assert!(!(1..40).any(is_checked) && is_checked(-40), "{text}");
        }
    }
}
