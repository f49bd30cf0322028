//! Statements over many rows, so that a commit does not take a round trip for each row.

mod postgres;
mod statement;

use sqlx::AssertSqlSafe;

pub(super) use statement::BulkStatement;

use super::{Connection, StoreError, connection::Driver};

impl Connection {
    /// Runs the statements with the same effect as one after the other. All values are parameters,
    /// and so stay out of the statements' text, which the database logs when one fails.
    pub(super) async fn execute_bulk(
        &mut self,
        statements: &[BulkStatement],
    ) -> Result<(), StoreError> {
        if let Driver::Postgres(driver) = &mut self.driver {
            return postgres::execute(driver, statements).await;
        }
        // SQLite has no arrays, and no round trips to save.
        for statement in statements {
            for rows in statement.chunks() {
                let sql = AssertSqlSafe(statement.with_placeholders(rows));
                self.fetch_all::<()>(sql, &rows.concat()).await?;
            }
        }
        Ok(())
    }
}
