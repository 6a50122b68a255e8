//! Bounds on what a file can make the game allocate or compute.

use crate::{Error, ErrorKind, Hint};

/// Bounds on one section of a save. They apply to saving too, so whatever saves also loads.
///
/// ```
/// let mut limits = savegame::Limits::default();
/// limits.max_depth = 512;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The encoded size before compression. The default is 1 GiB.
    pub max_bytes: usize,
    /// How deeply structs and enums may nest. The default is 128.
    ///
    /// Each level takes some stack, so raise this together with the thread's stack size.
    pub max_depth: usize,
    /// How many items that take no bytes, as in a `Vec<()>`, all collections may hold together.
    /// The size of the input cannot bound these. The default is 1,048,576.
    pub max_empty_items: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_bytes: 1 << 30,
            max_depth: 128,
            max_empty_items: 1 << 20,
        }
    }
}

impl Limits {
    /// For bytes that never leave memory.
    pub(crate) const NONE: Self = Self {
        max_bytes: usize::MAX,
        max_depth: usize::MAX,
        max_empty_items: usize::MAX,
    };

    pub(crate) fn check_size(&self, bytes: usize) -> Result<(), Error> {
        if bytes > self.max_bytes {
            let what = format!("the data takes {bytes} bytes");
            return Err(exceeded(&what, self.max_bytes, "max_bytes"));
        }
        Ok(())
    }
}

#[cold]
fn exceeded(what: &str, limit: usize, field: &'static str) -> Error {
    let message = format!("{what}, over the limit of {limit}");
    Error::new(ErrorKind::Limit, message).with_hint(Hint::RaiseLimit(field))
}

/// What is used up so far. Reader and writer share it, so that they cannot disagree.
#[derive(Clone, Debug)]
pub struct Budget {
    pub(crate) limits: Limits,
    depth: usize,
    empty_items: usize,
}

impl Budget {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            limits: *limits,
            depth: 0,
            empty_items: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    #[inline(always)]
    pub(crate) fn enter(&mut self) -> Result<(), Error> {
        if self.depth >= self.limits.max_depth {
            return Err(self.too_deep());
        }
        self.depth += 1;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    #[inline]
    pub(crate) fn too_deep(&self) -> Error {
        exceeded("values nest too deeply", self.limits.max_depth, "max_depth")
    }

    #[cold]
    #[inline]
    pub(crate) fn spend_empty_items(&mut self, count: usize) -> Result<(), Error> {
        self.empty_items = self.empty_items.saturating_add(count);
        if self.empty_items > self.limits.max_empty_items {
            let what = "too many items take no bytes";
            let limit = self.limits.max_empty_items;
            return Err(exceeded(what, limit, "max_empty_items"));
        }
        Ok(())
    }
}
