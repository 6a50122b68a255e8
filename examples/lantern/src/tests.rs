//! The game without a window, over several launches on one folder.

use crate::things::*;
use crate::{Screen, maps, menus, play, saving};
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use savegame::Store;
use savegame::settings::Settings;
use savegame_bevy::prelude::*;
use std::path::Path;
use std::time::Duration;

struct Game(App);

impl Game {
    /// Launches it, and takes "Continue".
    fn launch(folder: &Path) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, StatesPlugin, AssetPlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                100,
            )))
            .init_asset::<Image>()
            .init_resource::<ButtonInput<KeyCode>>()
            .add_plugins((play::plugin, menus::plugin));
        let settings = Settings::open(folder.join("settings.toml"), Prefs::default());
        saving::add(&mut app, Store::open(folder).unwrap(), settings.unwrap());
        app.world()
            .resource::<SavedWorld>()
            .check_schemas()
            .unwrap();
        let mut game = Self(app);
        game.press(KeyCode::Enter);
        assert_eq!(game.screen(), Screen::Playing);
        game
    }

    /// Runs some frames, in each of which the storage catches up.
    fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.0.update();
            let world = self.0.world_mut();
            world.resource_mut::<ButtonInput<KeyCode>>().reset_all();
            world
                .resource_mut::<Saves>()
                .flush(Duration::from_secs(60))
                .unwrap();
        }
    }

    fn press(&mut self, key: KeyCode) {
        self.0
            .world_mut()
            .resource_mut::<ButtonInput<KeyCode>>()
            .press(key);
        self.run(5);
    }

    fn hero<C: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self) -> Mut<'_, C> {
        let world = self.0.world_mut();
        let hero = world.query_filtered::<Entity, With<Hero>>().single(world);
        world.get_mut(hero.unwrap()).unwrap()
    }

    fn go_to(&mut self, column: usize, row: usize) {
        *self.hero() = maps::place(column, row);
        self.run(4);
    }

    fn count<C: Component>(&mut self) -> usize {
        let world = self.0.world_mut();
        world.query::<&C>().iter(world).len()
    }

    fn screen(&self) -> Screen {
        *self.0.world().resource::<State<Screen>>().get()
    }

    fn map(&self) -> &str {
        self.0.world().resource::<SavedWorld>().map().unwrap()
    }

    /// Takes a gem and the potion, and goes down to the cave's campfire.
    fn play_to_the_cave(&mut self) {
        for (column, row) in [(2, 6), (17, 7), (18, 3), (2, 7)] {
            self.go_to(column, row);
        }
    }

    #[track_caller]
    fn assert_played_to_the_cave(&mut self) {
        assert_eq!(self.map(), "Cave");
        assert_eq!(*self.hero::<Transform>(), maps::place(2, 7));
        assert_eq!(self.hero::<Purse>().gems, 1);
        assert_eq!(self.hero::<Health>().hearts, 5);
        let icon = self.hero::<Inventory>().0[0].icon.clone();
        assert_eq!(icon.path().unwrap().to_string(), "potion.png");
        self.go_to(1, 3);
        assert_eq!((self.map(), self.screen()), ("Village", Screen::Playing));
        assert_eq!(self.count::<Pickup>(), 2);
    }
}

#[test]
fn a_game_that_is_killed_goes_on_from_the_campfire() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::launch(folder.path());
    game.play_to_the_cave();
    game.go_to(5, 2);
    assert_eq!(game.hero::<Purse>().gems, 2);
    drop(game);
    Game::launch(folder.path()).assert_played_to_the_cave();
}

#[test]
fn quitting_keeps_the_night_the_loot_and_the_settings() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::launch(folder.path());
    game.run(460);
    let world = game.0.world_mut();
    let slime = *(world
        .query_filtered::<&Transform, With<Slime>>()
        .single(world))
    .unwrap();
    game.hero::<Transform>().translation = slime.translation - Vec3::Y * maps::TILE;
    let (down, enter) = (KeyCode::ArrowDown, KeyCode::Enter);
    for key in [
        KeyCode::Space,
        KeyCode::Escape,
        down,
        down,
        down,
        enter,
        down,
        down,
        enter,
    ] {
        game.press(key);
    }
    drop(game);

    let mut game = Game::launch(folder.path());
    assert_eq!((game.count::<Slime>(), game.count::<Pickup>()), (0, 5));
    assert_eq!(*game.0.world().resource::<State<Sky>>(), Sky::Night);
    assert!(game.0.world().resource::<Prefs>().always_run);
    game.run(460);
    assert_eq!(*game.0.world().resource::<State<Sky>>(), Sky::Day);
}

#[test]
fn the_load_screen_loads_the_chosen_slot() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::launch(folder.path());
    game.play_to_the_cave();
    game.go_to(1, 3);
    let (down, enter) = (KeyCode::ArrowDown, KeyCode::Enter);
    for key in [KeyCode::F5, KeyCode::Escape, down, down, enter, down, enter] {
        game.press(key);
    }
    game.assert_played_to_the_cave();
}

/// That release kept the gems in `Health`.
#[test]
fn a_save_of_the_first_release_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let save = include_bytes!("../saves/release-1.sav");
    std::fs::write(folder.path().join("Checkpoint 1.sav"), save).unwrap();
    let mut game = Game::launch(folder.path());
    assert_eq!(game.hero::<Health>().max, 5);
    game.assert_played_to_the_cave();
}
