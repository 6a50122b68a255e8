//! What is pointed out in an `expr`, because no macro can check it.

use savegame_codegen::schema::{Source, model::Schema};

fn warnings(expr: &str) -> Vec<String> {
    let text = format!(
        "name = 'a'\n[[version]]\nnumber = 1\n[version.struct.A]\nb = 'u8'\n\
         [[version]]\nnumber = 2\nchanges = [{{ change = 'A.b', expr = '{expr}' }}]"
    );
    let schema = Schema::compile(&Source::new("a.toml", &text)).unwrap();
    let exprs = schema.versions[1].steps.values().flat_map(|it| it.exprs());
    let unguarded = exprs.flat_map(|expr| &expr.unguarded);
    unguarded.map(ToString::to_string).collect()
}

#[test]
fn what_can_wrap_unseen_is_pointed_out() {
    for (expr, start) in [
        ("field.iter().sum()", "`sum` wraps"),
        ("field.iter().product::<u8>()", "`product` wraps"),
        ("(field >> 8) as u8", "this `as` fails the load"),
        ("field.pow(2)", "`pow` wraps"),
        ("u8::pow(field, 2)", "`pow` wraps"),
        ("Iterator::sum(field.iter())", "`sum` wraps"),
        (
            "std::iter::Product::product(field.iter())",
            "`product` wraps",
        ),
        ("std::ops::Mul::mul(field, 100)", "`mul` wraps"),
        ("field.reduce(core::ops::Add::add)", "`add` wraps"),
        ("<u8 as SubAssign>::sub_assign(a, 1)", "`sub_assign` wraps"),
        ("<_>::add(field, 1)", "`add` wraps"),
        ("use std::ops::Mul; field.mul(2)", "`mul` wraps"),
        ("dbg!(field as u8)", "overflow is not checked inside `dbg!`"),
        ("dbg!(field << 1)", "overflow is not checked inside `dbg!`"),
        (
            "crate::twice!(field + 1)",
            "overflow is not checked inside `twice!`",
        ),
        (
            "let f = |a| a * 2; f(crate::A)",
            "overflow is not checked in this closure",
        ),
        (
            "const fn f(a: u8) -> u8 { a * 2 } f(field)",
            "overflow is not checked in an item",
        ),
    ] {
        let warnings = warnings(expr);
        assert!(
            matches!(&warnings[..], [only] if only.starts_with(start)),
            "{expr}: {warnings:?}"
        );
    }
}

#[test]
fn what_is_checked_is_not() {
    for expr in [
        "field * 100",
        "((field >> 8) & 0xff) as u8",
        "field as f32 / 2.0",
        "field as u64",
        "vec![(field * 2) as u8]",
        "let f = |a| a as u8; f(crate::A)",
        "crate::Bag::add(crate::sum(field)).add(1)",
        "Iterator::sum::<f32>(field.iter())",
        "field.iter().sum::<f32>()",
        "let f = |a| a * 2; f(u8::MAX)",
        "let f = |a: u8| a * 2; f(crate::A)",
        "matches!(field, -1 | 2).into()",
    ] {
        assert_eq!(warnings(expr), [""; 0], "{expr}");
    }
}
