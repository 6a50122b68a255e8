//! Asking about profiles and their data.

use super::{Draft, Manager};
use crate::{Load, Output, Request, RequestId, RequestKind, Ticket};
use crate::{worker::Destination, worker::ProfileJob, worker::Work};
use savegame_core::{Error, ErrorKind, Result, SaveGame};
use std::sync::Arc;

/// A profile has slots and [`ProfileData`](crate::ProfileData) of its own. Each request
/// about profiles ends in [`Output::Profiles`], or is refused with
/// [`QueueFull`](ErrorKind::QueueFull). Its receipt warns of whatever was amiss in the profiles'
/// files, as after a sync.
impl Manager {
    /// The name of the chosen profile. A manager starts with none, in the store's own slots.
    pub fn profile(&self) -> Option<&str> {
        self.profile.as_deref()
    }

    /// Lists the profiles, and repairs their files if the storage can be written.
    pub fn list_profiles(&mut self) -> Result<Ticket> {
        self.request_profiles(RequestKind::ListProfiles, None, ProfileJob::List)
    }

    /// Adds an empty profile, without choosing it.
    pub fn create_profile(&mut self, name: &str) -> Result<Ticket> {
        let job = ProfileJob::Create {
            name: name.to_owned(),
            clock: Arc::clone(&self.session.clock),
        };
        self.request_profiles(RequestKind::CreateProfile, Some(name), job)
    }

    /// Gives a profile another name. Its saves stay with it.
    pub fn rename_profile(&mut self, from: &str, to: &str) -> Result<Ticket> {
        let job = ProfileJob::Rename {
            from: from.to_owned(),
            to: to.to_owned(),
        };
        self.request_profiles(RequestKind::RenameProfile, Some(from), job)
    }

    /// Deletes a profile with all of its saves. It fails for the chosen one.
    ///
    /// A device that still has saves of the profile goes on listing it, and a sync may bring it back.
    pub fn delete_profile(&mut self, name: &str) -> Result<Ticket> {
        let job = ProfileJob::Delete(name.to_owned());
        self.request_profiles(RequestKind::DeleteProfile, Some(name), job)
    }

    /// Switches to a profile, or back to none, and ends the current run.
    ///
    /// Earlier requests go to the former profile. Until this one's result is polled, requests for
    /// slots and profile data are refused, since they would reach the wrong player if it failed.
    /// A choice that cannot be stored holds for this manager, with a warning.
    ///
    /// ```
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # use savegame::manager::*;
    /// # let mut saves = Manager::polled(store);
    /// saves.create_profile("Ann")?;
    /// saves.choose_profile(Some("Ann"))?;
    /// let _events = saves.poll();
    /// assert_eq!(saves.profile(), Some("Ann"));
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn choose_profile(&mut self, name: Option<&str>) -> Result<Ticket> {
        let job = ProfileJob::Choose(name.map(str::to_owned));
        self.request_profiles(RequestKind::ChooseProfile, name, job)
    }

    fn request_profiles(
        &mut self,
        kind: RequestKind,
        name: Option<&str>,
        job: ProfileJob,
    ) -> Result<Ticket> {
        self.submit(Draft::new(kind, name), Ok(Work::Profiles(job)))
    }

    pub(super) fn follow_profiles(&mut self, request: &Request, output: &Output) {
        let Output::Profiles(list) = output else {
            return;
        };
        self.profile.clone_from(&list.in_use);
        if request.kind == RequestKind::ChooseProfile {
            self.profile_choice = request.id;
            self.session = self.session.unstarted();
            self.timer.restart(self.session.play_time());
        }
    }

    pub(super) fn check_profile_is_settled(&self) -> Result<()> {
        if self.dispatcher.is_pending(RequestKind::ChooseProfile) {
            let message = "a profile is being chosen";
            return Err(
                Error::new(ErrorKind::Blocked, message).with_hint("ask again once that is done")
            );
        }
        Ok(())
    }

    pub(crate) fn profile_choice(&self) -> RequestId {
        self.profile_choice
    }

    pub(crate) fn load_profile_data<T: SaveGame>(
        &mut self,
        name: &str,
        initial: &T,
    ) -> Result<Ticket> {
        let mut draft = Draft::new(RequestKind::LoadProfileData, Some(name));
        let work = self.load_job(Load::slot(name).main::<T>()).and_then(|job| {
            let initial = self.capture(initial, &mut draft)?;
            Ok(Work::LoadOrCreate(job, Box::new(initial)))
        });
        self.submit(draft, work)
    }

    pub(crate) fn save_profile_data<T: SaveGame>(
        &mut self,
        name: &str,
        value: Result<&T>,
    ) -> Result<Ticket> {
        let mut draft = Draft::new(RequestKind::SaveProfileData, Some(name));
        let value = self.check_profile_is_settled().and(value);
        let document = value.and_then(|value| self.capture(value, &mut draft));
        let work = document.map(|it| self.save_work(Destination::ProfileData(name.to_owned()), it));
        self.submit(draft, work)
    }
}
