//! Statements over many rows, so that a commit does not take a round trip a row.

use std::{mem, sync::Arc};

use sqlx::AssertSqlSafe;

use super::{Connection, StoreError, database::Engine};

/// Well under the number of parameters that SQLite takes.
const MAX_CELLS: usize = 8000;
const MAX_BYTES: usize = 8 << 20;

/// A value in a row, or a parameter of a statement.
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

pub(super) struct Bulk {
    /// `{}` stands for a query that gives the rows, whose columns are `column1` and so on.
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

    /// Runs statements that do not read each other's rows. Only placeholders go into their text.
    pub async fn run_all(
        statements: impl IntoIterator<Item = Self>,
        connection: &mut Connection,
    ) -> Result<(), StoreError> {
        let (mut parts, mut cells, mut bytes) = (Vec::<Self>::new(), 0, 0);
        for Self { template, rows } in statements {
            let mut part = Self::new(template.clone());
            for row in rows {
                (cells, bytes) =
                    (cells + row.len(), bytes + row.iter().map(Cell::bytes).sum::<usize>());
                part.push(row);
                if cells >= MAX_CELLS || bytes >= MAX_BYTES {
                    parts.push(mem::replace(&mut part, Self::new(template.clone())));
                    send(mem::take(&mut parts), connection).await?;
                    (cells, bytes) = (0, 0);
                }
            }
            parts.extend((!part.rows.is_empty()).then_some(part));
        }
        send(parts, connection).await
    }

    /// With a parameter a cell.
    fn with_values(&self) -> String {
        let width = self.rows[0].len();
        let tuples =
            (0..self.rows.len()).map(|row| format!("({})", numbered("$", row * width, width)));
        self.template.replace("{}", &format!("VALUES {}", Vec::from_iter(tuples).join(",")))
    }

    /// With an array a column, which are added to those of the statements before it.
    fn with_arrays(self, arrays: &mut Vec<Vec<Cell>>) -> String {
        let (first, width) = (arrays.len(), self.rows[0].len());
        arrays.resize_with(first + width, || Vec::with_capacity(self.rows.len()));
        for row in self.rows {
            arrays[first..].iter_mut().zip(row).for_each(|(array, cell)| array.push(cell));
        }
        let (parameters, columns) = (numbered("$", first, width), numbered("column", 0, width));
        self.template.replace("{}", &format!("SELECT * FROM unnest({parameters}) AS t ({columns})"))
    }
}

/// PostgreSQL gets them as one statement, whose text does not grow with the rows: parsing and
/// planning a list of values would cost it more than storing them.
async fn send(parts: Vec<Bulk>, connection: &mut Connection) -> Result<(), StoreError> {
    if connection.engine == Engine::Sqlite {
        for part in parts {
            connection.rows::<()>(AssertSqlSafe(part.with_values()), &part.rows.concat()).await?;
        }
        return Ok(());
    }
    let mut arrays = Vec::new();
    let mut statements: Vec<_> = parts.into_iter().map(|it| it.with_arrays(&mut arrays)).collect();
    let Some(mut sql) = statements.pop() else { return Ok(()) };
    if !statements.is_empty() {
        let named = statements.iter().enumerate().map(|(n, it)| format!("s{n} AS ({it})"));
        sql = format!("WITH {} {sql}", Vec::from_iter(named).join(", "));
    }
    connection.run_with_arrays(AssertSqlSafe(sql), &arrays).await
}

/// `count` names, whose numbers follow `after`.
fn numbered(prefix: &str, after: usize, count: usize) -> String {
    Vec::from_iter((1..=count).map(|n| format!("{prefix}{}", after + n))).join(",")
}
