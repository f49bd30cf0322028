//! A throwaway PostgreSQL cluster, run from the machine's own binaries.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use uuid::Uuid;

/// Waits for its input to close, which happens however this process ends, and then cleans up.
/// A destructor would not do: none runs for a static, or after a signal.
const JANITOR: &str = r#"read -r _; "$1" stop --pgdata=data --mode=immediate; rm -rf "$2""#;

#[derive(Clone, Copy)]
pub enum Fsync {
    On,
    /// Faster, and loses nothing unless the machine itself goes down.
    Off,
}

pub struct Cluster {
    site: Site,
    janitor: Child,
    pub(super) password: String,
    pub(super) port: u16,
    fsync: Fsync,
}

impl Cluster {
    /// `None` if PostgreSQL is not installed.
    pub fn start(fsync: Fsync) -> Option<Self> {
        let site = Site::new(find_binaries()?);
        let janitor = site.hire_janitor();
        let password = Uuid::new_v4().to_string();
        fs::write(site.folder.join("password"), &password).unwrap();
        site.give_away(&site.folder.join("password"));
        site.run(
            "initdb",
            &["-U", "postgres", "--pwfile=password", "--auth=password", "-E", "UTF8", "--no-sync"],
        );
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Self { site, janitor, password, port, fsync };
        cluster.boot();
        Some(cluster)
    }

    pub fn url(&self) -> String {
        format!("postgres://postgres:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.site.folder.join("log")).unwrap()
    }

    /// Restarts with this certificate, and from then on refuses connections without TLS.
    pub fn require_tls(&self, certificate: &Path, key: &Path) {
        self.site.run("pg_ctl", &["stop", "--mode=fast"]);
        let data = self.site.folder.join("data");
        for (source, name) in [(certificate, "server.crt"), (key, "server.key")] {
            fs::copy(source, data.join(name)).unwrap();
            self.site.give_away(&data.join(name));
        }
        fs::write(data.join("postgresql.auto.conf"), "ssl = on\n").unwrap();
        fs::write(data.join("pg_hba.conf"), "hostssl all all 127.0.0.1/32 password\n").unwrap();
        self.boot();
    }

    /// Restarts in recovery, where it answers reads as a replica does.
    pub fn restart_as_standby(&self) {
        self.site.run("pg_ctl", &["stop", "--mode=fast"]);
        let signal = self.site.folder.join("data/standby.signal");
        fs::write(&signal, "").unwrap();
        self.site.give_away(&signal);
        self.boot();
    }

    pub fn promote(&self) {
        self.site.run("pg_ctl", &["promote", "--wait"]);
    }

    /// Stops with no checkpoint, so that the next boot has to recover from the log.
    pub fn crash(&self) {
        self.site.run("pg_ctl", &["stop", "--mode=immediate"]);
    }

    pub fn boot(&self) {
        let options = format!(
            "--options=-c listen_addresses=127.0.0.1 -c port={} -c unix_socket_directories='' \
             -c max_connections=500 -c fsync={}",
            self.port,
            matches!(self.fsync, Fsync::On),
        );
        self.site.run("pg_ctl", &["start", "--wait", "--log=log", &options]);
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the janitor's input first.
        self.janitor.wait().ok();
    }
}

/// Where PostgreSQL's programs run, and as whom.
struct Site {
    binaries: PathBuf,
    folder: PathBuf,
    /// PostgreSQL refuses to run as root, which hands over to this user and group.
    account: Option<(u32, u32)>,
}

impl Site {
    fn new(binaries: PathBuf) -> Self {
        let folder = tempfile::TempDir::with_prefix("eventry-postgres-").unwrap().keep();
        let is_root = folder.metadata().unwrap().uid() == 0;
        let account = is_root.then(|| (postgres_id("-u"), postgres_id("-g")));
        let site = Self { binaries, folder, account };
        site.give_away(&site.folder);
        site
    }

    fn give_away(&self, path: &Path) {
        if let Some((user, group)) = self.account {
            chown(path, Some(user), Some(group)).unwrap();
        }
    }

    fn hire_janitor(&self) -> Child {
        let mut janitor = self.command(Path::new("/bin/sh"));
        janitor
            .args(["-c", JANITOR, "janitor"])
            .args([&self.binaries.join("pg_ctl"), &self.folder]);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // A process group of its own keeps Ctrl-C from reaching it.
        janitor.process_group(0).spawn().unwrap()
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(&self.binaries.join(program)).args(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "{program} failed:\n{}{}",
            String::from_utf8_lossy(&output.stderr),
            fs::read_to_string(self.folder.join("log")).unwrap_or_default(),
        );
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("PGDATA", "data").env("LC_ALL", "C");
        if let Some((user, group)) = self.account {
            command.uid(user).gid(group);
        }
        command
    }
}

/// Debian keeps the server's programs off the `PATH`, in a folder for each version.
fn find_binaries() -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut debian: Vec<_> = versions.map(|version| version.path().join("bin")).collect();
    debian.sort();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = debian.into_iter().rev().chain(env::split_paths(&path));
    folders.find(|folder| ["initdb", "pg_ctl"].iter().all(|name| folder.join(name).is_file()))
}

fn postgres_id(flag: &str) -> u32 {
    let output = Command::new("id").args([flag, "postgres"]).output().unwrap();
    let id = String::from_utf8_lossy(&output.stdout).trim().parse();
    id.expect("root needs a `postgres` user to run PostgreSQL as")
}
