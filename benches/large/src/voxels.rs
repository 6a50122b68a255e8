//! A voxel world that is made again whenever it is needed, so that it takes no memory.

use fastrand::Rng;

pub type Position = (i32, i32);

#[derive(savegame::SaveGame, bitcode::Encode, bitcode::Decode, Debug, PartialEq)]
pub struct Chunk {
    position: [i32; 3],
    blocks: Vec<u16>,
    light: Vec<u8>,
}

/// How often each chunk has changed.
pub struct World(Vec<u32>);

const WIDTH: usize = 160;

impl World {
    pub fn new(chunks: usize) -> Self {
        Self(vec![0; chunks])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn position(index: usize) -> Position {
        ((index / WIDTH) as i32 - 80, (index % WIDTH) as i32 - 80)
    }

    pub fn chunk(&self, index: usize) -> (Position, Chunk) {
        let rng = &mut Rng::with_seed((index as u64) << 32 | u64::from(self.0[index]));
        // Most blocks are of a few common kinds, and one in twenty is of a rare one.
        let block = |rng: &mut Rng| match rng.u8(..20) {
            0 => rng.u16(..1000),
            _ => rng.u16(..16),
        };
        let (x, z) = Self::position(index);
        let chunk = Chunk {
            position: [x, 0, z],
            blocks: runs(rng, 16_384, block),
            light: runs(rng, 8192, |rng| rng.u8(..16) * 17),
        };
        ((x, z), chunk)
    }

    /// Changes so many chunks, all over the world.
    pub fn change(&mut self, count: usize, rng: &mut Rng) -> Vec<(Position, Chunk)> {
        let mut indices = std::collections::HashSet::new();
        while indices.len() < count {
            indices.insert(rng.usize(..self.len()));
        }
        indices.iter().for_each(|it| self.0[*it] += 1);
        indices.into_iter().map(|it| self.chunk(it)).collect()
    }
}

fn runs<T: Copy>(rng: &mut Rng, length: usize, value: fn(&mut Rng) -> T) -> Vec<T> {
    let mut all = Vec::with_capacity(length);
    while all.len() < length {
        all.resize(length.min(all.len() + rng.usize(1..128)), value(rng));
    }
    all
}
