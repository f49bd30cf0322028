//! What can be told of subschemas without building a value.

use super::{SchemaRef, Search};
use crate::{
    Policy,
    json::{budget::Exhausted, graph::Types, structural},
};

impl<'g> Search<'g> {
    pub(super) fn can_fail(
        &mut self,
        schema: SchemaRef<'g>,
        kind: Types,
    ) -> Result<bool, Exhausted> {
        Ok(self.failures(schema)?.iter().any(|failure| failure.allows_type(kind)))
    }

    /// Whether the structural proof shows that one of `passed` implies one of `failed`, which is a
    /// contradiction. Two revisions are mostly the same, and this spares the search those parts.
    pub(super) fn any_implies<'s>(
        &mut self,
        passed: impl IntoIterator<Item = &'s SchemaRef<'g>>,
        failed: impl IntoIterator<Item = &'s SchemaRef<'g>> + Copy,
    ) -> Result<bool, Exhausted>
    where
        'g: 's,
    {
        for &ours in passed {
            for &theirs in failed {
                let implies = match self.implications.get(&(ours, theirs)) {
                    Some(known) => *known,
                    None if ours == theirs => true,
                    None => {
                        let (reader, writer) = ((theirs.graph, theirs.id), (ours.graph, ours.id));
                        let found =
                            structural::accepts_all(reader, writer, Policy::Strict, self.budget)?;
                        *self.implications.entry((ours, theirs)).or_insert(found)
                    }
                };
                if implies {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
