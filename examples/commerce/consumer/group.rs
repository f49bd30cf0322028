//! A Redis consumer group. An entry is pending until it is acknowledged, and Redis counts its
//! deliveries, so one mechanism retries failures and takes over from dead instances.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use eventry::{brokers, outbox::backoff};
use redis::{
    AsyncTypedCommands, RedisResult,
    aio::MultiplexedConnection,
    streams::{StreamId, StreamPendingId, StreamReadOptions},
};

const STREAM: &str = "commerce.events";
const DEAD_LETTERS: &str = "commerce.events.dead_letter";
/// Instances share one name, since any of them may claim any entry that is due.
const MEMBER: &str = "worker";
const SWEEP_INTERVAL: Duration = Duration::from_millis(500);
const SWEEP_PAGE: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Delivery {
    pub entry: StreamId,
    /// The first attempt is number 1.
    pub attempt: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Malformed,
    UnsupportedVersion,
    HandlerFailed,
}

pub struct Group {
    redis: MultiplexedConnection,
    name: String,
    due: VecDeque<StreamPendingId>,
    swept_at: Instant,
}

impl Group {
    /// A new group starts at the beginning of the stream.
    pub async fn join(url: &str, name: &str) -> RedisResult<Self> {
        let mut redis = brokers::redis::connect(url, Some(TIMEOUT)).await?;
        match redis.xgroup_create_mkstream(STREAM, name, "0").await {
            Err(error) if error.code() != Some("BUSYGROUP") => return Err(error),
            _ => {}
        }
        Ok(Self { redis, name: name.to_owned(), due: VecDeque::new(), swept_at: Instant::now() })
    }

    /// Entries are taken one at a time, so that a crash costs only one of them an attempt.
    pub async fn next(&mut self) -> RedisResult<Delivery> {
        loop {
            if self.due.is_empty() && self.swept_at.elapsed() >= SWEEP_INTERVAL {
                self.sweep().await?;
            }
            let delivery = match self.due.pop_front() {
                Some(pending) => self.claim(pending).await?,
                None => self.read_new().await?,
            };
            if let Some(delivery) = delivery {
                return Ok(delivery);
            }
        }
    }

    pub async fn acknowledge(&mut self, delivery: &Delivery) -> RedisResult<()> {
        self.redis.xack(STREAM, &self.name, &[&delivery.entry.id]).await.map(drop)
    }

    /// The copy comes first, so a crash may repeat a dead letter but never loses one.
    pub async fn dead_letter(
        &mut self,
        delivery: &Delivery,
        reason: Reason,
        error: &str,
    ) -> RedisResult<()> {
        let entry = &delivery.entry;
        let mut add = redis::cmd("XADD");
        add.arg(DEAD_LETTERS).arg("*");
        for field in entry.map.keys() {
            add.arg(field).arg(entry.get::<Vec<u8>>(field).unwrap_or_default());
        }
        add.arg(("consumer", &self.name)).arg(("entry", &entry.id));
        add.arg(("reason", <&str>::from(reason))).arg(("error", error));
        add.exec_async(&mut self.redis).await?;
        self.acknowledge(delivery).await
    }

    async fn read_new(&mut self) -> RedisResult<Option<Delivery>> {
        let wait = SWEEP_INTERVAL.as_millis() as usize;
        let options = StreamReadOptions::default().group(&self.name, MEMBER).count(1).block(wait);
        let reply = self.redis.xread_options(&[STREAM], &[">"], &options).await?;
        let entry = reply.and_then(|mut reply| reply.keys.pop()?.ids.pop());
        Ok(entry.map(|entry| Delivery { entry, attempt: 1 }))
    }

    /// Finds the pending entries whose backoff is over.
    async fn sweep(&mut self) -> RedisResult<()> {
        let mut start = "-".to_owned();
        loop {
            let page = self.redis.xpending_count(STREAM, &self.name, &start, "+", SWEEP_PAGE);
            let pending = page.await?.ids;
            let Some(last) = pending.last() else { break };
            start = format!("({}", last.id);
            self.due.extend(
                pending.into_iter().filter(|entry| entry.last_delivered_ms >= wait_ms(entry)),
            );
        }
        self.swept_at = Instant::now();
        Ok(())
    }

    /// Takes over a pending entry, or returns `None` if another instance was quicker.
    async fn claim(&mut self, pending: StreamPendingId) -> RedisResult<Option<Delivery>> {
        let (ids, attempt) = ([&pending.id], pending.times_delivered as u32 + 1);
        let claim = self.redis.xclaim(STREAM, &self.name, MEMBER, wait_ms(&pending), &ids);
        Ok(claim.await?.ids.pop().map(|entry| Delivery { entry, attempt }))
    }
}

fn wait_ms(pending: &StreamPendingId) -> usize {
    backoff(pending.times_delivered as u32).as_millis() as usize
}
