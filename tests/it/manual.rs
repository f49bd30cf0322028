//! The `curl` examples of the README and the docs, run as a reader would run them.

use std::{fs, process::Command};

use serde_json::Value;

use crate::support::{Store, contains, serve};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_readme_examples_answer_as_shown() {
    assert!(run_examples("README.md") >= 2);
}

#[test]
fn the_examples_in_the_docs_answer_as_shown() {
    let pages = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|page| page.unwrap().file_name());
    let pages =
        pages.filter_map(|name| name.into_string().ok()).filter(|name| name.ends_with(".md"));
    assert!(pages.map(|page| run_examples(&format!("docs/{page}"))).sum::<usize>() > 0);
}

/// Runs each block that starts with `curl`, in order, on one seeded server. A `json` block after
/// it shows the answer, or a part of it. Says how many there were.
fn run_examples(page: &str) -> usize {
    let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    let blocks: Vec<_> = text.split("```").skip(1).step_by(2).collect();
    let examples: Vec<_> = (blocks.iter().enumerate())
        .filter_map(|(at, block)| Some((block.strip_prefix("sh\n")?, blocks.get(at + 1))))
        .filter(|(command, _)| command.starts_with("curl"))
        .collect();

    let api = serve().seeded().on(&Store::each().next().unwrap());
    for (command, next_block) in &examples {
        let shown = next_block.and_then(|block| block.strip_prefix("json\n"));
        let shown: Value = serde_json::from_str(shown.expect("an answer is shown")).expect(command);
        let mut shell = Command::new("sh");
        shell.args(["-c", &command.replace("http://127.0.0.1:8081", api.url())]);
        let output = shell.current_dir(ROOT).env("no_proxy", "*").output().unwrap();
        let answer: Value = serde_json::from_slice(&output.stdout).expect(command);
        assert!(contains(&answer, &shown), "{page}:\n{command}\ngave {answer:#}");
    }
    examples.len()
}
