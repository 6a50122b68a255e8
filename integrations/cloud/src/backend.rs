//! The public type.

use crate::bucket::Bucket;
use crate::objects::Objects;
use crate::probe::probe;
use crate::threads::Threads;
use object_store::ObjectStore;
use savegame::__private::names::user_folder;
use savegame::backend::{Backend, BackendFuture, Chunk, Condition};
use savegame::{ErrorKind, Result};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use tokio::sync::OnceCell;

/// Keeps saves as objects under one prefix of a bucket.
///
/// Its requests run on two threads of its own, so it works under `Store`, `AsyncStore` and the
/// manager, with any async runtime or none. Clones share the threads and the client: make one
/// backend, and give each player a store with `for_user`.
#[derive(Clone)]
pub struct CloudBackend(Arc<Shared>);

struct Shared {
    objects: Objects,
    /// Set once the service has shown that it honours conditions.
    trusted: OnceCell<()>,
}

impl CloudBackend {
    /// Keeps saves under `prefix`, such as `"coins"` or `"studio/coins"`. An empty prefix is the
    /// whole bucket. No request is made yet.
    ///
    /// # Errors
    ///
    /// [`BadName`](savegame::ErrorKind::BadName) if a part of the prefix is empty, `.` or `..`, or
    /// has a control character.
    pub fn new(client: impl ObjectStore, prefix: &str) -> Result<Self> {
        let bucket = Bucket::new(Arc::new(client), prefix, Threads::start()?)?;
        Ok(Self(Arc::new(Shared {
            objects: Objects::new(bucket),
            trusted: OnceCell::new(),
        })))
    }

    /// Tries out the service's conditional writes on an object of its own, which it then deletes.
    ///
    /// The first write does this anyway. Call it to learn of a problem when a server starts.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](savegame::ErrorKind::Unsupported) if the service refuses or ignores
    /// conditions, and [`Io`](savegame::ErrorKind::Io) if it cannot be reached.
    pub async fn check_service(&self) -> Result<()> {
        let hint = "if the credentials are one player's, call `check_service_for_user`";
        self.trust("").await.map_err(|error| match error.kind() {
            ErrorKind::Io => error.with_hint(hint),
            _ => error,
        })
    }

    /// [`check_service`](Self::check_service) in the folder of `user`, for credentials that reach
    /// only that player's prefix.
    ///
    /// # Errors
    ///
    /// The same, and [`BadName`](savegame::ErrorKind::BadName) if the name is too long.
    pub async fn check_service_for_user(&self, user: &str) -> Result<()> {
        self.trust(&user_folder(user)?).await
    }

    /// Probes next to `key`, since a player's credentials may reach no other folder.
    async fn trust(&self, key: &str) -> Result<()> {
        let folder = key.trim_end_matches(|char| char != '/');
        let probe = || probe(&self.0.objects.bucket, folder);
        self.0.trusted.get_or_try_init(probe).await.copied()
    }
}

impl Backend for CloudBackend {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        Box::pin(self.0.objects.read(key, range))
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            self.trust(key).await?;
            self.0.objects.write(key, bytes, condition).await
        })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        Box::pin(self.0.objects.list(folder))
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            // A delete at a revision is a conditional write.
            if let Condition::At(_) = condition {
                self.trust(key).await?;
            }
            self.0.objects.delete(key, condition).await
        })
    }
}

// By hand, because a client's own `Debug` may show its credentials.
impl fmt::Debug for CloudBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CloudBackend({})", self.0.objects.bucket)
    }
}
