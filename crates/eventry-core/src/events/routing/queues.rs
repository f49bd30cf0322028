//! The names of queues. Each depends on its own parts alone, so a consumer can work out its own.
//!
//! The last word says what a queue is for and a consumer is one word, so no two names collide.

use sha2::{Digest, Sha256};

/// AMQP's limit on the name of an exchange or a queue, and on a routing key.
pub const MAX_KEY_BYTES: usize = 255;

/// RabbitMQ keeps the names with this prefix for itself.
pub const RESERVED_PREFIX: &str = "amq.";
const HASH_BYTES: usize = 16;

/// Where a consumer gets one exchange's events. Letter case does not count in its name.
pub fn consumer_queue(exchange: &str, consumer: &str) -> String {
    queue_name(&format!("{exchange}.{}", word(consumer)), "queue")
}

/// The queue that holds a message for some seconds, and then returns it to the [`consumer_queue`].
pub fn delay_queue(exchange: &str, consumer: &str, seconds: u32) -> String {
    queue_name(&format!("{exchange}.{}", word(consumer)), &format!("retry-{seconds}s"))
}

pub fn dead_letter_queue(exchange: &str) -> String {
    queue_name(exchange, "dlq")
}

/// A consumer's name as one word: in lower case, and encoded as in a form, dots included.
fn word(consumer: &str) -> String {
    let consumer = consumer.to_lowercase();
    String::from_iter(form_urlencoded::byte_serialize(consumer.as_bytes())).replace('.', "%2E")
}

/// A name that is too long or reserved is altered, and a hash keeps it apart from others. So is one
/// that looks altered, or it could be another's.
fn queue_name(stem: &str, purpose: &str) -> String {
    let name = format!("{stem}.{purpose}");
    let is_reserved = name.starts_with(RESERVED_PREFIX);
    let is_hash = |text: &str| {
        text.len() == 2 * HASH_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let looks_altered = stem.rsplit_once('~').is_some_and(|(_, end)| is_hash(end));
    if name.len() <= MAX_KEY_BYTES && !is_reserved && !looks_altered {
        return name;
    }
    let hash = Sha256::digest(stem).into_iter().take(HASH_BYTES).map(|byte| format!("{byte:02x}"));
    let head = if is_reserved { "_" } else { "" };
    let tail = format!("~{}.{purpose}", String::from_iter(hash));
    let end = stem.floor_char_boundary(MAX_KEY_BYTES - head.len() - tail.len());
    format!("{head}{}{tail}", &stem[..end])
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let long = "é".repeat(127);
        let parts = ["a", "a.b", "b", "a b", "a+b", "a%2Eb", "dlq", "a.b.queue", "amq", "_amq"];
        let lookalike = dead_letter_queue("amq").replace(".dlq", "");
        let odd = [long.clone(), long + "x", lookalike];
        let parts = Vec::from_iter(parts.map(String::from).into_iter().chain(odd));
        let mut names = Vec::from_iter(parts.iter().map(|exchange| dead_letter_queue(exchange)));
        for exchange in &parts {
            for consumer in &parts {
                names.push(consumer_queue(exchange, consumer));
                names.extend([1, u32::MAX].map(|delay| delay_queue(exchange, consumer, delay)));
            }
        }
        assert!(names.iter().all(|name| name.len() <= 255 && !name.starts_with("amq.")));
        assert_eq!(HashSet::<_>::from_iter(&names).len(), names.len());
        assert_eq!(consumer_queue("a", "Email Service"), "a.email+service.queue");
    }
}
