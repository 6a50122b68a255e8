//! Sprites and the status bar. Observers add the sprites, so new and loaded entities get them alike.

use crate::Screen;
use crate::maps::{Campfire, TILE, sprite};
use crate::play::Notice;
use crate::things::*;
use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy::prelude::*;
use savegame_bevy::Saves;

pub const INK: Color = Color::srgb(0.96, 0.93, 0.84);
pub const GOLD: Color = Color::srgb(1.0, 0.78, 0.33);
pub const PANEL: Color = Color::srgba(0.07, 0.07, 0.13, 0.88);

#[derive(Component)]
struct StatusBar;

#[derive(Component)]
struct BottomLine;

#[derive(Component)]
struct SavingIndicator;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.1, 0.11, 0.18)))
        .add_systems(Startup, set_up)
        .add_systems(Update, (show_status, show_bottom_line, show_saving))
        .add_systems(OnEnter(Sky::Night), darken)
        .add_observer(dress_hero)
        .add_observer(dress_slime)
        .add_observer(dress_pickup)
        .add_observer(light_fire);
}

pub fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (
        Text::new(text),
        TextFont::from_font_size(size),
        TextColor(color),
    )
}

/// A panel in a corner of the window.
fn corner(inset: UiRect) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        left: inset.left,
        right: inset.right,
        top: inset.top,
        bottom: inset.bottom,
        padding: UiRect::axes(px(10), px(4)),
        border_radius: BorderRadius::all(px(6)),
        align_items: AlignItems::Center,
        ..default()
    };
    (node, BackgroundColor(PANEL), GlobalZIndex(1))
}

fn set_up(mut commands: Commands) {
    let (near, far) = (px(6), Val::Auto);
    commands.spawn((Camera2d, Msaa::Off));
    commands.spawn((
        StatusBar,
        corner(UiRect::new(near, far, near, far)),
        Visibility::Hidden,
    ));
    commands.spawn((
        SavingIndicator,
        corner(UiRect::new(far, near, near, far)),
        label("Saving...", 18.0, GOLD),
    ));
    commands.spawn((
        BottomLine,
        corner(UiRect::new(near, far, far, near)),
        label("", 16.0, INK),
    ));
}

fn dress_hero(added: On<Add, Hero>, assets: Res<AssetServer>, mut commands: Commands) {
    let glow = (
        sprite(assets.load("glow.png")),
        Transform::from_xyz(0.0, 0.0, 9.0).with_scale(Vec3::splat(3.0)),
    );
    (commands
        .entity(added.entity)
        .insert(sprite(assets.load("hero.png"))))
    .with_child(glow);
}

fn dress_slime(
    added: On<Add, Slime>,
    slimes: Query<&Slime>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let color = slimes.get(added.entity)?.tint;
    let sprite = Sprite {
        color,
        ..sprite(assets.load("slime.png"))
    };
    commands.entity(added.entity).insert(sprite);
    Ok(())
}

fn dress_pickup(
    added: On<Add, Pickup>,
    pickups: Query<&Pickup>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    commands
        .entity(added.entity)
        .insert(sprite(match pickups.get(added.entity)? {
            Pickup::Gem => assets.load("gem.png"),
            Pickup::Item(item) => item.icon.clone(),
        }));
    Ok(())
}

fn light_fire(
    added: On<Add, Campfire>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let (target, mut clip) = (
        AnimationTargetId::from_name(&"glow".into()),
        AnimationClip::default(),
    );
    let sizes = [(0.0, 4.0), (0.7, 5.0), (1.6, 4.0)].map(|(time, it)| (time, Vec3::splat(it)));
    let curve = AnimatableKeyframeCurve::new(sizes)?;
    clip.add_curve_to_target(
        target,
        AnimatableCurve::new(animated_field!(Transform::scale), curve),
    );
    let (graph, flicker) = AnimationGraph::from_clip(assets.add(clip));
    let mut player = AnimationPlayer::default();
    player.play(flicker).repeat();
    let glow = (
        sprite(assets.load("glow.png")),
        Transform::from_xyz(0.0, 0.0, 9.0),
    );
    (commands.entity(added.entity))
        .insert((
            sprite(assets.load("fire.png")),
            player,
            AnimationGraphHandle(assets.add(graph)),
        ))
        .with_child((glow, target, AnimatedBy(added.entity)));
    Ok(())
}

fn darken(mut commands: Commands) {
    let dusk = Sprite::from_color(
        Color::srgba(0.01, 0.02, 0.12, 0.8),
        Vec2::splat(TILE * 20.0),
    );
    commands.spawn((
        dusk,
        Transform::from_xyz(0.0, 0.0, 8.0),
        DespawnOnExit(Sky::Night),
    ));
}

fn show_status(
    hero: Single<(Ref<Health>, Ref<Purse>, Ref<Inventory>)>,
    bar: Single<Entity, With<StatusBar>>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    let (health, purse, inventory) = hero.into_inner();
    if !(health.is_changed() || purse.is_changed() || inventory.is_changed()) {
        return;
    }
    let icon = |image| {
        (
            ImageNode::new(image),
            Node {
                width: px(32),
                height: px(32),
                ..default()
            },
        )
    };
    let mut bar = commands.entity(*bar);
    bar.despawn_children().insert(Visibility::Inherited);
    for heart in 0..health.max {
        let name = if heart < health.hearts {
            "heart.png"
        } else {
            "no-heart.png"
        };
        bar.with_child(icon(assets.load(name)));
    }
    bar.with_child(icon(assets.load("gem.png")));
    bar.with_child(label(format!("{} ", purse.gems), 20.0, INK));
    for item in &inventory.0 {
        bar.with_child(icon(item.icon.clone()));
    }
}

fn show_bottom_line(
    line: Single<(&mut Text, &mut Visibility), With<BottomLine>>,
    mut notice: ResMut<Notice>,
    (time, prefs, screen): (Res<Time<Real>>, Res<Prefs>, Res<State<Screen>>),
) {
    let (mut text, mut visibility) = line.into_inner();
    let is_old = notice.1.tick(time.delta()).is_finished();
    let line = match screen.get() {
        _ if !is_old => &notice.0,
        Screen::Loading => "Loading...",
        _ if prefs.hide_hints => "",
        Screen::Playing => {
            "Arrows walk | Space strikes | H drinks | F5, F9 quick save, load | Esc menu"
        }
        Screen::Menu | Screen::Slots => "Arrows choose | Enter takes | Esc goes back",
    };
    text.set_if_neq(Text::new(line));
    visibility.set_if_neq(shown_if(!line.is_empty()));
}

fn show_saving(saves: Res<Saves>, mut indicator: Single<&mut Visibility, With<SavingIndicator>>) {
    indicator.set_if_neq(shown_if(saves.is_saving()));
}

fn shown_if(is_shown: bool) -> Visibility {
    if is_shown {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    }
}
