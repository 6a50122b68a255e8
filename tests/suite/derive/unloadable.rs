//! A value that would not load is refused when it is written, and other values pay nothing.

use savegame::adapter::{Adapter, As, Bytes, Json, Packed, Same, Serde};
use savegame::{Compression, Document, Error, ErrorKind, FromSave, Result, SaveGame, Section};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};
use std::marker::PhantomData;

thread_local! {
    static BUILT: Cell<u32> = const { Cell::new(0) };
    static HOOKED: Cell<u32> = const { Cell::new(0) };
}

/// Counts how often it is built, and how often its hook runs.
#[derive(SaveGame, Default)]
#[save(after_load = Self::count)]
struct Witness {
    #[save(skip, default = BUILT.set(BUILT.get() + 1))]
    _built: (),
}

impl Witness {
    fn count(&mut self) {
        HOOKED.set(HOOKED.get() + 1);
    }
}

/// Whether saving `value` decodes its section.
fn takes_a_trial(value: impl SaveGame) -> bool {
    BUILT.set(0);
    savegame::to_bytes(&(value, Some(Witness::default()))).unwrap();
    BUILT.get() > 0
}

#[track_caller]
fn unsavable(value: &impl SaveGame) -> Error {
    let error = savegame::to_bytes(value).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable, "{error}");
    error
}

#[derive(SaveGame)]
#[save(validate = is_finite)]
struct Body {
    x: f32,
}

fn is_finite(body: &BodySave) -> Result<(), &'static str> {
    body.x.is_finite().then_some(()).ok_or("x is not a number")
}

const SOUND: Body = Body { x: 1.0 };
const BROKEN: Body = Body { x: f32::NAN };

#[test]
fn what_validate_refuses_is_not_saved() {
    #[derive(SaveGame)]
    #[save(in_place)]
    struct Game {
        bodies: Vec<Body>,
    }

    let bodies = vec![SOUND, BROKEN];
    let error = unsavable(&Game { bodies });
    insta::assert_snapshot!(error, @"Game.bodies[1]: the value would not load again: refused: x is not a number");
    let cause = error.underlying().unwrap();
    assert_eq!(cause.to_string(), "x is not a number");
}

#[test]
fn enums_and_transparent_types_are_validated_too() {
    #[derive(SaveGame)]
    #[save(transparent, validate = never)]
    struct Volume(u8);

    #[derive(SaveGame)]
    #[save(validate = never)]
    enum Stance {
        Standing,
    }

    fn never<T>(_: &T) -> Result<(), &'static str> {
        Err("never")
    }

    unsavable(&Volume(1));
    unsavable(&Stance::Standing);
}

#[test]
fn a_document_is_checked_when_it_is_written_on_any_thread() {
    let mut document = Document::new();
    document.insert("player", &BROKEN).unwrap();
    document.compress(Compression::Lz4);
    // A save struct has no `validate`, so its load says nothing of the value's own.
    (document.upgrade::<BodySave>("player", &Default::default())).unwrap();
    let written = std::thread::spawn(move || [document.to_bytes(), document.to_bytes()]);
    for error in written.join().unwrap().map(Result::unwrap_err) {
        assert_eq!(
            error.to_string(),
            "section \"player\": Body: the value would not load again: refused: x is not a number"
        );
    }
}

#[test]
fn the_fields_of_the_metadata_are_checked() {
    let mut document = Document::of(&SOUND).unwrap();
    document.metadata_mut().fields = Some(Section::of(&BROKEN).unwrap());
    insta::assert_snapshot!(document.to_bytes().unwrap_err(), @r#"section "Metadata::fields": Body: the value would not load again: refused: x is not a number"#);
}

#[test]
fn a_section_from_a_file_is_carried_unchecked() {
    let file = savegame::to_bytes(&BROKEN.capture().unwrap()).unwrap();
    let mut document = Document::from_bytes(&file).unwrap().value;
    assert!(document.get::<Body>(Document::MAIN).is_err());
    document.insert("other", &SOUND).unwrap();
    document.to_bytes().unwrap();
}

#[test]
fn a_panic_in_the_trial_is_an_error() {
    #[derive(SaveGame)]
    #[save(validate = explode)]
    struct Bomb;

    fn explode(_: &BombSave) -> Result<(), &'static str> {
        panic!("boom")
    }

    insta::assert_snapshot!(unsavable(&Bomb), @"Bomb: the value would not load again: a panic stopped it: boom");
}

/// Saves any number, and loads only an even one.
#[derive(Clone)]
struct Even(u8);

impl SaveGame for Even {
    type Save = u8;

    fn capture(&self) -> Result<u8> {
        Ok(self.0)
    }

    fn prepare(save: u8) -> Result<impl FnOnce(&mut Self) + use<>> {
        let new = Self::from_save(save)?;
        Ok(move |live: &mut Self| *live = new)
    }
}

impl FromSave for Even {
    fn from_save(save: u8) -> Result<Self> {
        let odd = || Error::new(ErrorKind::Invalid, "odd");
        save.is_multiple_of(2).then_some(Self(save)).ok_or_else(odd)
    }
}

#[test]
fn what_a_hand_written_impl_refuses_is_not_saved() {
    assert_eq!(
        unsavable(&vec![Even(2), Even(3)]).path(),
        Some("Vec<u8>[1]")
    );
}

#[test]
fn what_a_hand_written_adapter_refuses_is_not_saved() {
    struct IfEven;

    impl Adapter<u8> for IfEven {
        type Save = u8;

        fn capture(value: &u8) -> Result<u8> {
            Ok(*value)
        }

        fn from_save(save: u8) -> Result<u8> {
            Even::from_save(save).map(|even| even.0)
        }
    }

    #[derive(SaveGame)]
    struct Pairs(#[save(with = Vec<IfEven>)] Vec<u8>);

    assert_eq!(unsavable(&Pairs(vec![2, 3])).path(), Some("Pairs.0[1]"));
}

#[test]
fn what_as_cannot_convert_back_is_not_saved() {
    /// Its hook makes the next number, which the conversion back has to see.
    #[derive(SaveGame)]
    #[save(after_load = Self::advance)]
    struct Next(u8);

    impl Next {
        fn advance(&mut self) {
            self.0 += 1;
        }
    }

    impl From<Even> for Next {
        fn from(even: Even) -> Self {
            Self(even.0)
        }
    }

    impl TryFrom<Next> for Even {
        type Error = Error;

        fn try_from(next: Next) -> Result<Self> {
            Self::from_save(next.0)
        }
    }

    #[derive(SaveGame)]
    struct Turn(#[save(with = As<Next>)] Even);

    savegame::to_bytes(&Turn(Even(1))).unwrap();
    assert_eq!(unsavable(&Turn(Even(2))).path(), Some("Turn.0"));
}

#[test]
fn bytes_that_their_type_does_not_take_back_are_not_saved() {
    struct Text(Vec<u8>);

    impl AsRef<[u8]> for Text {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    impl TryFrom<Vec<u8>> for Text {
        type Error = ();

        fn try_from(bytes: Vec<u8>) -> Result<Self, ()> {
            bytes.is_ascii().then_some(Self(bytes)).ok_or(())
        }
    }

    #[derive(SaveGame)]
    struct Sign(#[save(with = Bytes)] Text);

    assert_eq!(unsavable(&Sign(Text(vec![200]))).path(), Some("Sign.0"));
}

#[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
struct Handle {
    index: u8,
    #[save(skip)]
    #[serde(skip)]
    generation: u8,
}

fn twins() -> [Handle; 2] {
    [1, 2].map(|generation| Handle {
        index: 0,
        generation,
    })
}

#[test]
fn keys_that_differ_only_in_unsaved_fields_are_not_saved() {
    insta::assert_snapshot!(unsavable(&BTreeSet::from(twins())), @"Set<Handle>[#1]: the value would not load again: the key equals an earlier one, so one of the two entries would be lost");
    // A set inside a key does not hide the rest of that key.
    let nested = twins().map(|handle| ((BTreeSet::from([1_u8]), handle), 0_u8));
    unsavable(&HashMap::from(nested));
}

#[test]
fn keys_that_a_hook_makes_equal_are_not_saved() {
    #[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord)]
    #[save(transparent, after_load = Self::fold)]
    struct Name(String);

    impl Name {
        fn fold(&mut self) {
            self.0.make_ascii_lowercase();
        }
    }

    let names = || ["Ada", "ada"].map(|name| Name(name.into()));
    unsavable(&BTreeSet::from(names()));
    unsavable(&BTreeMap::from(names().map(|name| (name, ()))));
}

#[test]
fn keys_that_serde_makes_equal_are_not_saved() {
    #[derive(SaveGame)]
    struct Blobs(#[save(with = BTreeSet<Serde>)] BTreeSet<Handle>);

    #[derive(SaveGame)]
    struct Texts(#[save(with = BTreeSet<Json>)] BTreeSet<Handle>);

    assert_eq!(
        unsavable(&Blobs(twins().into())).path(),
        Some("Blobs.0[#1]")
    );
    assert_eq!(
        unsavable(&Texts(twins().into())).path(),
        Some("Texts.0[#1]")
    );
}

#[test]
#[expect(clippy::mutable_key_type, reason = "that is the game's mistake")]
fn keys_that_were_changed_to_be_equal_are_not_saved() {
    let cells = BTreeSet::from([1_u8, 2].map(Cell::new));
    cells.iter().for_each(|key| key.set(0));
    unsavable(&cells);
    let cells = BTreeSet::from([1_u8, 2].map(RefCell::new));
    cells.iter().for_each(|key| *key.borrow_mut() = 0);
    unsavable(&cells);
}

#[test]
fn a_heap_whose_items_cannot_be_compared_once_loaded_is_not_saved() {
    /// Its order is that of its cost, which the hook can work out only from an estimate.
    #[derive(SaveGame, PartialEq, Eq)]
    #[save(after_load = Self::price)]
    struct Job {
        estimate: Option<u8>,
        #[save(skip)]
        cost: Option<u8>,
    }

    impl Job {
        fn price(&mut self) {
            self.cost = self.estimate;
        }
    }

    impl Ord for Job {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            self.cost.unwrap().cmp(&other.cost.unwrap())
        }
    }

    impl PartialOrd for Job {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            Some(self.cmp(other))
        }
    }

    let jobs = |estimate| BinaryHeap::from([Some(1), Some(2)].map(|cost| Job { estimate, cost }));
    savegame::to_bytes(&jobs(Some(1))).unwrap();
    unsavable(&jobs(None));
}

#[test]
fn types_that_cannot_refuse_take_no_trial() {
    #[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord)]
    struct Id(u32, #[save(skip)] PhantomData<u8>);

    #[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord)]
    enum Slot {
        Hand(Id),
    }

    #[derive(SaveGame)]
    struct Game {
        worn: BTreeMap<Slot, Handle>,
        #[save(with = BTreeMap<Same, (Serde, Json)>)]
        notes: BTreeMap<String, (u8, u8)>,
        #[save(with = Packed)]
        blocks: Vec<u16>,
        clock: Cell<u32>,
        bodies: Vec<Body>,
    }

    let game = |bodies| Game {
        worn: twins()
            .map(|it| (Slot::Hand(Id(1, PhantomData)), it))
            .into(),
        notes: [("a".into(), (1, 2))].into(),
        blocks: vec![7],
        clock: Cell::new(1),
        bodies,
    };
    assert!(!takes_a_trial(game(vec![])));
    assert!(takes_a_trial(game(vec![SOUND])));
}

#[test]
fn a_trial_runs_once_when_it_is_due_and_leaves_hooks_out() {
    let value = (SOUND, BTreeMap::from([(1_u8, Witness::default())]));
    BUILT.set(0);
    HOOKED.set(0);
    let document = Document::of(&value).unwrap();
    assert_eq!(BUILT.get(), 0);
    document.clone().to_bytes().unwrap();
    document.to_bytes().unwrap();
    assert_eq!((BUILT.get(), HOOKED.get()), (1, 0));
}
