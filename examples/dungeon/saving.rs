//! All of the saving and loading. This is the file to copy.
//!
//! The hero is a save's main section. Monsters and chests are actors of the world, which also keeps
//! the level that the hero is not in.

use crate::game::{FIRST_MAP, Game};
use crate::saved::{Hero, Prefs};
use savegame::manager::screen::{Purpose, SlotScreen};
use savegame::manager::{
    BlockScope, Event, Load, Manager, Output, RequestKind, Save, Snapshot, Warning,
};
use savegame::settings::Settings;
use savegame::world::World;
use savegame::{Document, ReportEntry, Result, SlotInfo, Store};
use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

pub struct Saves {
    pub manager: Manager,
    pub world: World<Game>,
    pub settings: Settings<Prefs>,
    slots: Vec<SlotInfo>,
    /// The pictures of the listed slots.
    pub thumbnails: HashMap<String, Vec<u8>>,
    /// The latest news for the player.
    pub message: String,
}

impl Saves {
    /// Keeps everything in `folder`, or else where the system keeps saves and settings.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let (store, settings) = match folder {
            Some(folder) => (
                Store::open(folder)?,
                Settings::open(folder.join("settings.toml"), Prefs::default())?,
            ),
            None => (
                Store::for_app("savegame", "Dungeon")?,
                Settings::for_app("savegame", "Dungeon", Prefs::default())?,
            ),
        };
        let mut manager = Manager::new(store);
        manager.options_mut().manual_slots = 3;

        let mut world = World::new();
        world.class(|game: &mut Game| &mut game.monsters)?;
        world.class(|game: &mut Game| &mut game.chests)?;
        world.set_map_builder(Game::build_map);

        Ok(Self {
            manager,
            world,
            settings,
            slots: Vec::new(),
            thumbnails: HashMap::new(),
            message: String::new(),
        })
    }

    pub fn new_game(&mut self) -> Result<Game> {
        let mut game = Game::new();
        self.manager.new_game();
        self.world.new_game();
        self.world.travel(FIRST_MAP, &mut game)?;
        Ok(game)
    }

    pub fn travel(&mut self, map: &str, game: &mut Game) -> Result<()> {
        self.world.travel(map, game)?;
        self.manager.request_autosave();
        Ok(())
    }

    /// Captures the game now, and writes it in the background to `place`, such as `Save::quick`.
    pub fn save(&mut self, game: &mut Game, place: impl FnOnce(Document) -> Save) -> Result<()> {
        let document = self.capture(game)?;
        self.manager.write(place(document)).map(drop)
    }

    fn capture(&mut self, game: &mut Game) -> Result<Document> {
        let mut document = self.manager.new_document();
        document.insert(Document::MAIN, &game.hero)?;
        self.world.capture(game, &mut document)?;

        // A game with graphics would put a PNG here.
        let picture = game.picture(game.hero.at.plus(-7, -2), 15, 5);
        document.set_thumbnail(Some(picture.as_bytes()));
        let metadata = document.metadata_mut();
        metadata.title = format!("{}, {} gold", self.settings.value.name, game.hero.gold);
        metadata.location = self.world.map().unwrap_or_default().into();
        Ok(document)
    }

    /// Reads, checks and migrates a save in the background. `update` applies it.
    pub fn load(&mut self, load: Load) -> Result<()> {
        let load = load.main::<Hero>().world(&self.world);
        self.manager.read(load).map(drop)
    }

    fn restore(&mut self, save: &Snapshot, game: &mut Game) -> Result<()> {
        // The world goes first: it can still refuse, and then nothing has changed.
        self.manager.restore_world(save, &mut self.world, game)?;
        let hero = save.document().restore(Document::MAIN, &mut game.hero);
        hero.map(drop)
    }

    /// Lists the slots in the background, for `slot_screen`.
    pub fn list(&mut self) -> Result<()> {
        self.manager.list_as::<Hero>().map(drop)
    }

    pub fn slot_screen(&self, purpose: Purpose) -> SlotScreen {
        SlotScreen::new(&self.manager, purpose, &self.slots)
    }

    /// Whether the game or the listing is about to be replaced, so that input must wait.
    pub fn is_reading(&self) -> bool {
        (self.manager.pending()).any(|it| matches!(it.kind, RequestKind::Load | RequestKind::List))
    }

    /// Call this once a frame.
    pub fn update(&mut self, game: &mut Game) -> Result<()> {
        for event in self.manager.poll() {
            if let Err(error) = self.handle(event, game) {
                self.message = error.to_string();
            }
        }
        if game.hero.health == 0 {
            self.manager.block("death", BlockScope::AllSaves);
        } else {
            self.manager.unblock("death");
        }
        self.manager.options_mut().autosave_interval_seconds = self.settings.value.autosave_seconds;
        if self.manager.autosave_due() {
            self.save(game, Save::auto)?;
        }
        Ok(())
    }

    fn handle(&mut self, event: Event, game: &mut Game) -> Result<()> {
        match event {
            Event::Finished(receipt, Output::Saved(_)) => {
                self.message = format!("Saved {}.", receipt.request.slot.unwrap_or_default());
            }
            Event::Finished(receipt, Output::Loaded(save)) => {
                self.restore(&save, game)?;
                self.message = format!("Loaded {}.", save.slot().unwrap_or_default());
                // A player needs to hear of lost progress, but not of migrations.
                for warning in receipt.warnings {
                    if let Warning::Skipped(_) | Warning::Report(ReportEntry::Recovered { .. }) =
                        warning
                    {
                        self.message += &format!(" Note: {warning}.");
                    }
                }
            }
            Event::Finished(_, Output::Slots(slots)) => {
                self.slots = slots;
                self.thumbnails.clear();
                for slot in &self.slots {
                    self.manager.thumbnail(&slot.name)?;
                }
            }
            Event::Finished(receipt, Output::Thumbnail(picture)) => {
                self.thumbnails.extend(receipt.request.slot.zip(picture));
            }
            Event::Failed(_, error) => self.message = error.to_string(),
            _ => {}
        }
        Ok(())
    }

    /// Saves a last time, and waits until everything is on the disk.
    pub fn quit(&mut self, game: &mut Game) -> Result<()> {
        let limit = Duration::from_secs(10);
        if game.hero.health == 0 {
            return self.manager.flush(limit);
        }
        let document = self.capture(game)?;
        self.manager.write_on_exit(Save::auto(document), limit)
    }
}
