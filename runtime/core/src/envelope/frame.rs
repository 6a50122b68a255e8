//! The fixed first bytes of a file, which no format version may change.
//!
//! They locate and check the header before its version is believed, so that a flipped bit is
//! damage and never "too new".

use crate::{Error, ErrorKind, Hint, Result};
use std::ops::Range;

/// As in PNG, the odd bytes show a transfer that stripped the high bit or changed line ends.
const MAGIC: [u8; 8] = *b"\x89SAV\r\n\x1a\n";
pub(super) const FORMAT_VERSION: u16 = 1;
const VERSION_AT: usize = 8;
const REQUIRED_FLAGS_AT: usize = 10;
const LENGTH: Range<usize> = 12..16;
pub(super) const CHECKSUM: Range<usize> = 16..20;
pub(super) const FIELDS_AT: usize = 20;
const MAX_FIELDS_LENGTH: usize = 16 << 20;

/// The bytes of a header, which may be damaged.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a>(&'a [u8]);

/// How many bytes the header takes, going by a file's first ones.
pub(crate) fn header_end(start: &[u8]) -> Option<usize> {
    let length = usize::try_from(read_u32(start, LENGTH)?).ok()?;
    (length <= MAX_FIELDS_LENGTH).then(|| FIELDS_AT + length)
}

impl<'a> Frame<'a> {
    pub(super) fn find(file: &'a [u8]) -> Result<Self> {
        let frame = header_end(file).and_then(|end| file.get(..end)).map(Self);
        match frame {
            Some(frame) if file.starts_with(&MAGIC) => Ok(frame),
            Some(frame) if frame.stored_checksum() == frame.checksum_after(&MAGIC) => Ok(frame),
            _ => Err(unframed(file)),
        }
    }

    pub(super) fn check(self) -> Result<()> {
        if self.stored_checksum() != self.checksum() {
            return Err(Error::damaged("the header does not match its checksum"));
        }
        match u16::from_le_bytes([self.0[VERSION_AT], self.0[VERSION_AT + 1]]) {
            0 => return Err(Error::damaged("there is no format version 0")),
            FORMAT_VERSION => {}
            version => return Err(too_new(&format!("format version {version}"))),
        }
        match self.0[REQUIRED_FLAGS_AT] {
            0 => Ok(()),
            flags => Err(too_new(&format!("the required flags {flags:#04x}"))),
        }
    }

    pub(super) fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub(super) fn stored_checksum(self) -> u32 {
        read_u32(self.0, CHECKSUM).unwrap_or_default()
    }

    pub(super) fn checksum(self) -> u32 {
        self.checksum_after(&self.0[..MAGIC.len()])
    }

    fn checksum_after(self, magic: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(magic);
        hasher.update(&self.0[MAGIC.len()..CHECKSUM.start]);
        hasher.update(&self.0[FIELDS_AT..]);
        hasher.finalize()
    }
}

/// Starts a header. Its fields follow, then [`set_length`] and [`set_checksum`].
pub(super) fn begin() -> Vec<u8> {
    let mut header = Vec::with_capacity(256);
    header.extend(MAGIC);
    header.extend(FORMAT_VERSION.to_le_bytes());
    header.resize(FIELDS_AT, 0);
    header
}

pub(super) fn set_length(header: &mut [u8]) -> Result<()> {
    let length = header.len() - FIELDS_AT;
    if length > MAX_FIELDS_LENGTH {
        let message =
            format!("the header takes {length} bytes, over the limit of {MAX_FIELDS_LENGTH}");
        let hint = "move large metadata into a section";
        return Err(Error::new(ErrorKind::Limit, message).with_hint(hint));
    }
    header[LENGTH].copy_from_slice(&(length as u32).to_le_bytes());
    Ok(())
}

pub(super) fn set_checksum(header: &mut [u8]) {
    let checksum = Frame(header).checksum();
    header[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
}

#[cold]
pub(super) fn too_new(feature: &str) -> Error {
    let message = format!("the save uses {feature}, which is newer than this build");
    Error::new(ErrorKind::TooNew, message).with_hint(Hint::Update)
}

#[cold]
fn unframed(file: &[u8]) -> Error {
    let start = &file[..file.len().min(MAGIC.len())];
    if file.is_empty() {
        Error::damaged("the file is empty")
    } else if MAGIC.starts_with(start) {
        Error::damaged("the file ends before its header does")
    } else if file.iter().take(FIELDS_AT).all(|&byte| byte == 0) {
        Error::damaged("the file starts with zeros, as after a power cut")
    } else if file.starts_with(&MAGIC[..4]) {
        Error::damaged("the file was changed as if it were text")
            .with_hint("copy it again as binary")
    } else {
        Error::new(ErrorKind::NotASave, "the file is not a save")
    }
}

fn read_u32(bytes: &[u8], at: Range<usize>) -> Option<u32> {
    Some(u32::from_le_bytes(bytes.get(at)?.try_into().ok()?))
}
