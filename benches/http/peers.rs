//! Other servers that do some of the same work.

use anyhow::{Result, ensure};
use url::{Position, Url};

use crate::call::Call;
use crate::contender::Contender;
use crate::fixtures;
use crate::row::Row;
use crate::sample::Sample;
use crate::support::Client;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Peers {
    /// A throwaway Confluent-compatible registry; it gets thousands of new subjects
    #[arg(long, value_name = "URL", value_parser = loopback_url)]
    registry: Option<Url>,
    /// Where a peer serves the schema of the seed's order.placed
    #[arg(long, value_name = "URL", value_parser = loopback_url)]
    schema_url: Option<Url>,
    /// Where a peer validates a posted payload against that schema
    #[arg(long, value_name = "URL", value_parser = loopback_url)]
    validate_url: Option<Url>,
}

impl Peers {
    /// Returns `None` if the options name no peer of this kind.
    pub fn target(&self, contender: Contender, row: &Row) -> Option<Target> {
        let client = |url: &Url| Client::new(&url[..Position::BeforePath]);
        let path = |url: &Url| url[Position::BeforePath..].to_owned();
        let (url, call) = match contender {
            Contender::Registry => {
                let url = self.registry.as_ref()?;
                (url, (row.call)(&Sample::register(&client(url), row.generated, row.subjects)))
            }
            // The one row that both kinds of peer take part in is that of serving a schema.
            _ if row.compared_with.contains(&Contender::Registry) => {
                self.schema_url.as_ref().map(|url| (url, Call::get(path(url))))?
            }
            _ => {
                let url = self.validate_url.as_ref()?;
                (url, Call::post(path(url), fixtures::event()["data"].take()))
            }
        };
        Some(Target { contender, nodes: vec![client(url)], call })
    }
}

fn loopback_url(url: &str) -> Result<Url> {
    let url = Url::parse(url)?;
    let is_loopback = url.host_str().is_some_and(eventry::http::is_loopback_host);
    ensure!(is_loopback && url.scheme() == "http", "load is only ever sent to http://LOOPBACK");
    Ok(url)
}
