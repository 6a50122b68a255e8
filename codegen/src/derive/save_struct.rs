//! Emits `GameSave`: the saved fields of `Game` as plain data, with its shape.

use super::ast::{self, Item};
use super::bounds::Bounds;
use super::{checked, std_traits};
use crate::codec::{self, Body, write_default};
use crate::data::{Argument, Data};
use crate::probe::{Probe, Role};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Generics, Member, Visibility};

/// The type that the item is saved as.
pub(super) fn save_type(item: &Item<'_>) -> TokenStream {
    if let Some(field) = item.transparent_field() {
        return field_type(item, field);
    }
    let ident = item.save_ident();
    let (_, type_generics, _) = item.input.generics.split_for_impl();
    let type_generics = has_generics(item).then_some(type_generics);
    quote!(#ident #type_generics)
}

/// Without a field, a struct could not use its parameters.
fn has_generics(item: &Item<'_>) -> bool {
    !item.input.generics.params.is_empty() && item.saved_fields().next().is_some()
}

/// Returns the definition, which the user can name, and its impls.
pub(super) fn emit(rt: &Ident, item: &Item<'_>, bounds: &Bounds) -> (TokenStream, TokenStream) {
    if item.transparent_field().is_some() {
        return Default::default();
    }
    let no_generics = Generics::default();
    let generics = if has_generics(item) {
        &bounds.generics
    } else {
        &no_generics
    };
    let mut unsaved_params = bounds.unsaved_params.as_ref();
    let body = &item.lower(|fields| lower_fields(rt, item, fields, &mut unsaved_params));
    let (ident, name) = (&item.save_ident(), &item.name.text);
    let probe = Probe::current();
    let is_unbound = probe.as_ref().is_some_and(|probe| probe.is_unbound);
    let schema = item.attrs.schema.as_ref().filter(|_| !is_unbound);
    let data = Data {
        rt,
        ident,
        origin: &item.input.ident,
        generics,
        name,
        arguments: if has_generics(item) {
            &bounds.arguments
        } else {
            &[]
        },
        body,
        binding: schema.map(|schema| quote!(#schema::SCHEMA.bind(#name))),
        index: None,
    };
    let std_traits = has_generics(item).then(|| std_traits::emit(&data));
    let mut definition = definition(item, &data);
    let comparison = match probe {
        Some(probe) => {
            definition.extend(probe_test(&probe, item, &data, schema));
            None
        }
        None => schema.map(|schema| compare_with(schema, &data)),
    };
    let listing = schema.map(|_| {
        let save = with_statics(ident, generics);
        quote!(#rt::submit!(#rt::Root::of::<#save>());)
    });
    (definition, quote!(#data #std_traits #comparison #listing))
}

fn field_type(item: &Item<'_>, field: &ast::Field<'_>) -> TokenStream {
    let (krate, ty) = (&item.krate, checked::field_type(item, field));
    let span = codec::blame(&ty);
    match item.adapter(field) {
        _ if field.attrs.serde.is_some() && !has_generics(item) => quote!(#krate::data::Blob),
        Some(adapter) => quote_spanned!(span=> <#adapter as #krate::adapter::Adapter<#ty>>::Save),
        None => {
            let krate = krate.to_token_stream().into_iter().map(|mut token| {
                token.set_span(token.span().located_at(span));
                token
            });
            quote_spanned!(span=> #(#krate)*::SaveOf<#ty>)
        }
    }
}

/// The first field takes on `unsaved_params`.
fn lower_fields(
    rt: &Ident,
    item: &Item<'_>,
    fields: &ast::Fields<'_>,
    unsaved_params: &mut Option<&TokenStream>,
) -> codec::Fields {
    let krate = &item.krate;
    let saved = fields.saved.iter().map(|field| {
        let member = match (field.name.position(), &field.member) {
            (Some(position), _) => Member::from(position),
            (None, Member::Named(ident)) => Member::Named(generated(ident)),
            (None, Member::Unnamed(_)) => Member::Named(identifier(&field.name.text)),
        };
        let mut ty = field_type(item, field);
        if let Some(params) = unsaved_params.take() {
            ty = quote!(<#params as #krate::__private::Unsaved>::Beside<#ty>);
        }
        let default = item.declared_default(rt, field).map(|value| {
            let live_type = checked::field_type(item, field);
            write_default(rt, &live_type, item.adapter(field).as_ref(), &value)
        });
        codec::Field {
            name: field.name.text.clone(),
            member,
            ty,
            adapter: None,
            default,
        }
    });
    codec::Fields {
        saved: saved.collect(),
        ..codec::Fields::default()
    }
}

/// The same name, marked as generated so that lints on the user's names do not fire twice.
fn generated(ident: &Ident) -> Ident {
    identifier(&ident.unraw().to_string())
}

/// Generated names are of edition 2024, which reserves `gen` whatever the user's edition is.
fn identifier(name: &str) -> Ident {
    let plain = syn::parse_str(name).ok().filter(|_| name != "gen");
    plain.unwrap_or_else(|| Ident::new_raw(name, Span::call_site()))
}

fn definition(item: &Item<'_>, data: &Data<'_>) -> TokenStream {
    let (vis, ident, generics) = (&item.input.vis, data.ident, data.generics);
    let where_clause = &generics.where_clause;
    let doc = format!(" The saved part of `{}`, as plain data.", item.input.ident);
    let attributes = derives(item, data);
    let is_public = matches!(vis, Visibility::Public(_));
    let no_eq = is_public.then(|| quote!(#[allow(clippy::derive_partial_eq_without_eq)]));
    // For `missing_docs`. The user's own text would run its examples twice.
    let part_doc = is_public.then(|| {
        let text = format!(" As in `{}`.", item.input.ident);
        quote!(#[doc = #text])
    });
    let fields = |saved: &codec::Fields, original: &ast::Fields<'_>| {
        let vis = original.saved.iter().map(|field| &field.original.vis);
        let members = saved.saved.iter().map(|field| &field.member);
        let types = saved.saved.iter().map(|field| &field.ty);
        match saved.saved.first().map(|field| &field.member) {
            None => quote!(),
            Some(Member::Named(_)) => quote!({ #(#part_doc #vis #members: #types),* }),
            Some(Member::Unnamed(_)) => quote!((#(#vis #types),*)),
        }
    };
    let forms = data.body.forms();
    let mut lists = forms
        .iter()
        .zip(item.field_lists())
        .map(|((_, a), b)| fields(a, b));
    let definition = match data.body {
        Body::Enum(variants) => {
            let idents = variants.iter().map(|variant| generated(&variant.ident));
            quote!(enum #ident #generics #where_clause { #(#part_doc #idents #lists),* })
        }
        Body::Struct(own) => match (own.saved.first().map(|field| &field.member), lists.next()) {
            (Some(Member::Named(_)), list) => quote!(struct #ident #generics #where_clause #list),
            (_, list) => quote!(struct #ident #generics #list #where_clause;),
        },
    };
    quote! {
        #[doc = #doc]
        #attributes
        #no_eq
        #vis #definition
    }
}

fn derives(item: &Item<'_>, data: &Data<'_>) -> TokenStream {
    let named =
        |path: &syn::Path, name: &str| path.segments.last().is_some_and(|s| s.ident == name);
    let is_built_in = |path| {
        ["Clone", "Debug", "PartialEq"]
            .iter()
            .any(|name| named(path, name))
    };
    let asked = item.attrs.derives.iter().filter(|path| !is_built_in(path));
    let mut derives: Vec<_> = asked.map(ToTokens::to_token_stream).collect();
    if !has_generics(item) {
        derives.splice(
            ..0,
            [quote!(
                ::core::clone::Clone,
                ::core::fmt::Debug,
                ::core::cmp::PartialEq
            )],
        );
        return quote!(#[derive(#(#derives),*)]);
    }
    // Left alone, serde would bound the game's `T`, where the fields hold `T::Save`.
    let serde_bound = |name: &str, key: TokenStream, lifetime: TokenStream| {
        let path = item.attrs.derives.iter().find(|path| named(path, name))?;
        let bounds = data.arguments.iter().filter_map(|argument| match argument {
            Argument::Type(ty) => Some(quote!(#ty: #path #lifetime)),
            Argument::Const(_) => None,
        });
        let bounds = quote!(#(#bounds),*).to_string();
        Some(quote!(#[serde(bound(#key = #bounds))]))
    };
    let serialize = serde_bound("Serialize", quote!(serialize), quote!());
    let deserialize = serde_bound("Deserialize", quote!(deserialize), quote!(<'de>));
    let derives = (!derives.is_empty()).then(|| quote!(#[derive(#(#derives),*)]));
    quote!(#derives #serialize #deserialize)
}

/// The type `ident`, whose only parameters are lifetimes.
fn with_statics(ident: &Ident, generics: &Generics) -> TokenStream {
    let statics: Vec<_> = generics.lifetimes().map(|_| quote!('static)).collect();
    let statics = (!statics.is_empty()).then(|| quote!(<#(#statics),*>));
    quote!(#ident #statics)
}

/// The test through which `cargo savegame` learns the shape, and runs a root's sample saves.
fn probe_test(
    probe: &Probe,
    item: &Item<'_>,
    data: &Data<'_>,
    schema: Option<&syn::Path>,
) -> TokenStream {
    let (krate, name, generics) = (&item.krate, data.name, &item.input.generics);
    let rt = quote!(#krate::__private::probe);
    let save = with_statics(data.ident, data.generics);
    let live = with_statics(data.origin, generics);
    let samples = match item.attrs.in_place {
        Some(_) => quote!(samples_in_place),
        None => quote!(samples),
    };
    let role = item
        .attrs
        .schema
        .as_ref()
        .map_or(Role::Other, |_| Role::Root);
    // With the name's span, these macros give its place.
    let (ident, binary) = (
        data.origin.to_string(),
        quote!(::core::option_env!("CARGO_BIN_NAME")),
    );
    let place = quote_spanned!(data.origin.span()=>
        #binary, ::core::file!(), [::core::line!(), ::core::column!()], #ident
    );
    probe.derived(role, (data.origin, name), &quote!(#data), |hash| {
        let report = match schema {
            Some(schema) => quote! {
                #rt::root::<#save>(#schema::__FILE);
                #rt::#samples::<#live>(#schema::__FILE, #hash);
            },
            None if generics.params.len() > generics.lifetimes().count() => quote!(),
            None => quote!(#rt::candidate::<#save>();),
        };
        let fields = generics.params.is_empty().then(|| probe_fields(&rt, item));
        quote!(#rt::begin(#name, #hash); #rt::place(#place); #report #fields)
    })
}

/// Asks each field for the serde types in it.
fn probe_fields(rt: &TokenStream, item: &Item<'_>) -> TokenStream {
    let name = &item.name.text;
    let owners = match &item.body {
        ast::Body::Struct(fields) => vec![(name.clone(), fields)],
        ast::Body::Enum(variants) => Vec::from_iter(
            (variants.iter()).map(|it| (format!("{name}.{}", it.name.text), &it.fields)),
        ),
    };
    let mut calls = TokenStream::new();
    for (owner, fields) in owners {
        for field in &fields.saved {
            let path = format!("{owner}.{}", field.name.text);
            let ty = item.without_self(&field.original.ty);
            calls.extend(match item.adapter(field) {
                Some(adapter) => quote!(#rt::field_with::<#adapter, #ty>(#path);),
                None => quote!(#rt::field::<#ty>(#path);),
            });
        }
    }
    calls
}

/// The constant that fails the build when the code differs from the schema. It panics here, and not
/// inside the comparison, so that the error comes without a backtrace.
fn compare_with(schema: &syn::Path, data: &Data<'_>) -> TokenStream {
    let (rt, name) = (data.rt, data.name);
    let save = with_statics(data.ident, data.generics);
    let drift = codec::local("drift");
    let fail = quote_spanned!(schema.span()=> ::core::panic!("{}", #drift.as_str()));
    quote! {
        #[allow(long_running_const_eval)]
        const _: () = if let #rt::Some(#drift) = #rt::drift::<
            #save,
            #rt::At<{ #schema::SCHEMA.depth(#name) }>,
            { #schema::SCHEMA.capacity() },
        >(&#schema::SCHEMA) {
            #fail
        };
    }
}
