//! Emits `decode_boxed`, which reads a large value in parts so that it takes little stack.

use crate::codec::{Body, Field, Fields, Types, local};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// The method, unless the type has no fields. `before` and `after` surround the reading, and
/// `after` has the box as `value`.
pub(crate) fn decode_boxed(
    rt: &Ident,
    body: &Body,
    types: Types,
    [before, after]: [TokenStream; 2],
) -> Option<TokenStream> {
    if body
        .forms()
        .iter()
        .all(|(_, fields)| fields.saved.is_empty())
    {
        return None;
    }
    let (input, value, other) = (local("input"), local("value"), local("other"));
    let read = match body {
        Body::Struct(fields) => in_parts(rt, fields, &quote!(Self), "", types),
        Body::Enum(variants) => {
            let arms = variants.iter().enumerate().map(|(index, variant)| {
                let (index, ident) = (Literal::usize_unsuffixed(index), &variant.ident);
                let prefix = format!("{}.", variant.name);
                let read = in_parts(rt, &variant.fields, &quote!(Self::#ident), &prefix, types);
                quote!(#index => #read)
            });
            quote!(match #input.variant()? {
                #(#arms)*
                #other => return #rt::Err(#rt::unknown_variant(#other)),
            })
        }
    };
    Some(quote! {
        fn decode_boxed(#input: &mut #rt::Reader<'_>) -> #rt::Result<#rt::Box<Self>> {
            if const { !#rt::can_be_bulky::<Self>() } || !#input.is_bulky::<Self>() {
                return #input.boxed(<Self as #rt::FromSave>::decode);
            }
            #before
            let mut #value = #read;
            #after
            #rt::Ok(#value)
        }
    })
}

fn in_parts(
    rt: &Ident,
    fields: &Fields,
    path: &TokenStream,
    prefix: &str,
    types: Types,
) -> TokenStream {
    let input = local("input");
    let variable = |field: &Field| local(&format!("part_{}", field.name));
    let reads = fields.saved.iter().map(|field| {
        let (variable, part) = (variable(field), field.method("part", types));
        let label = format!("{prefix}{}", field.name);
        quote!(let #variable = #rt::attempt!(#input.#part(#label));)
    });
    let value = fields.construct(path, |field| {
        let variable = variable(field);
        quote!(*#variable)
    });
    quote!({ #(#reads)* #rt::assemble(move || #value) })
}
