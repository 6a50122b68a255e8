//! Decides, from two shapes alone, what becomes of each field.

use super::{Lacking, Refusal, Spare};
use crate::report::ReportEntry;
use crate::wire::shape::{Body, Field, Shape, Type};
use crate::{Error, ErrorKind, Result};
use std::collections::{BTreeSet, HashMap};

/// How one value gets from its saved type to its new one.
pub(super) enum Conversion<'s> {
    Copy(&'s Type),
    /// Between two `Type::Number`s or `Type::Packed`s.
    Number(&'s Type, &'s Type),
    IntoSome(Box<Self>),
    Option(Box<Self>),
    Result(Vec<Self>),
    /// A collection. An item has one part, or two in a map.
    Items(Vec<Self>),
    Array(Box<Self>, usize),
    ArrayIntoVec(Box<Self>, usize),
    Tuple(Vec<Self>),
    /// An index into [`MatchPlan::named`].
    Named(usize),
}

pub(super) enum BodyPlan<'s> {
    Struct(Vec<FieldPlan<'s>>),
    /// In the order of the saved variants.
    Enum(Vec<VariantPlan<'s>>),
}

pub(super) enum VariantPlan<'s> {
    Known {
        index: usize,
        plans: Vec<FieldPlan<'s>>,
    },
    Unknown {
        name: String,
        fields: &'s [Field],
    },
}

/// Both shapes list their fields in the same order, so one pass merges them.
pub(super) enum FieldPlan<'s> {
    Keep(&'s Field, Conversion<'s>),
    Drop(&'s Type),
    /// A field that this build lacks, with its path.
    Lack(&'s Field, &'s str, &'s Spare),
    Fill(&'s Field),
}

pub(super) struct MatchPlan<'s> {
    pub(super) from: &'s Shape,
    pub(super) to: &'s Shape,
    pub(super) lacking: &'s Lacking,
    pub(super) root: Conversion<'s>,
    pub(super) named: Vec<BodyPlan<'s>>,
    pub(super) entries: Vec<ReportEntry>,
    pub(super) refusals: Vec<Refusal>,
}

impl<'s> MatchPlan<'s> {
    pub(super) fn new(from: &'s Shape, to: &'s Shape, lacking: &'s Lacking) -> Result<Self> {
        let mut planner = Planner {
            from,
            to,
            lacking,
            pairs: Vec::new(),
            pair_indices: HashMap::new(),
            entries: Vec::new(),
            refusals: Vec::new(),
            lost: BTreeSet::new(),
            gained: BTreeSet::new(),
        };
        let root = planner.convert(&from.root, &to.root, &mut Fidelity::Exact);
        let root = root.ok_or_else(|| {
            let (from, to) = (from.display(&from.root), to.display(&to.root));
            let message = format!("the save's `{from}` is another kind of type than `{to}` is now");
            Error::new(ErrorKind::Mismatch, message)
        })?;
        let mut named = Vec::new();
        while let Some(&(from, to)) = planner.pairs.get(named.len()) {
            named.push(planner.named(from, to));
        }
        planner.refuse_possible_renames();
        Ok(Self {
            from,
            to,
            lacking,
            root,
            named,
            entries: planner.entries,
            refusals: planner.refusals,
        })
    }
}

/// How well a conversion keeps its value, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fidelity {
    Exact,
    Lossless,
    Lossy,
}

impl Fidelity {
    fn lower_to(&mut self, other: Self) {
        *self = other.max(*self);
    }
}

struct Planner<'s> {
    from: &'s Shape,
    to: &'s Shape,
    lacking: &'s Lacking,
    /// Pairs of definitions, planned in turn so that a long chain of types takes no stack.
    pairs: Vec<(usize, usize)>,
    pair_indices: HashMap<(usize, usize), usize>,
    entries: Vec<ReportEntry>,
    refusals: Vec<Refusal>,
    lost: BTreeSet<String>,
    gained: BTreeSet<String>,
}

impl<'s> Planner<'s> {
    /// Returns `None` where the types have nothing in common.
    fn convert(
        &mut self,
        from: &'s Type,
        to: &'s Type,
        fidelity: &mut Fidelity,
    ) -> Option<Conversion<'s>> {
        if from == to && !from.holds_named() {
            return Some(Conversion::Copy(from));
        }
        let mut inner = |from, to| self.convert(from, to, fidelity);
        let mut parts = || -> Option<Vec<_>> {
            let pairs = from.arguments().iter().zip(to.arguments());
            pairs.map(|(from, to)| inner(from, to)).collect()
        };
        let (conversion, own_fidelity) = match (from, to) {
            (Type::Number(a) | Type::Packed(a), Type::Number(b) | Type::Packed(b)) => {
                let own = if a.fits_in(*b) {
                    Fidelity::Lossless
                } else {
                    Fidelity::Lossy
                };
                (Conversion::Number(from, to), own)
            }
            (Type::Optional(a), Type::Optional(b)) => {
                (Conversion::Option(inner(a, b)?.into()), Fidelity::Exact)
            }
            (_, Type::Optional(b)) => (
                Conversion::IntoSome(inner(from, b)?.into()),
                Fidelity::Lossless,
            ),
            (Type::Result(_), Type::Result(_)) => (Conversion::Result(parts()?), Fidelity::Exact),
            (Type::List(_), Type::List(_))
            | (Type::Set(_), Type::Set(_))
            | (Type::Map(_), Type::Map(_)) => (Conversion::Items(parts()?), Fidelity::Exact),
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
                (Conversion::Tuple(parts()?), Fidelity::Exact)
            }
            (Type::Array(a, n), Type::Array(b, m)) if n == m => {
                (Conversion::Array(inner(a, b)?.into(), *n), Fidelity::Exact)
            }
            (Type::Array(a, n), Type::List(b)) => (
                Conversion::ArrayIntoVec(inner(a, b)?.into(), *n),
                Fidelity::Lossless,
            ),
            (Type::Named(a), Type::Named(b)) => self.pair(*a, *b)?,
            _ => return None,
        };
        fidelity.lower_to(own_fidelity);
        Some(conversion)
    }

    fn pair(&mut self, from: usize, to: usize) -> Option<(Conversion<'s>, Fidelity)> {
        let (a, b) = (&self.from.definitions[from], &self.to.definitions[to]);
        if std::mem::discriminant(&a.body) != std::mem::discriminant(&b.body) {
            return None;
        }
        let index = *self.pair_indices.entry((from, to)).or_insert_with(|| {
            self.pairs.push((from, to));
            self.pairs.len() - 1
        });
        // `Feet` may have the fields of `Meters`, and still mean something else.
        let fidelity = match (a.name == b.name, a.base_name() == b.base_name()) {
            (true, _) => Fidelity::Exact,
            (_, true) if a.name.contains('<') && b.name.contains('<') => {
                self.compare_arguments(&a.name, &b.name)
            }
            _ => Fidelity::Lossy,
        };
        Some((Conversion::Named(index), fidelity))
    }

    /// `Slot<u8>` may become `Slot<u16>`, which its fields decide. `Id<Item>` never is `Id<Quest>`,
    /// whose fields may well be the same.
    fn compare_arguments(&self, from: &str, to: &str) -> Fidelity {
        let declared = |shape: &'s Shape, name: &str| -> Vec<String> {
            let is_declared =
                |word: &&str| shape.definitions.iter().any(|d| d.base_name() == *word);
            let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
            let is_const = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
            words
                .filter(|w| is_const(w) || is_declared(w))
                .map(str::to_owned)
                .collect()
        };
        if declared(self.from, from) == declared(self.to, to) {
            Fidelity::Lossless
        } else {
            Fidelity::Lossy
        }
    }

    fn named(&mut self, from: usize, to: usize) -> BodyPlan<'s> {
        let (from, to) = (&self.from.definitions[from], &self.to.definitions[to]);
        let (saved, known) = match (&from.body, &to.body) {
            (Body::Struct(a), Body::Struct(b)) => {
                return BodyPlan::Struct(self.fields(&to.name, a, b));
            }
            (Body::Enum(a), Body::Enum(b)) => (a, b),
            _ => unreachable!("`pair` takes only two structs or two enums"),
        };
        let plans = saved.iter().map(|variant| {
            let name = format!("{}.{}", to.name, variant.name);
            let fields = &variant.fields;
            match known.binary_search_by(|other| other.name.cmp(&variant.name)) {
                Ok(index) => VariantPlan::Known {
                    index,
                    plans: self.fields(&name, fields, &known[index].fields),
                },
                Err(_) => VariantPlan::Unknown { name, fields },
            }
        });
        BodyPlan::Enum(plans.collect())
    }

    fn fields(&mut self, owner: &str, from: &'s [Field], to: &'s [Field]) -> Vec<FieldPlan<'s>> {
        let mut plans = Vec::new();
        let mut rest = from;
        for field in to {
            let Some(position) = rest.iter().position(|saved| saved.name == field.name) else {
                plans.push(self.gain(owner, field));
                continue;
            };
            plans.extend(rest[..position].iter().map(|saved| self.lose(owner, saved)));
            self.keep(owner, &rest[position].ty, field, &mut plans);
            rest = &rest[position + 1..];
        }
        plans.extend(rest.iter().map(|saved| self.lose(owner, saved)));
        plans
    }

    fn keep(
        &mut self,
        owner: &str,
        saved: &'s Type,
        new: &'s Field,
        plans: &mut Vec<FieldPlan<'s>>,
    ) {
        let mut fidelity = Fidelity::Exact;
        match self.convert(saved, &new.ty, &mut fidelity) {
            Some(conversion) => plans.push(FieldPlan::Keep(new, conversion)),
            None => {
                fidelity = Fidelity::Lossy;
                plans.extend([FieldPlan::Drop(saved), FieldPlan::Fill(new)]);
            }
        }
        let field = format!("{owner}.{}", new.name);
        let from = self.from.display(saved).to_string();
        let to = self.to.display(&new.ty).to_string();
        match fidelity {
            Fidelity::Exact => {}
            Fidelity::Lossless => self
                .entries
                .push(ReportEntry::Converted { field, from, to }),
            Fidelity::Lossy => self.refusals.push(Refusal {
                reason: format!("`{field}` is `{from}` in the save and `{to}` now"),
                fix: "declare a `change` in a schema; a renamed type keeps its saves with \
                      `#[save(name = \"..\")]`",
            }),
        }
    }

    fn gain(&mut self, owner: &str, new: &'s Field) -> FieldPlan<'s> {
        let field = format!("{owner}.{}", new.name);
        if new.default.is_some() || new.ty.can_be_empty() || new.ty == Type::Tuple(Vec::new()) {
            let field = field.clone();
            self.entries.push(ReportEntry::Defaulted { field });
        } else {
            self.refusals.push(Refusal {
                reason: format!("`{field}` is not in the save and has no default"),
                fix: "give it `#[save(default)]`, or a `default` in the schema",
            });
        }
        self.gained.insert(field);
        FieldPlan::Fill(new)
    }

    fn lose(&mut self, owner: &str, saved: &'s Field) -> FieldPlan<'s> {
        let field = format!("{owner}.{}", saved.name);
        if let Some((path, spare)) = self.lacking.get_key_value(&*field) {
            return FieldPlan::Lack(saved, path, spare);
        }
        if saved.is_positional() {
            self.refusals.push(Refusal {
                reason: format!(
                    "`{owner}` lost a field by position, and any of them may be the one"
                ),
                fix: "declare a `remove` in a schema",
            });
        }
        self.lost.insert(field.clone());
        self.entries.push(ReportEntry::Dropped { field });
        FieldPlan::Drop(&saved.ty)
    }

    fn refuse_possible_renames(&mut self) {
        if self.lost.is_empty() || self.gained.is_empty() {
            return;
        }
        let list = |fields: &BTreeSet<String>| Vec::from_iter(fields.iter().cloned()).join("`, `");
        let (lost, gained) = (list(&self.lost), list(&self.gained));
        let refusal = Refusal {
            reason: format!(
                "the save has `{lost}` and lacks `{gained}`, which may be a rename or a move"
            ),
            fix: "keep the saved name with `#[save(name = \"..\")]`, or declare the change in a schema",
        };
        self.refusals.insert(0, refusal);
    }
}
