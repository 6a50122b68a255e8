//! The main menu, with the settings, and the load screen.

use crate::looks::{GOLD, INK, PANEL, label};
use crate::saving::Slots;
use crate::things::{Hero, Prefs};
use crate::{Screen, play};
use bevy::prelude::*;
use savegame::manager::Load;
use savegame::manager::screen::{Action, Row};

#[derive(Clone, Copy)]
enum Entry {
    Continue,
    NewGame,
    Load,
    AlwaysRun,
    Hints,
    Quit,
}

const ENTRIES: [Entry; 6] = [
    Entry::Continue,
    Entry::NewGame,
    Entry::Load,
    Entry::AlwaysRun,
    Entry::Hints,
    Entry::Quit,
];
const SLOTS_A_PAGE: usize = 6;

/// Which entry or slot is chosen.
#[derive(Resource, Default)]
struct Cursor(usize);

#[derive(Component)]
struct Page;

pub fn plugin(app: &mut App) {
    let is_stale = resource_changed::<Cursor>
        .or_eager(resource_changed::<Prefs>)
        .or_eager(resource_changed::<Slots>);
    app.init_resource::<Cursor>()
        .add_systems(Update, use_menu.run_if(in_state(Screen::Menu)))
        .add_systems(Update, use_slots.run_if(in_state(Screen::Slots)))
        .add_systems(Update, draw.run_if(is_stale));
    for screen in [Screen::Menu, Screen::Slots] {
        app.add_systems(OnEnter(screen), move |mut commands: Commands| {
            let node = Node {
                width: percent(100),
                height: percent(100),
                flex_direction: FlexDirection::Column,
                align_items: AlignItems::Center,
                justify_content: JustifyContent::Center,
                row_gap: px(10),
                ..default()
            };
            commands.spawn((Page, node, BackgroundColor(PANEL), DespawnOnExit(screen)));
            commands.insert_resource(Cursor(0));
        });
    }
}

fn move_cursor(cursor: &mut ResMut<Cursor>, key: KeyCode, length: usize) {
    match key {
        KeyCode::ArrowUp | KeyCode::ArrowLeft => cursor.0 = cursor.0.saturating_sub(1),
        KeyCode::ArrowDown | KeyCode::ArrowRight if cursor.0 + 1 < length => cursor.0 += 1,
        _ => {}
    }
}

fn use_menu(
    keys: Res<ButtonInput<KeyCode>>,
    (mut cursor, mut prefs): (ResMut<Cursor>, ResMut<Prefs>),
    hero: Query<&Hero>,
    mut commands: Commands,
) {
    let is_paused = !hero.is_empty();
    for &key in keys.get_just_pressed() {
        match (key, ENTRIES[cursor.0]) {
            (KeyCode::Escape, _) | (KeyCode::Enter, Entry::Continue) if is_paused => {
                commands.set_state(Screen::Playing)
            }
            (KeyCode::Enter, Entry::Continue) => play::load(&mut commands, Load::newest()),
            (KeyCode::Enter, Entry::NewGame) => commands.run_system_cached(play::start),
            (KeyCode::Enter, Entry::Load) => commands.set_state(Screen::Slots),
            (KeyCode::Enter, Entry::AlwaysRun) => prefs.always_run ^= true,
            (KeyCode::Enter, Entry::Hints) => prefs.hide_hints ^= true,
            (KeyCode::Enter, Entry::Quit) => _ = commands.write_message(AppExit::Success),
            _ => move_cursor(&mut cursor, key, ENTRIES.len()),
        }
    }
}

fn use_slots(
    keys: Res<ButtonInput<KeyCode>>,
    mut cursor: ResMut<Cursor>,
    slots: Res<Slots>,
    mut commands: Commands,
) {
    for &key in keys.get_just_pressed() {
        match (key, slots.0.get(cursor.0)) {
            (KeyCode::Escape, _) => commands.set_state(Screen::Menu),
            (KeyCode::Enter, Some((row, _))) if row.actions.contains(&Action::Load) => {
                play::load(&mut commands, Load::slot(&row.slot));
            }
            _ => move_cursor(&mut cursor, key, slots.0.len()),
        }
    }
}

fn draw(
    page: Single<Entity, With<Page>>,
    (screen, cursor): (Res<State<Screen>>, Res<Cursor>),
    (prefs, slots): (Res<Prefs>, Res<Slots>),
    mut commands: Commands,
) {
    let color = |index| if index == cursor.0 { GOLD } else { INK };
    let mut page = commands.entity(*page);
    page.despawn_children();
    if *screen == Screen::Menu {
        page.with_child(label("LANTERN", 64.0, GOLD));
        for (index, entry) in ENTRIES.into_iter().enumerate() {
            page.with_child(label(entry_text(entry, &prefs), 26.0, color(index)));
        }
        return;
    }
    let title = if slots.0.is_empty() {
        "No saves yet"
    } else {
        "Load a game"
    };
    let grid = Node {
        width: px(800),
        flex_wrap: FlexWrap::Wrap,
        justify_content: JustifyContent::Center,
        column_gap: px(12),
        row_gap: px(12),
        ..default()
    };
    page.with_child(label(title, 30.0, GOLD))
        .with_children(|page| {
            let mut grid = page.spawn(grid);
            let shown = (slots.0.iter().enumerate()).skip(cursor.0 / SLOTS_A_PAGE * SLOTS_A_PAGE);
            for (index, (row, picture)) in shown.take(SLOTS_A_PAGE) {
                grid.with_child(card(row, picture.clone(), color(index)));
            }
        });
}

fn entry_text(entry: Entry, prefs: &Prefs) -> &'static str {
    match entry {
        Entry::Continue => "Continue",
        Entry::NewGame => "New game",
        Entry::Load => "Load",
        Entry::AlwaysRun if prefs.always_run => "Always run: on",
        Entry::AlwaysRun => "Always run: off",
        Entry::Hints if prefs.hide_hints => "Hints: off",
        Entry::Hints => "Hints: on",
        Entry::Quit => "Quit",
    }
}

fn card(row: &Row, picture: Option<Handle<Image>>, color: Color) -> impl Bundle {
    let details = match row
        .metadata()
        .filter(|_| row.actions.contains(&Action::Load))
    {
        Some(save) => {
            let seconds = save.play_time.as_secs();
            format!("{}, {}:{:02}", save.location, seconds / 60, seconds % 60)
        }
        None => "This save cannot be loaded".to_owned(),
    };
    let frame = Node {
        flex_direction: FlexDirection::Column,
        padding: UiRect::all(px(5)),
        border: UiRect::all(px(2)),
        border_radius: BorderRadius::all(px(6)),
        ..default()
    };
    let picture = picture.map_or(ImageNode::solid_color(Color::BLACK), ImageNode::new);
    let size = Node {
        width: px(240),
        height: px(132),
        margin: UiRect::bottom(px(4)),
        ..default()
    };
    let border = BorderColor::all(if color == GOLD {
        GOLD
    } else {
        INK.with_alpha(0.1)
    });
    let parts = children![
        (picture, size),
        label(row.title(), 18.0, color),
        label(details, 14.0, INK)
    ];
    (frame, border, BackgroundColor(PANEL), parts)
}
