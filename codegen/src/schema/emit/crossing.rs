//! The code of the changes that reach from one root to another. The runtime pairs the values.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::convert::Converter;
use super::names::{self, member, number};
use super::step::{Hop, uses};
use crate::schema::model::{Crossing, Deed, FieldName, Making, Move, Type, TypeId};

impl Hop<'_> {
    /// The constant that lists the version's crossings, and the functions that it names.
    pub fn crossings(&self) -> Option<TokenStream> {
        let crossings = &self.after.version.crossings;
        let entries = (crossings.iter().enumerate()).map(|(at, it)| self.crossing_entry(at, it));
        let readers = (crossings.iter().enumerate()).map(|(at, it)| self.reader(at, it));
        let objects = crossings.iter().filter_map(Crossing::as_move);
        let split_off: BTreeSet<_> = objects
            .map(|it| it.to)
            .filter(|it| self.is_new(*it))
            .collect();
        let makers = split_off.into_iter().map(|id| self.maker(id));
        (!crossings.is_empty()).then(|| {
            quote! {
                pub(super) const __CROSSINGS: &[rt::Crossing] = &[#(#entries),*];
                #(#readers)*
                #(#makers)*
            }
        })
    }

    /// The value that the crossing at `index` brings to a field of `owner`.
    pub fn moved(&self, index: usize, owner: TypeId, path: &str) -> TokenStream {
        let crossing = &self.after.version.crossings[index];
        let Some(it) = crossing.as_move() else {
            return quote!();
        };
        let (label, index) = (self.label(crossing.change), number(index));
        let travels_as = self.travelling_type(crossing, it);
        let boxed = self.after.cycles.boxed(owner, &it.arrives_as);
        let fallback = match it.fallback {
            Some(value) => {
                let (some, value) = (self.after.prelude("Some"), self.after.version.value(value));
                let value = self.after.value(value, &travels_as);
                quote!(#some(#value))
            }
            None => self.after.prelude("None"),
        };
        let ty = self.ty(&self.before.cycles.boxed(crossing.subject, &it.ty));
        let method = format_ident!("{}", if it.takes_all { "all_moved" } else { "moved" });
        let value = quote!(cx.#method::<#ty>(#label, #path, #index, #fallback)?);
        self.converted(value, &travels_as, &boxed)
    }

    /// The previous version's types that crossings hand to `cx.migrate`.
    pub fn crossing_inputs(&self) -> impl Iterator<Item = &Type> {
        let (before, after) = (&self.before.version.types, self.after.version);
        after.crossings.iter().flat_map(move |crossing| {
            let fields = crossing
                .object()
                .and_then(|id| after.types[id].body.record(None));
            let names = fields.into_iter().flat_map(|it| it.keys());
            let kept = names.filter_map(|name| crossing.kept(before, name));
            kept.chain(crossing.as_move().map(|it| &it.ty))
        })
    }

    fn is_new(&self, id: TypeId) -> bool {
        !self.before.version.types.contains(id)
    }

    fn travelling_type(&self, crossing: &Crossing, moved: &Move) -> Type {
        let one = self.before.cycles.boxed(crossing.subject, &moved.ty);
        match (moved.takes_all, &moved.arrives_as) {
            (true, Type::Container(list, _)) => Type::Container(*list, vec![one]),
            _ => one,
        }
    }

    fn crossing_entry(&self, index: usize, crossing: &Crossing) -> TokenStream {
        let (label, reader) = (self.label(crossing.change), reader_name(index));
        let subject = self.before.version.types.name(crossing.subject);
        let name = |id: &TypeId| self.after.version.types.name(*id);
        let deed = match &crossing.deed {
            Deed::Move(it) => {
                let (to, may_discard, takes_all) = (name(&it.to), it.may_discard, it.takes_all);
                let (field, to_field) = (it.field.to_string(), it.to_field.to_string());
                let maker = self.maker_name(it.to);
                let make = match self.is_new(it.to) {
                    true => quote!(rt::Some(|cx| rt::make_erased(cx, #maker))),
                    false => quote!(rt::Option::None),
                };
                quote! {
                    Move(rt::Move {
                        field: #field,
                        to: #to,
                        to_field: #to_field,
                        may_discard: #may_discard,
                        takes_all: #takes_all,
                        make: #make,
                    })
                }
            }
            Deed::Give(id, _) => {
                let name = name(id);
                quote!(Give(#name))
            }
            Deed::Turn(id, _) => {
                let name = name(id);
                quote!(Turn(#name))
            }
            Deed::Drop => quote!(Drop),
        };
        let condition = match &self.after.version.changes[crossing.change.0].condition {
            Some(condition) => {
                let text = condition.tokens.to_string();
                quote!(rt::Some(#text))
            }
            None => quote!(rt::Option::None),
        };
        quote! {
            rt::Crossing {
                label: #label,
                condition: #condition,
                subject: #subject,
                deed: rt::Deed::#deed,
                read: |old, cx| rt::read_erased(old, cx, #reader),
            }
        }
    }

    /// Gives what the crossing makes of one value, unless its condition passes that over.
    fn reader(&self, index: usize, crossing: &Crossing) -> TokenStream {
        let (after, change) = (self.after, crossing.change);
        let [ok, some, none] = ["Ok", "Some", "None"].map(|it| after.prelude(it));
        let (ty, value) = match &crossing.deed {
            Deed::Move(it) => {
                let ty = self.before.cycles.boxed(crossing.subject, &it.ty);
                (self.ty(&ty), self.copy_of(&it.field, &it.ty))
            }
            Deed::Give(id, making) | Deed::Turn(id, making) => {
                let ty = Type::Declared(*id);
                let value = match making {
                    Making::Value(value) => after.value(after.version.value(*value), &ty),
                    Making::Expr(expr) => self.evaluate(change, expr, &self.ty(&ty)),
                    Making::Fields => self.fields(*id, |name, to| {
                        let from = crossing.kept(&self.before.version.types, name)?;
                        let boxed = self.before.cycles.boxed(crossing.subject, from);
                        Some(self.converted(self.copy_of(name, from), &boxed, to))
                    }),
                };
                let new = after.temporary("new");
                let value = match self.check_keys(change, "", &ty, &new) {
                    Some(check) => quote!({ let #new = #value; #check #new }),
                    None => value,
                };
                (self.ty(&ty), value)
            }
            Deed::Drop => (quote!(()), quote!(())),
        };
        let condition = after.version.changes[change.0].condition.iter();
        let condition = condition.map(|it| self.evaluate(change, it, &quote!(rt::bool)));
        let body = quote!(#(if !#condition { return #ok(#none); })* #ok(#some(#value)));
        let ([old, cx], name) = (
            ["old", "cx"].map(|it| parameter(it, &body)),
            reader_name(index),
        );
        let (former, version) = (self.former(crossing.subject), number(after.version.number));
        quote! {
            fn #name(#old: &#former, #cx: &rt::Step<'_, #version>) -> rt::Result<rt::Option<#ty>> {
                #body
            }
        }
    }

    /// Makes a type that is new from the fields that move into it.
    fn maker(&self, id: TypeId) -> TokenStream {
        let value = self.fields(id, |name, to| {
            let moves = self.after.version.crossings.iter().enumerate();
            let mut moves = moves.filter_map(|(index, it)| Some((index, it.as_move()?)));
            let (index, it) = moves.find(|(_, it)| it.to == id && it.to_field == *name)?;
            let from = self.after.cycles.boxed(id, &it.arrives_as);
            Some(self.converted(self.moved(index, id, &name.to_string()), &from, to))
        });
        let (name, ty, ok) = (
            self.maker_name(id),
            self.after.declared(id),
            self.after.prelude("Ok"),
        );
        let version = number(self.after.version.number);
        quote! {
            fn #name(cx: &rt::Step<'_, #version>) -> rt::Result<#ty> {
                #ok(#value)
            }
        }
    }

    fn maker_name(&self, id: TypeId) -> Ident {
        let crossings = self.after.version.crossings.iter();
        let earlier = crossings.take_while(|it| it.as_move().is_none_or(|it| it.to != id));
        format_ident!("__make_{}", earlier.count())
    }

    /// A struct whose fields come from `source`, or else have their defaults.
    fn fields(
        &self,
        id: TypeId,
        source: impl Fn(&FieldName, &Type) -> Option<TokenStream>,
    ) -> TokenStream {
        let fields = self.after.version.types[id].body.record(None);
        let fields = fields.into_iter().flatten().map(|(name, field)| {
            let ty = self.after.cycles.boxed(id, &field.ty);
            let default = || field.default.as_ref().map(|it| self.after.value(it, &ty));
            (name, source(name, &ty).or_else(default).unwrap_or_default())
        });
        let (constructor, fields) = (self.after.constructor(id, None), names::fields(fields));
        quote!(#constructor #fields)
    }

    /// A field of `old`, with the types inside it migrated.
    fn copy_of(&self, field: &FieldName, ty: &Type) -> TokenStream {
        let (path, field) = (field.to_string(), member(field));
        let copy = quote!(rt::Clone::clone(&old.#field));
        match self.holds_changed(ty) {
            true => quote!(cx.field(#path, #copy)?),
            false => copy,
        }
    }

    fn converted(&self, value: TokenStream, from: &Type, to: &Type) -> TokenStream {
        let (names, ids) = (self.after, None);
        Converter { names, ids }.convert(value, from, to)
    }
}

fn reader_name(index: usize) -> Ident {
    format_ident!("__read_{index}")
}

/// With an underscore, if `body` does not use it.
pub fn parameter(name: &str, body: &TokenStream) -> Ident {
    let unused = if uses(body.clone(), name) { "" } else { "_" };
    format_ident!("{unused}{name}")
}
