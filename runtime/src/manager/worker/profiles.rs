//! Named profiles. A profile's folder is named by a number, and one index gives each number its
//! name, so that a rename is a single atomic write.

use super::{Folder, Notes};
use crate::manager::ProfileList;
use crate::store::fold_name;
use crate::{AsyncStore, Document, Error, ErrorKind, Header, Replace, Result, SaveGame};

const FOLDER: &str = "profiles";
const INDEX: &str = "index";
/// How often a change starts again because another process got in between.
const ATTEMPTS: usize = 8;

pub(in crate::manager) enum ProfileJob {
    List,
    Create(String),
    Rename { from: String, to: String },
    Delete(String),
    Choose(Option<String>),
}

/// Saved on players' machines: a change to these types needs a schema.
#[derive(SaveGame, Clone, Default, PartialEq)]
#[save(crate = crate)]
struct ProfileIndex {
    profiles: Vec<ProfileEntry>,
    last_chosen: Option<u64>,
    /// Numbers are not used again, so a new profile never finds what another left behind.
    last_number: u64,
}

#[derive(SaveGame, Clone, PartialEq)]
#[save(crate = crate)]
struct ProfileEntry {
    number: u64,
    name: String,
}

impl ProfileJob {
    pub(super) async fn run(
        self,
        root: &AsyncStore,
        folder: &mut Folder,
        _notes: &mut Notes,
    ) -> Result<ProfileList> {
        let store = root.within(FOLDER);
        let mut attempts = 0;
        let index = loop {
            attempts += 1;
            match self.attempt(&store, folder).await {
                Err(error) if error.kind() == ErrorKind::Conflict && attempts < ATTEMPTS => {}
                index => break index?,
            }
        };
        if let Self::Choose(_) = self {
            *folder = match index.last_chosen {
                Some(number) => folder_of(&store, number),
                None => Folder::new(root.clone()),
            };
        }
        Ok(ProfileList {
            last_chosen: index.name_of(index.last_chosen),
            in_use: index.name_of(folder.profile),
            names: index.profiles.into_iter().map(|it| it.name).collect(),
        })
    }

    async fn attempt(&self, store: &AsyncStore, in_use: &Folder) -> Result<ProfileIndex> {
        let (before, seen) = match store.load::<ProfileIndex>(INDEX).await {
            Ok(loaded) => (loaded.value.clone(), loaded.header().map(Header::id)),
            Err(error) if error.kind() == ErrorKind::Missing => Default::default(),
            Err(error) => return Err(error),
        };
        let mut index = before.clone();
        match self {
            Self::List => {}
            Self::Create(name) => {
                index.check_free(name, None)?;
                let number = unused_number(store, index.last_number).await?;
                let name = name.clone();
                index.profiles.push(ProfileEntry { number, name });
                index.last_number = number;
            }
            Self::Rename { from, to } => {
                let at = index.position(from)?;
                index.check_free(to, Some(from))?;
                index.profiles[at].name.clone_from(to);
            }
            Self::Delete(name) => {
                let number = index.profiles.remove(index.position(name)?).number;
                if in_use.profile == Some(number) {
                    let message = format!("the profile {name:?} is in use; choose another first");
                    return Err(Error::new(ErrorKind::Blocked, message));
                }
                index.last_chosen.take_if(|chosen| *chosen == number);
                // First, so that a delete that stops halfway can be asked for again.
                empty(&folder_of(store, number)).await?;
            }
            Self::Choose(name) => {
                let at = name.as_deref().map(|it| index.position(it)).transpose()?;
                index.last_chosen = at.map(|at| index.profiles[at].number);
            }
        }
        if index != before {
            let replace = seen.map_or(Replace::Nothing, Replace::Only);
            store.write(INDEX, &Document::of(&index)?, replace).await?;
        }
        Ok(index)
    }
}

impl ProfileIndex {
    fn name_of(&self, number: Option<u64>) -> Option<String> {
        let found = self.profiles.iter().find(|it| Some(it.number) == number);
        found.map(|it| it.name.clone())
    }

    fn position(&self, name: &str) -> Result<usize> {
        let found = self.profiles.iter().position(|it| it.name == name);
        found.ok_or_else(|| Error::new(ErrorKind::Missing, format!("there is no profile {name:?}")))
    }

    fn check_free(&self, name: &str, except: Option<&str>) -> Result<()> {
        if name.trim().is_empty() {
            let message = "a profile's name is blank; choose another";
            return Err(Error::new(ErrorKind::BadName, message));
        }
        let names = self.profiles.iter().map(|it| it.name.as_str());
        let mut others = names.filter(|&other| Some(other) != except);
        match others.find(|other| fold_name(other) == fold_name(name)) {
            Some(twin) => {
                let message = format!("there is a profile {twin:?} already; choose another name");
                Err(Error::new(ErrorKind::NameTaken, message))
            }
            None => Ok(()),
        }
    }
}

fn folder_of(store: &AsyncStore, number: u64) -> Folder {
    Folder {
        profile: Some(number),
        ..Folder::new(store.within(&number.to_string()))
    }
}

/// An index that was lost, or came from its backup, does not know every folder.
async fn unused_number(store: &AsyncStore, mut number: u64) -> Result<u64> {
    loop {
        number = number.wrapping_add(1);
        let folder = folder_of(store, number);
        if folder.slots.list().await?.is_empty() && folder.data().list().await?.is_empty() {
            return Ok(number);
        }
    }
}

async fn empty(folder: &Folder) -> Result<()> {
    for store in [&folder.slots, &folder.data()] {
        for info in store.list().await? {
            store.delete(&info.name).await?;
        }
    }
    Ok(())
}
