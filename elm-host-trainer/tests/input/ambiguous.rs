//! A file that can be read in two ways is refused, with the key that settles it.

use crate::reading::values;
use elm_host_trainer::Result;
use elm_host_trainer::spec::Spec;

fn read(bytes: &[u8], settings: &str) -> Result<Vec<f64>> {
    let spec = Spec::parse(&format!("inputs = ['x']\noutputs = ['y']\n{settings}"), "")?;
    Ok(values(bytes, &spec.selection())?.0)
}

#[test]
fn each_ambiguity_names_the_key_that_settles_it() {
    let many_bad = format!("x,y\n1,2\n{}", "3,\n".repeat(4));
    let cases: [(&[u8], &str, &str, &[f64]); 13] = [
        (
            b"x;y\n1,234;5\n",
            "decimal = ",
            "csv.decimal = ','",
            &[1.234, 5.0],
        ),
        (
            b"x;y\n1,234;5\n",
            "line 2: `1,234` is ambiguous",
            "csv.decimal = '.'",
            &[1234.0, 5.0],
        ),
        (
            b"x;y\n1.234;5\n",
            "decimal = ",
            "csv.decimal = ','",
            &[1234.0, 5.0],
        ),
        (
            b"x;y\n0,5;7\n1,5;1.234\n",
            "line 3: `1.234` is ambiguous",
            "csv.decimal = ','",
            &[0.5, 7.0, 1.5, 1234.0],
        ),
        (
            b"x,y\n1,5,6\n2,7,8\n",
            "unnamed_column = ",
            "csv.unnamed_column = 'first'",
            &[5.0, 6.0, 7.0, 8.0],
        ),
        (
            b"x,y\n1,5,6\n2,7,8\n",
            "unnamed_column = ",
            "csv.unnamed_column = 'last'",
            &[1.0, 5.0, 2.0, 7.0],
        ),
        (
            b"x,y,y\n1,2,3\n",
            "[columns]",
            "columns.y = '#3'",
            &[1.0, 3.0],
        ),
        (
            b"x,Y,y \n1,2,3\n",
            "matches columns 2 and 3",
            "columns.y = 'Y'",
            &[1.0, 2.0],
        ),
        (
            b"Run 4\n1,2\n3,4\n",
            "[columns]",
            "columns = { x = '#2', y = '#1' }",
            &[2.0, 1.0, 4.0, 3.0],
        ),
        (
            b"x [mm],y\n1,2\n",
            "`x = \"x [mm]\"` under [columns]",
            "columns.x = 'x [mm]'",
            &[1.0, 2.0],
        ),
        (
            b"x:y\n1:2\n",
            "separator = ",
            "csv.separator = ':'",
            &[1.0, 2.0],
        ),
        (
            b"\xe4\xeb\xe8\xed\xe0,y\n1,2\n",
            "encoding = \"windows-1251\"",
            "csv.encoding = 'windows-1251'\ncolumns.x = 'длина'",
            &[1.0, 2.0],
        ),
        (
            many_bad.as_bytes(),
            "max_skipped = 0.8",
            "csv.max_skipped = 0.8",
            &[1.0, 2.0],
        ),
    ];
    for (bytes, cause, settings, expected) in cases {
        let message = read(bytes, "").unwrap_err().to_string();
        assert!(
            message.starts_with("log.csv: ") && message.contains(cause),
            "{message}"
        );
        assert_eq!(read(bytes, settings).unwrap(), expected, "{settings}");
    }
}

#[test]
fn what_the_file_itself_settles_needs_no_key() {
    let late_comma = format!("x;y\n{}1,234;0,5\n", "1;2\n".repeat(100_000));
    assert!(
        read(late_comma.as_bytes(), "")
            .unwrap()
            .ends_with(&[1.234, 0.5])
    );
    assert_eq!(read(b"x;y\n1.234,5;2.000\n", "").unwrap(), [1234.5, 2000.0]);
    assert_eq!(read(b"x,y\n\"1,234\",0.5\n", "").unwrap(), [1234.0, 0.5]);
    assert_eq!(read(b"x,y\n1.234,5\n", "").unwrap(), [1.234, 5.0]);
    assert_eq!(read(b"x\ty\n1.234\t5\n", "").unwrap(), [1.234, 5.0]);
    assert_eq!(read(b"X, x, y\n1, 2, 3\n", "").unwrap(), [2.0, 3.0]);
    assert_eq!(read(b"x,Y,y\n1,2,3\n", "").unwrap(), [1.0, 3.0]);
}

#[test]
fn the_encoding_key_is_always_obeyed() {
    let utf16be = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>()
    };
    let (latin1, utf8) = (&b"\xb5m,y\n1,2\n"[..], "µm,y\n1,2\n".as_bytes());
    let (marked, wide) = ("\u{feff}µm,y\n1,2\n", utf16be("\u{feff}µm,y\n1,2\n"));
    for (bytes, right, wrong) in [
        (latin1, "latin1", "utf-8"),
        (utf8, "utf-8", "latin1"),
        (marked.as_bytes(), "utf-8", "latin1"),
        (&wide, "utf-16", "utf-8"),
        (&wide, "utf-16be", "utf-16le"),
    ] {
        let with = |label| {
            read(
                bytes,
                &format!("columns.x = 'µm'\ncsv.encoding = '{label}'"),
            )
        };
        assert_eq!(read(bytes, "columns.x = 'µm'").unwrap(), [1.0, 2.0]);
        assert_eq!(with(right).unwrap(), [1.0, 2.0], "{right}");
        assert!(with(wrong).is_err(), "{right} read as {wrong}");
    }
    let error = read(latin1, "columns.x = 'µm'\ncsv.encoding = 'utf-8'").unwrap_err();
    assert!(
        error.to_string().contains("the header is not in utf-8"),
        "{error}"
    );
}

#[test]
fn neither_symbols_nor_line_noise_garble_a_header() {
    let columns = "columns = { x = 'µV', y = 'µA' }";
    assert_eq!(
        read(b"t,\xb5V,\xb5A,\xb5W\n0,1,2,3\n", columns).unwrap(),
        [1.0, 2.0]
    );
    let noisy = [b"\xf8\x80\n", "µV,µA\n1,2\n".as_bytes()].concat();
    assert_eq!(read(&noisy, columns).unwrap(), [1.0, 2.0]);
}

#[test]
fn the_header_line_can_be_given() {
    assert_eq!(
        read(b"x,y\n0,0\ny,x\n1,2\n", "csv.header_line = 3").unwrap(),
        [2.0, 1.0]
    );
}

#[test]
fn what_no_key_can_settle_names_its_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "the file is empty"),
        (b"x,y\n", "no data rows"),
        (
            b"x,y\n1,2\ny,x\n3,4\n",
            "line 3: a second header has the columns in other places",
        ),
        (b"x,y\n1,5,2,25\n", "if the numbers have commas in them"),
        (
            b"x,y\n1,low\n2,high\n",
            "line 2: `y` is `low`, which is not a number",
        ),
        (b"x,yy\n1,2\n", "did you mean `yy`?"),
        (b"PK\x03\x04\x14\0", "save the sheet as CSV"),
    ];
    for (bytes, cause) in cases {
        let message = read(bytes, "").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
