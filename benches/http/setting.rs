//! The servers that a row runs on.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use crate::floor::Floor;
use crate::stock;
use crate::support::{
    Client, Cluster, Database, Fsync, Launch, Manner, Receiver, Relay, Server, Store, serve,
};

/// How Eventry is set up. Unless that is as usual, its floor is the usual Eventry.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// One node on PostgreSQL, with the seed and default options.
    Usual,
    /// It demands a key, and its floor has no metrics either.
    Guarded,
    Subscribed,
    /// With the awkward schemas of [`stock::add_variety`].
    Varied,
    Types(usize),
    Versions(usize),
    Sqlite,
    ThreeNodes,
    Distant,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Usual | Self::Varied => Ok(()),
            Self::Guarded => f.write_str(": with a key and metrics"),
            Self::Subscribed => f.write_str(": three webhooks"),
            Self::Types(count) => write!(f, ": {count} types"),
            Self::Versions(count) => write!(f, ": {count} versions"),
            Self::Sqlite => f.write_str(": SQLite"),
            Self::ThreeNodes => f.write_str(": three nodes"),
            Self::Distant => f.write_str(": database 5 ms away"),
        }
    }
}

/// What lasts for the whole run.
pub struct Bench {
    floor: Floor,
    cluster: Cluster,
}

/// The servers of one setting.
pub struct Stage {
    pub nodes: Vec<Server>,
    pub clients: Vec<Client>,
    pub floor: Client,
    /// What they need alive.
    _props: Vec<Box<dyn Any>>,
}

impl Bench {
    pub fn new() -> Result<Self> {
        let cluster = Cluster::start(Fsync::On).context("PostgreSQL is not installed")?;
        Ok(Self { floor: Floor::start(&cluster.url())?, cluster })
    }

    pub fn store(&self) -> Store {
        Store::from(&Database::create_on(&self.cluster.url()))
    }

    /// A seeded server on a database of its own.
    pub fn start(&self, launch: Launch) -> Server {
        launch.seeded().on(&self.store())
    }

    pub fn stage(&self, setting: Setting) -> Stage {
        let mut props: Vec<Box<dyn Any>> = Vec::new();
        let nodes = match setting {
            Setting::Sqlite => Vec::from_iter(serve().seeded().on_each_store().take(1)),
            Setting::ThreeNodes => {
                let store = self.store();
                (0..3).map(|_| serve().seeded().on(&store)).collect()
            }
            Setting::Distant => {
                let relay = Relay::to(&Database::create_on(&self.cluster.url()));
                relay.delay_answers(Duration::from_millis(5));
                let launch = serve().seeded().option("--database-url", &relay.url());
                props.push(Box::new(relay));
                vec![launch.in_folder(&std::env::temp_dir())]
            }
            _ => vec![self.start(serve())],
        };
        let mut clients: Vec<_> = nodes.iter().map(|node| Client::clone(node)).collect();
        let mut usual = serve();
        match setting {
            Setting::Guarded => {
                clients = vec![nodes[0].make_key("bench", "writer", &[])];
                usual = usual.env("EVENTRY_NO_METRICS", "true");
            }
            Setting::Subscribed => {
                let receiver = Receiver::start(Manner::Forget);
                for name in ["a", "b", "c"] {
                    nodes[0].subscribe(name, json!({"url": receiver.url})).gives(201);
                }
                props.push(Box::new(receiver));
            }
            Setting::Varied => stock::add_variety(&nodes[0]),
            Setting::Types(count) => stock::add_types(&nodes[0], count - stock::SEED_TYPES),
            Setting::Versions(count) => stock::add_subjects(&nodes[0], count),
            _ => {}
        }
        let mut floor = Client::new(self.floor.url());
        if setting != Setting::Usual {
            let usual = self.start(usual);
            floor = usual.clone();
            props.push(Box::new(usual));
        }
        Stage { nodes, clients, floor, _props: props }
    }
}
