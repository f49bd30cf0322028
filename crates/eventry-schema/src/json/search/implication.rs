//! What can be told of subschemas without building a value.

use super::{Search, Sub};
use crate::{
    Policy,
    json::{budget::Exhausted, evident, graph::Types},
};

impl<'g> Search<'g> {
    pub(super) fn can_fail(&mut self, sub: Sub<'g>, kind: Types) -> Result<bool, Exhausted> {
        Ok(self.flaws(sub)?.iter().any(|flaw| flaw.suits(kind)))
    }

    /// Whether passing one of the first evidently means passing one of the second. Most of two
    /// revisions is the same, and this is what spares the search all of that.
    pub(super) fn any_implies<'s>(
        &mut self,
        passed: impl IntoIterator<Item = &'s Sub<'g>>,
        failed: impl IntoIterator<Item = &'s Sub<'g>> + Copy,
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
                        let found = evident::reads(reader, writer, Policy::Strict, self.budget)?;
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
