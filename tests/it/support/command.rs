//! The real `eventry` binary, as a command that ends.

use std::fmt::Display;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::Client;

/// The binary, with none of the developer's own settings, least of all their database.
pub(super) fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eventry"));
    let own = env::vars_os().map(|(name, _)| name);
    for name in own.filter(|name| name.to_string_lossy().starts_with("EVENTRY_")) {
        command.env_remove(name);
    }
    command.env_remove("DATABASE_URL").env_remove("RUST_LOG").env("NO_PROXY", "*");
    command
}

/// A scratch directory to run commands in.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, file: &str, content: impl Display) -> &Self {
        let path = self.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
        self
    }

    /// The arguments are split at spaces.
    pub fn eventry(&self, arguments: &str) -> Invocation {
        let mut command = binary();
        command.args(arguments.split_whitespace()).current_dir(self.path());
        Invocation(command)
    }
}

#[must_use = "a command is run by naming the status that it should exit with"]
pub struct Invocation(Command);

impl Invocation {
    /// Calls this client's server, with its key.
    pub fn on(mut self, server: &Client) -> Self {
        let key = server
            .authorization()
            .map(|header| ("EVENTRY_KEY", header.trim_start_matches("Bearer ")));
        self.0.env("EVENTRY_URL", server.url()).envs(key);
        self
    }

    /// One more argument, which may hold spaces.
    pub fn argument(mut self, argument: &str) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn stdin(mut self, text: impl Display) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        write!(file, "{text}").and_then(|()| file.rewind()).unwrap();
        self.0.stdin(file);
        self
    }

    #[track_caller]
    pub fn exits(mut self, status: i32) -> Said {
        let output = self.0.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(
            output.status.code(),
            Some(status),
            "{:?}\n{stdout:.4000}{stderr:.4000}",
            self.0
        );
        Said { stdout, stderr }
    }
}

pub struct Said {
    pub stdout: String,
    pub stderr: String,
}

impl Said {
    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        let Self { stdout, stderr } = &self;
        assert!(stdout.contains(text) || stderr.contains(text), "no `{text}` in\n{stdout}{stderr}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stdout)
    }
}
