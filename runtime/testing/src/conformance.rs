//! What a store relies on in a backend, as checks.

use savegame_core::seam::methods::*;
use savegame_core::seam::{block_on, join_all};
use savegame_core::{Error, ErrorKind, Result};
use savegame_core::{backend::Backend, backend::Chunk, backend::Condition, backend::Rotation};
use std::fmt::Debug;

const FOLDER: &str = "conformance/";
const KEY: &str = "conformance/object";
const RACERS: u8 = 8;

/// Checks that a backend keeps the contract of [`Backend`], also under racing threads.
///
/// It works in the folder `conformance/`, which has to be empty, and which it leaves so if all is
/// well. It cannot see whether writes are durable.
///
/// # Errors
///
/// [`Invalid`](ErrorKind::Invalid) with the first rule that is broken, or the backend's own error.
pub fn check_backend(backend: &dyn Backend) -> Result<()> {
    block_on(check_backend_async(backend))?;
    #[cfg(not(target_family = "wasm"))]
    for _ in 0..4 {
        let race = Race(backend);
        let results = std::thread::scope(|scope| {
            let start = |racer| scope.spawn(move || block_on(race.count(racer)));
            let racers: Vec<_> = (0..RACERS).map(start).collect();
            let finished = racers.into_iter().map(|racer| racer.join());
            finished
                .map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        block_on(race.judge(results))?;
    }
    Ok(())
}

/// [`check_backend`] for a backend that cannot be waited for. Futures race in place of threads.
///
/// # Errors
///
/// As [`check_backend`].
pub async fn check_backend_async(backend: &dyn Backend) -> Result<()> {
    let listed = backend.list(FOLDER).await?;
    expect("a folder that does not exist is empty", listed, Vec::new())?;
    check_ranges(backend).await?;
    check_conditions(backend).await?;
    check_sizes(backend).await?;
    check_names(backend).await?;
    check_link(backend).await?;
    check_rotation(backend).await?;
    let race = Race(backend);
    let racers = (0..RACERS).map(|racer| race.count(racer)).collect();
    race.judge(join_all(racers).await).await
}

async fn check_ranges(backend: &dyn Backend) -> Result<()> {
    expect(
        "a missing object reads as none",
        whole(backend, KEY).await?,
        None,
    )?;
    backend.write(KEY, b"0123456789", Condition::Any).await?;
    let revision = existing(backend).await?.revision;
    let ranges = [
        (0..u64::MAX, "0123456789"),
        (2..5, "234"),
        (7..99, "789"),
        (0..0, ""),
        (10..20, ""),
        (50..60, ""),
    ];
    for (range, bytes) in ranges {
        let rule =
            format!("reading {range:?} gives what is there, with the whole size and revision");
        let expected = Chunk::new(bytes.into(), 10, revision.clone());
        expect(&rule, backend.read(KEY, range).await?, Some(expected))?;
    }
    backend.delete(KEY, Condition::Any).await?;
    expect(
        "a deleted object reads as none",
        whole(backend, KEY).await?,
        None,
    )?;
    backend.delete(KEY, Condition::Any).await
}

async fn check_conditions(backend: &dyn Backend) -> Result<()> {
    backend.write(KEY, b"one", Condition::Absent).await?;
    let first = existing(backend).await?.revision;
    let written = backend.write(KEY, b"bad", Condition::Absent).await;
    expect_conflict("creating an object that exists", written)?;
    backend.write(KEY, b"two", Condition::At(&first)).await?;
    let written = backend.write(KEY, b"bad", Condition::At(&first)).await;
    expect_conflict("writing at an old revision", written)?;
    let deleted = backend.delete(KEY, Condition::At(&first)).await;
    expect_conflict("deleting at an old revision", deleted)?;

    let second = existing(backend).await?;
    expect("a conflict changes nothing", &second.bytes[..], b"two")?;
    let second = Condition::At(&second.revision);
    backend.delete(KEY, second).await?;
    for range in [0..0, 1..2, 0..u64::MAX] {
        let read = backend.read(KEY, range).await?;
        expect("an object deleted at its revision is gone", read, None)?;
    }
    let listed = backend.list(FOLDER).await?;
    expect("deleted objects are not listed", listed, Vec::new())?;
    let written = backend.write(KEY, b"bad", second).await;
    expect_conflict("writing at the revision of a deleted object", written)?;
    backend.write(KEY, b"new", Condition::Absent).await?;
    let written = backend.write(KEY, b"bad", Condition::At(&first)).await;
    expect_conflict("writing at a revision from before a delete", written)?;
    backend.delete(KEY, Condition::Any).await
}

async fn check_sizes(backend: &dyn Backend) -> Result<()> {
    for size in [3 << 20, 1, 0] {
        let bytes: Vec<u8> = (0..size).map(|at: u32| (at % 251) as u8).collect();
        backend.write(KEY, &bytes, Condition::Any).await?;
        let is_same = existing(backend).await?.bytes == bytes;
        expect(
            &format!("an object of {size} bytes comes back"),
            is_same,
            true,
        )?;
    }
    backend.delete(KEY, Condition::Any).await
}

async fn check_names(backend: &dyn Backend) -> Result<()> {
    let long = "long".repeat(62);
    let names = [
        "Slot 1.sav",
        "Slot 1.sav.bak",
        "a%3Ab~#+&'[x].sav",
        "セーブ.sav",
        &long,
    ];
    let mut keys: Vec<_> = names.iter().map(|name| format!("{FOLDER}{name}")).collect();
    keys.extend(["conformance/sub/a", "conformance/sub2/b"].map(String::from));
    for key in &keys {
        backend
            .write(key, key.as_bytes(), Condition::Absent)
            .await?;
    }
    let mut listed = backend.list(FOLDER).await?;
    listed.sort();
    let mut expected: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    expected.sort();
    expect(
        "a listing has the exact names directly in the folder",
        listed,
        expected,
    )?;
    let listed = backend.list("conformance/sub/").await?;
    expect(
        "a listing ends with its folder",
        listed,
        vec!["a".to_owned()],
    )?;
    for key in &keys {
        let read = whole(backend, key).await?.map(|chunk| chunk.bytes);
        expect(
            "each key has its own object",
            read,
            Some(key.clone().into()),
        )?;
        backend.delete(key, Condition::Any).await?;
    }
    let listed = backend.list(FOLDER).await?;
    expect("deleted objects are not listed", listed, Vec::new())
}

async fn check_link(backend: &dyn Backend) -> Result<()> {
    const SECOND: &str = "conformance/second";
    let linked = backend.link(KEY, SECOND).await?;
    expect("a missing object gets no second name", linked, false)?;
    backend.write(KEY, b"old", Condition::Any).await?;
    let expected = backend.link(KEY, SECOND).await?.then(|| b"old".to_vec());
    backend.write(KEY, b"new", Condition::Any).await?;
    if expected.is_some() {
        let linked = backend.link(KEY, SECOND).await?;
        expect("a link replaces nothing", linked, false)?;
    }
    backend.delete(KEY, Condition::Any).await?;
    let found = whole(backend, SECOND).await?.map(|chunk| chunk.bytes);
    expect("a second name keeps what was linked", found, expected)?;
    backend.delete(SECOND, Condition::Any).await
}

async fn check_rotation(backend: &dyn Backend) -> Result<()> {
    const BACKUP: &str = "conformance/backup";
    backend.write(KEY, b"old", Condition::Any).await?;
    let rotation = Rotation {
        key: KEY,
        bytes: b"newer",
        old: &existing(backend).await?.revision,
        backup: BACKUP,
        backup_condition: Condition::Absent,
    };
    backend.write(BACKUP, b"other", Condition::Any).await?;
    let rotated = backend.rotate(rotation).await;
    expect_conflict("a rotation over another backup", rotated)?;
    backend.delete(BACKUP, Condition::Any).await?;
    backend.rotate(rotation).await?;
    let outdated = Rotation {
        backup_condition: Condition::Any,
        ..rotation
    };
    let rotated = backend.rotate(outdated).await;
    expect_conflict("a rotation at an old revision", rotated)?;
    for (key, bytes) in [(KEY, &b"newer"[..]), (BACKUP, b"old")] {
        let found = whole(backend, key).await?.map(|chunk| chunk.bytes);
        let rule = "a rotation makes the old object the backup";
        expect(rule, found.as_deref(), Some(bytes))?;
        let twin = format!("{FOLDER}{}", key[FOLDER.len()..].to_uppercase());
        let has_twin = backend.has_exactly(&twin).await?;
        expect("no other spelling is there exactly", has_twin, false)?;
        backend.delete(key, Condition::Any).await?;
    }
    Ok(())
}

/// Each racer appends its number to one object. A write that is not atomic loses one.
#[derive(Clone, Copy)]
struct Race<'a>(&'a dyn Backend);

impl Race<'_> {
    async fn count(self, racer: u8) -> Result<()> {
        // Each conflict means that another racer got through.
        for _ in 0..usize::from(RACERS) * 8 {
            let seen = whole(self.0, KEY).await?;
            let mut bytes = seen.as_ref().map_or(Vec::new(), |it| it.bytes.clone());
            bytes.push(racer);
            let unchanged = Condition::still(seen.as_ref().map(|it| &it.revision));
            match self.0.write(KEY, &bytes, unchanged).await {
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                written => return written,
            }
        }
        expect("a write at the current revision succeeds", false, true)
    }

    async fn judge(self, results: Vec<Result<()>>) -> Result<()> {
        results.into_iter().collect::<Result<()>>()?;
        let mut counted = existing(self.0).await?.bytes;
        counted.sort_unstable();
        expect("no racing write is lost", counted, (0..RACERS).collect())?;
        self.0.delete(KEY, Condition::Any).await
    }
}

async fn whole(backend: &dyn Backend, key: &str) -> Result<Option<Chunk>> {
    backend.read(key, 0..u64::MAX).await
}

async fn existing(backend: &dyn Backend) -> Result<Chunk> {
    let missing = || Error::new(ErrorKind::Invalid, "a written object reads as missing");
    whole(backend, KEY).await?.ok_or_else(missing)
}

fn expect_conflict(action: &str, result: Result<()>) -> Result<()> {
    let kind = result.map_err(|error| error.kind());
    expect(
        &format!("{action} is a conflict"),
        kind,
        Err(ErrorKind::Conflict),
    )
}

fn expect<T: PartialEq + Debug>(rule: &str, found: T, expected: T) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let message =
        format!("the backend breaks a rule: {rule}; expected {expected:?}, got {found:?}");
    Err(Error::new(ErrorKind::Invalid, message))
}
