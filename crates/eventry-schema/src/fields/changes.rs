//! The rows in which two tables differ.

use std::collections::HashMap;

use super::{Field, FieldTable, shape::lists_values};

impl FieldTable {
    /// Each row that differs, as it was and as it is. The root counts as a row.
    pub fn changes<'t>(&'t self, new: &'t Self) -> Vec<(Option<&'t Field>, Option<&'t Field>)> {
        let mut unmatched: HashMap<_, _> =
            self.rows_with_root().map(|row| (&row.path, row)).collect();
        let pairs = new.rows_with_root().map(|field| (unmatched.remove(&field.path), field));
        let changed = pairs.filter(|(old, new)| !old.is_some_and(|old| old.is_equivalent_to(new)));
        let mut changes: Vec<_> = changed.map(|(old, new)| (old, Some(new))).collect();
        let removed = self.rows_with_root().filter(|row| unmatched.contains_key(&row.path));
        changes.extend(removed.map(|row| (Some(row), None)));
        changes
    }

    fn rows_with_root(&self) -> impl Iterator<Item = &Field> {
        self.root.iter().chain(self.rows.iter().skip(self.is_root_a_row.into()))
    }
}

impl Field {
    /// Whether two rows say the same. Neither a row's depth nor the order of its values matters to
    /// a payload.
    fn is_equivalent_to(&self, other: &Self) -> bool {
        (&self.kind, self.presence, &self.values) == (&other.kind, other.presence, &other.values)
            && (&self.description, self.is_deprecated) == (&other.description, other.is_deprecated)
            && self.other_constraints().eq(other.other_constraints())
    }

    fn other_constraints(&self) -> impl Iterator<Item = &String> {
        self.constraints.iter().filter(|constraint| !lists_values(constraint))
    }
}
