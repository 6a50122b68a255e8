//! The `schema!` macro: its arguments, and the module around the generated code.

use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Token, Visibility, parse_quote};

use super::Source;
use super::emit::{self, Purpose};
use super::model::Schema;
use crate::probe::Probe;

/// The arguments of `schema!`.
pub struct Invocation {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    /// The schema file, from the crate's Cargo.toml.
    pub path: LitStr,
    runtime: syn::Path,
}

impl Parse for Invocation {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Self::parse_parts(input).map_err(|error| {
            let usage = "write `schema!(pub mod save = \"schemas/game.toml\")`";
            syn::Error::new(error.span(), format!("{error}; {usage}"))
        })
    }
}

impl Invocation {
    fn parse_parts(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![mod]>()?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let path = input.parse()?;
        let mut runtime = parse_quote!(::savegame);
        if input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            input.parse::<Token![crate]>()?;
            input.parse::<Token![=]>()?;
            runtime = input.call(syn::Path::parse_mod_style)?;
            input.parse::<Option<Token![,]>>()?;
        }
        if !input.is_empty() {
            return Err(input.error("unexpected token"));
        }
        Ok(Self {
            attributes,
            visibility,
            name,
            path,
            runtime,
        })
    }

    fn expand(&self) -> TokenStream {
        let path = self.path.value();
        let file = crate_folder().join(&path);
        let probe = Probe::current().map(|probe| probe.schema(&self.name, &file));
        let compiled = Source::read(&path, &file).and_then(|mut source| {
            if probe.is_some() {
                source = Probe::defuse(&source);
            }
            let mut schema = Schema::compile(&source)?;
            let tracking = read_serde_files(&mut schema, &file);
            let items = emit::items(&schema, Purpose::Compiling(&source));
            Ok(quote!(#items #tracking))
        });
        let items = compiled.unwrap_or_else(|error| match probe {
            // The command reports the mistakes itself, or writes the missing file.
            Some(_) => self.stub(Vec::new()),
            None => self.stub(error.messages()),
        });
        let file_name = file.to_string_lossy();
        let tracking = tracking(&file);
        let runtime = self.runtime_from_inside();
        let Self {
            attributes,
            visibility,
            name,
            ..
        } = self;
        let doc = format!(" The versions of `{path}`.");
        let documented = attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("doc"));
        let doc = (!documented).then(|| quote!(#[doc = #doc]));
        quote! {
            #probe
            #doc
            #(#attributes)*
            #visibility mod #name {
                use #runtime::__private as rt;
                #items
                #tracking
                #[doc(hidden)]
                pub const __FILE: &::core::primitive::str = #file_name;
            }
        }
    }

    /// The errors, and enough of a module that roots add none of their own.
    fn stub(&self, messages: Vec<String>) -> TokenStream {
        let errors = messages.into_iter();
        let errors =
            errors.map(|text| syn::Error::new(self.path.span(), text).into_compile_error());
        quote! {
            #(#errors)*
            #[doc(hidden)]
            pub const SCHEMA: rt::Schema = rt::Schema::BROKEN;
        }
    }

    /// The user wrote the path from outside the module.
    fn runtime_from_inside(&self) -> TokenStream {
        let path = &self.runtime;
        let rest = path.segments.iter().skip(1);
        match path.segments.first() {
            Some(first) if first.ident == "self" => quote!(super #(::#rest)*),
            Some(first) if first.ident == "super" => quote!(super::#path),
            _ => quote!(#path),
        }
    }
}

/// Expands `schema!`.
pub fn expand(input: TokenStream) -> TokenStream {
    match syn::parse2::<Invocation>(input) {
        Ok(invocation) => invocation.expand(),
        Err(error) => error.into_compile_error(),
    }
}

fn crate_folder() -> PathBuf {
    let folder = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    folder
        .or_else(|| env::current_dir().ok())
        .unwrap_or_default()
}

/// Gives each version the lines of its serde file that the runtime reads, and tracks those files.
fn read_serde_files(schema: &mut Schema, file: &Path) -> TokenStream {
    let paths = Vec::from_iter(schema.versions.iter().map(|it| schema.serde_file(file, it)));
    for (version, path) in schema.versions.iter_mut().zip(&paths) {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let lines = text.split_inclusive('\n');
        version.serde_fields = lines.filter(|line| line.contains(" = ")).collect();
    }
    let branches = schema.branches.iter_mut();
    let branches = branches.map(|it| read_serde_files(&mut it.line, file));
    let own = paths.iter().filter_map(|path| tracking(path));
    own.chain(branches).collect()
}

/// Cargo runs a macro again after an edit only for files that the crate includes.
fn tracking(file: &Path) -> Option<TokenStream> {
    let file = file.to_str().filter(|_| file.is_file())?;
    Some(quote!(
        const _: &[u8] = ::core::include_bytes!(#file);
    ))
}
