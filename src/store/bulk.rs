use std::{mem, sync::Arc};

use sqlx::AssertSqlSafe;

use super::{Connection, StoreError};

/// Well under the number of parameters that either database takes.
const MAX_CELLS: usize = 4000;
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

/// A statement over many rows, so that a commit does not take a round trip a row.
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

    /// Runs statements that do not depend on each other's rows, in few round trips.
    pub async fn run_all(
        statements: impl IntoIterator<Item = Self>,
        connection: &mut Connection,
    ) -> Result<(), StoreError> {
        let mut batch = Batch::default();
        for Self { template, rows } in statements {
            let mut rows = rows.into_iter().peekable();
            while rows.peek().is_some() {
                let mut tuples = Vec::new();
                while let Some(row) = rows.next_if(|_| !batch.is_full()) {
                    tuples.push(batch.bind(row));
                }
                // Only placeholders go into the text.
                batch
                    .statements
                    .push(template.replace("{}", &format!("VALUES {}", tuples.join(","))));
                if batch.is_full() || !connection.engine.joins_writes() {
                    mem::take(&mut batch).run(connection).await?;
                }
            }
        }
        batch.run(connection).await
    }
}

/// What is sent as one statement.
#[derive(Default)]
struct Batch {
    statements: Vec<String>,
    cells: Vec<Cell>,
    bytes: usize,
}

impl Batch {
    fn is_full(&self) -> bool {
        self.cells.len() >= MAX_CELLS || self.bytes >= MAX_BYTES
    }

    /// Gives the row's placeholders.
    fn bind(&mut self, row: Vec<Cell>) -> String {
        let numbers = (1..=row.len()).map(|at| format!("${}", self.cells.len() + at));
        let tuple = format!("({})", Vec::from_iter(numbers).join(","));
        self.bytes += row.iter().map(Cell::bytes).sum::<usize>();
        self.cells.extend(row);
        tuple
    }

    async fn run(mut self, connection: &mut Connection) -> Result<(), StoreError> {
        let Some(mut sql) = self.statements.pop() else { return Ok(()) };
        if !self.statements.is_empty() {
            let named = self.statements.iter().enumerate().map(|(n, it)| format!("s{n} AS ({it})"));
            sql = format!("WITH {} {sql}", Vec::from_iter(named).join(", "));
        }
        connection.rows::<()>(AssertSqlSafe(sql), &self.cells).await.map(drop)
    }
}
