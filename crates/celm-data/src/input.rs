//! An open source, before any column is selected.

use super::chunks::{Chunk, Chunks, shorten_erased_tail};
use super::layout::Layout;
use super::number::is_measurement;
use super::readings::{Header, TRIAL_ROWS};
use super::source::{Opened, Store};
use super::workbook::{self, Sheet};
use super::{DecimalMark, Format, MAX_LINE_BYTES, Selection, Source, header, pairs, text};
use celm_base::error::{Error, Result};
use encoding_rs::Encoding;
use sha2::Sha256;
use std::io::Read;

/// The text in which the header is sought. It holds a line that is past the limit.
const HEAD_BYTES: u64 = MAX_LINE_BYTES as u64 + (256 << 10);

/// An open source, whose columns can be listed before a [`Table`](crate::Table) selects some.
pub struct Input {
    pub(super) source: Source,
    pub(super) opened: Opened,
    encoding: Option<&'static Encoding>,
    /// If the source is a workbook, the sheet that gives the text.
    pub(super) sheet: Option<Sheet>,
    /// The names in a text of `name:value` lines.
    pairs: Option<Vec<String>>,
    /// The start of the text. Rows in memory have none.
    pub(super) head: Vec<u8>,
}

impl Input {
    /// # Errors
    /// If the source cannot be read, or is not text.
    pub fn open(source: &Source, format: &Format) -> Result<Self> {
        format.check()?;
        Self::of(source, source.open()?, format)
    }

    pub(super) fn of(source: &Source, opened: Opened, format: &Format) -> Result<Self> {
        let (mut encoding, mut head) = (None, Vec::new());
        let mut sheet = None;
        if let Opened::Bytes(store) = &opened {
            let failed = |cause| source.read_error(&cause);
            let mut start = Vec::new();
            let mut bytes = store.reader().take(8);
            bytes.read_to_end(&mut start).map_err(failed)?;
            let at_source = |error: Error| error.at(source);
            if workbook::MAGIC.iter().any(|magic| start.starts_with(magic)) {
                bytes.into_inner().read_to_end(&mut start).map_err(failed)?;
                sheet = Some(workbook::sheet(&start, format).map_err(at_source)?);
            } else {
                encoding = text::encoding_of(&start, format).map_err(at_source)?;
            }
            let store = sheet.as_ref().map_or(store, |sheet| &sheet.text);
            let mut text = text::reader(store.reader(), encoding, None).take(HEAD_BYTES);
            text.read_to_end(&mut head).map_err(failed)?;
        }
        // With no line before it, a run of zeros is no tail.
        if memchr::memchr2(b'\n', b'\r', &head).is_some() {
            shorten_erased_tail(&mut head);
        }
        let pairs = pairs::names(&head).filter(|_| format.header_line.is_none());
        if let Some(names) = &pairs {
            head = pairs::to_table(&head, names);
        }
        Ok(Self {
            pairs,
            sheet,
            source: source.clone(),
            opened,
            encoding,
            head,
        })
    }

    /// The names in the likeliest header, each with whether its column holds numbers.
    /// Without a header, they are positions.
    ///
    /// # Errors
    /// If there is no line that could be a header or a row.
    pub fn columns(&self, format: &Format) -> Result<Vec<(String, bool)>> {
        let header = self.header(&Selection::default().format(format))?;
        let rows: Vec<_> = header.rows_below(&self.head).take(TRIAL_ROWS).collect();
        let columns = header.names.iter().enumerate().filter_map(|(index, name)| {
            let cells = rows.iter().filter_map(|row| row.cells.get(index));
            let filled = cells.filter(|cell| !cell.trim().is_empty());
            let numbers = filled.clone().filter(|cell| is_measurement(cell)).count();
            // A slow channel leaves most rows empty, but so do notes beside a table with no header.
            let is_channel = header.line.is_some() && numbers > 1 && 2 * numbers > filled.count();
            let numeric =
                is_channel || 2 * numbers > rows.len() || matches!(self.opened, Opened::Numbers(_));
            match name.trim() {
                "" if header.line.is_some() => None,
                "" => Some((format!("#{}", index + 1), numeric)),
                name => Some((name.to_owned(), numeric)),
            }
        });
        Ok(columns.collect())
    }

    pub(super) fn header(&self, selection: &Selection) -> Result<Header> {
        match (&self.opened, &self.pairs) {
            (Opened::Numbers(numbers), _) => Ok(Header::given(numbers.headers.clone(), Some(1))),
            (_, Some(names)) => Ok(Header::given(names.clone(), None)),
            _ => header::find(&self.head, selection),
        }
    }

    /// The text from the first row on.
    pub(super) fn chunks<'a>(
        &'a self,
        mut store: &'a Store,
        layout: &Layout,
        mut hash: Option<&'a mut Sha256>,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<'a>> {
        let failed = |cause| self.source.read_error(&cause);
        if let Some(sheet) = &self.sheet {
            if let Some(hash) = hash.take() {
                std::io::copy(&mut store.reader(), hash).map_err(failed)?;
            }
            store = &sheet.text;
        }
        self.chunks_of(store.reader(), layout, hash)
    }

    /// Likewise, from `bytes` that start as the source does.
    pub(super) fn chunks_of<'a, R: Read + Send>(
        &'a self,
        bytes: R,
        layout: &Layout,
        hash: Option<&'a mut Sha256>,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<'a, R>> {
        let failed = |cause| self.source.read_error(&cause);
        let reader = text::reader(bytes, self.encoding, hash);
        let chunks = Chunks::new(reader, layout.offset, layout.separator).map_err(failed)?;
        Ok(chunks.map(move |chunk| {
            let mut chunk = chunk.map_err(failed)?;
            if let Some(names) = &self.pairs {
                chunk.text = pairs::to_table(&chunk.text, names);
            }
            Ok(chunk)
        }))
    }

    /// The form of the source, in words.
    pub(super) fn describe(&self, layout: &Layout) -> String {
        let encoding = match (&self.opened, self.encoding) {
            (Opened::Numbers(_), _) => return "numbers".to_owned(),
            (_, Some(encoding)) => encoding.name(),
            _ if std::str::from_utf8(&self.head[..layout.offset]).is_ok() => "UTF-8",
            _ => "Latin-1",
        };
        let separator = layout.separator.in_words();
        let mark = match layout.spelling.mark {
            DecimalMark::Point => "point",
            DecimalMark::Comma => "comma",
        };
        let header = match layout.header.line {
            Some(line) => format!("header on line {line}"),
            None => "no header".to_owned(),
        };
        let units = match (layout.units_line, layout.first_line - 1) {
            (Some(first), last) if last > first => format!(", units on lines {first}-{last}"),
            (Some(line), _) => format!(", units on line {line}"),
            (None, _) => String::new(),
        };
        let form = match (&self.pairs, &self.sheet) {
            (Some(_), _) => format!("{encoding}, `name:value` lines, decimal {mark}"),
            (_, Some(sheet)) => format!("sheet `{}`, {header}{units}", sheet.name),
            _ => format!("{encoding}, separated by {separator}, decimal {mark}, {header}{units}"),
        };
        let switches = layout.columns.iter().filter_map(|column| {
            let ([off, on], name) = (column.switch?, &column.name);
            Some(format!("; in `{name}`, {on} is 1 and {off} is 0"))
        });
        form + &switches.collect::<String>()
    }
}
