use super::exact::{At, big};
use super::random::{Random, by_hand, outline, parse};
use crate::cell::{Affine, halves};
use crate::constraint::exactly;
use crate::goal::{Frame, NeuronTerm};
use crate::interval::Interval;

#[test]
fn halves_cover_their_cell() {
    let (side, other) = (Interval::new(1.0, 4.0), Interval::ONE);
    let expected = [
        vec![other, Interval::new(1.0, 2.5)],
        vec![other, Interval::new(2.5, 4.0)],
    ];
    assert_eq!(halves(&[other, side], 1), expected);
}

#[test]
fn an_outline_loses_no_point_of_its_region() {
    let network = by_hand(&[0.0, 0.0], &[]);
    let outline = outline(
        &network,
        &parse(&network, "y0 >= 0 where 0.1 <= x0 <= 0.7 and x0 + x1 <= 1"),
    );
    let tenths = |count| exactly(count) / exactly(10);
    assert!(
        exactly(outline.cell[0].low) <= tenths(1) && tenths(7) <= exactly(outline.cell[0].high)
    );
    assert_eq!(outline.cell[1], Interval::new(-1.0, 1.0));
    // A cell that touches the face at one corner counts.
    let above = super::random::outline(&network, &parse(&network, "y0 >= 0 where x0 + x1 >= 1"));
    assert!(!above.excludes(&[Interval::new(0.0, 0.5); 2]));
    assert!(!outline.excludes(&[Interval::new(0.0, 0.5), Interval::new(1.0, 1.0)]));
    assert!(!outline.excludes(&[Interval::new(0.5, 0.7), Interval::new(0.5, 1.0)]));
    assert!(outline.excludes(&[Interval::new(0.5, 0.7), Interval::new(0.5001, 1.0)]));
}

#[test]
fn affine_functions_and_pre_activations_stay_within_their_errors() {
    let mut random = Random::new(8);
    for _ in 0..60 {
        let network = random.network(3, 1, 1);
        let constraint = random.constraint(&network, 0, 0, 1);
        let whole = outline(&network, &constraint).cell;
        let (cell, form) = (random.cell(&whole, -12.0), &constraint.conditions[0]);
        let x = random.point(&cell);
        let frame = Frame::new(
            &cell,
            &network.centre.iter().map(|&c| c.into()).collect::<Vec<_>>(),
        );
        let xi = |k: usize| (big(x[k]) - big(cell[k].middle())) / big(frame.radius[k]);

        let (affine, exact) = (Affine::new(form, 3), At::new(&network, &x, 0).form(form));
        let (coefficients, error) = affine.on(&cell);
        assert!(exact.is_in(affine.range(&cell)));
        assert!(
            (exact - (0..3).map(|k| big(coefficients[k + 1]) * xi(k)).sum())
                .is_near(coefficients[0], error)
        );

        let neuron = &network.neurons[0];
        let span = NeuronTerm::new(neuron, 0, Vec::new()).span(&frame);
        let weight = |k: usize| big(neuron.weights[k]) / big(8);
        let z = big(neuron.bias) / big(8)
            + (0..3)
                .map(|k| weight(k) * (big(x[k]) - big(network.centre[k])))
                .sum();
        assert!(z.is_in(span.range()));
        assert!(
            big(span.reach)
                >= (0..3)
                    .map(|k| (weight(k) * big(frame.radius[k])).abs())
                    .sum()
        );
        assert!(
            (z - (0..3)
                .map(|k| weight(k) * big(frame.radius[k]) * xi(k))
                .sum())
            .is_near(span.middle, span.slip)
        );
    }
}
