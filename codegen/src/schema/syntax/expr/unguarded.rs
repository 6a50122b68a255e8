//! Code in an `expr` that can give a wrong number, and that no macro can check.

use std::fmt;

use quote::ToTokens;
use syn::{BinOp, Expr};

/// Something for `cargo savegame check` to point out.
#[derive(Clone, Debug, PartialEq)]
pub enum Unguarded {
    /// A call of `sum` or `product`.
    Fold(String),
    /// A call of `pow`.
    Power,
    /// An `as` to this integer type.
    Cast(String),
    /// An operator in a closure whose parameters have no types.
    UntypedClosure,
    /// An operator in the arguments of this macro.
    Macro(String),
    /// An operator in an `impl`, a module, a `const fn` or a macro that the `expr` defines.
    Item,
}

impl Unguarded {
    pub(super) fn in_expr(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::MethodCall(call) => {
                let ty = call.turbofish.to_token_stream().to_string();
                let is_float = ty.contains("f32") || ty.contains("f64");
                Self::of_call(&call.method).filter(|_| !is_float)
            }
            Expr::Path(it) if it.path.segments.len() > 1 => {
                let is_integer = is_integer(&it.path.segments.first()?.ident.to_string());
                Self::of_call(&it.path.segments.last()?.ident).filter(|_| is_integer)
            }
            Expr::Cast(cast) => {
                let ty = cast.ty.to_token_stream().to_string();
                (is_integer(&ty) && !is_bounded(&cast.expr)).then_some(Self::Cast(ty))
            }
            _ => None,
        }
    }

    fn of_call(name: &syn::Ident) -> Option<Self> {
        match &*name.to_string() {
            name @ ("sum" | "product") => Some(Self::Fold(name.to_owned())),
            "pow" => Some(Self::Power),
            _ => None,
        }
    }

    /// What to write instead.
    pub fn fix(&self) -> String {
        match self {
            Self::Fold(name) if name == "sum" => "write `fold(0, |sum, item| sum + item)`".into(),
            Self::Fold(_) => "write `fold(1, |product, item| product * item)`".into(),
            Self::Power => "write `checked_pow(..).ok_or(\"too large\")?`".into(),
            Self::Cast(ty) => format!(
                "write `{ty}::from(..)` or `{ty}::try_from(..)?`, or `round` or `clamp` the value \
                 first"
            ),
            Self::UntypedClosure => "give each parameter a type".into(),
            Self::Macro(_) => "compute the value in a `let` first".into(),
            Self::Item => "use a plain `fn`, or `checked_add` and its like".into(),
        }
    }
}

impl fmt::Display for Unguarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fold(name) => write!(f, "`{name}` wraps around in a release build"),
            Self::Power => f.write_str("`pow` wraps around in a release build"),
            Self::Cast(ty) => write!(f, "`as {ty}` changes a value that does not fit"),
            Self::UntypedClosure => f.write_str("overflow is not checked in this closure"),
            Self::Macro(name) => write!(f, "overflow is not checked inside `{name}!`"),
            Self::Item => f.write_str("overflow is not checked in an item that the `expr` defines"),
        }
    }
}

fn is_integer(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u']);
    width.is_some_and(|it| ["8", "16", "32", "64", "128", "size"].contains(&it))
}

/// Whether the author has shown what a cast is to do with a value that is too large.
fn is_bounded(expr: &Expr) -> bool {
    const BOUNDING: [&str; 6] = ["ceil", "clamp", "floor", "min", "round", "trunc"];
    match expr {
        Expr::Lit(_) => true,
        Expr::Paren(inner) => is_bounded(&inner.expr),
        Expr::Binary(binary) => matches!(binary.op, BinOp::BitAnd(_) | BinOp::Rem(_)),
        Expr::MethodCall(call) => BOUNDING.iter().any(|name| call.method == name),
        _ => false,
    }
}
