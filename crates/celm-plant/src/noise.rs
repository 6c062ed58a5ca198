//! Seeded Gaussian noise that has the same bits on the host and on the emulated board.

#[derive(Clone, Debug)]
pub(crate) struct Noise(u64);

impl Noise {
    pub(crate) fn new(seed: u32) -> Self {
        Self(seed.into())
    }

    /// Marsaglia's polar method. Its second value is dropped, which keeps the state small.
    pub(crate) fn gaussian(&mut self) -> f32 {
        loop {
            let (x, y) = (self.uniform(), self.uniform());
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * libm::sqrtf(-2.0 * libm::logf(square) / square);
            }
        }
    }

    /// From −1 to 1: the top bits of Knuth's 64-bit congruential generator.
    pub(crate) fn uniform(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 32) as i32) as f32 / -(i32::MIN as f32)
    }
}
