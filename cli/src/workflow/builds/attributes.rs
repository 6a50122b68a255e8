//! What an item's attributes say in each build.

use super::condition::{Condition, arguments};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Meta, MetaList, Token};

/// Each attribute, with the `cfg_attr`s around it.
pub struct Attributes {
    all: Vec<(Condition, Meta)>,
    package: String,
}

impl Attributes {
    pub fn read(written: &[Attribute], package: &str) -> Self {
        let always = |it: &Attribute| (Condition::All(Vec::new()), it.meta.clone());
        let (mut pending, mut all) = (Vec::from_iter(written.iter().map(always)), Vec::new());
        while let Some((condition, meta)) = pending.pop() {
            match &meta {
                Meta::List(list) if list.path.is_ident("cfg_attr") => {
                    if let [predicate, inner @ ..] = &arguments(list)[..] {
                        let condition = condition.and(&Condition::parse(predicate, package));
                        pending.extend(inner.iter().map(|it| (condition.clone(), it.clone())));
                    }
                }
                _ => all.push((condition, meta)),
            }
        }
        let package = package.to_owned();
        Self { all, package }
    }

    /// When the item is compiled.
    pub fn exists(&self) -> Condition {
        let each = self.lists("cfg").map(|(applies, list)| {
            let predicates = arguments(list).into_iter();
            let predicates = predicates.map(|it| Condition::parse(&it, &self.package));
            Condition::Any(predicates.chain([applies.clone().negated()]).collect())
        });
        Condition::All(each.collect())
    }

    /// When it derives the trait of that name.
    pub fn derives(&self, name: &str) -> Condition {
        let is_it = |it: &Meta| it.path().segments.last().is_some_and(|it| it.ident == name);
        let lists = self.lists("derive");
        let lists = lists.filter(|(_, list)| arguments(list).iter().any(is_it));
        Condition::Any(lists.map(|it| it.0.clone()).collect())
    }

    /// When it has `#[attribute]`, with or without keys.
    pub fn has(&self, attribute: &str) -> Condition {
        let all = self.all.iter().filter(|it| it.1.path().is_ident(attribute));
        Condition::Any(all.map(|it| it.0.clone()).collect())
    }

    /// When it has `#[attribute(key)]`.
    pub fn has_key(&self, attribute: &str, key: &str) -> Condition {
        let lists = self.lists(attribute);
        let lists = lists.filter(|(_, list)| keys(list).iter().any(|it| it.0 == key));
        Condition::Any(lists.map(|it| it.0.clone()).collect())
    }

    /// The name in `#[save(name = "..")]`, or else the item's own.
    pub fn saved_name(&self, own: &Ident) -> String {
        let mut keys = self.lists("save").flat_map(|(_, list)| keys(list));
        let given = keys.find(|it| it.0 == "name").and_then(|it| it.1);
        given.unwrap_or_else(|| syn::ext::IdentExt::unraw(own).to_string())
    }

    /// The keys of its `#[serde(..)]`s, as they are written.
    pub fn serde_keys(&self) -> String {
        let lists = self.lists("serde").map(|it| it.1.tokens.to_string());
        Vec::from_iter(lists).join(", ")
    }

    /// The file in `#[path = ".."]`.
    pub fn path(&self) -> Option<String> {
        let mut all = self.all.iter();
        all.find_map(|it| super::condition::text_of(&it.1, "path"))
    }

    fn lists(&self, name: &str) -> impl Iterator<Item = (&Condition, &MetaList)> {
        let lists = self
            .all
            .iter()
            .filter_map(|it| Some((&it.0, it.1.require_list().ok()?)));
        lists.filter(move |it| it.1.path.is_ident(name))
    }
}

/// Each key, with its value if that is a string. Other values may be types, which are no `Meta`.
fn keys(list: &MetaList) -> Vec<(String, Option<String>)> {
    let parse = |input: ParseStream| {
        let mut keys = Vec::new();
        while !input.is_empty() {
            let key = input.step(|cursor| match cursor.token_tree() {
                Some((token, rest)) => Ok((token.to_string(), rest)),
                None => Err(cursor.error("expected a key")),
            })?;
            input.parse::<Option<Token![=]>>()?;
            keys.push((key, input.parse::<Option<LitStr>>()?.map(|it| it.value())));
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.step(|cursor| Ok(((), cursor.token_tree().map_or(*cursor, |it| it.1))))?;
            }
        }
        Ok(keys)
    };
    parse.parse2(list.tokens.clone()).unwrap_or_default()
}
