//! `Duration` and `SystemTime`.

use super::{invalid, unsavable};
use crate::wire::Reader;
use crate::{Error, FromSave, Result};
use std::time::{Duration, SystemTime};

const NANOS_PER_SECOND: u32 = 1_000_000_000;

fn decode_nanos(input: &mut Reader<'_>) -> Result<u32> {
    match u32::decode(input)? {
        nanos @ ..NANOS_PER_SECOND => Ok(nanos),
        _ => Err(Error::damaged("a time has over a second of nanoseconds")),
    }
}

codec! {
    impl[] use[] Duration => Duration;
    encode(value, out) { (value.as_secs(), value.subsec_nanos()).encode(out) }
    decode(input) { Ok(Duration::new(u64::decode(input)?, decode_nanos(input)?)) }
}

// Seconds since 1970, rounded down, and nanoseconds: a clock can be set to before 1970.
codec! {
    impl[] use[] SystemTime => (i64, u32);
    encode(value, out) {
        let nanos = match value.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        let seconds = i64::try_from(nanos.div_euclid(NANOS_PER_SECOND.into()))
            .map_err(|_| unsavable("the time is too far from 1970"))?;
        (seconds, nanos.rem_euclid(NANOS_PER_SECOND.into()) as u32).encode(out)
    }
    decode(input) {
        let seconds = i64::decode(input)?;
        let nanos = Duration::from_nanos(decode_nanos(input)?.into());
        let distance = Duration::from_secs(seconds.unsigned_abs());
        let whole = if seconds < 0 {
            SystemTime::UNIX_EPOCH.checked_sub(distance)
        } else {
            SystemTime::UNIX_EPOCH.checked_add(distance)
        };
        whole
            .and_then(|time| time.checked_add(nanos))
            .ok_or_else(|| invalid("the time is outside the range of this system's clock"))
    }
}
