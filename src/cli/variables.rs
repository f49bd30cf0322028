//! The `EVENTRY_` variables that `serve` does not read. A misspelt one could leave a server open.

use std::env;

use anyhow::bail;

const PREFIX: &str = "EVENTRY_";
/// A variable with one of these prefixes was meant to protect the server, whatever follows.
const PROTECTIVE: [&str; 4] = ["ADMIN", "OIDC_", "TLS_", "MAX_"];

/// Refuses a variable that was meant as one of the command's settings. The others are only logged,
/// since they may be another command's or the operator's own.
pub fn check_unread(command: &clap::Command) -> anyhow::Result<()> {
    let known = command.get_arguments().filter_map(|option| option.get_env()?.to_str());
    let known: Vec<_> = known.collect();
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| !known.contains(&name.as_str())) {
        let spelling = name.to_ascii_uppercase().replace('-', "_");
        let Some(setting) = spelling.strip_prefix(PREFIX) else { continue };
        // Kubernetes sets these for each service whose name starts with `eventry`.
        if spelling.contains("_SERVICE_") || spelling.contains("_PORT_") {
            continue;
        }
        let distances = known.iter().map(|own| (strsim::damerau_levenshtein(own, &spelling), own));
        let is_protective = PROTECTIVE.iter().any(|start| setting.starts_with(start))
            && !setting.ends_with("_PORT");
        match distances.min() {
            Some((distance, nearest)) if distance <= 2.min(setting.len() / 3) || is_protective => {
                bail!("{name} is no setting of the server: did you mean {nearest}?");
            }
            _ => tracing::warn!(variable = name, "the server does not read this variable"),
        }
    }
    Ok(())
}
