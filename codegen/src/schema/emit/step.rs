//! The `Migrate` impls that lead from one version to the next.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::Purpose;
use super::crossing::parameter;
use super::names::{Names, number};
use super::record::Record;
use crate::schema::model::{ChangeId, Container, Expr, Fate, Graph, Step, StepBody, Type, TypeId};

/// Two neighbouring versions.
pub struct Hop<'a> {
    pub before: &'a Names<'a>,
    pub after: &'a Names<'a>,
    pub purpose: Purpose<'a>,
    /// The types that hold a map or set at some depth.
    keyed: BTreeSet<TypeId>,
}

impl<'a> Hop<'a> {
    pub fn new(before: &'a Names<'a>, after: &'a Names<'a>, purpose: Purpose<'a>) -> Self {
        let types = &after.version.types;
        let direct = types
            .iter()
            .filter(|(_, d)| d.body.field_types().any(has_own_keys));
        let keyed = Graph::holding(types)
            .reversed()
            .distances(direct.map(|(id, _)| id));
        Self {
            before,
            after,
            purpose,
            keyed: keyed.into_keys().collect(),
        }
    }

    pub fn migrate_impl(&self, id: TypeId, step: &Step) -> TokenStream {
        let (former, new) = (self.former(id), self.after.declared(id));
        let version = number(self.after.version.number);
        let mut fates = self.after.version.steps.values().flat_map(Step::fates);
        let is_holder = fates.any(|(_, fate)| matches!(fate, Fate::Discard(to) if *to == id));
        let name = is_holder
            .then(|| self.after.version.types.name(id))
            .into_iter();
        let (mut mutable, mut allow) = (None, None);
        let body = match &step.body {
            StepBody::Struct(fields) => {
                let record = Record::of_struct(self, id, fields, &step.fixups);
                mutable = record.takes().then(|| quote!(mut));
                let (statements, value) = record.build(None);
                let result = self.result(id, step, &value, &record.old());
                quote!(#statements #result)
            }
            StepBody::Enum { variants, removed } => {
                let keeps_none = variants.values().all(|variant| variant.former.is_none())
                    && step
                        .fates()
                        .all(|(_, fate)| matches!(fate, Fate::Discard(_)));
                allow = keeps_none.then(|| quote!(#[allow(unreachable_code)]));
                let arms = self.arms(id, variants, removed);
                let value = if step.fixups.iter().any(|(_, expr)| expr.mentions("old")) {
                    quote!(match old.clone() { #arms })
                } else {
                    quote!(match old { #arms })
                };
                self.result(id, step, &value, &quote!(old))
            }
        };
        let [old, cx] = ["old", "cx"].map(|name| parameter(name, &body));
        let flows = self.flows_item();
        quote! {
            impl rt::Migrate<#version> for #former {
                type New = #new;
                #(const NAME: &'static str = #name;)*
                #flows

                #allow
                fn migrate(#mutable #old: Self, #cx: &rt::Step<'_, #version>) -> rt::Result<#new> {
                    #body
                }
            }
        }
    }

    /// Returns `value`, once any fixups have run on it.
    fn result(
        &self,
        id: TypeId,
        step: &Step,
        value: &TokenStream,
        old: &TokenStream,
    ) -> TokenStream {
        let ok = self.after.prelude("Ok");
        if step.fixups.is_empty() {
            return quote!(#ok(#value));
        }
        let fixups = step.fixups.iter().map(|(change, expr)| {
            let fixup = self.fixup(*change, expr, old);
            let check = self.check_keys(*change, "", &Type::Declared(id), &quote!(new));
            quote!(#fixup; #check)
        });
        quote!(let mut new = #value; #(#fixups)* #ok(new))
    }

    /// Lets types that stay as they are stand in what a step migrates.
    pub fn identity_impls(&self) -> Option<TokenStream> {
        let steps = &self.after.version.steps;
        let cx = Expr::reach(self.after.version.exprs(), "cx");
        let ids: BTreeSet<_> = if cx.whole || cx.methods.contains("migrate") {
            self.before.version.types.iter().map(|(id, _)| id).collect()
        } else {
            let inputs = steps
                .values()
                .flat_map(Step::pipelines)
                .filter_map(|(.., p)| p.input());
            let inputs = inputs.map(|(_, ty)| ty).chain(self.crossing_inputs());
            let migrated = inputs.filter(|ty| self.holds_changed(ty));
            migrated.flat_map(Type::declared).collect()
        };
        let unchanged = ids.into_iter().filter(|id| !steps.contains_key(id));
        let types: Vec<_> = unchanged.map(|id| self.ty(&Type::Declared(id))).collect();
        let version = number(self.after.version.number);
        (!types.is_empty()).then(|| quote!(rt::unchanged!(#version: #(#types),*);))
    }

    /// Refuses keys that the change made equal, if `ty` has any keys.
    pub fn check_keys(
        &self,
        change: ChangeId,
        path: &str,
        ty: &Type,
        value: &impl ToTokens,
    ) -> Option<TokenStream> {
        let label = self.label(change);
        let keyed = has_own_keys(ty) || ty.declared().any(|id| self.keyed.contains(&id));
        keyed.then(|| quote!(cx.check_keys(#label, #path, &#value)?;))
    }

    pub fn holds_changed(&self, ty: &Type) -> bool {
        ty.declared()
            .any(|id| self.after.version.steps.contains_key(&id))
    }

    /// A type partway through the step, when it may still hold removed ones.
    pub fn ty(&self, ty: &Type) -> TokenStream {
        self.after.ty_with(ty, &|id| {
            if self.after.version.types.contains(id) {
                self.after.declared(id).into_token_stream()
            } else {
                self.former(id)
            }
        })
    }

    pub fn former(&self, id: TypeId) -> TokenStream {
        let name = self.before.declared(id);
        quote!(prev::#name)
    }

    pub fn label(&self, change: ChangeId) -> &str {
        &self.after.version.changes[change.0].label
    }
}

fn has_own_keys(ty: &Type) -> bool {
    ty.walk()
        .any(|ty| matches!(ty, Type::Container(Container::Map | Container::Set, _)))
}

/// Whether `tokens` have that identifier or punctuation mark.
pub fn uses(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => uses(group.stream(), word),
        TokenTree::Ident(ident) => ident == word,
        TokenTree::Punct(punct) => word.starts_with(punct.as_char()),
        TokenTree::Literal(_) => false,
    })
}
