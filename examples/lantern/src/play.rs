//! The rules of the game. They need no window.

use crate::Screen;
use crate::maps::{self, TILE, Tiles};
use crate::things::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use savegame::manager::{Load, SlotKind};
use savegame_bevy::prelude::*;
use std::time::Duration;

const HALF_A_DAY: Duration = Duration::from_secs(45);

/// The last thing that the player was told, and for how much longer it shows.
#[derive(Resource, Default)]
pub struct Notice(pub String, pub Timer);

pub fn tell(commands: &mut Commands, text: impl Into<String>) {
    commands.insert_resource(Notice(
        text.into(),
        Timer::from_seconds(4.0, TimerMode::Once),
    ));
}

pub fn plugin(app: &mut App) {
    let rules = (
        walk, pick_up, strike, drink, creep, turn_sky, leave, use_keys,
    );
    app.init_state::<Screen>()
        .init_state::<Sky>()
        .init_resource::<SkyChanged>()
        .init_resource::<Tiles>()
        .init_resource::<Notice>()
        .add_systems(Update, rules.chain().run_if(in_state(Screen::Playing)))
        .add_systems(
            OnEnter(Screen::Playing),
            |mut time: ResMut<Time<Virtual>>| time.unpause(),
        )
        .add_systems(
            OnExit(Screen::Playing),
            |mut time: ResMut<Time<Virtual>>| time.pause(),
        );
}

pub fn start(mut commands: Commands, time: Res<Time>) {
    commands.new_game();
    commands.insert_resource(SkyChanged(time.elapsed()));
    commands.set_state(Sky::Day);
    commands.spawn((
        Saved::persistent("hero"),
        Hero,
        Health { hearts: 5, max: 5 },
        Purse::default(),
        Inventory::default(),
        maps::place(4, 4),
    ));
    commands.travel("Village");
    commands.set_state(Screen::Loading);
}

pub fn load(commands: &mut Commands, save: Load) {
    commands.load_game_with(save);
    commands.set_state(Screen::Loading);
}

type HeroPlace<'w, 's> = Single<'w, 's, &'static Transform, With<Hero>>;

fn is_within(a: &Transform, b: &Transform, tiles: f32) -> bool {
    a.translation.xy().distance(b.translation.xy()) < tiles * TILE
}

#[derive(SystemParam)]
pub struct Danger<'w, 's> {
    hero: HeroPlace<'w, 's>,
    slimes: Query<'w, 's, &'static Transform, With<Slime>>,
}

impl Danger<'_, '_> {
    pub fn is_near(&self) -> bool {
        self.slimes.iter().any(|it| is_within(it, &self.hero, 3.0))
    }
}

/// Takes a step unless a wall is in the way, and tells whether it has.
fn step(transform: &mut Transform, step: Vec2, tiles: &Tiles) -> bool {
    let front = transform.translation.xy() + step + step.normalize_or_zero() * TILE * 0.4;
    let is_free = !tiles.is_solid(front);
    if is_free {
        transform.translation += step.extend(0.0);
    }
    is_free
}

fn walk(
    mut hero: Single<&mut Transform, With<Hero>>,
    keys: Res<ButtonInput<KeyCode>>,
    (time, tiles, prefs): (Res<Time>, Res<Tiles>, Res<Prefs>),
) {
    let runs = prefs.always_run || keys.pressed(KeyCode::ShiftLeft);
    let distance = TILE * time.delta_secs() * if runs { 5.0 } else { 3.0 };
    for (key, direction) in [
        (KeyCode::ArrowLeft, Vec2::NEG_X),
        (KeyCode::ArrowRight, Vec2::X),
        (KeyCode::ArrowDown, Vec2::NEG_Y),
        (KeyCode::ArrowUp, Vec2::Y),
    ] {
        if keys.pressed(key) {
            step(&mut hero, direction * distance.min(TILE / 2.0), &tiles);
        }
    }
}

fn pick_up(
    hero: Single<(&Transform, &mut Purse, &mut Inventory)>,
    pickups: Query<(Entity, &Transform, &Pickup)>,
    mut commands: Commands,
) {
    let (hero, mut purse, mut inventory) = hero.into_inner();
    for (entity, _, pickup) in pickups.iter().filter(|it| is_within(it.1, hero, 0.7)) {
        match pickup {
            Pickup::Gem => purse.gems += 1,
            Pickup::Item(item) => inventory.0.push(item.clone()),
        }
        commands.entity(entity).despawn();
    }
}

fn strike(
    hero: HeroPlace,
    slimes: Query<(Entity, &Transform), With<Slime>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
) {
    for (slime, place) in slimes.iter().filter(|it| is_within(it.1, &hero, 1.6)) {
        if keys.just_pressed(KeyCode::Space) {
            commands.entity(slime).despawn();
            commands.spawn((Pickup::Gem, *place));
        }
    }
}

fn drink(hero: Single<(&mut Health, &mut Inventory)>, keys: Res<ButtonInput<KeyCode>>) {
    let (mut health, mut inventory) = hero.into_inner();
    let potion = inventory.0.iter().position(|it| it.name == "potion");
    if let Some(potion) = potion.filter(|_| keys.just_pressed(KeyCode::KeyH)) {
        inventory.0.remove(potion);
        health.hearts = health.max;
    }
}

fn creep(
    hero: Single<(&Transform, &mut Health), Without<Slime>>,
    mut slimes: Query<(&mut Transform, &mut Slime)>,
    (time, tiles): (Res<Time>, Res<Tiles>),
    mut commands: Commands,
) {
    let (hero, mut health) = hero.into_inner();
    for (mut place, mut slime) in &mut slimes {
        if !step(&mut place, slime.heading * TILE * time.delta_secs(), &tiles) {
            slime.heading = -slime.heading;
        }
        if !slime.bite.tick(time.delta()).is_finished() || !is_within(&place, hero, 0.7) {
            continue;
        }
        slime.bite.reset();
        // The last heart is never taken, so no save has a dead hero.
        if health.hearts > 1 {
            health.hearts -= 1;
        } else {
            tell(&mut commands, "The slimes got you");
            return load(&mut commands, Load::newest());
        }
    }
}

fn turn_sky(
    sky: Res<State<Sky>>,
    mut changed: ResMut<SkyChanged>,
    time: Res<Time>,
    mut commands: Commands,
) {
    if time.elapsed().saturating_sub(changed.0) >= HALF_A_DAY {
        changed.0 = time.elapsed();
        commands.set_state(if *sky == Sky::Day {
            Sky::Night
        } else {
            Sky::Day
        });
    }
}

fn leave(mut hero: Single<&mut Transform, With<Hero>>, tiles: Res<Tiles>, mut commands: Commands) {
    if let Some((map, arrival)) = maps::exit(tiles.at(hero.translation.xy())) {
        **hero = arrival;
        commands.travel(map);
        commands.set_state(Screen::Loading);
    }
}

fn use_keys(keys: Res<ButtonInput<KeyCode>>, mut commands: Commands) {
    match keys.get_just_pressed().next() {
        Some(KeyCode::F5) => commands.quick_save(),
        Some(KeyCode::F9) => load(&mut commands, Load::newest_of(SlotKind::Quick)),
        Some(KeyCode::Escape) => commands.set_state(Screen::Menu),
        _ => {}
    }
}
