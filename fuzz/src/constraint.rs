//! The constraint language.

use elm_host_trainer::Constraint;

const INPUTS: [&str; 3] = ["x", "x2", "a b"];
const OUTPUTS: [&str; 2] = ["y", "z"];

/// A constraint's stored text means what the original did, and all that reads it finishes.
pub fn check(bytes: &[u8]) -> bool {
    let Ok(constraint) = Constraint::parse(&String::from_utf8_lossy(bytes), &INPUTS, &OUTPUTS)
    else {
        return false;
    };
    let stored = Constraint::parse(constraint.text(), &INPUTS, &OUTPUTS);
    assert_eq!(stored.ok().as_ref(), Some(&constraint));
    assert!(!constraint.in_words().is_empty());
    // A region that meets a domain meets any larger one.
    if constraint.check_region(&[[0.0, 1.0]; 3]).is_ok() {
        assert!(constraint.check_region(&[[-8.0, 8.0]; 3]).is_ok());
        assert!(constraint.implies(&constraint));
    }
    true
}

/// One of each form.
pub fn seeds() -> Vec<Vec<u8>> {
    let forms = [
        "0 <= y <= 800",
        "-5e4 <= d(y, x, x2) <= 5e4",
        "increasing(y, `a b`)",
        "concave(z, x)",
        "y + z - 2*d(z, x) <= 1500",
        "y <= 4000*(x - 0.5) + 50",
        "d(y, x) >= abs(d(y, x2)) + abs(d(y, `a b`)) + 1",
        "d(y, x) >= 500 where x >= 0.25 and x + x2 <= 0.55",
        "-1 <= y <= 1 where x = 0 and x2 = 0.1",
    ];
    forms.map(Vec::from).into()
}
