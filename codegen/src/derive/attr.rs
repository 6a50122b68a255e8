//! Parses `#[save(..)]`.

use super::Errors;
use proc_macro2::{Span, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, Token, Type};

/// What an attribute is on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Type,
    Variant,
    Field,
}

const KEYS: &[(&str, &[Place])] = &[
    ("after_load", &[Place::Type]),
    ("crate", &[Place::Type]),
    ("default", &[Place::Type, Place::Field]),
    ("derive", &[Place::Type]),
    ("in_place", &[Place::Type]),
    ("name", &[Place::Type, Place::Variant, Place::Field]),
    ("opt_in", &[Place::Type]),
    ("remote", &[Place::Type]),
    ("sample", &[Place::Type]),
    ("save_struct", &[Place::Type]),
    ("schema", &[Place::Type]),
    ("serde", &[Place::Field]),
    ("skip", &[Place::Field]),
    ("slot_value", &[Place::Type]),
    ("transparent", &[Place::Type]),
    ("validate", &[Place::Type]),
    ("with", &[Place::Field]),
];

/// The attributes of one type, variant or field. A flag is the span of its key.
#[derive(Default)]
pub(super) struct Attrs {
    /// Whether there is any `save` attribute at all.
    pub(super) is_marked: bool,
    /// `#[save]` without arguments.
    pub(super) bare: Option<Span>,
    pub(super) after_load: Option<Path>,
    pub(super) krate: Option<Path>,
    pub(super) default: Option<DefaultValue>,
    pub(super) derives: Vec<Path>,
    pub(super) in_place: Option<Span>,
    pub(super) name: Option<LitStr>,
    pub(super) opt_in: Option<Span>,
    pub(super) remote: Option<Path>,
    pub(super) sample: Option<Path>,
    pub(super) save_struct: Option<Ident>,
    pub(super) schema: Option<Path>,
    pub(super) serde: Option<Span>,
    pub(super) skip: Option<Span>,
    pub(super) slot_value: Option<Span>,
    pub(super) transparent: Option<Span>,
    pub(super) validate: Option<Path>,
    pub(super) with: Option<Type>,
}

pub(super) struct DefaultValue {
    pub(super) span: Span,
    /// Without it, `Default::default()`.
    pub(super) expr: Option<Expr>,
}

impl Attrs {
    pub(super) fn parse(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let mut attrs = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("save")) {
            attrs.is_marked = true;
            let span = attribute.path().span();
            match (&attribute.meta, place) {
                (Meta::Path(_), Place::Field) => attrs.bare = Some(span),
                (Meta::List(_), _) => {
                    let parsed = attribute.parse_nested_meta(|meta| {
                        if let Err(error) = attrs.parse_key(&meta, place) {
                            errors.0.push(error);
                            skip_to_comma(&meta)?;
                        }
                        Ok(())
                    });
                    errors.0.extend(parsed.err());
                }
                _ => errors.add(
                    span,
                    format!("write `#[save(..)]` with {}", keys_for(place)),
                ),
            }
        }
        attrs
    }

    fn parse_key(&mut self, meta: &ParseNestedMeta<'_>, place: Place) -> syn::Result<()> {
        let key = meta
            .path
            .get_ident()
            .map(ToString::to_string)
            .unwrap_or_default();
        match KEYS.iter().find(|(known, _)| *known == key) {
            Some((_, places)) if places.contains(&place) => {}
            Some((_, places)) => {
                let (here, there) = (place.noun(), places[0].noun());
                return Err(meta.error(format!(
                    "`{key}` does not apply to a {here}; put it on a {there}"
                )));
            }
            None => return Err(meta.error(unknown_key(&key, place))),
        }
        match key.as_str() {
            "after_load" => once(
                &mut self.after_load,
                meta,
                value(meta, "after_load = Self::rebuild"),
            ),
            "crate" => once(
                &mut self.krate,
                meta,
                value(meta, "crate = engine::savegame"),
            ),
            "default" => once(&mut self.default, meta, default_value(meta)),
            "derive" => meta.parse_nested_meta(|derive| {
                self.derives.push(derive.path);
                Ok(())
            }),
            "in_place" => once(&mut self.in_place, meta, flag(meta)),
            "name" => once(&mut self.name, meta, value(meta, "name = \"score\"")),
            "opt_in" => once(&mut self.opt_in, meta, flag(meta)),
            "remote" => once(&mut self.remote, meta, value(meta, "remote = engine::Rect")),
            "sample" => once(&mut self.sample, meta, value(meta, "sample = Self::new")),
            "save_struct" => once(
                &mut self.save_struct,
                meta,
                value(meta, "save_struct = GameData"),
            ),
            "schema" => once(&mut self.schema, meta, value(meta, "schema = save")),
            "serde" => once(&mut self.serde, meta, flag(meta)),
            "skip" => once(&mut self.skip, meta, flag(meta)),
            "slot_value" => once(&mut self.slot_value, meta, flag(meta)),
            "transparent" => once(&mut self.transparent, meta, flag(meta)),
            "validate" => once(&mut self.validate, meta, value(meta, "validate = check")),
            _ => once(&mut self.with, meta, value(meta, "with = Vec<Serde>")),
        }
    }
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Variant => "variant",
            Self::Field => "field",
        }
    }

    fn keys(self) -> impl Iterator<Item = &'static str> {
        let allowed = KEYS
            .iter()
            .filter(move |(_, places)| places.contains(&self));
        allowed.map(|(key, _)| *key)
    }
}

fn keys_for(place: Place) -> String {
    match Vec::from_iter(place.keys())[..] {
        [only] => format!("`{only}`"),
        ref keys => format!("one of `{}`", keys.join("`, `")),
    }
}

fn unknown_key(key: &str, place: Place) -> String {
    let near = |known: &&str| crate::typo::edits(key, known) <= known.len() / 3;
    let fix = match place.keys().find(near) {
        _ if key == "rename" => "write `name = \"..\"`".to_owned(),
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("a {} takes {}", place.noun(), keys_for(place)),
    };
    format!("unknown attribute `{key}`; {fix}")
}

fn once<T>(
    slot: &mut Option<T>,
    meta: &ParseNestedMeta<'_>,
    value: syn::Result<T>,
) -> syn::Result<()> {
    match slot.replace(value?) {
        Some(_) => Err(syn::Error::new(
            meta.path.span(),
            "this is given twice; remove one",
        )),
        None => Ok(()),
    }
}

fn flag(meta: &ParseNestedMeta<'_>) -> syn::Result<Span> {
    if meta.input.is_empty() || meta.input.peek(Token![,]) {
        return Ok(meta.path.span());
    }
    Err(meta
        .input
        .error("this attribute takes no value; write its name alone"))
}

fn value<T: Parse>(meta: &ParseNestedMeta<'_>, example: &str) -> syn::Result<T> {
    let parsed = meta.value().and_then(|input| input.parse());
    parsed.map_err(|_| {
        syn::Error::new(
            meta.path.span(),
            format!("write this as in `#[save({example})]`"),
        )
    })
}

fn default_value(meta: &ParseNestedMeta<'_>) -> syn::Result<DefaultValue> {
    let has_expr = flag(meta).is_err();
    let expr = has_expr.then(|| value(meta, "default = 1")).transpose()?;
    let span = meta.path.span();
    Ok(DefaultValue { span, expr })
}

fn skip_to_comma(meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
    while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
        meta.input.parse::<TokenTree>()?;
    }
    Ok(())
}
