//! Three builds of one game, and a mod.

use savegame::{FromSave, SaveGame};

/// What a saved value says of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub id: u32,
    /// The save that it continues.
    pub parent: Option<u32>,
    /// Whether `validate` refuses it.
    pub is_broken: bool,
}

pub trait Value: FromSave {
    fn of(mark: Mark) -> Self;
    fn mark(&self) -> Mark;
}

macro_rules! build {
    ($build:ident, $schema:literal, $money:ident $(, $check:ident)?) => {
        pub mod $build {
            use super::{Mark, Value};

            savegame::schema!(pub mod save = $schema);

            #[derive(savegame::SaveGame)]
            #[save(schema = save $(, validate = $check)?)]
            pub struct Save {
                $money: u32,
                id: u32,
                is_broken: bool,
                parent: Option<u32>,
            }

            $(fn $check(save: &SaveSave) -> Result<(), &'static str> {
                (!save.is_broken).then_some(()).ok_or("is broken")
            })?

            impl Value for Save {
                fn of(Mark { id, parent, is_broken }: Mark) -> Self {
                    Self { $money: id, id, is_broken, parent }
                }

                fn mark(&self) -> Mark {
                    assert_eq!(self.$money, self.id);
                    Mark { id: self.id, parent: self.parent, is_broken: self.is_broken }
                }
            }
        }
    };
}

build!(old, "tests/suite/schemas/years_old.toml", gold, check);
build!(new, "tests/suite/schemas/years_new.toml", coins, check);
build!(beta, "tests/suite/schemas/years_beta.toml", wealth, check);
// The model reads every file with this build, which takes broken values too.
build!(lenient, "tests/suite/schemas/years_beta.toml", wealth);

/// Runs an expression with `$T` as the value of the build that is at this schema version.
macro_rules! with_build {
    ($version:expr, $T:ident => $body:expr) => {
        match $version {
            $crate::years::builds::OLD => {
                type $T = $crate::years::builds::old::Save;
                $body
            }
            $crate::years::builds::NEW => {
                type $T = $crate::years::builds::new::Save;
                $body
            }
            _ => {
                type $T = $crate::years::builds::beta::Save;
                $body
            }
        }
    };
}
pub(super) use with_build;

pub const OLD: u32 = 1;
pub const NEW: u32 = 2;
pub const BETA: u32 = 3;

/// The name of the mod's section.
pub const MOD: &str = "pets";

savegame::schema!(pub mod pets = "tests/suite/schemas/years_mod.toml");

#[derive(SaveGame)]
#[save(schema = pets)]
pub struct Pet {
    pub age: u32,
}
