//! The constants through which the runtime finds versions and steps.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::{Names, ident, number};
use super::{Purpose, defines, module_name};
use crate::schema::model::{Branch, Graph, Schema, Type, TypeId, Types, Version};

pub struct History<'a> {
    schema: &'a Schema,
    versions: &'a [Names<'a>],
    latest: &'a Names<'a>,
    /// The constant that lists each type's structs.
    chains: BTreeMap<TypeId, Ident>,
    /// The latest version's types, as `SCHEMA` lists them.
    recorded: Vec<TypeId>,
}

impl<'a> History<'a> {
    pub fn new(schema: &'a Schema, versions: &'a [Names<'a>]) -> Self {
        let mut chains = BTreeMap::new();
        let mut taken = BTreeSet::from(["BRANCH", "HISTORY", "SCHEMA"].map(String::from));
        for types in versions.iter().rev().map(|names| &names.version.types) {
            for (id, _) in types.iter() {
                chains.entry(id).or_insert_with(|| {
                    let mut name = constant_case(&types.identifier(id));
                    while !taken.insert(name.clone()) {
                        name.push('_');
                    }
                    format_ident!("{name}")
                });
            }
        }
        let latest = &versions[versions.len() - 1];
        Self {
            schema,
            versions,
            latest,
            chains,
            recorded: latest.version.types.by_name().into_values().collect(),
        }
    }

    /// Ties the struct that `version` defines for a type to its chain, from inside its module.
    pub fn binding(&self, id: TypeId, version: &Version) -> TokenStream {
        let (chain, version) = (&self.chains[&id], number(version.number));
        quote!(rt::Binding::new(&super::HISTORY, super::#chain, #version))
    }

    /// The type's place in `SCHEMA.types`, if `version`'s struct for it is the latest.
    pub fn index(&self, id: TypeId, version: &Version) -> Option<usize> {
        let mut later = self
            .schema
            .versions
            .iter()
            .filter(|v| v.number > version.number);
        let index = self.recorded.iter().position(|recorded| *recorded == id);
        index.filter(|_| !later.any(|later| later.steps.contains_key(&id)))
    }

    pub fn constants(&self) -> TokenStream {
        let (name, draft) = (&self.schema.name, self.latest.version.draft);
        let versions = self.schema.versions.iter().map(|it| self.version_entry(it));
        let lives = self.chains.iter().map(|(id, name)| {
            let having = self
                .versions
                .iter()
                .filter(|it| it.version.types.contains(*id));
            let until = number(having.map(|it| it.version.number).max().unwrap_or_default());
            quote!(rt::Life { chain: #name, until: #until })
        });
        let branches = self.schema.branches.iter().map(branch_entry);
        let chains = self.chains.iter().map(|(id, name)| {
            let links = self.links(*id);
            quote!(const #name: &[rt::Link] = &[#(#links),*];)
        });
        let types = &self.latest.version.types;
        let graph = Graph::holding(types);
        let optional = optional_members(self.schema);
        let formerly = self.schema.formerly.iter().map(|(name, last)| {
            let last = number(*last);
            quote!((#name, #last))
        });
        let recorded = self.recorded.iter().map(|id| {
            let (name, depth) = (self.latest.declared(*id), number(depth(types, &graph, *id)));
            let optional = (optional.get(id)).map(|all| quote!(.with_optional(&[#(#all),*])));
            quote!(rt::Recorded::new::<latest::#name>(#depth) #optional)
        });
        quote! {
            const HISTORY: rt::History = rt::History {
                name: #name,
                formerly: &[#(#formerly),*],
                draft: #draft,
                versions: &[#(#versions),*],
                branches: &[#(#branches),*],
                lives: &[#(#lives),*],
            };
            #(#chains)*
            #[doc(hidden)]
            pub const SCHEMA: rt::Schema = rt::Schema {
                history: &HISTORY,
                types: &[#(#recorded),*],
            };
        }
    }

    /// Keeps a draft out of a release build, whose saves would outlive it.
    pub fn draft_guard(&self, purpose: Purpose) -> Option<TokenStream> {
        let version = Some(self.latest.version).filter(|version| version.draft)?;
        let place = match purpose {
            Purpose::Compiling(source) => {
                let place = source.locate(version.span.start);
                format!("{}:{}:{}: ", source.path(), place.line, place.column)
            }
            Purpose::Reading => String::new(),
        };
        let message = format!(
            "{place}version {} is a draft, and this is a release build; run `cargo savegame \
             release`, or set SAVEGAME_DRAFT=1 for a build that players will not get",
            version.number
        );
        Some(quote! {
            #[cfg(not(debug_assertions))]
            const _: () = match ::core::option_env!("SAVEGAME_DRAFT") {
                rt::prelude::Some(setting) if ::core::matches!(setting.as_bytes(), b"1") => {}
                _ => ::core::panic!("{}", #message),
            };
        })
    }

    /// A branch has no code for the versions up to its fork.
    fn version_entry(&self, version: &Version) -> TokenStream {
        let has_code = version.number > self.versions[0].version.number;
        let module = module_name(version);
        let crossings = match has_code && !version.crossings.is_empty() {
            true => quote!(#module::__CROSSINGS),
            false => quote!(&[]),
        };
        version_entry(version, &crossings)
    }

    fn links(&self, id: TypeId) -> Vec<TokenStream> {
        let mut links = Vec::new();
        let mut before: Option<&Names> = None;
        let mut last = None;
        for names in self.versions {
            let version = names.version;
            if version.types.contains(id) && defines(version, before.map(|b| b.version), id) {
                let (module, name) = (module_name(version), names.declared(id));
                let number = number(version.number);
                links.push(match last.replace(quote!(#module::#name)) {
                    None => quote!(rt::Link::first::<#module::#name>(#number)),
                    Some(former) => quote!(rt::Link::step::<#former, #number>()),
                });
            }
            before = Some(names);
        }
        links
    }
}

fn version_entry(version: &Version, crossings: &TokenStream) -> TokenStream {
    let number = number(version.number);
    let mark = optional(version.mark().map(Literal::u32_unsuffixed));
    let id = optional(version.id.map(|id| Literal::u32_unsuffixed(id.0)));
    let maturity = match (&version.seal, version.draft) {
        (Some(_), _) => quote!(Released),
        (None, false) => quote!(Recorded),
        (None, true) => quote!(Draft),
    };
    let changes = version.changes.iter().map(|change| &change.label);
    let serde_fields = &version.serde_fields;
    let computed = computed_fields(version);
    quote! {
        rt::Version {
            number: #number,
            id: #id,
            maturity: rt::Maturity::#maturity,
            mark: #mark,
            changes: &[#(#changes),*],
            serde_fields: #serde_fields,
            computed: &[#(#computed),*],
            crossings: #crossings,
        }
    }
}

/// The fields that `version` adds with an `expr`.
fn computed_fields(version: &Version) -> BTreeSet<String> {
    let mut fields = BTreeSet::new();
    for (id, step) in &version.steps {
        for (variant, name, pipeline) in step.pipelines() {
            let has_code = pipeline.stages.iter().any(|it| it.action.expr().is_some());
            if pipeline.former.is_none() && has_code {
                fields.insert(format!("{}.{name}", version.types.path(*id, variant)));
            }
        }
    }
    fields
}

/// By their types. One with an obstacle is left out, so a build that lacks it does not compile, and
/// the command line can still read the schema to repair it.
fn optional_members(schema: &Schema) -> BTreeMap<TypeId, Vec<TokenStream>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for path in schema.optional.keys() {
        let Ok(optional) = schema.as_optional(path) else {
            continue;
        };
        let former = optional.former.iter().map(|(version, path)| {
            let version = number(*version);
            quote!((#version, #path))
        });
        let entry = quote!(rt::Optional { path: #path, former: &[#(#former),*] });
        members.entry(optional.owner).or_default().push(entry);
    }
    members
}

fn branch_entry(branch: &Branch) -> TokenStream {
    let (module, fork, tip) = (ident(&branch.name), number(branch.fork), number(branch.tip));
    let [from, into] = [branch.from, branch.into].map(|index| optional(index.map(number)));
    quote! {
        rt::Merged {
            branch: #module::BRANCH,
            schema: &#module::SCHEMA,
            from: #from,
            into: #into,
            fork: #fork,
            tip: #tip,
        }
    }
}

fn optional(value: Option<Literal>) -> TokenStream {
    match value {
        Some(value) => quote!(rt::prelude::Some(#value)),
        None => quote!(rt::prelude::None),
    }
}

/// How deep a comparison must go to see every type that `id` holds, with all of its arguments.
fn depth(types: &Types, holding: &Graph, id: TypeId) -> usize {
    let distances = holding.distances([id]);
    let nesting = distances
        .keys()
        .map(|id| argument_nesting(types, *id))
        .max();
    distances.values().max().unwrap_or(&0) + nesting.unwrap_or(0)
}

fn argument_nesting(types: &Types, id: TypeId) -> usize {
    let args = types[id].type_args().flat_map(Type::declared);
    let deepest = args.map(|arg| argument_nesting(types, arg)).max();
    deepest.unwrap_or(0) + usize::from(!types[id].args.is_empty())
}

/// `SlotOfItem` as `SLOT_OF_ITEM`.
fn constant_case(name: &str) -> String {
    let mut constant = String::new();
    let mut in_word = false;
    for letter in name.chars() {
        if in_word && letter.is_uppercase() {
            constant.push('_');
        }
        in_word = letter.is_lowercase() || letter.is_numeric();
        constant.push(letter.to_ascii_uppercase());
    }
    constant
}
