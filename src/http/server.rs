//! Accepting connections, and not letting a slow client keep one.

use std::{fs, path::Path, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use axum::http::Request;
use eventry_schema::bom;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::{GracefulShutdown, Watcher},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, BufWriter},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs,
        pki_types::{
            CertificateDer, PrivateKeyDer,
            pem::{self, PemObject},
        },
    },
};

use super::{App, drain::DrainOnDrop, gate::Gate};

const MAX_HANDSHAKE: Duration = Duration::from_secs(5);

/// The server's certificate, ready for use.
#[derive(Clone)]
pub struct Tls(TlsAcceptor);

impl Tls {
    pub fn from_pem_files(chain: &Path, key: &Path) -> anyhow::Result<Self> {
        let certificates = read_pem(chain, |pem| CertificateDer::pem_slice_iter(pem).collect())?;
        let key = read_pem(key, PrivateKeyDer::from_pem_slice)?;
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(certificates, key)?;
        Ok(Self(Arc::new(config).into()))
    }
}

fn read_pem<T>(path: &Path, parse: fn(&[u8]) -> Result<T, pem::Error>) -> anyhow::Result<T> {
    let unreadable = || format!("cannot read {} as PEM", path.display());
    let text = fs::read_to_string(path).with_context(unreadable)?;
    parse(bom::strip(&text).as_bytes()).with_context(unreadable)
}

/// Serves until `stop` completes, then finishes the requests under way.
pub async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    app: App,
    stop: impl Future<Output = ()>,
) {
    let slots = Arc::new(Semaphore::new(app.limits.max_connections));
    let (gate, graceful, mut stop) =
        (Arc::new(Gate::new(app)), GracefulShutdown::new(), pin!(stop));
    loop {
        let next = async { (slots.clone().acquire_owned().await, listener.accept().await) };
        let (slot, accepted) = tokio::select! {
            next = next => next,
            () = &mut stop => break,
        };
        match accepted {
            Ok((stream, _)) => {
                let connection =
                    set_up_connection(stream, tls.clone(), gate.clone(), graceful.watcher());
                tokio::spawn(async move { (connection.await, slot) });
            }
            // Most likely out of file descriptors, until some connection ends.
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    graceful.shutdown().await;
}

/// Sets the socket's options, does the TLS handshake if there is one, and serves the connection.
async fn set_up_connection(stream: TcpStream, tls: Option<Tls>, gate: Arc<Gate>, watcher: Watcher) {
    let client_timeout = gate.app.limits.client_timeout();
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(client_timeout));
    let stream = Box::pin(stream);
    match tls {
        // The buffer joins a small answer's head and body, since one write is cheaper than two.
        None => serve_connection(BufWriter::new(stream), gate, watcher).await,
        // A shutdown waits for handshakes under way, so their timeout is short.
        Some(Tls(acceptor)) => {
            let handshake = timeout(client_timeout.min(MAX_HANDSHAKE), acceptor.accept(stream));
            if let Ok(Ok(stream)) = handshake.await {
                serve_connection(stream, gate, watcher).await;
            }
        }
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    gate: Arc<Gate>,
    watcher: Watcher,
) {
    let mut http = http1::Builder::new();
    // The header timeout includes the wait for a request, so it closes idle connections too.
    http.timer(TokioTimer::new()).header_read_timeout(gate.app.limits.client_timeout());
    let service = service_fn(move |request: Request<Incoming>| {
        gate.clone().handle(DrainOnDrop::wrap(request))
    });
    // A connection that the client breaks off is not worth logging.
    watcher.watch(http.serve_connection(TokioIo::new(stream), service)).await.ok();
}
