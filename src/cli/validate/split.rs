//! Cutting a stream into the texts of its events, whether or not they are JSON.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{bail, ensure};
use eventry_schema::bom;
use serde::de::IgnoredAny;

/// How much of a stream decides its layout.
const HEAD_BYTES: usize = 64 << 10;
/// A chunk is large enough to be worth a call, and far below a server's default limits.
const CHUNK_BYTES: usize = 1 << 20;
const CHUNK_EVENTS: usize = 2000;

/// Where an event starts.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u64,
    /// The event's index, from 0, if it is an element of an array.
    pub index: Option<u64>,
}

/// Consecutive events of one stream.
#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    pub positions: Vec<Position>,
}

impl Chunk {
    /// An empty text stands for the element that a broken array lacks.
    pub fn texts(&self) -> Vec<&[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, end)| &self.bytes[start..*end]).collect()
    }
}

pub struct Splitter {
    input: BufReader<Box<dyn Read>>,
    is_lines: bool,
    /// Of a longer event only so many bytes are kept, which is enough to refuse it.
    kept_bytes: usize,
    line: u64,
    /// The index of the next element, while the input is inside an array.
    index: Option<u64>,
}

impl Splitter {
    pub fn new(mut input: impl Read + 'static, max_event_bytes: usize) -> anyhow::Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        match head[..] {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, 0, ..] | [_, 0, _, 0, ..] => {
                bail!("the text is UTF-16 or UTF-32: save it as UTF-8")
            }
            [0x1f, 0x8b, ..] => bail!("this is gzip: pipe `gzip -dc` into `eventry validate -`"),
            _ => ensure!(!head.starts_with(b"PK\x03\x04"), "this is a zip archive: unpack it"),
        }
        let head = bom::strip_bytes(&head).to_vec();
        let is_lines = is_lines(head.trim_ascii_start());
        let input =
            BufReader::with_capacity(HEAD_BYTES, Box::new(Cursor::new(head).chain(input)) as _);
        Ok(Self { input, is_lines, kept_bytes: max_event_bytes + 1, line: 1, index: None })
    }

    pub fn next_chunk(&mut self) -> io::Result<Option<Chunk>> {
        let (mut chunk, mut text) = (Chunk::default(), Vec::new());
        while chunk.bytes.len() < CHUNK_BYTES && chunk.positions.len() < CHUNK_EVENTS {
            let position = match self.is_lines {
                true => self.next_line(&mut text)?,
                false => self.next_value(&mut text)?,
            };
            let Some(position) = position else { break };
            let is_cut = text.len() >= self.kept_bytes;
            chunk.bytes.extend(if is_cut { &text } else { trimmed(&text) });
            chunk.ends.push(chunk.bytes.len());
            chunk.positions.push(position);
        }
        Ok(Some(chunk).filter(|chunk| !chunk.positions.is_empty()))
    }

    fn next_line(&mut self, text: &mut Vec<u8>) -> io::Result<Option<Position>> {
        loop {
            let position = Position { line: self.line, index: None };
            self.line += 1;
            text.clear();
            if self.input.by_ref().take(self.kept_bytes as u64).read_until(b'\n', text)? == 0 {
                return Ok(None);
            }
            if text.pop_if(|last| *last == b'\n').is_none() && text.len() == self.kept_bytes {
                self.input.skip_until(b'\n')?;
                return Ok(Some(position));
            }
            if !trimmed(text).is_empty() {
                return Ok(Some(position));
            }
        }
    }

    /// The next element of an array, or else the next document.
    fn next_value(&mut self, text: &mut Vec<u8>) -> io::Result<Option<Position>> {
        text.clear();
        loop {
            match (self.read_to(|byte| !byte.is_ascii_whitespace(), None)?, self.index) {
                (None, None) => return Ok(None),
                (Some(b'['), None) => self.index = Some(0),
                (Some(b']'), Some(0)) => self.index = None,
                _ => break,
            }
            self.input.consume(1);
        }
        let position = Position { line: self.line, index: self.index };
        let mut nesting = Nesting::default();
        let Some(index) = self.index else {
            let mut was_closed = false;
            let is_past = |byte| {
                let is_past = was_closed || nesting.is_outside() && byte == b'\n';
                nesting.step(byte);
                was_closed = nesting.is_outside() && byte == b'}';
                is_past
            };
            return self.read_to(is_past, Some(text)).map(|_| Some(position));
        };
        let is_past = |byte| {
            let is_past = nesting.is_outside() && matches!(byte, b',' | b']');
            nesting.step(byte);
            is_past
        };
        let end = self.read_to(is_past, Some(text))?;
        self.input.consume(usize::from(end.is_some()));
        // An array that stops after a whole element yields one more, empty, so that it cannot pass.
        let is_open =
            end == Some(b',') || end.is_none() && nesting.is_outside() && !text.is_empty();
        self.index = is_open.then_some(index + 1);
        Ok(Some(position))
    }

    /// Reads up to the first byte that is sought, and gives that byte without taking it.
    fn read_to(
        &mut self,
        mut is_sought: impl FnMut(u8) -> bool,
        mut text: Option<&mut Vec<u8>>,
    ) -> io::Result<Option<u8>> {
        loop {
            let buffer = self.input.fill_buf()?;
            let length = buffer.iter().position(|byte| is_sought(*byte)).unwrap_or(buffer.len());
            let (passed, found) = (&buffer[..length], buffer.get(length).copied());
            self.line += passed.iter().filter(|byte| **byte == b'\n').count() as u64;
            if let Some(text) = &mut text {
                text.extend(&passed[..length.min(self.kept_bytes - text.len())]);
            }
            self.input.consume(length);
            if found.is_some() || length == 0 {
                return Ok(found);
            }
        }
    }
}

/// Tells JSON Lines from an array and from documents that span lines.
fn is_lines(head: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    match (head.first(), values.next()) {
        (None | Some(b'['), _) => false,
        // Lines that end in a carriage return alone are read as one document after another.
        _ if head.contains(&b'\r') && !head.contains(&b'\n') => false,
        (Some(b'{'), Some(Ok(_))) => !head[..values.byte_offset()].contains(&b'\n'),
        // The first event is malformed or long, so the line after its start has to tell.
        (Some(b'{'), _) => {
            let lines = head.split(|byte| *byte == b'\n');
            let second = lines.filter_map(|line| line.trim_ascii().first()).nth(1);
            second.is_none_or(|start| *start == b'{')
        }
        _ => true,
    }
}

/// Files that were joined each bring their own byte order mark.
fn trimmed(text: &[u8]) -> &[u8] {
    bom::strip_bytes(text).trim_ascii_end()
}

/// Follows brackets and strings, which is all that it takes to find where a value ends.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn is_outside(&self) -> bool {
        self.depth == 0 && !self.in_string
    }

    fn step(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            // No string spans lines, so a lost quote spoils only its own event.
            b'\n' => self.in_string = false,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}
