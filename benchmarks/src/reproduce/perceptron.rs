//! The paper's non-linear baseline: a perceptron that rises along one input by its weights' signs.
//!
//! y = offset + Σⱼ outⱼ·tanh(inⱼ·x + biasⱼ), with each outⱼ and each weight on that input at least
//! zero. Adam trains all the weights, and each step is projected back onto those signs.

use rand::Rng;
use rand::seq::SliceRandom;

const INPUTS: usize = 3;
/// Three such networks, one for each output, have the 300 neurons of the ELM.
const NEURONS: usize = 100;
const BIAS: usize = INPUTS;
const OUT: usize = INPUTS + 1;
const EPOCHS: usize = 300;
const BATCH: usize = 25;
/// The first step size. It falls to zero along a straight line.
const RATE: f64 = 0.03;
/// How slowly Adam forgets the gradient, and its square.
const MEMORY: [f64; 2] = [0.9, 0.99];

/// Inputs within about ±1, and a target of about unit spread.
pub type Example = ([f64; INPUTS], f64);

/// For each neuron its input weights, its bias and its output weight; then the offset.
pub struct Perceptron(Vec<f64>);

impl Perceptron {
    pub fn train(mut examples: Vec<Example>, rising: usize, rng: &mut impl Rng) -> Self {
        let count = NEURONS * (OUT + 1) + 1;
        let start = |place: usize| match place % (OUT + 1) {
            OUT => rng.random_range(0.0..2.0 / NEURONS as f64),
            input if input == rising => rng.random_range(0.0..2.0),
            _ => rng.random_range(-2.0..2.0),
        };
        let mut network = Self((0..count).map(start).collect());
        let (mut moments, mut step) = (vec![[0.0; 2]; count], 0);
        for epoch in 0..EPOCHS {
            examples.shuffle(rng);
            let rate = RATE * (1.0 - epoch as f64 / EPOCHS as f64);
            for batch in examples.chunks(BATCH) {
                step += 1;
                let filled = MEMORY.map(|memory| 1.0 - memory.powi(step));
                let gradient = network.gradient(batch);
                for ((weight, [first, second]), slope) in
                    network.0.iter_mut().zip(&mut moments).zip(gradient)
                {
                    *first += (1.0 - MEMORY[0]) * (slope - *first);
                    *second += (1.0 - MEMORY[1]) * (slope * slope - *second);
                    *weight -= rate * (*first / filled[0]) / ((*second / filled[1]).sqrt() + 1e-8);
                }
                for neuron in network.0.chunks_exact_mut(OUT + 1) {
                    neuron[rising] = neuron[rising].max(0.0);
                    neuron[OUT] = neuron[OUT].max(0.0);
                }
            }
        }
        network
    }

    pub fn value(&self, x: &[f64; INPUTS]) -> f64 {
        self.forward(x, &mut [0.0; NEURONS])
    }

    fn forward(&self, x: &[f64; INPUTS], activities: &mut [f64; NEURONS]) -> f64 {
        let mut sum = self.0[self.0.len() - 1];
        for (neuron, activity) in self.0.chunks_exact(OUT + 1).zip(activities) {
            let z = neuron[BIAS] + neuron[0] * x[0] + neuron[1] * x[1] + neuron[2] * x[2];
            // This is tanh, and quicker than the library's.
            *activity = 1.0 - 2.0 / (1.0 + (2.0 * z).exp());
            sum += neuron[OUT] * *activity;
        }
        sum
    }

    /// Of half the summed squared error.
    fn gradient(&self, batch: &[Example]) -> Vec<f64> {
        let (mut gradient, mut activities) = (vec![0.0; self.0.len()], [0.0; NEURONS]);
        for (x, target) in batch {
            let error = self.forward(x, &mut activities) - target;
            gradient[self.0.len() - 1] += error;
            let neurons = gradient
                .chunks_exact_mut(OUT + 1)
                .zip(self.0.chunks_exact(OUT + 1));
            for ((slopes, neuron), activity) in neurons.zip(&activities) {
                let inner = error * neuron[OUT] * (1.0 - activity * activity);
                slopes[0] += inner * x[0];
                slopes[1] += inner * x[1];
                slopes[2] += inner * x[2];
                slopes[BIAS] += inner;
                slopes[OUT] += error * activity;
            }
        }
        gradient
    }
}

#[test]
fn it_learns_a_free_input_and_never_falls_along_the_rising_one() {
    use rand::SeedableRng;
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let points: Vec<[f64; 3]> = (0..200)
        .map(|_| [(); 3].map(|()| rng.random_range(-1.0..1.0)))
        .collect();
    let truth = |x: &[f64; 3]| x[0] + (2.0 * x[1]).cos();
    let network = Perceptron::train(points.iter().map(|x| (*x, truth(x))).collect(), 0, &mut rng);
    assert!(
        crate::summary::root_mean_square(points.iter().map(|x| network.value(x) - truth(x))) < 0.05
    );

    let falling = Perceptron::train(
        points.iter().map(|x| (*x, x[1] - x[0])).collect(),
        0,
        &mut rng,
    );
    assert!(
        points
            .iter()
            .all(|x| falling.value(&[x[0] + 0.1, x[1], x[2]]) >= falling.value(x) - 1e-12)
    );
}
