//! Every screen, around a game of one button. Add a folder's name to keep the saves there.

use eframe::egui::{self, CentralPanel, Panel, Ui};
use savegame::manager::screen::Purpose;
use savegame::manager::{Event, Manager, Output};
use savegame::{SaveGame, Store, backend::MemoryBackend};
use savegame_egui::{
    Inspector, LoadingOverlay, Notices, ProfilesPanel, SavingIndicator, SlotsPanel, Text,
};

#[derive(SaveGame, Default)]
struct Game {
    gold: u32,
    finds: Vec<String>,
}

enum Menu {
    Closed,
    Slots(Box<SlotsPanel>),
    Profiles(ProfilesPanel),
}

struct App {
    game: Game,
    saves: Manager,
    menu: Menu,
    indicator: SavingIndicator,
    overlay: LoadingOverlay,
    notices: Notices,
    inspector: Inspector,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut saves = Manager::new(match std::env::args_os().nth(1) {
        Some(folder) => Store::open(folder)?,
        None => Store::new(MemoryBackend::new()),
    });
    let app = App {
        game: Game::default(),
        inspector: Inspector::new(&mut saves),
        saves,
        menu: Menu::Slots(Box::new(SlotsPanel::new(Purpose::Load))),
        indicator: SavingIndicator::default(),
        overlay: LoadingOverlay::default(),
        notices: Notices::default(),
    };
    Ok(eframe::run_native(
        "Menus",
        <_>::default(),
        Box::new(|_| Ok(Box::new(app))),
    )?)
}

impl App {
    fn handle(&mut self, event: &Event) {
        match &mut self.menu {
            Menu::Closed => {}
            Menu::Slots(panel) => panel.handle(event),
            Menu::Profiles(panel) => panel.handle(event),
        }
        self.indicator.handle(event);
        self.overlay.handle(event);
        self.notices.handle(event);
        if let Event::Finished(_, Output::Loaded(save)) = event
            && let Err(error) = self.saves.restore(save, &mut self.game)
        {
            self.notices.failed(Text::LoadFailed, &error);
        }
    }

    fn buttons(&mut self, ui: &mut Ui) {
        for (name, purpose) in [("Save…", Purpose::Save), ("Load…", Purpose::Load)] {
            if ui.button(name).clicked() {
                self.menu = Menu::Slots(Box::new(SlotsPanel::new(purpose)));
            }
        }
        if ui.button("Profiles…").clicked() {
            self.menu = Menu::Profiles(ProfilesPanel::new());
        }
        if ui
            .button(format!("Dig ({} gold)", self.game.gold))
            .clicked()
        {
            self.game.gold += 5;
            self.game
                .finds
                .push(format!("nugget {}", self.game.finds.len() + 1));
            self.saves.session_mut().title = format!("{} gold in the mine", self.game.gold);
        }
        if ui.button("Light or dark").clicked() {
            ui.ctx()
                .set_theme(egui::Theme::from_dark_mode(!ui.visuals().dark_mode));
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        for event in self.saves.poll() {
            self.handle(&event);
        }
        Panel::top("buttons").show(ui, |ui| ui.horizontal(|ui| self.buttons(ui)));
        let (saves, game) = (&mut self.saves, &mut self.game);
        Panel::right("inspector")
            .default_size(340.0)
            .show(ui, |ui| self.inspector.show(ui, saves, game));
        let is_done = CentralPanel::default().show(ui, |ui| match &mut self.menu {
            Menu::Closed => false,
            Menu::Slots(panel) => panel.show(ui, saves, game).is_some(),
            Menu::Profiles(panel) => panel
                .show(ui, saves)
                .then(|| *game = Game::default())
                .is_some(),
        });
        if is_done.inner {
            self.menu = Menu::Closed;
        }
        self.indicator.show(ui.ctx(), saves);
        self.overlay.show(ui.ctx(), saves);
        self.notices.show(ui.ctx());
    }
}
