//! Decodes bytes to text, for scenes, scripts, feeds and tables alike.

use std::io::Read;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::{Error, ErrorKind, Result};

/// A reader that yields UTF-8.
pub type Decoded<R> = DecodeReaderBytes<R, Vec<u8>>;

/// Wraps a stream so that it yields UTF-8 with no byte-order mark. UTF-16 is recognised by its byte-order mark, and
/// anything else passes through unchecked.
pub fn decoded<R: Read>(bytes: R) -> Decoded<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Decodes a whole file. If it is not valid text, the error gives the line.
pub fn text_of(bytes: &[u8]) -> Result<String> {
    let mut utf8 = Vec::with_capacity(bytes.len());
    decoded(bytes).read_to_end(&mut utf8).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    String::from_utf8(utf8).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::new(ErrorKind::File, not_text(format_args!("line {line}")))
    })
}

/// Returns the message for text that is in an unsupported encoding.
pub fn not_text(what: impl std::fmt::Display) -> String {
    format!("{what} is not UTF-8 text; save it in the UTF-8 encoding")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf_8_and_marked_utf_16_give_the_same_text() {
        for bytes in
            [&b"\xc3\xa9\r\n"[..], b"\xef\xbb\xbf\xc3\xa9\r\n", b"\xff\xfe\xe9\0\r\0\n\0", b"\xfe\xff\0\xe9\0\r\0\n"]
        {
            assert_eq!(text_of(bytes).unwrap(), "é\r\n");
        }
        assert!(text_of(b"a\ncaf\xe9").unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
    }
}
