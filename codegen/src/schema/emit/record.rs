//! Builds a struct or variant from its former self: children first, then fields in listed order.
//!
//! A field is moved unless an `expr` can still see it through `old`.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::convert::Converter;
use super::names::{self, ident, member};
use super::step::Hop;
use crate::schema::model::{
    Action, ChangeId, Expr, FieldName, IdMap, Leaf, Pipeline, Pipelines, Stage, Type, TypeId,
};

/// The variables that an `expr` sees.
const RESERVED: [&str; 4] = ["cx", "field", "new", "old"];

pub struct Record<'a> {
    hop: &'a Hop<'a>,
    id: TypeId,
    /// The former name of the variant that this is.
    variant: Option<&'a str>,
    former: BTreeMap<&'a FieldName, Former>,
    pipelines: &'a Pipelines,
    /// The variable for each new field.
    locals: BTreeMap<&'a FieldName, Ident>,
    old: Old,
    /// Whether `old` is read after the new value is built.
    outlives: bool,
}

/// A field of the previous version.
struct Former {
    ty: Type,
    /// Whether an `expr` may read it through `old`.
    seen: bool,
    /// In a variant, the variable that the pattern binds it to.
    binding: Option<Ident>,
}

/// What `old` refers to.
#[derive(Clone, Copy, PartialEq)]
enum Old {
    Unused,
    /// The former struct itself.
    Whole,
    /// A local struct of the fields that are seen, so that the others can move.
    View,
}

/// A field's value between stages.
struct Partial {
    value: Option<TokenStream>,
    ty: Type,
}

impl<'a> Record<'a> {
    pub fn of_struct(
        hop: &'a Hop<'a>,
        id: TypeId,
        pipelines: &'a Pipelines,
        fixups: &'a [(ChangeId, Expr)],
    ) -> Self {
        let fixups = || fixups.iter().map(|(_, expr)| expr);
        let mut record = Self::new(hop, id, None, pipelines, fixups());
        record.outlives = fixups().any(|expr| expr.mentions("old"));
        let stuck =
            |former: &Former| !former.seen && !is_copy(&former.ty) && !is_takeable(&former.ty);
        if record.old == Old::View && !record.consumed_early().any(stuck) {
            record.old = Old::Whole;
        }
        record
    }

    /// `replacement` is the code of a variant that is removed.
    pub fn of_variant(
        hop: &'a Hop<'a>,
        id: TypeId,
        former: &'a str,
        pipelines: &'a Pipelines,
        replacement: Option<&'a Expr>,
    ) -> Self {
        Self::new(hop, id, Some(former), pipelines, replacement)
    }

    fn new(
        hop: &'a Hop<'a>,
        id: TypeId,
        variant: Option<&'a str>,
        pipelines: &'a Pipelines,
        more: impl IntoIterator<Item = &'a Expr>,
    ) -> Self {
        let stages = pipelines.values().flat_map(|pipeline| &pipeline.stages);
        let exprs: Vec<_> = stages
            .filter_map(|stage| stage.action.expr())
            .chain(more)
            .collect();
        let mut taken = BTreeSet::new();
        let mut variable = |field: &FieldName| {
            let name = match field.to_string() {
                name if name.starts_with(char::is_lowercase) => name,
                name => format!("field_{}", name.to_lowercase()),
            };
            let variable = hop.after.variable(&name, |name| {
                RESERVED.contains(&name)
                    || hop.after.temporary("kept") == name
                    || taken.contains(&ident(name))
                    || exprs.iter().any(|expr| expr.mentions(name))
            });
            taken.insert(variable.clone());
            variable
        };
        let locals: BTreeMap<_, _> = pipelines
            .keys()
            .map(|name| (name, variable(name)))
            .collect();

        let fields = hop.before.version.types[id].body.record(variant);
        let reach = Expr::reach(exprs.iter().copied(), "old");
        let known = |name: &String| fields.is_some_and(|f| f.contains_key(&FieldName::new(name)));
        let sees_all = reach.whole || !reach.methods.is_empty() || !reach.fields.iter().all(known);
        let former = fields.into_iter().flatten().map(|(name, field)| {
            let seen = sees_all || reach.fields.contains(&name.to_string());
            let heir = pipelines
                .iter()
                .find(|(_, p)| p.input().is_some_and(|(n, _)| n == name));
            let binding = variant.and_then(|_| match heir {
                Some((heir, _)) => Some(locals[heir].clone()),
                None => seen.then(|| variable(name)),
            });
            let ty = hop.before.cycles.boxed(id, &field.ty);
            (name, Former { ty, seen, binding })
        });
        Self {
            hop,
            id,
            variant,
            former: former.collect(),
            pipelines,
            locals,
            old: if reach.is_used() {
                Old::View
            } else {
                Old::Unused
            },
            outlives: false,
        }
    }

    /// The place that `old` borrows.
    pub fn old(&self) -> TokenStream {
        if self.old == Old::View {
            let kept = self.hop.after.temporary("kept");
            quote!(#kept)
        } else {
            quote!(old)
        }
    }

    /// Whether it empties a field of `old`.
    pub fn takes(&self) -> bool {
        let taken = |former: &Former| !former.seen && !is_copy(&former.ty);
        self.old == Old::Whole && self.consumed_early().any(taken)
    }

    /// The pattern of a variant.
    pub fn pattern(&self) -> TokenStream {
        let fields = names::fields(self.former.iter().map(|(name, former)| {
            (
                *name,
                former
                    .binding
                    .as_ref()
                    .map_or(quote!(_), |binding| quote!(#binding)),
            )
        }));
        let variant = self.variant.map(ident);
        quote!(Self::#variant #fields)
    }

    /// Moves the fields that are seen into their local struct, if there is one.
    pub fn view(&self) -> TokenStream {
        if self.old != Old::View {
            return quote!();
        }
        let (mut types, mut values) = (Vec::new(), Vec::new());
        for (&name, former) in &self.former {
            if former.seen {
                types.push((
                    name,
                    self.hop
                        .after
                        .ty_with(&former.ty, &|id| self.hop.former(id)),
                ));
                values.push((name, self.place(name)));
            } else if let FieldName::Position(_) = name {
                types.push((name, quote!(())));
                values.push((name, quote!(())));
            }
        }
        let definition = super::definition::structure(&quote!(), &ident("Old"), types);
        let (kept, values) = (self.old(), names::fields(values));
        quote! {
            let #kept = {
                #[derive(Clone, Debug, PartialEq)]
                #definition
                Old #values
            };
        }
    }

    /// The statements, and then the expression, that give the struct or the variant of that name.
    pub fn build(&self, variant: Option<&str>) -> (TokenStream, TokenStream) {
        let path = |name: &FieldName| match variant {
            Some(variant) => format!("{variant}.{name}"),
            None => name.to_string(),
        };
        let mut statements = self.view();
        let mut partials = BTreeMap::new();
        let mut stages = Vec::new();
        for (name, pipeline) in self.pipelines {
            let mut partial = self.start(pipeline);
            if pipeline
                .input()
                .is_some_and(|(_, ty)| self.hop.holds_changed(ty))
            {
                let (local, path) = (&self.locals[name], path(name));
                let input = partial.value.replace(quote!(#local));
                statements.extend(quote!(let #local = cx.field(#path, #input)?;));
            }
            partials.insert(name, partial);
            stages.extend(pipeline.stages.iter().map(|stage| (name, stage)));
        }
        stages.sort_by_key(|(_, stage)| stage.change);
        for (name, stage) in stages {
            if let Some(partial) = partials.get_mut(name) {
                statements.extend(self.stage(stage, partial, &self.locals[name], &path(name)));
            }
        }
        let after = self.hop.after;
        let fields = partials.into_iter().map(|(name, partial)| {
            let ty = after.cycles.boxed(self.id, &self.pipelines[name].ty);
            (name, self.convert(partial.value, &partial.ty, &ty, None))
        });
        let (constructor, fields) = (after.constructor(self.id, variant), names::fields(fields));
        (statements, quote!(#constructor #fields))
    }

    fn stage(
        &self,
        stage: &Stage,
        partial: &mut Partial,
        local: &Ident,
        path: &str,
    ) -> TokenStream {
        let (hop, change) = (self.hop, stage.change);
        let ty = hop.after.cycles.boxed(self.id, &stage.ty);
        let mut input = partial.value.replace(quote!(#local));
        let mut setup = quote!();
        let value = match &stage.action {
            Action::Value(value) => hop.after.value(hop.after.version.value(*value), &ty),
            Action::Expr(expr) => hop.run(change, path, expr, &ty, &self.old(), input),
            Action::Moved(index) => hop.moved(*index, self.id, path),
            Action::Widen => self.convert(input, &partial.ty, &ty, None),
            Action::Map(ids) => {
                // The `match` names its input twice, so a call must not be repeated.
                if let Some(call) = input.take_if(|input| ends_in_call(input)) {
                    setup = quote!(let #local = #call;);
                    input = Some(quote!(#local));
                }
                self.convert(input, &partial.ty, &ty, Some(ids))
            }
        };
        let may_merge_keys = matches!(stage.action, Action::Expr(_) | Action::Map(_));
        let check = hop
            .check_keys(change, path, &ty, local)
            .filter(|_| may_merge_keys);
        let annotation = hop.ty(&ty);
        partial.ty = ty;
        quote!(#setup let #local: #annotation = #value; #check)
    }

    fn convert(
        &self,
        value: Option<TokenStream>,
        from: &Type,
        to: &Type,
        ids: Option<&IdMap>,
    ) -> TokenStream {
        let names = self.hop.after;
        Converter { names, ids }.convert(value.unwrap_or_default(), from, to)
    }

    /// The former field as an owned value, if the new one is made from it.
    fn start(&self, pipeline: &Pipeline) -> Partial {
        let Some((name, _)) = pipeline.input() else {
            let ty = pipeline.ty.clone();
            return Partial { value: None, ty };
        };
        let former = &self.former[name];
        let place = match (self.old, former.seen) {
            (Old::View, true) => {
                let (kept, name) = (self.old(), member(name));
                quote!(#kept.#name)
            }
            _ => self.place(name),
        };
        let value = match (self.old, former.seen) {
            _ if !self.is_early(pipeline) || is_copy(&former.ty) => place,
            (_, true) => quote!(#place.clone()),
            (Old::Whole, false) => quote!(::core::mem::take(&mut #place)),
            (Old::View | Old::Unused, false) => place,
        };
        let (value, ty) = (Some(value), former.ty.clone());
        Partial { value, ty }
    }

    /// Where a former field is before any view is made.
    fn place(&self, name: &FieldName) -> TokenStream {
        match (&self.former[name].binding, member(name)) {
            (Some(binding), _) => quote!(#binding),
            (None, name) => quote!(old.#name),
        }
    }

    /// Whether the field is needed, owned, while `old` may still be read.
    fn is_early(&self, pipeline: &Pipeline) -> bool {
        self.outlives || !pipeline.stages.is_empty() || self.hop.holds_changed(&pipeline.ty)
    }

    fn consumed_early(&self) -> impl Iterator<Item = &Former> {
        let early = self
            .pipelines
            .values()
            .filter(|pipeline| self.is_early(pipeline));
        early.filter_map(|pipeline| Some(&self.former[&pipeline.input()?.0]))
    }
}

fn ends_in_call(value: &TokenStream) -> bool {
    matches!(value.clone().into_iter().last(), Some(TokenTree::Group(_)))
}

fn is_copy(ty: &Type) -> bool {
    ty.walk().all(|ty| match ty {
        Type::Leaf(leaf) => !matches!(leaf, Leaf::String | Leaf::Blob),
        Type::Container(container, _) => container.is_inline(),
        Type::Declared(_) => false,
    })
}

/// Whether an empty value can be left in its place.
fn is_takeable(ty: &Type) -> bool {
    match ty {
        Type::Leaf(_) => true,
        Type::Container(container, _) => container.can_drop(),
        Type::Declared(_) => false,
    }
}
