//! An object as two records under its key, so that a slot screen need not read whole saves.
//!
//! The head is `{ revision, size, bytes }` with the first bytes, and the tail is the rest.

use crate::js;
use crate::transaction::{Mode, Transaction};
use js_sys::{Array, Uint8Array};
use savegame::backend::{Chunk, Revision};
use savegame::{Error, ErrorKind, Result};
use std::ops::Range;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{IdbKeyRange, IdbRequest};

/// Part of the layout. It is what a store first reads of a file.
const HEAD_SIZE: usize = 4096;
/// A fault that passes must not count as a loss, or a save would replace what is sound.
const READS_OF_A_LOST_VALUE: usize = 3;

struct Head {
    revision: Revision,
    size: u64,
    bytes: Uint8Array,
}

impl Head {
    fn parse(record: &JsValue) -> Result<Option<Self>> {
        if record.is_undefined() {
            return Ok(None);
        }
        // A browser gives null for a value that it can no longer decode. An empty file is damaged.
        if record.is_null() {
            return Ok(Some(Self {
                revision: Revision::new("lost"),
                size: 0,
                bytes: Uint8Array::new_with_length(0),
            }));
        }
        let head = || {
            Some(Self {
                revision: Revision::new(js::field(record, "revision")?.as_string()?),
                size: js::field(record, "size")?.as_f64()? as u64,
                bytes: js::field(record, "bytes")?.dyn_into().ok()?,
            })
        };
        head().map(Some).ok_or_else(|| {
            let message = "the database holds another program's records";
            Error::new(ErrorKind::Io, message).with_hint("use another name")
        })
    }
}

pub(crate) async fn read(database: &str, key: &str, range: Range<u64>) -> Result<Option<Chunk>> {
    let mut attempt = 1;
    let (head, tail) = loop {
        let transaction = Transaction::begin(database, Mode::Read).await?;
        let head = transaction.heads.get(&key.into()).map_err(js::error)?;
        let tail = (range.end > HEAD_SIZE as u64).then(|| transaction.tails.get(&key.into()));
        let tail = tail.transpose().map_err(js::error)?;
        match transaction.committed().await {
            Ok(()) => break (head, tail),
            Err(error) if !tail.as_ref().is_some_and(seems_lost) => return Err(error),
            Err(_) if attempt == READS_OF_A_LOST_VALUE => break (head, None),
            Err(_) => attempt += 1,
        }
    };

    let Some(head) = Head::parse(&result(&head)?)? else {
        return Ok(None);
    };
    // Without its tail a save is cut short, which the store notices and recovers from.
    let tail = tail.as_ref().map(result).transpose()?;
    let tail = tail.and_then(|it| it.dyn_into::<Uint8Array>().ok());
    let (mut bytes, mut offset) = (Vec::new(), 0);
    for piece in [Some(head.bytes), tail].into_iter().flatten() {
        let length = u64::from(piece.length());
        let within = |at: u64| at.saturating_sub(offset).min(length) as u32;
        let part = piece.subarray(within(range.start), within(range.end));
        let start = bytes.len();
        bytes.resize(start + part.length() as usize, 0);
        part.copy_to(&mut bytes[start..]);
        offset += length;
    }
    Ok(Some(Chunk::new(bytes, head.size, head.revision)))
}

/// Writes `bytes`, or deletes the object for `None`, if `check` accepts its current revision.
pub(crate) async fn replace(
    database: &str,
    key: &str,
    bytes: Option<Vec<u8>>,
    check: impl FnOnce(Option<&Revision>) -> Result<()> + 'static,
) -> Result<()> {
    let (key, records) = (JsValue::from(key), bytes.map(|it| records_of(&it)));
    // No other tab's write runs beside this one, so the check still holds at the commit.
    let transaction = Transaction::begin(database, Mode::Write).await?;
    let current = transaction.heads.get(&key).map_err(js::error)?;
    let change = move |transaction: &Transaction, current| {
        check(Head::parse(&current)?.as_ref().map(|it| &it.revision))?;
        let Transaction { heads, tails, .. } = transaction;
        let requested = match records {
            Some((head, tail)) => {
                (heads.put_with_key(&head, &key)).and(tails.put_with_key(&tail, &key))
            }
            None => heads.delete(&key).and(tails.delete(&key)),
        };
        requested.map(drop).map_err(js::error)
    };
    transaction.finish_with(current, change).await
}

pub(crate) async fn list(database: &str, folder: &str) -> Result<Vec<String>> {
    let transaction = Transaction::begin(database, Mode::Read).await?;
    let keys = IdbKeyRange::lower_bound(&folder.into())
        .and_then(|from_folder| transaction.heads.get_all_keys_with_key(&from_folder))
        .map_err(js::error)?;
    transaction.committed().await?;
    let name = |key: JsValue| Some(key.as_string()?.strip_prefix(folder)?.to_owned());
    let names = Array::from(&result(&keys)?).into_iter().map_while(name);
    Ok(names.filter(|name| !name.contains('/')).collect())
}

fn records_of(bytes: &[u8]) -> (JsValue, Uint8Array) {
    let (head, tail) = bytes.split_at(bytes.len().min(HEAD_SIZE));
    // Random, as a counter would start again when the database is deleted.
    let [high, low] = [(); 2].map(|()| js_sys::Math::random().to_bits());
    let head = js::object(&[
        ("revision", format!("{high:x}{low:x}").into()),
        ("size", (bytes.len() as f64).into()),
        ("bytes", Uint8Array::from(head).into()),
    ]);
    (head, tail.into())
}

/// Browsers keep a large value in a file of its own, which a disk cleaner may delete.
fn seems_lost(request: &IdbRequest) -> bool {
    let error = request.error().ok().flatten();
    error.is_some_and(|it| match &*it.name() {
        // The standard's name, and that of Chromium 130 and 131.
        "NotReadableError" | "NotFoundError" => true,
        // Firefox has no other name for it. Elsewhere this is a fault that passes.
        "UnknownError" => !js::is_chromium_or_webkit(),
        _ => false,
    })
}

fn result(request: &IdbRequest) -> Result<JsValue> {
    request.result().map_err(js::error)
}
