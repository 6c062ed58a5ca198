//! The network as one would first write it in Rust: a loop over the neurons, and libm's `expf`.
//!
//! Flash holds the output biases, then each neuron's bias, weights and read-out.
#![no_std]
#![no_main]

use bench::{Contender, Vector};

const NEURONS: usize = 300;

struct Network {
    bias: Vector,
    neurons: &'static [[f32; 7]],
}

impl Network {
    #[inline(always)]
    fn run(&self, x: &Vector, mut visit: impl FnMut(f32, Vector, Vector)) -> Vector {
        let mut values = self.bias;
        for &[bias, w0, w1, w2, r0, r1, r2] in self.neurons {
            let z = bias + w0 * x[0] + w1 * x[1] + w2 * x[2];
            let sigmoid = 1.0 / (1.0 + libm::expf(-z));
            add_scaled(&mut values, sigmoid, [r0, r1, r2]);
            visit(sigmoid, [w0, w1, w2], [r0, r1, r2]);
        }
        values
    }
}

impl Contender for Network {
    fn values(&self, x: &Vector) -> Vector {
        self.run(x, |_, _, _| ())
    }

    fn with_jacobian(&self, x: &Vector) -> Option<(Vector, [Vector; 3])> {
        let mut jacobian = [[0.0; 3]; 3];
        let values = self.run(x, |sigmoid, weights, read_out| {
            let steepness = sigmoid * (1.0 - sigmoid);
            for (row, read_out) in jacobian.iter_mut().zip(read_out) {
                add_scaled(row, read_out * steepness, weights);
            }
        });
        Some((values, jacobian))
    }
}

#[inline(always)]
fn add_scaled(sums: &mut Vector, factor: f32, terms: Vector) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (&bias, neurons) = bench::numbers().split_first_chunk().unwrap();
    let neurons = &neurons.as_chunks().0[..NEURONS];
    bench::run(&Network { bias, neurons })
}
