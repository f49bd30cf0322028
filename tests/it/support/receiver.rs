//! A webhook receiver on loopback, which can be made to fail or to hang.

use std::future::pending;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, UNIX_EPOCH};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use httpdate::fmt_http_date;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;

use super::eventually;

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Answer(u16),
    /// Answers with this status, and with a `Retry-After` that is a date so many seconds away.
    Postpone(u16, u64),
    /// Answers 200 after 50 ms.
    Dawdle,
    Hang,
    /// Answers 204 and keeps nothing.
    Forget,
}

#[derive(Clone)]
pub struct Received {
    pub headers: HeaderMap,
    pub body: String,
    pub at: Instant,
    pub manner: Manner,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

pub struct Receiver {
    pub url: String,
    state: Arc<Mutex<(Manner, Vec<Received>)>>,
    _runtime: Runtime,
}

impl Receiver {
    pub fn start(manner: Manner) -> Self {
        let state = Arc::new(Mutex::new((manner, Vec::new())));
        let shared = state.clone();
        let receive = async move |headers: HeaderMap, body: String| {
            let manner = {
                let (manner, all) = &mut *shared.lock().unwrap();
                let received = Received { headers, body, at: Instant::now(), manner: *manner };
                all.extend((*manner != Manner::Forget).then_some(received));
                *manner
            };
            let status = match manner {
                Manner::Answer(status) | Manner::Postpone(status, _) => {
                    StatusCode::from_u16(status).unwrap()
                }
                Manner::Forget => StatusCode::NO_CONTENT,
                Manner::Dawdle => {
                    sleep(Duration::from_millis(50)).await;
                    StatusCode::OK
                }
                Manner::Hang => pending().await,
            };
            let date = |seconds| fmt_http_date(UNIX_EPOCH + Duration::from_secs(seconds));
            let dates = match manner {
                // Its clock is far from the sender's.
                Manner::Postpone(_, wait) => Some([("date", date(0)), ("retry-after", date(wait))]),
                _ => None,
            };
            (status, dates, [("location", "/elsewhere")])
        };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(async {
            axum::serve(
                tokio::net::TcpListener::from_std(listener)?,
                Router::new().fallback(receive),
            )
            .await
        });
        Self { url, state, _runtime: runtime }
    }

    pub fn behave(&self, manner: Manner) {
        self.state.lock().unwrap().0 = manner;
    }

    /// Every request so far, whatever its answer.
    pub fn requests(&self) -> Vec<Received> {
        self.state.lock().unwrap().1.clone()
    }

    /// The same, once there are at least so many.
    #[track_caller]
    pub fn await_requests(&self, count: usize) -> Vec<Received> {
        eventually("the requests arrive", || self.state.lock().unwrap().1.len() >= count);
        self.requests()
    }
}
