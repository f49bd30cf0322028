use std::{cell::RefCell, sync::Arc};

use eventry_schema::{Fingerprint, InvalidSchema, Loader, Payload, Schema, Source, Violation};

use super::meter::Meter;

/// Remembers the schema of the previous event. The events of a batch mostly share their schema, and
/// threads that fetched the same entry of a cache for each event would slow each other down.
#[derive(Default)]
pub(super) struct LastSchema(RefCell<Option<(Fingerprint, Arc<Schema>)>>);

impl LastSchema {
    pub fn violations(
        &self,
        loader: &dyn Loader,
        source: &Source,
        payload: Payload<'_>,
        limit: usize,
        meter: &Meter<'_>,
    ) -> Result<Vec<Violation>, InvalidSchema> {
        let (mut last, wanted) = (self.0.borrow_mut(), source.fingerprint());
        let (_, schema) = match &mut *last {
            Some(last) if last.0 == wanted => last,
            other => other.insert((wanted, loader.load(source)?)),
        };
        Ok(meter.violations(schema, payload, limit))
    }
}
