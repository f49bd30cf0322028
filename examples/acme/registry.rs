//! Where the registry is, and the key to call it with.

use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder};

#[derive(clap::Args)]
pub struct Registry {
    #[arg(long = "registry", env = "EVENTRY_URL", default_value = "http://127.0.0.1:8081")]
    url: String,
    #[arg(long, env = "EVENTRY_KEY", hide_env_values = true)]
    key: Option<String>,
    #[arg(skip)]
    client: Client,
}

impl Registry {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/api/v1/{path}", self.url.trim_end_matches('/'));
        let request = self.client.request(method, url).timeout(Duration::from_secs(30));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }
}
