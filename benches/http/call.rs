//! The requests of one run, and the script that makes `wrk` send them.

use serde_json::Value;
use uuid::Uuid;

use crate::support::Client;

/// In a path or a body, stands for a word that no other request has.
pub const UNIQUE: &str = "@unique@";
/// Stands for a number that goes round from 0 to below the call's `spread`.
pub const NUMBER: &str = "@number@";

pub struct Call {
    path: String,
    body: Option<String>,
    pub status: u16,
    spread: usize,
    /// Every twentieth request is this one.
    aside: Option<Box<Call>>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self { path: path.into(), body: None, status: 200, spread: 1, aside: None }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(path) }
    }

    pub fn giving(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn spread_over(self, spread: usize) -> Self {
        Self { spread, ..self }
    }

    pub fn with_one_in_twenty(self, aside: Self) -> Self {
        Self { aside: Some(Box::new(aside)), ..self }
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

    pub fn script(&self) -> String {
        let varies = |text: &String| text.contains(UNIQUE) || text.contains(NUMBER);
        // With no `request` function, `wrk` builds the request once and runs no Lua under load.
        if !self.body.iter().chain([&self.path]).any(varies) && self.aside.is_none() {
            return self.assignment();
        }
        let (run, spread, usual) = (Uuid::new_v4().simple(), self.spread, self.assignment());
        let (start, half) = (run.as_uuid().as_u128() as usize % spread, spread / 2);
        let aside = self.aside.as_deref().unwrap_or(self).assignment();
        format!(
            "local count, threads = {start}, 0
             function setup(thread)
               thread:set('own', threads)
               threads = threads + 1
             end
             function request()
               count = count + 1
               local unique, number = '{run}' .. own .. 'x' .. count, (count + own * {half}) % {spread}
               if count % 20 == 0 then {aside} else {usual} end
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
