//! The programs in `examples/`, as child processes.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use tempfile::NamedTempFile;

use super::eventually;

/// A running example. Dropping it kills it.
pub struct Example {
    name: String,
    child: Child,
    output: NamedTempFile,
}

impl Example {
    /// The command for an example, with none of the developer's own environment.
    pub fn command(name: &str) -> Command {
        let program =
            Path::new(env!("CARGO_BIN_EXE_eventry")).with_file_name("examples").join(name);
        assert!(
            program.is_file(),
            "{name} is not built: run `cargo build --examples`, or `cargo test` without `--test`"
        );
        let mut command = Command::new(program);
        command.env_clear().stdin(Stdio::null());
        command
    }

    pub fn start(command: &mut Command) -> Self {
        let name = Path::new(command.get_program()).file_name().unwrap().display().to_string();
        let output = NamedTempFile::new().unwrap();
        let file = output.reopen().unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { name, child, output }
    }

    /// Its standard output and standard error so far.
    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_output(&self, text: &str) {
        eventually(&format!("{} says `{text}`", self.name), || self.output().contains(text));
    }

    /// Waits for it to end with this status, and returns what it said.
    #[track_caller]
    pub fn exits(mut self, status: i32) -> String {
        eventually(&format!("{} exits", self.name), || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(status));
        self.output()
    }
}

impl Drop for Example {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if thread::panicking() {
            eprintln!("The output of {}:\n{}", self.name, self.output());
        }
    }
}
