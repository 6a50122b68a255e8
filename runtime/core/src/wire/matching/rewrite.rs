//! Follows a plan through a payload.

use super::plan::{BodyPlan, Conversion, FieldPlan, MatchPlan, VariantPlan};
use super::{Refusal, Spare, refuse};
use crate::path::Segment;
use crate::wire::Policy;
use crate::wire::described::{Descriptions, scope};
use crate::wire::migrate::Contents;
use crate::wire::shape::{Builder, Cursor};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeSet;

/// Returns the new payload, and why a lossy load changed it. `descriptions` become its own.
pub(super) fn rewrite(
    plan: &MatchPlan<'_>,
    contents: Contents,
    payload: &[u8],
    descriptions: &mut Descriptions,
    policy: &Policy<'_>,
) -> Result<(Vec<u8>, Vec<String>)> {
    let mut rewriter = Rewriter {
        plan,
        out: Builder::new(&policy.limits),
        lossy: policy.lossy,
        contents,
        droppable_holders: 0,
        unknown_variants: BTreeSet::new(),
        lacked: BTreeSet::new(),
    };
    let mut input = Cursor::new(plan.from, payload, &policy.limits);
    let rewrite = || rewriter.value(&plan.root, &mut input);
    let fit = scope::reading(payload, descriptions, false, rewrite).0?;
    input.finish()?;
    let refusals: Vec<_> = rewriter.unknown_variants.into_iter().map(unknown).collect();
    if fit == Fit::No {
        let lacked = rewriter.lacked.first().filter(|_| refusals.is_empty());
        return Err(lacked.map_or_else(|| refuse(&refusals), |path| refuse_lacked(path)));
    }
    let reasons = refusals.into_iter().map(|refusal| refusal.reason);
    let reasons = reasons.chain(rewriter.lacked.into_iter().map(holds_lacked));
    let bytes;
    (bytes, *descriptions) = rewriter.out.finish_described()?;
    Ok((bytes, reasons.collect()))
}

fn unknown(variant: &str) -> Refusal {
    Refusal {
        reason: format!("the save holds `{variant}`, which the code no longer has"),
        fix: "keep the saved name with `#[save(name = \"..\")]`, or declare a `remove` in a schema",
    }
}

fn holds_lacked(path: &str) -> String {
    format!("the save holds `{path}`, which this build lacks")
}

fn refuse_lacked(path: &str) -> Error {
    let error = Error::new(ErrorKind::Unsupported, holds_lacked(path));
    error.with_hint("load it with a build that has that")
}

/// Whether a value could be written. One that holds an unknown variant cannot: it has been read to
/// its end, and the nearest collection, option or field with a default takes back what was written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Yes,
    No,
}

struct Rewriter<'p> {
    plan: &'p MatchPlan<'p>,
    out: Builder,
    lossy: bool,
    contents: Contents,
    /// How many collections and options are around the current value.
    droppable_holders: usize,
    unknown_variants: BTreeSet<&'p str>,
    /// The members that a lossy load has left out because this build lacks them.
    lacked: BTreeSet<&'p str>,
}

impl<'p> Rewriter<'p> {
    fn value(&mut self, conversion: &'p Conversion<'p>, input: &mut Cursor<'_>) -> Result<Fit> {
        // Defaults can make the output far larger than the input.
        self.out.check_size()?;
        input.visit(|input| match conversion {
            Conversion::Copy(ty) => {
                self.out.copy(input.skip(ty)?);
                Ok(Fit::Yes)
            }
            Conversion::Number(from, to) => {
                self.out.scalar(to, input.scalar(from)?).map(|()| Fit::Yes)
            }
            Conversion::IntoSome(item) => self.some(item, input),
            Conversion::Option(item) if input.is_some()? => self.some(item, input),
            Conversion::Option(_) => {
                self.out.option(false);
                Ok(Fit::Yes)
            }
            Conversion::Result(both) => {
                let (index, inner) = input.variant(both)?;
                self.out.variant(index);
                self.value(inner, input)
            }
            Conversion::Items(parts) => {
                input.collection(|input, length| self.items(parts, length, input))
            }
            Conversion::ArrayIntoVec(item, length) => {
                self.items(std::slice::from_ref(item), *length, input)
            }
            Conversion::Array(item, length) => self.all((0..*length).map(|_| &**item), input),
            Conversion::Tuple(parts) => self.all(parts, input),
            Conversion::Named(index) => {
                input.nested(|input| self.named(&self.plan.named[*index], input))
            }
        })
    }

    fn all(
        &mut self,
        parts: impl IntoIterator<Item = &'p Conversion<'p>>,
        input: &mut Cursor<'_>,
    ) -> Result<Fit> {
        let mut fit = Fit::Yes;
        for part in parts {
            fit = fit.max(self.value(part, input)?);
        }
        Ok(fit)
    }

    /// Writes one item of a collection or option, or nothing if it does not fit.
    fn droppable(&mut self, parts: &'p [Conversion<'p>], input: &mut Cursor<'_>) -> Result<Fit> {
        let start = self.out.written().len();
        self.droppable_holders += 1;
        let fit = self.all(parts, input)?;
        self.droppable_holders -= 1;
        if fit == Fit::No {
            self.out.truncate(start);
        }
        Ok(fit)
    }

    fn some(&mut self, item: &'p Conversion<'p>, input: &mut Cursor<'_>) -> Result<Fit> {
        let start = self.out.written().len();
        self.out.option(true);
        if self.droppable(std::slice::from_ref(item), input)? == Fit::No {
            self.out.truncate(start);
            self.out.option(false);
        }
        Ok(Fit::Yes)
    }

    fn items(
        &mut self,
        parts: &'p [Conversion<'p>],
        length: usize,
        input: &mut Cursor<'_>,
    ) -> Result<Fit> {
        let prefix = self.out.collection(length);
        let segment = if parts.len() == 1 {
            Segment::Index
        } else {
            Segment::Entry
        };
        let mut kept = 0;
        for index in 0..length {
            let fit = self
                .droppable(parts, input)
                .map_err(|error| error.at(segment(index)))?;
            kept += usize::from(fit == Fit::Yes);
        }
        self.out.set_length(prefix, kept);
        // A batch is refused rather than lose a record, which its world then sets aside.
        let is_batch = self.contents == Contents::Batch && self.droppable_holders == 0;
        Ok(if is_batch && kept < length {
            Fit::No
        } else {
            Fit::Yes
        })
    }

    fn named(&mut self, named: &'p BodyPlan<'p>, input: &mut Cursor<'_>) -> Result<Fit> {
        let variants = match named {
            BodyPlan::Struct(plans) => return self.fields(plans, input),
            BodyPlan::Enum(variants) => variants,
        };
        match input.variant(variants)?.1 {
            VariantPlan::Known { index, plans } => {
                self.out.variant(*index);
                self.fields(plans, input)
            }
            VariantPlan::Unknown { name, fields } if self.plan.lacking.contains_key(&**name) => {
                self.leave_out(name)?;
                input.skip_fields(fields).map(|()| Fit::No)
            }
            VariantPlan::Unknown { name, .. } if !self.lossy => Err(refuse(&[unknown(name)])),
            VariantPlan::Unknown { name, fields } => {
                self.unknown_variants.insert(name);
                input.skip_fields(fields).map(|()| Fit::No)
            }
        }
    }

    /// Gives up the value of a member that this build lacks, which only a lossy load may do.
    fn leave_out(&mut self, path: &'p str) -> Result<()> {
        self.lacked.insert(path);
        self.lossy.then_some(()).ok_or_else(|| refuse_lacked(path))
    }

    fn fields(&mut self, plans: &'p [FieldPlan<'p>], input: &mut Cursor<'_>) -> Result<Fit> {
        let mut fit = Fit::Yes;
        for plan in plans {
            match plan {
                FieldPlan::Drop(ty) => drop(input.skip(ty)?),
                FieldPlan::Lack(field, path, spare) => match (input.skip(&field.ty)?, spare) {
                    (_, Spare::Anything) => {}
                    (value, Spare::Default(default)) if value == default => {}
                    _ => (self.leave_out(path)).map_err(|it| it.at(Segment::Field(&field.name)))?,
                },
                FieldPlan::Fill(field) => self.out.fill(self.plan.to, field)?,
                FieldPlan::Keep(field, conversion) => {
                    let start = self.out.written().len();
                    let value = self.value(conversion, input);
                    match value.map_err(|error| error.at(Segment::Field(&field.name)))? {
                        Fit::Yes => {}
                        Fit::No if field.default.is_none() && self.droppable_holders > 0 => {
                            fit = Fit::No;
                        }
                        Fit::No => {
                            self.out.truncate(start);
                            self.out.fill(self.plan.to, field)?;
                        }
                    }
                }
            }
        }
        Ok(fit)
    }
}
