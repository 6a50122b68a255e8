//! The fields and variants of a type in the source, and when each is saved.

use super::attributes::Attributes;
use super::condition::Condition;
use quote::ToTokens;
use syn::Fields;
use syn::visit::{self, Visit};

pub struct Member {
    /// Within its type: `field`, `Variant` or `Variant.field`.
    pub path: String,
    pub is_field: bool,
    /// When it is saved, given that what has it is.
    pub own: Condition,
    /// That of its variant.
    pub outer: Condition,
    pub is_serde: bool,
    /// Every name in its type.
    pub holds: Vec<String>,
    /// Its type, and its keys for serde.
    pub written: String,
}

/// Lists a type's members as one of the two derives saves them.
pub struct Saver<'a> {
    pub package: &'a str,
    pub attribute: &'static str,
    pub opt_in: Condition,
}

impl Saver<'_> {
    pub fn variant(&self, variant: &syn::Variant) -> Vec<Member> {
        let attributes = Attributes::read(&variant.attrs, self.package);
        let (path, own) = (attributes.saved_name(&variant.ident), attributes.exists());
        let mut members = self.fields(&variant.fields, &format!("{path}."), &own);
        members.push(Member {
            path,
            is_field: false,
            own,
            outer: Condition::All(Vec::new()),
            is_serde: false,
            holds: Vec::new(),
            written: attributes.serde_keys(),
        });
        members
    }

    pub fn fields(&self, fields: &Fields, prefix: &str, outer: &Condition) -> Vec<Member> {
        let member = |(position, field): (usize, &syn::Field)| {
            let attributes = Attributes::read(&field.attrs, self.package);
            let name = field.ident.as_ref().map(|it| attributes.saved_name(it));
            let is_chosen = vec![
                self.opt_in.clone().negated(),
                attributes.has(self.attribute),
            ];
            let own = Condition::All(vec![
                attributes.exists(),
                attributes.has_key(self.attribute, "skip").negated(),
                Condition::Any(is_chosen),
            ]);
            let adapted = ["serde", "with"].map(|key| attributes.has_key("save", key));
            let ty = field.ty.to_token_stream().to_string().replace(' ', "");
            (own.constant() != Some(false)).then(|| Member {
                path: format!("{prefix}{}", name.unwrap_or_else(|| position.to_string())),
                is_field: true,
                own,
                outer: outer.clone(),
                is_serde: adapted.iter().any(|it| it.constant() != Some(false)),
                holds: names_in(&field.ty),
                written: format!("{ty} {}", attributes.serde_keys())
                    .trim_end()
                    .to_owned(),
            })
        };
        fields.iter().enumerate().filter_map(member).collect()
    }
}

pub fn names_in(ty: &syn::Type) -> Vec<String> {
    let mut names = Names::default();
    names.visit_type(ty);
    names.0
}

#[derive(Default)]
struct Names(Vec<String>);

impl Visit<'_> for Names {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0
            .extend(path.segments.last().map(|it| it.ident.to_string()));
        visit::visit_path(self, path);
    }
}
