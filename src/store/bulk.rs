use std::sync::Arc;

use sqlx::AssertSqlSafe;

use super::{Connection, StoreError};

/// Well under the number of parameters that either database takes.
const MAX_ROWS: usize = 500;
const MAX_BYTES: usize = 8 << 20;

/// A parameter of a statement.
#[derive(Clone)]
pub(super) enum Cell {
    Integer(i64),
    Flag(bool),
    Text(Option<Arc<str>>),
}

impl Cell {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn integer(number: impl Into<i64>) -> Self {
        Self::Integer(number.into())
    }

    fn bytes(&self) -> usize {
        if let Self::Text(Some(text)) = self { text.len() } else { 8 }
    }
}

/// A statement over many rows, so that a commit takes a round trip a table and not one a row.
pub(super) struct Bulk {
    /// `{}` stands for the `VALUES` list.
    template: String,
    rows: Vec<Vec<Cell>>,
}

impl Bulk {
    pub fn new(template: String) -> Self {
        Self { template, rows: Vec::new() }
    }

    pub fn push(&mut self, row: impl Into<Vec<Cell>>) {
        self.rows.push(row.into());
    }

    pub async fn run(self, connection: &mut Connection) -> Result<(), StoreError> {
        let mut rows = self.rows.into_iter().peekable();
        while rows.peek().is_some() {
            let (mut tuples, mut cells, mut bytes) = (Vec::new(), Vec::new(), 0);
            while let Some(row) = rows.next_if(|_| tuples.len() < MAX_ROWS && bytes < MAX_BYTES) {
                bytes += row.iter().map(Cell::bytes).sum::<usize>();
                let placeholders: Vec<_> =
                    (1..=row.len()).map(|at| format!("${}", cells.len() + at)).collect();
                tuples.push(format!("({})", placeholders.join(",")));
                cells.extend(row);
            }
            // Only placeholders go into the text.
            let sql = self.template.replace("{}", &format!("VALUES {}", tuples.join(",")));
            connection.rows::<()>(AssertSqlSafe(sql), &cells).await?;
        }
        Ok(())
    }
}
