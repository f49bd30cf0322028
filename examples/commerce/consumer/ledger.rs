//! The handler, which is the part to replace.

use anyhow::{Result, bail};
use serde::Deserialize;
use sqlx::PgTransaction;

use crate::event::Event;

pub const EVENT_TYPE: &str = "commerce.payment.received";

pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS ledger (
    booked_by text NOT NULL,
    payment_id text NOT NULL,
    minor_units bigint NOT NULL,
    currency text NOT NULL,
    from_version bigint NOT NULL
)";

#[derive(Deserialize)]
struct PaymentV1 {
    payment_id: String,
    cents: i64,
}

#[derive(Deserialize)]
struct PaymentV2 {
    payment_id: String,
    amount: Amount,
}

#[derive(Deserialize)]
struct Amount {
    minor_units: i64,
    currency: String,
}

impl From<PaymentV1> for PaymentV2 {
    fn from(PaymentV1 { payment_id, cents }: PaymentV1) -> Self {
        Self { payment_id, amount: Amount { minor_units: cents, currency: "USD".to_owned() } }
    }
}

pub async fn book(transaction: &mut PgTransaction<'_>, name: &str, event: &Event) -> Result<()> {
    let PaymentV2 { payment_id, amount } = match event.v {
        1 => PaymentV1::deserialize(&event.payload)?.into(),
        2 => PaymentV2::deserialize(&event.payload)?,
        other => bail!("there is no reader for v{other}"),
    };
    sqlx::query("INSERT INTO ledger VALUES ($1, $2, $3, $4, $5)")
        .bind(name)
        .bind(payment_id)
        .bind(amount.minor_units)
        .bind(amount.currency)
        .bind(event.v)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
