//! Emits `encode` and `decode` for a struct or an enum. Both generators use it.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Member;
use syn::spanned::Spanned;

/// A struct's or an enum's saved parts, in saved order.
#[derive(Clone)]
pub(crate) enum Body {
    Struct(Fields),
    Enum(Vec<Variant>),
}

#[derive(Clone)]
pub(crate) struct Variant {
    /// The saved name.
    pub(crate) name: String,
    pub(crate) ident: Ident,
    pub(crate) fields: Fields,
}

/// A struct or variant without any fields is a unit, unless `is_braced`.
#[derive(Clone, Default)]
pub(crate) struct Fields {
    pub(crate) saved: Vec<Field>,
    /// Each with the expression that gives its value.
    pub(crate) unsaved: Vec<(Member, TokenStream)>,
    pub(crate) is_braced: bool,
}

#[derive(Clone)]
pub(crate) struct Field {
    /// The saved name.
    pub(crate) name: String,
    pub(crate) member: Member,
    pub(crate) ty: TokenStream,
    pub(crate) adapter: Option<TokenStream>,
    /// From [`write_default`].
    pub(crate) default: Option<TokenStream>,
}

/// Whether the call for a field states its type, or leaves that to inference.
#[derive(Clone, Copy)]
pub(crate) enum Types {
    Inferred,
    /// The derive's types carry its check of them, which keeps rustc from repeating an error.
    Stated,
}

/// A local variable that no name in the user's code can see or hide.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Has a missing trait reported at the user's `tokens`, while lints still see generated code.
pub(crate) fn blame(tokens: &TokenStream) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// A closure that writes `value`, for a field that a save lacks.
pub(crate) fn write_default(
    rt: &Ident,
    ty: &TokenStream,
    adapter: Option<&TokenStream>,
    value: &TokenStream,
) -> TokenStream {
    let (out, default) = (local("out"), local("default"));
    let encode = match adapter {
        Some(adapter) => quote!(<#adapter as #rt::Adapter<#ty>>::encode),
        None => quote!(#rt::SaveGame::encode),
    };
    quote!(|#out| {
        let #default: #ty = #value;
        #encode(&#default, #out)
    })
}

impl Body {
    /// Each way to write a value: `Self`, or `Self::Variant`.
    pub(crate) fn forms(&self) -> Vec<(TokenStream, &Fields)> {
        match self {
            Self::Struct(fields) => vec![(quote!(Self), fields)],
            Self::Enum(variants) => variants
                .iter()
                .map(|Variant { ident, fields, .. }| (quote!(Self::#ident), fields))
                .collect(),
        }
    }

    /// The method `encode`, which starts with the statements in `notes`.
    pub(crate) fn encode(&self, rt: &Ident, notes: &TokenStream, types: Types) -> TokenStream {
        let out = local("out");
        if matches!(self, Self::Enum(variants) if variants.is_empty()) {
            return quote! {
                fn encode(&self, _: &mut #rt::Writer) -> #rt::Result<()> {
                    match *self {}
                }
            };
        }
        let write = self.write(&quote!(self), &quote!(Self), types);
        quote! {
            #[inline]
            fn encode(&self, #out: &mut #rt::Writer) -> #rt::Result<()> {
                #notes
                #write
            }
        }
    }

    /// A function body that writes `value` to `out`. That is a reference to the type at `path`.
    pub(crate) fn write(
        &self,
        value: &TokenStream,
        path: &TokenStream,
        types: Types,
    ) -> TokenStream {
        let out = local("out");
        let body = match self {
            Self::Struct(fields) => {
                let writes = fields.saved.iter().map(|field| {
                    let member = &field.member;
                    field.write(&field.name, &quote!(&#value.#member), types)
                });
                quote!(#(#writes)*)
            }
            Self::Enum(variants) if variants.is_empty() => return quote!(match *#value {}),
            Self::Enum(variants) => {
                let arms = variants.iter().enumerate().map(|(index, variant)| {
                    let (index, ident) = (Literal::usize_unsuffixed(index), &variant.ident);
                    let pattern = variant
                        .fields
                        .pattern(&quote!(#path::#ident), Field::binding);
                    if variant.fields.saved.is_empty() {
                        return quote!(#pattern => #out.variant(#index),);
                    }
                    let writes = variant.fields.saved.iter().map(|field| {
                        let binding = field.binding();
                        let label = format!("{}.{}", variant.name, field.name);
                        field.write(&label, &quote!(#binding), types)
                    });
                    quote!(#pattern => { #out.variant(#index); #(#writes)* })
                });
                quote!(match #value { #(#arms)* })
            }
        };
        quote! {
            #out.enter()?;
            #body
            #out.leave()
        }
    }

    /// An expression that reads the value from `input`, and may use `?`.
    pub(crate) fn read(&self, rt: &Ident, types: Types) -> TokenStream {
        let (input, other) = (local("input"), local("other"));
        match self {
            Self::Struct(fields) => {
                fields.construct(&quote!(Self), |field| field.read(rt, &field.name, types))
            }
            Self::Enum(variants) if variants.is_empty() => {
                quote!(#rt::Err(#rt::unknown_variant(#input.variant()?))?)
            }
            Self::Enum(variants) => {
                let arms = variants.iter().enumerate().map(|(index, variant)| {
                    let (index, ident) = (Literal::usize_unsuffixed(index), &variant.ident);
                    let value = variant.fields.construct(&quote!(Self::#ident), |field| {
                        field.read(rt, &format!("{}.{}", variant.name, field.name), types)
                    });
                    quote!(#index => #value,)
                });
                quote!(match #input.variant()? {
                    #(#arms)*
                    #other => return #rt::Err(#rt::unknown_variant(#other)),
                })
            }
        }
    }
}

impl Fields {
    /// Builds `path` from `value` for each saved field, evaluated in saved order.
    pub(crate) fn construct(
        &self,
        path: &TokenStream,
        value: impl Fn(&Field) -> TokenStream,
    ) -> TokenStream {
        let saved = self.saved.iter().map(|field| (&field.member, value(field)));
        let unsaved = self
            .unsaved
            .iter()
            .map(|(member, value)| (member, value.clone()));
        let parts: Vec<_> = saved.chain(unsaved).collect();
        self.assemble(path, &parts, &TokenStream::new())
    }

    /// Matches `path`, and binds each saved field.
    pub(crate) fn pattern(
        &self,
        path: &TokenStream,
        binding: impl Fn(&Field) -> Ident,
    ) -> TokenStream {
        let bind = |field: &Field| {
            let binding = binding(field);
            quote!(#binding)
        };
        let parts: Vec<_> = self
            .saved
            .iter()
            .map(|field| (&field.member, bind(field)))
            .collect();
        let rest = if self.unsaved.is_empty() {
            quote!()
        } else {
            quote!(..)
        };
        self.assemble(path, &parts, &rest)
    }

    fn assemble(
        &self,
        path: &TokenStream,
        parts: &[(&Member, TokenStream)],
        rest: &TokenStream,
    ) -> TokenStream {
        let is_in_place =
            |(position, (member, _)): (usize, &(&Member, _))| **member == Member::from(position);
        if parts.is_empty() && rest.is_empty() && !self.is_braced {
            path.clone()
        } else if !parts.is_empty() && parts.iter().enumerate().all(is_in_place) {
            let values = parts.iter().map(|(_, value)| value);
            quote!(#path(#(#values,)* #rest))
        } else {
            let parts = parts.iter().map(|(member, value)| match member {
                Member::Named(ident) if *ident == value.to_string() => value.clone(),
                member => quote!(#member: #value),
            });
            quote!(#path { #(#parts,)* #rest })
        }
    }
}

impl Field {
    pub(crate) fn binding(&self) -> Ident {
        match &self.member {
            // As a pattern, `None` would not bind.
            Member::Named(ident) if ident.to_string().starts_with(char::is_uppercase) => {
                format_ident!("field_{ident}", span = Span::mixed_site())
            }
            Member::Named(ident) => ident.clone(),
            Member::Unnamed(index) => {
                format_ident!("field_{}", index.index, span = Span::mixed_site())
            }
        }
    }

    /// A call of the reader's or the writer's `method`, or of its `_with` form for an adapter.
    pub(crate) fn method(&self, method: &str, types: Types) -> TokenStream {
        let span = blame(self.adapter.as_ref().unwrap_or(&self.ty));
        let ty = &self.ty;
        match (&self.adapter, types) {
            (Some(adapter), _) => {
                let method = format_ident!("{method}_with", span = span);
                quote!(#method::<#adapter, #ty>)
            }
            (None, Types::Stated) => {
                let method = Ident::new(method, span);
                quote!(#method::<#ty>)
            }
            (None, Types::Inferred) => Ident::new(method, span).into_token_stream(),
        }
    }

    fn write(&self, label: &str, value: &TokenStream, types: Types) -> TokenStream {
        let (out, field) = (local("out"), self.method("field", types));
        quote!(#out.#field(#label, #value)?;)
    }

    pub(crate) fn read(&self, rt: &Ident, label: &str, types: Types) -> TokenStream {
        let (input, field) = (local("input"), self.method("field", types));
        quote!(#rt::attempt!(#input.#field(#label)))
    }
}
