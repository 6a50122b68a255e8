use crate::wire::types::codec;

/// The bytes of a `#[save(serde)]` field, in a save struct or a schema's version.
///
/// A step converts what is inside with `to_serde` and `from_serde`, from the `serde` feature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Blob(pub Vec<u8>);

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

codec! {
    impl[] use[] Blob => Blob;
    encode(blob, out) { out.bytes(&blob.0); Ok(()) }
    decode(input) { Ok(Blob(input.bytes()?.to_vec())) }
}
