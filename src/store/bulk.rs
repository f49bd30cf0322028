//! Statements over many rows, so that a commit does not take a round trip a row.

use std::{fmt::Write, mem};

use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::{Connection, StoreError, engine::Engine, value::SqlValue};

/// Well under the number of parameters that SQLite takes.
const MAX_VALUES: usize = 8000;
/// Of one message to the database, which must arrive before the write lock times out.
const MAX_BYTES: usize = 2 << 20;

pub(super) struct BulkStatement {
    /// `{}` stands for a list of values, whose columns are `column1` and so on.
    template: String,
    rows: Vec<Vec<SqlValue>>,
}

impl BulkStatement {
    pub fn new(template: String) -> Self {
        Self { template, rows: Vec::new() }
    }

    pub fn push(&mut self, row: impl Into<Vec<SqlValue>>) {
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
                    || rows.iter().flatten().any(SqlValue::must_be_parameter);
                if takes_parameters || script.text.len() + bytes_of(rows) > MAX_BYTES {
                    script.send(connection).await?;
                }
                if takes_parameters {
                    let sql = AssertSqlSafe(statement.with_placeholders(rows));
                    connection.fetch_all::<()>(sql, &rows.concat()).await?;
                } else {
                    script.add(&statement, rows);
                }
            }
        }
        script.text.extend(ending);
        script.send(connection).await
    }

    /// Its rows, in runs that fit one statement.
    fn parts(&self) -> Vec<&[Vec<SqlValue>]> {
        let (mut values, mut bytes) = (0, 0);
        let is_last = |row: &Vec<SqlValue>| {
            values += row.len();
            bytes += row.iter().map(SqlValue::bytes).sum::<usize>();
            let is_full = values >= MAX_VALUES || bytes >= MAX_BYTES;
            if is_full {
                (values, bytes) = (0, 0);
            }
            is_full
        };
        self.rows.split_inclusive(is_last).collect()
    }

    fn with_placeholders(&self, rows: &[Vec<SqlValue>]) -> String {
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
        rows: &[Vec<SqlValue>],
        mut write_value: impl FnMut(&mut String, &SqlValue) -> std::fmt::Result,
    ) {
        let (before, after) = self.template.split_once("{}").expect("it has a place for its rows");
        sql.push_str(before);
        for (number, row) in rows.iter().enumerate() {
            sql.push_str(if number == 0 { "VALUES " } else { "," });
            for (column, value) in row.iter().enumerate() {
                sql.push(if column == 0 { '(' } else { ',' });
                write_value(sql, value).expect("a string takes any text");
            }
            sql.push(')');
        }
        sql.push_str(after);
    }
}

fn bytes_of(rows: &[Vec<SqlValue>]) -> usize {
    rows.iter().flatten().map(SqlValue::bytes).sum()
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

    fn add(&mut self, statement: &BulkStatement, rows: &[Vec<SqlValue>]) {
        let quote = &self.quote;
        self.text.reserve(bytes_of(rows));
        statement.write(&mut self.text, rows, |sql, value| match value {
            SqlValue::Integer(number) => write!(sql, "{number}"),
            SqlValue::Flag(flag) => write!(sql, "{flag}"),
            SqlValue::Text(None) => write!(sql, "NULL"),
            // The shortest quote is the quickest to read.
            SqlValue::Text(Some(text)) if !text.contains('$') => write!(sql, "$${text}$$"),
            SqlValue::Text(Some(text)) => write!(sql, "{quote}{text}{quote}"),
            SqlValue::Secret(_) => unreachable!("it must be a parameter"),
        });
        self.text.push_str("; ");
    }

    async fn send(&mut self, connection: &mut Connection) -> Result<(), StoreError> {
        match mem::take(&mut self.text) {
            text if text.is_empty() => Ok(()),
            text => connection.execute(AssertSqlSafe(text)).await,
        }
    }
}
