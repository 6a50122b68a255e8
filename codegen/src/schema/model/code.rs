//! What the tools ask of an `expr`.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::Expr;

impl Expr {
    /// The code in one spelling, without its comments.
    pub fn spelling(&self) -> String {
        spell_tokens(self.tokens.clone())
    }

    /// The fields of `variable` that the code names, or `None` if it can see all of them.
    pub fn fields_of(&self, variable: &str) -> Option<BTreeSet<String>> {
        let reach = Self::reach([self], variable);
        (!reach.whole && reach.methods.is_empty()).then_some(reach.fields)
    }
}

/// `to_string` will not do, since it spaces tokens differently inside the compiler.
fn spell_tokens(tokens: TokenStream) -> String {
    let spell = |token| match token {
        TokenTree::Group(group) => {
            let inside = spell_tokens(group.stream());
            match group.delimiter() {
                Delimiter::Parenthesis => format!("( {inside} )"),
                Delimiter::Brace => format!("{{ {inside} }}"),
                Delimiter::Bracket => format!("[ {inside} ]"),
                Delimiter::None => inside,
            }
        }
        other => other.to_string(),
    };
    tokens.into_iter().map(spell).collect::<Vec<_>>().join(" ")
}
