//! Has the registry validate and normalize an event.

use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use reqwest::{Client, StatusCode};
use serde_json::Value;

#[derive(Args)]
pub struct Registry {
    #[arg(long = "registry", env = "EVENTRY_URL", default_value = "http://127.0.0.1:8081")]
    url: String,
    #[arg(long, env = "EVENTRY_KEY", hide_env_values = true)]
    key: Option<String>,
    #[arg(skip)]
    client: Client,
}

impl Registry {
    /// The event as it is to be published: valid, and with the envelope's defaults filled in.
    pub async fn normalize(&self, event: &Value) -> Result<Value> {
        let url = format!("{}/api/v1/validate?normalize=true", self.url.trim_end_matches('/'));
        let mut request = self.client.post(url).timeout(Duration::from_secs(30));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let answer = request.body(event.to_string()).send().await?;
        let (status, body) = (answer.status(), answer.text().await?);
        match status {
            StatusCode::OK => Ok(serde_json::from_str::<Value>(&body)?["event"].take()),
            StatusCode::UNPROCESSABLE_ENTITY => bail!("the registry refused the event: {body}"),
            _ => bail!("the registry answered {status}: {body}"),
        }
    }
}
