mod adapters;
mod against_bincode;
mod limits;
mod other_crates;
mod serde_blobs;
mod slot_maps;
mod standard;
