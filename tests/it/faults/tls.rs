//! TLS to PostgreSQL: a node talks only to the server that it was told to trust.

use tempfile::TempDir;

use super::own_cluster;
use crate::support::{Database, Fsync, Ledger, make_certificates, serve, serve_at};

#[test]
fn verify_full_takes_the_right_server_and_refuses_a_wrong_authority_or_name() {
    let Some(cluster) = own_cluster("TLS to PostgreSQL", Fsync::Off) else { return };
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    make_certificates(folder);
    cluster.require_tls(&folder.join("server.crt"), &folder.join("server.key"));
    let database = Database::create_on(&cluster.url());
    let trusting = |authority: &str| {
        let root = folder.join(format!("{authority}.crt"));
        format!("{}&sslmode=verify-full&sslrootcert={}", database.url(), root.display())
    };

    let (node, ledger) = (serve_at(&trusting("right")), Ledger::default());
    ledger.write_during(&[&node; 2], || {
        database.cut_connections();
        ledger.await_more();
    });
    ledger.audit(&node);

    for (url, cause) in [
        (trusting("wrong"), "UnknownIssuer"),
        (trusting("right") + "&host=localhost", "not valid for name"),
        (database.url() + "&sslmode=disable", "pg_hba.conf"),
    ] {
        let said = serve().option("--database-url", &url).refusal();
        assert!(said.contains(cause), "{said}");
    }
}
