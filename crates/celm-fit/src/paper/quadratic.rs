//! Polynomials of second order on the cube |ξₖ| ≤ 1, and their least values.

use celm_proof::interval::Interval;

/// How many inputs are tried at both ends. Further ones are bounded term by term.
const MAX_FORKS: usize = 4;

/// constant + Σₖ slopesₖ·ξₖ + Σₖₗ bendsₖₗ·ξₖ·ξₗ. Each interval holds the exact coefficient.
#[derive(Clone, Debug)]
pub(super) struct Quadratic {
    pub constant: Interval,
    pub slopes: Vec<Interval>,
    /// Half the Hessian, row by row. It is symmetric.
    pub bends: Vec<Interval>,
}

/// A lower bound, and a point of the cube where the polynomial is near it.
pub(super) struct LowerBound {
    pub value: f64,
    pub at: Vec<f64>,
}

impl LowerBound {
    pub fn lower(self, other: Self) -> Self {
        if self.value <= other.value {
            self
        } else {
            other
        }
    }
}

impl Quadratic {
    /// `terms` are the constant, then the slopes. The polynomial stands for one within `error`.
    pub fn affine(terms: &[f64], error: f64) -> Self {
        let slopes: Vec<_> = terms[1..].iter().map(|&x| Interval::point(x)).collect();
        Self {
            constant: Interval::point(terms[0]).widened(error),
            bends: vec![Interval::ZERO; slopes.len() * slopes.len()],
            slopes,
        }
    }

    /// self + factor·other.
    pub fn plus(&self, factor: f64, other: &Self) -> Self {
        let add = |(&a, &b): (&Interval, &Interval)| a + Interval::point(factor) * b;
        Self {
            constant: add((&self.constant, &other.constant)),
            slopes: self.slopes.iter().zip(&other.slopes).map(add).collect(),
            bends: self.bends.iter().zip(&other.bends).map(add).collect(),
        }
    }

    /// Encloses the polynomial on the cube.
    pub fn range(&self) -> Interval {
        let zero = Self::affine(&vec![0.0; self.slopes.len() + 1], 0.0);
        Interval::new(
            self.lower_bound().value,
            -zero.plus(-1.0, self).lower_bound().value,
        )
    }

    /// The least value on the cube. It is exact unless a minimum lies inside along several inputs.
    pub fn lower_bound(&self) -> LowerBound {
        let inputs = self.slopes.len();
        self.clone()
            .lower_bound_along((0..inputs).collect(), vec![0.0; inputs], MAX_FORKS)
    }

    fn bend(&self, k: usize, l: usize) -> Interval {
        self.bends[k * self.slopes.len() + l]
    }

    /// The inputs that are not `free` have been replaced by their values in `at`.
    fn lower_bound_along(
        mut self,
        mut free: Vec<usize>,
        mut at: Vec<f64>,
        forks: usize,
    ) -> LowerBound {
        // Where the slope along an input keeps its sign, the minimum lies at one end.
        while let Some((k, end)) = free
            .iter()
            .find_map(|&k| Some((k, self.low_end(k, &free)?)))
        {
            self.fix(k, end, &mut free, &mut at);
        }
        // Where the polynomial is concave along an input, it lies at either end.
        let concave = free.iter().find(|&&k| self.bend(k, k).high <= 0.0);
        if let Some(&k) = concave.filter(|_| forks > 0) {
            let [below, above] = [-1.0, 1.0].map(|end| {
                let (mut face, mut free, mut at) = (self.clone(), free.clone(), at.clone());
                face.fix(k, end, &mut free, &mut at);
                face.lower_bound_along(free, at, forks - 1)
            });
            return below.lower(above);
        }
        let mut sum = self.constant;
        for &k in &free {
            // 2·ξₖ·ξₗ is at most ξₖ² + ξₗ² in size, which leaves a parabola along each input.
            let others = free.iter().filter(|&&l| l != k);
            let bend = self.bend(k, k) - others.map(|&l| self.bend(k, l).abs()).sum();
            let (least, place) = lowest_of_parabola(self.slopes[k].magnitude(), bend.low);
            sum = sum + least;
            at[k] = -place.copysign(self.slopes[k].middle());
        }
        LowerBound { value: sum.low, at }
    }

    fn low_end(&self, k: usize, free: &[usize]) -> Option<f64> {
        let sway: Interval = free.iter().map(|&l| self.bend(k, l).abs()).sum();
        let slope = self.slopes[k].widened((sway + sway).high);
        if slope.low >= 0.0 {
            Some(-1.0)
        } else {
            (slope.high <= 0.0).then_some(1.0)
        }
    }

    /// Puts `end`, which is ±1, in the place of input `k`.
    fn fix(&mut self, k: usize, end: f64, free: &mut Vec<usize>, at: &mut [f64]) {
        free.retain(|&l| l != k);
        at[k] = end;
        self.constant = self.constant + Interval::point(end) * self.slopes[k] + self.bend(k, k);
        for &l in free.iter() {
            self.slopes[l] = self.slopes[l] + Interval::point(2.0 * end) * self.bend(k, l);
        }
    }
}

/// Bounds bend·t² − slope·t from below for t from 0 to 1, and says where it is least.
fn lowest_of_parabola(slope: f64, bend: f64) -> (Interval, f64) {
    let (pull, push) = (Interval::point(slope), Interval::point(bend));
    if slope >= 2.0 * bend {
        return (push - pull, 1.0);
    }
    // The vertex is at t = slope / (2·bend), where the value is −slope·t / 2.
    let place = slope / (2.0 * bend);
    (
        -(pull * Interval::point(place.next_up()) * Interval::point(0.5)),
        place,
    )
}
