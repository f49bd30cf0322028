/// Whose normalization a file has been through by the time that it is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Normalizer {
    None,
    /// Map entries are folded away, and take no message index.
    Lossless,
    /// Map entries are folded away and enum values are sorted by number, as 0.1.0 did.
    FirstRelease,
    /// Enum values are sorted by number and name, and fractions are cut to three digits.
    Confluent,
}
