//! One running game, and the ways in which it gets back to its save.

use super::game::*;
use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use fastrand::Rng;
use savegame::Store;
use savegame_bevy::prelude::*;
use std::collections::BTreeMap;

/// How a game gets back to its save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Return {
    LoadOnly,
    BuildFirst,
    BuildAfterwards,
    OverFrames,
    /// The save is made while a state has cleared all levels.
    FromPause,
    /// The same app plays on for a while, and loads.
    Rewind,
}

pub const RETURNS: [Return; 6] = {
    use Return::*;
    [
        LoadOnly,
        BuildFirst,
        BuildAfterwards,
        OverFrames,
        FromPause,
        Rewind,
    ]
};

pub struct Twin {
    pub app: App,
    store: Store,
}

impl Twin {
    pub fn launch(store: Store, way: Return) -> Self {
        let mut app = new_app(match way {
            Return::OverFrames => plugin(&store).with_records_per_frame(40),
            _ => plugin(&store),
        });
        if way == Return::BuildAfterwards {
            app.insert_resource(Unprepared);
        }
        app.update();
        Self { app, store }
    }

    pub fn run(&mut self, commands: impl FnOnce(&mut Commands)) {
        self.app.succeed(commands);
        while !world_is_ready(self.app.world()) {
            self.app.succeed(|_| {});
        }
    }

    pub fn levels(&self) -> (String, Vec<String>) {
        let saved = self.app.world().resource::<SavedWorld>();
        let mut cells = Vec::from_iter(saved.streamed_levels().map(str::to_owned));
        cells.sort();
        (saved.map().unwrap().to_owned(), cells)
    }

    pub fn stream_in(&mut self, name: &str) {
        build(self.app.world_mut(), name);
        self.run(|commands| commands.stream_in(name));
    }

    pub fn save_and_return(&mut self, turn: u32, way: Return, random: &mut Rng) {
        if way == Return::FromPause {
            self.run(|commands| commands.set_state(Screen::Paused));
        }
        self.app.save();
        let (map, cells) = self.levels();
        if way == Return::Rewind {
            for turn in 1000 * (turn + 1)..1000 * (turn + 1) + 6 {
                (self.next_move(random, turn).iter()).for_each(|it| self.play(turn, it));
            }
            for name in CELLS
                .iter()
                .filter(|name| !cells.iter().any(|it| it == *name))
            {
                self.run(|commands| commands.stream_out(name));
            }
        } else {
            *self = Self::launch(self.store.clone(), way);
        }
        self.app.insert_resource(Serial(turn * 1000 + 200));
        if way == Return::BuildFirst {
            self.run(|commands| commands.travel(&map));
            cells.iter().for_each(|it| self.stream_in(it));
        }
        self.run(|commands| commands.load_game("Slot"));
        if way == Return::BuildAfterwards {
            build(self.app.world_mut(), &map);
            self.run(|_| {});
        }
        let loaded = self.levels().1;
        (cells.iter().filter(|it| !loaded.contains(it))).for_each(|it| self.stream_in(it));
    }

    pub fn tags(&mut self) -> BTreeMap<Tag, Entity> {
        let mut query = self.app.world_mut().query::<(&Tag, Entity)>();
        let all = query.iter(self.app.world());
        let (count, tags) = (all.len(), BTreeMap::from_iter(all.map(|it| (*it.0, it.1))));
        assert_eq!(tags.len(), count, "an entity is there twice");
        tags
    }
}
