//! What a slot screen asks for.

use super::{Folder, LoadJob, Notes};
use crate::{Output, ironman};
use savegame_core::seam::Rank;
use savegame_core::seam::Target;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, EarlierSave, Error, ErrorKind, Header, Result, SlotInfo};
use std::cmp::Reverse;
use std::sync::Arc;

pub(crate) type HeaderCheck = Arc<dyn Fn(&Header) -> Result<()> + Send + Sync>;

pub(crate) enum SlotJob {
    /// With the type that each slot is judged as a save of.
    List(Option<&'static Target>),
    ListBy(HeaderCheck),
    ListEarlier(String, LoadJob),
    PutBack(Box<EarlierSave>),
    Thumbnail(String),
    Delete(String),
    /// The game deletes this slot by itself, so the player's other games in it have to stay.
    EndIronman(String),
    Rename {
        from: String,
        to: String,
    },
    Copy {
        from: String,
        to: String,
    },
}

impl SlotJob {
    pub(super) async fn run(self, folder: &mut Folder, notes: &Notes) -> Result<Output> {
        let store = &folder.slots;
        match self {
            Self::List(target) => list_newest_first(store, target).await.map(Output::Slots),
            Self::ListBy(check) => {
                let listed = store.list_by(&*check).await;
                listed.map(newest_first).map(Output::Slots)
            }
            Self::ListEarlier(slot, load) => {
                let check = |it: &mut _| load.run_checks(it, notes).map(drop);
                let saves = store.earlier_saves_by(&slot, check).await;
                saves.map(Output::EarlierSaves)
            }
            Self::PutBack(save) => {
                ironman::check_can_put_back(&store.info(&save.slot).await?, &save)?;
                // The save gets a new rank, which later ones have to be above.
                folder.top_rank = None;
                store.put_back(&save).await.map(|_| Output::Done)
            }
            Self::Thumbnail(slot) => store.thumbnail(&slot).await.map(Output::Thumbnail),
            Self::Delete(slot) => store.delete(&slot).await.map(|_| Output::Done),
            Self::EndIronman(slot) => store.delete_playthrough(&slot).await.map(|()| Output::Done),
            Self::Rename { from, to } => store.rename(&from, &to).await.map(|()| Output::Done),
            Self::Copy { from, to } => {
                if ironman::is_ironman(store.info(&from).await?.header.as_ref()) {
                    let message = "an ironman run has only one save, which cannot be copied";
                    return Err(Error::new(ErrorKind::Blocked, message).in_slot(&from));
                }
                store.copy(&from, &to).await.map(|()| Output::Done)
            }
        }
    }
}

pub(super) async fn list_newest_first(
    store: &AsyncStore,
    target: Option<&Target>,
) -> Result<Vec<SlotInfo>> {
    Ok(newest_first(match target {
        Some(target) => store.list_for(target).await?,
        None => store.list().await?,
    }))
}

fn newest_first(mut listed: Vec<SlotInfo>) -> Vec<SlotInfo> {
    listed.sort_by_key(|info| Reverse(Rank::of_slot(info)));
    listed
}
