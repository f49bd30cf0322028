//! A throwaway Redis, run from the machine's own `redis-server`.

use std::collections::HashMap;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use redis::streams::StreamRangeReply;
use redis::{Client, FromRedisValue, RedisResult};
use tempfile::TempDir;
use uuid::Uuid;

use super::{eventually, skip};

/// Kills the server when its own input closes, which happens however this process ends.
const JANITOR: &str = r#"redis-server "$@" & read -r _; kill -9 $!; wait"#;

pub struct Redis {
    pub password: String,
    pub port: u16,
    settings: Vec<String>,
    janitor: Option<Child>,
    folder: TempDir,
}

/// An entry of a stream.
#[derive(Debug)]
pub struct Entry {
    pub id: String,
    pub fields: HashMap<String, String>,
}

impl Redis {
    /// `None` if Redis is not installed.
    pub fn start() -> Option<Self> {
        let found = Command::new("redis-server").arg("--version").output().ok();
        found.or_else(|| skip("Redis", "Debian's `redis-server`"))?;
        let (password, folder) = (Uuid::new_v4().simple().to_string(), TempDir::new().unwrap());
        let mut redis =
            Self { password, port: free_port(), settings: vec![], janitor: None, folder };
        while !redis.try_boot() {
            redis.port = free_port();
        }
        Some(redis)
    }

    pub fn url(&self) -> String {
        self.url_through(self.port)
    }

    /// The URL by way of a relay on loopback.
    pub fn url_through(&self, port: u16) -> String {
        format!("redis://:{}@127.0.0.1:{port}", self.password)
    }

    /// Restarts with a second port for TLS, and gives its URL.
    pub fn offer_tls(&mut self, certificate: &Path, key: &Path) -> String {
        loop {
            let port = free_port();
            self.settings = vec![
                format!("--tls-port {port}"),
                format!("--tls-cert-file {}", certificate.display()),
                format!("--tls-key-file {}", key.display()),
                "--tls-auth-clients no".to_owned(),
            ];
            if self.try_boot() {
                return format!("rediss://:{}@127.0.0.1:{port}", self.password);
            }
        }
    }

    /// What was written is there again after [`Self::boot`].
    pub fn kill(&mut self) {
        if let Some(mut janitor) = self.janitor.take() {
            // Waiting closes the janitor's input first.
            janitor.wait().ok();
        }
    }

    pub fn boot(&mut self) {
        eventually("Redis has its port back", || self.try_boot());
    }

    /// False if another process has the port.
    fn try_boot(&mut self) -> bool {
        self.kill();
        let log = fs::File::create(self.folder.path().join("log")).unwrap();
        let mut janitor = Command::new("/bin/sh");
        janitor.args(["-c", JANITOR, "janitor", "--bind", "127.0.0.1"]);
        janitor.args(["--port", &self.port.to_string(), "--requirepass", &self.password]);
        janitor.args(["--appendonly", "yes", "--appendfsync", "no", "--save", ""]);
        janitor.args(self.settings.iter().flat_map(|setting| setting.splitn(2, ' ')));
        janitor.current_dir(&self.folder).stdin(Stdio::piped());
        janitor.stderr(log.try_clone().unwrap()).stdout(log);
        // A process group of its own keeps Ctrl-C from reaching it.
        self.janitor = Some(janitor.process_group(0).spawn().unwrap());
        let is_ready = || self.log().contains("Ready to accept connections");
        eventually("Redis listens", || is_ready() || self.log().contains("already in use"));
        is_ready()
    }

    pub fn try_run<T: FromRedisValue>(&self, words: &[&str]) -> RedisResult<T> {
        let client = Client::open(self.url())?;
        let mut connection = client.get_connection_with_timeout(Duration::from_secs(60))?;
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection)
    }

    #[track_caller]
    pub fn run<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_run(words).unwrap()
    }

    pub fn entries(&self, stream: &str) -> Vec<Entry> {
        let all: StreamRangeReply = self.run(&["XRANGE", stream, "-", "+"]);
        let entries = all.ids.into_iter().map(|entry| Entry {
            fields: entry.map.keys().map(|key| (key.clone(), entry.get(key).unwrap())).collect(),
            id: entry.id,
        });
        entries.collect()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("Redis's log:\n{}", self.log());
        }
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
