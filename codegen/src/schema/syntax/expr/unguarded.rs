//! Code in an `expr` that can give a wrong number or refuse a right one, and that no macro can judge.

use std::fmt;

use quote::ToTokens;
use syn::Expr;

/// Something for `cargo savegame check` to point out.
#[derive(Clone, Debug, PartialEq)]
pub enum Unguarded {
    /// A call of `sum` or `product`.
    Fold(String),
    /// A call of `pow`.
    Power,
    /// This function of `std::ops`, in place of its operator.
    OperatorCall(String),
    /// An operator in a closure whose parameters have no types.
    UntypedClosure,
    /// An operator in the arguments of this macro.
    Macro(String),
    /// An operator in an `impl`, a module, a `const fn` or a macro that the `expr` defines.
    Item,
    /// An `as` straight after `>>`, which takes bits out in plain Rust and is checked here.
    ShiftedCast,
}

impl Unguarded {
    /// `names_ops` says whether the traits of `std::ops` can be in scope.
    pub(super) fn in_expr(expr: &Expr, names_ops: bool) -> Option<Self> {
        let found = match expr {
            Expr::MethodCall(call) if !names_float(&call.turbofish) => Self::of_call(&call.method),
            Expr::Cast(cast) if is_right_shift(&cast.expr) => Some(Self::ShiftedCast),
            Expr::Path(it) if !names_float(it) => {
                let mut names = it.path.segments.iter().rev().map(|it| &it.ident);
                let (function, owner) = (names.next()?, names.next().map(ToString::to_string));
                // The trait of `add_assign` is `AddAssign`.
                let own_trait = function.to_string().replace('_', "");
                let is_of_std = owner.map_or(it.qself.is_some(), |it| {
                    is_number(&it)
                        || it == "Iterator"
                        || it != own_trait && it.to_lowercase() == own_trait
                });
                return Self::of_call(function).filter(|_| is_of_std);
            }
            _ => None,
        };
        found.filter(|it| names_ops || !matches!(it, Self::OperatorCall(_)))
    }

    fn of_call(name: &syn::Ident) -> Option<Self> {
        let name = name.to_string();
        match name.trim_end_matches("_assign") {
            "sum" | "product" => Some(Self::Fold(name)),
            "pow" => Some(Self::Power),
            "add" | "sub" | "mul" | "neg" | "shl" | "shr" => Some(Self::OperatorCall(name)),
            _ => None,
        }
    }

    /// What to write instead.
    pub fn fix(&self) -> String {
        match self {
            Self::Fold(name) if name == "sum" => "write `fold(0, |sum, item| sum + item)`".into(),
            Self::Fold(_) => "write `fold(1, |product, item| product * item)`".into(),
            Self::Power => "write `checked_pow(..).ok_or(\"too large\")?`".into(),
            Self::OperatorCall(_) => "write the operator, as in `|a, b| a + b`".into(),
            Self::UntypedClosure => "give each parameter a type".into(),
            Self::Macro(_) => "compute the value in a `let` first".into(),
            Self::Item => "use a plain `fn`, or `checked_add` and its like".into(),
            Self::ShiftedCast => "to take bits out, mask them: `((rgb >> 8) & 0xff) as u8`".into(),
        }
    }
}

impl fmt::Display for Unguarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fold(name) | Self::OperatorCall(name) => {
                write!(f, "`{name}` wraps around in a release build")
            }
            Self::Power => f.write_str("`pow` wraps around in a release build"),
            Self::UntypedClosure => f.write_str("overflow is not checked in this closure"),
            Self::Macro(name) => write!(f, "overflow is not checked inside `{name}!`"),
            Self::Item => f.write_str("overflow is not checked in an item that the `expr` defines"),
            Self::ShiftedCast => f.write_str("this `as` fails the load if higher bits are set"),
        }
    }
}

fn is_right_shift(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(it) => is_right_shift(&it.expr),
        Expr::Binary(it) => matches!(it.op, syn::BinOp::Shr(_)),
        _ => false,
    }
}

pub(super) fn is_number(name: &str) -> bool {
    let width = name.strip_prefix(['f', 'i', 'u']);
    width.is_some_and(|it| ["8", "16", "32", "64", "128", "size"].contains(&it))
}

fn names_float(code: &impl ToTokens) -> bool {
    let code = code.to_token_stream().to_string();
    code.contains("f32") || code.contains("f64")
}
