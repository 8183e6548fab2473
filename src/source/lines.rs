//! A stream of lines, each given as soon as it ends.

use std::io::{self, BufRead, BufReader};

use super::MAX_FILE_SIZE;
use super::decode::tidy;

/// The longest line that is read, in bytes.
const MAX_LINE: usize = 16 << 20;

/// Reads lines with the same tolerance as [`Source::read`](super::Source::read).
pub struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    /// The byte that ended the last line, unless that line was given up before its end.
    end: Option<u8>,
}

impl<'a> Lines<'a> {
    /// Waits for the first bytes, which tell the encoding.
    pub fn new(input: impl io::Read + 'a) -> io::Result<Self> {
        let mut input: Box<dyn BufRead> = Box::new(BufReader::with_capacity(1 << 16, input));
        // The decoder waits for more than a short first line, so it is used only where there is a byte order mark.
        if encoding_rs::Encoding::for_bom(input.fill_buf()?).is_some() {
            input = Box::new(BufReader::new(encoding_rs_io::DecodeReaderBytes::new(input)));
        }
        Ok(Self { input, line: Vec::new(), end: Some(b'\n') })
    }

    /// The next line without the spaces around it, or why it is passed over; `None` at the end of the input.
    pub fn read(&mut self) -> io::Result<Option<Result<String, String>>> {
        if self.end.is_none() && self.advance(MAX_FILE_SIZE as usize, false)? > MAX_FILE_SIZE as usize {
            return Err(io::Error::other(format!("a line has not ended after {} MiB", MAX_FILE_SIZE >> 20)));
        }
        // Looking for this straight after the `\r` would hold that line back until more came.
        if self.end == Some(b'\r') && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        self.line.clear();
        Ok(match self.advance(MAX_LINE, true)? {
            0 if self.end.is_none() => None,
            ..=MAX_LINE => Some(Ok(tidy(String::from_utf8_lossy(&self.line)).trim().to_owned())),
            _ => Some(Err(format!("it is longer than the limit of {} MiB", MAX_LINE >> 20))),
        })
    }

    /// Goes past the end of the line, or stops once it has passed `limit` bytes. Gives their number.
    fn advance(&mut self, limit: usize, keep: bool) -> io::Result<usize> {
        let mut passed = 0;
        loop {
            let ahead = self.input.fill_buf()?;
            let end = ahead.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(ahead.len());
            self.line.extend_from_slice(if keep { &ahead[..length] } else { &[] });
            (self.end, passed) = (end.map(|end| ahead[end]), passed + length);
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 || passed > limit {
                return Ok(passed);
            }
        }
    }
}
