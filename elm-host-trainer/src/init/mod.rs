//! Drafts a commented spec from a data file, as `celm init` does.
//!
//! ```
//! use elm_host_trainer::{example, init};
//!
//! let draft = init::draft(&example::data(), &init::Request::new(["l1,l2,l3"], ["p1"]))?;
//! assert!(draft.text.contains("# \"increasing(p1, l1)\","));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod names;
mod text;
mod trends;

use crate::data::{Format, Selection, Source, Summary, Table};
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::file::write_atomically;
use celm_data::survey;
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use names::Choice;
use std::path::{Path, PathBuf};

/// What to draft a spec for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Headers, or lists of them joined by commas. `name=header` chooses a short name, and a
    /// header's unit may be left out.
    pub inputs: Vec<String>,
    /// Like `inputs`.
    pub outputs: Vec<String>,
    /// The header of a column that labels runs or trials.
    pub group: Option<String>,
    /// What the file leaves ambiguous. The spec repeats it.
    pub format: Format,
    /// A new file to write the spec to. Without one, the spec is meant for the current folder.
    pub out: Option<PathBuf>,
}

impl Request {
    /// A request for these inputs and outputs.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<String>>,
        outputs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            outputs: outputs.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }
}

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
    let mut choice = Choice::default();
    let table = Table::open_with(source, &request.format, |head| {
        choice = Choice::new(request, survey(head, &request.format)?)?;
        for (count, limit, what) in [
            (choice.inputs.len(), MAX_INPUTS, "inputs"),
            (choice.outputs.len(), MAX_OUTPUTS, "outputs"),
        ] {
            if count > limit {
                return Err(Error::new(
                    ErrorKind::Spec,
                    format!("there are {count} {what}; the limit is {limit} {what}"),
                ));
            }
        }
        let columns = choice.inputs.iter().chain(&choice.outputs);
        let all = columns.fold(Selection::default(), |all, each| {
            all.column(&each.name, &each.header)
        });
        let all = choice
            .group
            .iter()
            .fold(all, |all, group| all.group(&group.name, &group.header));
        Ok(all.format(&request.format))
    })?;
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
    let trends = sample.trends(choice.inputs.len(), &data.ranges);
    let path = data_path(source, request.out.as_deref());
    let text = text::spec(&path, &choice, &data, &trends, &request.format);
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
