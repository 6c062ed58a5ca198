//! The table in C: the sum of `elm_embedded::table`, unrolled for one grid.
//!
//! Sums wrap modulo 2³² on the way, but the result fits, so every arrangement gives the same bits.

use super::axis::Axis;
use super::grid::Nodes;
use crate::Source;
use celm_base::c::{integers, list};

const TEMPLATE: &str = include_str!("template.h");

pub(super) fn source(Nodes { grid, words, .. }: &Nodes) -> Source {
    let (mut data, mut body) = (String::new(), Vec::new());
    let strides: Vec<_> = grid.strides.iter().map(|words| 2 * words).collect();
    // A step shares 32 bits with its fraction. Only a very long one must be counted in words.
    let unit = if strides[0] > u16::MAX.into() { 2 } else { 1 };
    for (k, (axis, &stride)) in grid.axes.iter().zip(&strides).enumerate() {
        if !axis.is_even() {
            let lines: Vec<_> = axis.lines().iter().map(|line| format!("{line}u")).collect();
            data += &array("uint32_t", &format!("celm_lines_{k}_"), &lines);
        }
        body.extend(locate(k, axis, stride));
        if strides.len() > 2 {
            body.push(format!(
                "at{k} = at{k} << 16 | {}u; CELM_KEEP_(at{k}); CELM_KEEP_(node);",
                stride / unit
            ));
        }
    }
    data += &array("uint16_t", "celm_nodes_", words);
    body.extend(match strides[..] {
        [stride] => on_a_line(stride, grid.outputs),
        [first, second] => on_a_triangle(first, second, grid.outputs),
        _ => on_a_simplex(strides.len(), unit, grid.outputs),
    });
    body.push("uint32_t half = 0x80000000ul; CELM_KEEP_(half);".into());
    body.extend((0..grid.outputs).map(|i| format!("y[{i}] = (int32_t)(sum{i} ^ half);")));

    let nodes: Vec<_> = grid
        .axes
        .iter()
        .map(|axis| (axis.cells + 1).to_string())
        .collect();
    Source {
        title: format!("a lookup table of {} nodes", nodes.join(" x ")),
        macros: vec![("CELM_TABLE_NODES", list(nodes))],
        code: TEMPLATE
            .replace("@data@", &data)
            .replace("@body@", &body.join("\n    ")),
    }
}

fn array(kind: &str, name: &str, numbers: &[impl ToString]) -> String {
    format!(
        "static const {kind} {name}[{}] CELM_FLASH_ = {};\n",
        numbers.len(),
        integers(numbers)
    )
}

/// Sets `at` to the position of input k, and moves `node` to its cell.
fn locate(k: usize, axis: &Axis, stride: usize) -> Vec<String> {
    let mut lines = vec![match axis.input.max_count {
        u16::MAX => format!("uint32_t at{k} = x[{k}];"),
        max => format!("uint32_t at{k} = x[{k}] < {max}u ? x[{k}] : {max}u;"),
    }];
    if axis.is_even() {
        lines.push(format!("at{k} *= {}u;", axis.slope(0)));
    } else {
        let (shift, mask) = (axis.shift, (1 << axis.shift) - 1);
        lines.extend((axis.stretch > 0).then(|| format!("at{k} <<= {};", axis.stretch)));
        lines.push(format!(
            "const uint32_t line{k} = CELM_U32_(celm_lines_{k}_ + (at{k} >> {shift}));"
        ));
        lines.push(format!(
            "at{k} = line{k} + (line{k} & {mask}u) * (at{k} - 1);"
        ));
    }
    lines.push(format!("node += (at{k} >> 16) * {stride}u;"));
    lines
}

/// The word of output i, `offset` bytes past `node`.
fn word(offset: impl std::fmt::Display, i: usize) -> String {
    format!("CELM_WORD_(node + {offset}, {i})")
}

fn on_a_line(stride: usize, outputs: usize) -> Vec<String> {
    let sum = |i| {
        let (low, high) = (word(0, i), word(stride, i));
        format!(
            "const uint32_t low{i} = {low};\n    const uint32_t sum{i} = (low{i} << 16) + at0 * ({high} - low{i});"
        )
    };
    ["at0 &= 0xffffu;".into()]
        .into_iter()
        .chain((0..outputs).map(sum))
        .collect()
}

fn on_a_triangle(first: usize, second: usize, outputs: usize) -> Vec<String> {
    let mut lines = vec![
        "at0 &= 0xffffu;".into(),
        "at1 &= 0xffffu;".into(),
        format!("uint32_t step = {first}u;"),
        format!("if (at0 < at1) {{ {} step = {second}u; }}", swap(0)),
    ];
    for i in 0..outputs {
        let (low, middle, high) = (word(0, i), word("step", i), word(first + second, i));
        lines.push(format!(
            "const uint32_t low{i} = {low}, middle{i} = {middle};"
        ));
        lines.push(format!("const uint32_t sum{i} = (low{i} << 16) + at0 * (middle{i} - low{i}) + at1 * ({high} - middle{i});"));
    }
    lines
}

/// Each `at` holds its fraction above its step, in `unit` bytes.
fn on_a_simplex(inputs: usize, unit: usize, outputs: usize) -> Vec<String> {
    let insertion_sort = (1..inputs).flat_map(|last| (0..last).rev());
    let order = |k: usize| format!("if (at{k} < at{}) {{ {} }}", k + 1, swap(k));
    let mut lines: Vec<_> = insertion_sort.map(order).collect();
    lines.push("uint32_t weight = 0x10000ul - (at0 >> 16);".into());
    lines.extend((0..outputs).map(|i| format!("uint32_t sum{i} = weight * {};", word(0, i))));
    for k in 0..inputs {
        lines.push(format!(
            "node += (at{k} & 0xffffu) * {unit}u; CELM_KEEP_(node);"
        ));
        lines.push(match k + 1 {
            next if next < inputs => format!("weight = (at{k} >> 16) - (at{next} >> 16);"),
            _ => format!("weight = at{k} >> 16;"),
        });
        lines.extend((0..outputs).map(|i| format!("sum{i} += weight * {};", word(0, i))));
    }
    lines
}

fn swap(k: usize) -> String {
    format!(
        "const uint32_t other = at{k}; at{k} = at{0}; at{0} = other;",
        k + 1
    )
}
