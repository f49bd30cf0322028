//! The floor: bare axum handlers that do only the work that a row names. It answers on Eventry's
//! paths, so one request serves for both, and runs in a process of its own, as Eventry does.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use bytes::Bytes;
use jsonschema::Validator;
use jsonschema::json::JsonText;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

use crate::fixtures;
use crate::support::{Edit, SEED, schema_body};

/// The floor's process, which ends when this is dropped.
pub struct Floor {
    process: Child,
    url: String,
}

impl Floor {
    pub fn start(database_url: &str) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        let mut process = command.args(["--floor", database_url]).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let url = output.next().context("the floor did not start")??;
        Ok(Self { process, url })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Floor {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

struct Shared {
    event: Validator<JsonText>,
    batch: Validator<JsonText>,
    schema: &'static str,
    reads: mpsc::UnboundedSender<oneshot::Sender<()>>,
    writes: mpsc::UnboundedSender<(String, oneshot::Sender<i64>)>,
}

type App = State<&'static Shared>;

/// Prints its URL, then serves for ever.
#[tokio::main]
pub async fn serve(database_url: &str) -> Result<()> {
    let mut connection = PgConnection::connect(database_url).await?;
    let tables = "CREATE TABLE sequence AS SELECT 0::bigint AS value;
                  CREATE TABLE schemas (id bigint PRIMARY KEY, body text NOT NULL)";
    sqlx::raw_sql(tables).execute(&mut connection).await?;
    let (reads, waiting_reads) = mpsc::unbounded_channel();
    let (writes, waiting_writes) = mpsc::unbounded_channel();

    let event = event_schema()?;
    let options = jsonschema::options_for::<JsonText>().should_validate_formats(true);
    let shared = Shared {
        event: options.build(&event)?,
        batch: options.build(&json!({"type": "array", "items": event}))?,
        schema: schema_body(fixtures::schema()).to_string().leak(),
        reads,
        writes,
    };
    let router = Router::new()
        .route("/api/v1/validate", post(async |app: App, body| validate(&app.event, body)))
        .route("/api/v1/validate/batch", post(async |app: App, body| validate(&app.batch, body)))
        .route("/schemas/ids/{id}", get(async |app: App, _: Path<u64>| app.schema))
        .route("/subjects/{subject}/versions/latest", get(latest))
        .route("/subjects/{subject}/versions", post(register))
        .with_state(&*Box::leak(Box::new(shared)));

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let reader = PgConnection::connect(database_url).await?;
    tokio::spawn(batch_queries(reader, waiting_reads));
    tokio::spawn(batch_commits(connection, waiting_writes));
    Ok(axum::serve(listener, router).await?)
}

/// Acme's envelope around the sample's payload, as one schema.
fn event_schema() -> Result<Value> {
    let envelope: Value =
        serde_saphyr::from_str(&fs::read_to_string(format!("{SEED}/envelopes/acme.yaml"))?)?;
    Ok(envelope["schema"].with("/properties/data", fixtures::schema().without("/$schema")))
}

fn validate(validator: &Validator<JsonText>, body: Bytes) -> Result<&'static str, StatusCode> {
    let valid = JsonText::parse(&body).is_ok_and(|document| validator.is_valid(document.root()));
    valid.then_some(r#"{"valid":true}"#).ok_or(StatusCode::UNPROCESSABLE_ENTITY)
}

async fn latest(app: App) -> &'static str {
    let (done, confirmed) = oneshot::channel();
    app.reads.send(done).expect("the reader runs");
    confirmed.await.expect("the query succeeds");
    app.schema
}

async fn register(app: App, body: String) -> String {
    let (done, committed) = oneshot::channel();
    app.writes.send((body, done)).expect("the writer runs");
    format!(r#"{{"id":{}}}"#, committed.await.expect("the commit succeeds"))
}

/// Makes one query for all the reads that are waiting.
async fn batch_queries(
    mut connection: PgConnection,
    mut waiting: mpsc::UnboundedReceiver<oneshot::Sender<()>>,
) {
    let mut reads = Vec::new();
    while waiting.recv_many(&mut reads, usize::MAX).await > 0 {
        sqlx::query("SELECT value FROM sequence").fetch_one(&mut connection).await.unwrap();
        for done in reads.drain(..) {
            done.send(()).ok();
        }
    }
}

/// Makes one statement, and so one commit, for all the writes that are waiting.
async fn batch_commits(
    mut connection: PgConnection,
    mut waiting: mpsc::UnboundedReceiver<(String, oneshot::Sender<i64>)>,
) {
    const INSERT: &str = "
        WITH bumped AS (UPDATE sequence SET value = value + cardinality($1) RETURNING value)
        INSERT INTO schemas
        SELECT value - cardinality($1) + place, body
        FROM bumped, unnest($1) WITH ORDINALITY AS batch (body, place)
        RETURNING id";
    let mut writes = Vec::new();
    while waiting.recv_many(&mut writes, usize::MAX).await > 0 {
        let (bodies, callers): (Vec<_>, Vec<_>) = writes.drain(..).unzip();
        let ids = sqlx::query_scalar(INSERT).bind(bodies).fetch_all(&mut connection).await.unwrap();
        for (done, id) in callers.into_iter().zip(ids) {
            done.send(id).ok();
        }
    }
}
