//! Keeping users' text from steering a terminal or giving a CI runner a command.

use std::{
    fmt::{self, Display},
    sync::LazyLock,
};

use regex::Regex;

/// Escaping the last character of a match makes it harmless.
static HAZARD: LazyLock<Regex> = LazyLock::new(|| {
    let hazards = [
        // Line breaks, terminal escapes, and what is invisible or reverses the direction of text.
        r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]",
        // GitHub Actions takes these commands at the start of a line.
        r"^\p{Zs}*::",
        // GitHub Actions, Azure Pipelines and TeamCity take these anywhere.
        r"##[A-Za-z]*\[",
        // GitLab folds its log at these.
        r"section_(?:start|end):",
    ];
    Regex::new(&hazards.join("|")).expect("the pattern is valid")
});

/// Shows text on one line, and as nothing but text. The escapes are JSON's, so a line of JSON
/// keeps its meaning.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = 0;
        for hazard in HAZARD.find_iter(self.0) {
            let last = hazard.as_str().chars().next_back().unwrap_or_default();
            f.write_str(&self.0[written..hazard.end() - last.len_utf8()])?;
            match last {
                '\n' | '\r' | '\t' => write!(f, "{}", last.escape_default())?,
                _ => {
                    for unit in last.encode_utf16(&mut [0; 2]) {
                        write!(f, "\\u{unit:04x}")?;
                    }
                }
            }
            written = hazard.end();
        }
        f.write_str(&self.0[written..])
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_hazard_is_left_and_json_keeps_its_meaning(
            text in r#"(#|##|\[|vso|:|::| |\\|"|section_end|\x1b|\n|\x9b|\u{202e}|\u{e0041}|é){0,12}"#
        ) {
            prop_assert!(!HAZARD.is_match(&Escaped(&text).to_string()));
            let json = Escaped(&serde_json::to_string(&text).unwrap()).to_string();
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
