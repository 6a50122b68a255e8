pub use inner::*;

use crate::wire::described::scope;
use crate::wire::types::codec;

/// Makes a [`Blob`](struct@Blob) of bytes that nothing describes.
#[expect(non_snake_case, reason = "it is the constructor of the tuple struct")]
pub const fn Blob(bytes: Vec<u8>) -> Blob {
    Blob::undescribed(bytes)
}

codec! {
    impl[] use[] Blob => Blob;
    encode(blob, out) { out.blob(&blob.0, blob.structure()); Ok(()) }
    decode(input) {
        let structure = scope::structure_at(input.rest);
        Ok(Blob::described(input.bytes()?.to_vec(), structure))
    }
}

/// A module of its own keeps the struct's private constructor from taking the function's name.
mod inner {
    use crate::wire::described::Structure;
    use std::fmt;
    use std::hash::{Hash, Hasher};
    use std::sync::Arc;

    /// The bytes of a `#[save(serde)]` field, in a save struct or a schema's version.
    ///
    /// A step converts what is inside with `to_serde` and `from_serde`, from the `serde` feature.
    /// A blob remembers the names and types inside it, wherever a step moves it, until its bytes are
    /// edited. They do not count in a comparison.
    #[derive(Clone, Default)]
    pub struct Blob(pub Vec<u8>, Option<Description>);

    #[derive(Clone)]
    struct Description {
        structure: Arc<Structure>,
        /// Of the bytes that it describes, since the game can change them.
        checksum: u32,
    }

    impl Blob {
        pub(super) const fn undescribed(bytes: Vec<u8>) -> Self {
            Self(bytes, None)
        }

        pub(crate) fn described(bytes: Vec<u8>, structure: Option<Arc<Structure>>) -> Self {
            let description = structure.map(|structure| Description {
                structure,
                checksum: crc32fast::hash(&bytes),
            });
            Self(bytes, description)
        }

        pub(crate) fn structure(&self) -> Option<&Arc<Structure>> {
            let description = self.1.as_ref()?;
            (description.checksum == crc32fast::hash(&self.0)).then_some(&description.structure)
        }
    }

    impl From<Vec<u8>> for Blob {
        fn from(bytes: Vec<u8>) -> Self {
            Self::undescribed(bytes)
        }
    }

    impl PartialEq for Blob {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    impl Eq for Blob {}

    impl Hash for Blob {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.0.hash(state);
        }
    }

    impl fmt::Debug for Blob {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.debug_tuple("Blob").field(&self.0).finish()
        }
    }
}
