//! Posts events to a webhook, signed by the Standard Webhooks scheme.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Mutex,
    time::{Duration, Instant, SystemTime},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use eventry_core::subscriptions::WebhookFormat;
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::{
    Client, StatusCode, Url,
    header::{CONTENT_TYPE, DATE, HeaderMap, RETRY_AFTER},
    redirect,
};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{
    attempt::{DELIVERY_TIMEOUT, DeliveryError, DeliveryResult, Retry},
    backoff::MAX_BACKOFF,
};
use crate::store::Message;

/// How many requests are under way at once. Events about one subject share a lane, and so keep
/// their order.
const LANES: usize = 8;
/// No request starts later than this in a batch, so that the last one ends within the lease.
const START_DEADLINE: Duration = Duration::from_secs(5);

pub(super) struct Webhook {
    client: Result<Client, DeliveryError>,
    url: Url,
    format: WebhookFormat,
    signer: Hmac<Sha256>,
    /// No request starts before this, since the receiver has asked for a pause.
    resumes_at: Mutex<Instant>,
}

impl Webhook {
    pub fn new(url: Url, format: WebhookFormat, key: Vec<u8>) -> Self {
        let client = Client::builder()
            .redirect(redirect::Policy::none())
            .timeout(DELIVERY_TIMEOUT)
            .user_agent(concat!("eventry/", env!("CARGO_PKG_VERSION")))
            .build();
        let signer = Hmac::new_from_slice(&key).expect("a key may have any length");
        Self {
            client: client.map_err(transport_error),
            url,
            format,
            signer,
            resumes_at: Instant::now().into(),
        }
    }

    /// What is left of the pause that the receiver has asked for.
    pub fn remaining_pause(&self) -> Duration {
        self.resumes_at.lock().expect("no holder of the lock panics").duration_since(Instant::now())
    }

    pub async fn publish(
        &self,
        batch: &[Message],
        is_wanted: &impl Fn() -> bool,
    ) -> Vec<Option<DeliveryResult>> {
        // A chat takes about one message a second, and people read it in order.
        let lane_count = if self.format == WebhookFormat::Slack { 1 } else { LANES };
        let (mut lanes, hasher) = (vec![Vec::new(); lane_count], RandomState::new());
        for (position, message) in batch.iter().enumerate() {
            lanes[hasher.hash_one(&message.subject) as usize % lane_count].push(position);
        }
        let started = Instant::now();
        let lanes = lanes.into_iter().map(|lane| async move {
            let mut results = Vec::new();
            for position in lane {
                if started.elapsed() >= START_DEADLINE
                    || !self.remaining_pause().is_zero()
                    || !is_wanted()
                {
                    break;
                }
                results.push((position, self.post(&batch[position]).await));
            }
            results
        });
        let mut results = vec![None; batch.len()];
        for (position, result) in join_all(lanes).await.into_iter().flatten() {
            results[position] = Some(result);
        }
        results
    }

    async fn post(&self, Message { event_id, event, .. }: &Message) -> DeliveryResult {
        let (media_type, body) = match self.format {
            WebhookFormat::CloudEvents => ("application/cloudevents+json", event.clone()),
            WebhookFormat::Slack => ("application/json", slack_message(event)),
        };
        let time = Timestamp::now().as_second();
        let client = self.client.as_ref().map_err(DeliveryError::clone)?;
        let request = client
            .post(self.url.clone())
            .header(CONTENT_TYPE, media_type)
            .header("webhook-id", event_id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", self.sign(event_id, time, &body));
        let mut answer = request.body(body).send().await.map_err(transport_error)?;
        // The connection can be used again only if the body is read, which is cheap if it is short.
        if answer.content_length().is_some_and(|length| length <= 4096) {
            while let Ok(Some(_)) = answer.chunk().await {}
        }
        let status = answer.status();
        let retry = match status {
            _ if status.is_success() => return Ok(event_id.clone()),
            StatusCode::GONE => Retry::Never,
            _ => {
                let pause = requested_pause(status, answer.headers());
                let mut resumes_at = self.resumes_at.lock().expect("no holder of the lock panics");
                *resumes_at = (Instant::now() + pause).max(*resumes_at);
                Retry::NotBefore(pause)
            }
        };
        Err(DeliveryError { cause: format!("the receiver answered {status}"), retry })
    }

    fn sign(&self, id: &str, time: i64, body: &str) -> String {
        let signer = self.signer.clone().chain_update(format!("{id}.{time}.")).chain_update(body);
        format!("v1,{}", BASE64_STANDARD.encode(signer.finalize().into_bytes()))
    }
}

fn requested_pause(status: StatusCode, headers: &HeaderMap) -> Duration {
    let text = |name| headers.get(name)?.to_str().ok();
    let time = |name| httpdate::parse_http_date(text(name)?).ok();
    let in_seconds = text(RETRY_AFTER).and_then(|text| text.parse().ok()).map(Duration::from_secs);
    let until_date = || {
        // A date is by the receiver's clock, which may differ from ours.
        let now = time(DATE).unwrap_or_else(SystemTime::now);
        time(RETRY_AFTER)?.duration_since(now).ok()
    };
    let fallback = Duration::from_secs((status == StatusCode::TOO_MANY_REQUESTS).into());
    in_seconds.or_else(until_date).unwrap_or(fallback).min(MAX_BACKOFF)
}

/// Slack's markup is escaped, because a name such as `<!channel>` would notify everyone.
fn slack_message(event: &str) -> String {
    let event: Value = serde_json::from_str(event).unwrap_or_default();
    let summary = event["data"]["summary"].as_str().unwrap_or_default();
    let text = summary.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({"text": text, "mrkdwn": false}).to_string()
}

fn transport_error(error: reqwest::Error) -> DeliveryError {
    DeliveryError::transient(format!("{:#}", anyhow::Error::new(error.without_url())))
}
