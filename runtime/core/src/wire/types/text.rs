//! `char`, and strings of all kinds.

use super::{invalid, unsavable};
use crate::Result;
use crate::wire::Writer;
use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

codec! {
    impl[] use[] char => char;
    encode(value, out) { out.raw(value.encode_utf8(&mut [0; 4]).as_bytes()); Ok(()) }
    decode(input) { input.char() }
}

// A shared `str` cannot change, so nothing is lost when each owner loads its own copy.
macro_rules! strings {
    ($($ty:ty),*) => {$(
        codec! {
            impl[] use[] $ty => String;
            encode(value, out) { out.str(value); Ok(()) }
            decode(input) { input.owned_str() }
        }
    )*};
}
strings!(String, Box<str>, Rc<str>, Arc<str>);

codec! {
    impl['a] use['a] Cow<'a, str> => String;
    encode(value, out) { out.str(value); Ok(()) }
    decode(input) { String::decode(input).map(Cow::Owned) }
}

fn encode_os_str(text: &OsStr, out: &mut Writer) -> Result<()> {
    let message = "the text is not Unicode, so it would not load on other systems";
    out.str(text.to_str().ok_or_else(|| unsavable(message))?);
    Ok(())
}

macro_rules! os_strings {
    ($($owned:ty: $([$($life:lifetime)?] $ty:ty),*;)*) => {$($(
        codec! {
            impl[$($life)?] use[$($life)?] $ty => String;
            encode(value, out) { encode_os_str(Path::new(&**value).as_os_str(), out) }
            decode(input) { Ok(<$owned>::from(input.str()?).into()) }
        }
    )*)*};
}
os_strings! {
    OsString: [] OsString, [] Box<OsStr>, ['a] Cow<'a, OsStr>;
    PathBuf: [] PathBuf, [] Box<Path>, [] Arc<Path>, ['a] Cow<'a, Path>;
}

macro_rules! c_strings {
    ($($ty:ty),*) => {$(
        codec! {
            impl[] use[] $ty => Vec<u8>;
            encode(value, out) { out.bytes(value.to_bytes()); Ok(()) }
            decode(input) {
                let text = CString::new(input.bytes()?);
                Ok(text.map_err(|_| invalid("a C string cannot hold a zero byte"))?.into())
            }
        }
    )*};
}
c_strings!(CString, Box<CStr>);
