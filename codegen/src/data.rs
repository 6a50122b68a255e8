//! Emits the trait impls of plain data: a derive's save struct, or a type of a schema's version.

use crate::codec::{Body, Field, Fields, Types, local};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, parse_quote};

/// A struct or an enum that its generator has already defined.
pub(crate) struct Data<'a> {
    /// The name under which `savegame::__private` is in scope.
    pub(crate) rt: &'a Ident,
    pub(crate) ident: &'a Ident,
    /// The Rust type that messages name for it.
    pub(crate) origin: &'a Ident,
    pub(crate) generics: &'a Generics,
    /// The saved name, without generic arguments.
    pub(crate) name: &'a str,
    pub(crate) arguments: &'a [Argument],
    /// Its fields' types are plain data too, and have no adapters.
    pub(crate) body: &'a Body,
    /// For a root, an expression of type `Option<Binding>`.
    pub(crate) binding: Option<TokenStream>,
    /// For a type of a schema's last version, its place in `SCHEMA.types`.
    pub(crate) index: Option<usize>,
}

/// A generic argument, which is part of a type's saved name.
pub(crate) enum Argument {
    Type(TokenStream),
    /// An expression of type `i128`.
    Const(TokenStream),
}

impl ToTokens for Data<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            rt, ident, body, ..
        } = self;
        let (impl_generics, type_generics, where_clause) = self.generics.split_for_impl();
        let mut with_depth = self.generics.clone();
        with_depth.params.push(parse_quote!(__D: #rt::Depth));
        let (with_depth, _, _) = with_depth.split_for_impl();

        let params = params(self.generics);
        let (input, value) = (local("input"), local("value"));
        let encode = body.encode(rt, &TokenStream::new(), Types::Inferred);
        let (read, node) = (body.read(rt, Types::Inferred), self.node());
        let frame = [quote!(#input.enter()?;), quote!(#input.leave();)];
        // A schema's types go on through steps, which move them whole.
        let is_save_struct = self.ident != self.origin;
        let boxed =
            is_save_struct.then(|| crate::bulky::decode_boxed(rt, body, Types::Inferred, frame));
        let binding = self.binding.iter();
        tokens.extend(quote! {
            #[automatically_derived]
            impl #impl_generics #rt::SaveGame for #ident #type_generics #where_clause {
                type Save = Self;

                #rt::via_codec!(SaveGame, data [#params]);

                #encode
            }

            #[automatically_derived]
            impl #impl_generics #rt::FromSave for #ident #type_generics #where_clause {
                #rt::via_codec!(FromSave, data);

                #boxed

                #[inline]
                fn decode(#input: &mut #rt::Reader<'_>) -> #rt::Result<Self> {
                    #input.enter()?;
                    let #value = #read;
                    #input.leave();
                    #rt::Ok(#value)
                }
            }

            #[automatically_derived]
            impl #impl_generics #rt::Data for #ident #type_generics #where_clause {
                type Shape<__D: #rt::Depth> = Self;

                #(const BINDING: #rt::Option<#rt::Binding> = #binding;)*
            }

            #[automatically_derived]
            impl #with_depth #rt::Describe<__D> for #ident #type_generics #where_clause {
                const NODE: &'static #rt::Node = &#node;
            }
        });
    }
}

impl Data<'_> {
    fn node(&self) -> TokenStream {
        let Self {
            rt, name, origin, ..
        } = self;
        let origin = quote!(#rt::origin!(#origin));
        let mut node = match self.body {
            Body::Struct(fields) => {
                let fields = self.field_nodes(fields);
                quote!(#rt::Node::of_struct::<Self>(#name, #origin, #fields))
            }
            Body::Enum(variants) => {
                let variants = variants.iter().map(|variant| {
                    let (name, fields) = (&variant.name, self.field_nodes(&variant.fields));
                    quote!(#rt::VariantNode::new(#name, #fields))
                });
                quote!(#rt::Node::of_enum::<Self>(#name, #origin, &[#(#variants),*]))
            }
        };
        if !self.arguments.is_empty() {
            let arguments = self.arguments.iter().map(|argument| match argument {
                Argument::Type(ty) => quote!(#rt::Node::argument::<#ty, __D>()),
                Argument::Const(value) => quote!(&#rt::Node::Const(#value)),
            });
            node.extend(quote!(.with_arguments(&[#(#arguments),*])));
        }
        if let Some(index) = self.index.map(Literal::usize_unsuffixed) {
            node.extend(quote!(.with_index(#index)));
        }
        node
    }

    fn field_nodes(&self, fields: &Fields) -> TokenStream {
        let rt = self.rt;
        let nodes = fields.saved.iter().map(
            |Field {
                 name, ty, default, ..
             }| {
                let default = default.iter();
                quote!(#rt::FieldNode::new::<#ty, __D>(#name) #(.or(#default))*)
            },
        );
        quote!(&[#(#nodes),*])
    }
}

/// The names of the generic parameters, as `use<..>` lists them.
pub(crate) fn params(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(param) => param.lifetime.to_token_stream(),
        GenericParam::Type(param) => param.ident.to_token_stream(),
        GenericParam::Const(param) => param.ident.to_token_stream(),
    });
    quote!(#(#names),*)
}
