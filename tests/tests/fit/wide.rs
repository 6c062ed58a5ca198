//! With many inputs, true constraints cost little accuracy, and their proof ends.

use super::{Data, assert_confirmed, warning};
use elm_host_trainer::train::WarningKind;

const NOISE: f64 = 0.03;

fn costs_little(inputs: usize, truth: fn(&[f64]) -> f64) {
    let data = Data::draw(1200, inputs, NOISE, 1, truth);
    let fresh = Data::draw(3000, inputs, 0.0, 2, truth);
    let (free, proved) = (
        data.train(&data.unit_domain()),
        data.train(&data.all_rising()),
    );
    let (least, error) = (fresh.error_of(&free.model), fresh.error_of(&proved.model));
    assert!(error <= 1.4 * least, "{error} against {least}");
    assert_confirmed(&proved.model);
}

/// Its slopes all but vanish along whole faces, where a network gets their sign wrong.
#[test]
fn a_product_of_saturations() {
    costs_little(4, |x| {
        4.0 * x.iter().map(|x| (x + 0.03) / (x + 0.3)).product::<f64>()
    });
}

#[test]
fn seven_inputs_that_act_in_pairs() {
    costs_little(7, |x| {
        let pairs: f64 = x.chunks_exact(2).map(|pair| pair[0] * pair[1]).sum();
        pairs + (4.0 * x[6]).tanh() + (x.iter().sum::<f64>() - 3.5).tanh()
    });
}

/// Each neuron that follows a kink slopes against one input, and the rows are too few to outweigh
/// a penalty on that.
#[test]
fn leaning_toward_fixed_signs_gives_way_where_the_proof_does_not_need_it() {
    let bottlenecks = |x: &[f64]| x.windows(2).map(|pair| pair[0].min(pair[1])).sum::<f64>();
    let data = Data::draw(400, 7, NOISE, 1, bottlenecks);
    let fresh = Data::draw(3000, 7, 0.0, 2, bottlenecks);
    let proved = data.train(&data.all_rising());
    let least = fresh.error_of(&data.train(&data.unit_domain()).model);
    let error = fresh.error_of(&proved.model);
    assert!(error < 0.8 * least, "{error} against {least}");
    assert_confirmed(&proved.model);
}

#[test]
fn a_product_whose_proof_costs_accuracy_is_told_of_the_log_scale() {
    let product = |x: &[f64]| x.iter().map(|x| 0.3 + x / (x + 0.3)).product::<f64>();
    let data = Data::draw(800, 8, 0.002, 1, product);
    let fresh = Data::draw(3000, 8, 0.0, 2, product);
    let linear = data.train(&data.all_rising());
    let advice = warning(&linear, WarningKind::LogScale).unwrap();
    assert!(advice.contains("constraints tend to cost less"), "{advice}");
    assert!(advice.contains("`y = \"log\"`"), "{advice}");

    let logged = data.train(&(data.all_rising() + "scale.y = 'log'"));
    assert!(fresh.error_of(&logged.model) < 0.5 * fresh.error_of(&linear.model));
    assert_confirmed(&logged.model);
}
