//! Where change events go.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use url::Url;

use super::{ChangeEvent, Topic};
use crate::{access::Secret, definition::Definition, events::routing::MAX_KEY_BYTES};

const HIDDEN: &str = "***";
const DEFAULT_NAME: &str = "eventry.changes";
/// About a day of trying.
const DEFAULT_MAX_ATTEMPTS: u32 = 300;

/// What an admin says about a subscription.
#[skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SubscriptionDefinition {
    /// Where the events go: an `https:`, `http:`, `amqps:`, `amqp:`, `rediss:` or `redis:` URL.
    /// Answers hide its secret parts.
    pub url: String,
    /// Signs a webhook. If there is none, the server makes one and shows it once.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub secret: Option<Secret>,
    /// The format of a webhook's body. By default it is `slack` for Slack's own host, and otherwise
    /// `cloudevents`.
    pub format: Option<WebhookFormat>,
    /// The RabbitMQ exchange to publish to. By default it is `eventry.changes`.
    pub exchange: Option<String>,
    /// The Redis stream to add to. By default it is `eventry.changes`.
    pub stream: Option<String>,
    /// The kinds of change event to deliver. By default all are delivered.
    pub events: Option<Vec<Topic>>,
    /// After so many failures an event is a dead letter. By default 300, which takes a day or more.
    pub max_attempts: Option<u32>,
}

impl Definition for SubscriptionDefinition {}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum WebhookFormat {
    CloudEvents,
    /// `{"text": …}`, which Slack, Mattermost and others take.
    Slack,
}

#[derive(PartialEq)]
pub enum Destination {
    Webhook { format: WebhookFormat, secret: Secret },
    Exchange(String),
    Stream(String),
}

/// A definition, made ready for use.
#[derive(PartialEq)]
pub struct Subscription {
    pub name: Arc<str>,
    /// Names its rows in the outbox. A later subscription of the same name has another.
    pub queue: Arc<str>,
    pub definition: SubscriptionDefinition,
    pub url: Url,
    /// `None` for a kind that a later release has added, whose nodes deliver to it.
    pub destination: Option<Destination>,
    pub max_attempts: u32,
}

impl Subscription {
    /// Checks a new definition. No error quotes the URL or the secret.
    pub fn new(
        name: Arc<str>,
        queue: Arc<str>,
        definition: SubscriptionDefinition,
    ) -> Result<Self, String> {
        let subscription = Self::stored(name, queue, definition)?;
        let Self { definition, url, destination, max_attempts, .. } = &subscription;
        definition.check_destination(url, destination.as_ref())?;
        // What follows an unescaped `/`, `?` or `#` in a password would be taken for the path.
        if url.host_str().is_none_or(str::is_empty) || url.fragment().is_some() {
            return Err("url: give a host and no #fragment, and percent-encode a password".into());
        }
        if *max_attempts == 0 || definition.events.as_ref().is_some_and(Vec::is_empty) {
            return Err("nothing would be delivered: leave out maxAttempts or events".into());
        }
        Ok(subscription)
    }

    /// Loads a stored definition. It skips the rules for input, which may have been different in
    /// the release that stored it.
    pub fn stored(
        name: Arc<str>,
        queue: Arc<str>,
        definition: SubscriptionDefinition,
    ) -> Result<Self, String> {
        let url = Url::parse(&definition.url).map_err(|fault| format!("url: {fault}"))?;
        let destination = definition.destination(&url);
        let max_attempts = definition.max_attempts.unwrap_or(DEFAULT_MAX_ATTEMPTS);
        Ok(Self { name, queue, definition, url, destination, max_attempts })
    }

    pub fn wants(&self, event: &ChangeEvent) -> bool {
        self.definition.events.as_ref().is_none_or(|wanted| wanted.contains(&event.topic()))
    }

    /// The definition without the secret, and with those parts of the URL hidden that may be one.
    pub fn shown(&self) -> SubscriptionDefinition {
        let mut url = self.url.clone();
        // A user's name is often an API key.
        if !url.username().is_empty() {
            url.set_username(HIDDEN).ok();
        }
        url.set_password(self.url.password().map(|_| HIDDEN)).ok();
        url.set_query(self.url.query().map(|_| HIDDEN));
        let is_chat = matches!(
            self.destination,
            None | Some(Destination::Webhook { format: WebhookFormat::Slack, .. })
        );
        // Services put tokens in paths, and those are long.
        let is_secret = |step: &&str| is_chat && !step.is_empty() || step.len() >= 20;
        let steps =
            self.url.path().split('/').map(|step| if is_secret(&step) { HIDDEN } else { step });
        url.set_path(&Vec::from_iter(steps).join("/"));
        SubscriptionDefinition { url: url.into(), secret: None, ..self.definition.clone() }
    }
}

impl SubscriptionDefinition {
    /// Takes the parts that answers hide from the stored subscription, so that a client can read a
    /// definition, edit it and put it back.
    pub(crate) fn restore_hidden(&mut self, old: Option<&Subscription>) -> Result<(), String> {
        if let Some(old) = old {
            // Another format might show what the old one hid.
            if self.url == old.shown().url && self.format == old.definition.format {
                self.url.clone_from(&old.definition.url);
            }
            if self.secret.is_none() && self.is_webhook() {
                self.secret.clone_from(&old.definition.secret);
            }
        }
        match self.url.contains(HIDDEN) {
            true => Err(format!("url: {HIDDEN} stands for a hidden part, so give the whole URL")),
            false => Ok(()),
        }
    }

    /// Refuses what a broker's client would pass over. No error quotes the URL or the secret.
    pub(crate) fn refuse_unused_options(&self) -> Result<(), String> {
        let Ok(url) = Url::parse(&self.url) else { return Ok(()) };
        let options: &[&str] = match url.scheme() {
            "amqp" | "amqps" => {
                &["heartbeat", "connection_timeout", "channel_max", "frame_max", "auth_mechanism"]
            }
            "redis" | "rediss" => &["protocol"],
            _ => return Ok(()),
        };
        let mut unseen = options.to_vec();
        for (name, _) in url.query_pairs() {
            let position = unseen.iter().position(|option| *option == name).ok_or_else(|| {
                format!("url: its only options, each given once, are {}", options.join(", "))
            })?;
            unseen.swap_remove(position);
        }
        match self.secret {
            Some(_) => Err("secret: only webhooks are signed; a password goes in the URL".into()),
            None => Ok(()),
        }
    }

    pub(crate) fn is_webhook(&self) -> bool {
        Url::parse(&self.url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    }

    fn destination(&self, url: &Url) -> Option<Destination> {
        let named = |name: &Option<String>| name.as_deref().unwrap_or(DEFAULT_NAME).to_owned();
        match url.scheme() {
            "http" | "https" => {
                let is_slack = url.host_str() == Some("hooks.slack.com");
                let usual =
                    if is_slack { WebhookFormat::Slack } else { WebhookFormat::CloudEvents };
                let format = self.format.unwrap_or(usual);
                Some(Destination::Webhook { format, secret: self.secret.clone()? })
            }
            "amqp" | "amqps" => Some(Destination::Exchange(named(&self.exchange))),
            "redis" | "rediss" => Some(Destination::Stream(named(&self.stream))),
            _ => None,
        }
    }

    fn check_destination(
        &self,
        url: &Url,
        destination: Option<&Destination>,
    ) -> Result<(), String> {
        let named = |field: &'static str, name: &str| {
            let is_fit =
                (1..=MAX_KEY_BYTES).contains(&name.len()) && !name.contains(char::is_control);
            let fault = || format!("{field}: give 1 to {MAX_KEY_BYTES} bytes of plain text");
            is_fit.then_some(field).ok_or_else(fault)
        };
        let own_field = match destination {
            Some(Destination::Webhook { secret, .. }) => {
                secret.check()?;
                "format"
            }
            Some(Destination::Exchange(name)) => named("exchange", name)?,
            Some(Destination::Stream(name)) => {
                if !url.path().trim_matches('/').bytes().all(|byte| byte.is_ascii_digit()) {
                    return Err(
                        "url: its path is a database's number; name the `stream` apart".into()
                    );
                }
                named("stream", name)?
            }
            None => return Err("url: give one of https, http, amqps, amqp, rediss or redis".into()),
        };
        let given = [
            ("format", self.format.is_some()),
            ("exchange", self.exchange.is_some()),
            ("stream", self.stream.is_some()),
        ];
        match given.into_iter().find(|(field, is_given)| *is_given && *field != own_field) {
            Some((field, _)) => Err(format!("{field} does not apply to a {} URL", url.scheme())),
            None => Ok(()),
        }
    }
}
