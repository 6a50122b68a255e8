//! A backend's operations as requests to the service.

use crate::errors;
use crate::threads::Threads;
use object_store::path::Path;
use object_store::{Error as ClientError, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt};
use object_store::{PutMode, PutPayload, UpdateVersion};
use savegame::backend::{Chunk, Condition, Revision};
use savegame::{Error, ErrorKind, Result};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Between the ETag and the version in a revision. No header can hold it.
const SEPARATOR: char = '\n';

pub(crate) struct Bucket {
    client: Arc<dyn ObjectStore>,
    prefix: Path,
    threads: Threads,
}

/// An object in a listing.
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) size: u64,
    /// Empty if the service gives none.
    pub(crate) e_tag: String,
}

impl Bucket {
    pub(crate) fn new(
        client: Arc<dyn ObjectStore>,
        prefix: &str,
        threads: Threads,
    ) -> Result<Self> {
        Ok(Self {
            client,
            prefix: parse(prefix)?,
            threads,
        })
    }

    pub(crate) async fn read(&self, key: &str, range: Range<u64>) -> Result<Option<Chunk>> {
        let (client, path) = self.locate(key)?;
        let read = async move { read(&*client, &path, range).await };
        match self.threads.run(read).await? {
            Ok((meta, bytes)) => Ok(Some(Chunk::new(bytes, meta.size, revision_of(meta)?))),
            Err(ClientError::NotFound { .. }) => Ok(None),
            Err(error) => Err(errors::failed("read from", error)),
        }
    }

    pub(crate) async fn revision(&self, key: &str) -> Result<Option<Revision>> {
        Ok(self.read(key, 0..0).await?.map(|chunk| chunk.revision))
    }

    /// The client may send a write twice, which then conflicts with itself. The store finds that
    /// out by reading.
    pub(crate) async fn write(
        &self,
        key: &str,
        bytes: &[u8],
        condition: Condition<'_>,
    ) -> Result<()> {
        let (client, path) = self.locate(key)?;
        let mode = match condition {
            Condition::Any => PutMode::Overwrite,
            Condition::Absent => PutMode::Create,
            Condition::At(revision) => PutMode::Update(version_of(revision)),
        };
        let payload = PutPayload::from(bytes.to_vec());
        let put = async move { client.put_opts(&path, payload, mode.into()).await };
        let written = self.threads.run(put).await?;
        written
            .map(drop)
            .map_err(|error| errors::write_failed(error, condition))
    }

    pub(crate) async fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let (client, folder) = self.locate(folder)?;
        let list = async move {
            let objects = client.list_with_delimiter(Some(&folder)).await?.objects;
            // This leaves out the empty object that some tools make for the folder itself.
            let entry = |it: &ObjectMeta| {
                Some(Entry {
                    name: it.location.prefix_match(&folder)?.next()?.as_ref().into(),
                    size: it.size,
                    e_tag: it.e_tag.as_deref().map(unquoted).unwrap_or_default(),
                })
            };
            Ok(objects.iter().filter_map(entry).collect())
        };
        let listed = self.threads.run(list).await?;
        listed.map_err(|error| errors::failed("list", error))
    }

    pub(crate) async fn delete(&self, key: &str) -> Result<()> {
        let (client, path) = self.locate(key)?;
        let delete = async move { client.delete(&path).await };
        match self.threads.run(delete).await? {
            Ok(()) | Err(ClientError::NotFound { .. }) => Ok(()),
            Err(error) => Err(errors::failed("delete from", error)),
        }
    }

    fn locate(&self, key: &str) -> Result<(Arc<dyn ObjectStore>, Path)> {
        let key = parse(key)?;
        let path = self.prefix.parts().chain(key.parts()).collect();
        Ok((Arc::clone(&self.client), path))
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.client, self.prefix)
    }
}

/// Keeps the text as it is, so that an object has the name that its file would have.
fn parse(path: &str) -> Result<Path> {
    Path::parse(path).map_err(|_| {
        let message = format!("{path:?} is not a path in a bucket");
        let hint = "leave out control characters, and parts that are empty, `.` or `..`";
        Error::new(ErrorKind::BadName, message).with_hint(hint)
    })
}

async fn read(
    client: &dyn ObjectStore,
    path: &Path,
    range: Range<u64>,
) -> object_store::Result<(ObjectMeta, Vec<u8>)> {
    if range.is_empty() {
        return Ok((client.head(path).await?, Vec::new()));
    }
    let is_whole = range == (0..u64::MAX);
    // Servers parse a range's ends as signed numbers.
    let part = (!is_whole).then(|| range.start..range.end.min(i64::MAX as u64));
    let options = GetOptions::new().with_range(part);
    match client.get_opts(path, options).await {
        Ok(reply) => Ok((reply.meta.clone(), reply.bytes().await?.into())),
        // A range beyond the end is refused, and looks like any other failure.
        Err(error @ ClientError::Generic { .. }) if !is_whole => match client.head(path).await {
            Ok(meta) if meta.size <= range.start => Ok((meta, Vec::new())),
            _ => Err(error),
        },
        Err(error) => Err(error),
    }
}

/// S3 and Azure compare the ETag, and Google the version, so a revision holds both.
fn revision_of(meta: ObjectMeta) -> Result<Revision> {
    if meta.e_tag.is_none() && meta.version.is_none() {
        return Err(errors::unconditional("gives no ETags"));
    }
    let [e_tag, version] = [meta.e_tag, meta.version].map(Option::unwrap_or_default);
    Ok(Revision::new(format!("{e_tag}{SEPARATOR}{version}")))
}

/// The ETag in a revision, as an [`Entry`] has it.
pub(crate) fn e_tag_of(revision: &Revision) -> Option<String> {
    version_of(revision).e_tag.as_deref().map(unquoted)
}

/// Some services quote an ETag in a header, but not in a listing.
fn unquoted(e_tag: &str) -> String {
    e_tag.trim_matches('"').to_owned()
}

fn version_of(revision: &Revision) -> UpdateVersion {
    let parts = revision.as_str().split(SEPARATOR);
    let mut parts = parts.map(|part| (!part.is_empty()).then(|| part.to_owned()));
    UpdateVersion {
        e_tag: parts.next().flatten(),
        version: parts.next().flatten(),
    }
}
