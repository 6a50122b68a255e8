//! The editor's state, and what its commands do.

use crate::file::{File, Origin, Shelf};
use crate::host::{self, Host};
use crate::views::{self, Sizes, Values};
use eframe::egui::{Context, TextureHandle, Ui, ViewportCommand};
use savegame::ErrorKind;
use savegame_desk::{Access, Save, Writing, files};
use savegame_egui::shared::{ChangeList, load_picture};

/// The whole program.
pub struct Editor {
    pub(crate) shelf: Shelf,
    pub(crate) open: Option<Open>,
    pub(crate) tab: Tab,
    pub(crate) question: Option<Question>,
    pub(crate) status: Option<Status>,
    /// What is typed into the banner's field for a key.
    pub(crate) key: String,
    pub(crate) access: Access,
    pub(crate) host: Host,
    ctx: Context,
    may_quit: bool,
    title: String,
}

/// The save that is being looked at.
pub(crate) struct Open {
    pub file: File,
    /// The file as it was read or last written, to notice another writer.
    pub bytes: Vec<u8>,
    pub save: Save,
    pub picture: Option<TextureHandle>,
    pub values: Values,
    pub other: Option<(File, Save)>,
    pub changes: ChangeList,
    pub sizes: Sizes,
    /// The revision that was last downloaded.
    downloaded: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tab {
    Values,
    Compare,
    Size,
    About,
}

/// The outcome of the last command.
pub(crate) enum Status {
    Done(String),
    Failed(String),
}

/// What would drop the edits.
pub(crate) enum Departure {
    Open(Box<File>, Option<Shelf>),
    Quit,
}

pub(crate) enum Question {
    Unsaved(Departure),
    /// The game has saved since the file was opened.
    Conflict,
    Copy {
        name: String,
        problem: Option<String>,
    },
}

impl Open {
    pub fn has_unsaved_edits(&self) -> bool {
        self.values.is_typing()
            || (self.save.is_edited() && self.downloaded != Some(self.save.revision()))
    }
}

impl Editor {
    /// An editor with nothing open.
    pub fn new(ctx: &Context) -> Self {
        crate::theme::install(ctx);
        Self {
            shelf: Shelf::default(),
            open: None,
            tab: Tab::Values,
            question: None,
            status: None,
            key: String::new(),
            access: Access::default(),
            host: Host::default(),
            ctx: ctx.clone(),
            may_quit: false,
            title: String::new(),
        }
    }

    /// Opens a file, or the newest save in a folder, and lists the saves beside it.
    #[cfg(not(target_family = "wasm"))]
    pub fn open_path(&mut self, path: &std::path::Path) {
        match Shelf::around(path) {
            (shelf, Some(file)) => self.leave(Departure::Open(Box::new(file), Some(shelf))),
            (_, None) => self.fail(format!("There is no save in {}.", path.display())),
        }
    }

    /// Runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        host::receive(self, ui.ctx());
        if ui.input(|it| it.viewport().close_requested())
            && !self.may_quit
            && self.has_unsaved_edits()
        {
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.question = Some(Question::Unsaved(Departure::Quit));
        }
        views::show(self, ui);

        let mark = if self.has_unsaved_edits() { "• " } else { "" };
        let file = self
            .open
            .as_ref()
            .map(|it| format!("{mark}{} – ", it.file.file_name()));
        let title = format!("{}Save editor", file.unwrap_or_default());
        if title != self.title {
            self.host
                .announce(&self.ctx, &title, self.has_unsaved_edits());
            self.title = title;
        }
    }

    fn has_unsaved_edits(&self) -> bool {
        self.open.as_ref().is_some_and(Open::has_unsaved_edits)
    }

    /// Asks first if there are unsaved edits.
    pub(crate) fn leave(&mut self, departure: Departure) {
        match self.has_unsaved_edits() {
            true => self.question = Some(Question::Unsaved(departure)),
            false => self.depart(departure),
        }
    }

    pub(crate) fn depart(&mut self, departure: Departure) {
        let Departure::Open(file, shelf) = departure else {
            self.may_quit = true;
            return self.ctx.send_viewport_cmd(ViewportCommand::Close);
        };
        let Some((bytes, save)) = self.read(&file) else {
            return;
        };
        match shelf {
            Some(shelf) => self.shelf = shelf,
            None => self.shelf.rescan(),
        }
        let has_values = save.entries().len() > 0;
        (self.tab, self.status) = (if has_values { Tab::Values } else { Tab::About }, None);
        self.open = Some(Open {
            picture: save.thumbnail().and_then(|it| load_picture(&self.ctx, it)),
            file: *file,
            bytes,
            save,
            values: Values::default(),
            other: None,
            changes: ChangeList::default(),
            sizes: Sizes::default(),
            downloaded: None,
        });
        self.ctx.request_repaint();
    }

    fn read(&mut self, file: &File) -> Option<(Vec<u8>, Save)> {
        let bytes = file
            .read()
            .inspect_err(|error| self.fail(format!("{} cannot be read: {error}.", file.name)));
        let bytes = bytes.ok()?;
        let save = Save::open(&bytes, file.path(), &self.access);
        Some((bytes, save))
    }

    /// A comparison starts with the slot's next older copy, which is the usual one to want.
    pub(crate) fn turn_to(&mut self, tab: Tab) {
        self.tab = tab;
        self.ctx.request_repaint();
        let open = self
            .open
            .as_ref()
            .filter(|it| tab == Tab::Compare && it.other.is_none());
        if let Some(older) = open.and_then(|it| self.shelf.copy_before(&it.file)) {
            self.compare_with(older);
        }
    }

    pub(crate) fn compare_with(&mut self, file: File) {
        if let (Some((_, save)), Some(open)) = (self.read(&file), &mut self.open) {
            (open.other, self.tab) = (Some((file, save)), Tab::Compare);
        }
    }

    pub(crate) fn unlock(&mut self) {
        let Some(keys) = savegame_desk::parse_keys(&self.key) else {
            return self.fail("A key is 64 hex digits.".into());
        };
        self.access.keys.extend(keys);
        self.key.clear();
        if let Some(open) = &self.open {
            self.leave(Departure::Open(Box::new(open.file.clone()), None));
        }
    }

    /// Applies what is being typed, and says whether nothing is left in the way of a write.
    fn settle(&mut self) -> bool {
        let settled = self
            .open
            .as_mut()
            .map(|it| it.values.apply_typed(&mut it.save));
        settled.is_some_and(|it| {
            it.map_err(|why| self.fail(format!("Not saved. {why}")))
                .is_ok()
        })
    }

    /// Says whether the edits are safe now.
    pub(crate) fn save(&mut self) -> bool {
        let Some(open) = self.settle().then_some(self.open.as_mut()).flatten() else {
            return false;
        };
        let written = match (open.save.writing(), &open.file.origin) {
            (Writing::Nowhere, _) => return false,
            (Writing::AsCopy, _) => {
                self.ask_for_copy();
                return false;
            }
            _ if !open.has_unsaved_edits() => return true,
            (_, Origin::Disk(path)) => open.save.write_over(path, &mut open.bytes).map(|kept| {
                let kept = kept.unwrap_or_default();
                format!(
                    "Saved. The previous file is {}.",
                    kept.file_name().unwrap_or_default().display()
                )
            }),
            (_, Origin::Memory(_)) => {
                let name = open.file.file_name().to_owned();
                self.write_copy(&name)
                    .map(|()| format!("Downloaded {name}. The file that you opened is as it was."))
            }
        };
        self.shelf.rescan();
        match &written {
            Ok(message) => self.status = Some(Status::Done(message.clone())),
            Err(error) if error.kind() == ErrorKind::Conflict => {
                self.question = Some(Question::Conflict)
            }
            Err(error) => self.fail(format!("Not saved: {error}.")),
        }
        written.is_ok()
    }

    pub(crate) fn ask_for_copy(&mut self) {
        let Some(open) = self.settle().then_some(self.open.as_ref()).flatten() else {
            return;
        };
        let slot = open.file.slot_file_name();
        let word = if open.save.condition() == savegame_desk::Condition::Salvaged {
            "salvaged"
        } else {
            "copy"
        };
        let name = format!("{} {word}.sav", slot.trim_end_matches(".sav"));
        self.question = Some(Question::Copy {
            name,
            problem: None,
        });
    }

    /// Writes a new file, and goes on in it if that is on disk.
    pub(crate) fn save_copy(&mut self, name: &str) -> Result<(), String> {
        let own = self
            .open
            .as_ref()
            .map(|it| it.file.clone())
            .ok_or("No save is open.")?;
        let name = format!("{}.sav", name.trim().trim_end_matches(".sav"));
        if name.contains(['/', '\\']) || files::slot(&name).is_none() {
            return Err("A game would not find a save of that name.".into());
        } else if name.eq_ignore_ascii_case(own.file_name()) {
            return Err("The copy needs a name of its own.".into());
        }
        self.write_copy(&name).map_err(|error| match error.kind() {
            ErrorKind::NameTaken => "There is already a file of that name.".to_owned(),
            _ => format!("Not saved: {error}."),
        })?;
        if let Origin::Disk(path) = &own.origin {
            let mut copy = File::on_disk(&path.with_file_name(&name), path);
            copy.name = format!(
                "{}{name}",
                &own.name[..own.name.len() - own.file_name().len()]
            );
            self.depart(Departure::Open(Box::new(copy), None));
        }
        self.status = Some(Status::Done(format!(
            "Saved {name}, and left {} as it was. For the game to load the copy in its place, name it {}.",
            own.file_name(),
            own.slot_file_name()
        )));
        Ok(())
    }

    fn write_copy(&mut self, name: &str) -> savegame::Result<()> {
        let Some(open) = &mut self.open else {
            return Ok(());
        };
        let bytes = open.save.to_bytes()?;
        match &open.file.origin {
            Origin::Disk(path) => files::create(&path.with_file_name(name), &bytes),
            Origin::Memory(_) => {
                host::download(name, &bytes).map(|()| open.downloaded = Some(open.save.revision()))
            }
        }
    }

    pub(crate) fn fail(&mut self, message: String) {
        self.status = Some(Status::Failed(message));
    }
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
