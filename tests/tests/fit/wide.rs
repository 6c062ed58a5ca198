//! With many inputs, true constraints cost little accuracy, and their proof ends.

use super::{Data, assert_confirmed};
use elm_host_trainer::train::Training;

const NOISE: f64 = 0.03;

/// Trains with `y` rising along every input, or with no constraints.
fn train(data: &Data, is_constrained: bool) -> Training {
    let names = data.inputs();
    let rising = names.iter().map(|name| format!("increasing(y, {name})"));
    let constraints: Vec<_> = rising.filter(|_| is_constrained).collect();
    let domain: String = names
        .iter()
        .map(|name| format!("domain.{name} = [0, 1]\n"))
        .collect();
    data.train(&format!("constraints = {constraints:?}\n{domain}"))
}

fn costs_little(inputs: usize, truth: fn(&[f64]) -> f64) {
    let data = Data::draw(1200, inputs, NOISE, 1, truth);
    let fresh = Data::draw(3000, inputs, 0.0, 2, truth);
    let (free, proved) = (train(&data, false), train(&data, true));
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
