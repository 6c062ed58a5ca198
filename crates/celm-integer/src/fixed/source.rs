//! The format's part of the C header: portable code, and assembly for the shapes that have some.

use super::assembly::Assembly;
use super::weights::{Record, Weights};
use super::{Fixed, cortex_m0, cortex_m4, slope_words};
use crate::{Input, Output, Source};
use celm_base::c::{doubles, lines, list};
use elm_embedded::fixed::network::lift;
use elm_embedded::fixed::sigmoid::ROWS;

const PORTABLE: &str = include_str!("portable.h");

const COUNTS: &str = "const uint16_t x[CELM_INPUTS], int32_t y[CELM_OUTPUTS]";
const JACOBIAN: &str = "int32_t jacobian[CELM_OUTPUTS][CELM_INPUTS]";
/// The parameters of each function in assembly.
const SHARED: [&str; 4] = [
    "const uint16_t *x",
    "int32_t *y",
    "const uint32_t *words",
    "const uint32_t *rows",
];

/// The constants of `celm_counts`, on every processor but a Cortex-M0 with its tuned path.
pub fn data_bytes(weights: &Weights) -> usize {
    4 * (ROWS.len() + packed(weights).len())
}

/// The same with that path.
pub fn cortex_m0_data_bytes(weights: &Weights) -> usize {
    4 * (ROWS.len() + cortex_m0::words(weights).len())
}

pub fn source(fixed: &Fixed) -> Source {
    let (weights, inputs) = (&fixed.weights, &fixed.interface.inputs);
    let by_entry = |number: fn(&Output) -> f64| {
        let rows = fixed.jacobian.chunks(inputs.len());
        list(rows.map(|row| doubles(row.iter().map(number))))
    };
    let slopes = slope_words(&fixed.slopes, weights.pairs());
    let macros = vec![
        ("CELM_NEURONS", weights.neurons.len().to_string()),
        ("CELM_PROVED", u8::from(fixed.is_proved).to_string()),
        (
            "CELM_ARITHMETIC_ERROR_BOUNDS",
            doubles(fixed.arithmetic_errors.iter().copied()),
        ),
        ("CELM_JACOBIAN_SCALES", by_entry(|y| y.scale)),
        ("CELM_JACOBIAN_ERROR_BOUNDS", by_entry(|y| y.error_bound)),
        ("CELM_JACOBIAN_DATA_BYTES", (4 * slopes.len()).to_string()),
    ];
    let status = if fixed.is_proved {
        "It is proved to meet every constraint, higher derivatives included."
    } else {
        "IT IS NOT PROVED TO MEET EVERY CONSTRAINT. The amounts above allow for that."
    };
    let code = PORTABLE
        .replace("@status@", status)
        .replace("@lift@", &lifting(inputs))
        .replace("@slopes@", &words(&slopes))
        .replace("@rows@", &words(&ROWS))
        .replace("@cortex_m4_rows@", &words(&cortex_m4::rows()))
        .replace("@records@", &words(&packed(weights)))
        .replace("@tuned@", &(for_m0(weights) + &for_m4(weights)));
    Source {
        title: "a network in fixed point".into(),
        macros,
        code,
    }
}

fn for_m0(weights: &Weights) -> String {
    let (inputs, outputs) = (weights.inputs(), weights.lines.len());
    if !cortex_m0::suits(inputs, outputs) {
        return String::new();
    }
    let code = cortex_m0::values(inputs, outputs, 2 * weights.pairs());
    let (bytes, words) = (
        cortex_m0_data_bytes(weights),
        words(&cortex_m0::words(weights)),
    );
    format!(
        "#if defined(CELM_NAKED_) && (defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_8M_BASE__))\n\
         /* The Cortex-M0+ is faster with each weight in a word of its own. */\n\
         #undef CELM_DATA_BYTES\n\
         #define CELM_DATA_BYTES {bytes}\n\
         #define CELM_TUNED_VALUES_\n\
         static const uint32_t celm_words_[] = {words};\n\n\
         {}#endif\n\n",
        tuned("celm_counts", &code, "celm_words_, celm_rows_", false)
    )
}

fn for_m4(weights: &Weights) -> String {
    let (inputs, outputs) = (weights.inputs(), weights.lines.len());
    let Some(plan) = cortex_m4::Plan::new(inputs, outputs, 2 * weights.pairs()) else {
        return String::new();
    };
    let data = format!("celm_records_, celm_rows_ + {}", ROWS.len() / 2);
    let mut functions = tuned("celm_counts", &plan.values(), &data, false);
    if let Some(code) = plan.jacobian() {
        functions += "\n#define CELM_TUNED_JACOBIAN_\n";
        functions += &tuned("celm_counts_and_jacobian", &code, &data, true);
    }
    format!("#if defined(CELM_TUNED_M4_)\n#define CELM_TUNED_VALUES_\n{functions}#endif\n\n")
}

/// The public function `name`, which passes the arrays `data` to one in assembly.
fn tuned(name: &str, code: &Assembly, data: &str, with_jacobian: bool) -> String {
    let (mut parameters, mut public) = (SHARED.to_vec(), COUNTS.to_owned());
    let mut arguments = format!("celm_lift_(x, room), y, {data}");
    if with_jacobian {
        parameters.extend(["int32_t (*jacobian)[CELM_INPUTS]", "const uint32_t *slopes"]);
        public += &format!(",\n    {JACOBIAN}");
        arguments += ", jacobian, celm_slopes_";
    }
    let parameters = parameters.join(",\n    CELM_UNUSED_ ");
    format!(
        "CELM_NAKED_ void {name}_(\n    CELM_UNUSED_ {parameters})\n{{\n    {}\n}}\n\n\
         CELM_FUNCTION void {name}({public})\n{{\n    \
         uint16_t room[CELM_INPUTS];\n    {name}_({arguments});\n}}\n",
        code.statement()
    )
}

/// The body of `celm_lift_`.
fn lifting(inputs: &[Input]) -> String {
    if inputs.iter().all(|input| input.max_count == u16::MAX) {
        return "    (void)lifted;\n    return x;".into();
    }
    let line = |(k, input): (usize, &Input)| match (input.max_count, lift(input.max_count)) {
        (u16::MAX, _) => format!("    lifted[{k}] = x[{k}];\n"),
        (max, lift) => {
            format!(
                "    lifted[{k}] = (uint16_t)((x[{k}] < {max}u ? x[{k}] : {max}u) << {lift});\n"
            )
        }
    };
    inputs.iter().enumerate().map(line).collect::<String>() + "    return lifted;"
}

fn packed(weights: &Weights) -> Vec<u32> {
    weights.records().iter().flat_map(Record::words).collect()
}

fn words(words: &[u32]) -> String {
    let word = |word: &u32| format!("{word:#010x}");
    let line = |row: &[u32]| row.iter().map(word).collect::<Vec<_>>().join(", ");
    lines(words.chunks(8).map(line))
}
