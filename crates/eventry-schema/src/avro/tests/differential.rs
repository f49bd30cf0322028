//! Our verdicts against really writing records with one schema and reading them with another.

use apache_avro::{
    Schema, reader::datum::GenericDatumReader, types::Value as Datum,
    writer::datum::GenericDatumWriter,
};
use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};
use serde_json::{Value, json};

use super::{holding, in_binary, record, schema};
use crate::{Direction::Backward, avro::breaking_changes};

/// Where `apache-avro` departs from Java, whom we follow: what it does, a writer and a reader. The
/// random schemas keep clear of these, and `tests/cases/avro.jsonl` has Java's answers.
fn departures() -> Vec<(&'static str, Value, Value)> {
    let fixed = |name| json!({"type": "fixed", "name": name, "size": 4});
    let lenient = json!({"type": "enum", "name": "E", "symbols": ["A"], "default": "A"});
    let renamed = record("R", json!([{"name": "b", "type": "int", "aliases": ["a"]}]));
    let defaulted =
        record("R", json!([{"name": "b", "type": ["string", "null"], "default": null}]));
    vec![
        ("ignores aliases", holding(json!("int")), renamed),
        ("ignores the names of types", fixed("F"), fixed("G")),
        ("takes a default only for a union's first branch", holding(json!("int")), defaulted),
        ("reads a double as a float", json!("double"), json!("float")),
        ("reads a fixed as a string", fixed("F"), json!("string")),
        ("reads bytes as a fixed", json!("bytes"), fixed("F")),
        ("reads a string as an enum", json!("string"), lenient),
        (
            "reads a map as a record",
            json!({"type": "map", "values": "int"}),
            record("R", json!([])),
        ),
    ]
}

#[test]
fn each_known_departure_is_still_one() {
    for (departure, writer, reader) in departures() {
        assert_ne!(is_compatible(&writer, &reader), is_read(&writer, &reader), "{departure}");
    }
}

#[test]
fn a_change_is_compatible_exactly_if_every_record_is_read() {
    let mut generator = Generator { runner: TestRunner::deterministic(), names: 0 };
    let mut verdicts = [0, 0];
    for _ in 0..2000 {
        let [writer, reader] = generator.pair(3);
        let verdict = is_compatible(&writer, &reader);
        assert_eq!(verdict, is_read(&writer, &reader), "writer: {writer}\nreader: {reader}");
        verdicts[usize::from(verdict)] += 1;
    }
    assert!(verdicts.iter().all(|count| *count > 400), "{verdicts:?}");
}

fn is_compatible(writer: &Value, reader: &Value) -> bool {
    breaking_changes(&schema(reader), &schema(writer), Backward).is_empty()
}

fn is_read(written: &Value, read: &Value) -> bool {
    let [writer, reader] = [written, read].map(|json| Schema::parse(json.clone()).unwrap());
    let encoder = GenericDatumWriter::builder(&writer).build().unwrap();
    let decoder = GenericDatumReader::builder(&writer).reader_schema(&reader).build().unwrap();
    samples(&writer).into_iter().all(|datum| {
        let bytes = encoder.write_value_to_vec(datum).unwrap();
        assert!(in_binary(&schema(written), &bytes).is_empty(), "{written}: {bytes:?}");
        decoder.read_value(&mut &bytes[..]).is_ok()
    })
}

/// Values that together use every branch and symbol, with integers that no narrower type holds.
fn samples(of: &Schema) -> Vec<Datum> {
    match of {
        Schema::Null => vec![Datum::Null],
        Schema::Boolean => vec![Datum::Boolean(true)],
        Schema::Int => vec![Datum::Int(i32::MIN)],
        Schema::Long => vec![Datum::Long(i64::MAX)],
        Schema::Float => vec![Datum::Float(0.5)],
        Schema::Double => vec![Datum::Double(0.1)],
        Schema::String => vec![Datum::String("text".to_owned())],
        Schema::Bytes => vec![Datum::Bytes(b"data".to_vec())],
        Schema::Fixed(fixed) => vec![Datum::Fixed(fixed.size, vec![b'x'; fixed.size])],
        Schema::Enum(declared) => {
            (0..).zip(&declared.symbols).map(|(at, name)| Datum::Enum(at, name.clone())).collect()
        }
        Schema::Array(array) => vec![Datum::Array(samples(&array.items))],
        Schema::Map(map) => {
            let keys = (0..).map(|key: u32| key.to_string());
            vec![Datum::Map(keys.zip(samples(&map.types)).collect())]
        }
        Schema::Union(union) => {
            let branches = (0..).zip(union.variants()).flat_map(|(at, branch)| {
                samples(branch).into_iter().map(move |datum| Datum::Union(at, Box::new(datum)))
            });
            branches.collect()
        }
        Schema::Record(record) => {
            let columns = record.fields.iter().map(|field| (&field.name, samples(&field.schema)));
            let columns = Vec::from_iter(columns);
            let row = |at: usize| {
                let cells = columns.iter();
                cells
                    .map(|(name, column)| (name.to_string(), column[at % column.len()].clone()))
                    .collect()
            };
            let rows = columns.iter().map(|(_, column)| column.len()).max().unwrap_or(1);
            (0..rows).map(row).map(Datum::Record).collect()
        }
        other => unreachable!("{other:?} is not generated"),
    }
}

/// Makes a writer and a reader that differ a little.
struct Generator {
    runner: TestRunner,
    names: usize,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.runner).unwrap().current()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn pair(&mut self, depth: usize) -> [Value; 2] {
        self.names += 1;
        let name = format!("T{}", self.names);
        let pair = match self.below(if depth == 0 { 5 } else { 10 }) {
            0..3 => self.primitives(),
            3 => [(); 2].map(|()| self.enumeration(&name)),
            4 => [2, self.pick(&[2, 2, 3])]
                .map(|size| json!({"type": "fixed", "name": name, "size": size})),
            5 => self.pair(depth - 1).map(|items| json!({"type": "array", "items": items})),
            6 => self.pair(depth - 1).map(|values| json!({"type": "map", "values": values})),
            _ => self.fields(depth - 1).map(|fields| record(&name, fields.into())),
        };
        let (others, wrapped) = (self.pick(&["null", "boolean", "int", "long"]), self.below(12));
        let union = |own: &Value, other: &str| match own == other {
            true => json!([own]),
            false => json!([other, own]),
        };
        let [writer, reader] = pair;
        match wrapped {
            0 => [union(&writer, others), reader],
            1 => [writer, union(&reader, others)],
            2 => [union(&writer, others), union(&reader, self.pick(&["null", "long"]))],
            3 | 4 => [union(&writer, others), union(&reader, others)],
            _ => [writer, reader],
        }
    }

    fn primitives(&mut self) -> [Value; 2] {
        let all = ["null", "boolean", "int", "long", "float", "double", "string", "bytes"];
        let written = self.pick(&all);
        let read = if self.below(3) == 0 { self.pick(&all) } else { written };
        let read = if (written, read) == ("double", "float") { written } else { read };
        [written.into(), read.into()]
    }

    fn enumeration(&mut self, name: &str) -> Value {
        let symbols = self.pick(&[json!(["A"]), json!(["A", "B"]), json!(["C", "B", "A"])]);
        let mut declared = json!({"type": "enum", "name": name, "symbols": symbols});
        if self.below(3) == 0 {
            declared["default"] = "A".into();
        }
        declared
    }

    fn fields(&mut self, depth: usize) -> [Vec<Value>; 2] {
        let (mut written, mut read) = (Vec::new(), Vec::new());
        for name in &["a", "b", "c"][..self.below(4)] {
            let [writer, reader] = self.pair(depth).map(|of| json!({"name": name, "type": of}));
            match self.below(8) {
                0 => written.push(writer),
                1 => read.push(reader),
                2 => read.push(self.pick(&[
                    json!({"name": name, "type": "long", "default": 1}),
                    json!({"name": name, "type": ["null", "int"], "default": null}),
                ])),
                _ => {
                    written.push(writer);
                    read.insert(self.below(read.len() + 1), reader);
                }
            }
        }
        [written, read]
    }
}
