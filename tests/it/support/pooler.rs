//! PgBouncer in transaction mode, in front of a [`Cluster`].

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

use super::{Cluster, eventually, skip};

pub struct Pooler {
    pub port: u16,
    child: Child,
    folder: TempDir,
}

impl Pooler {
    /// `None` if PgBouncer is not installed.
    pub fn start(cluster: &Cluster) -> Option<Self> {
        let program = find_program().or_else(|| skip("PgBouncer", "Debian's `pgbouncer`"))?;
        let folder = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let users = format!(r#""postgres" "{}""#, cluster.password);
        fs::write(folder.path().join("users"), users + "\n").unwrap();
        fs::write(folder.path().join("pgbouncer.ini"), settings(cluster.port, port)).unwrap();

        let mut command = Command::new(program);
        // It refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            command.arg("--user=postgres");
        }
        let log = fs::File::create(folder.path().join("log")).unwrap();
        command.arg("pgbouncer.ini").current_dir(&folder).stdin(Stdio::null()).stderr(log);
        let mut pooler = Self { port, child: command.spawn().unwrap(), folder };
        eventually("PgBouncer listens", || {
            assert_eq!(pooler.child.try_wait().unwrap(), None, "PgBouncer exited");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        Some(pooler)
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if thread::panicking() {
            let log = fs::read_to_string(self.folder.path().join("log"));
            eprintln!("PgBouncer's log:\n{}", log.unwrap_or_default());
        }
    }
}

/// Sessions rotate and are wiped after each transaction, so whatever relies on one fails at once.
fn settings(postgres_port: u16, port: u16) -> String {
    format!(
        "[databases]
* = host=127.0.0.1 port={postgres_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query = DISCARD ALL
server_reset_query_always = 1
"
    )
}

/// Debian puts it where only root has it on the `PATH`.
fn find_program() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join("pgbouncer")).find(|program| program.is_file())
}
