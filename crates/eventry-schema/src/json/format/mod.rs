//! The one definition of each `format`, for the validator and the checker.
//!
//! JSON Schema leaves it open whether formats are asserted. Since we assert them, each takes what
//! standard libraries write and what real hosts are called, also where its RFC is stricter.

mod address;
mod table;
#[cfg(test)]
mod tests;
mod time;

pub use table::StringFormat;
