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
        ("field.pow(2)", "`pow` wraps"),
        ("u8::pow(field, 2)", "`pow` wraps"),
        ("vec![(field * 2) as u8]", "`as u8` changes"),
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
fn what_is_checked_or_bounded_is_not() {
    for expr in [
        "field * 100",
        "field as f32 / 2.0",
        "field.round() as u8",
        "(field & 0xff) as u8",
        "field.iter().sum::<f32>()",
        "let f = |a| a * 2; f(u8::MAX)",
        "let f = |a: u8| a * 2; f(crate::A)",
        "matches!(field, -1 | 2).into()",
    ] {
        assert_eq!(warnings(expr), [""; 0], "{expr}");
    }
}
