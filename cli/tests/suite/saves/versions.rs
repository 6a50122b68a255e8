//! `--schema`, against builds that really have those schemas.

use super::{Saves, game};
use savegame::{ErrorKind, Header, SaveGame};
use std::collections::BTreeSet;

struct Build {
    schema: &'static str,
    save: Vec<u8>,
    check: fn(&Header) -> savegame::Result<()>,
}

macro_rules! build {
    ($name:ident, $schema:tt, $gold:ty) => {
        mod $name {
            savegame::schema!(pub mod save = $schema);

            #[derive(savegame::SaveGame)]
            #[save(schema = save)]
            struct Run {
                gold: $gold,
            }

            pub fn build() -> super::Build {
                super::Build {
                    schema: concat!(env!("CARGO_MANIFEST_DIR"), "/", $schema),
                    save: savegame::to_bytes(&Run { gold: 1 }).unwrap(),
                    check: savegame::Header::check::<Run>,
                }
            }
        }
    };
}

build!(first, "tests/suite/saves/schemas/first.toml", u32);
build!(second, "tests/suite/saves/schemas/second.toml", u32);
build!(branch, "tests/suite/saves/schemas/branch.toml", u64);
build!(trimmed, "tests/suite/saves/schemas/trimmed.toml", u32);
build!(other, "tests/suite/saves/schemas/other.toml", u32);

/// The root as it was before the game had a schema.
#[derive(SaveGame)]
struct Run {
    gold: u32,
}

#[test]
fn a_schema_judges_each_save_as_its_build_does() {
    let builds = [
        first::build,
        second::build,
        branch::build,
        trimmed::build,
        other::build,
    ];
    let builds = builds.map(|build| build());
    let without_schema = [
        savegame::to_bytes(&Run { gold: 1 }),
        savegame::to_bytes(&game()),
    ];
    let files = builds.iter().map(|it| it.save.clone());
    let saves = Saves::new();
    for (index, file) in files.chain(without_schema.map(Result::unwrap)).enumerate() {
        saves.write(&format!("b.sav.{index}.kept"), file);
    }
    let mut seen = BTreeSet::new();
    for build in &builds {
        saves.write("s.toml", std::fs::read(build.schema).unwrap());
        for save in saves.earlier("b.sav --schema s.toml") {
            let header = Header::from_bytes(&saves.read(save["file"].as_str().unwrap())).unwrap();
            let expected = match (build.check)(&header).map_err(|it| it.kind()) {
                Ok(()) => "sound",
                Err(ErrorKind::TooNew) => "too new",
                Err(ErrorKind::TooOld) => "too old",
                Err(ErrorKind::Diverged) => "diverged",
                Err(_) => "another game",
            };
            assert_eq!(save["status"], expected, "{} {save}", build.schema);
            seen.insert(expected);
        }
    }
    assert_eq!(seen.len(), 5);
}

#[test]
fn a_save_that_the_schema_refuses_is_not_put_back() {
    let saves = Saves::new();
    let original = saves.read("a.sav");
    saves.write("a.sav.bak", second::build().save);
    saves.write("s.toml", std::fs::read(first::build().schema).unwrap());
    let code = saves.kept("a.sav", "backup", "code");
    saves
        .run(&format!("put-back a.sav {code} --schema s.toml"))
        .exits(2)
        .says("the schema ends at version 1");
    assert_eq!(saves.read("a.sav"), original);
    saves
        .run("earlier a.sav --schema none.toml")
        .exits(2)
        .says("does not exist");
}
