//! Statements over many rows, so that a commit does not take a round trip a row.

use std::{fmt::Write, mem, sync::Arc};

use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Connection, StoreError, database::Engine};

/// Well under the number of parameters that SQLite takes.
const MAX_CELLS: usize = 8000;
/// Of one message to the database, which must arrive before the write lock times out.
const MAX_BYTES: usize = 2 << 20;

/// A value in a row, or a parameter of a statement.
#[derive(Clone)]
pub(super) enum Cell {
    Integer(i64),
    Flag(bool),
    Text(Option<Arc<str>>),
    /// Never part of a statement's text, which the database logs when it fails.
    Secret(Arc<str>),
}

impl Cell {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn integer(number: impl Into<i64>) -> Self {
        Self::Integer(number.into())
    }

    /// At most what it takes in a statement's text.
    fn bytes(&self) -> usize {
        if let Self::Text(Some(text)) | Self::Secret(text) = self { text.len() + 72 } else { 24 }
    }

    /// A NUL would end the statement's text. As a parameter it gets an error that names it.
    fn must_be_parameter(&self) -> bool {
        match self {
            Self::Text(Some(text)) => text.contains('\0'),
            other => matches!(other, Self::Secret(_)),
        }
    }
}

pub(super) struct Bulk {
    /// `{}` stands for a list of values, whose columns are `column1` and so on.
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

    /// Runs the statements in order, and then `ending`, if there is one.
    pub async fn run_all(
        statements: impl IntoIterator<Item = Self>,
        ending: Option<String>,
        connection: &mut Connection,
    ) -> Result<(), StoreError> {
        let mut script = Script::new();
        for statement in statements {
            for rows in statement.parts() {
                let takes_parameters = connection.engine == Engine::Sqlite
                    || rows.iter().flatten().any(Cell::must_be_parameter);
                if takes_parameters || script.text.len() + bytes_of(rows) > MAX_BYTES {
                    script.send(connection).await?;
                }
                if takes_parameters {
                    let sql = AssertSqlSafe(statement.with_placeholders(rows));
                    connection.rows::<()>(sql, &rows.concat()).await?;
                } else {
                    script.add(&statement, rows);
                }
            }
        }
        script.text.extend(ending);
        script.send(connection).await
    }

    /// Its rows, in runs that fit one statement.
    fn parts(&self) -> Vec<&[Vec<Cell>]> {
        let (mut cells, mut bytes) = (0, 0);
        let is_last = |row: &Vec<Cell>| {
            cells += row.len();
            bytes += row.iter().map(Cell::bytes).sum::<usize>();
            let is_full = cells >= MAX_CELLS || bytes >= MAX_BYTES;
            if is_full {
                (cells, bytes) = (0, 0);
            }
            is_full
        };
        self.rows.split_inclusive(is_last).collect()
    }

    fn with_placeholders(&self, rows: &[Vec<Cell>]) -> String {
        let (mut sql, mut count) = (String::new(), 0);
        self.write(&mut sql, rows, |sql, _| {
            count += 1;
            write!(sql, "${count}")
        });
        sql
    }

    fn write(
        &self,
        sql: &mut String,
        rows: &[Vec<Cell>],
        mut write_cell: impl FnMut(&mut String, &Cell) -> std::fmt::Result,
    ) {
        let (before, after) = self.template.split_once("{}").expect("it has a place for its rows");
        sql.push_str(before);
        for (number, row) in rows.iter().enumerate() {
            sql.push_str(if number == 0 { "VALUES " } else { "," });
            for (column, cell) in row.iter().enumerate() {
                sql.push(if column == 0 { '(' } else { ',' });
                write_cell(sql, cell).expect("a string takes any text");
            }
            sql.push(')');
        }
        sql.push_str(after);
    }
}

fn bytes_of(rows: &[Vec<Cell>]) -> usize {
    rows.iter().flatten().map(Cell::bytes).sum()
}

/// Statements that go to PostgreSQL as one text, in one round trip. With parameters each would take
/// two, since a statement that is prepared for later does not work behind a pooler.
struct Script {
    text: String,
    /// What stands on both sides of a text, which then needs no escaping. It is drawn at random
    /// after the texts are fixed, so none of them can hold it.
    quote: String,
}

impl Script {
    fn new() -> Self {
        Self { text: String::new(), quote: format!("$q{}$", Uuid::new_v4().simple()) }
    }

    fn add(&mut self, statement: &Bulk, rows: &[Vec<Cell>]) {
        let quote = &self.quote;
        self.text.reserve(bytes_of(rows));
        statement.write(&mut self.text, rows, |sql, cell| match cell {
            Cell::Integer(number) => write!(sql, "{number}"),
            Cell::Flag(flag) => write!(sql, "{flag}"),
            Cell::Text(None) => write!(sql, "NULL"),
            // The shortest quote is the quickest to read.
            Cell::Text(Some(text)) if !text.contains('$') => write!(sql, "$${text}$$"),
            Cell::Text(Some(text)) => write!(sql, "{quote}{text}{quote}"),
            Cell::Secret(_) => unreachable!("it must be a parameter"),
        });
        self.text.push_str("; ");
    }

    async fn send(&mut self, connection: &mut Connection) -> Result<(), StoreError> {
        match mem::take(&mut self.text) {
            text if text.is_empty() => Ok(()),
            text => connection.run(AssertSqlSafe(text)).await,
        }
    }
}
