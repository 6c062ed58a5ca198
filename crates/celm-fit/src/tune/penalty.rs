//! The constraints as a penalty at probe points all over their regions.
//!
//! Neurons that are chosen for the data alone may leave no good read-out that also obeys the
//! constraints where there is no data. The penalty steers the choice; it guarantees nothing.

use super::dense::{add_scaled, column, column_mut};
use super::extent::Extent;
use super::features::{Derivative, features};
use super::signs::{Monotone, Signs};
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A multiple of an output's derivative, in scaled units.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub factor: f64,
    pub output: usize,
    /// The input of each differentiation; none for the output itself.
    pub along: Vec<usize>,
}

/// Σ terms ≤ bound at each of some points.
#[derive(Clone, Debug)]
pub(crate) struct SampledInequality {
    pub terms: Vec<Term>,
    /// One row of scaled inputs for each probe.
    pub points: DMatrix<f64>,
    pub bounds: Vec<f64>,
    /// The factor on the excess at each probe.
    pub weights: Vec<f64>,
    /// Whether it applies on the whole domain.
    pub is_everywhere: bool,
}

/// Outputs that limits tie together, so that their read-outs are found at once.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub outputs: Vec<usize>,
    /// The sum of their squared, weighted excesses is the penalty for one row of data.
    limits: Vec<SampledInequality>,
}

/// All the limits, by the outputs that they concern.
#[derive(Clone, Debug)]
pub struct Penalty {
    pub(super) blocks: Vec<Block>,
    pub(super) signs: Signs,
}

/// The most that an excess on a derivative counts, beside an error of the same size.
pub(crate) const STIFF: f64 = 3.0;

impl Penalty {
    pub(crate) fn new(outputs: usize, limits: Vec<SampledInequality>) -> Self {
        let mut leader: Vec<usize> = (0..outputs).collect();
        for pair in limits.iter().flat_map(|limit| limit.terms.windows(2)) {
            let (kept, merged) = (leader[pair[0].output], leader[pair[1].output]);
            leader
                .iter_mut()
                .filter(|leader| **leader == merged)
                .for_each(|leader| *leader = kept);
        }
        let block = |label| {
            let concerns = |limit: &&SampledInequality| {
                limit
                    .terms
                    .first()
                    .is_some_and(|term| leader[term.output] == label)
            };
            Block {
                outputs: (0..outputs)
                    .filter(|&output| leader[output] == label)
                    .collect(),
                limits: limits.iter().filter(concerns).cloned().collect(),
            }
        };
        let blocks = (0..outputs).map(block);
        Self {
            blocks: blocks.filter(|block| !block.outputs.is_empty()).collect(),
            signs: Signs::default(),
        }
    }

    pub(crate) fn none(outputs: usize) -> Self {
        Self::new(outputs, Vec::new())
    }

    /// With each excess weighted up to `factor` times as much, though not past [`STIFF`]. There is
    /// none if it is that stiff already.
    pub(super) fn stiffened(&self, factor: f64) -> Option<Self> {
        let (mut stiffer, mut is_changed) = (self.clone(), false);
        for limit in stiffer
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.limits)
        {
            let most = STIFF / (limit.weights.len() as f64).sqrt();
            for weight in limit.weights.iter_mut().filter(|weight| **weight < most) {
                (*weight, is_changed) = (most.min(*weight * factor), true);
            }
        }
        is_changed.then_some(stiffer)
    }

    /// Adds limits on outputs that the earlier ones tie together too. Earlier probes keep their places.
    pub(super) fn extend(&mut self, limits: Vec<SampledInequality>) {
        for limit in limits {
            let mut blocks = self.blocks.iter_mut();
            let owner = blocks.find(|block| block.outputs.contains(&limit.terms[0].output));
            owner.expect("each output has a block").limits.push(limit);
        }
    }

    /// With each excess weighted `factor` times as much, and `margin` to spare on each derivative.
    pub(super) fn adjusted(&self, factor: f64, margin: f64) -> Self {
        let mut adjusted = self.clone();
        for limit in adjusted.blocks.iter_mut().flat_map(|each| &mut each.limits) {
            let margin = margin_on(&limit.terms, margin);
            limit.weights.iter_mut().for_each(|each| *each *= factor);
            limit.bounds.iter_mut().for_each(|each| *each -= margin);
        }
        adjusted
    }

    /// The points of some probes of each block.
    pub(super) fn points_of<'a>(&self, probes: impl Iterator<Item = &'a [usize]>) -> Vec<Vec<f64>> {
        let mut points = Vec::new();
        for (block, probes) in self.blocks.iter().zip(probes) {
            for limit in block.at(probes).limits {
                let rows = limit.points.row_iter();
                points.extend(rows.map(|point| point.iter().copied().collect()));
            }
        }
        points
    }

    /// The inputs of each derivative past the first that some inequality bounds.
    pub(crate) fn higher_derivatives(&self) -> BTreeSet<&[usize]> {
        let terms = self.limits().flat_map(|limit| &limit.terms);
        terms
            .map(|term| &term.along[..])
            .filter(|along| along.len() > 1)
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.limits().next().is_none() && !self.has_signs()
    }

    /// Whether a read-out of so many features is quickly found. Tied outputs are solved together.
    pub fn is_quick(&self, features: usize) -> bool {
        const MOST_WEIGHTS: usize = 600;
        self.blocks
            .iter()
            .all(|block| block.limits.is_empty() || block.outputs.len() * features <= MOST_WEIGHTS)
    }

    pub(super) fn has_signs(&self) -> bool {
        !self.signs.0.is_empty()
    }

    pub(super) fn limits(&self) -> impl Iterator<Item = &SampledInequality> {
        self.blocks.iter().flat_map(|block| &block.limits)
    }

    /// The same requirements, with weights of fixed sign in place of the limits that those can meet.
    pub(super) fn signed(&self) -> Self {
        let mut constraints = self.clone();
        for block in &mut constraints.blocks {
            block.limits.retain(|limit| {
                !limit
                    .as_monotone()
                    .is_some_and(|monotone| constraints.signs.admit(monotone))
            });
        }
        constraints
    }
}

/// A margin on a value would be an error in the fit, so only derivatives get one.
pub(crate) fn margin_on(terms: &[Term], margin: f64) -> f64 {
    f64::from(terms.iter().all(|term| !term.along.is_empty())) * margin
}

impl SampledInequality {
    fn as_monotone(&self) -> Option<Monotone> {
        let ([term], &bound) = (&self.terms[..], self.bounds.first()?) else {
            return None;
        };
        let is_minimum =
            self.is_everywhere && bound <= 0.0 && self.bounds.iter().all(|&other| other == bound);
        (is_minimum && term.along.len() == 1).then(|| Monotone {
            output: term.output,
            input: term.along[0],
            direction: -term.factor.signum(),
            minimum: -bound / term.factor.abs(),
        })
    }
}

impl Term {
    /// The factor that the chain rule gives a neuron, leaving out one differentiation if asked.
    pub(super) fn chain(&self, basis: &HiddenLayer, neuron: usize, without: Option<usize>) -> f64 {
        let kept = self
            .along
            .iter()
            .enumerate()
            .filter(|(place, _)| Some(*place) != without);
        kept.fold(self.factor, |product, (_, &input)| {
            product * basis.weights[(neuron, input)]
        })
    }
}

impl Block {
    pub fn bounds(&self) -> Vec<f64> {
        self.limits
            .iter()
            .flat_map(|limit| limit.bounds.iter().zip(&limit.weights))
            .map(|(bound, weight)| bound * weight)
            .collect()
    }

    fn place(&self, output: usize) -> usize {
        self.outputs.partition_point(|&other| other < output)
    }

    /// The same block with only some of its probes, given in rising order.
    pub fn at(&self, probes: &[usize]) -> Self {
        let mut start = 0;
        let limits = self.limits.iter().map(|limit| {
            let own = start..start + limit.bounds.len();
            start = own.end;
            let kept: Vec<usize> = probes
                .iter()
                .filter(|probe| own.contains(probe))
                .map(|probe| probe - own.start)
                .collect();
            SampledInequality {
                terms: limit.terms.clone(),
                points: limit.points.select_rows(&kept),
                bounds: kept.iter().map(|&probe| limit.bounds[probe]).collect(),
                weights: kept.iter().map(|&probe| limit.weights[probe]).collect(),
                is_everywhere: false,
            }
        });
        Self {
            outputs: self.outputs.clone(),
            limits: limits.collect(),
        }
    }

    /// Each limit with the rows that its probes take, and the features there.
    fn evaluated<'a>(
        &'a self,
        basis: &'a HiddenLayer,
    ) -> impl Iterator<
        Item = (
            &'a SampledInequality,
            std::ops::Range<usize>,
            Rc<DMatrix<f64>>,
        ),
    > {
        let (mut start, mut last) = (0, None::<(&DMatrix<f64>, Rc<DMatrix<f64>>)>);
        self.limits.iter().map(move |limit| {
            let rows = start..start + limit.bounds.len();
            start = rows.end;
            // Limits on one region share their probes.
            last.take_if(|(points, _)| points.as_slice() != limit.points.as_slice());
            let (_, values) = last
                .get_or_insert_with(|| (&limit.points, Rc::new(features(basis, &limit.points))));
            (limit, rows, Rc::clone(values))
        })
    }

    pub fn probes(&self) -> usize {
        self.limits.iter().map(|limit| limit.bounds.len()).sum()
    }

    /// One row for each probe, which times the block's stacked read-outs is the limit's left side.
    /// `spare` rows of zeros follow.
    pub fn design(&self, basis: &HiddenLayer, spare: usize) -> DMatrix<f64> {
        let (width, first) = (basis.features(), basis.first_neuron());
        let mut design = DMatrix::zeros(self.probes() + spare, width * self.outputs.len());
        for (limit, rows, values) in self.evaluated(basis) {
            for term in &limit.terms {
                let derivative = Derivative::new(term.along.len());
                for feature in 0..width {
                    let sum =
                        &mut column_mut(&mut design, self.place(term.output) * width + feature)
                            [rows.clone()];
                    if feature >= first {
                        derivative.add_to(
                            sum,
                            term.chain(basis, feature - first, None),
                            column(&values, feature),
                        );
                    } else if term.along.is_empty() {
                        add_scaled(sum, term.factor, column(&values, feature));
                    } else if feature > 0 && term.along == [feature - 1] {
                        add_scaled(sum, term.factor, column(&values, 0));
                    }
                }
            }
        }
        self.weigh(design)
    }

    /// The slopes of each probe's left side along each neuron's bias and weights, as measured in `extent`.
    pub fn hidden_slopes(
        &self,
        basis: &HiddenLayer,
        read_out: &DMatrix<f64>,
        extent: &Extent,
    ) -> DMatrix<f64> {
        let (each, first) = (basis.inputs() + 1, basis.first_neuron());
        let mut slopes = DMatrix::zeros(self.probes(), each * basis.neurons());
        for (limit, rows, values) in self.evaluated(basis) {
            for term in &limit.terms {
                let (own, next) = (
                    Derivative::new(term.along.len()),
                    Derivative::new(term.along.len() + 1),
                );
                for neuron in 0..basis.neurons() {
                    let weight = read_out[(first + neuron, term.output)];
                    let chain = weight * term.chain(basis, neuron, None);
                    let activity = column(&values, first + neuron);
                    for (probe, (row, &s)) in rows.clone().zip(activity).enumerate() {
                        let slope = chain * next.at(s);
                        slopes[(row, neuron * each)] += slope;
                        for input in 0..basis.inputs() {
                            let offset = limit.points[(probe, input)] - extent.middle[input];
                            slopes[(row, neuron * each + 1 + input)] +=
                                slope * offset / extent.reach[input];
                        }
                    }
                    for (place, &input) in term.along.iter().enumerate() {
                        let factor =
                            weight * term.chain(basis, neuron, Some(place)) / extent.reach[input];
                        own.add_to(
                            &mut column_mut(&mut slopes, neuron * each + 1 + input)[rows.clone()],
                            factor,
                            activity,
                        );
                    }
                }
            }
        }
        self.weigh(slopes)
    }

    fn weigh(&self, mut matrix: DMatrix<f64>) -> DMatrix<f64> {
        let weights: Vec<f64> = self
            .limits
            .iter()
            .flat_map(|limit| &limit.weights)
            .copied()
            .collect();
        for index in 0..matrix.ncols() {
            column_mut(&mut matrix, index)
                .iter_mut()
                .zip(&weights)
                .for_each(|(entry, weight)| *entry *= weight);
        }
        matrix
    }
}
