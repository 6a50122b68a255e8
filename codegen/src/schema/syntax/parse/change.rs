//! Reads one entry of `changes`.

use toml::de::DeTable;

use super::Parser;
use crate::schema::error::Span;
use crate::schema::syntax::{Added, Change, Data, Fate, Operation, Supply, Text};

/// Each operation, and the keys that may go with it.
pub const OPERATIONS: [&[&str]; 9] = [
    &["add", "type", "value", "expr"],
    &["rename", "to"],
    &["change", "type", "expr", "map"],
    &["remove", "value", "expr", "discard"],
    &["fixup", "expr"],
    &["move", "to", "value", "if", "all", "discard"],
    &["give", "to", "value", "expr", "if"],
    &["turn", "to", "value", "expr", "if"],
    &["drop", "if"],
];

impl Parser {
    pub(super) fn change<'a>(&mut self, data: &Data<'a>) -> Option<Change<'a>> {
        let table = self.table(data, "a change, such as `{ remove = \"Game.score\" }`")?;
        let span = data.span();
        let mut present = OPERATIONS
            .into_iter()
            .filter(|keys| table.contains_key(keys[0]));
        let (Some(keys), None) = (present.next(), present.next()) else {
            self.known_keys(table, "a change", &all_keys())
                .then_some(())?;
            let message = "a change has one operation; write exactly one of `add`, `rename`, \
                           `change`, `remove`, `fixup`, `move`, `give`, `turn` and `drop`";
            return self.fail(&span, message);
        };
        let keyword = keys[0];
        self.known_keys(table, &format!("`{keyword}`"), keys)
            .then_some(())?;
        let target = self.text(table.get(keyword)?, "a target, such as \"Game.score\"")?;
        let mut ways = ["value", "expr", "discard", "map"].into_iter();
        let mut next_way = || ways.find(|way| table.contains_key(*way));
        // The `value` and the `discard` of a `move` are for its two ends.
        if let (Some(one), Some(other), false) = (next_way(), next_way(), keyword == "move") {
            let message = format!("`{one}` and `{other}` exclude each other; keep one");
            return self.fail(&span, message);
        }
        let operation = self.operation(keyword, table, &span)?;
        Some(Change { target, operation })
    }

    fn operation<'a>(
        &mut self,
        keyword: &str,
        table: &DeTable<'a>,
        span: &Span,
    ) -> Option<Operation<'a>> {
        let expr = match table.get("expr") {
            Some(expr) => Some(self.text(expr, "Rust code, in quotes")?),
            None => None,
        };
        let supply = |expr: Option<Text>| {
            let value = table.get("value").cloned().map(Supply::Value);
            value.or(expr.map(Supply::Expr))
        };
        let ty = table.get("type");
        Some(match keyword {
            "add" => {
                let added = match ty {
                    Some(ty) if ty.get_ref().is_array() || ty.get_ref().is_table() => {
                        Some(Added::Payload(self.payload(ty)?))
                    }
                    Some(ty) => Some(Added::Type(self.type_text(ty)?)),
                    None => None,
                };
                Operation::Add(added, supply(expr))
            }
            "rename" => match table.get("to") {
                Some(to) => Operation::Rename(self.text(to, "the new name, in quotes")?),
                None => self.fail(span, "`rename` has no new name; add `to = \"…\"`")?,
            },
            "change" => match (ty, expr, table.get("map")) {
                (Some(ty), None, None) => Operation::Retype(self.type_text(ty)?),
                (Some(ty), Some(expr), _) => Operation::Convert(Some(self.type_text(ty)?), expr),
                (None, Some(expr), _) => Operation::Convert(None, expr),
                (None, None, Some(map)) => Operation::Map(map.clone()),
                (Some(_), None, Some(_)) => self.fail(
                    span,
                    "`map` keeps the field's type; put `type` in its own change",
                )?,
                (None, None, None) => self.fail(
                    span,
                    "`change` does not say how; add `type`, `expr` or `map`",
                )?,
            },
            "remove" => Operation::Remove(match table.get("discard") {
                Some(holder) => Some(Fate::Discard(self.type_text(holder)?)),
                None => supply(expr).map(Fate::Replace),
            }),
            "fixup" => match expr {
                Some(expr) => Operation::Fixup(expr),
                None => self.fail(span, "`fixup` has no code; add `expr = \"…\"`")?,
            },
            _ => Operation::Cross(self.crossing(keyword, table, supply(expr), span)?),
        })
    }
}

fn all_keys() -> Vec<&'static str> {
    let mut keys = OPERATIONS.concat();
    keys.sort_unstable();
    keys.dedup();
    keys
}
