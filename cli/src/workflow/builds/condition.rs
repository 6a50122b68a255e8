//! What a `cfg` asks of a build.

use super::features::{Feature, Features};
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Meta, MetaList, Token};

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Feature(Feature),
    DebugAssertions,
    /// A platform, or whatever else no feature chooses.
    Other,
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Condition {
    pub const NEVER: Self = Self::Any(Vec::new());

    /// Reads a predicate in the code of `package`.
    pub fn parse(meta: &Meta, package: &str) -> Self {
        let inner = |list| {
            arguments(list)
                .iter()
                .map(|it| Self::parse(it, package))
                .collect()
        };
        match meta {
            Meta::List(list) if list.path.is_ident("all") => Self::All(inner(list)),
            Meta::List(list) if list.path.is_ident("any") => Self::Any(inner(list)),
            Meta::List(list) if list.path.is_ident("not") => Self::All(inner(list)).negated(),
            Meta::Path(path) if path.is_ident("test") => Self::NEVER,
            Meta::Path(path) if path.is_ident("debug_assertions") => Self::DebugAssertions,
            _ => text_of(meta, "feature").map_or(Self::Other, |name| {
                Self::Feature(Feature::new(package, &name))
            }),
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::All(vec![self.clone(), other.clone()])
    }

    /// Gives `None` where the features do not decide it.
    pub fn holds(&self, on: &Features) -> Option<bool> {
        self.evaluate(Some(on))
    }

    /// Its value, if that is the same in every build.
    pub fn constant(&self) -> Option<bool> {
        self.evaluate(None)
    }

    fn evaluate(&self, on: Option<&Features>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Feature(feature) => return Some(on?.contains(feature)),
            Self::DebugAssertions | Self::Other => return None,
            Self::Not(inner) => return Some(!inner.evaluate(on)?),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let values: Vec<_> = parts.iter().map(|it| it.evaluate(on)).collect();
        match values.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!values.contains(&None)).then_some(!decisive),
        }
    }

    /// Whether it may take a build without debug assertions to give it this `value`.
    pub fn may_need_release(&self, value: bool) -> bool {
        match self {
            Self::DebugAssertions => !value,
            Self::Feature(_) | Self::Other => false,
            Self::Not(inner) => inner.may_need_release(!value),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().any(|it| it.may_need_release(value))
            }
        }
    }

    pub fn features(&self) -> Features {
        match self {
            Self::Feature(feature) => Features::from([feature.clone()]),
            Self::DebugAssertions | Self::Other => Features::new(),
            Self::Not(inner) => inner.features(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::features).collect(),
        }
    }
}

/// What stands between an attribute's brackets. The compiler reports any that are malformed.
pub fn arguments(list: &MetaList) -> Vec<Meta> {
    let parsed = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    parsed.into_iter().flatten().collect()
}

/// The string in `key = ".."`.
pub fn text_of(meta: &Meta, key: &str) -> Option<String> {
    match meta {
        Meta::NameValue(pair) if pair.path.is_ident(key) => match &pair.value {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}
