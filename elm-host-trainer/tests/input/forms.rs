//! The example's data, saved again in the ways that loggers and spreadsheets save it.

use elm_host_trainer::example::DATA;

pub struct Form {
    pub name: &'static str,
    pub bytes: Vec<u8>,
}

/// Rewrites the cells of each line. The header is line 0.
fn cells(separator: &str, change: impl Fn(usize, Vec<String>) -> Vec<String>) -> String {
    let line = |(index, line): (usize, &str)| {
        change(index, line.split(',').map(String::from).collect()).join(separator) + "\n"
    };
    DATA.lines().enumerate().map(line).collect()
}

fn each_cell(separator: &str, change: impl Fn(&str) -> String) -> String {
    cells(separator, |_, row| {
        row.iter().map(|cell| change(cell)).collect()
    })
}

/// Adds a cell to the start or the end of each line.
fn with_column(at_start: bool, header: &str, cell: impl Fn(usize) -> String) -> String {
    cells(",", |index, mut row| {
        row.insert(
            if at_start { 0 } else { row.len() },
            if index == 0 {
                header.into()
            } else {
                cell(index)
            },
        );
        row
    })
}

/// Puts `extra` before the line with this index.
pub fn insert(text: &str, index: usize, extra: &str) -> String {
    let at: usize = text.split_inclusive('\n').take(index).map(str::len).sum();
    [&text[..at], extra, &text[at..]].concat()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// Each has exactly the example's rows, and needs no setting.
pub fn all() -> Vec<Form> {
    let header = "trial,l1,l2,l3,p1,p2,p3\n";
    let units = "-,m,m,m,mbar,mbar,mbar\n";
    let german = each_cell(";", |cell| cell.replace('.', ","));
    let aligned = each_cell("", |cell| format!("{cell:>9}"));
    let instrument = "Logger 7, firmware 2.1\nStarted: 2024-03-01 08:00:00\n5\" bellows\n\n";
    let logged = format!("{instrument}{}", insert(DATA, 1, units));
    let restart = format!("{}{header}{units}", instrument.replace("08:00", "09:30"));
    let warm = with_column(false, "T °C", |_| "21.5".into());
    let texts = [
        (
            "reversed columns",
            cells(",", |_, row| row.into_iter().rev().collect()),
        ),
        (
            "trailing blanks",
            each_cell(",", |cell| format!("{cell}  ")),
        ),
        ("space after comma", each_cell(", ", str::to_owned)),
        ("semicolons", DATA.replace(',', ";")),
        ("decimal commas", german.clone()),
        (
            "quoted decimal commas",
            each_cell(",", |cell| format!("\"{}\"", cell.replace('.', ","))),
        ),
        ("tabs", DATA.replace(',', "\t")),
        ("tabs and decimal commas", german.replace(';', "\t")),
        ("single spaces", DATA.replace(',', " ")),
        ("aligned spaces", aligned.clone()),
        (
            "aligned, with a rule",
            insert(&aligned, 1, "  -------  -------\n"),
        ),
        (
            "aligned, with spaces in a name",
            aligned
                .lines()
                .enumerate()
                .map(|(index, line)| {
                    format!("{line} {}\n", if index == 0 { " Room temp" } else { "21" })
                })
                .collect(),
        ),
        (
            "markdown",
            insert(
                &each_cell(" | ", str::to_owned)
                    .lines()
                    .map(|line| format!("| {line} |\n"))
                    .collect::<String>(),
                1,
                "|---|---|\n",
            ),
        ),
        ("byte-order mark", format!("\u{feff}{DATA}")),
        ("CRLF", DATA.replace('\n', "\r\n")),
        ("CR", DATA.replace('\n', "\r")),
        ("CR CRLF", DATA.replace('\n', "\r\r\n")),
        ("no last line end", DATA.trim_end().into()),
        ("end-of-file mark", format!("{DATA}\x1a")),
        ("all quoted", each_cell(",", |cell| format!("\"{cell}\""))),
        (
            "quoted after a space",
            each_cell(", ", |cell| format!("\"{cell}\"")),
        ),
        ("upper case", DATA.to_uppercase()),
        (
            "exponents",
            each_cell(",", |cell| {
                cell.parse::<f64>()
                    .map_or(cell.into(), |value| format!("{value:+E}"))
            }),
        ),
        (
            "units in cells",
            cells(",", |index, mut row| {
                row[4] += if index == 0 { "" } else { " mbar" };
                row
            }),
        ),
        ("instrument lines and units", logged.clone()),
        (
            "units with digits",
            insert(DATA, 1, "1,1/min,m2,m^3,[10 Pa],(kg/m3),%\n"),
        ),
        ("restart", insert(&logged, 300, &restart)),
        (
            "joined files",
            format!(
                "\u{feff}{}",
                insert(DATA, 300, &format!("\u{feff}{header}"))
            ),
        ),
        (
            "channel list above",
            format!("Channels,trial,p1,p2,p3,l1,l2,l3\nRate,100\n{DATA}"),
        ),
        (
            "comments",
            insert(
                &format!("# trial, p1, p2, p3, l1, l2, l3 follow\n{DATA}"),
                50,
                "# it's \"warm\n#1,0.2,0.2,0.2,0,0,0\n",
            ),
        ),
        (
            "comment after a row",
            DATA.replace("600\n", "600 # checked\n"),
        ),
        (
            "header as a comment",
            format!("# {}", DATA.replace(',', " ")),
        ),
        (
            "empty rows",
            insert(DATA, 9, "\n   \n,,,,,,\n") + ",,,,,,\n\n",
        ),
        ("separator hint", format!("sep=;\n{german}")),
        ("trailing separators", DATA.replace('\n', ",\n")),
        (
            "trailing separators on rows",
            with_column(false, "?", |_| String::new()).replace(",?", ""),
        ),
        (
            "unnamed index",
            with_column(true, "", |index| index.to_string()),
        ),
        (
            "index called #",
            with_column(true, "#", |index| index.to_string()),
        ),
        (
            "row names from R",
            with_column(true, "?", |index| format!("\"{index}\""))
                .replace("?,", "")
                .replace(',', " "),
        ),
        (
            "timestamps",
            with_column(true, "time", |index| {
                format!("2024-03-01 08:{:02}:{:02}", index / 60, index % 60)
            }),
        ),
        (
            "remarks",
            with_column(false, "\"Torque, Request\"", |index| {
                [
                    "ok",
                    "\"a, \"\"b\"\"\"",
                    "\"two\n1,1,1,1,1,1,1\nlines\"",
                    "3\" pipe",
                ][index % 4]
                    .into()
            }),
        ),
        (
            "omitted remarks",
            with_column(false, "remark", |index| {
                if index % 9 == 0 {
                    "hm".into()
                } else {
                    String::new()
                }
            })
            .replace(",\n", "\n"),
        ),
        (
            "totals",
            with_column(true, "id", |index| index.to_string())
                + "Total,1875,150,150,150,9,9,9\nMean,3,0.2,0.2,0.2,4,4,4\n",
        ),
        ("code fence", format!("```csv\n{DATA}```\n")),
    ];
    let encoded = [
        (
            "UTF-16LE",
            utf16(
                &format!("\u{feff}{warm}").replace('\n', "\r\n"),
                u16::to_le_bytes,
            ),
        ),
        (
            "UTF-16BE",
            utf16(&format!("\u{feff}{warm}"), u16::to_be_bytes),
        ),
        ("UTF-16 with no mark", utf16(&warm, u16::to_le_bytes)),
        ("Latin-1", warm.chars().map(|letter| letter as u8).collect()),
    ];
    let texts = texts
        .into_iter()
        .map(|(name, text)| (name, text.into_bytes()));
    texts
        .chain(encoded)
        .map(|(name, bytes)| Form { name, bytes })
        .collect()
}

/// Each has the example's rows, and one damaged row on the line given.
pub fn damaged() -> Vec<(Form, u64)> {
    let within = |row: &str| (insert(DATA, 10, row), 11);
    let tail = |row: &str| (format!("{DATA}{row}"), 627);
    let cases = [
        ("NaN", within("1,0.2,NaN,0.2,0,0,0\n")),
        (
            "NaN in the first row",
            (insert(DATA, 1, "NaN,NaN,NaN,NaN,NaN,NaN,NaN\n"), 2),
        ),
        ("infinity", within("1,0.2,0.2,0.2,inf,0,0\n")),
        ("empty cell", within("1,0.2,,0.2,0,0,0\n")),
        ("empty group", within(",0.2,0.2,0.2,0,0,0\n")),
        ("spreadsheet error", within("#N/A,0.2,#DIV/0!,0.2,0,0,0\n")),
        ("a cell too many", within("1,0.2,0.2,0,2,0,0,0\n")),
        ("open quote", within("1,0.2,\"0.2\n")),
        (
            "cut, then the header",
            within("1,0.2,0.trial,l1,l2,l3,p1,p2,p3\n"),
        ),
        ("half a last line", tail("5,0.21,0.2")),
        (
            "cut in the last cell, then zeros",
            tail(&format!("5,0.2,0.2,0.2,400,400,4{}", "\0".repeat(3 << 20))),
        ),
    ];
    cases
        .into_iter()
        .map(|(name, (text, line))| {
            (
                Form {
                    name,
                    bytes: text.into_bytes(),
                },
                line,
            )
        })
        .collect()
}
