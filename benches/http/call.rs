//! The requests of one run, and the script that makes `wrk` send them.

use serde_json::Value;
use uuid::Uuid;

use crate::support::Client;

/// In a path or a body, stands for a word that no other request has.
pub const UNIQUE: &str = "@unique@";
/// In a path or a body, stands for a number that cycles from 0 to below the call's `spread`.
pub const NUMBER: &str = "@number@";

pub struct Call {
    path: String,
    body: Option<String>,
    pub status: u16,
    spread: usize,
    /// Every twentieth request is this call.
    occasional: Option<Box<Call>>,
    /// A call that is run first, unmeasured, with the same words in place of [`UNIQUE`].
    pub preparation: Option<Box<Call>>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            body: None,
            status: 200,
            spread: 1,
            occasional: None,
            preparation: None,
        }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(path) }
    }

    pub fn expecting(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn spread_over(self, spread: usize) -> Self {
        Self { spread, ..self }
    }

    pub fn with_one_in_twenty(self, occasional: Self) -> Self {
        Self { occasional: Some(Box::new(occasional)), ..self }
    }

    pub fn prepared_by(self, preparation: Self) -> Self {
        Self { preparation: Some(Box::new(preparation)), ..self }
    }

    /// Makes the call once, so that a refusal is shown in full.
    pub fn probe(&self, client: &Client) {
        let unique = Uuid::new_v4().simple().to_string();
        let fill = |text: &str| text.replace(UNIQUE, &unique).replace(NUMBER, "0");
        let request = match &self.body {
            Some(body) => client.post(&fill(&self.path), fill(body)),
            None => client.get(&fill(&self.path)),
        };
        request.gives(self.status);
    }

    /// Two scripts with one `prefix` put the same words in place of [`UNIQUE`], in the same order.
    pub fn script(&self, prefix: &str) -> String {
        let varies = |text: &String| text.contains(UNIQUE) || text.contains(NUMBER);
        // With no `request` function, `wrk` builds the request once and runs no Lua under load.
        if !self.body.iter().chain([&self.path]).any(varies) && self.occasional.is_none() {
            return self.assignment();
        }
        let (spread, usual) = (self.spread, self.assignment());
        // A random start keeps a run from finding what the last one left in the caches.
        let (start, half) = (Uuid::new_v4().as_u128() as usize % spread, spread / 2);
        let occasional = self.occasional.as_deref().unwrap_or(self).assignment();
        format!(
            "local count, threads = {start}, 0
             function setup(thread)
               thread:set('index', threads)
               threads = threads + 1
             end
             function request()
               count = count + 1
               local unique, number = '{prefix}' .. index .. 'x' .. count, (count + index * {half}) % {spread}
               if count % 20 == 0 then {occasional} else {usual} end
               return wrk.format()
             end"
        )
    }

    fn assignment(&self) -> String {
        let method = if self.body.is_some() { "POST" } else { "GET" };
        let (path, body) = (lua(&self.path), self.body.as_deref().map_or("nil".to_owned(), lua));
        format!("wrk.method, wrk.path, wrk.body = '{method}', {path}, {body}")
    }
}

/// A Lua expression for `text`, with variables in the places marked.
fn lua(text: &str) -> String {
    let text = text.replace(UNIQUE, "]====] .. unique .. [====[");
    format!("[====[{}]====]", text.replace(NUMBER, "]====] .. number .. [====["))
}
