//! The types behind features: handles, colours, visibility, animations and thumbnails.

use crate::support::*;
use crate::types::{Kit, kit, reloaded, transform};
use bevy_animation::prelude::*;
use bevy_animation::{AnimationPlugin, RepeatAnimation};
use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::prelude::*;
use bevy_camera::visibility::Visibility;
use bevy_color::prelude::*;
use bevy_ecs::prelude::*;
use bevy_image::Image;
use bevy_state::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::prelude::*;
use savegame::{ErrorKind, Limits, SaveGame, Store};
use savegame_bevy::prelude::*;
use savegame_bevy::{LevelTools, decode_thumbnail, keep_thumbnail};
use std::time::Duration;

#[derive(Component, SaveGame, Debug, PartialEq)]
#[save(validate = takes_a_trial)]
struct Looks {
    icons: Vec<Handle<Image>>,
    tint: Color,
}

fn takes_a_trial(_: &LooksSave) -> Result<(), String> {
    Ok(())
}

fn launch(store: &Store) -> App {
    let mut app = app(store);
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()))
        .add_plugins((TimePlugin, AnimationPlugin, bevy_state::app::StatesPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
        .init_asset::<Image>()
        .save_components::<(Looks, Visibility)>()
        .save_animations();
    app
}

fn looks(app: &App, paths: &[&'static str]) -> Looks {
    let server = app.world().resource::<AssetServer>();
    let icons = paths.iter().map(|it| server.load(*it));
    Looks {
        icons: icons.chain([Handle::default()]).collect(),
        tint: Color::hsla(120.0, 0.5, 0.25, 0.75),
    }
}

const PATHS: &[&str] = &["icons/key.png", "atlas.gltf#Texture0"];

#[test]
fn handles_are_loaded_again_by_their_paths() {
    let store = store();
    let mut old = launch(&store);
    old.place("hero", (looks(&old, PATHS), Visibility::Hidden));
    old.save();

    let mut new = launch(&store);
    let _other_numbers = looks(&new, &["a.png", "b.png"]);
    new.load();
    let expected = looks(&new, PATHS);
    assert_eq!(new.get("hero"), Some(&expected));
    assert_eq!(new.get("hero"), Some(&Visibility::Hidden));
}

#[test]
fn a_cleared_entity_comes_back_with_its_handles() {
    let mut app = launch(&store());
    app.init_state::<Weather>();
    app.place("hero", (looks(&app, &[]), DespawnOnExit(Weather::Sun)));
    app.update();
    let changed = looks(&app, PATHS);
    app.entity("hero").insert(changed);
    app.succeed(|commands| commands.set_state(Weather::Rain));
    app.place("hero", looks(&app, &[]));
    app.succeed(|_| {});
    let expected = looks(&app, PATHS);
    assert_eq!(app.get("hero"), Some(&expected));
}

#[test]
fn a_handle_without_a_path_fails_the_save() {
    let mut app = launch(&store());
    let made = (app.world_mut().resource_mut::<Assets<Image>>()).add(Image::default());
    let mut looks = looks(&app, &[]);
    looks.icons.push(made);
    app.place("hero", looks);
    let messages = app.play(|commands| commands.save_game("Slot"));
    assert!(
        matches!(&messages[..], [SaveMessage::Failed { error, .. }] if error.to_string().contains("no path")),
        "{messages:?}"
    );
}

#[test]
fn a_handle_is_never_made_up() {
    let app = launch(&store());
    let error = reloaded(&looks(&app, PATHS)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
}

#[derive(States, SaveGame, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Weather {
    #[default]
    Sun,
    Rain,
}

/// A graph of clips that last ten seconds, and the nodes of those.
fn graph(app: &mut App, paths: &[&'static str]) -> (AnimationGraphHandle, Vec<AnimationNodeIndex>) {
    let server = app.world().resource::<AssetServer>();
    let clips = Vec::from_iter(paths.iter().map(|it| server.load::<AnimationClip>(*it)));
    for handle in &clips {
        let mut clip = AnimationClip::default();
        clip.set_duration(10.0);
        let mut all = app.world_mut().resource_mut::<Assets<AnimationClip>>();
        all.insert(handle, clip).unwrap();
    }
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let mut graphs = app.world_mut().resource_mut::<Assets<AnimationGraph>>();
    (AnimationGraphHandle(graphs.add(graph)), nodes)
}

fn pass(app: &mut App, seconds: u64) {
    let time = Duration::from_secs(seconds);
    (app.world_mut().resource_mut::<Time<Virtual>>()).set_max_delta(time);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time));
    app.update();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
}

#[test]
fn an_animation_goes_on_with_its_clip_after_a_patch_has_reordered_the_graph() {
    let store = store();
    let mut old = launch(&store);
    let (handle, nodes) = graph(&mut old, &["idle.anim", "walk.anim", "open.anim"]);
    let (mut player, mut transitions) = (AnimationPlayer::default(), AnimationTransitions::new());
    transitions.play(&mut player, nodes[0], Duration::ZERO);
    (transitions.play(&mut player, nodes[1], Duration::from_secs(99))).repeat();
    player.play(nodes[2]);
    old.place("hero", (player, transitions, handle));
    old.update();
    pass(&mut old, 13);
    old.save();

    // The graph comes some frames after the load, and a save meanwhile loses nothing.
    let mut new = launch(&store);
    new.load();
    new.save();
    new.load();
    let (handle, nodes) = graph(&mut new, &["open.anim", "idle.anim", "walk.anim"]);
    (new.entity("hero")).insert((handle, AnimationTransitions::new()));
    new.update();

    let player = new.get::<AnimationPlayer>("hero").unwrap();
    let [open, idle, walk] = [0, 1, 2].map(|it| player.animation(nodes[it]));
    assert!(idle.is_none(), "it was fading out");
    assert!(open.unwrap().is_finished() && !open.unwrap().just_completed());
    let walk = walk.unwrap();
    assert_eq!((walk.seek_time(), walk.elapsed()), (3.0, 13.0));
    assert_eq!(walk.repeat_mode(), RepeatAnimation::Forever);
    let transitions = new.get::<AnimationTransitions>("hero").unwrap();
    assert_eq!(transitions.get_main_animation(), Some(nodes[2]));
}

#[derive(Event)]
struct Shot(Image);

impl std::ops::Deref for Shot {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.0
    }
}

#[test]
fn a_screenshot_becomes_a_small_thumbnail() {
    let store = store();
    let mut app = app(&store);
    let mut image = Image::default();
    let mut size = image.texture_descriptor.size;
    (size.width, size.height) = (640, 360);
    image.resize(size);
    image.data = Some([255, 0, 0, 7].repeat(640 * 360));
    app.add_observer(keep_thumbnail::<Shot>);
    app.world_mut().trigger(Shot(image));
    app.save();

    let png = store.thumbnail("Slot").unwrap().unwrap();
    let thumbnail = decode_thumbnail(&png).unwrap();
    assert_eq!((thumbnail.width(), thumbnail.height()), (320, 180));
    assert_eq!(thumbnail.data.unwrap()[..4], [255, 0, 0, 255]);
    assert!(decode_thumbnail(&png[..png.len() / 2]).is_err());
}

const FROZEN: &[u8] = include_bytes!("../../../../tests/frozen/bevy-engine.sav");

#[derive(Component, SaveGame)]
struct Glow(Color);

fn launch_with_all(store: &Store) -> App {
    let mut app = launch(store);
    app.init_state::<Weather>()
        .add_plugins(LevelTools::<Kit>::default())
        .save_components::<(Transform, Name, Kit, Glow)>()
        .save_state::<Weather>("weather")
        .save_virtual_time();
    app
}

/// Bevy 0.20 wrote it, and this runs under each version.
#[test]
fn every_version_of_bevy_reads_and_writes_the_same_save() {
    let store = store_with(FROZEN);
    let frozen = store.read("Slot").unwrap().value;
    let mut app = launch_with_all(&store);
    let report = app.load();
    assert_eq!(
        report.to_string(),
        "the save has nothing for \"weather-next\""
    );

    let expected = looks(&app, PATHS);
    assert_eq!(app.get("hero"), Some(&expected));
    assert_eq!(app.get("hero"), Some(&transform()));
    assert_eq!(app.get("hero"), Some(&Name::new("Ada")));
    assert_eq!(app.get("hero"), Some(&kit()));
    assert_eq!(app.get("hero"), Some(&Visibility::Hidden));
    let player = app.get::<AnimationPlayer>("hero").unwrap();
    assert_eq!(player.animation(1.into()).unwrap().seek_time(), 3.0);
    assert_eq!(*app.world().resource::<State<Weather>>(), Weather::Rain);
    assert_eq!(app.world().resource::<Time>().elapsed().as_secs(), 13);
    // It is in a space that Bevy 0.19 lacks.
    let glow = app.get::<Glow>("hero").unwrap().0;
    assert_eq!(glow.to_srgba().to_hex(), "#FFFFFF80");
    assert_eq!(matches!(glow, Color::Oklaba(_)), cfg!(bevy_0_19));

    app.save();
    let (again, limits) = (store.read("Slot").unwrap().value, Limits::default());
    let is_compared = |name: &str| name != "world" && !(cfg!(bevy_0_19) && name.ends_with("Glow"));
    for (name, section) in frozen.sections().filter(|it| is_compared(it.0)) {
        let new = again.section(name).unwrap();
        assert_eq!(
            new.payload(&limits).unwrap(),
            section.payload(&limits).unwrap(),
            "{name}"
        );
    }
}
