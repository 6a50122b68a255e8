//! The two styles of value: plausible for samples, and anything at all for finding panics.

use super::{Aim, Style};
use savegame_core::Result;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Builder, Numeric, REQUEST, Scalar};
use savegame_core::value::shape::{Number, Type};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// Enough for a blob of zeros to reach the size of a large random number generator's state.
const MAX_RETRIES: usize = 400;

/// After this many refusals, a blob is zeros in place of a value that is made from its structure.
const MAX_REQUESTS: usize = 24;

/// After this many, every other try has collections of one item, since a type's own sample cannot be
/// the key of two.
const RETRIES_BEFORE_SHORT: usize = 8;

/// What an adapter may be able to parse.
const RETRIED_TEXTS: [&str; 8] = ["1", "a", "null", "{}", "[]", "\"\"", "true", ""];

const RANDOM_TEXTS: [&str; 10] = [
    "",
    " ",
    "0",
    "-1",
    "1.5",
    "sword",
    "Ann Lee",
    "a:b/c.d,e_f",
    "剣é😀",
    "\0\n",
];

/// How often the game has refused the values under each path, which are then made another way.
#[derive(Default)]
pub(crate) struct Retries {
    counts: BTreeMap<Vec<String>, usize>,
    /// The paths at which no serde type answered a request.
    plain: BTreeSet<Vec<String>>,
}

impl Retries {
    /// Counts a refusal at an error's path, and says whether anything is left to try.
    pub(crate) fn add(&mut self, path: &str) -> bool {
        let names = path
            .split('.')
            .skip(1)
            .filter_map(|it| it.split('[').next());
        let count = self.counts.entry(key(names)).or_default();
        *count += 1;
        *count <= MAX_RETRIES
    }

    /// Notes the requests that are still in `payload`, and says whether there were any.
    pub(crate) fn add_unanswered(&mut self, requests: Requests, payload: &[u8]) -> bool {
        let is_left = |text: &str| payload.windows(text.len()).any(|it| it == text.as_bytes());
        let before = self.plain.len();
        let left = requests.into_iter().filter(|(text, _)| is_left(text));
        self.plain.extend(left.map(|(_, path)| path));
        self.plain.len() > before
    }

    /// For a value that no serde type will see.
    pub(crate) fn without_requests() -> Self {
        Self {
            plain: [Vec::new()].into(),
            ..Self::default()
        }
    }

    fn is_plain(&self, path: &[&str]) -> bool {
        self.plain.contains(&Vec::new()) || self.plain.contains(&key(path.iter().copied()))
    }

    fn under(&self, path: &[&str]) -> usize {
        let path = key(path.iter().copied());
        let mut counts = (0..=path.len()).filter_map(|length| self.counts.get(&path[..length]));
        counts.next_back().copied().unwrap_or(0)
    }
}

/// Each request for a serde value in a payload, with its path.
pub(crate) type Requests = Vec<(String, Vec<String>)>;

/// A path without `Ok`, `Err` and positions, on which errors and the generator do not agree.
fn key<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_kept = |name: &&str| !matches!(name.as_bytes(), b"Ok" | b"Err" | [b'0'..=b'9', ..]);
    names.filter(is_kept).map(str::to_owned).collect()
}

/// Values that differ from each other, so that a step that mixes up two fields shows, and that are
/// far from every limit.
pub(crate) struct Plausible<'r> {
    /// Counted from 0. The first has small numbers, the second is empty, and the rest have large ones.
    sample: usize,
    retries: &'r Retries,
    leaves: usize,
    picks: usize,
    aim: Option<Aim<'r>>,
    pub(crate) requests: Requests,
}

impl<'r> Plausible<'r> {
    /// How many samples it takes to see each kind.
    pub(crate) const KINDS: usize = 3;

    /// Each root counts from a number of its own, so that a field that moves from the wrong one shows.
    pub(crate) fn new(root: &str, sample: usize, retries: &'r Retries) -> Self {
        Self {
            sample,
            retries,
            leaves: root.bytes().map(usize::from).sum::<usize>() % 16,
            picks: sample,
            aim: None,
            requests: Vec::new(),
        }
    }

    pub(crate) fn aiming(self, aim: Option<&Aim<'r>>) -> Self {
        let aim = aim.cloned();
        Self { aim, ..self }
    }

    /// Text that a serde field answers with a value of its type. No two in a payload are alike.
    fn request(&mut self, path: &[&str], retry: usize) -> String {
        let seed = (self.sample * MAX_RETRIES + retry) * 100_003 + self.leaves;
        let text = format!("{REQUEST}{seed:012}");
        (self.requests).push((text.clone(), key(path.iter().copied())));
        text
    }

    fn number(&self, ty: Number, retry: usize) -> Numeric {
        let count = self.leaves as u128;
        let is_large = self.sample > 1;
        let whole = match (retry, ty) {
            (0, Number::U8 | Number::I8) | (1, _) => 1 + count % 99,
            (0, Number::U16 | Number::I16) if is_large => 100 + count * 7 % 400,
            (0, _) if is_large => 1000 + count * 1237 % 90_000,
            (0, _) => 1 + count % 999,
            (2 | 3, _) => 1 + u128::from(retry == 2) * (count % 9),
            (4, _) => 0,
            _ => {
                u128::from(Random::new((retry * 1000 + self.leaves) as u64).next())
                    % (2 << (retry % 7))
            }
        };
        match ty {
            Number::F32 | Number::F64 if retry < 2 => Numeric::F64(whole as f64 + 0.25),
            Number::F32 | Number::F64 if retry == 2 => Numeric::F64(whole as f64 / 16.0),
            _ => Numeric::Unsigned(whole),
        }
    }
}

impl Style for Plausible<'_> {
    fn pick(&mut self, count: usize) -> usize {
        self.picks += 1;
        let aimed = self.aim.as_mut().and_then(|it| it.pick(count));
        aimed.unwrap_or(self.picks % count)
    }

    fn length(&mut self) -> usize {
        if let Some(length) = self.aim.as_mut().and_then(|it| it.pick(5)) {
            return length;
        }
        let retries: usize = self.retries.counts.values().sum();
        match self.sample {
            1 if retries < RETRIES_BEFORE_SHORT => 0,
            1 => retries % 3,
            _ if retries >= RETRIES_BEFORE_SHORT => 2 - retries % 2,
            _ => 2,
        }
    }

    fn leaf(&mut self, ty: &Type, path: &[&str], out: &mut Builder) -> Result<()> {
        self.leaves += 1;
        let (count, retry) = (self.leaves, self.retries.under(path));
        let aimed = self.aim.as_mut().and_then(|it| it.leaf(ty, path));
        if let Some(value) = aimed.filter(|_| retry == 0) {
            return out.scalar(ty, value);
        }
        let may_request = retry <= MAX_REQUESTS && !self.retries.is_plain(path);
        let value = match ty {
            Type::Blob if may_request => Scalar::Blob(&self.request(path, retry).into_bytes()),
            // A string that was refused may be a `Json` field's.
            Type::String if may_request && retry % (RETRIED_TEXTS.len() + 1) == 1 => {
                Scalar::String(&self.request(path, retry))
            }
            Type::Number(ty) | Type::Packed(ty) => Scalar::Number(self.number(*ty, retry)),
            Type::Bool => Scalar::Bool((count + self.sample / 2 + retry).is_multiple_of(2)),
            Type::Char => Scalar::Char(char::from(b'a' + (count % 26) as u8)),
            Type::String if retry > 0 => {
                Scalar::String(RETRIED_TEXTS[retry.saturating_sub(2) % RETRIED_TEXTS.len()])
            }
            Type::String => {
                let name = key(path.iter().copied()).pop();
                Scalar::String(&format!("{}_{count}", name.as_deref().unwrap_or("text")))
            }
            Type::Duration => Scalar::Duration(Duration::from_millis(count as u64 * 1250)),
            // bincode reads zeros as a value of most types, if there are just enough of them.
            _ => Scalar::Blob(&vec![0; retry.saturating_sub(MAX_REQUESTS + 1)]),
        };
        out.scalar(ty, value)
    }
}

/// SplitMix64. It is written out because a seed must give the same value in every release.
#[derive(Clone)]
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// The builder writes the nearest value of the type, so these extremes serve for every type.
    fn number(&mut self, ty: Number) -> Numeric {
        let any = self.next();
        match self.pick(10) {
            0 => Numeric::Unsigned(0),
            1 => Numeric::Unsigned(u128::MAX),
            2 => Numeric::Signed(i128::MIN),
            3 if ty.is_float() => {
                Numeric::F64([f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0][self.pick(4)])
            }
            4 if ty.is_float() => Numeric::F64((any % 2000) as f64 / 1000.0 - 1.0),
            3..=5 => Numeric::Signed((any.cast_signed() >> self.pick(64)).into()),
            6 => Numeric::Unsigned((any % 256).into()),
            _ => Numeric::Unsigned((any % 10).into()),
        }
    }
}

impl Style for Random {
    fn pick(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    fn length(&mut self) -> usize {
        [0, 0, 1, 1, 2, 3, 5][self.pick(7)]
    }

    fn leaf(&mut self, ty: &Type, _: &[&str], out: &mut Builder) -> Result<()> {
        let value = match ty {
            Type::Number(ty) | Type::Packed(ty) => Scalar::Number(self.number(*ty)),
            Type::Bool => Scalar::Bool(self.pick(2) == 1),
            Type::Char => Scalar::Char(['a', '7', '\0', 'é', char::MAX][self.pick(5)]),
            Type::String => {
                let text = RANDOM_TEXTS[self.pick(RANDOM_TEXTS.len())];
                Scalar::String(&text.repeat(1 + self.pick(4) / 3 * 40))
            }
            Type::Duration => {
                let any = Duration::from_nanos(self.next() >> self.pick(64));
                Scalar::Duration([Duration::ZERO, Duration::MAX, any, any][self.pick(4)])
            }
            _ => Scalar::Blob(&Vec::from_iter(
                (0..self.pick(12)).map(|_| self.pick(3) as u8),
            )),
        };
        out.scalar(ty, value)
    }
}
