//! How the values of one version become those of the next.

use std::collections::BTreeMap;

use super::{Body, Expr, FieldName, Fields, Leaf, Type, TypeId, Value};

/// The place of a change in [`Version::changes`](super::Version::changes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangeId(pub usize);

/// A key for [`Version::value`](super::Version::value).
#[derive(Clone, Copy, Debug)]
pub struct ValueId(pub(in crate::schema) usize);

/// All that a version does to one type.
#[derive(Clone, Debug)]
pub struct Step {
    /// Where its contents come from.
    pub body: StepBody,
    /// What runs on the finished value, in order.
    pub fixups: Vec<(ChangeId, Expr)>,
}

/// Where the contents of a type come from.
#[derive(Clone, Debug)]
pub enum StepBody {
    /// Of a struct.
    Struct(Pipelines),
    /// Of an enum.
    Enum {
        /// By their new names.
        variants: BTreeMap<String, VariantStep>,
        /// By their former names.
        removed: BTreeMap<String, (ChangeId, Fate)>,
    },
}

/// Where a variant comes from.
#[derive(Clone, Debug)]
pub struct VariantStep {
    /// Its name in the previous version, unless it is new.
    pub former: Option<String>,
    /// Where its fields come from.
    pub fields: Pipelines,
}

/// What becomes of a removed variant.
#[derive(Clone, Debug)]
pub enum Fate {
    /// Another value of the enum.
    Value(ValueId),
    /// Code that gives one.
    Expr(Expr),
    /// The nearest value of this type around it is dropped.
    Discard(TypeId),
}

/// Where each field comes from, by its new name.
pub type Pipelines = BTreeMap<FieldName, Pipeline>;

/// Where a field comes from.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// Its name and type in the previous version, unless it is new.
    pub former: Option<(FieldName, Type)>,
    /// What is done to it once its nested types are migrated, in order.
    pub stages: Vec<Stage>,
    /// Its type after the last stage.
    pub ty: Type,
}

/// One change to a field.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The change that asked for it.
    pub change: ChangeId,
    /// What it does.
    pub action: Action,
    /// The type that it gives.
    pub ty: Type,
}

/// What a change does to a field.
#[derive(Clone, Debug)]
pub enum Action {
    /// Sets it.
    Value(ValueId),
    /// Computes it.
    Expr(Expr),
    /// Converts it without loss.
    Widen,
    /// Renames the ids in it.
    Map(IdMap),
    /// Takes it from another root, by the `move` at this place in the version's crossings.
    Moved(usize),
}

/// Ids that are renamed all at once.
#[derive(Clone, Debug)]
pub struct IdMap {
    /// The type of the ids, which occurs once in the field's.
    pub leaf: Leaf,
    /// Each former id, and its new one.
    pub ids: Vec<(Value, Value)>,
}

impl Fate {
    pub(in crate::schema) fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Expr(expr) => Some(expr),
            _ => None,
        }
    }
}

impl Pipeline {
    /// The former field, unless the new one is made without it.
    pub fn input(&self) -> Option<&(FieldName, Type)> {
        let ignores_input = |stage: &Stage| !stage.action.reads_field();
        self.former
            .as_ref()
            .filter(|_| !self.stages.first().is_some_and(ignores_input))
    }
}

impl Action {
    pub(in crate::schema) fn reads_field(&self) -> bool {
        match self {
            Self::Value(_) | Self::Moved(_) => false,
            Self::Expr(expr) => expr.mentions("field"),
            Self::Widen | Self::Map(..) => true,
        }
    }

    pub(in crate::schema) fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Expr(expr) => Some(expr),
            _ => None,
        }
    }
}

impl Step {
    /// The step that carries everything over as it is.
    pub(in crate::schema) fn keeping(body: &Body) -> Self {
        let body = match body {
            Body::Struct(fields) => StepBody::Struct(keeping(fields)),
            Body::Enum(variants) => {
                let variant = |(name, fields): (&String, _)| {
                    let (former, fields) = (Some(name.clone()), keeping(fields));
                    (name.clone(), VariantStep { former, fields })
                };
                StepBody::Enum {
                    variants: variants.iter().map(variant).collect(),
                    removed: BTreeMap::new(),
                }
            }
        };
        let fixups = Vec::new();
        Self { body, fixups }
    }

    /// Every field's pipeline, with the name of its variant and its own.
    pub fn pipelines(&self) -> impl Iterator<Item = (Option<&str>, &FieldName, &Pipeline)> {
        let records: Vec<(_, &Pipelines)> = match &self.body {
            StepBody::Struct(fields) => vec![(None, fields)],
            StepBody::Enum { variants, .. } => {
                let variants = variants.iter();
                variants
                    .map(|(name, step)| (Some(&**name), &step.fields))
                    .collect()
            }
        };
        records.into_iter().flat_map(|(variant, fields)| {
            fields
                .iter()
                .map(move |(name, pipeline)| (variant, name, pipeline))
        })
    }

    /// What becomes of each removed variant.
    pub fn fates(&self) -> impl Iterator<Item = &(ChangeId, Fate)> {
        let removed = match &self.body {
            StepBody::Struct(_) => None,
            StepBody::Enum { removed, .. } => Some(removed.values()),
        };
        removed.into_iter().flatten()
    }

    /// All of its code.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let stages = self.pipelines().flat_map(|(.., pipeline)| &pipeline.stages);
        let fates = self.fates().filter_map(|(_, fate)| fate.expr());
        let fixups = self.fixups.iter().map(|(_, expr)| expr);
        stages
            .filter_map(|stage| stage.action.expr())
            .chain(fates)
            .chain(fixups)
    }
}

fn keeping(fields: &Fields) -> Pipelines {
    let mut pipelines = Pipelines::new();
    for (name, field) in fields {
        let pipeline = Pipeline {
            former: Some((name.clone(), field.ty.clone())),
            stages: Vec::new(),
            ty: field.ty.clone(),
        };
        pipelines.insert(name.clone(), pipeline);
    }
    pipelines
}
