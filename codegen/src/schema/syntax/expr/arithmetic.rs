//! Makes an `expr`'s operators and casts fail the step when they overflow, and lists what it cannot guard.
//!
//! Each operator stays in the code, so its types are inferred as before. The runtime's `Operands`
//! sees the values first.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprCast, Item, Lit, Stmt, Token, Type, UnOp};

use super::unguarded::{Unguarded, is_number};
use crate::codec::local;

/// The statements with their operators guarded, and what may still overflow unseen.
pub(super) fn guard(mut statements: Vec<Stmt>) -> (TokenStream, Vec<Unguarded>) {
    let mut guard = Guard {
        scope: Scope::Step,
        may_overload: may_overload(quote!(#(#statements)*)),
        names_ops: quote!(#(#statements)*).to_string().contains("ops ::"),
        unguarded: Vec::new(),
    };
    for statement in &mut statements {
        guard.visit_stmt_mut(statement);
    }
    (quote!(#(#statements)*), guard.unguarded)
}

struct Guard {
    scope: Scope,
    may_overload: bool,
    /// Whether a method such as `add` can be that of `std::ops`.
    names_ops: bool,
    unguarded: Vec<Unguarded>,
}

/// Where an operator stands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    /// `?` returns from the step.
    Step,
    /// In a closure or a function of the `expr`'s own.
    Nested,
    /// In a closure whose parameters get their types later. The check would take them for the
    /// standard library's, so it is left out where they could be the game's.
    Untyped,
}

impl Guard {
    fn within(&mut self, scope: Scope, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        if scope > outer {
            self.scope = scope;
        }
        visit(self);
        self.scope = outer;
    }

    fn note(&mut self, unguarded: Unguarded) {
        if !self.unguarded.contains(&unguarded) {
            self.unguarded.push(unguarded);
        }
    }

    /// A closure that is passed to a function gets its parameters' types from there.
    fn visit_arguments(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
        for argument in arguments {
            match argument {
                Expr::Closure(closure) => {
                    self.within(Scope::Nested, |it| it.visit_expr_mut(&mut closure.body));
                }
                other => self.visit_expr_mut(other),
            }
        }
    }

    fn exit(&self) -> Option<TokenStream> {
        (self.scope == Scope::Step).then(|| quote!(rt::no_overflow()?;))
    }

    fn guarded_cast(&self, ExprCast { expr, ty, .. }: &ExprCast) -> Option<TokenStream> {
        // A literal takes its type from the cast, which it would not do through a variable.
        if ends_in_literal(expr) || !may_be_number(ty) {
            return None;
        }
        let (value, cast, exit) = (local("value"), local("cast"), self.exit());
        let start = match is_number(&ty.to_token_stream().to_string()) {
            true => quote!(rt::Cast::of(&#value)),
            false => quote!(rt::Operands::of(&#value, &#value).cast(&#value)),
        };
        Some(quote!(match (#expr) {
            #value => {
                let #cast = #start;
                let #value = #value as #ty;
                #cast.gave(&#value);
                #exit
                #value
            }
        }))
    }

    fn guarded(&self, expr: &Expr) -> Option<TokenStream> {
        let (left, right) = (local("left"), local("right"));
        let exit = self.exit();
        let check = |left: TokenStream, operator: Ident| {
            quote! {
                let #right = rt::Operands::of(#left, &#right)
                    .check(#left, rt::Operator::#operator, #right);
                #exit
            }
        };
        let binary = match expr {
            Expr::Binary(binary) => binary,
            Expr::Cast(cast) => return self.guarded_cast(cast),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let (operand, check) = (&unary.expr, check(quote!(&0_i8), format_ident!("Neg")));
                return Some(quote!(match (#operand) { #right => { #check -#right } }));
            }
            _ => return None,
        };
        let (a, op, b) = (&binary.left, &binary.op, &binary.right);
        if is_float_or_text(a) || is_float_or_text(b) {
            return None;
        }
        let (operator, assigns) = operator(op)?;
        if !assigns {
            let check = check(quote!(&#left), operator);
            return Some(quote!(match (#a, #b) { (#left, #right) => { #check #left #op #right } }));
        }
        let check = check(quote!(&*#left), operator);
        let assign = quote!({ #check *#left #op #right; });
        // For integers Rust evaluates the right side first, and it may read the left. A variable
        // is moved last, because the left side may read that.
        Some(match &**b {
            Expr::Path(_) if quote!(#a).to_string() != quote!(#b).to_string() => {
                quote!(match (&mut #a, #b) { (#left, #right) => #assign })
            }
            _ => quote!(match (#b) { #right => match &mut #a { #left => #assign } }),
        })
    }
}

impl VisitMut for Guard {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // rustc refuses an overflow among literals, and a reference to the result may be `'static`.
        if is_literal(expr) {
            return;
        }
        if let Some(unguarded) = Unguarded::in_expr(expr, self.names_ops) {
            self.note(unguarded);
        }
        match expr {
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                self.visit_arguments(&mut call.args);
            }
            Expr::MethodCall(call) => {
                self.visit_expr_mut(&mut call.receiver);
                self.visit_arguments(&mut call.args);
            }
            Expr::Closure(closure) => {
                let is_typed = (closure.inputs.iter()).all(|it| matches!(it, syn::Pat::Type(_)));
                let scope = match is_typed || !self.may_overload {
                    true => Scope::Nested,
                    false => Scope::Untyped,
                };
                self.within(scope, |it| it.visit_expr_mut(&mut closure.body));
            }
            Expr::Async(block) => {
                self.within(Scope::Nested, |it| it.visit_block_mut(&mut block.block));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        match self.guarded(expr) {
            Some(_) if self.scope == Scope::Untyped && !matches!(expr, Expr::Cast(_)) => {
                self.note(Unguarded::UntypedClosure)
            }
            Some(guarded) => *expr = Expr::Verbatim(quote!((#guarded))),
            None => {}
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Fn(function) if function.sig.constness.is_none() => {
                self.within(Scope::Nested, |it| it.visit_block_mut(&mut function.block));
            }
            Item::Fn(_) | Item::Impl(_) | Item::Mod(_) | Item::Trait(_) | Item::Macro(_)
                if has_operator(item.to_token_stream()) =>
            {
                self.note(Unguarded::Item);
            }
            _ => {}
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = call.path.segments.last().map(|it| it.ident.to_string());
        let name = name.unwrap_or_default();
        let takes_values = ["format", "format_args", "vec", "write", "writeln"].contains(&&*name);
        match values.parse2(call.tokens.clone()) {
            Ok(values) if takes_values => {
                call.tokens = TokenStream::new();
                for (mut value, separator) in values {
                    self.visit_expr_mut(&mut value);
                    call.tokens.extend(quote!(#value #separator));
                }
            }
            _ if has_operator(call.tokens.clone()) => self.note(Unguarded::Macro(name)),
            _ => {}
        }
    }

    // What these hold is evaluated by the compiler, which checks it.
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

/// A macro's arguments, each with the `,` or `;` after it.
fn values(input: ParseStream) -> syn::Result<Vec<(Expr, Option<TokenTree>)>> {
    let mut values = Vec::new();
    while !input.is_empty() {
        values.push((input.parse()?, input.parse()?));
    }
    Ok(values)
}

/// The name of the runtime's `Operator`, and whether it assigns.
fn operator(op: &BinOp) -> Option<(Ident, bool)> {
    let sign = op.to_token_stream().to_string();
    let name = match sign.trim_end_matches('=') {
        "+" => "Add",
        "-" => "Sub",
        "*" => "Mul",
        "/" => "Div",
        "%" => "Rem",
        "<<" => "Shl",
        ">>" => "Shr",
        _ => return None,
    };
    Some((Ident::new(name, Span::call_site()), sign.ends_with('=')))
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Paren(inner) => is_literal(&inner.expr),
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.right) && is_literal(&binary.left),
        _ => false,
    }
}

fn ends_in_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(inner) => ends_in_literal(&inner.expr),
        Expr::Block(it) => {
            matches!(it.block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_literal(last))
        }
        _ => is_literal(expr),
    }
}

fn may_be_number(ty: &Type) -> bool {
    match ty {
        Type::Paren(inner) => may_be_number(&inner.elem),
        Type::Path(it) => (it.path.segments.last()).is_some_and(|it| it.arguments.is_none()),
        _ => matches!(ty, Type::Infer(_) | Type::Macro(_)),
    }
}

fn is_float_or_text(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(it) if matches!(it.lit, Lit::Float(_) | Lit::Str(_)))
}

/// Whether tokens that are not parsed have a cast, or an operator between two values.
fn has_operator(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_punct = |at: usize, any: &str| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if any.contains(it.as_char()));
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) if has_operator(group.stream()) => true,
        TokenTree::Punct(_) => false,
        TokenTree::Ident(word) if word == "as" => true,
        _ if is_punct(at + 1, "<") && is_punct(at + 2, "<") => true,
        _ => is_punct(at + 1, "+-*/%") && !is_punct(at + 2, ">") && at + 2 < tokens.len(),
    })
}

/// Whether the code can get at a type with operators of its own. That takes an `impl`, or a path
/// into a crate or a module.
fn may_overload(tokens: TokenStream) -> bool {
    const BUILT_IN: &str =
        "prev char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    let mut previous = [String::new(), String::new()];
    tokens.into_iter().any(|token| {
        let text = match token {
            TokenTree::Group(group) if may_overload(group.stream()) => return true,
            TokenTree::Group(_) => String::new(),
            TokenTree::Punct(colon) if colon.spacing() == proc_macro2::Spacing::Joint => {
                let [before, name] = &previous;
                let is_module = name.starts_with(char::is_lowercase) && before != ".";
                if colon.as_char() == ':' && is_module && !BUILT_IN.split(' ').any(|it| it == name)
                {
                    return true;
                }
                colon.to_string()
            }
            other => other.to_string(),
        };
        previous = [mem::take(&mut previous[1]), text];
        previous[1] == "impl"
    })
}
