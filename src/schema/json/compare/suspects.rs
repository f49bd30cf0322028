//! Where a proof probably failed: places at which the reader asks more than the writer does.
//! This only finds the words for a refusal. It decides nothing.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::{Direction, MAX_WORDING_STEPS, canonical::Form, variants::Variants};
use crate::schema::{
    Policy,
    json::{
        budget::{Budget, Exhausted},
        graph::{Assertion, Graph, Types, Writer, all_of},
        reading::{Case, Place, Step},
        wording::{brief, listed, pointer_to},
    },
};

const MAX_SUSPECTS: usize = 20;

#[derive(PartialEq, Eq)]
pub struct Suspect {
    pub path: String,
    pub message: String,
}

pub fn find(writer: &Graph, reader: &Graph, policy: Policy, direction: Direction) -> Vec<Suspect> {
    let (writer_name, reader_name) =
        direction.writer_and_reader("the new schema", "the earlier schema");
    let mut search = Search {
        writer,
        reader,
        writer_name,
        reader_name,
        policy,
        budget: &Budget::new(MAX_WORDING_STEPS),
        pending: [(String::new(), Place::root(), Place::root())].into(),
        found: Vec::new(),
    };
    let mut seen = HashSet::new();
    while let Some((path, sent, read)) = search.pending.pop_front() {
        let is_new =
            seen.insert((sent.through_references(writer), read.through_references(reader)));
        if is_new && search.place(&path, &sent, &read).is_err() {
            break;
        }
    }
    search.found
}

struct Search<'a> {
    writer: &'a Graph,
    reader: &'a Graph,
    writer_name: &'static str,
    reader_name: &'static str,
    policy: Policy,
    budget: &'a Budget,
    pending: VecDeque<(String, Place, Place)>,
    found: Vec<Suspect>,
}

impl Search<'_> {
    fn place(&mut self, path: &str, sent: &Place, read: &Place) -> Result<(), Exhausted> {
        let sent = Variants::at(sent, self.writer, self.budget)?;
        let read = Variants::at(read, self.reader, self.budget)?;
        if !read.types().includes(sent.types()) {
            let allows = |types| format!("allows {types}");
            self.contrast(path, &allows(read.types()), &allows(sent.types()));
            return Ok(());
        }
        for variant in sent.of_type(Types::ANY) {
            match read.counterparts(variant, self.budget)?[..] {
                [] => self.contrast(path, "lacks a variant", "has it"),
                [only] => self.case(path, &variant.case, only)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn case(&mut self, path: &str, sent: &Case<'_>, read: &Case<'_>) -> Result<(), Exhausted> {
        for assertion in read.applied().flat_map(|schema| &schema.assertions) {
            self.assertion(path, sent, assertion)?;
        }
        if sent.is_spelled_out() {
            return Ok(());
        }
        if sent.types().overlaps(Types::OBJECT) {
            self.members(path, sent, read)?;
        }
        if sent.types().overlaps(Types::ARRAY) {
            let length = sent.tuple_len().max(read.tuple_len());
            for index in 0..=length {
                let token = if index < length { &index.to_string() } else { "*" };
                self.follow(format!("{path}/{token}"), sent, read, Step::Index(index))?;
            }
        }
        Ok(())
    }

    fn members(&mut self, path: &str, sent: &Case<'_>, read: &Case<'_>) -> Result<(), Exhausted> {
        let sends_others = self.policy == Policy::Strict || !sent.is_record();
        let sent_names = sent.names();
        for &name in sent_names.union(&read.names()) {
            let path = format!("{path}{}", pointer_to(name));
            let declared = sent_names.contains(name) || sent.declares(name);
            if read.requires(name) && !sent.requires(name) {
                self.contrast(&path, "requires this field", "does not");
            } else if !declared && sent.is_record() && sent.child(Step::Key(name)).is_empty() {
                if sends_others {
                    let open = "allows any value for it; compatibilityPolicy LENIENT assumes that \
                                undeclared fields are not sent";
                    self.contrast(&path, "declares this field", open);
                }
            } else {
                self.follow(path, sent, read, Step::Key(name))?;
            }
        }
        for pattern in sent.patterns() {
            self.follow(format!("{path}/*"), sent, read, Step::Matching(pattern))?;
        }
        if sends_others {
            self.follow(format!("{path}/*"), sent, read, Step::OtherKey)?;
        }
        Ok(())
    }

    fn assertion(
        &mut self,
        path: &str,
        sent: &Case<'_>,
        asked: &Assertion,
    ) -> Result<(), Exhausted> {
        let own: Vec<_> = sent.applied().filter_map(|it| it.assertion(asked.keyword)).collect();
        if own.iter().any(|own| own.plainly_implies(asked)) {
            return Ok(());
        }
        let sent_values = sent.applied().find_map(|schema| schema.listed_values());
        if let (Some(sent), Some(read)) = (sent_values, asked.listed_values()) {
            let read: HashSet<_> = read.iter().collect();
            let lost: Vec<&Value> = sent.iter().filter(|value| !read.contains(value)).collect();
            if !lost.is_empty() {
                self.contrast(path, &format!("does not allow {}", listed(lost.iter())), "does");
            }
        } else if !self.implies(sent, asked)? {
            let asks = format!("has `{}` {}", asked.keyword.name(), brief(&asked.value));
            let had = own.first().map_or("none".to_owned(), |own| brief(&own.value));
            self.contrast(path, &asks, &format!("has {had}"));
        }
        Ok(())
    }

    fn implies(&self, sent: &Case<'_>, asked: &Assertion) -> Result<bool, Exhausted> {
        let mut writer = Writer::new(self.writer);
        let parts = sent.applied.iter().map(|id| writer.constraints(*id)).collect();
        let sent = Form::of(&writer.finish(all_of(parts), Default::default()), self.budget)?;
        Form::of(&asked.to_json(), self.budget)?.covers(&sent, self.budget)
    }

    fn follow(
        &mut self,
        path: String,
        sent: &Case<'_>,
        read: &Case<'_>,
        step: Step<'_>,
    ) -> Result<(), Exhausted> {
        self.budget.spend(sent.breadth() + read.breadth() + path.len() / 64)?;
        let asked = read.child(step);
        if !asked.applied.is_empty() {
            self.pending.push_back((path, sent.child(step), asked));
        }
        Ok(())
    }

    fn contrast(&mut self, path: &str, reader_does: &str, writer_does: &str) {
        let Self { reader_name, writer_name, .. } = self;
        let message = format!("{reader_name} {reader_does}, and {writer_name} {writer_does}");
        let suspect = Suspect { path: path.to_owned(), message };
        if self.found.len() < MAX_SUSPECTS && !self.found.contains(&suspect) {
            self.found.push(suspect);
        }
    }
}
