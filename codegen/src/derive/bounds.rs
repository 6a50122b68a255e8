//! What a generic type asks of its parameters, and which of them are part of its saved name.
//!
//! As in serde, bounds go on parameters rather than on fields, which would overflow on recursive
//! types. A field `with` an adapter is bounded as a whole, so `with = Same` is the way out for a
//! parameter that is only a marker.

use super::ast::{Field, Item};
use super::tokens::mentions;
use crate::data::Argument;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{GenericArgument, GenericParam, Generics, PathArguments, Type, TypePath, parse_quote};

pub(super) struct Bounds {
    /// The type's own, with the predicates that its impls need.
    pub(super) generics: Generics,
    /// As the save struct's types.
    pub(super) arguments: Vec<Argument>,
    /// A type that mentions each parameter that no saved field does.
    pub(super) unsaved_params: Option<TokenStream>,
}

impl Bounds {
    pub(super) fn new(item: &Item<'_>) -> Self {
        let (krate, declared) = (&item.krate, &item.input.generics);
        let mut finder = Finder {
            item,
            saved: Vec::new(),
            predicates: Vec::new(),
        };
        for fields in item.field_lists() {
            fields
                .saved
                .iter()
                .for_each(|field| finder.saved_field(field));
            fields
                .unsaved
                .iter()
                .for_each(|field| finder.unsaved_field(field));
        }
        if let Some(default) = &item.attrs.default
            && default.expr.is_none()
        {
            finder.require(
                item.without_self(quote!(Self)),
                quote!(::core::default::Default),
            );
        }

        let saved_types = item.without_self(TokenStream::from_iter(
            item.saved_fields()
                .map(|field| field.original.ty.to_token_stream()),
        ));
        let (mut arguments, mut unsaved) = (Vec::new(), Vec::new());
        for param in &declared.params {
            match (param, mentions(&saved_types, param_ident(param))) {
                (GenericParam::Type(param), true) => {
                    let own = finder.saved.extract_if(.., |ty| mentions(ty, &param.ident));
                    arguments.extend(own.map(|ty| Argument::Type(quote!(#krate::SaveOf<#ty>))));
                }
                (GenericParam::Const(syn::ConstParam { ident, .. }), _) => {
                    arguments.push(Argument::Const(quote!(#ident as ::core::primitive::i128)));
                }
                (GenericParam::Type(syn::TypeParam { ident, .. }), false) => {
                    unsaved.push(quote!(*const #ident));
                }
                (GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }), false) => {
                    unsaved.push(quote!(&#lifetime ()));
                }
                _ => {}
            }
        }

        let mut generics = declared.clone();
        let own = generics.where_clause.take().map(|clause| clause.predicates);
        let own = own
            .into_iter()
            .flatten()
            .map(|predicate| item.without_self(predicate));
        let predicates: Vec<_> = own.chain(finder.predicates).collect();
        if !predicates.is_empty() {
            generics.where_clause = Some(parse_quote!(where #(#predicates),*));
        }
        Self {
            generics,
            arguments,
            unsaved_params: (!unsaved.is_empty()).then(|| quote!((#(#unsaved,)*))),
        }
    }
}

pub(super) fn param_ident(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Lifetime(param) => &param.lifetime.ident,
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
    }
}

struct Finder<'a> {
    item: &'a Item<'a>,
    /// Parameters, and their associated types, whose values are saved.
    saved: Vec<TokenStream>,
    predicates: Vec<TokenStream>,
}

impl Finder<'_> {
    fn saved_field(&mut self, field: &Field<'_>) {
        let (krate, ty) = (&self.item.krate, &field.original.ty);
        match (self.item.adapter(field), ty) {
            (Some(adapter), _) => {
                let ty = self.item.without_self(ty);
                self.require(adapter, quote!(#krate::adapter::Adapter<#ty>));
            }
            (None, Type::Path(path))
                if self.item.attrs.in_place.is_some() && self.is_param(path) =>
            {
                self.save(path, quote!(#krate::SaveGame));
            }
            (None, ty) => self.visit_type(ty),
        }
        if field
            .attrs
            .default
            .as_ref()
            .is_some_and(|default| default.expr.is_none())
        {
            self.require_default(field);
        }
    }

    fn unsaved_field(&mut self, field: &Field<'_>) {
        let attrs = &self.item.attrs;
        let needs_default = match &field.attrs.default {
            Some(default) => default.expr.is_none(),
            None => attrs.default.is_none(),
        };
        if needs_default && attrs.in_place.is_none() {
            self.require_default(field);
        }
    }

    fn require_default(&mut self, field: &Field<'_>) {
        self.require(
            self.item.without_self(&field.original.ty),
            quote!(::core::default::Default),
        );
    }

    /// Adds a predicate, unless it is the same for every instance.
    fn require(&mut self, ty: impl ToTokens, bound: TokenStream) {
        let predicate = self.item.without_self(quote!(#ty: #bound));
        let generics = &self.item.input.generics;
        let types = generics.type_params().map(|param| &param.ident);
        let mut params = types.chain(generics.const_params().map(|param| &param.ident));
        if params.any(|param| mentions(&predicate, param)) {
            push_new(&mut self.predicates, predicate);
        }
    }

    fn save(&mut self, path: &TypePath, bound: TokenStream) {
        push_new(&mut self.saved, path.to_token_stream());
        self.require(path, bound);
    }

    /// Whether this is `T`, `T::Item` or `<T as Trait>::Item`.
    fn is_param(&self, path: &TypePath) -> bool {
        let mut params = self
            .item
            .input
            .generics
            .type_params()
            .map(|param| &param.ident);
        match (&path.qself, path.path.segments.first()) {
            (Some(qself), _) => params.any(|param| mentions(&qself.ty.to_token_stream(), param)),
            (None, Some(first)) => {
                path.path.leading_colon.is_none() && params.any(|p| *p == first.ident)
            }
            (None, None) => false,
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_type_path(&mut self, path: &TypePath) {
        let krate = &self.item.krate;
        if self.is_param(path) {
            return self.save(path, quote!(#krate::FromSave));
        }
        let Some(last) = path.path.segments.last() else {
            return;
        };
        let arguments: Vec<&GenericArgument> = match &last.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        let hashed = quote!(::core::cmp::Eq + ::core::hash::Hash);
        let (key_bound, saved) = match (last.ident.to_string().as_str(), arguments.len()) {
            ("PhantomData", _) => return,
            ("HashMap" | "IndexMap", 2..) => (hashed, 2),
            ("HashSet" | "IndexSet", 1..) => (hashed, 1),
            ("BTreeMap" | "BTreeSet" | "BinaryHeap", all @ 1..) => (quote!(::core::cmp::Ord), all),
            _ => return visit::visit_type_path(self, path),
        };
        self.require(arguments[0], key_bound);
        for argument in &arguments[..saved] {
            self.visit_generic_argument(argument);
        }
        for hasher in &arguments[saved..] {
            self.require(
                hasher,
                quote!(::core::hash::BuildHasher + ::core::default::Default),
            );
        }
    }
}

fn push_new(list: &mut Vec<TokenStream>, tokens: TokenStream) {
    let text = tokens.to_string();
    if list.iter().all(|other| other.to_string() != text) {
        list.push(tokens);
    }
}
