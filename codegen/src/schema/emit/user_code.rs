//! Runs an `expr`, with its variables in scope.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Purpose;
use super::step::{Hop, uses};
use crate::schema::model::{ChangeId, Expr, Type};

impl Hop<'_> {
    /// Runs a fixup on the variable `new`, with `old` bound to that place.
    pub fn fixup(&self, change: ChangeId, expr: &Expr, old: &TokenStream) -> TokenStream {
        let (label, ok, tokens) = (
            self.label(change),
            self.after.prelude("Ok"),
            self.code(expr),
        );
        let old = expr.mentions("old").then(|| quote!(let old = &#old;));
        let code = match self.locating_macro(expr, &quote!(())) {
            Some((definition, call)) => quote!(#definition #call;),
            None => quote!({ #tokens }),
        };
        quote! {
            cx.fixup(#label, || {
                #old
                let mut new = &mut new;
                #code
                #ok(())
            })?
        }
    }

    /// Evaluates a user's `expr` as a `ty`, with `old` and `field` bound to those places.
    pub fn run(
        &self,
        change: ChangeId,
        path: &str,
        expr: &Expr,
        ty: &Type,
        old: &TokenStream,
        field: Option<TokenStream>,
    ) -> TokenStream {
        let (label, ok, tokens) = (
            self.label(change),
            self.after.prelude("Ok"),
            self.code(expr),
        );
        let field = field.filter(|_| expr.mentions("field")).into_iter();
        let old = expr.mentions("old").then_some(old).into_iter();
        let (definition, value) = match self.locating_macro(expr, &self.ty(ty)) {
            Some(parts) => parts,
            None if expr.is_simple => (quote!(), quote!(#tokens)),
            None => (quote!(), quote!({ #tokens })),
        };
        let setup = quote!(#(let field = #field;)* #(let old = &#old;)* #definition);
        if setup.is_empty() {
            quote!(cx.run(#label, #path, || #ok(#value))?)
        } else {
            quote!(cx.run(#label, #path, || { #setup #ok(#value) })?)
        }
    }

    /// Evaluates an `expr` or an `if` that is about a whole value, where `old` is in scope.
    pub fn evaluate(&self, change: ChangeId, expr: &Expr, ty: &TokenStream) -> TokenStream {
        let (label, ok, tokens) = (
            self.label(change),
            self.after.prelude("Ok"),
            self.code(expr),
        );
        let (definition, value) = match self.locating_macro(expr, ty) {
            Some(parts) => parts,
            None if expr.is_simple => (quote!(), quote!(#tokens)),
            None => (quote!(), quote!({ #tokens })),
        };
        quote!(cx.fixup::<#ty>(#label, || { #definition #ok(#value) })?)
    }

    /// People read an `expr` as it was written, without the checks around its operators.
    fn code<'e>(&self, expr: &'e Expr) -> &'e TokenStream {
        match self.purpose {
            Purpose::Compiling(_) => &expr.guarded,
            Purpose::Reading => &expr.tokens,
        }
    }

    /// A span cannot point into TOML, but rustc names the macro that an error comes from. So this
    /// defines one that is named after the file and line of `expr`, and calls it.
    fn locating_macro(&self, expr: &Expr, ty: &TokenStream) -> Option<(TokenStream, TokenStream)> {
        let Purpose::Compiling(source) = self.purpose else {
            return None;
        };
        // Inside a macro of ours, a macro that the expr defines could not use `$`.
        let tokens = Some(self.code(expr)).filter(|tokens| !uses((*tokens).clone(), "$"))?;
        let file = source.path().rsplit(['/', '\\']).next().unwrap_or_default();
        let file = file.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format_ident!(
            "expr_in_{file}_line_{}",
            source.locate(expr.span.start).line
        );
        let value = self.after.temporary("value");
        let definition = quote! {
            macro_rules! #name { () => {{ let #value: #ty = { #tokens }; #value }}; }
        };
        Some((definition, quote!(#name!())))
    }
}
