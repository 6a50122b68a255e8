//! Checks the types of the saved fields in one place, so that an unsupported one is reported once.
//!
//! Generated code names each such type through an alias that holds the check. When the check fails,
//! rustc takes every use of the alias for an error that it has already reported.

use super::ast::{Field, Item};
use super::bounds::param_ident;
use super::tokens::mentions;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// The definition of the alias, if some field uses it.
pub(super) fn alias(item: &Item<'_>) -> Option<TokenStream> {
    let (krate, alias) = (&item.krate, alias_ident(item));
    let fields = item.saved_fields().filter(|field| is_checked(item, field));
    let checks = fields.map(|field| {
        let ty = written_type(item, field);
        match (item.adapter(field), item.attrs.in_place) {
            (Some(adapter), _) => quote!(#krate::__private::is_adapted::<#adapter, #ty>()),
            (None, Some(_)) => quote!(#krate::__private::is_savable::<#ty>()),
            (None, None) => quote!(#krate::__private::is_loadable::<#ty>()),
        }
    });
    let checks: Vec<_> = checks.collect();
    (!checks.is_empty())
        .then(|| quote!(type #alias<__T> = #krate::__private::Checked<__T, { #(#checks)&* }>;))
}

/// The field's own type, as generated code names it.
pub(super) fn field_type(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let (alias, ty) = (alias_ident(item), written_type(item, field));
    match is_checked(item, field) {
        true => quote!(#alias<#ty>),
        false => ty,
    }
}

fn alias_ident(item: &Item<'_>) -> Ident {
    format_ident!("__{}Field", item.input.ident, span = Span::call_site())
}

fn written_type(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    item.without_self(&field.original.ty)
}

/// The check is a constant, which cannot depend on a generic parameter.
fn is_checked(item: &Item<'_>, field: &Field<'_>) -> bool {
    let mut types = written_type(item, field);
    types.extend(item.adapter(field));
    let mut params = item.input.generics.params.iter();
    !params.any(|param| mentions(&types, param_ident(param)))
}
