//! TLS to PostgreSQL: a node talks only to the server that it was told to trust.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::own_cluster;
use crate::support::{Database, Fsync, Ledger, serve, serve_at};

#[test]
fn verify_full_takes_the_right_server_and_refuses_a_wrong_authority_or_name() {
    let Some(cluster) = own_cluster("TLS to PostgreSQL", Fsync::Off) else { return };
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    certify(folder, "right", "");
    certify(folder, "wrong", "");
    certify(
        folder,
        "server",
        "-CA right.crt -CAkey right.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    );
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

/// Writes `NAME.key` and `NAME.crt`. With no options, the certificate is an authority's own.
fn certify(folder: &Path, name: &str, options: &str) {
    let arguments = format!(
        "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
         -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
    );
    let mut openssl = Command::new("openssl");
    let output = openssl.args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.expect("this test needs the `openssl` command");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
