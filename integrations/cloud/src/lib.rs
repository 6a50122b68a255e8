//! Saves in S3-compatible storage, for game servers and for saves that follow a player.
//!
//! [`CloudBackend`] puts a `savegame` store on a client from the [`object_store`] crate, which
//! brings the credentials, retries and timeouts. The manual's page is `docs/cloud.md`.
//!
//! ```no_run
//! use savegame::Store;
//! use savegame_cloud::{CloudBackend, object_store::aws::AmazonS3Builder};
//! # #[derive(savegame::SaveGame)] struct Game { score: u32 }
//!
//! let s3 = AmazonS3Builder::new()
//!     .with_endpoint("http://127.0.0.1:8333")
//!     .with_allow_http(true)
//!     .with_bucket_name("saves")
//!     .with_access_key_id("key")
//!     .with_secret_access_key("secret")
//!     .build()?;
//! let everyone = Store::new(CloudBackend::new(s3, "coins")?);
//! everyone.for_user("alice")?.save("Slot 1", &Game { score: 50 })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This release takes the clients of `object_store` 0.14. Each incompatible version of that gets a
//! new breaking version of this crate, while `savegame` and the saves stay as they are.

// A package has its own copy of the page, at another path.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

mod backend;
mod bucket;
mod errors;
mod objects;
mod probe;
mod threads;

pub use backend::CloudBackend;
/// The version of `object_store` whose clients this crate takes.
pub use object_store;
