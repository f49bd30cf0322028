//! Sends bulk statements to PostgreSQL with one bound array for each column.

use std::mem;

use sqlx::{Arguments, AssertSqlSafe, Executor, PgConnection, postgres::PgArguments};

use super::statement::{BulkStatement, MAX_BYTES};
use crate::store::{StoreError, connection::with_timeout, value::SqlValue};

/// Runs the statements in order, joined into as few queries as that order allows. A query takes
/// two round trips, because a statement that is prepared for later does not work behind a pooler.
pub(super) async fn execute(
    connection: &mut PgConnection,
    statements: &[BulkStatement],
) -> Result<(), StoreError> {
    let mut query = JoinedQuery::default();
    for statement in statements {
        for rows in statement.chunks() {
            if !query.can_take(statement, rows) {
                mem::take(&mut query).send(connection).await?;
            }
            query.add(statement, rows)?;
        }
    }
    query.send(connection).await
}

/// Several statements as the `WITH` clauses of one query.
#[derive(Default)]
struct JoinedQuery {
    clauses: Vec<String>,
    arrays: PgArguments,
    tables: Vec<&'static str>,
    bytes: usize,
}

impl JoinedQuery {
    /// PostgreSQL runs the clauses in no fixed order, so no two of them may write to one table.
    /// Foreign keys need no order, since they are checked after the last clause.
    fn can_take(&self, statement: &BulkStatement, rows: &[Vec<SqlValue>]) -> bool {
        !self.tables.contains(&statement.table) && self.bytes + bytes_of(rows) <= MAX_BYTES
    }

    fn add(&mut self, statement: &BulkStatement, rows: &[Vec<SqlValue>]) -> sqlx::Result<()> {
        let mut columns = Vec::new();
        for (index, first) in rows[0].iter().enumerate() {
            let column = rows.iter().map(|row| &row[index]);
            let bound = match first {
                SqlValue::Integer(_) => {
                    self.arrays.add(Vec::from_iter(column.map(SqlValue::expect_integer)))
                }
                SqlValue::Flag(_) => {
                    self.arrays.add(Vec::from_iter(column.map(SqlValue::expect_flag)))
                }
                SqlValue::Text(_) => {
                    self.arrays.add(Vec::from_iter(column.map(SqlValue::expect_text)))
                }
            };
            bound.map_err(sqlx::Error::Encode)?;
            columns.push(format!("unnest(${}) AS column{}", self.arrays.len(), index + 1));
        }
        let sql = statement.with_source(&format!("SELECT {}", columns.join(", ")));
        self.clauses.push(format!("write{} AS ({sql})", self.clauses.len()));
        self.tables.push(statement.table);
        self.bytes += bytes_of(rows);
        Ok(())
    }

    async fn send(self, connection: &mut PgConnection) -> Result<(), StoreError> {
        if self.clauses.is_empty() {
            return Ok(());
        }
        let sql = AssertSqlSafe(format!("WITH {} SELECT 1", self.clauses.join(", ")));
        with_timeout(connection.execute(sqlx::query_with(sql, self.arrays))).await.map(drop)
    }
}

fn bytes_of(rows: &[Vec<SqlValue>]) -> usize {
    rows.iter().flatten().map(SqlValue::bytes).sum()
}
