//! The rows in which two tables differ.

use std::collections::HashMap;

use super::{Field, FieldTable, shape::lists_values};

impl FieldTable {
    /// Each row that differs, as it was and as it is. The root counts as a row.
    pub fn changes<'t>(&'t self, new: &'t Self) -> Vec<(Option<&'t Field>, Option<&'t Field>)> {
        let mut unmatched: HashMap<_, _> = self.compared().map(|it| (&it.path, it)).collect();
        let pairs = new.compared().map(|field| (unmatched.remove(&field.path), field));
        let changed = pairs.filter(|(old, new)| !old.is_some_and(|old| old.says_the_same(new)));
        let mut changes: Vec<_> = changed.map(|(old, new)| (old, Some(new))).collect();
        let removed = self.compared().filter(|it| unmatched.contains_key(&it.path));
        changes.extend(removed.map(|it| (Some(it), None)));
        changes
    }

    fn compared(&self) -> impl Iterator<Item = &Field> {
        self.root.iter().chain(self.rows.iter().skip(self.is_root_a_row.into()))
    }
}

impl Field {
    /// Neither its depth nor the order of its values matters to a payload.
    fn says_the_same(&self, other: &Self) -> bool {
        (&self.kind, self.presence, &self.values) == (&other.kind, other.presence, &other.values)
            && (&self.description, self.is_deprecated) == (&other.description, other.is_deprecated)
            && self.other_constraints().eq(other.other_constraints())
    }

    fn other_constraints(&self) -> impl Iterator<Item = &String> {
        self.constraints.iter().filter(|it| !lists_values(it))
    }
}
