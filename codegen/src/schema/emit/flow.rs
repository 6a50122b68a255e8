//! What a version's steps read, so that a settings file can lack a key.

use proc_macro2::TokenStream;
use quote::quote;

use super::Purpose;
use super::step::Hop;
use crate::schema::model::{Expr, FieldName, Fields, Pipeline, Step, StepBody, TypeId};

impl Hop<'_> {
    /// A constant of the version's module. People are not shown it, since it repeats the steps.
    pub fn flows_constant(&self) -> Option<TokenStream> {
        let steps = self.after.version.steps.iter();
        let changed = steps.filter(|(id, step)| !self.is_identity(**id, step));
        let flows = changed.map(|(id, step)| self.flow(*id, step));
        matches!(self.purpose, Purpose::Compiling(_))
            .then(|| quote!(#[allow(dead_code)] const __FLOWS: &[rt::Flow] = &[#(#flows),*];))
    }

    /// The item by which a `Migrate` impl names that constant.
    pub fn flows_item(&self) -> Option<TokenStream> {
        matches!(self.purpose, Purpose::Compiling(_)).then(|| {
            quote!(
                const FLOWS: &'static [rt::Flow] = __FLOWS;
            )
        })
    }

    fn flow(&self, id: TypeId, step: &Step) -> TokenStream {
        let [old, new] = [self.before, self.after].map(|it| it.version.types[id].body.record(None));
        let (mut fields, mut fixups) = (Vec::new(), Vec::new());
        if let StepBody::Struct(pipelines) = &step.body {
            fields.extend(pipelines.iter().map(|(name, pipeline)| {
                let name = name.to_string();
                let former = match pipeline.input().map(|(name, _)| name.to_string()) {
                    Some(former) => quote!(rt::Some(#former)),
                    None => quote!(rt::Option::None),
                };
                let exprs = || pipeline.stages.iter().filter_map(|it| it.action.expr());
                let (is_computed, reads) = (exprs().next().is_some(), reached(exprs(), "old", old));
                quote!(rt::FieldFlow { name: #name, former: #former, is_computed: #is_computed, reads: #reads })
            }));
            fixups.extend(step.fixups.iter().map(|(_, expr)| {
                let (reads, touches) = (reached([expr], "old", old), reached([expr], "new", new));
                quote!(rt::FixupFlow { reads: #reads, touches: #touches })
            }));
        }
        let name = self.before.version.types.name(id);
        quote!(rt::Flow { former_type: #name, fields: &[#(#fields),*], fixups: &[#(#fixups),*] })
    }

    /// Whether every field and variant stays what and where it was.
    fn is_identity(&self, id: TypeId, step: &Step) -> bool {
        let keeps_variants = match &step.body {
            StepBody::Struct(_) => true,
            StepBody::Enum { variants, removed } => {
                let is_renamed =
                    |name: &String| variants[name].former.as_ref().is_some_and(|it| it != name);
                removed.is_empty() && !variants.keys().any(is_renamed)
            }
        };
        let is_kept = |name: &FieldName, pipeline: &Pipeline| {
            pipeline.stages.is_empty() && pipeline.former.as_ref().is_some_and(|it| it.0 == *name)
        };
        let former_fields = self.before.version.types[id].body.field_types().count();
        keeps_variants
            && step.fixups.is_empty()
            && step.pipelines().count() == former_fields
            && step
                .pipelines()
                .all(|(_, name, pipeline)| is_kept(name, pipeline))
    }
}

/// The names of those `fields` that the code can reach through `variable`.
fn reached<'a>(
    exprs: impl IntoIterator<Item = &'a Expr>,
    variable: &str,
    fields: Option<&Fields>,
) -> TokenStream {
    let reach = Expr::reach(exprs, variable);
    let reaches_all = reach.whole || !reach.methods.is_empty();
    let names = fields.into_iter().flatten().map(|it| it.0.to_string());
    let names = names.filter(|name| reaches_all || reach.fields.contains(name));
    quote!(&[#(#names),*])
}
