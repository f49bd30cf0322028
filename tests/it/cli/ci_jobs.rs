//! The jobs of `docs/ci.md`, on a runner that keeps its checkout from one run to the next.
#![cfg(unix)]

use std::{env, fs, path::Path, process::Command};

use serde_json::Value;

use crate::support::{Workspace, skip};

/// The commands that plan a pull request, on GitHub and on GitLab.
fn plan_scripts() -> [String; 2] {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/ci.md")).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("yaml\n"));
    let jobs: Vec<Value> = blocks.map(|block| serde_saphyr::from_str(block).unwrap()).collect();
    let github = jobs[0]["jobs"]["catalog"]["steps"][2]["run"].as_str().unwrap();
    let gitlab: Vec<String> = serde_json::from_value(jobs[1]["plan"]["script"].clone()).unwrap();
    [github.to_owned(), gitlab.join("\n")]
}

#[test]
fn a_plan_job_runs_again_on_the_same_checkout() {
    if Command::new("git").arg("--version").output().is_err() {
        return skip("the CI jobs", "git").unwrap_or_default();
    }
    let programs = Path::new(env!("CARGO_BIN_EXE_eventry")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    for job in plan_scripts() {
        let work = Workspace::empty();
        work.write("tmp/.keep", "").write("repo/README.md", "");
        let run = |script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-ec", script]).current_dir(work.path().join("repo")).env_clear();
            let output = shell.env("PATH", &path).env("TMPDIR", work.path().join("tmp")).output();
            output.unwrap()
        };
        let commit = "git add -A; git -c user.name=ci -c user.email=ci@example.com commit -qm edit";
        assert!(run(&format!("git init -q; git remote add origin .; {commit}")).status.success());

        for (kind, status) in [("int", 0), ("long", 0), ("string", 1)] {
            work.write("repo/catalog/subjects/id.avsc", format!("\"{kind}\""));
            let base = "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)";
            let output = run(&format!("{base}; {commit}\n{job}"));
            assert_eq!(output.status.code(), Some(status), "{job}\n{output:?}");
            // A container loses its temporary files between jobs, and a shell runner does not.
            if kind == "int" {
                assert!(run("rm -r ../tmp/*").status.success());
            }
        }
    }
}
