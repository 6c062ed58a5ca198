//! A workbook's first sheet is read as a text table is.
//!
//! Each `bench` file has an empty sheet, then `Run 1`, then `Notes`. `Run 1` has a title in B2,
//! the headers `x`, `Flow, total` and `pump` in row 3, units, four rows of data, and a total.

use crate::reading::values;
use elm_host_trainer::data::{DecimalMark, Format, Selection, Separator};
use sha2::{Digest, Sha256};

const FILES: [&[u8]; 3] = [
    include_bytes!("bench.xlsx"),
    include_bytes!("bench.xls"),
    include_bytes!("bench.ods"),
];

#[test]
fn each_kind_of_workbook_gives_its_numbers_whatever_the_csv_settings() {
    let mut german = Format::default();
    german.decimal = Some(DecimalMark::Comma);
    german.separator = Some(Separator::Character(b';'));
    for file in FILES {
        for format in [&Format::default(), &german] {
            let selection = Selection::new(["#2", "Flow, total", "pump"]).format(format);
            let (read, summary) = values(file, &selection).unwrap();
            assert_eq!(read, [1.0, 1.234, 0.0, 2.0, -2e-7, 1.0, 4.0, 1500.0, 1.0]);
            assert_eq!(summary.skipped[0].line, 7);
            assert!(
                summary
                    .detected
                    .starts_with("sheet `Run 1`, header on line 3, units on line 4")
            );
            assert!(summary.warnings[0].contains("such as `Notes`"));
            assert_eq!(summary.sha256, format!("{:x}", Sha256::digest(file)));
        }
    }
}

#[test]
fn half_a_workbook_is_refused() {
    for file in FILES {
        let error = values(&file[..file.len() / 2], &Selection::new(["x"])).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
}
