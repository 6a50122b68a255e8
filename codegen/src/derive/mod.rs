//! `#[derive(SaveGame)]`. Checking ends before emission starts, so the emitters cannot fail.

mod ast;
mod attr;
mod bounds;
mod checked;
mod live;
mod remote;
mod save_struct;
mod serde_skip;
mod std_traits;
mod tokens;
mod valid;

use crate::data::params;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{DeriveInput, parse_quote};

/// Expands the derive, or to its errors.
pub fn derive(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let item = ast::Item::new(&input, &mut errors);
    if errors.0.is_empty() {
        valid::check(&item, &mut errors);
    }

    // The alias is not `rt`, which the user's types may well be in.
    let (rt, krate) = (&Ident::new("_rt", Span::call_site()), &item.krate);
    let (outside, inside) = if errors.0.is_empty() {
        let bounds = bounds::Bounds::new(&item);
        let (definition, data) = save_struct::emit(rt, &item, &bounds);
        let live = live::emit(rt, &item, &bounds.generics);
        let (check, warnings) = (checked::alias(&item), serde_skip::warnings(&item));
        let slot_value = item.attrs.slot_value.map(|_| slot_value(rt, &input));
        (
            quote!(#definition #check),
            quote!(#live #data #slot_value #warnings),
        )
    } else {
        let errors = errors.0.into_iter().map(syn::Error::into_compile_error);
        (errors.collect(), stub(rt, &input))
    };
    quote! {
        #outside

        const _: () = {
            use #krate::__private as #rt;

            #inside
        };
    }
}

/// Placeholders for serde's traits that a value in a slot map needs.
fn slot_value(rt: &Ident, input: &DeriveInput) -> TokenStream {
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let mut with_lifetime = input.generics.clone();
    with_lifetime.params.insert(0, parse_quote!('__de));
    let (ident, (with_lifetime, _, _)) = (&input.ident, with_lifetime.split_for_impl());
    quote! {
        #rt::slot_value!([#impl_generics] [#with_lifetime] '__de [#ident #type_generics #where_clause]);
    }
}

/// Follows an error, so that the types that hold this one do not add their own.
fn stub(rt: &Ident, input: &DeriveInput) -> TokenStream {
    let (ident, params) = (&input.ident, params(&input.generics));
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        impl #impl_generics #rt::SaveGame for #ident #type_generics #where_clause {
            type Save = #rt::Broken;
            #rt::via_codec!(SaveGame, whole [#params]);
        }

        impl #impl_generics #rt::FromSave for #ident #type_generics #where_clause {
            #rt::via_codec!(FromSave);
        }
    }
}

/// Mistakes are collected, so that the user sees them all at once.
#[derive(Default)]
struct Errors(Vec<syn::Error>);

impl Errors {
    fn add(&mut self, span: Span, message: impl std::fmt::Display) {
        self.0.push(syn::Error::new(span, message));
    }
}
