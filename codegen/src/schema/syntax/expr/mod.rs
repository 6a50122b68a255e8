//! The Rust code in an `expr`, and which variables it can reach.

mod arithmetic;
mod unguarded;

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use syn::parse::Parser;

use super::Text;
use crate::schema::error::{Problem, Span};
use unguarded::Unguarded;

/// syn recurses without a limit, so code that could nest deeper than this is not given to it.
const MAX_COMPLEXITY: usize = 400;

/// What a bracket adds to the complexity of its contents, beside 1 for any other token.
const BRACKET: usize = 8;

/// The inside of a Rust block.
#[derive(Clone, Debug)]
pub struct Expr {
    pub(in crate::schema) tokens: TokenStream,
    /// The same code, with operators that fail the step when they overflow.
    pub(in crate::schema) guarded: TokenStream,
    /// What can still give a wrong number.
    pub unguarded: Vec<Unguarded>,
    /// Whether it is one expression, which needs no braces around it.
    pub(in crate::schema) is_simple: bool,
    /// Where it is written.
    pub span: Span,
}

/// How much of a variable some code can see. This errs towards more.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// It is used other than by naming a field or a method.
    pub whole: bool,
    pub fields: BTreeSet<String>,
    pub methods: BTreeSet<String>,
}

impl Reach {
    pub fn is_used(&self) -> bool {
        self.whole || !self.fields.is_empty() || !self.methods.is_empty()
    }
}

impl Expr {
    pub(in crate::schema) fn parse(text: &Text) -> Result<Self, Problem> {
        let invalid = |cause: &str| {
            text.problem(format!(
                "`expr` is not valid Rust: {cause}; write the inside of a block"
            ))
        };
        let tokens: TokenStream = (text.value.parse())
            .map_err(|_| invalid("a bracket or quote is unmatched, or a character is stray"))?;
        if too_complex(tokens.clone(), 0) {
            return Err(text.problem(
                "`expr` has too long or deep a statement; split it, or call a function of the game",
            ));
        }
        let tokens = with_raw_gen(tokens);
        let statements = syn::Block::parse_within.parse2(tokens.clone());
        let statements = statements.map_err(|error| invalid(&error.to_string()))?;
        if statements.is_empty() {
            return Err(text.problem("`expr` is empty; write the Rust code that old saves need"));
        }
        let is_simple = matches!(statements[..], [syn::Stmt::Expr(_, None)]);
        let (guarded, unguarded) = arithmetic::guard(statements);
        Ok(Self {
            tokens,
            guarded,
            unguarded,
            is_simple,
            span: text.span.clone(),
        })
    }

    pub(in crate::schema) fn mentions(&self, variable: &str) -> bool {
        Self::reach([self], variable).is_used()
    }

    pub(in crate::schema) fn reach<'a>(
        exprs: impl IntoIterator<Item = &'a Self>,
        variable: &str,
    ) -> Reach {
        let mut reach = Reach::default();
        for expr in exprs {
            scan(expr.tokens.clone(), variable, &mut reach);
        }
        reach
    }
}

fn too_complex(tokens: TokenStream, outer: usize) -> bool {
    let mut complexity = outer;
    // Between generic arguments or closure parameters, a comma does not end what is open.
    let mut comma_ends = true;
    let mut previous = ' ';
    for token in tokens {
        let punct = match &token {
            TokenTree::Punct(punct) => punct.as_char(),
            _ => ' ',
        };
        complexity += if punct == '<' { BRACKET } else { 1 };
        comma_ends &= !matches!(punct, '<' | '|');
        if punct == ';' || (previous, punct) == ('=', '>') || (punct == ',' && comma_ends) {
            (complexity, comma_ends) = (outer, true);
        }
        previous = punct;
        if complexity > MAX_COMPLEXITY
            || matches!(token, TokenTree::Group(g) if too_complex(g.stream(), complexity + BRACKET))
        {
            return true;
        }
    }
    false
}

fn scan(tokens: TokenStream, variable: &str, reach: &mut Reach) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => scan(group.stream(), variable, reach),
            TokenTree::Literal(literal) => reach.whole |= is_formatted(literal, variable),
            TokenTree::Ident(_) if word(token) == variable && !ends_in_dot(&tokens[..at]) => {
                note_use(&tokens[at + 1..], reach);
            }
            _ => {}
        }
    }
}

fn note_use(after: &[TokenTree], reach: &mut Reach) {
    let [
        dot,
        member @ (TokenTree::Ident(_) | TokenTree::Literal(_)),
        rest @ ..,
    ] = after
    else {
        reach.whole = true;
        return;
    };
    let called = match rest {
        [TokenTree::Group(group), ..] => group.delimiter() == Delimiter::Parenthesis,
        [TokenTree::Punct(p), ..] => p.as_char() == ':' && p.spacing() == Spacing::Joint,
        _ => false,
    };
    match (is_dot(dot), called) {
        (false, _) => reach.whole = true,
        (true, true) => reach.methods.extend([word(member)]),
        (true, false) => reach.fields.extend([word(member)]),
    }
}

/// An `expr` compiles as edition 2024, which reserves `gen`, while the game may have it as a name.
fn with_raw_gen(tokens: TokenStream) -> TokenStream {
    let rewrite = |token| match token {
        TokenTree::Ident(name) if name == "gen" => Ident::new_raw("gen", name.span()).into(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_raw_gen(group.stream())).into()
        }
        other => other,
    };
    tokens.into_iter().map(rewrite).collect()
}

/// A name without `r#`, or the first position in `0.1`, which is lexed as one float.
fn word(token: &TokenTree) -> String {
    let text = token.to_string();
    let name = text.trim_start_matches("r#");
    name.split_once('.')
        .map_or(name, |(first, _)| first)
        .to_owned()
}

/// Whether the next name is a member of something else. After `..` it is not.
fn ends_in_dot(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [.., before, last] if is_dot(last) && !is_dot(before))
}

fn is_dot(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == '.')
}

/// Whether a format string could capture `variable`, as in `{old:?}` or `{:field$}`.
fn is_formatted(literal: &proc_macro2::Literal, variable: &str) -> bool {
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else {
        return false;
    };
    let text = text.value().replace(char::is_whitespace, "");
    text.contains(&format!("{{{variable}")) || text.contains(&format!("{variable}$"))
}
