//! Systems and mods that save something of their own with the world.

use super::registry::has_references;
use super::scope;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Target, in_root};
use savegame_core::seam::{TrialLoad, try_payload};
use savegame_core::{Error, ErrorKind, FromSave, Limits, LoadOptions, Result, Section};
use std::fmt;
use std::sync::Arc;

/// The part of a restore that cannot fail.
pub(super) type Apply<G> = Box<dyn FnOnce(&mut G)>;

/// The type of a contributor's value, and the check that a payload loads as it.
pub(super) type DataType = (&'static Target, TrialLoad);

type Capture<G, T> = Box<dyn Fn(&mut G) -> Result<Option<T>> + Send + Sync>;
type Check<G, T> = Box<dyn Fn(&G, &T) -> Result<()> + Send + Sync>;
type Prepare<G, T> = Box<dyn Fn(&mut G, Option<T>) -> Result<Apply<G>> + Send + Sync>;
type Decode<T> = Box<dyn Fn(&Section, &Limits) -> Result<T> + Send + Sync>;
type Reset<G> = Arc<dyn Fn(&mut G) + Send + Sync>;

/// A system or a mod that saves a `T` with the world, under an id. To change that, see
/// [`World::rename_contributor`](crate::World::rename_contributor).
///
/// ```
/// use savegame::world::{Contributor, World};
///
/// struct Game { rain: f32 }
///
/// let weather = Contributor::new("weather", |game: &mut Game| Ok(game.rain), |game, rain| {
///     game.rain = rain;
/// });
/// let (mut world, mut game) = (World::new(), Game { rain: 0.5 });
/// world.contribute(weather.when_missing(|game| game.rain = 0.0), &mut game)?;
/// # Ok::<(), savegame::Error>(())
/// ```
#[must_use]
pub struct Contributor<G, T> {
    id: String,
    is_required: bool,
    data_type: fn() -> Result<Option<DataType>>,
    encode: fn(T, &Limits) -> Result<Section>,
    decode: Decode<T>,
    capture: Capture<G, T>,
    checks: Vec<Check<G, T>>,
    prepare: Prepare<G, T>,
    when_missing: Option<Reset<G>>,
}

impl<G: 'static, T: FromSave + 'static> Contributor<G, T> {
    /// Saves what `capture` gives, and hands it to `restore` once all actors are filled and linked.
    ///
    /// `T` may be a root of its own schema, and may hold references and assets.
    pub fn new(
        id: &str,
        capture: impl Fn(&mut G) -> Result<T> + Send + Sync + 'static,
        restore: impl Fn(&mut G, T) + Send + Sync + 'static,
    ) -> Self {
        Self::staged(id, move |game| capture(game).map(Some), deferred(restore))
    }

    /// The general form, for something that is not always there to save.
    ///
    /// `prepare` gets what `capture` gave. It changes nothing, may refuse, may run twice, and
    /// returns the part that restores.
    pub fn staged<A: FnOnce(&mut G) + 'static>(
        id: &str,
        capture: impl Fn(&mut G) -> Result<Option<T>> + Send + Sync + 'static,
        prepare: impl Fn(&mut G, Option<T>) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        Self {
            id: id.to_owned(),
            is_required: false,
            data_type: || Ok(Some((Target::of::<T>()?, try_data::<T>))),
            encode: |value, limits| Section::encode_for(&value, limits, try_data::<T>),
            decode: Box::new(|section, limits| {
                Ok(section.get_with(&LoadOptions::new().limits(*limits))?.value)
            }),
            capture: Box::new(capture),
            checks: Vec::new(),
            prepare: Box::new(move |game, saved| Ok(Box::new(prepare(game, saved)?))),
            when_missing: None,
        }
    }
}

impl<G: 'static> Contributor<G, (u32, Vec<u8>)> {
    /// Saves bytes in a format of its own. `restore` gets them with the version that wrote them,
    /// and a save with a later one than `version` is refused as too new.
    pub fn opaque(
        id: &str,
        version: u32,
        capture: impl Fn(&mut G) -> Result<Vec<u8>> + Send + Sync + 'static,
        restore: impl Fn(&mut G, u32, Vec<u8>) + Send + Sync + 'static,
    ) -> Self {
        let capture = move |game: &mut G| Ok((version, capture(game)?));
        let restore = move |game: &mut G, (version, bytes)| restore(game, version, bytes);
        Self {
            data_type: || Ok(None),
            encode: |(version, bytes), limits| {
                limits.check_size(bytes.len())?;
                Ok(Section::opaque(version, bytes))
            },
            decode: Box::new(move |section, limits| read_opaque(section, version, limits)),
            ..Self::new(id, capture, restore)
        }
    }
}

impl<G, T> Contributor<G, T> {
    /// Refuses a save that has nothing from this contributor. Otherwise that is only reported.
    pub fn required(mut self) -> Self {
        self.is_required = true;
        self
    }

    /// Looks at the saved value before anything is applied. A refusal fails the restore.
    ///
    /// Saving does not call it, because its answer depends on the game that loads. A rule about
    /// the value alone belongs in the type's `validate`, which saving does run.
    pub fn check<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        mut self,
        check: impl Fn(&G, &T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        let refused = |cause| Error::new(ErrorKind::Invalid, "refused").with_source(cause);
        (self.checks).push(Box::new(move |game, saved| {
            check(game, saved).map_err(refused)
        }));
        self
    }

    /// Runs in place of the restore for a save from before this contributor, to start afresh.
    pub fn when_missing(mut self, reset: impl Fn(&mut G) + Send + Sync + 'static) -> Self {
        self.when_missing = Some(Arc::new(reset));
        self
    }
}

fn deferred<G: 'static, T: 'static>(
    restore: impl Fn(&mut G, T) + Send + Sync + 'static,
) -> impl Fn(&mut G, Option<T>) -> Result<Apply<G>> + Send + Sync {
    let restore = Arc::new(restore);
    move |_, saved| {
        let restore = Arc::clone(&restore);
        Ok(Box::new(move |game| {
            if let Some(saved) = saved {
                restore(game, saved);
            }
        }))
    }
}

/// The trial load of a contributor's value, which may have links.
pub(super) fn try_data<T: FromSave>(payload: &[u8], limits: &Limits) -> Result<()> {
    let load = || try_payload(payload, limits, |input| T::decode(input).map(drop));
    scope::on_trial(&load).map_err(in_root::<T>)
}

fn read_opaque(section: &Section, newest: u32, limits: &Limits) -> Result<(u32, Vec<u8>)> {
    let version = section.version();
    if let Some(stamp) = section.stamp() {
        let message = format!("the save holds a `{}`, not opaque bytes", stamp.root());
        return Err(Error::new(ErrorKind::WrongRoot, message));
    }
    if version > newest {
        let message =
            format!("the data is version {version}, and this build reads up to version {newest}");
        return Err(Error::new(ErrorKind::TooNew, message).with_hint("update it"));
    }
    Ok((version, section.payload(limits)?.into_owned()))
}

impl<G, T> fmt::Debug for Contributor<G, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contributor")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}

/// A contributor of any type.
pub(super) trait Contribute<G>: Send + Sync {
    fn id(&self) -> &str;
    /// `None` for opaque bytes.
    fn data_type(&self) -> Result<Option<DataType>>;
    fn capture(&self, game: &mut G, limits: &Limits) -> Result<Option<Section>>;
    fn stage(&self, game: &mut G, saved: Option<&Section>, limits: &Limits) -> Result<Apply<G>>;
    /// For a save that does not know it.
    fn stage_missing(&self) -> Result<Apply<G>>;

    fn has_references(&self) -> bool {
        matches!(self.data_type(), Ok(Some((target, _))) if has_references(target))
    }
}

impl<G: 'static, T> Contribute<G> for Contributor<G, T> {
    fn id(&self) -> &str {
        &self.id
    }

    fn data_type(&self) -> Result<Option<DataType>> {
        (self.data_type)()
    }

    fn capture(&self, game: &mut G, limits: &Limits) -> Result<Option<Section>> {
        let value = (self.capture)(game)?;
        value.map(|value| (self.encode)(value, limits)).transpose()
    }

    fn stage(&self, game: &mut G, saved: Option<&Section>, limits: &Limits) -> Result<Apply<G>> {
        let saved = saved.map(|it| (self.decode)(it, limits)).transpose()?;
        if let Some(saved) = &saved {
            self.checks
                .iter()
                .try_for_each(|check| check(game, saved))?;
        }
        (self.prepare)(game, saved)
    }

    fn stage_missing(&self) -> Result<Apply<G>> {
        if self.is_required {
            let message = "the save has nothing from this contributor, which is required";
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let reset = self.when_missing.clone();
        Ok(Box::new(|game| reset.into_iter().for_each(|it| it(game))))
    }
}
