//! What a schema file says, before any name in it is looked up.

pub mod expr;
pub mod name;
mod parse;
pub mod ty;

use toml::Spanned;
use toml::de::DeValue;

use super::error::{Problem, Span};
use super::seal::{Seal, VersionId};
pub use parse::parse;

/// TOML data that has yet to be checked against a type.
pub type Data<'a> = Spanned<DeValue<'a>>;

pub struct File<'a> {
    pub name: String,
    pub formerly: Vec<(Text, u32)>,
    pub optional: Vec<Text>,
    /// In order, with no gaps.
    pub versions: Vec<Version<'a>>,
    pub branches: Vec<Branch<'a>>,
}

pub struct Branch<'a> {
    pub name: Text,
    pub from: Option<Text>,
    pub into: Option<Text>,
    pub tip: u32,
    pub formerly: Vec<(Text, u32)>,
    /// At least one, in order, with no gaps.
    pub versions: Vec<Version<'a>>,
}

pub struct Version<'a> {
    pub number: u32,
    /// Of the number.
    pub span: Span,
    pub note: Option<String>,
    pub draft: Option<Span>,
    pub seal: Option<(Seal, Span)>,
    pub id: Option<VersionId>,
    pub tables: Vec<Table<'a>>,
    pub changes: Vec<Change<'a>>,
    /// By the field's path.
    pub defaults: Vec<(Text, Data<'a>)>,
}

/// The declaration of a type.
pub struct Table<'a> {
    pub name: Text,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<(Text, Vec<Field<'a>>)>),
}

pub struct Field<'a> {
    pub name: Text,
    pub ty: Text,
    pub default: Option<Data<'a>>,
}

pub struct Change<'a> {
    pub target: Text,
    pub operation: Operation<'a>,
}

pub enum Operation<'a> {
    Add(Option<Added<'a>>, Option<Supply<'a>>),
    Rename(Text),
    Retype(Text),
    Convert(Option<Text>, Text),
    Map(Data<'a>),
    Remove(Option<Fate<'a>>),
    Fixup(Text),
    Cross(Crossing<'a>),
}

/// A change that reaches from one root to another.
pub struct Crossing<'a> {
    pub deed: Deed<'a>,
    pub condition: Option<Text>,
}

pub enum Deed<'a> {
    Move {
        to: Text,
        fallback: Option<Data<'a>>,
        takes_all: bool,
        may_discard: bool,
    },
    Give(Text, Option<Supply<'a>>),
    Turn(Text, Option<Supply<'a>>),
    Drop,
}

/// The `type` of an `add`.
pub enum Added<'a> {
    Type(Text),
    Payload(Vec<Field<'a>>),
}

/// Where old saves get a value from.
pub enum Supply<'a> {
    Value(Data<'a>),
    Expr(Text),
}

/// What becomes of a removed variant.
pub enum Fate<'a> {
    Replace(Supply<'a>),
    Discard(Text),
}

impl Operation<'_> {
    pub fn to(&self) -> Option<&Text> {
        match self {
            Self::Rename(to) => Some(to),
            Self::Cross(it) => match &it.deed {
                Deed::Move { to, .. } | Deed::Give(to, _) | Deed::Turn(to, _) => Some(to),
                Deed::Drop => None,
            },
            _ => None,
        }
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Add(..) => "add",
            Self::Rename(_) => "rename",
            Self::Retype(_) | Self::Convert(..) | Self::Map(_) => "change",
            Self::Remove(_) => "remove",
            Self::Fixup(_) => "fixup",
            Self::Cross(it) => match it.deed {
                Deed::Move { .. } => "move",
                Deed::Give(..) => "give",
                Deed::Turn(..) => "turn",
                Deed::Drop => "drop",
            },
        }
    }
}

/// A string or key, and where it stands.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

impl Text {
    /// Narrows `span` to the inside of the quotes, unless escapes hide where the parts are.
    fn new(value: &str, span: Span) -> Self {
        let quoted = span.len() == value.len() + 2;
        Self {
            value: value.to_owned(),
            span: if quoted {
                span.start + 1..span.end - 1
            } else {
                span
            },
        }
    }

    /// The bytes `range` of this text.
    pub fn part(&self, range: Span) -> Self {
        let verbatim = self.span.len() == self.value.len();
        Self {
            span: if verbatim {
                self.span.start + range.start..self.span.start + range.end
            } else {
                self.span.clone()
            },
            value: self.value[range].to_owned(),
        }
    }

    /// The parts between dots.
    pub fn segments(&self) -> Vec<Self> {
        let mut start = 0;
        let segment = |text: &str| {
            let part = self.part(start..start + text.len());
            start += text.len() + 1;
            part
        };
        self.value.split('.').map(segment).collect()
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(&self.span, message)
    }
}
