use crate::store::value::SqlValue;

/// The most values in a chunk. It is well under the number of parameters that SQLite takes.
const MAX_VALUES: usize = 8000;
/// The size of one message to the database, which must arrive before the write lock times out.
pub(super) const MAX_BYTES: usize = 2 << 20;

/// A statement that writes to one table, with the rows that it is to be run on.
pub struct BulkStatement {
    pub(super) table: &'static str,
    template: String,
    rows: Vec<Vec<SqlValue>>,
}

impl BulkStatement {
    /// In the template, `{}` stands for the rows, whose columns are named `column1` and so on.
    pub fn new(table: &'static str, template: String) -> Self {
        Self { table, template, rows: Vec::new() }
    }

    /// Adds a row, whose values must have the same types as those of the other rows.
    pub fn push(&mut self, row: impl Into<Vec<SqlValue>>) {
        self.rows.push(row.into());
    }

    /// The rows, in runs that are small enough for one query.
    pub(super) fn chunks(&self) -> Vec<&[Vec<SqlValue>]> {
        let (mut values, mut bytes) = (0, 0);
        let ends_chunk = |row: &Vec<SqlValue>| {
            values += row.len();
            bytes += row.iter().map(SqlValue::bytes).sum::<usize>();
            let is_full = values >= MAX_VALUES || bytes >= MAX_BYTES;
            if is_full {
                (values, bytes) = (0, 0);
            }
            is_full
        };
        self.rows.split_inclusive(ends_chunk).collect()
    }

    /// The statement's text, with a query that yields the rows.
    pub(super) fn with_source(&self, query: &str) -> String {
        self.template.replacen("{}", query, 1)
    }

    /// The statement's text, with a parameter for each value of these rows.
    pub(super) fn with_placeholders(&self, rows: &[Vec<SqlValue>]) -> String {
        let placeholders = rows.iter().enumerate().map(|(index, row)| {
            let numbers = index * row.len() + 1..=(index + 1) * row.len();
            format!("({})", Vec::from_iter(numbers.map(|number| format!("${number}"))).join(","))
        });
        self.with_source(&format!("VALUES {}", Vec::from_iter(placeholders).join(",")))
    }
}
