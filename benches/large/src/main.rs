//! Tables against SQLite and redb, on a voxel world of 1 GB. See `docs/performance.md`.

mod stores;
mod voxels;

use fastrand::Rng;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};
use stores::{Codec, Contender, Open};
use voxels::World;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const CHUNKS: usize = 25_600;
const CHANGED: usize = CHUNKS / 100;
const SAVES: u64 = 200;
const READS: usize = 1000;
const READ_ROUNDS: u64 = 25;

/// A contender with its world, and its samples.
struct Entrant {
    name: &'static str,
    open: Open,
    folder: tempfile::TempDir,
    world: World,
    running: Option<Box<dyn Contender>>,
    saves: Vec<Duration>,
    game_thread: Vec<Duration>,
    first_reads: Vec<Duration>,
    reads: Vec<Duration>,
    /// What the system was asked to write, and what the changed chunks take with bitcode and LZ4.
    written: u64,
    changed: u64,
    /// The most heap that a launch with its reads and a save has taken.
    peak: usize,
}

fn main() {
    let entrants: [(_, Open, _); 4] = [
        ("savegame", stores::savegame, CHUNKS),
        ("SQLite", stores::sqlite, CHUNKS),
        ("redb", stores::redb, CHUNKS),
        ("savegame, ten times", stores::savegame, 10 * CHUNKS),
    ];
    let mut all = entrants.map(|(name, open, chunks)| Entrant::new(name, open, chunks));
    let (mut order, mut bare) = ([0, 1, 2, 3], Vec::new());
    let (mut rng, mut codec) = (Rng::with_seed(0), Codec::default());
    for round in 0..SAVES + READ_ROUNDS {
        // Each job leaves the caches in a state that helps or hurts the next.
        rng.shuffle(&mut order);
        for index in order {
            match round < SAVES {
                true => all[index].save(round),
                false => all[index].launch(round),
            }
        }
        let changed = World::new(CHUNKS).change(CHANGED, &mut rng);
        bare.push(
            timed(|| {
                changed
                    .iter()
                    .for_each(|it| _ = black_box(codec.0.encode(&it.1)))
            })
            .1,
        );
    }
    all.iter_mut().for_each(Entrant::check_and_print);

    let [ours, sqlite, redb, large] = &all;
    let [save, reads] = [
        |it: &Entrant| mean(&it.saves),
        |it: &Entrant| median(&it.reads),
    ];
    let faster = |measure: fn(&Entrant) -> f64| measure(sqlite).min(measure(redb));
    println!();
    verdict(
        "A durable save, against the faster peer",
        save(ours) / faster(save),
        0.8,
    );
    verdict(
        "Bytes written, against those changed",
        ours.written as f64 / ours.changed as f64,
        3.0,
    );
    verdict(
        "Its game thread, against a bare encode",
        median(&ours.game_thread) / median(&bare),
        2.0,
    );
    verdict(
        "Open and read one, against SQLite",
        median(&ours.first_reads) / median(&sqlite.first_reads),
        5.0,
    );
    verdict(
        "Read 1,000, against the faster peer",
        reads(ours) / faster(reads),
        1.0,
    );
    verdict(
        "Ten times the world: the save",
        save(large) / save(ours),
        2.0,
    );
    verdict(
        "Ten times the world: the reads",
        reads(large) / reads(ours),
        2.0,
    );
    verdict(
        "Ten times the world: the memory",
        large.peak as f64 / ours.peak as f64,
        2.0,
    );
}

impl Entrant {
    fn new(name: &'static str, open: Open, chunks: usize) -> Self {
        let (folder, world) = (tempfile::tempdir().unwrap(), World::new(chunks));
        let mut running = open(folder.path());
        for start in (0..chunks).step_by(1280) {
            running.save(
                &Vec::from_iter((start..start + 1280).map(|it| world.chunk(it))),
                0,
            );
        }
        Self {
            name,
            open,
            folder,
            world,
            running: Some(running),
            saves: Vec::new(),
            game_thread: Vec::new(),
            first_reads: Vec::new(),
            reads: Vec::new(),
            written: 0,
            changed: 0,
            peak: 0,
        }
    }

    fn save(&mut self, round: u64) {
        let changed = self.world.change(CHANGED, &mut Rng::with_seed(round));
        let (running, before) = (self.running.as_mut().unwrap(), bytes_written());
        let (game_thread, time) = timed(|| running.save(&changed, round));
        self.written += bytes_written() - before;
        self.saves.push(time);
        self.game_thread.extend(game_thread);
        let mut codec = Codec::default();
        self.changed += changed
            .iter()
            .map(|it| codec.pack(&it.1).len() as u64)
            .sum::<u64>();
    }

    /// A new launch reads one chunk and then many, and saves once more.
    fn launch(&mut self, round: u64) {
        self.running = None;
        // Each contender's files go into the system's cache, which may have dropped the larger ones.
        read_through(self.folder.path());
        let rng = &mut Rng::with_seed(round);
        let positions = (0..=READS).map(|_| World::position(rng.usize(..self.world.len())));
        let (positions, changed) = (Vec::from_iter(positions), self.world.change(CHANGED, rng));
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let (mut running, time) = timed(|| {
            let mut running = (self.open)(self.folder.path());
            running.read(&positions[..1], &mut |it| drop(black_box(it)));
            running
        });
        self.first_reads.push(time);
        (self.reads).push(timed(|| running.read(&positions[1..], &mut |it| drop(black_box(it)))).1);
        running.save(&changed, round);
        self.peak = self.peak.max(HEAP.peak_usage() - before);
    }

    fn check_and_print(&mut self) {
        let positions = Vec::from_iter((0..self.world.len()).map(World::position));
        let mut index = 0;
        (self.open)(self.folder.path()).read(&positions, &mut |chunk| {
            assert!(
                chunk == self.world.chunk(index).1,
                "{}: chunk {index}",
                self.name
            );
            index += 1;
        });
        assert_eq!(index, self.world.len());
        println!(
            "{}: a save {:.1} ms (median {:.1}, worst {:.1?}) and {:.2} MB, open and read one {:.2} ms, \
            read {READS} {:.1} ms, {:.0} MB on disk, {:.1} MB of heap",
            self.name,
            mean(&self.saves),
            median(&self.saves),
            self.saves.iter().max().unwrap(),
            self.written as f64 / SAVES as f64 / 1e6,
            median(&self.first_reads),
            median(&self.reads),
            read_through(self.folder.path()) as f64 / 1e6,
            self.peak as f64 / 1e6,
        );
    }
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (job(), start.elapsed())
}

/// In milliseconds. A save's mean counts the ones that reclaim or checkpoint.
fn mean(samples: &[Duration]) -> f64 {
    samples.iter().sum::<Duration>().as_secs_f64() * 1e3 / samples.len() as f64
}

fn median(samples: &[Duration]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable();
    mean(&[sorted[sorted.len() / 2]])
}

fn bytes_written() -> u64 {
    let counters = std::fs::read_to_string("/proc/self/io").expect("this benchmark needs Linux");
    let count = counters.lines().find_map(|it| it.strip_prefix("wchar: "));
    count.unwrap().parse().unwrap()
}

/// Reads every file, and gives their size.
fn read_through(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|it| read_through(&it.unwrap().path())).sum(),
        Err(_) => std::fs::read(path).unwrap().len() as u64,
    }
}

fn verdict(what: &str, ratio: f64, most: f64) {
    let verdict = if ratio <= most { "met" } else { "MISSED" };
    println!("{what}: {ratio:.2}  ({verdict}: at most {most:.2})");
}
