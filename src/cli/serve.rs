use std::{
    env,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, bail};
use clap::{Args as _, builder::BoolishValueParser};
use eventry_core::{
    State,
    access::{Caller, Role},
};
use eventry_schema::STACK_BYTES;
use futures_util::{FutureExt, future::OptionFuture};
use tokio::{
    net::{TcpListener, lookup_host},
    runtime::{Builder, Handle},
    time::{sleep, timeout},
};
use tracing::level_filters::LevelFilter;

use super::{folder, logging, settings, signals, variables};
use crate::{
    http::{self, Access, App, Limits, Oidc, OidcOptions, Tls},
    node::Node,
    outbox,
    store::{Database, SqliteFile},
};

/// How long a stop waits for the requests under way. Kubernetes kills after 30 s.
const GRACE: Duration = Duration::from_secs(25);
/// How long it then waits for the change events under way, which would otherwise be sent again.
const DELIVERY_GRACE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on. Any but a loopback one needs access control and a database URL
    #[arg(long, env = "EVENTRY_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8081")]
    listen: String,

    /// postgres://… or sqlite://PATH [default: $DATABASE_URL, or the file eventry.db]
    #[arg(long, env = "EVENTRY_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,

    /// A catalog folder to load, if the registry has never been written to
    #[arg(long, env = "EVENTRY_SEED", value_name = "DIR")]
    seed: Option<PathBuf>,

    /// A key with the admin role. Prefer the variable: others can see a command line
    #[arg(long, env = "EVENTRY_ADMIN_KEY", value_name = "KEY", hide_env_values = true)]
    admin_key: Option<String>,

    /// The role of callers without a key: reader, writer or admin
    #[arg(long, env = "EVENTRY_ANONYMOUS", value_name = "ROLE")]
    anonymous: Option<Role>,

    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, env = "EVENTRY_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The PEM private key of that certificate
    #[arg(long, env = "EVENTRY_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// How far away a newly announced sunset must be
    #[arg(long, env = "EVENTRY_DEPRECATION_NOTICE_DAYS", value_name = "N")]
    #[arg(default_value_t = settings::DEFAULT_NOTICE_DAYS)]
    deprecation_notice_days: u16,

    /// How long the outbox keeps a change event that is delivered
    #[arg(long, env = "EVENTRY_KEEP_DELIVERED_SECONDS", value_name = "N", default_value_t = 3600)]
    keep_delivered_seconds: u32,

    /// Count nothing, and serve no /metrics, which needs no key and names the event types
    #[arg(long, env = "EVENTRY_NO_METRICS", value_parser = BoolishValueParser::new())]
    no_metrics: bool,

    /// What to log: a level, or a tracing filter
    #[arg(long, env = "EVENTRY_LOG", value_name = "FILTER", default_value = "info")]
    #[arg(value_parser = log_filter)]
    log: String,

    #[command(flatten)]
    oidc: OidcOptions,

    #[command(flatten)]
    limits: Limits,
}

/// A filter takes a lone word that is no level for a module's name, and then logs nothing else.
fn log_filter(filter: &str) -> Result<String, String> {
    let is_unknown_word = |word: &&str| {
        !word.contains(['=', ':', '[', ']'])
            && *word != "eventry"
            && word.parse::<LevelFilter>().is_err()
    };
    match filter.split(',').find(is_unknown_word) {
        Some(word) => Err(format!(
            "{word} is none of off, error, warn, info, debug and trace; for a module, write {word}=LEVEL"
        )),
        None => Ok(filter.to_owned()),
    }
}

impl Args {
    async fn address(&self) -> anyhow::Result<SocketAddr> {
        let addresses = lookup_host(&self.listen).await.ok().into_iter().flatten();
        let address = addresses.min_by_key(SocketAddr::is_ipv6);
        address.with_context(|| format!("--listen {} is not a HOST:PORT", self.listen))
    }

    fn access(&self, address: SocketAddr) -> anyhow::Result<Access> {
        // A secret that is read from a file often ends in a newline, which no header can carry.
        let admin_key = self.admin_key.as_deref().map(str::trim);
        if admin_key == Some("") {
            bail!("EVENTRY_ADMIN_KEY is empty: give it a secret, or unset it");
        }
        let oidc = Oidc::new(self.oidc.clone())
            .map_err(|fault| anyhow!("invalid OIDC settings: {fault}"))?;
        Ok(Access::new(admin_key, oidc, self.anonymous, address.ip().is_loopback()))
    }

    fn database(&self, address: SocketAddr) -> anyhow::Result<Database> {
        match self.database_url.clone().or_else(|| env::var("DATABASE_URL").ok()) {
            Some(url) => url.parse().map_err(|fault| anyhow!("invalid --database-url: {fault}")),
            None if address.ip().is_loopback() => Ok(Database::embedded()),
            // A deployment that lost its URL must fail, and not start an empty registry on each node.
            None => bail!(
                "{address} is not a loopback address: serving on it needs --database-url, and \
                 access control such as EVENTRY_ADMIN_KEY"
            ),
        }
    }

    fn tls(&self) -> anyhow::Result<Option<Tls>> {
        let files = self.tls_cert.as_ref().zip(self.tls_key.as_ref());
        files
            .map(|(chain, key)| Tls::from_pem_files(chain, key))
            .transpose()
            .context("cannot set up TLS")
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let runtime =
        Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    // The outbox has a thread of its own, so that no request or commit waits behind a burst of
    // deliveries.
    let outbox_runtime =
        Builder::new_multi_thread().worker_threads(1).thread_name("outbox").enable_all().build()?;
    let served = runtime.block_on(runtime.spawn(serve(args, outbox_runtime.handle().clone())));
    // The grace periods are over, so the remaining tasks are not waited for.
    outbox_runtime.shutdown_background();
    runtime.shutdown_background();
    served?
}

async fn serve(args: Args, outbox_runtime: Handle) -> anyhow::Result<()> {
    logging::init(&args.log).context("invalid --log")?;
    variables::check_unread(&Args::augment_args(clap::Command::new("serve")))?;
    args.limits.check().map_err(anyhow::Error::msg)?;
    let address = args.address().await?;
    let (access, database, tls) = (args.access(address)?, args.database(address)?, args.tls()?);

    let settings = settings::with_notice_days(args.deprecation_notice_days);
    let file = SqliteFile::open(&database).await;
    let file = file.map_err(|cause| anyhow!("cannot open {database}: {cause}"))?;
    let started =
        Node::start(database.clone(), settings, args.limits.max_waiting, access.restricts()).await;
    let (node, mut tasks) = started.map_err(|cause| anyhow!("cannot open {database}: {cause}"))?;
    if !address.ip().is_loopback()
        && !access.is_configured()
        && node.read_unconfirmed(|state| state.api_keys.is_empty())
    {
        bail!("{address} is not a loopback address: set EVENTRY_ADMIN_KEY to serve on it");
    }
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    if let Some(directory) = &args.seed {
        load_seed(&node, directory, &args.limits).await.context("cannot load the seed")?;
    }
    if let Some(advice) = access.lockout(&node) {
        tracing::warn!(advice, "no one can get in");
    }

    let keep_delivered = Duration::from_secs(args.keep_delivered_seconds.into());
    let mut deliveries = outbox_runtime.spawn(outbox::run_dispatchers(
        node.outbox().clone(),
        node.snapshots(),
        keep_delivered,
    ));

    let stop = signals::stop()?.shared();
    let (address, scheme) = (listener.local_addr()?, if tls.is_some() { "https" } else { "http" });
    tracing::info!(%address, %database, catalog = %format!("{scheme}://{address}/ui"), "listening");
    let metrics = (!args.no_metrics).then(Default::default);
    let app = App { node, limits: args.limits, access, metrics };
    tokio::select! {
        biased;
        () = http::serve(listener, tls, app, stop.clone()) => {}
        () = stop.clone().then(|()| sleep(GRACE)) => tracing::warn!("cut off the requests under way"),
        // The tasks end in good order only when the node is dropped.
        Some(Err(panic)) = tasks.join_next() => bail!("a background task failed: {panic}"),
        Some(cause) = OptionFuture::from(file.as_ref().map(SqliteFile::run_checkpoints)) => {
            bail!("lost {database}: {cause}");
        }
        Err(panic) = &mut deliveries => bail!("the outbox failed: {panic}"),
    }
    timeout(Duration::from_millis(500), tasks.join_all()).await.ok();
    timeout(DELIVERY_GRACE, deliveries).await.ok();
    OptionFuture::from(file.map(SqliteFile::close)).await;
    tracing::info!("stopped");
    Ok(())
}

async fn load_seed(node: &Node, directory: &Path, limits: &Limits) -> anyhow::Result<()> {
    let loaded = node.read_unconfirmed(State::is_new) && {
        let seed = folder::read(directory, limits.max_schema_bytes)?;
        node.write(Caller::admin("seed"), "", move |tx| tx.load_seed(&seed)).await?
    };
    let directory = directory.display();
    match loaded {
        true => tracing::info!(%directory, "loaded the seed"),
        false => tracing::info!(%directory, "skipped the seed: the registry has been written to"),
    }
    Ok(())
}
