//! The servers that a row runs on.

use anyhow::{Context, Result};
use serde_json::json;

use crate::commands;
use crate::floor::Floor;
use crate::support::{
    Client, Cluster, Database, Fsync, Launch, Manner, Receiver, Server, Store, serve,
};
use crate::target::Role;

pub const SEED_TYPES: usize = 42;

/// How Eventry is set up. Unless that is as usual, its floor is the usual Eventry.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// One node on PostgreSQL, with the seed and default options.
    Usual,
    /// It demands a key, and its floor has no metrics either.
    Guarded,
    /// Three webhooks get every change.
    Subscribed,
    Types(usize),
}

/// What lasts for the whole run.
pub struct Bench {
    floor: Floor,
    peer: Option<Client>,
    cluster: Cluster,
}

/// The contenders of one setting, and what they need to stay alive.
pub struct Stage {
    pub clients: Vec<(Role, Client)>,
    _servers: Vec<Server>,
    _receiver: Option<Receiver>,
}

impl Bench {
    pub fn new(peer: Option<&str>) -> Result<Self> {
        let cluster = Cluster::start(Fsync::On).context("PostgreSQL is not installed")?;
        Ok(Self { floor: Floor::start(&cluster.url())?, peer: peer.map(Client::new), cluster })
    }

    /// A seeded server on a database of its own.
    pub fn start(&self, launch: Launch) -> Server {
        launch.seeded().on(&Store::from(&Database::create_on(&self.cluster.url())))
    }

    pub fn stage(&self, setting: Setting) -> Stage {
        let server = self.start(serve());
        let (mut ours, mut receiver) = (server.clone(), None);
        let baseline = match setting {
            Setting::Usual => None,
            Setting::Guarded => {
                ours = server.make_key("bench", "writer", &[]);
                Some(self.start(serve().env("EVENTRY_NO_METRICS", "true")))
            }
            Setting::Subscribed => {
                let url = &receiver.insert(Receiver::start(Manner::Forget)).url;
                for name in ["a", "b", "c"] {
                    server.subscribe(name, json!({"url": url})).gives(201);
                }
                Some(self.start(serve()))
            }
            Setting::Types(count) => {
                commands::add_types(&server, count - SEED_TYPES);
                Some(self.start(serve()))
            }
        };
        let floor = baseline.as_deref().cloned().unwrap_or_else(|| Client::new(self.floor.url()));
        let mut clients = vec![(Role::Eventry, ours), (Role::Floor, floor)];
        clients.extend(self.peer.clone().map(|peer| (Role::Peer, peer)));
        Stage {
            clients,
            _servers: baseline.into_iter().chain([server]).collect(),
            _receiver: receiver,
        }
    }
}
