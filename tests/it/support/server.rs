//! The real `eventry` binary, as a child process.

use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use super::{Client, SEED, Store, command::binary, eventually};

/// An empty server on each store in turn.
pub fn servers() -> impl Iterator<Item = Server> {
    serve().on_each_store()
}

/// `eventry serve` on a free loopback port.
pub fn serve() -> Launch {
    Launch {
        listen: "127.0.0.1:0".to_owned(),
        arguments: Vec::new(),
        variables: Vec::new(),
        on_hangup: libc::SIG_DFL,
    }
}

/// How to start a server.
#[derive(Clone)]
pub struct Launch {
    listen: String,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    on_hangup: libc::sighandler_t,
}

impl Launch {
    pub fn listen(self, address: &str) -> Self {
        Self { listen: address.to_owned(), ..self }
    }

    pub fn option(mut self, name: &str, value: &str) -> Self {
        self.arguments.extend([name.to_owned(), value.to_owned()]);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn under_nohup(self) -> Self {
        Self { on_hangup: libc::SIG_IGN, ..self }
    }

    pub fn seeded(self) -> Self {
        self.option("--seed", SEED)
    }

    pub fn on_each_store(self) -> impl Iterator<Item = Server> {
        Store::each().map(move |store| self.on(&store))
    }

    /// Starts a server and waits until it listens. Several may share a store.
    pub fn on(&self, store: &Store) -> Server {
        eprintln!("Starting a server on {}", store.kind());
        let launch = self.clone().option("--database-url", &store.url());
        let mut server = launch.in_folder(&env::temp_dir());
        server.store = Some(store.clone());
        server
    }

    /// Starts a server in this working directory, leaving the choice of store to it.
    pub fn in_folder(&self, folder: &Path) -> Server {
        let mut process = self.spawn(folder);
        eventually("the server listens", || process.address().is_some() || process.has_exited());
        let address = process.address().expect("the server exited without listening");
        Server { client: Client::new(&format!("http://{address}")), process, store: None }
    }

    /// Expects the server not to start, and returns what it said.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let folder = TempDir::new().unwrap();
        let mut process = self.spawn(folder.path());
        eventually("the server exits", || process.address().is_some() || process.has_exited());
        assert_eq!(process.address(), None, "the server started");
        assert_eq!(process.wait().code(), Some(2));
        process.log()
    }

    fn spawn(&self, folder: &Path) -> Process {
        let mut command = binary();
        command.envs(self.variables.clone());
        // It would be inherited, and the tests themselves may run under `nohup`.
        let on_hangup = self.on_hangup;
        // SAFETY: `signal` is safe to call between a fork and an exec.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGHUP, on_hangup);
                Ok(())
            });
        }

        let log = NamedTempFile::new().unwrap();
        command.args(["serve", "--listen", &self.listen]).args(&self.arguments).current_dir(folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.reopen().unwrap());
        Process { child: command.spawn().unwrap(), log }
    }
}

/// A running server, which is also its own [`Client`]. Dropping it kills it.
pub struct Server {
    client: Client,
    process: Process,
    /// Declared after the process, so that it outlives it.
    store: Option<Store>,
}

impl Server {
    pub fn log(&self) -> String {
        self.process.log()
    }

    /// On Linux.
    #[allow(dead_code, reason = "it is for the benchmark")]
    pub fn resident_mebibytes(&self) -> u64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.process.child.id())).unwrap();
        let resident = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1);
        resident.unwrap().parse::<u64>().unwrap() / 1024
    }

    /// Sends a signal by its name, such as `KILL`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.child.id());
        assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn stop(self) -> ExitStatus {
        self.signal("TERM");
        self.wait()
    }

    /// Waits for it to end.
    pub fn wait(mut self) -> ExitStatus {
        self.process.wait()
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    fn address(&self) -> Option<String> {
        let lines = BufReader::new(self.log.reopen().unwrap()).lines().map_while(Result::ok);
        let mut entries = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let listening = entries.find(|entry| entry["message"] == "listening")?;
        listening["address"].as_str().map(str::to_owned)
    }

    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    fn wait(&mut self) -> ExitStatus {
        eventually("the server exits", || self.has_exited());
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}
