//! The servers that a row runs on.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use crate::fixtures;
use crate::floor::Floor;
use crate::support::{
    Client, Cluster, Database, Fsync, Launch, Manner, Receiver, Relay, Server, Store, serve,
};

/// How Eventry is set up for a row. Any but the default deployment is compared with the default
/// one, which then stands in for the floor.
#[derive(Clone, Copy, PartialEq)]
pub enum Deployment {
    /// One node on PostgreSQL, with the seed and default options.
    Default,
    /// A node that demands a key, compared with one that has no key and no metrics.
    WithKey,
    WithWebhooks,
    /// A node with the awkward schemas of [`fixtures::add_variety`].
    VariedSchemas,
    Types(usize),
    Versions(usize),
    Sqlite,
    ThreeNodes,
    RemoteDatabase,
}

impl fmt::Display for Deployment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Default | Self::VariedSchemas => Ok(()),
            Self::WithKey => f.write_str(": with a key and metrics"),
            Self::WithWebhooks => f.write_str(": three webhooks"),
            Self::Types(count) => write!(f, ": {count} types"),
            Self::Versions(count) => write!(f, ": {count} versions"),
            Self::Sqlite => f.write_str(": SQLite"),
            Self::ThreeNodes => f.write_str(": three nodes"),
            Self::RemoteDatabase => f.write_str(": database 5 ms away"),
        }
    }
}

/// The floor and the PostgreSQL cluster, which all rows share.
pub struct Bench {
    floor: Floor,
    cluster: Cluster,
}

/// The servers of one deployment.
pub struct Servers {
    pub nodes: Vec<Server>,
    pub clients: Vec<Client>,
    pub floor: Client,
    /// The relays, receivers and other servers that must run for as long as these do.
    _dependencies: Vec<Box<dyn Any>>,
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

    pub fn deploy(&self, deployment: Deployment) -> Servers {
        let mut dependencies: Vec<Box<dyn Any>> = Vec::new();
        let nodes = match deployment {
            Deployment::Sqlite => Vec::from_iter(serve().seeded().on_each_store().take(1)),
            Deployment::ThreeNodes => {
                let store = self.store();
                (0..3).map(|_| serve().seeded().on(&store)).collect()
            }
            Deployment::RemoteDatabase => {
                let relay = Relay::to(&Database::create_on(&self.cluster.url()));
                relay.delay_answers(Duration::from_millis(5));
                let launch = serve().seeded().option("--database-url", &relay.url());
                dependencies.push(Box::new(relay));
                vec![launch.in_folder(&std::env::temp_dir())]
            }
            _ => vec![self.start(serve())],
        };
        let mut clients: Vec<_> = nodes.iter().map(|node| Client::clone(node)).collect();
        let mut baseline = serve();
        match deployment {
            Deployment::WithKey => {
                let admin = nodes[0].make_key("admin", "admin", &[]);
                clients = vec![admin.make_key("bench", "writer", &[])];
                baseline = baseline.env("EVENTRY_NO_METRICS", "true");
            }
            Deployment::WithWebhooks => {
                let receiver = Receiver::start(Manner::Forget);
                for name in ["a", "b", "c"] {
                    nodes[0].subscribe(name, json!({"url": receiver.url})).gives(201);
                }
                dependencies.push(Box::new(receiver));
            }
            Deployment::VariedSchemas => fixtures::add_variety(&nodes[0]),
            Deployment::Types(count) => {
                fixtures::add_types(&nodes[0], count - fixtures::SEED_TYPES)
            }
            Deployment::Versions(count) => fixtures::add_subjects(&nodes[0], count),
            _ => {}
        }
        let mut floor = Client::new(self.floor.url());
        if deployment != Deployment::Default {
            let baseline = self.start(baseline);
            floor = baseline.clone();
            dependencies.push(Box::new(baseline));
        }
        Servers { nodes, clients, floor, _dependencies: dependencies }
    }
}
