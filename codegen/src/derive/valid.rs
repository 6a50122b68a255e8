//! The rules that attributes and names must follow, one function each.

use super::ast::{Body, Field, Fields, Item, Name};
use super::{Errors, serde_skip};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{GenericParam, Ident};

pub(super) fn check(item: &Item<'_>, errors: &mut Errors) {
    check_is_identifier(&item.name, errors);
    check_root(item, errors);
    check_transparent(item, errors);
    check_remote(item, errors);
    if let Body::Enum(variants) = &item.body {
        check_enum(item, errors);
        let names: Vec<_> = variants.iter().map(|variant| &variant.name).collect();
        names
            .iter()
            .for_each(|name| check_is_identifier(name, errors));
        check_distinct(&names, errors);
    }
    for fields in item.field_lists() {
        check_field_names(fields, errors);
        for field in fields.saved.iter().chain(&fields.unsaved) {
            check_field(item, field, errors);
        }
    }
}

/// A schema makes Rust types and fields of the names.
fn check_is_identifier(name: &Name, errors: &mut Errors) {
    let parsed = Ident::parse_any.parse_str(&name.text);
    let is_reserved = ["_", "crate", "self", "Self", "super"].contains(&name.text.as_str());
    if is_reserved || !parsed.is_ok_and(|ident| ident.unraw() == name.text) {
        let message = format!(
            "{:?} cannot be a saved name; use a Rust identifier",
            name.text
        );
        errors.add(name.span, message);
    }
}

fn check_distinct(sorted: &[&Name], errors: &mut Errors) {
    for [first, second] in sorted.array_windows() {
        if first.text == second.text {
            let message = format!(
                "the saved name `{}` is taken; choose another `name`",
                second.text
            );
            errors.add(second.span, message);
        }
    }
}

fn check_field_names(fields: &Fields<'_>, errors: &mut Errors) {
    let names: Vec<_> = fields.saved.iter().map(|field| &field.name).collect();
    if names.iter().all(|name| name.position().is_none()) {
        names
            .iter()
            .for_each(|name| check_is_identifier(name, errors));
        check_distinct(&names, errors);
    } else if let Some((_, name)) = (0..)
        .zip(&names)
        .find(|(n, name)| name.position() != Some(*n))
    {
        let message = "saved fields are all named, or numbered from 0; give each a `name`, or none";
        errors.add(name.span, message);
    }
}

fn check_field(item: &Item<'_>, field: &Field<'_>, errors: &mut Errors) {
    let attrs = &field.attrs;
    if let (Some(span), None) = (attrs.bare, item.attrs.opt_in)
        && serde_skip::find(field.original).is_none()
    {
        let message = "every field is saved, so `#[save]` does nothing; remove it, or add \
                       `#[save(opt_in)]` to the type";
        errors.add(span, message);
    }
    if let (Some(span), Some(_)) = (attrs.serde, &attrs.with) {
        errors.add(
            span,
            "`serde` is short for `with = Serde`; keep one of the two",
        );
    }
    let saves = attrs.bare.is_some()
        || attrs.serde.is_some()
        || attrs.with.is_some()
        || attrs.name.is_some();
    if let (Some(span), true) = (attrs.skip, saves) {
        let message = "a `skip` field is not saved, so only `default` applies to it; remove `skip` \
                       or the other attribute";
        errors.add(span, message);
    }
}

fn check_enum(item: &Item<'_>, errors: &mut Errors) {
    if let Some(span) = item.attrs.in_place {
        errors.add(
            span,
            "a restore rebuilds an enum, so it cannot be `in_place`; remove this",
        );
    }
    if let Some(default) = &item.attrs.default {
        errors.add(
            default.span,
            "an enum has no `default` for its fields; put it on each field",
        );
    }
}

fn check_root(item: &Item<'_>, errors: &mut Errors) {
    let mut params = item.input.generics.params.iter();
    let is_generic = params.any(|param| !matches!(param, GenericParam::Lifetime(_)));
    if let (Some(schema), true) = (&item.attrs.schema, is_generic) {
        let message = "a generic type cannot be compared with a schema; put `schema` on a struct \
                       that holds one instance of it";
        errors.add(schema.span(), message);
    }
}

fn check_remote(item: &Item<'_>, errors: &mut Errors) {
    if item.attrs.remote.is_none() {
        return;
    }
    if let Some(span) = item.attrs.in_place {
        let message =
            "an adapter builds its value, so a `remote` type cannot be `in_place`; remove this";
        errors.add(span, message);
    }
    if let Some(schema) = &item.attrs.schema {
        let message =
            "another crate's type cannot be a root; put `schema` on a struct that holds it";
        errors.add(schema.span(), message);
    }
}

fn check_transparent(item: &Item<'_>, errors: &mut Errors) {
    let Some(span) = item.attrs.transparent else {
        return;
    };
    let field = match &item.body {
        Body::Struct(Fields { saved, .. }) if saved.len() == 1 => &saved[0],
        _ => {
            let message = "`transparent` needs a struct with one saved field; `skip` the others, or remove this";
            return errors.add(span, message);
        }
    };
    let attrs = &item.attrs;
    let unused = [
        ("name", attrs.name.as_ref().map(Spanned::span)),
        ("schema", attrs.schema.as_ref().map(Spanned::span)),
        ("save_struct", attrs.save_struct.as_ref().map(Spanned::span)),
        ("derive", attrs.derives.first().map(Spanned::span)),
        ("name", field.attrs.name.as_ref().map(Spanned::span)),
        (
            "default",
            field.attrs.default.as_ref().map(|default| default.span),
        ),
    ];
    for (key, span) in unused {
        if let Some(span) = span {
            let message = format!(
                "a `transparent` type is saved as its field's type, so `{key}` does nothing here; \
                 remove it or `transparent`"
            );
            errors.add(span, message);
        }
    }
}
