//! Checks the binary encoding in place. No length that a payload declares is ever allocated.

use super::model::{Kind, Model, Primitive, TypeId};
use crate::{Violation, budget::Budget, pointer::pointer_to};

const MAX_DEPTH: usize = 128;
/// Nulls and empty records take no bytes, so the size of a payload does not bound its values.
const BASE_VALUES: usize = 100_000;
const VALUES_PER_BYTE: usize = 16;

/// The first violation. The bytes after it have no meaning, so there is never a second.
pub fn violation(model: &Model, bytes: &[u8]) -> Option<Violation> {
    let values = Budget::new(BASE_VALUES + bytes.len() * VALUES_PER_BYTE);
    let mut decoder = Decoder { model, rest: bytes, values };
    match decoder.value(model.root, 0).map(|()| decoder.rest.len()) {
        Ok(0) => None,
        Ok(left) => {
            let (end, all) = (bytes.len() - left, bytes.len());
            Some(fault("trailing", format!("the value ends after {end} of the {all} bytes")))
        }
        Err(violation) => Some(violation),
    }
}

type Decoded<T> = Result<T, Violation>;

struct Decoder<'a> {
    model: &'a Model,
    rest: &'a [u8],
    values: Budget,
}

impl<'a> Decoder<'a> {
    fn value(&mut self, id: TypeId, depth: usize) -> Decoded<()> {
        self.values.spend(1).map_err(|_| too_many_values())?;
        match &self.model[id].kind {
            Kind::Primitive(primitive) => self.primitive(*primitive),
            Kind::Fixed(size) => self.take(*size).map(drop),
            Kind::Enum(declared) => self.index("enum", declared.symbols.len()).map(drop),
            Kind::Union(branches) => {
                let index = self.index("union", branches.len())?;
                self.value(branches[index], depth)
            }
            _ if depth == MAX_DEPTH => {
                Err(fault("limit", format!("nesting passes the limit of {MAX_DEPTH} levels")))
            }
            Kind::Record(record) => record.fields.iter().try_for_each(|(name, field)| {
                self.value(field.type_id, depth + 1).map_err(|fault| prepend_path(name, fault))
            }),
            Kind::Array(items) => self.blocks(|this, index| {
                this.value(*items, depth + 1)
                    .map_err(|fault| prepend_path(&index.to_string(), fault))
            }),
            Kind::Map(values) => self.blocks(|this, _| {
                let key = this.string()?;
                this.value(*values, depth + 1).map_err(|fault| prepend_path(key, fault))
            }),
        }
    }

    fn primitive(&mut self, primitive: Primitive) -> Decoded<()> {
        match primitive {
            Primitive::Null => Ok(()),
            Primitive::Boolean => match self.take(1)?[0] {
                0 | 1 => Ok(()),
                byte => Err(fault("type", format!("a boolean is 0 or 1, not {byte}"))),
            },
            Primitive::Int => match self.long()? {
                number if i32::try_from(number).is_ok() => Ok(()),
                number => Err(fault("type", format!("{number} is out of range for an int"))),
            },
            Primitive::Long => self.long().map(drop),
            Primitive::Float => self.take(4).map(drop),
            Primitive::Double => self.take(8).map(drop),
            Primitive::Bytes => self.bytes().map(drop),
            Primitive::String => self.string().map(drop),
        }
    }

    /// Reads the items of an array or a map. A negative count is followed by the block's size.
    fn blocks(&mut self, mut item: impl FnMut(&mut Self, u64) -> Decoded<()>) -> Decoded<()> {
        let mut done = 0;
        loop {
            let signed_count = self.long()?;
            let count = signed_count.unsigned_abs();
            if count == 0 {
                return Ok(());
            }
            if count > self.values.left() as u64 {
                return Err(too_many_values());
            }
            let size = if signed_count < 0 { Some(self.length()?) } else { None };
            let before = self.rest.len();
            (done..done + count).try_for_each(|index| item(self, index))?;
            done += count;
            let used = before - self.rest.len();
            if let Some(size) = size.filter(|size| *size != used) {
                return Err(fault(
                    "encoding",
                    format!("a block declares {size} bytes but has {used}"),
                ));
            }
        }
    }

    fn index(&mut self, keyword: &str, count: usize) -> Decoded<usize> {
        let index = self.long()?;
        usize::try_from(index).ok().filter(|index| *index < count).ok_or_else(|| {
            fault(keyword, format!("the index {index} is outside the {keyword}, which has {count}"))
        })
    }

    fn string(&mut self) -> Decoded<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| fault("encoding", "the string is not UTF-8"))
    }

    fn bytes(&mut self) -> Decoded<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    fn length(&mut self) -> Decoded<usize> {
        let length = self.long()?;
        length.try_into().map_err(|_| fault("encoding", format!("{length} is not a length")))
    }

    /// Reads a zigzag integer, which has seven bits in each byte.
    fn long(&mut self) -> Decoded<i64> {
        let mut bits = 0_u64;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            if shift == 63 && byte > 1 {
                break;
            }
            bits |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed());
            }
        }
        Err(fault("encoding", "an integer is longer than 64 bits"))
    }

    fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| {
            let left = self.rest.len();
            fault("truncated", format!("the payload ends early: {left} of {count} bytes are there"))
        })
    }
}

fn fault(keyword: &str, message: impl Into<String>) -> Violation {
    Violation { path: String::new(), keyword: keyword.to_owned(), message: message.into() }
}

fn too_many_values() -> Violation {
    fault("limit", "the payload declares more values than its size allows")
}

/// Puts a key or an index in front of a violation's path. Paths are built on the way out, so a
/// valid payload pays nothing for them.
fn prepend_path(token: &str, violation: Violation) -> Violation {
    Violation { path: pointer_to(token) + &violation.path, ..violation }
}
