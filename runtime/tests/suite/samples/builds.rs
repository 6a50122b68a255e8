//! Samples in a build that lacks a field and a variant.

use savegame::testing::{check_samples, write_samples};
use savegame::{LoadOptions, SaveGame};
use tempfile::tempdir;

savegame::schema!(mod stall = "tests/suite/samples/builds.toml");

#[derive(SaveGame)]
#[save(schema = stall, validate = is_known, sample = Self::new)]
struct Shop {
    item: String,
    sign: Sign,
}

#[derive(SaveGame)]
enum Sign {
    Closed,
}

impl Shop {
    fn new() -> Self {
        let (item, sign) = ("base:sword".into(), Sign::Closed);
        Self { item, sign }
    }
}

fn is_known(shop: &ShopSave) -> Result<(), &'static str> {
    (shop.item == "base:sword")
        .then_some(())
        .ok_or("no such item")
}

#[test]
fn a_demo_supplies_its_own_sample_and_loads_full_saves_without_what_it_lacks() {
    use stall::v1;
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    write_samples::<Shop>(&folder, &options).unwrap();
    assert_eq!(check_samples::<Shop>(&folder, &options).unwrap().loaded, 1);

    for (name, sign) in [("ann.sav", v1::Sign::Closed), ("bob.sav", v1::Sign::Neon)] {
        let (item, ships) = (Shop::new().item, 3);
        let save = savegame::to_bytes(&v1::Shop { item, sign, ships }).unwrap();
        std::fs::write(folder.path().join(name), save).unwrap();
    }
    write_samples::<v1::Shop>(&folder, &options).unwrap();
    let summary = check_samples::<Shop>(&folder, &options).unwrap();
    assert_eq!(summary.loaded, 3, "{summary}");
}
