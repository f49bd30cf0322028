use std::{env, net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, bail};
use futures_util::FutureExt;
use tokio::{
    net::{TcpListener, lookup_host},
    time::{sleep, timeout},
};

use super::{folder, logging};
use crate::{
    catalog::Settings,
    http::{self, Access, App, Limits},
    node::Node,
    store::Database,
};

/// How long a stop waits for the requests under way. Kubernetes kills after 30 s.
const GRACE: Duration = Duration::from_secs(25);

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on. Any but a loopback one needs an admin key and a database URL
    #[arg(long, env = "EVENTRY_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8081")]
    listen: String,

    /// postgres://… or sqlite://PATH [default: $DATABASE_URL, or the file eventry.db]
    #[arg(long, env = "EVENTRY_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,

    /// A catalog folder to load, if the registry has never been written to
    #[arg(long, env = "EVENTRY_SEED", value_name = "DIR")]
    seed: Option<PathBuf>,

    /// The key that every caller must send. Prefer the variable: others can see a command line
    #[arg(long, env = "EVENTRY_ADMIN_KEY", value_name = "KEY", hide_env_values = true)]
    admin_key: Option<String>,

    /// How far away a newly announced sunset must be
    #[arg(long, env = "EVENTRY_DEPRECATION_NOTICE_DAYS", value_name = "N", default_value_t = 90)]
    deprecation_notice_days: u16,

    /// What to log: a level, or a tracing filter
    #[arg(long, env = "EVENTRY_LOG", value_name = "FILTER", default_value = "info")]
    log: String,

    #[command(flatten)]
    limits: Limits,
}

impl Args {
    async fn address(&self) -> anyhow::Result<SocketAddr> {
        let addresses = lookup_host(&self.listen).await.ok().into_iter().flatten();
        let address = addresses.min_by_key(SocketAddr::is_ipv6);
        address.with_context(|| format!("--listen {} is not a HOST:PORT", self.listen))
    }

    fn access(&self, address: SocketAddr) -> anyhow::Result<Access> {
        // A secret that is read from a file often ends in a newline, which no header can carry.
        match self.admin_key.as_deref().map(str::trim) {
            Some("") => bail!("EVENTRY_ADMIN_KEY is empty: give it a secret, or unset it"),
            Some(key) => Ok(Access::with_admin_key(key)),
            None if address.ip().is_loopback() => Ok(Access::Open),
            None => {
                bail!("{address} is not a loopback address: set EVENTRY_ADMIN_KEY to serve on it")
            }
        }
    }

    fn database(&self, address: SocketAddr) -> anyhow::Result<Database> {
        match self.database_url.clone().or_else(|| env::var("DATABASE_URL").ok()) {
            Some(url) => url.parse().map_err(|fault| anyhow!("invalid --database-url: {fault}")),
            None if address.ip().is_loopback() => Ok(Database::embedded()),
            // A deployment that lost its URL must fail, and not start an empty registry on each node.
            None => {
                bail!("{address} is not a loopback address: give --database-url to serve on it")
            }
        }
    }
}

pub async fn serve(args: Args) -> anyhow::Result<()> {
    logging::init(&args.log).context("invalid --log")?;
    let address = args.address().await?;
    let (access, database) = (args.access(address)?, args.database(address)?);
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;

    let settings = Settings { deprecation_notice_days: args.deprecation_notice_days };
    let started = Node::start(database.clone(), settings, args.limits.max_waiting).await;
    let (node, mut tasks) = started.map_err(|cause| anyhow!("cannot open {database}: {cause}"))?;
    if let Some(directory) = &args.seed {
        load_seed(&node, directory, &args.limits).await.context("cannot load the seed")?;
    }

    let stop = stop_signal()?.shared();
    let address = listener.local_addr()?;
    tracing::info!(%address, %database, docs = %format!("http://{address}/docs"), "listening");
    let app = App { node, limits: args.limits, access };
    tokio::select! {
        biased;
        served = http::serve(listener, app, stop.clone()) => served?,
        () = stop.clone().then(|()| sleep(GRACE)) => tracing::warn!("cut off the requests under way"),
        // The tasks end in good order only when the node is dropped.
        Some(Err(panic)) = tasks.join_next() => bail!("a background task failed: {panic}"),
    }
    timeout(Duration::from_secs(1), tasks.join_all()).await.ok();
    tracing::info!("stopped");
    Ok(())
}

async fn load_seed(
    node: &Node,
    directory: &std::path::Path,
    limits: &Limits,
) -> anyhow::Result<()> {
    let loaded = node.sequence() == 0 && {
        let seed = folder::read(directory, limits.max_schema_bytes)?;
        node.write("seed".into(), "", move |tx| tx.load_seed(&seed)).await?
    };
    let directory = directory.display();
    match loaded {
        true => tracing::info!(%directory, "loaded the seed"),
        false => tracing::info!(%directory, "skipped the seed: the registry has been written to"),
    }
    Ok(())
}

/// Completes at Ctrl-C or SIGTERM.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(tokio::signal::ctrl_c().map(drop))
}
