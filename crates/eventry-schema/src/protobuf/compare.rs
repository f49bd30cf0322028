//! Whether one schema reads what another writes. Messages pair by name and fields by number.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    iter,
};

use prost_reflect::{
    Cardinality, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, OneofDescriptor,
};

use super::{ProtobufSchema, repair::is_proto3};
use crate::{Direction, Finding, FindingRule, budget::Budget, wording::brief};

const MAX_FINDINGS: usize = 100;
/// Messages that share a simple name can pair up in quadratically many ways.
const BASE_STEPS: usize = 1_000_000;

pub fn breaking_changes(
    new: &ProtobufSchema,
    old: &ProtobufSchema,
    direction: Direction,
) -> Vec<Finding> {
    let (writer, reader) = direction.writer_and_reader(new, old);
    let payload_files = &writer.linked.payload_files;
    let (writer, reader) = (writer.payload_file(), reader.payload_file());
    let mut comparer = MessageComparer {
        direction,
        packages: [writer.package_name(), reader.package_name()],
        pending: VecDeque::new(),
        paired: HashSet::new(),
        findings: Vec::new(),
    };
    if writer.package_name() != reader.package_name() {
        let change = comparer.change(writer.package_name(), reader.package_name());
        comparer.report(FindingRule::PackageChanged, "", format!("the package changed {change}"));
    }
    let groups = group_types(writer);
    let messages = writer.parent_pool().all_messages().filter(|message| !message.is_map_entry());
    for message in messages.filter(|message| payload_files.contains(&message.parent_file())) {
        match reader.parent_pool().get_message_by_name(&comparer.name_for_reader(&message)) {
            Some(counterpart) => comparer.pair(message, counterpart),
            // A group is a field, and goes or changes its name as freely as any other.
            None if is_within(&message, &groups) => {}
            None => {
                let (name, verb) = (message.name(), comparer.verb_for_writer_only());
                let sentence = format!("the message `{name}` was {verb}");
                comparer.report(FindingRule::MessageRemoved, &path_of(&message), sentence);
            }
        }
    }
    let budget = Budget::new(BASE_STEPS + new.source_text.len() + old.source_text.len());
    while let Some((written, read)) = comparer.pending.pop_front() {
        if budget.spend(1 + written.fields().len() + read.fields().len()).is_err() {
            let sentence = "the schemas take too much work to compare".to_owned();
            comparer.report(FindingRule::Unproven, "", sentence);
            break;
        }
        comparer.fields(&written, &read);
        comparer.oneofs(&written, &read);
    }
    comparer.findings
}

struct MessageComparer<'a> {
    direction: Direction,
    /// The writer's package and the reader's.
    packages: [&'a str; 2],
    pending: VecDeque<(MessageDescriptor, MessageDescriptor)>,
    /// The full names of the writer's and the reader's message.
    paired: HashSet<[String; 2]>,
    findings: Vec<Finding>,
}

impl MessageComparer<'_> {
    fn pair(&mut self, written: MessageDescriptor, read: MessageDescriptor) {
        if self.paired.insert([&written, &read].map(|message| message.full_name().to_owned())) {
            self.pending.push_back((written, read));
        }
    }

    /// The full name that a writer's message has in the reader's package. A changed package is then
    /// one finding, and not one more for each message in it.
    fn name_for_reader(&self, message: &MessageDescriptor) -> String {
        match self.packages {
            [from, _] if message.package_name() != from => message.full_name().to_owned(),
            [_, ""] => relative_name(message).to_owned(),
            [_, to] => format!("{to}.{}", relative_name(message)),
        }
    }

    fn fields(&mut self, writer: &MessageDescriptor, reader: &MessageDescriptor) {
        for written in writer.fields() {
            match reader.get_field(written.number()) {
                Some(read) => self.field(&written, &read),
                None => self.unpaired(&written, self.verb_for_writer_only()),
            }
        }
        let (verb, _) = self.direction.writer_and_reader("removed", "added");
        for read in reader.fields().filter(|field| writer.get_field(field.number()).is_none()) {
            self.unpaired(&read, verb);
        }
    }

    fn unpaired(&mut self, field: &FieldDescriptor, verb: &str) {
        if field.cardinality() == Cardinality::Required {
            self.report_field(
                FindingRule::LabelChanged,
                field,
                &format!("is required and was {verb}"),
            );
        }
    }

    fn field(&mut self, written: &FieldDescriptor, read: &FieldDescriptor) {
        let (newer, _) = self.direction.writer_and_reader(written, read);
        if !self.types_agree(written, read) {
            let change = self.change(&type_of(written), &type_of(read));
            self.report_field(FindingRule::TypeChanged, newer, &format!("changed type {change}"));
        } else if !labels_agree(written, read) {
            let [from, to] = [written, read].map(|field| explicit_label(field).unwrap_or_default());
            let change = self.change(from, to);
            self.report_field(FindingRule::LabelChanged, newer, &format!("changed {change}"));
        }
    }

    fn types_agree(&mut self, written: &FieldDescriptor, read: &FieldDescriptor) -> bool {
        let shape = |field: &FieldDescriptor| (field.is_map(), field.is_group());
        match (written.kind(), read.kind()) {
            _ if shape(written) != shape(read) => false,
            (Kind::Message(from), Kind::Message(to)) if written.is_map() => {
                (from.fields().zip(to.fields())).all(|(from, to)| self.types_agree(&from, &to))
            }
            (Kind::Message(from), Kind::Message(to)) => {
                // A payload holds no package, so a message of the same name in another package is
                // judged by its fields.
                let same = written.is_group()
                    || from.full_name() == to.full_name()
                    || from.name() == to.name() && from.package_name() != to.package_name();
                if same {
                    self.pair(from, to);
                }
                same
            }
            (from, to) => representative(from) == representative(to),
        }
    }

    /// Compares oneofs by their members, since their names are not written in a payload.
    fn oneofs(&mut self, writer: &MessageDescriptor, reader: &MessageDescriptor) {
        self.lost_members(writer, reader);
        // For each oneof of the reader, the first of its fields that the writer has.
        let mut first_members = HashMap::new();
        for written in writer.fields() {
            let read = reader.get_field(written.number());
            let Some(to) = read.as_ref().and_then(oneof_name) else { continue };
            let from = oneof_name(&written);
            let first = first_members.entry(to.clone()).or_insert_with(|| written.clone());
            if *first != written && (from.is_none() || from != oneof_name(first)) {
                let (tense, _) = self.direction.writer_and_reader("no longer", "now");
                let (to, other) = (brief(to), brief(first.name()));
                let change = format!("{tense} shares the oneof `{to}` with `{other}`");
                self.report_field(FindingRule::OneofChanged, &written, &change);
            }
        }
    }

    /// A reader that lacks a member cannot tell it from no choice at all. It may lack a whole
    /// oneof, name and members, as it may lack any field.
    fn lost_members(&mut self, writer: &MessageDescriptor, reader: &MessageDescriptor) {
        let is_read = |field: &FieldDescriptor| reader.get_field(field.number()).is_some();
        let by_name = reader.fields().filter_map(|field| oneof_name(&field));
        let by_member = writer.fields().filter(is_read).filter_map(|field| oneof_name(&field));
        let surviving: HashSet<_> = by_name.chain(by_member).collect();
        for lost in writer.fields().filter(|field| !is_read(field)) {
            if let Some(name) = oneof_name(&lost).filter(|name| surviving.contains(name)) {
                let (verb, _) = self.direction.writer_and_reader("added to", "removed from");
                let change = format!("was {verb} the oneof `{}`", brief(name));
                self.report_field(FindingRule::OneofChanged, &lost, &change);
            }
        }
    }

    /// Whether something that only the writer has was added or removed, going from old to new.
    fn verb_for_writer_only(&self) -> &'static str {
        self.direction.writer_and_reader("added", "removed").0
    }

    fn change(&self, written: &str, read: &str) -> String {
        let (new, old) = self.direction.writer_and_reader(written, read);
        let shown = |name: &str| {
            if name.is_empty() { "none".to_owned() } else { format!("`{}`", brief(name)) }
        };
        format!("from {} to {}", shown(old), shown(new))
    }

    fn report_field(&mut self, rule: FindingRule, field: &FieldDescriptor, change: &str) {
        let name = brief(field.name());
        let path = format!("{}/{name}", path_of(field.parent_message()));
        self.report(
            rule,
            &path,
            format!("the field `{name}` (number {}) {change}", field.number()),
        );
    }

    fn report(&mut self, rule: FindingRule, path: &str, sentence: String) {
        if self.findings.len() < MAX_FINDINGS {
            self.findings.push(Finding::new(rule, path, sentence));
        }
    }
}

/// The full names of the messages that groups declare.
fn group_types(file: &FileDescriptor) -> HashSet<String> {
    let messages = file.parent_pool().all_messages();
    let fields = messages.flat_map(|message| Vec::from_iter(message.fields()));
    let groups = fields.filter(FieldDescriptor::is_group);
    groups.filter_map(|group| Some(group.kind().as_message()?.full_name().to_owned())).collect()
}

fn is_within(message: &MessageDescriptor, names: &HashSet<String>) -> bool {
    iter::successors(Some(message.clone()), MessageDescriptor::parent_message)
        .any(|enclosing| names.contains(enclosing.full_name()))
}

fn relative_name(message: &MessageDescriptor) -> &str {
    message.full_name()[message.package_name().len()..].trim_start_matches('.')
}

fn path_of(message: &MessageDescriptor) -> String {
    format!("/{}", relative_name(message).replace('.', "/"))
}

/// One kind for each group of scalars that read each other's encoding.
fn representative(kind: Kind) -> Kind {
    match kind {
        Kind::Int32 | Kind::Uint32 | Kind::Uint64 | Kind::Bool | Kind::Enum(_) => Kind::Int64,
        Kind::Sint32 => Kind::Sint64,
        Kind::Sfixed32 => Kind::Fixed32,
        Kind::Sfixed64 => Kind::Fixed64,
        Kind::String => Kind::Bytes,
        other => other,
    }
}

fn type_of(field: &FieldDescriptor) -> String {
    match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            let [key, value] = [entry.map_entry_key_field(), entry.map_entry_value_field()];
            format!("map<{:?}, {:?}>", key.kind(), value.kind())
        }
        kind if field.is_group() => format!("group {kind:?}"),
        kind => format!("{kind:?}"),
    }
}

fn labels_agree(written: &FieldDescriptor, read: &FieldDescriptor) -> bool {
    let is_number = !matches!(written.kind(), Kind::String | Kind::Bytes | Kind::Message(_));
    match (written.cardinality(), read.cardinality()) {
        (from, to) if from == to => true,
        (_, Cardinality::Required) => false,
        // A single field cannot read numbers that are packed.
        (Cardinality::Repeated, _) => !is_number,
        _ => !is_number || explicit_label(written).is_none() || explicit_label(read).is_none(),
    }
}

fn explicit_label(field: &FieldDescriptor) -> Option<&'static str> {
    let labelled = field.field_descriptor_proto().proto3_optional()
        || !is_proto3(&field.parent_file()) && field.containing_oneof().is_none();
    match field.cardinality() {
        Cardinality::Repeated => Some("repeated"),
        Cardinality::Required => Some("required"),
        Cardinality::Optional => labelled.then_some("optional"),
    }
}

/// The name of a field's oneof. The oneof that proto3 makes up for an `optional` field does not
/// count.
fn oneof_name(field: &FieldDescriptor) -> Option<String> {
    let oneof =
        field.containing_oneof().filter(|_| !field.field_descriptor_proto().proto3_optional());
    oneof.as_ref().map(OneofDescriptor::name).map(str::to_owned)
}
