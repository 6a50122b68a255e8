//! Reads an entry of `changes` that reaches across roots.

use toml::de::DeTable;

use super::Parser;
use crate::schema::error::Span;
use crate::schema::syntax::{Crossing, Deed, Supply, Text};

impl Parser {
    pub(super) fn crossing<'a>(
        &mut self,
        keyword: &str,
        table: &DeTable<'a>,
        supply: Option<Supply<'a>>,
        span: &Span,
    ) -> Option<Crossing<'a>> {
        let condition = match table.get("if") {
            Some(code) => Some(self.text(code, "a condition in Rust, in quotes")?),
            None => None,
        };
        let mut to = |example: &str| -> Option<Text> {
            match table.get("to") {
                Some(to) => self.text(to, &format!("a name in quotes, such as \"{example}\"")),
                None => self.fail(
                    span,
                    format!("`{keyword}` has no `to`; add one, as in `to = \"{example}\"`"),
                ),
            }
        };
        let deed = match keyword {
            "move" => Deed::Move {
                to: to("Tally.hired")?,
                fallback: table.get("value").cloned(),
                takes_all: self.switch(table, "all")?,
                may_discard: self.switch(table, "discard")?,
            },
            "give" => Deed::Give(to("Player")?, supply),
            "turn" => Deed::Turn(to("Ghost")?, supply),
            _ => Deed::Drop,
        };
        Some(Crossing { deed, condition })
    }

    fn switch(&mut self, table: &DeTable, key: &str) -> Option<bool> {
        table.get(key).map_or(Some(false), |data| {
            self.expect(data, data.get_ref().as_bool(), "`true` or `false`")
        })
    }
}
