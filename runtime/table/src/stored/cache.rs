//! The pages of the index that were used last.

use super::page::Page;
use crate::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// For each of the two generations. Together they hold the index of about 100,000 entries.
const GENERATION_SIZE: usize = 2 << 20;

/// A pack's id and an offset in it.
pub(super) type Address = (u64, u64);

/// A table's states share one, since they share most pages.
#[derive(Default)]
pub(super) struct PageCache(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    young: HashMap<Address, Arc<Page>>,
    young_size: usize,
    old: HashMap<Address, Arc<Page>>,
}

impl PageCache {
    pub fn get(&self, address: Address) -> Option<Arc<Page>> {
        let mut all = lock(&self.0);
        if let Some(page) = all.young.get(&address) {
            return Some(Arc::clone(page));
        }
        let page = all.old.remove(&address)?;
        all.add(address, Arc::clone(&page));
        Some(page)
    }

    pub fn add(&self, address: Address, page: Arc<Page>) {
        lock(&self.0).add(address, page);
    }
}

impl Generations {
    fn add(&mut self, address: Address, page: Arc<Page>) {
        if self.young_size > GENERATION_SIZE {
            (self.old, self.young_size) = (std::mem::take(&mut self.young), 0);
        }
        self.young_size += page.memory();
        self.young.insert(address, page);
    }
}
