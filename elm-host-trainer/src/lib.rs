//! Fits extreme learning machines to data, and proves that physical constraints hold.

mod basis;
pub mod c_export;
pub mod data;
pub mod device;
mod error;
pub mod example;
mod files;
mod fit;
pub mod init;
pub mod paper;
pub mod predict;
pub mod report;
pub mod score;
pub mod spec;
pub mod train;

pub use error::{Error, ErrorKind, Result};
