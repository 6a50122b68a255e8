//! Every measure of time. Arguments choose groups by name; without any, all run.

use peers::codecs::{BINCODE, Buffers, Workload, seal, unseal};
use peers::race::{Race, Times};
use peers::{history, workloads};
use savegame::{Document, FromSave, Limits, Replace, Section, Store, from_bytes, to_bytes};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

const ACTORS: usize = 100_000;
const OURS: &str = "savegame";
const PACKED: &str = "savegame packed";
const PEERS: &[&str] = &[
    BINCODE, "bitcode", "wincode", "rkyv", "savefile", "revision",
];

fn main() {
    let groups: [(&str, fn()); 8] = [
        ("profile", profile),
        ("world", world),
        ("durable", durable),
        ("voxels", voxels),
        ("history", migration),
        ("sections", sections),
        ("listing", listing),
        ("growth", growth),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    for (name, group) in groups {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            group();
        }
    }
}

/// The three races of one workload.
#[derive(Default)]
struct Races<'a> {
    game_thread: Race<'a>,
    save: Race<'a>,
    load: Race<'a>,
    sizes: Vec<String>,
}

impl<'a> Races<'a> {
    fn new<T: Workload + FromSave>(value: &'a T) -> Self {
        let mut races = Self::default();
        races.add_ours(OURS, value);
        for codec in T::codecs() {
            let (mut bare, mut sealed) = (Buffers::default(), Buffers::default());
            let (mut plain, mut scratch) = (Vec::new(), Vec::new());
            let file = seal(&mut scratch, (codec.encode)(value, &mut bare));
            assert!(
                (codec.decode)(unseal(&file, &mut plain)) == *value,
                "{}",
                codec.name
            );
            races.sizes.push(format!("{} {}", codec.name, file.len()));
            races
                .game_thread
                .add(codec.name, move || (codec.encode)(value, &mut bare).len());
            races.save.add(codec.name, move || {
                seal(&mut scratch, (codec.encode)(value, &mut sealed))
            });
            races.load.add(codec.name, move || {
                (codec.decode)(unseal(&file, &mut plain))
            });
        }
        let section = Section::of(value).unwrap();
        let plain = section.payload(&Limits::default()).unwrap().into_owned();
        races.sizes.push(format!("uncompressed {}", plain.len()));
        let mut copy = plain.clone();
        races.game_thread.add("memcpy", move || {
            std::hint::black_box(&mut copy).copy_from_slice(&plain)
        });
        races
            .load
            .add("decoding alone", move || section.get::<T>().unwrap().value);
        races.load.add("Clone", || value.clone());
        races
    }

    fn add_ours<T: FromSave + PartialEq>(&mut self, name: &str, value: &'a T) {
        let file = to_bytes(value).unwrap();
        assert!(from_bytes::<T>(&file).unwrap().value == *value, "{name}");
        self.sizes.push(format!("{name} {}", file.len()));
        self.game_thread
            .add(name, move || Section::of(value).unwrap());
        self.save.add(name, move || to_bytes(value).unwrap());
        self.load
            .add(name, move || from_bytes::<T>(&file).unwrap().value);
    }

    /// Runs each race, and has `judge` print its ratios.
    fn run(self, workload: &str, judge: [&dyn Fn(Times); 3]) {
        println!("\n{workload}: bytes in a file\n  {}", self.sizes.join(", "));
        judge[0](
            self.game_thread
                .run(&format!("{workload}: game thread, against bare encoding")),
        );
        judge[1](self.save.run(&format!(
            "{workload}: to_bytes, against encoding, LZ4 and CRC-32"
        )));
        judge[2](
            self.load
                .run(&format!("{workload}: from_bytes, against the reverse")),
        );
    }
}

fn profile() {
    const WITH_SCHEMA: &str = "savefile with its schema";
    let profile = workloads::profile();
    let mut races = Races::new(&profile);
    let file = savefile::save_to_mem(0, &profile).unwrap();
    let load = move || savefile::load_from_mem::<workloads::Profile>(&file, 0).unwrap();
    assert!(load() == profile);
    races
        .save
        .add(WITH_SCHEMA, || savefile::save_to_mem(0, &profile).unwrap());
    races.load.add(WITH_SCHEMA, load);
    let whole = |times: Times| {
        times.compare(OURS, &[WITH_SCHEMA], Some(0.7));
        times.compare(OURS, PEERS, None);
    };
    races.run(
        "profile",
        [
            &|times| times.compare(OURS, PEERS, Some(1.0)),
            &whole,
            &whole,
        ],
    );
}

fn world() {
    let world = workloads::world(ACTORS);
    let game_thread = |times: Times| {
        times.compare(OURS, PEERS, Some(1.0));
        times.compare(OURS, &[BINCODE], Some(1.0 / 1.5));
    };
    let whole = |most| move |times: Times| times.compare(OURS, PEERS, Some(most));
    Races::new(&world).run("world", [&game_thread, &whole(0.8), &whole(1.0)]);
}

/// Each save continues the one before, as in play, so the store checks it and makes it the backup.
fn durable() {
    const PEER: &str = "bitcode and one atomic write";
    let world = workloads::world(ACTORS);
    let (ours, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let store = Store::open(&ours).unwrap();
    let (path, floor) = (theirs.path().join("save"), theirs.path().join("floor"));
    let (mut buffer, mut scratch) = (bitcode::Buffer::new(), Vec::new());
    let file = to_bytes(&world).unwrap();
    let mut race = Race::default();
    race.add(OURS, || store.save("slot", &world).unwrap());
    race.add(PEER, || {
        write_atomically(&path, &seal(&mut scratch, buffer.encode(&world))).unwrap()
    });
    race.add("writing our file alone", || {
        write_atomically(&floor, &file).unwrap()
    });
    race.run("world: a durable save")
        .compare(OURS, &[PEER], Some(0.8));
    assert!(store.load::<workloads::World>("slot").unwrap().value == world);
    let written = fs::read(&path).unwrap();
    let loaded = bitcode::decode::<workloads::World>(unseal(&written, &mut scratch));
    assert!(loaded.unwrap() == world);
}

fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = path.with_extension("tmp");
    let mut file = File::create(&temporary)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(temporary, path)?;
    match path.parent().filter(|_| cfg!(unix)) {
        Some(folder) => File::open(folder)?.sync_all(),
        None => Ok(()),
    }
}

fn voxels() {
    let voxels = workloads::voxels();
    let packed = workloads::packed(&voxels);
    let mut races = Races::new(&voxels);
    races.add_ours(PACKED, &packed);
    let game_thread = |times: Times| {
        times.compare(PACKED, PEERS, Some(1.0));
        times.compare(OURS, &[BINCODE], Some(1.0 / 5.0));
    };
    let whole = |times: Times| {
        times.compare(OURS, PEERS, Some(0.7));
        times.compare(PACKED, PEERS, Some(0.7));
    };
    races.run("voxels", [&game_thread, &whole, &whole]);
}

fn migration() {
    let world = workloads::world(ACTORS);
    let old = history::first_version(&world);
    let load = |file| from_bytes::<history::World>(file).unwrap().value;
    assert!(load(&old).actors == world.actors);
    let current = to_bytes(&load(&old)).unwrap();
    let mut race = Race::default();
    race.add("version 1", || load(&old));
    race.add("version 20", || load(&current));
    race.run("world: loading through 20 versions")
        .compare("version 1", &["version 20"], Some(4.0));
}

fn sections() {
    let (world, profile) = (workloads::world(ACTORS), workloads::profile());
    let mut document = Document::of(&world).unwrap();
    document.insert("profile", &profile).unwrap();
    let file = document.to_bytes().unwrap();
    let replace = || {
        let mut document = Document::from_bytes(&file).unwrap().value;
        document.insert("profile", &profile).unwrap();
        document.to_bytes().unwrap()
    };
    assert!(from_bytes::<workloads::World>(&replace()).unwrap().value == world);
    let mut race = Race::default();
    race.add("replace", replace);
    race.add("load and save", || {
        to_bytes(&from_bytes::<workloads::World>(&file).unwrap().value)
    });
    race.run("replacing the profile beside the world")
        .compare("replace", &["load and save"], None);
}

fn listing() {
    let mut race = Race::default();
    for (name, size) in [("1 KB", 1000), ("1 MB", 1_000_000)] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let noise: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..))
            .take(size)
            .collect();
        store
            .write("0", &Document::of(&noise).unwrap(), Replace::Nothing)
            .unwrap();
        let path = |slot| folder.path().join(format!("{slot}.sav"));
        for slot in 1..1000 {
            std::fs::copy(path(0), path(slot)).unwrap();
        }
        race.add(name, move || {
            let _kept = &folder;
            assert_eq!(store.list().unwrap().len(), 1000);
        });
    }
    race.run("listing 1,000 slots")
        .compare("1 MB", &["1 KB"], Some(1.5));
}

fn growth() {
    let worlds = [("100,000", ACTORS), ("1,000,000", 10 * ACTORS)];
    let worlds = worlds.map(|(name, actors)| (name, workloads::world(actors)));
    let mut races = Races::default();
    for (name, world) in &worlds {
        races.add_ours(name, world);
        races.load.add(format!("Clone {name}"), || world.clone());
    }
    let judge = |times: &Times| times.compare("1,000,000", &["100,000"], Some(12.0));
    let with_floor = |times: Times| {
        judge(&times);
        times.compare("Clone 1,000,000", &["Clone 100,000"], None);
    };
    let alone = |times: Times| judge(&times);
    races.run("ten times the actors", [&alone, &alone, &with_floor]);
}
