//! Proves that whatever holds a discarded variant can be dropped.

use std::collections::BTreeMap;

use crate::schema::error::Problem;
use crate::schema::model::{Container, Fate, Graph, Type, TypeId, Types, Version};

/// A field whose former value the version migrates, and where a discard can therefore arise.
struct Carried<'a> {
    owner: TypeId,
    path: String,
    ty: &'a Type,
}

pub fn check(version: &Version, before: &Types) -> Vec<Problem> {
    let fates = version
        .steps
        .iter()
        .flat_map(|(id, step)| step.fates().map(move |f| (*id, f)));
    let problems = fates.filter_map(|(id, (change, fate))| {
        let Fate::Discard(holder) = fate else {
            return None;
        };
        let cause = obstacle(version, before, id, *holder)?;
        let message = format!("{cause}; give the variant a `value` or an `expr` instead");
        Some(Problem::new(&version.changes[change.0].span, message))
    });
    problems.collect()
}

fn obstacle(
    version: &Version,
    before: &Types,
    discarded: TypeId,
    holder: TypeId,
) -> Option<String> {
    if !version.types.contains(holder) {
        return Some("this version removes the type that `discard` names".to_owned());
    }
    let [name, holder_name] = [discarded, holder].map(|id| version.types.name(id));
    let fields = carried(version, before);
    let edges = || {
        fields
            .iter()
            .flat_map(|f| f.ty.declared().map(|held| (f.owner, held)))
    };
    let inside = Graph::from_iter(edges()).distances([holder]);
    if !inside.contains_key(&discarded) {
        return Some(format!(
            "`{holder_name}` does not hold a `{name}` that it keeps"
        ));
    }
    // A discard climbs from the enum through its owners, and stops at the holder.
    let climbing = edges()
        .filter(|(_, held)| *held != holder)
        .map(|(owner, held)| (held, owner));
    let mut exposed: BTreeMap<_, _> = Graph::from_iter(climbing).distances([discarded]);
    exposed.remove(&holder);
    let escapes = fields
        .iter()
        .filter(|field| !inside.contains_key(&field.owner));
    let escapes = escapes.filter_map(|field| {
        let distance = field
            .ty
            .declared()
            .filter_map(|held| exposed.get(&held))
            .min()?;
        Some((distance, &field.path))
    });
    if let Some((_, path)) = escapes.min() {
        return Some(format!(
            "`{path}` holds a `{name}` outside any `{holder_name}`"
        ));
    }
    if let Some(field) = fields
        .iter()
        .find(|field| is_fixed(field.ty, holder, false))
    {
        return Some(format!(
            "the `{holder_name}` in `{}` cannot be dropped, as it is not directly in a `Vec`, \
             `Set`, `Map` or `Option`",
            field.path
        ));
    }
    let held = edges().any(|(_, held)| held == holder);
    (!held).then(|| {
        format!("no collection or `Option` holds `{holder_name}`, so it cannot be dropped")
    })
}

fn carried<'a>(version: &'a Version, before: &Types) -> Vec<Carried<'a>> {
    let mut fields = Vec::new();
    for (&owner, step) in &version.steps {
        for (variant, field, pipeline) in step.pipelines() {
            let path = format!("{}.{field}", version.types.path(owner, variant));
            fields.extend(pipeline.input().map(|(_, ty)| Carried { owner, path, ty }));
        }
    }
    for crossing in &version.crossings {
        fields.extend(crossing.as_move().map(|it| Carried {
            owner: it.to,
            path: format!("{}.{}", before.name(crossing.subject), it.field),
            ty: &it.ty,
        }));
    }
    fields
}

/// Whether `ty` has a `holder` in a place that cannot be empty.
fn is_fixed(ty: &Type, holder: TypeId, droppable: bool) -> bool {
    match ty {
        Type::Leaf(_) => false,
        Type::Declared(id) => *id == holder && !droppable,
        Type::Container(container, parts) => {
            let droppable = container.can_drop() || (droppable && *container == Container::Box);
            parts.iter().any(|part| is_fixed(part, holder, droppable))
        }
    }
}
