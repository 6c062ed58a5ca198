//! Drafts a commented spec from one data file or several, as `celm init` does.
//!
//! ```
//! use elm_host_trainer::{example, init};
//!
//! let draft = init::draft(&example::data(), &init::Request::new(["l1,l2,l3"], ["p1"]))?;
//! assert!(draft.text.contains("# \"increasing(p1, l1)\","));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod names;
mod request;
mod text;
mod trends;

pub use request::Request;

use crate::data::{Selection, Source, Summary, Table};
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::file::write_atomically;
use celm_data::Input;
use names::Choice;
use std::path::Path;

/// A spec to start from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// The spec, which trains as it stands.
    pub text: String,
    /// What was read.
    pub data: Summary,
}

/// Drafts a spec with the columns' ranges and units. The directions that the data supports are
/// suggested as comments: whether they are physics is for the user to say.
///
/// # Errors
/// If the data cannot be read, the columns are not given or not found, or `out` exists.
pub fn draft(source: &Source, request: &Request) -> Result<Draft> {
    if let Some(out) = request.out.as_ref().filter(|out| out.exists()) {
        let message = "this file exists; choose another name, or remove it first";
        return Err(Error::new(ErrorKind::Io, message).at(out.display()));
    }
    let files = source.files()?;
    let input = Input::open(&files[0], &request.format)?;
    let choice = input
        .columns(&request.format)
        .and_then(|found| Choice::new(request, found));
    let mut choice = choice.map_err(|error| error.at(&files[0]))?;
    let mut selection = Selection::default().format(&request.format);
    for column in choice.inputs.iter().chain(&choice.outputs) {
        selection = selection.column(&column.name, &column.header);
    }
    if let Some(group) = &choice.group {
        selection = selection.group(&group.name, &group.header);
    }
    let table = Table::select(source, input, &files[1..], &selection)?;
    for (column, unit) in choice
        .inputs
        .iter_mut()
        .chain(&mut choice.outputs)
        .zip(table.units())
    {
        column.unit = unit.map(str::to_owned).or(column.unit.take());
    }
    let mut sample = trends::Sample::default();
    let data = table.read(|block| {
        block.rows().for_each(|row| sample.offer(row));
        Ok(())
    })?;
    let ranges = data.ranges.iter().enumerate();
    let logs: Vec<_> = ranges
        .map(|(column, &range)| sample.is_logarithmic(column, range))
        .collect();
    let trends = sample.trends(choice.inputs.len(), &data.ranges);
    let path = |file| data_path(file, request.out.as_deref());
    let paths: Vec<_> = files.iter().map(path).collect();
    let text = text::spec(&paths, &choice, &data, &trends, &logs, &request.format);
    if let Some(out) = &request.out {
        write_atomically(out, text.as_bytes())?;
    }
    Ok(Draft { text, data })
}

/// The data's path as seen from the spec.
fn data_path(source: &Source, out: Option<&Path>) -> String {
    let Some(path) = source.path() else {
        return source.to_string();
    };
    let folder = out
        .and_then(Path::parent)
        .filter(|folder| !folder.as_os_str().is_empty());
    let from = |folder| {
        let (data, folder) = (
            std::path::absolute(path).ok()?,
            std::path::absolute(folder).ok()?,
        );
        Some(data.strip_prefix(folder).unwrap_or(&data).to_owned())
    };
    folder
        .and_then(from)
        .as_deref()
        .unwrap_or(path)
        .display()
        .to_string()
}
