//! A small game's saves, to try the editor on.

use savegame::inspect::{Region, diagnose};
use savegame::world::{Actor, ActorId, Home, Ref, World};
use savegame::{Document, Error, ErrorKind, Result, SaveGame};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::time::{Duration, UNIX_EPOCH};

#[derive(SaveGame)]
struct Player {
    name: String,
    gold: u32,
    health: u8,
    is_hardcore: bool,
    bag: Vec<Item>,
    mount: Option<String>,
    quests: BTreeMap<String, Quest>,
    friends: BTreeSet<String>,
}

#[derive(SaveGame)]
enum Item {
    Torch,
    Potion { heals: u8 },
    Sword { damage: u16, sharpness: f32 },
}

#[derive(SaveGame)]
enum Quest {
    Offered,
    Active { step: u8 },
    Done,
}

#[derive(SaveGame)]
struct Creature {
    health: u16,
    mood: Mood,
    position: [f32; 2],
    target: Option<Ref>,
}

#[derive(SaveGame)]
enum Mood {
    Asleep,
    Calm,
    Hunting,
}

#[derive(SaveGame)]
struct Chest {
    is_open: bool,
    loot: Vec<Item>,
}

#[derive(Default)]
struct Game {
    creatures: Vec<Actor<Creature>>,
    chests: Vec<Actor<Chest>>,
}

/// The names and the bytes of two slots, a damaged autosave and their backups.
///
/// # Errors
///
/// If the sample cannot be encoded.
pub fn sample_files() -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut damaged = save("Below the lighthouse", 2)?;
    let checksums = diagnose(&damaged, &savegame::LoadOptions::new()).checksums;
    let player = checksums
        .iter()
        .find(|it| it.region == Region::Section("player".into()));
    damaged.truncate(player.map_or(0, |it| it.range.end as usize - 30));
    Ok(vec![
        ("Slot 1.sav", save("The harbour at dusk", 4)?),
        ("Slot 1.sav.bak", save("The harbour at dusk", 3)?),
        ("Slot 2.sav", save("港の夕暮れ", 1)?),
        ("Autosave 1.sav", damaged),
        ("Autosave 1.sav.bak", save("Below the lighthouse", 1)?),
    ])
}

fn save(title: &str, chapter: u8) -> Result<Vec<u8>> {
    let (mut world, mut game, mut document) = (World::new(), Game::default(), Document::new());
    world.class(|game: &mut Game| &mut game.creatures)?;
    world.class(|game: &mut Game| &mut game.chests)?;
    let creature = |health: u16, mood, target: Option<&str>| Creature {
        health,
        mood,
        position: [f32::from(health) * 1.5, f32::from(health % 7) - 2.25],
        target: target.map(|name| ActorId::named(name).into()),
    };
    let hero = Actor::placed("hero", creature(100 - u16::from(chapter), Mood::Calm, None));
    game.creatures.push(hero.with_home(Home::Persistent));
    for number in 0..40 {
        let bat = creature(3 + number % 5, Mood::Asleep, None);
        game.creatures
            .push(Actor::placed(&format!("caves/bat {number}"), bat));
    }
    world.enter("caves", &mut game)?;
    world.leave(&mut game)?;
    let mood = if chapter > 3 {
        Mood::Hunting
    } else {
        Mood::Calm
    };
    game.creatures.push(Actor::placed(
        "harbour/captain",
        creature(80, mood, Some("harbour/smuggler")),
    ));
    game.creatures.push(Actor::placed(
        "harbour/smuggler",
        creature(60 - 6 * u16::from(chapter), Mood::Calm, Some("hero")),
    ));
    let loot = vec![Item::Potion { heals: 25 }, Item::Torch];
    game.chests.push(Actor::placed(
        "harbour/sea chest",
        Chest {
            is_open: chapter > 3,
            loot,
        },
    ));
    world.enter("harbour", &mut game)?;
    world.capture(&mut game, &mut document)?;
    document.insert("player", &player(chapter))?;
    document.set_thumbnail(Some(&picture(chapter)?));
    let metadata = document.metadata_mut();
    (metadata.title, metadata.location, metadata.build) =
        (title.into(), "Harbour".into(), "1.4.2".into());
    metadata.play_time = Duration::from_secs(6_871 * u64::from(chapter));
    metadata.time =
        Some(UNIX_EPOCH + Duration::from_secs(1_790_000_000 + 91_000 * u64::from(chapter)));
    document.to_bytes()
}

fn player(chapter: u8) -> Player {
    let mut bag = vec![
        Item::Sword {
            damage: 12,
            sharpness: 0.85,
        },
        Item::Torch,
    ];
    bag.extend((3..chapter).map(|_| Item::Potion { heals: 40 }));
    let quests = [
        ("The lost bell", Quest::Done),
        ("Smugglers' cove", Quest::Active { step: chapter }),
        ("A light for the keeper", Quest::Offered),
    ];
    Player {
        name: "Zoë".into(),
        gold: 310 * u32::from(chapter),
        health: 92,
        is_hardcore: false,
        bag,
        mount: (chapter > 3).then(|| "Pebble".into()),
        quests: quests.map(|(name, quest)| (name.to_owned(), quest)).into(),
        friends: [
            "Ольга",
            "さくら",
            "민준",
            "ليلى حسن",
            "अर्जुन",
            "דוד לוי",
            "Νίκος",
        ]
        .map(String::from)
        .into(),
    }
}

/// A sun that sets over hills and water as the chapters go by.
fn picture(chapter: u8) -> Result<Vec<u8>> {
    let mix = |a: [f32; 3], b: [f32; 3], share: f32| {
        [0, 1, 2].map(|it| a[it] + (b[it] - a[it]) * share.clamp(0.0, 1.0))
    };
    let picture = image::RgbImage::from_fn(192, 108, |x, y| {
        let (x, depth) = (x as f32, y as f32 - 72.0);
        let height = depth.abs();
        let sky = mix([250.0, 168.0, 112.0], [52.0, 62.0, 128.0], height / 72.0);
        let sun = (x - 126.0).hypot(height - 48.0 + 9.0 * f32::from(chapter));
        let hills = 26.0 - 0.27 * x + 5.0 * (x / 13.0).sin();
        let color = mix(
            mix([255.0, 238.0, 196.0], sky, sun - 10.0),
            [36.0, 34.0, 66.0],
            hills - height,
        );
        image::Rgb(
            mix(
                color,
                [26.0, 44.0, 88.0],
                if depth > 0.0 { 0.5 } else { 0.0 },
            )
            .map(|it| it as u8),
        )
    });
    let mut png = Cursor::new(Vec::new());
    let written = picture.write_to(&mut png, image::ImageFormat::Png);
    written.map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))?;
    Ok(png.into_inner())
}
