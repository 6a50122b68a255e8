//! Emits the traits for the game's own type, which is encoded and decoded without its save struct.

use super::ast::{self, Item};
use super::save_struct::save_type;
use super::{checked, remote};
use crate::codec::{self, Body, Types, local};
use crate::data::params;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Generics;

pub(super) fn emit(rt: &Ident, item: &Item<'_>, generics: &Generics) -> TokenStream {
    let live = Live {
        rt,
        item,
        body: item.lower(|fields| lower_fields(rt, item, fields)),
        params: params(generics),
    };
    let (ident, save) = (&item.input.ident, save_type(item));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (restore, encode) = (live.restore(), live.encode());
    let decode = item
        .attrs
        .in_place
        .is_none()
        .then(|| live.decode())
        .into_iter();
    let adapter = item.attrs.remote.as_ref().map(|remote| {
        let write = live.write(
            &local("value").into_token_stream(),
            &remote::pattern_path(remote),
        );
        remote::emit(rt, item, generics, remote, &write)
    });
    quote! {
        #[automatically_derived]
        impl #impl_generics #rt::SaveGame for #ident #type_generics #where_clause {
            type Save = #save;

            #restore
            #encode
        }

        #(
            #[automatically_derived]
            impl #impl_generics #rt::FromSave for #ident #type_generics #where_clause {
                #rt::via_codec!(FromSave);

                #decode
            }
        )*

        #adapter
    }
}

fn lower_fields(rt: &Ident, item: &Item<'_>, fields: &ast::Fields<'_>) -> codec::Fields {
    let saved = fields.saved.iter().map(|field| codec::Field {
        name: field.name.text.clone(),
        member: field.member.clone(),
        ty: checked::field_type(item, field),
        adapter: item.adapter(field),
        default: None,
    });
    let unsaved = fields.unsaved.iter().map(|field| {
        let value = item.declared_default(rt, field);
        (
            field.member.clone(),
            value.unwrap_or_else(|| field.rust_default(rt)),
        )
    });
    codec::Fields {
        saved: saved.collect(),
        unsaved: unsaved.collect(),
        is_braced: !fields.is_unit,
    }
}

struct Live<'a> {
    rt: &'a Ident,
    item: &'a Item<'a>,
    body: Body,
    params: TokenStream,
}

impl Live<'_> {
    fn transparent(&self) -> Option<(&codec::Fields, &codec::Field)> {
        match &self.body {
            Body::Struct(fields) => self
                .item
                .attrs
                .transparent
                .map(|_| (fields, &fields.saved[0])),
            Body::Enum(_) => None,
        }
    }

    /// A method of the trait that `field` is saved through.
    fn method(&self, field: &codec::Field, of: &TokenStream, method: &TokenStream) -> TokenStream {
        let (rt, ty) = (self.rt, &field.ty);
        match &field.adapter {
            Some(adapter) => quote!(<#adapter as #rt::Adapter<#ty>>::#method),
            None => quote!(<#ty as #rt::#of>::#method),
        }
    }

    /// What comes before and after reading the fields. A `transparent` type is no level of nesting.
    fn frame(&self) -> (TokenStream, TokenStream) {
        let input = local("input");
        let validate = self.item.attrs.validate.iter();
        let sample = self.item.attrs.sample.iter();
        let hooks = quote! {
            #(#input.offer_sample::<Self>(#sample)?;)*
            #(#input.validate::<Self, _>(#validate)?;)*
        };
        match self.transparent() {
            Some(_) => (hooks, quote!()),
            None => (quote!(#hooks #input.enter()?;), quote!(#input.leave();)),
        }
    }

    /// Tells the writer whether a load may refuse the value, or may give back another.
    fn notes(&self) -> TokenStream {
        let (out, attrs) = (local("out"), &self.item.attrs);
        if attrs.validate.is_some() {
            quote!(#out.note_refusable();)
        } else if attrs.after_load.is_some() || self.item.has_unsaved_data() {
            quote!(#out.note_inexact();)
        } else {
            quote!()
        }
    }

    fn encode(&self) -> TokenStream {
        if self.transparent().is_none() {
            return self.body.encode(self.rt, &self.notes(), Types::Stated);
        }
        let (rt, out) = (self.rt, local("out"));
        let write = self.write(&quote!(self), &quote!(Self));
        quote! {
            #[inline]
            fn encode(&self, #out: &mut #rt::Writer) -> #rt::Result<()> {
                #write
            }
        }
    }

    /// A function body that writes `value`, which is a reference to the type at `path`.
    fn write(&self, value: &TokenStream, path: &TokenStream) -> TokenStream {
        let notes = self.notes();
        let write = match self.transparent() {
            Some((_, field)) => {
                let (out, member) = (local("out"), &field.member);
                let encode = self.method(field, &quote!(SaveGame), &quote!(encode));
                quote!(#encode(&#value.#member, #out))
            }
            None => self.body.write(value, path, Types::Stated),
        };
        quote!(#notes #write)
    }

    fn decode(&self) -> TokenStream {
        let (rt, input, value) = (self.rt, local("input"), local("value"));
        let read = match self.transparent() {
            Some((fields, field)) => {
                let decode = self.method(field, &quote!(FromSave), &quote!(decode));
                fields.construct(&quote!(Self), |_| quote!(#decode(#input)?))
            }
            None => self.body.read(rt, Types::Stated),
        };
        let (before, after) = self.frame();
        let after_load = self.item.attrs.after_load.as_ref();
        let mutable = after_load.map(|_| quote!(mut));
        let boxed = self.decode_boxed();
        let after_load = after_load.map(|hook| quote!(#input.after_load(&mut #value, #hook);));
        quote! {
            #boxed

            #[inline]
            fn decode(#input: &mut #rt::Reader<'_>) -> #rt::Result<Self> {
                #before
                let #mutable #value = #read;
                #after
                #after_load
                #rt::Ok(#value)
            }
        }
    }

    fn decode_boxed(&self) -> Option<TokenStream> {
        let (rt, input, value) = (self.rt, local("input"), local("value"));
        let (before, after) = self.frame();
        let hook = self.item.attrs.after_load.iter();
        let after = quote!(#after #(#input.after_load(&mut *#value, #hook);)*);
        // A `transparent` type's field has no name in an error's path.
        let is_named = self.transparent().is_none();
        is_named
            .then(|| crate::bulky::decode_boxed(rt, &self.body, Types::Stated, [before, after]))?
    }

    /// Reads every field before the returned closure writes any, so a restore is all or nothing.
    fn restore(&self) -> TokenStream {
        let Self { rt, params, .. } = self;
        let Body::Struct(fields) = &self.body else {
            return quote!(#rt::via_codec!(SaveGame, whole [#params]););
        };
        let (input, live) = (local("input"), local("live"));
        let staged: Vec<_> = fields
            .saved
            .iter()
            .map(|f| local(&format!("restore_{}", f.name)))
            .collect();
        let reads = fields.saved.iter().map(|field| self.stage(field));
        let members = fields.saved.iter().map(|field| &field.member);
        let (before, after) = self.frame();
        let after_load = self.item.attrs.after_load.iter();
        quote! {
            #rt::via_codec!(SaveGame, in_parts [#params]);

            #[inline]
            fn stage(
                #input: &mut #rt::Reader<'_>,
            ) -> #rt::Result<impl #rt::FnOnce(&mut Self) + use<#params>> {
                #before
                #(let #staged = #reads;)*
                #after
                #rt::Ok(move |#live: &mut Self| {
                    #(#rt::Staged::apply(#staged, &mut #live.#members);)*
                    #(#rt::after_load(#live, #after_load);)*
                })
            }
        }
    }

    fn stage(&self, field: &codec::Field) -> TokenStream {
        let (rt, input, name, ty) = (self.rt, local("input"), &field.name, &field.ty);
        match (&field.adapter, self.transparent()) {
            (None, None) => {
                let stage = field.method("stage", Types::Stated);
                quote!(#rt::attempt!(#input.#stage(#name)))
            }
            (None, Some(_)) => quote!(<#ty as #rt::SaveGame>::stage(#input)?),
            (Some(_), None) => {
                let read = field.read(rt, name, Types::Stated);
                quote!(#rt::replace(#read))
            }
            (Some(adapter), Some(_)) => {
                quote!(#rt::replace(<#adapter as #rt::Adapter<#ty>>::decode(#input)?))
            }
        }
    }
}
