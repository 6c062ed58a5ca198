//! The top level of a spec.

use super::keys::Section;
use super::{
    MAX_CONSTRAINTS, MAX_INPUTS, MAX_OUTPUTS, Spec, accept, columns, memory, rows, sections,
};
use crate::data::Source;
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::toml::{Document, Item};
use celm_proof::constraint::Constraint;
use celm_proof::model::{Column, parse_constraint, push_gap};
use std::path::Path;

pub(super) fn spec(document: &Document<'_>, folder: &Path, sha256: String) -> Result<Spec> {
    let value = document.parse()?;
    let root = Item {
        document,
        key: "",
        key_span: 0..0,
        value: &value,
        span: 0..0,
    };
    let top = Section::new(Some(&root))?;
    let [model, paper, proof, csv] =
        ["model", "paper", "proof", "csv"].map(|key| Section::new(top.get(key)));
    let (model, paper, proof, csv) = (model?, paper?, proof?, csv?);
    let required = |key: &str| {
        let message = format!(
            "`{key}` is missing\nhelp: add `{key} = [\"NAME\"]` at the top of the file, or start from `celm init`"
        );
        top.get(key)
            .ok_or_else(|| Error::new(ErrorKind::Spec, message).at(document.name))
    };
    let inputs = columns::names(required("inputs")?, MAX_INPUTS, &[])?;
    let outputs = columns::names(required("outputs")?, MAX_OUTPUTS, &inputs)?;
    let group = top.get("group").map(columns::name).transpose()?;
    let measured = [&inputs[..], &outputs].concat();
    let weight = top
        .get("weight")
        .map(|item| columns::weight(item, &measured, group.as_ref()));
    let weight = weight.transpose()?;
    let run = top.get("run").map(columns::name).transpose()?;
    let rows = rows::rules(top.get("rows"))?;
    let mut named = measured.clone();
    let others = group.iter().chain(&run).chain(&weight).map(String::as_str);
    for name in others.chain(rows.columns()) {
        if !named.iter().any(|known| known == name) {
            named.push(name.to_owned());
        }
    }
    let domain = columns::domain(top.get("domain"), &inputs, &outputs)?;
    let source = |key| top.get(key).map(|item| data(item, folder)).transpose();
    let log_scaled = columns::log_scaled(top.get("scale"), &measured, &domain)?;
    let proof = sections::proof(&proof)?;
    let memory = memory::plays(top.get("memory"), &inputs, &log_scaled)?;
    let [measured_inputs, output_columns] = [&inputs, &outputs].map(|names| {
        let column = |name: &String| Column::new(name, "", "").with_log(log_scaled.contains(name));
        names.iter().map(column).collect::<Vec<_>>()
    });
    // The gaps are not known yet, but one for each input shows what memory cannot allow.
    let mut with_gaps = measured_inputs.clone();
    for input in (0..inputs.len()).filter(|&input| memory.contains_key(&inputs[input])) {
        push_gap(&mut with_gaps, input);
    }
    let parse = |text: &str| {
        parse_constraint(text, &with_gaps, &output_columns)?;
        let constraint = parse_constraint(text, &measured_inputs, &output_columns)?;
        if constraint.is_exact_equality() && !proof.auto_tolerance && proof.tolerance <= 0.0 {
            let message = "`=` leaves no room for the device's rounding\nhelp: add a width, as in `y = 0 within 0.01`, or set `tolerance = \"auto\"` under [proof]";
            return Err(Error::new(ErrorKind::Constraint, message));
        }
        Ok(constraint)
    };
    let spec = Spec {
        data: source("data")?,
        test: source("test")?,
        constraints: constraints(top.get("constraints"), parse)?,
        columns: columns::headers(top.get("columns"), &named)?,
        units: columns::units(top.get("units"), &measured)?,
        log_scaled,
        memory,
        accept: accept::limits(top.get("accept"), &outputs)?,
        model: sections::model(&model)?,
        paper: sections::paper(&paper)?,
        proof,
        csv: sections::csv(&csv)?,
        inputs,
        outputs,
        group,
        run,
        rows,
        weight,
        domain,
        sha256,
        name: document.name.to_owned(),
    };
    sections::refuse_contradictions(&spec, &model, &paper)?;
    Ok(spec)
}

fn data(item: &Item<'_>, folder: &Path) -> Result<Source> {
    let items = rows::one_or_more(item);
    if items.is_empty() {
        return Err(item.expected("the name of a file, or a list of at least one"));
    }
    let files: Result<Vec<_>> = items.iter().map(|item| file(item, folder)).collect();
    Ok(Source::several(files?))
}

fn file(item: &Item<'_>, folder: &Path) -> Result<Source> {
    match item.text()? {
        "" => Err(item.expected("the name of a file")),
        // In "logs\test.csv", TOML reads a tab.
        path if path.contains(char::is_control) => {
            Err(item.expected("a path with `/`, or in single quotes"))
        }
        "-" => Ok(Source::file("-")),
        path => Ok(Source::matching(folder, path)),
    }
}

fn constraints(
    list: Option<&Item<'_>>,
    parse: impl Fn(&str) -> Result<Constraint>,
) -> Result<Vec<Constraint>> {
    let Some(list) = list else {
        return Ok(Vec::new());
    };
    let items = list.elements("a list of texts, such as [\"d(y, x) >= 0\"]")?;
    if let Some(extra) = items.get(MAX_CONSTRAINTS) {
        let count = items.len();
        return Err(extra.error(format!(
            "there are {count} constraints; the limit is {MAX_CONSTRAINTS} constraints"
        )));
    }
    let parse = |item: &Item<'_>| {
        parse(item.text()?).map_err(|error| error.at(item.document.place(&item.span)))
    };
    items.iter().map(parse).collect()
}
