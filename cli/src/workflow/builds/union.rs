//! Joins the types of several builds into those that one schema holds.

use super::Scan;
use crate::workflow::file::last;
use crate::workflow::live::{Declared, Field, Kind, Live, Record};
use anyhow::{Result, ensure};
use savegame_codegen::schema::model::{Graph, Schema, TypeId, Types};
use std::collections::{BTreeMap, BTreeSet};

type Declarations = BTreeMap<String, Declared>;

/// `schema` supplies what the code has and no build here can show, as for another platform.
pub fn union(builds: Vec<Live>, scan: &Scan, schema: Option<&Schema>) -> Result<Live> {
    let mut all = Declarations::new();
    for declared in builds.iter().flat_map(|it| it.declared.values()) {
        add(&mut all, declared)?;
    }
    // The scan cannot see a type that a macro makes up, so there the schema's list is believed.
    let is_gated = |path: &str| {
        let (owner, member) = path.split_once('.').unwrap_or_default();
        let name = owner.split('<').next().unwrap_or_default();
        match scan.types.contains(name) {
            true => scan.gated.contains(&format!("{name}.{member}")),
            false => schema.is_some_and(|it| it.optional.contains_key(path)),
        }
    };
    if let Some(schema) = schema {
        add_unseen(&mut all, &last(schema).types, is_gated)?;
    }
    let mut optional: BTreeSet<_> = all
        .values()
        .flat_map(paths)
        .filter(|it| is_gated(it))
        .collect();
    for declared in builds.iter().flat_map(|it| it.declared.values()) {
        let own = paths(declared);
        let has_owner = |path: &String| {
            let owner = path.rsplit_once('.').unwrap_or_default().0;
            owner == declared.name || own.contains(owner)
        };
        let whole = paths(&all[&declared.name]);
        optional.extend(whole.difference(&own).filter(|it| has_owner(it)).cloned());
    }
    let roots = builds.into_iter().flat_map(|it| it.roots).collect();
    let mut live = Live::new(roots, all.into_values().collect())?;
    let is_held = |field: &str| {
        let owner = field.split('.').next();
        live.declared.keys().any(|it| it.split('<').next() == owner)
    };
    let in_serde = scan.gated_in_serde.iter().filter(|it| is_held(&it.1));
    (live.gated_in_serde, live.optional) = (in_serde.cloned().collect(), optional);
    live.gated_types = scan.gated_types.clone();
    Ok(live)
}

/// Adds a type, or those of its members that `all` lacks.
fn add(all: &mut Declarations, new: &Declared) -> Result<()> {
    let known = all.entry(new.name.clone()).or_insert_with(|| new.clone());
    let (name, fix) = (
        &new.name,
        "give each its own name, as one schema holds both",
    );
    ensure!(
        known.kind == new.kind,
        "`{name}` is a struct in one build and an enum in another; {fix}"
    );
    for record in &new.records {
        let Some(twin) = known
            .records
            .iter_mut()
            .find(|it| it.variant == record.variant)
        else {
            known.records.push(record.clone());
            continue;
        };
        for field in &record.fields {
            let Some(other) = twin.field(&field.name) else {
                twin.fields.push(field.clone());
                continue;
            };
            ensure!(
                other.ty == field.ty,
                "`{}.{}` is `{}` in one build and `{}` in another; {fix}",
                owner(new, record),
                field.name,
                other.ty,
                field.ty
            );
        }
    }
    Ok(())
}

/// Adds the recorded members that are gated and in no build, with the types that they hold.
fn add_unseen(
    all: &mut Declarations,
    recorded: &Types,
    is_gated: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut held = Vec::new();
    for (name, id) in recorded.by_name() {
        let mut unseen = declared(recorded, id);
        let Some(seen) = all
            .get(&name)
            .filter(|it| it.kind == unseen.kind)
            .map(paths)
        else {
            continue;
        };
        let is_unseen = |path: String| !seen.contains(&path) && is_gated(&path);
        unseen.records.retain_mut(|record| {
            let owner = recorded.path(id, record.variant.as_deref());
            if owner != name && !seen.contains(&owner) {
                return is_unseen(owner);
            }
            record
                .fields
                .retain(|it| is_unseen(format!("{owner}.{}", it.name)));
            true
        });
        for record in &unseen.records {
            let fields = recorded[id]
                .body
                .record(record.variant.as_deref())
                .into_iter()
                .flatten();
            let fields = fields.filter(|it| record.field(&it.0.to_string()).is_some());
            held.extend(fields.flat_map(|it| it.1.ty.declared()));
        }
        add(all, &unseen)?;
    }
    for id in Graph::holding(recorded).distances(held).into_keys() {
        all.entry(recorded.name(id))
            .or_insert_with(|| declared(recorded, id));
    }
    Ok(())
}

fn declared(types: &Types, id: TypeId) -> Declared {
    let records = types[id]
        .body
        .records()
        .into_iter()
        .map(|(variant, fields)| {
            let fields = fields.iter().map(|(name, field)| Field {
                name: name.to_string(),
                ty: types.spell(&field.ty),
                default: None,
            });
            Record {
                variant: variant.map(str::to_owned),
                fields: fields.collect(),
            }
        });
    Declared {
        name: types.name(id),
        kind: Kind::of(&types[id].body),
        records: records.collect(),
    }
}

fn owner(declared: &Declared, record: &Record) -> String {
    let variant = record.variant.as_ref();
    variant.map_or(declared.name.clone(), |it| {
        format!("{}.{it}", declared.name)
    })
}

/// The path of each variant and field.
fn paths(declared: &Declared) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for record in &declared.records {
        let owner = owner(declared, record);
        paths.extend(
            record
                .fields
                .iter()
                .map(|it| format!("{owner}.{}", it.name)),
        );
        paths.extend(record.variant.is_some().then_some(owner));
    }
    paths
}
