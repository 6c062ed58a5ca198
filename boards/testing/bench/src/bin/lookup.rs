//! A table of values on a regular grid, interpolated trilinearly.
//!
//! Flash holds the points per side, the domain's lower corner and the cells per unit of each
//! input, three numbers each. The values follow, with the last input running fastest.
#![no_std]
#![no_main]

use bench::{Contender, Vector};
use core::array::from_fn;

struct Table {
    side: usize,
    low: Vector,
    scale: Vector,
    values: &'static [Vector],
}

impl Contender for Table {
    fn values(&self, x: &Vector) -> Vector {
        let (mut first, mut fractions) = (0, [0.0; 3]);
        for (k, fraction) in fractions.iter_mut().enumerate() {
            let place = (x[k] - self.low[k]) * self.scale[k];
            let cell = (place as usize).min(self.side - 2);
            *fraction = place - cell as f32;
            first = first * self.side + cell;
        }
        let [across, along, up] = fractions;
        let near = self.on_face(first, along, up);
        let far = self.on_face(first + self.side * self.side, along, up);
        between(near, far, across)
    }
}

impl Table {
    #[inline(always)]
    fn on_face(&self, first: usize, along: f32, up: f32) -> Vector {
        let [a, b, .., c, d] = self.values[first..first + self.side + 2] else {
            panic!("a side has two points or more")
        };
        between(between(a, b, up), between(c, d, up), along)
    }
}

#[inline(always)]
fn between(start: Vector, end: Vector, fraction: f32) -> Vector {
    from_fn(|i| start[i] + (end[i] - start[i]) * fraction)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (&[sides, low, scale], values) =
        bench::numbers().as_chunks().0.split_first_chunk().unwrap();
    bench::run(&Table {
        side: sides[0] as usize,
        low,
        scale,
        values,
    })
}
