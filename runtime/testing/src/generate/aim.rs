//! Values for the fields that a condition reads, from the literals in its code.

use super::Style;
use super::leaves::Random;
use savegame_core::seam::{Numeric, Scalar};
use savegame_core::value::shape::Type;

/// How many mixtures are tried after each number alone.
const MIXTURES: usize = 400;

/// What a condition's code names.
pub(crate) struct Condition<'c> {
    words: Vec<&'c str>,
    /// Each literal and its neighbours, and then the extremes.
    numbers: Vec<Numeric>,
    texts: Vec<&'c str>,
}

/// One attempt at a condition.
#[derive(Clone)]
pub(crate) struct Aim<'c> {
    condition: &'c Condition<'c>,
    /// The place of the literal that all fields get, unless each gets any.
    alike: Option<usize>,
    random: Random,
}

impl<'c> Condition<'c> {
    pub(crate) fn new(code: &'c str) -> Self {
        let texts = code.split('"').skip(1).step_by(2).chain([""]).collect();
        let is_separator = |it: char| !it.is_alphanumeric() && it != '_';
        let words = code.split(is_separator).collect();
        let tokens = code.split(|it| is_separator(it) && it != '.');
        let literals = tokens.flat_map(|it| it.split("..")).filter_map(literal);
        let signed = literals.flat_map(|it| {
            [it, -it]
                .into_iter()
                .take(1 + usize::from(code.contains('-')))
        });
        let near =
            signed
                .flat_map(|it| [it, it + 1.0, it - 1.0])
                .map(|it| match it.fract() == 0.0 {
                    true => Numeric::Signed(it as i128),
                    false => Numeric::F64(it),
                });
        let extremes = [0, 1, i128::MAX, i128::MIN].map(Numeric::Signed);
        Self {
            words,
            numbers: near.chain(extremes).collect(),
            texts,
        }
    }

    /// Those nearest to a literal come first, so that a moved threshold shows.
    pub(crate) fn aims(&self) -> impl Iterator<Item = Aim<'_>> {
        let alike = self.numbers.len().max(self.texts.len());
        (0..alike + MIXTURES).map(move |attempt| Aim {
            condition: self,
            alike: (attempt < alike).then_some(attempt),
            random: Random::new(attempt as u64),
        })
    }
}

/// The value of a number as Rust writes it.
fn literal(token: &str) -> Option<f64> {
    let token =
        Some(token.replace('_', "")).filter(|it| it.starts_with(|it: char| it.is_ascii_digit()))?;
    let token = token.split(['u', 'i']).next()?;
    match token.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|it| it as f64),
        None => token.split('f').next()?.parse().ok(),
    }
}

impl<'c> Aim<'c> {
    /// One of `count` alternatives, such as variants or lengths, unless the usual one will do.
    pub(super) fn pick(&mut self, count: usize) -> Option<usize> {
        self.alike.is_none().then(|| self.random.pick(count))
    }

    /// The fields that the code does not name keep plausible values, so that the step's result shows.
    pub(super) fn leaf(&mut self, ty: &Type, path: &[&str]) -> Option<Scalar<'c>> {
        let Condition {
            words,
            numbers,
            texts,
        } = self.condition;
        let is_named = path.iter().any(|it| words.contains(it));
        // A function that gets the whole value may read any field.
        if !is_named && self.pick(4) != Some(0) {
            return None;
        }
        let mut place =
            |count: usize| self.alike.unwrap_or_else(|| self.random.pick(count)) % count;
        match ty {
            Type::Number(_) | Type::Packed(_) => {
                Some(Scalar::Number(numbers[place(numbers.len())]))
            }
            Type::Bool => Some(Scalar::Bool(place(2) == 0)),
            Type::String => texts
                .get(place(texts.len() + 1))
                .map(|it| Scalar::String(it)),
            _ => None,
        }
    }
}
