//! The annotated type, with its saved names resolved.

use super::Errors;
use super::attr::{Attrs, Place};
use super::tokens::replace_self;
use crate::codec;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, LitStr, Member, Path, parse_quote};

pub(super) struct Item<'a> {
    pub(super) input: &'a DeriveInput,
    pub(super) attrs: Attrs,
    pub(super) name: Name,
    pub(super) krate: Path,
    pub(super) body: Body<'a>,
}

pub(super) enum Body<'a> {
    Struct(Fields<'a>),
    /// In saved order.
    Enum(Vec<Variant<'a>>),
}

pub(super) struct Variant<'a> {
    pub(super) ident: &'a Ident,
    pub(super) name: Name,
    pub(super) fields: Fields<'a>,
}

pub(super) struct Fields<'a> {
    /// In saved order.
    pub(super) saved: Vec<Field<'a>>,
    pub(super) unsaved: Vec<Field<'a>>,
    pub(super) is_unit: bool,
}

pub(super) struct Field<'a> {
    pub(super) original: &'a syn::Field,
    pub(super) attrs: Attrs,
    pub(super) member: Member,
    pub(super) name: Name,
}

/// A saved name, and the source that it comes from.
pub(super) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
}

impl Name {
    fn new(given: Option<&LitStr>, rust_name: impl ToString, span: Span) -> Self {
        Self {
            text: given.map_or_else(|| rust_name.to_string(), LitStr::value),
            span: given.map_or(span, LitStr::span),
        }
    }

    pub(super) fn position(&self) -> Option<usize> {
        self.text
            .parse()
            .ok()
            .filter(|n: &usize| n.to_string() == self.text)
    }
}

impl<'a> Item<'a> {
    pub(super) fn new(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attrs = Attrs::parse(&input.attrs, Place::Type, errors);
        let body = match &input.data {
            syn::Data::Struct(data) => Body::Struct(Fields::new(&data.fields, &attrs, errors)),
            syn::Data::Enum(data) => {
                let variants = data
                    .variants
                    .iter()
                    .map(|v| Variant::new(v, &attrs, errors));
                let mut variants: Vec<_> = variants.collect();
                variants.sort_by(|a, b| a.name.text.cmp(&b.name.text));
                Body::Enum(variants)
            }
            syn::Data::Union(data) => {
                let message =
                    "a union cannot be saved, since nothing says which field it holds; use an enum";
                errors.add(data.union_token.span, message);
                Body::Enum(Vec::new())
            }
        };
        let remote = attrs.remote.as_ref().and_then(|path| path.segments.last());
        let ident = remote.map_or(&input.ident, |segment| &segment.ident);
        Self {
            input,
            name: Name::new(attrs.name.as_ref(), ident.unraw(), ident.span()),
            krate: attrs
                .krate
                .clone()
                .unwrap_or_else(|| parse_quote!(::savegame)),
            attrs,
            body,
        }
    }

    pub(super) fn field_lists(&self) -> Vec<&Fields<'a>> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => variants.iter().map(|variant| &variant.fields).collect(),
        }
    }

    /// The same struct or enum, as the emitters take it.
    pub(super) fn lower(&self, mut lower: impl FnMut(&Fields<'a>) -> codec::Fields) -> codec::Body {
        let variants = match &self.body {
            Body::Struct(fields) => return codec::Body::Struct(lower(fields)),
            Body::Enum(variants) => variants.iter().map(|variant| codec::Variant {
                name: variant.name.text.clone(),
                ident: variant.ident.clone(),
                fields: lower(&variant.fields),
            }),
        };
        codec::Body::Enum(variants.collect())
    }

    pub(super) fn saved_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.field_lists()
            .into_iter()
            .flat_map(|fields| &fields.saved)
    }

    /// Whether two values can differ in a field that is not saved. A marker holds no data.
    pub(super) fn has_unsaved_data(&self) -> bool {
        let mut unsaved = self.field_lists().into_iter().flat_map(|it| &it.unsaved);
        unsaved.any(|field| !field.is_marker())
    }

    /// The one saved field of a `transparent` struct.
    pub(super) fn transparent_field(&self) -> Option<&Field<'a>> {
        self.attrs
            .transparent
            .and_then(|_| self.saved_fields().next())
    }

    pub(super) fn save_ident(&self) -> Ident {
        let usual = || format_ident!("{}Save", self.input.ident, span = Span::call_site());
        self.attrs.save_struct.clone().unwrap_or_else(usual)
    }

    /// `tokens` as they must be written outside the type's own impls.
    pub(super) fn without_self(&self, tokens: impl ToTokens) -> TokenStream {
        let ident = &self.input.ident;
        let (_, type_generics, _) = self.input.generics.split_for_impl();
        let turbofish = type_generics.as_turbofish();
        replace_self(tokens.into_token_stream(), &quote!(#ident #turbofish))
    }

    pub(super) fn adapter(&self, field: &Field<'_>) -> Option<TokenStream> {
        let krate = &self.krate;
        match (&field.attrs.with, field.attrs.serde) {
            (Some(adapter), _) => Some(self.without_self(adapter)),
            (None, Some(span)) => Some(quote_spanned!(span=> #krate::adapter::Serde)),
            (None, None) => None,
        }
    }

    /// The value that the field's or the type's `default` gives to `field`.
    pub(super) fn declared_default(&self, rt: &Ident, field: &Field<'_>) -> Option<TokenStream> {
        let member = &field.member;
        let value = match (&field.attrs.default, &self.attrs.default) {
            (Some(own), _) => own
                .expr
                .as_ref()
                .map_or_else(|| field.rust_default(rt), |e| quote!(#e)),
            (None, Some(whole)) => match &whole.expr {
                Some(expr) => quote!(#rt::identity::<Self>(#expr).#member),
                None => quote_spanned!(whole.span=> <Self as #rt::Default>::default().#member),
            },
            (None, None) => return None,
        };
        Some(self.without_self(value))
    }
}

impl<'a> Variant<'a> {
    fn new(variant: &'a syn::Variant, item: &Attrs, errors: &mut Errors) -> Self {
        let (attrs, ident) = (
            Attrs::parse(&variant.attrs, Place::Variant, errors),
            &variant.ident,
        );
        Self {
            ident,
            name: Name::new(attrs.name.as_ref(), ident.unraw(), ident.span()),
            fields: Fields::new(&variant.fields, item, errors),
        }
    }
}

impl<'a> Fields<'a> {
    fn new(fields: &'a syn::Fields, item: &Attrs, errors: &mut Errors) -> Self {
        let (mut saved, mut unsaved) = (Vec::new(), Vec::new());
        for (original, member) in fields.iter().zip(fields.members()) {
            let attrs = Attrs::parse(&original.attrs, Place::Field, errors);
            // Positions count only saved fields, so that adding an unsaved one is no change.
            let name = match &original.ident {
                Some(ident) => Name::new(attrs.name.as_ref(), ident.unraw(), ident.span()),
                None => Name::new(attrs.name.as_ref(), saved.len(), original.ty.span()),
            };
            let is_saved = attrs.skip.is_none() && (attrs.is_marked || item.opt_in.is_none());
            let list = if is_saved { &mut saved } else { &mut unsaved };
            list.push(Field {
                original,
                attrs,
                member,
                name,
            });
        }
        saved.sort_by_key(|field: &Field<'_>| (field.name.position(), field.name.text.clone()));
        let is_unit = matches!(fields, syn::Fields::Unit);
        Self {
            saved,
            unsaved,
            is_unit,
        }
    }
}

impl Field<'_> {
    fn is_marker(&self) -> bool {
        let syn::Type::Path(ty) = &self.original.ty else {
            return false;
        };
        (ty.path.segments.last()).is_some_and(|name| name.ident == "PhantomData")
    }

    pub(super) fn rust_default(&self, rt: &Ident) -> TokenStream {
        let ty = &self.original.ty;
        quote!(<#ty as #rt::FieldDefault>::default())
    }
}
