//! A throwaway RabbitMQ node, run from the machine's own programs. Each test has a virtual host.

use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use uuid::Uuid;

use super::{Client, skip};

/// Runs the node until its input closes, which happens however this process ends, and cleans up.
const JANITOR: &str = r#"
    epmd & epmd=$!
    "$1" & node=$!
    (while kill -0 $node; do sleep 1; done; touch exited) 2>/dev/null &
    read -r _
    kill -KILL $node $epmd; wait; rm -rf "$HOME"
"#;
/// Booting takes many seconds of a processor that all the other tests want too.
const BOOT_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Rabbit {
    site: Site,
    pub password: String,
    pub amqp_port: u16,
    pub management: Client,
    _janitor: Child,
}

impl Rabbit {
    pub const USER: &str = "tester";

    /// `None` if RabbitMQ is not installed.
    pub fn shared() -> Option<&'static Self> {
        static NODE: LazyLock<Option<Rabbit>> = LazyLock::new(|| {
            find_programs().map(|programs| Rabbit::start(programs, search_path()))
        });
        NODE.as_ref().or_else(|| skip("RabbitMQ", "rabbitmq-server"))
    }

    /// A second node, from the conda environment in `TEST_RABBITMQ_4`. `None` if that is not set.
    pub fn version_4() -> Option<&'static Self> {
        static NODE: LazyLock<Option<Rabbit>> = LazyLock::new(|| {
            let prefix = PathBuf::from(env::var_os("TEST_RABBITMQ_4")?);
            // It needs the environment's own Erlang.
            let path = [vec![prefix.join("bin")], search_path()].concat();
            Some(Rabbit::start(prefix.join("lib/rabbitmq/sbin"), path))
        });
        NODE.as_ref().or_else(|| skip("RabbitMQ 4", "TEST_RABBITMQ_4"))
    }

    fn start(programs: PathBuf, search_path: Vec<PathBuf>) -> Self {
        let folder = tempfile::TempDir::with_prefix("eventry-rabbit-").unwrap().keep();
        let [amqp_port, management_port, distribution_port, epmd_port] = free_ports();
        let password = Uuid::new_v4().to_string();
        let settings = format!(
            "listeners.tcp.1 = 127.0.0.1:{amqp_port}\n\
             management.tcp.ip = 127.0.0.1\nmanagement.tcp.port = {management_port}\n\
             default_user = {}\ndefault_pass = {password}\n",
            Self::USER,
        );
        fs::write(folder.join("rabbitmq.conf"), settings).unwrap();
        fs::write(folder.join("plugins"), "[rabbitmq_management].").unwrap();

        let site = Site { programs, search_path, folder, epmd_port };
        let log = fs::File::create(site.folder.join("log")).unwrap();
        let mut janitor = site.command(Path::new("/bin/sh"));
        janitor.args(["-c", JANITOR, "janitor"]).arg(site.programs.join("rabbitmq-server"));
        janitor.env("RABBITMQ_DIST_PORT", distribution_port.to_string());
        // Makes the script replace itself with the node, so that the janitor knows its process id.
        janitor.env("RUNNING_UNDER_SYSTEMD", "true");
        janitor.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log);
        // A process group of its own keeps Ctrl-C from reaching it.
        let _janitor = janitor.process_group(0).spawn().unwrap();

        site.wait_for([amqp_port, management_port]);
        let management = Client::new(&format!("http://127.0.0.1:{management_port}/api"));
        Self { site, password, amqp_port, management, _janitor }
    }

    #[track_caller]
    pub fn rabbitmqctl(&self, arguments: &[&str]) {
        let mut command = self.site.command(&self.site.programs.join("rabbitmqctl"));
        let output = command.args(arguments).output().unwrap();
        assert!(output.status.success(), "rabbitmqctl {arguments:?}: {output:?}");
    }
}

/// Where RabbitMQ's programs run, apart from any other node and its settings.
struct Site {
    programs: PathBuf,
    search_path: Vec<PathBuf>,
    folder: PathBuf,
    epmd_port: u16,
}

impl Site {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("HOME", &self.folder);
        command.env("PATH", env::join_paths(&self.search_path).unwrap());
        command.env("ERL_EPMD_PORT", self.epmd_port.to_string()).envs([
            ("LC_ALL", "C.UTF-8"),
            ("ERL_EPMD_ADDRESS", "127.0.0.1"),
            ("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"),
            ("RABBITMQ_NODENAME", "eventry-test@localhost"),
            ("RABBITMQ_CTL_DIST_PORT_MIN", "0"),
            ("RABBITMQ_CTL_DIST_PORT_MAX", "0"),
            ("RABBITMQ_SCHEDULER_BIND_TYPE", "u"),
            ("RABBITMQ_LOGS", "-"),
        ]);
        let files = [
            ("RABBITMQ_CONF_ENV_FILE", "rabbitmq-env.conf"),
            ("RABBITMQ_CONFIG_FILE", "rabbitmq.conf"),
            ("RABBITMQ_CONFIG_FILES", "conf.d"),
            ("RABBITMQ_ADVANCED_CONFIG_FILE", "advanced.config"),
            ("RABBITMQ_ENABLED_PLUGINS_FILE", "plugins"),
            ("RABBITMQ_MNESIA_BASE", "data"),
            ("RABBITMQ_LOG_BASE", "logs"),
        ];
        command.envs(files.map(|(name, file)| (name, self.folder.join(file))));
        command
    }

    fn wait_for(&self, ports: [u16; 2]) {
        let deadline = Instant::now() + BOOT_TIMEOUT;
        while ports.iter().any(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()) {
            assert!(
                Instant::now() < deadline && !self.folder.join("exited").exists(),
                "RabbitMQ did not start:\n{}",
                fs::read_to_string(self.folder.join("log")).unwrap_or_default(),
            );
            thread::sleep(Duration::from_millis(100));
        }
    }
}

/// From below the range that the system hands out, or another test could take one during the boot.
fn free_ports() -> [u16; 4] {
    let first = 10_000 + (Uuid::new_v4().as_u128() % 5_000) as u16;
    let mut free = (first..).filter(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok());
    [(); 4].map(|()| free.next().unwrap())
}

/// What Debian has on the `PATH` are wrappers, which switch to the system node's user and files.
fn find_programs() -> Option<PathBuf> {
    let mut folders = ["/usr/lib/rabbitmq/bin".into()].into_iter().chain(search_path());
    folders.find(|folder: &PathBuf| folder.join("rabbitmq-server").is_file())
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}
