//! What the header builds on the static network: the state of its memory, and its inverse.

use crate::Result;
use crate::predict::memory_of;
use celm_base::c::float;
use elm_embedded::ModelFile;
use elm_embedded::inverse::Inverse;
use elm_embedded::memory::Slot;

/// `celm_advance`, if the model has memory, and `celm_solve`. An unproved model has no directions.
pub(super) fn functions(file: &ModelFile<'_>, is_proved: bool) -> Result<String> {
    let memory = memory_of(file)?;
    let slots: Vec<Slot> = memory.slots().copied().collect();
    let (measured, gaps) = slots.split_at(memory.measured_inputs());

    let mut directions = String::new();
    for output in (0..file.outputs().count()).filter(|_| is_proved) {
        for input in 0..measured.len() {
            if let Some(inverse) = Inverse::new(file, output, input) {
                let sign = if inverse.is_increasing() { 1 } else { -1 };
                directions +=
                    &format!("output == {output} && input == {input} ? {sign} :\n           ");
            }
        }
    }
    let domain = measured.iter().enumerate().map(|(input, slot)| {
        let [low, high] = slot.domain.map(float);
        format!("if (k == {input} && k == input) {{ ends[0] = {low}; ends[1] = {high}; }}")
    });
    let (advance, state, evaluate) = match gaps {
        [] => (String::new(), "", "status = celm_values(point, y);"),
        _ => (
            include_str!("memory.h").replace("@chains@", &chains(measured, &slots)),
            "const celm_state *state, ",
            "celm_state copy = *state;\n        status = celm_advance(&copy, point, y, 0);",
        ),
    };
    let solve = include_str!("inverse.h")
        .replace("@directions@", &directions)
        .replace("@domain@", &domain.collect::<Vec<_>>().join("\n        "))
        .replace("@state@", state)
        .replace("@evaluate@", evaluate);
    Ok(advance + &solve)
}

/// The statements that move each input with memory, and find its moving gap.
fn chains(measured: &[Slot], slots: &[Slot]) -> String {
    let mut lines = Vec::new();
    for (k, head) in measured.iter().enumerate() {
        let gaps = slots.iter().enumerate().skip(measured.len());
        let gaps = gaps.filter(|(_, gap)| gap.owner == head.owner);
        let gaps: Vec<_> = gaps
            .map(|(place, gap)| (place, float(gap.ends[1])))
            .collect();
        let Some((first_gap, _)) = gaps.first() else {
            continue;
        };
        let ([low, high], [first, last]) = (head.domain.map(float), head.ends.map(float));
        let step = float(head.step);
        lines.extend([
            format!("    if (x[{k}] <= 0.0f || x[{k}] > 0.0f) {{"),
            format!("        clamped |= x[{k}] < {low} || x[{k}] > {high};"),
            format!("        inputs[{k}] = celm_move_(state, {k}, x[{k}], {step}, {first}, {last}, &rest);"),
        ]);
        let take_up = |(place, width): &(usize, String)| {
            format!("        celm_take_up_(&now[{place}], {width}, &rest);")
        };
        lines.extend(gaps.iter().map(take_up));
        let room = |(place, width): &(usize, String)| {
            format!(
                "celm_has_room_(now[{place}], {width}, now[{first_gap}]) ? {place} :\n                    "
            )
        };
        let moving: String = gaps.iter().map(room).collect();
        lines.extend([
            format!("        moving[{k}] = {moving}0;"),
            "    }".to_owned(),
        ]);
    }
    lines.join("\n")
}
