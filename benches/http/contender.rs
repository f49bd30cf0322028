/// A kind of server that takes part in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contender {
    Eventry,
    Floor,
    /// A peer that speaks Confluent's API.
    Registry,
    /// A peer that serves the sample's schema at one URL, and validates its payload at another.
    Validator,
}
