//! A node or PostgreSQL dies under load.

use super::own_cluster;
use crate::support::{Database, Fsync, Ledger, Store, serve};

#[test]
fn a_node_killed_in_mid_write_has_lost_nothing() {
    for store in Store::each() {
        let node = serve().on(&store);
        let ledger = Ledger::default();
        ledger.write_during(&[&node; 4], || node.signal("KILL"));
        ledger.audit(&serve().on(&store));
    }
}

#[test]
fn no_id_is_lost_or_given_out_twice_when_a_node_and_postgres_crash() {
    let Some(cluster) = own_cluster("a crash of PostgreSQL", Fsync::On) else { return };
    let store = Store::from(&Database::create_on(&cluster.url()));
    let (victim, survivor) = (serve().on(&store), serve().on(&store));
    let ledger = Ledger::default();
    ledger.write_during(&[&victim, &survivor, &victim, &survivor], || {
        victim.signal("KILL");
        cluster.crash();
        cluster.boot();
        ledger.await_more();
    });
    ledger.audit(&survivor);
    ledger.audit(&serve().on(&store));
}
