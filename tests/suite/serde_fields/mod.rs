//! Serde fields whose types change between builds.

mod json;
mod matching;
mod moves;
mod steps;
mod storage;
mod values;

use savegame::SaveGame;
use serde::{Deserialize, Serialize};

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Holder<T> {
    #[save(serde)]
    inner: T,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename = "Stats")]
struct FormerStats {
    hp: u32,
    gold: u32,
}

/// [`FormerStats`] in another order.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Stats {
    gold: u32,
    hp: u32,
}

const FORMER: FormerStats = FormerStats { hp: 10, gold: 999 };
const STATS: Stats = Stats { gold: 999, hp: 10 };

fn held<T>(inner: T) -> Holder<T> {
    Holder { inner }
}
