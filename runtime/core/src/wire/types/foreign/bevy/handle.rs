//! Asset handles, by their paths.

use crate::wire::trial::is_rehearsal;
use crate::{Error, ErrorKind, FromSave, SaveGame, SaveOf};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

stored! {
    /// The same as a world's `Asset`, so that one step moves a file for both.
    pub struct AssetPath(String);
    pub enum AssetHandle { Path(AssetPath), Uuid([u8; 16]) }
}

thread_local! {
    /// The paths of the handles that rehearsals have made, by their UUIDs. A sample is saved again.
    static STAND_INS: RefCell<HashMap<[u8; 16], String>> = RefCell::default();
}

/// The UUID of a handle that stands for a path, since only a server can make a real one.
fn stand_in(path: String) -> [u8; 16] {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    let uuid = u128::from(hasher.finish()).to_le_bytes();
    STAND_INS.with_borrow_mut(|it| it.insert(uuid, path));
    uuid
}

fn by_uuid(uuid: [u8; 16]) -> AssetHandle {
    let path = STAND_INS.with_borrow(|it| it.get(&uuid).cloned());
    path.map_or(AssetHandle::Uuid(uuid), |it| {
        AssetHandle::Path(AssetPath(it))
    })
}

/// A save may be opened on another system.
fn portable(path: String) -> String {
    match cfg!(windows) {
        true => path.replace('\\', "/"),
        false => path,
    }
}

fn no_path() -> Error {
    Error::new(
        ErrorKind::Unsavable,
        "the handle has no path that would load its asset again",
    )
    .with_hint("save what the asset is made from, and mark the handle `#[save(skip)]`")
}

fn no_server() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "a handle cannot be loaded without an asset server",
    )
    .with_hint("load it with `SavePlugin`, in an app that has `AssetPlugin`")
}

fn refused(path: &str) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!("the asset server refuses the path {path:?}"),
    )
}

macro_rules! implement {
    ($asset:ident) => {
        const _: () = {
            use savegame_bevy_types::$asset::{
                self as asset, Asset, AssetServer, Handle, uuid::Uuid,
            };

            fn store<A: Asset>(handle: &Handle<A>) -> crate::Result<AssetHandle> {
                if let Handle::Uuid(uuid, _) = handle {
                    return Ok(by_uuid(uuid.into_bytes()));
                }
                let path = handle.path().ok_or_else(no_path)?;
                let text = portable(path.to_string());
                // A `#` in a file's name would be read as the start of a label.
                match asset::AssetPath::try_parse(&text).is_ok_and(|it| it == *path) {
                    true => Ok(AssetHandle::Path(AssetPath(text))),
                    false => Err(no_path()),
                }
            }

            fn load<A: Asset>(stored: AssetHandle) -> crate::Result<Handle<A>> {
                let text = match stored {
                    AssetHandle::Uuid(uuid) => return Ok(Uuid::from_bytes(uuid).into()),
                    AssetHandle::Path(AssetPath(text)) => text,
                };
                let path = asset::AssetPath::try_parse(&text).map_err(|_| refused(&text))?;
                if is_rehearsal() {
                    return Ok(Uuid::from_bytes(stand_in(text)).into());
                }
                let server = savegame_bevy_types::lent_asset_server::<AssetServer>();
                let handle = server.ok_or_else(no_server)?.load(path);
                // For a path outside its folders, the server gives the default handle.
                handle
                    .is_strong()
                    .then_some(handle)
                    .ok_or_else(|| refused(&text))
            }

            codec! {
                impl[A: Asset] use[A] Handle<A> => SaveOf<AssetHandle>;
                encode(handle, out) { store(handle)?.encode(out) }
                decode(input) { load(AssetHandle::decode(input)?) }
            }
        };
    };
}
savegame_bevy_types::with_asset_0_19!(implement);
savegame_bevy_types::with_asset_0_20!(implement);
