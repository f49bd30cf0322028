//! The `.v<N>` that gives an event's version at the end of a type's name, a subject or a routing key.

/// Splits `order.placed.v2` into `order.placed` and 2.
pub fn split(name: &str) -> Option<(&str, u32)> {
    let (stem, last_word) = name.rsplit_once('.')?;
    Some((stem, number_in(last_word)?))
}

/// Splits off the digits of whatever looks like a suffix, even of `.v0` and `.v007`, which give no
/// version.
pub fn split_lookalike(name: &str) -> Option<(&str, &str)> {
    let (stem, last_word) = name.rsplit_once('.')?;
    Some((stem, digits_in(last_word)?))
}

/// The version that a word such as `v2` gives.
pub fn number_in(word: &str) -> Option<u32> {
    digits_in(word).filter(|digits| !digits.starts_with('0'))?.parse().ok()
}

fn digits_in(word: &str) -> Option<&str> {
    let digits = word.strip_prefix('v')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_plain_spelling_of_a_number_is_a_version() {
        assert_eq!(split("a.v1.b.v20"), Some(("a.v1.b", 20)));
        for name in ["v2", "a.v", "a.V2", "a.v+2", "a.v2.b", "a.v0", "a.v02", "a.v4294967296"] {
            assert_eq!(split(name), None, "{name}");
        }
        assert_eq!(split_lookalike("a.v02"), Some(("a", "02")));
    }
}
