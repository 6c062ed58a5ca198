//! Turns a workbook's sheet into text, to be read like any other table.

use super::error::data_error;
use super::source::Store;
use super::{DecimalMark, Format, Separator};
use calamine::{Data, Range, Reader, SheetVisible};
use celm_base::error::Result;
use celm_base::text::excerpt;
use std::io::Cursor;

/// The first bytes of `.xlsx` and `.ods` files, and of `.xls` files.
pub(super) const MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

pub(super) struct Sheet {
    pub name: String,
    /// A line for each row, from the first.
    pub text: Store,
    pub warning: Option<String>,
}

/// The first visible sheet that is not empty.
pub(super) fn sheet(bytes: &[u8], format: &Format) -> Result<Sheet> {
    let refuse = |cause: calamine::Error| {
        let cause = excerpt(&cause.to_string());
        data_error(format!(
            "this is an archive, or a workbook that is damaged or locked ({cause}); save the sheet as CSV"
        ))
    };
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(refuse)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    let mut filled =
        sheets
            .iter()
            .filter_map(|sheet| match workbook.worksheet_range(&sheet.name) {
                Ok(cells) if cells.is_empty() => None,
                cells => Some((excerpt(&sheet.name), cells)),
            });
    let (name, cells) = filled
        .next()
        .ok_or_else(|| data_error("the workbook is empty"))?;
    let text = Store::Memory(to_text(&cells.map_err(refuse)?, format).into_bytes().into());
    let warning = filled.next().map(|(next, _)| {
        format!("only the sheet `{name}` was read; to read another, such as `{next}`, move it to the front")
    });
    Ok(Sheet {
        name,
        text,
        warning,
    })
}

/// The cells keep their rows and columns, and are written as `format` will read them.
fn to_text(cells: &Range<Data>, format: &Format) -> String {
    let separator = match format.separator.unwrap_or(Separator::COMMA) {
        Separator::Character(mark) => char::from(mark),
        Separator::Spaces | Separator::Aligned => '\t',
    };
    let (top, left) = cells.start().unwrap_or_default();
    let mut text = "\n".repeat(top as usize);
    for row in cells.rows() {
        for cell in std::iter::repeat_n(&Data::Empty, left as usize).chain(row) {
            let cell = match cell {
                Data::Float(_) | Data::DateTime(_)
                    if format.decimal == Some(DecimalMark::Comma) =>
                {
                    cell.to_string().replace('.', ",")
                }
                _ => cell.to_string().replace(['\n', '\r'], " "),
            };
            // Quotes keep a space from being taken for the separator, but would hide a comment.
            let has_space = cell.contains(' ') && !cell.starts_with('#');
            if cell.is_empty() || has_space || cell.contains([separator, '"']) {
                text += &format!("\"{}\"", cell.replace('"', "\"\""));
            } else {
                text += &cell;
            }
            text.push(separator);
        }
        text.pop();
        text.push('\n');
    }
    text
}
