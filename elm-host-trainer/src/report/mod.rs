//! Not built yet.

/// The report's HTML.
#[must_use]
pub fn render(_training: &crate::train::Training) -> String {
    String::new()
}
