//! Makes a copy of another crate's type into the adapter for that type.
//!
//! The other type is written directly. It is read as the copy, whose fields then move over, so the
//! compiler refuses a copy that lacks a field or gives one another type.

use super::ast::{Body, Fields, Item};
use crate::codec::local;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Path, PathArguments};

/// `write` is the body of `encode`, for the variables `value` and `out`.
pub(super) fn emit(
    rt: &Ident,
    item: &Item<'_>,
    generics: &Generics,
    remote: &Path,
    write: &TokenStream,
) -> TokenStream {
    let ident = &item.input.ident;
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let [value, out, input, save] = ["value", "out", "input", "save"].map(local);
    let path = pattern_path(remote);
    let arms: Vec<_> = match &item.body {
        Body::Struct(fields) => vec![move_fields(fields, &quote!(Self), &path)],
        Body::Enum(variants) => (variants.iter())
            .map(|variant| {
                let name = variant.ident;
                move_fields(&variant.fields, &quote!(Self::#name), &quote!(#path::#name))
            })
            .collect(),
    };
    quote! {
        #[automatically_derived]
        impl #impl_generics #rt::Adapter<#remote> for #ident #type_generics #where_clause {
            type Save = #rt::SaveOf<Self>;

            fn capture(#value: &#remote) -> #rt::Result<#rt::SaveOf<Self>> {
                #rt::capture_via_bytes::<Self, #remote>(#value)
            }

            fn from_save(#save: #rt::SaveOf<Self>) -> #rt::Result<#remote> {
                #rt::via_bytes(&#save, <Self as #rt::Adapter<#remote>>::decode)
            }

            #[inline]
            fn encode(#value: &#remote, #out: &mut #rt::Writer) -> #rt::Result<()> {
                #write
            }

            #[inline]
            fn decode(#input: &mut #rt::Reader<'_>) -> #rt::Result<#remote> {
                <Self as #rt::FromSave>::decode(#input).map(|#value| match #value { #(#arms)* })
            }
        }
    }
}

/// The path without its last generic arguments, which patterns and expressions infer.
pub(super) fn pattern_path(remote: &Path) -> TokenStream {
    let mut path = remote.clone();
    if let Some(last) = path.segments.last_mut() {
        last.arguments = PathArguments::None;
    }
    path.into_token_stream()
}

/// A match arm. Braces suit every form of struct and variant.
fn move_fields(fields: &Fields<'_>, from: &TokenStream, to: &TokenStream) -> TokenStream {
    let all = fields.saved.iter().chain(&fields.unsaved);
    let parts = all.enumerate().map(|(position, field)| {
        let (member, binding) = (&field.member, local(&format!("part_{position}")));
        quote!(#member: #binding)
    });
    let parts = quote!(#(#parts),*);
    quote!(#from { #parts } => #to { #parts },)
}
