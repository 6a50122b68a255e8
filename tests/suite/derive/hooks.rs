//! `validate` and `after_load`, and that a restore is all or nothing.

use crate::support::{refusal, reload};
use savegame::{ErrorKind, SaveGame, Store};

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(after_load = Self::count)]
struct Game {
    area: String,
    bag: Vec<Stack>,
    hand: Stack,
    #[save(skip)]
    total: u32,
}

impl Game {
    fn count(&mut self) {
        self.total = self
            .bag
            .iter()
            .chain([&self.hand])
            .map(|stack| stack.weight)
            .sum();
    }
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(validate = at_most_99, after_load = Stack::weigh)]
struct Stack {
    count: u32,
    #[save(skip)]
    weight: u32,
}

impl Stack {
    fn weigh(&mut self) {
        self.weight = self.count * 2;
    }
}

fn at_most_99(stack: &StackSave) -> Result<(), String> {
    match stack.count {
        ..100 => Ok(()),
        count => Err(format!("a stack of {count} is too high")),
    }
}

fn game(area: &str, bag: &[u32], hand: u32) -> Game {
    let stack = |&count| Stack { count, weight: 0 };
    Game {
        area: area.into(),
        bag: bag.iter().map(stack).collect(),
        hand: stack(&hand),
        total: 0,
    }
}

#[test]
fn after_load_sees_final_values_and_runs_on_children_first() {
    let saved = game("cave", &[1, 2], 3);
    assert_eq!(reload::<Game>(&saved).unwrap().value.total, 12);

    let mut live = game("town", &[], 0);
    live.restore(saved.capture().unwrap()).unwrap();
    assert_eq!(live.total, 12);
}

#[test]
fn validate_refuses_with_the_path_and_its_reason() {
    let error = refusal::<Game>(&game("cave", &[1, 100], 3).capture().unwrap());
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!(error.path(), Some("Game.bag[1]"));
    insta::assert_snapshot!(error, @"Game.bag[1]: refused: a stack of 100 is too high");
}

#[test]
fn a_restore_that_fails_at_its_last_field_changes_nothing() {
    let store = Store::new(savegame::backend::MemoryBackend::new());
    let unchecked = game("cave", &[1], 100).capture().unwrap();
    store.save("Slot 1", &unchecked).unwrap();
    let before = game("town", &[5, 6], 7);
    let mut live = before.clone();
    let error = store.restore("Slot 1", &mut live).unwrap_err();
    assert_eq!(error.path(), Some("Game.hand"));
    assert_eq!(live, before);
}

#[test]
fn enums_and_transparent_types_have_hooks_too() {
    #[derive(SaveGame, Debug, PartialEq)]
    #[save(transparent, validate = not_nan, after_load = Self::clamp)]
    struct Volume(f32);

    impl Volume {
        fn clamp(&mut self) {
            self.0 = self.0.min(1.0);
        }
    }

    fn not_nan(volume: &f32) -> Result<(), &'static str> {
        if volume.is_nan() {
            Err("not a number")
        } else {
            Ok(())
        }
    }

    #[derive(SaveGame, Debug, PartialEq)]
    #[save(after_load = Self::land)]
    enum Stance {
        Standing,
        Jumping,
    }

    impl Stance {
        fn land(&mut self) {
            *self = Self::Standing;
        }
    }

    let loaded = reload::<(Volume, Stance)>(&(Volume(3.0), Stance::Jumping)).unwrap();
    assert_eq!(loaded.value, (Volume(1.0), Stance::Standing));
    assert_eq!(refusal::<Volume>(&f32::NAN).kind(), ErrorKind::Invalid);

    let mut live = Volume(0.0);
    live.restore(2.0).unwrap();
    assert_eq!(live, Volume(1.0));
}
