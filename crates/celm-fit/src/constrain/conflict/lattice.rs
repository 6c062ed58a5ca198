//! The constraints as conditions that hold for any smooth function.
//!
//! A divided difference over some nodes is a weighted mean of the derivative between them, with
//! its centre of mass at their mean. So a bound on the derivative bounds that difference too, and
//! the constraints become linear conditions on the outputs' values at the nodes of a lattice.

use crate::constrain::Task;
use crate::constrain::requirement::Requirement;
use crate::constrain::row::Row;
use celm_proof::cell::{Affine, cell_around};
use celm_proof::constraint::{Derivative, Linear, exactly};
use celm_proof::interval::Interval;
use num_rational::BigRational;
use std::collections::BTreeSet;

const MAX_NODES: usize = 128;
const FINEST_DIVISION: u32 = 16;

/// The nodes along each input.
pub(super) struct Lattice(Vec<Vec<BigRational>>);

impl Lattice {
    /// One along each input that the requirements tell apart, and one along all of those. Their nodes can
    /// miss a thin oblique region, so each of those then gets a single node of its own.
    pub fn each(requirements: &[Requirement], inputs: usize) -> impl Iterator<Item = Self> {
        let matters = |&input: &usize| {
            let ends = |requirement: &Requirement| requirement.outline.exact.bounds[input].clone();
            requirements.iter().any(|requirement| {
                ends(requirement) != ends(&requirements[0])
                    || requirement
                        .inequality
                        .derivatives()
                        .any(|d| d.orders[input] > 0)
            })
        };
        let axes: Vec<_> = (0..inputs).filter(matters).collect();
        let mut choices: Vec<_> = axes.iter().map(|&axis| vec![axis]).collect();
        choices.extend((axes.len() != 1).then_some(axes));
        let grids = choices
            .into_iter()
            .filter_map(move |axes| Self::over(&axes, requirements, inputs));
        let outlines = requirements
            .chunk_by(|a, b| a.constraint == b.constraint)
            .map(|own| &own[0].outline);
        let points = outlines
            .filter(|outline| !outline.faces.is_empty())
            .filter_map(|outline| outline.some_exact_point());
        grids.chain(points.map(|point| Self(point.into_iter().map(|x| vec![x]).collect())))
    }

    /// Along `axes`, every region's ends and as many even steps as fit. Elsewhere, one node.
    fn over(axes: &[usize], requirements: &[Requirement], inputs: usize) -> Option<Self> {
        let along = |input: usize, steps: u32| {
            let ranges = requirements
                .iter()
                .map(|requirement| &requirement.outline.exact.bounds[input]);
            if !axes.contains(&input) {
                let (low, high) = (
                    ranges.clone().map(|r| &r[0]).max()?,
                    ranges.map(|r| &r[1]).min()?,
                );
                return Some(vec![(low + high) / exactly(2)]);
            }
            let mut nodes: BTreeSet<_> = ranges.flatten().cloned().collect();
            let (low, high) = (nodes.first()?.clone(), nodes.last()?.clone());
            nodes.extend(
                (1..steps).map(|step| &low + (&high - &low) * exactly(step) / exactly(steps)),
            );
            Some(nodes.into_iter().collect())
        };
        (1..=FINEST_DIVISION).rev().find_map(|steps| {
            let lattice = Self(
                (0..inputs)
                    .map(|input| along(input, steps))
                    .collect::<Option<_>>()?,
            );
            (lattice.nodes() <= MAX_NODES).then_some(lattice)
        })
    }

    pub fn nodes(&self) -> usize {
        self.0
            .iter()
            .fold(1, |count, axis| count.saturating_mul(axis.len()))
    }

    /// A node's place along each input.
    fn places(&self, mut node: usize) -> Vec<usize> {
        let next = |axis: &Vec<_>| {
            let place = node % axis.len();
            node /= axis.len();
            place
        };
        self.0.iter().map(next).collect()
    }

    pub fn rows(&self, task: &Task, requirement: &Requirement) -> Vec<Row> {
        let point = |node: usize| -> Vec<_> {
            self.places(node)
                .iter()
                .zip(&self.0)
                .map(|(&place, axis)| axis[place].clone())
                .collect()
        };
        let inside: Vec<_> = (0..self.nodes())
            .map(|node| requirement.outline.exact.contains(&point(node)))
            .collect();
        let mut rows = Vec::new();
        for (form, shape) in consequences(requirement) {
            let stencils = (0..self.nodes()).filter_map(|corner| self.stencil(corner, &shape));
            // The region is convex, so it holds all that lies between the nodes.
            for stencil in stencils.filter(|stencil| stencil.iter().all(|&(node, _)| inside[node]))
            {
                let points: Vec<_> = stencil.iter().map(|&(node, _)| point(node)).collect();
                let mean = |input: usize| {
                    points.iter().map(|x| &x[input]).sum::<BigRational>()
                        / exactly(points.len() as u32)
                };
                let mean: Vec<_> = (0..self.0.len()).map(mean).collect();
                let mut rest = Affine::new(&form, mean.len()).range(&cell_around(&mean));
                let mut weights = vec![Interval::ZERO; self.nodes() * task.outputs.len()];
                for (Derivative { output, .. }, factor) in form.derivatives() {
                    if shape.order() == 0 {
                        rest = rest
                            + Interval::enclosing(factor)
                                * Interval::point(task.scaling.output_offset[output]);
                    }
                    for (node, weight) in &stencil {
                        let scale = Interval::point(task.scaling.output_scale[output]);
                        weights[output * self.nodes() + node] =
                            scale * Interval::enclosing(&(factor * weight));
                    }
                }
                rows.push(Row { weights, rest });
            }
        }
        rows
    }

    /// The nodes from `corner` upward, with the weights that make a mean of this derivative.
    fn stencil(&self, corner: usize, shape: &Derivative) -> Option<Vec<(usize, BigRational)>> {
        let mut stencil = vec![(corner, exactly(1))];
        let mut stride = 1;
        for ((axis, place), order) in self.0.iter().zip(self.places(corner)).zip(shape.orders) {
            let knots = axis.get(place..=place + usize::from(order))?;
            let factorial = exactly((1..=u32::from(order)).product::<u32>());
            let extended = knots.iter().enumerate().flat_map(|(step, knot)| {
                let gaps: BigRational = knots
                    .iter()
                    .filter(|other| *other != knot)
                    .map(|other| knot - other)
                    .product();
                let own = &factorial / gaps;
                stencil
                    .iter()
                    .map(move |(node, weight)| (node + step * stride, weight * &own))
            });
            stencil = extended.collect();
            stride *= axis.len();
        }
        Some(stencil)
    }
}

/// Forms that are at least zero if `requirement` holds, and whose derivatives are all of one shape.
fn consequences(requirement: &Requirement) -> impl Iterator<Item = (Linear, Derivative)> {
    requirement.sides().filter_map(|form| {
        let (shape, _) = form.derivatives().next()?;
        let is_uniform = form
            .derivatives()
            .all(|(other, _)| other.orders == shape.orders);
        is_uniform.then_some((form, shape))
    })
}
