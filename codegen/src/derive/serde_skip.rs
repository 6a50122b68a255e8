//! Warns of a field that serde skips and that is saved all the same.

use super::ast::Item;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::Meta;

const KEYS: [&str; 3] = ["skip", "skip_serializing", "skip_deserializing"];

/// The key in `#[serde(..)]` that makes serde skip `field`.
pub(super) fn find(field: &syn::Field) -> Option<Ident> {
    let lists = field.attrs.iter().filter_map(|it| match &it.meta {
        Meta::List(list) if list.path.is_ident("serde") => Some(list.tokens.clone()),
        _ => None,
    });
    lists.flatten().find_map(|token| match token {
        TokenTree::Ident(key) if KEYS.iter().any(|known| key == known) => Some(key),
        _ => None,
    })
}

/// A stable macro can warn only by using something deprecated. The lint levels are set here so that
/// a crate with `deny(warnings)` still compiles.
pub(super) fn warnings(item: &Item<'_>) -> TokenStream {
    let unmarked = item.saved_fields().filter(|field| !field.attrs.is_marked);
    let warnings = unmarked.filter_map(|field| {
        let key = find(field.original)?;
        let note = format!(
            "`{}` is saved, because `#[serde({key})]` applies only to serde; add `#[save(skip)]` \
             to leave it out, or `#[save]` to keep it",
            field.name.text
        );
        let used = Ident::new("SkippedOnlyBySerde", key.span());
        Some(quote! {
            #[warn(warnings, deprecated)]
            const _: () = {
                #[deprecated(note = #note)]
                struct SkippedOnlyBySerde {}
                let _ = #used {};
            };
        })
    });
    warnings.collect()
}
