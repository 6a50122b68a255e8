//! Turns a checked schema into Rust. Nothing here can fail.

mod convert;
mod crossing;
mod definition;
mod flow;
mod history;
mod names;
mod record;
mod step;
mod user_code;
mod value;
mod variants;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Source;
use super::model::{Branch, Schema, TypeId, Version};
use history::History;
use names::{Names, ident};
use step::Hop;

/// Who the code is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// rustc, whose errors must lead back to this source.
    Compiling(&'a Source),
    /// People and snapshots, for which nothing may depend on the file's layout.
    #[cfg_attr(not(feature = "format"), expect(dead_code))]
    Reading,
}

/// The contents of the schema's module, in which `rt` is the runtime's hidden module.
pub fn items(schema: &Schema, purpose: Purpose) -> TokenStream {
    let main = line(schema, None, purpose);
    let branches = schema.branches.iter().map(|branch| {
        let (name, items) = (
            ident(&branch.name),
            line(&branch.line, Some(branch), purpose),
        );
        let doc = format!(" The versions of the branch `{}`.", branch.name);
        quote! {
            #[doc = #doc]
            pub mod #name {
                use super::rt;
                #items
            }
        }
    });
    quote!(#main #(#branches)*)
}

/// A branch defines its types anew from its fork on, since a type has only one step to each number.
fn line(schema: &Schema, branch: Option<&Branch>, purpose: Purpose) -> TokenStream {
    let fork = branch.map_or(0, |it| it.fork);
    let versions = schema.versions.iter().filter(|it| it.number >= fork);
    let versions: Vec<_> = versions.map(Names::new).collect();
    let history = History::new(schema, &versions);
    let befores = [None].into_iter().chain(versions.iter().map(Some));
    let modules = befores.zip(&versions).map(|(before, names)| {
        let hop = before.map(|before| Hop::new(before, names, purpose));
        version_module(names, hop.as_ref(), &history)
    });
    let latest = schema.versions.last().map(module_name);
    let (constants, guard) = (history.constants(), history.draft_guard(purpose));
    let (name, doc) = match branch {
        Some(branch) => (
            &*branch.name,
            " Lend this to say that a save is from this branch.",
        ),
        None => ("", " Lend this to say that a save is from the main line."),
    };
    let is_one_of_several = branch.is_some() || !schema.branches.is_empty();
    let token = is_one_of_several.then(|| {
        quote! {
            #[doc = #doc]
            #[allow(dead_code)]
            pub const BRANCH: rt::Branch = rt::Branch::named(#name);
        }
    });
    quote! {
        #(#modules)*
        pub use self::#latest as latest;
        #constants
        #token
        #guard
    }
}

fn version_module(names: &Names, hop: Option<&Hop>, history: &History) -> TokenStream {
    let version = names.version;
    let before = hop.map(|hop| hop.before.version);
    let types = version.types.by_name().into_values();
    let (own, kept): (Vec<_>, Vec<_>) = types.partition(|id| defines(version, before, *id));
    let own = own.into_iter().map(|id| {
        let definition = definition::declared(names, id, history);
        let step = hop
            .zip(version.steps.get(&id))
            .map(|(hop, step)| hop.migrate_impl(id, step));
        quote!(#definition #step)
    });
    let kept: Vec<_> = kept.into_iter().map(|id| names.declared(id)).collect();
    let kept = (!kept.is_empty()).then(|| quote!(pub use prev::{#(#kept),*};));
    let identities = hop.and_then(Hop::identity_impls);
    let crossings = hop.and_then(Hop::crossings);
    let flows = hop.and_then(Hop::flows_constant);
    let (name, prev) = (module_name(version), before.map(module_name).into_iter());
    let doc = match version.note.as_ref().and_then(|note| note.lines().next()) {
        Some(note) => format!(
            " Version {}: {}",
            version.number,
            note.replace(char::is_control, " ")
        ),
        None => format!(" Version {}.", version.number),
    };
    quote! {
        #[doc = #doc]
        #[allow(missing_docs, clippy::derive_partial_eq_without_eq)]
        pub mod #name {
            use super::rt::{self, prelude::*};
            #(use super::#prev as prev;)*
            #kept
            #(#own)*
            #identities
            #crossings
            #flows
        }
    }
}

/// Whether `version` has its own struct for a type, and not that of the version `before` it.
fn defines(version: &Version, before: Option<&Version>, id: TypeId) -> bool {
    version.steps.contains_key(&id) || !before.is_some_and(|before| before.types.contains(id))
}

fn module_name(version: &Version) -> Ident {
    format_ident!("v{}", version.number)
}
