//! `eventry init`: a small catalog folder to start from.

use std::path::PathBuf;

use anyhow::bail;

use super::{
    exit_status::ExitStatus,
    folder,
    output::{Escaped, Output, OutputFormat},
};

const EXAMPLE: &str = "event-types/com.example.order.placed/examples/first-order.json";

const FILES: [(&str, &str); 4] = [
    (
        "event-types/com.example.order.placed/event-type.yaml",
        r#"# The directory's name is the event type. Every field here is optional.
description: A customer has placed an order.
publisher: shop

# Who reads it. A refused change names them.
consumers: [billing, warehouse]

# The versions whose events are accepted. Edit v1.schema.json for a compatible change.
# For a breaking one, add v2.schema.json and raise max.
versions: { min: 1, max: 1 }

# Events are CloudEvents, unless this names a file in envelopes/.
# envelope: cloudevents

# Notice to producers that a version is going away.
# deprecations:
#   - { version: 1, sunset: 2099-12-31, reason: Use version 2. }
"#,
    ),
    (
        "event-types/com.example.order.placed/v1.schema.json",
        r#"{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "description": "The payload: the event's data.",
  "type": "object",
  "properties": {
    "orderId": { "type": "string" },
    "total": { "$ref": "../../subjects/money.json" },
    "note": { "type": "string" }
  },
  "required": ["orderId", "total"]
}
"#,
    ),
    (
        EXAMPLE,
        r#"{
  "specversion": "1.0",
  "id": "0b9f3c1e-5d0a-4c57-9a52-7c1f4f1f6a10",
  "source": "/shop",
  "type": "com.example.order.placed",
  "data": {
    "orderId": "A-1001",
    "total": { "cents": 2499, "currency": "EUR" }
  }
}
"#,
    ),
    (
        "subjects/money.json",
        r#"{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "description": "Shared: a change here is checked in every schema that refers to it.",
  "type": "object",
  "properties": {
    "cents": { "type": "integer" },
    "currency": { "type": "string", "pattern": "^[A-Z]{3}$" }
  },
  "required": ["cents", "currency"]
}
"#,
    ),
];

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it. No file is overwritten
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> anyhow::Result<ExitStatus> {
    let output = Output { format: OutputFormat::Text };
    let files = FILES.map(|(file, text)| (dir.join(file), text));
    if let Some((file, _)) = files.iter().find(|(file, _)| file.symlink_metadata().is_ok()) {
        bail!("{} exists already, so nothing was written", file.display());
    }
    for (file, text) in &files {
        folder::create(file, text)?;
        output.print_line(format_args!("Wrote {}", Escaped(&file.to_string_lossy())));
    }

    let [dir, example] = [dir.clone(), dir.join(EXAMPLE)].map(|path| {
        let path = Escaped(&path.to_string_lossy()).to_string();
        if path.contains(' ') { format!("\"{path}\"") } else { path }
    });
    output.print_line(format_args!(
        "
Next, check an event, with no server:
  eventry validate --catalog {dir} {example}
Start a server that holds the catalog:
  eventry serve --seed {dir}
Edit the files, see what would change, and change it:
  eventry plan {dir}
  eventry apply {dir}"
    ));
    Ok(ExitStatus::Success)
}
