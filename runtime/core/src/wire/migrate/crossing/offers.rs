//! How a moved field reaches the step of its destination.

use crate::error::Cause;
use crate::wire::migrate::Step;
use crate::{Error, ErrorKind, Result};
use std::any::Any;
use std::rc::Rc;

/// The values that one `move` has for the value that is being migrated.
#[derive(Clone, Debug)]
pub(super) enum Offer {
    Values(Rc<[Rc<dyn Any>]>),
    /// The save has the source only in another version, so nothing is known of its former value.
    OutOfReach,
}

/// An offer for each crossing of the running version. There are none if a root is migrated alone.
#[derive(Debug, Default)]
pub(in crate::wire::migrate) struct Offers(pub(super) Vec<Offer>);

impl<const VERSION: u32> Step<'_, VERSION> {
    /// The value that the `move` at `index` brings to `field`.
    pub fn moved<T: Clone + PartialEq + 'static>(
        &self,
        change: &str,
        field: &str,
        index: usize,
        fallback: Option<T>,
    ) -> Result<T> {
        self.run(change, field, || {
            let mut values = self.offered::<T>(index)?.into_iter();
            match values.next().or(fallback) {
                Some(first) if values.all(|it| it == first) => Ok(first),
                Some(_) => Err(refusal(
                    "the save has several sources, with different values",
                    "choose one with `if`, or take them all with `all = true`",
                )),
                None => Err(refusal(
                    "the save has no source for it",
                    "say what it gets then, with `value`",
                )),
            }
        })
    }

    /// [`moved`](Self::moved) for a `move` with `all = true`.
    pub fn all_moved<T: Clone + 'static>(
        &self,
        change: &str,
        field: &str,
        index: usize,
        fallback: Option<Vec<T>>,
    ) -> Result<Vec<T>> {
        let values = self.run(change, field, || self.offered(index))?;
        Ok(fallback.filter(|_| values.is_empty()).unwrap_or(values))
    }

    fn offered<T: Clone + 'static>(&self, index: usize) -> Result<Vec<T>, Cause> {
        let copy = |it: &Rc<dyn Any>| {
            let value = it.downcast_ref::<T>();
            value.expect("a move is read and taken as one type").clone()
        };
        match self.offers.borrow().0.get(index) {
            Some(Offer::Values(values)) => Ok(values.iter().map(copy).collect()),
            Some(Offer::OutOfReach) => Err(refusal(
                "the save has the source only as another version wrote it",
                "load an earlier save, in which both have one version",
            )),
            None => Err(refusal(
                "it takes a value from another root, and this one is loaded alone",
                "load it from its document, as with `Document::get`",
            )),
        }
    }
}

fn refusal(cause: &'static str, hint: &'static str) -> Cause {
    Error::new(ErrorKind::Migration, cause)
        .with_hint(hint)
        .into()
}
