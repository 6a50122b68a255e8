//! Adapters other than serde, and types that implement the traits by hand.

use crate::support::{payload, refusal, reload, round_trip};
use savegame::adapter::{Adapter, As, Bytes, Packed, Same};
use savegame::{Error, ErrorKind, FromSave, Result, SaveGame};
use std::collections::{BTreeSet, HashMap};
use std::net::Ipv4Addr;

#[derive(Clone, Debug, PartialEq)]
struct Percent(u8);

impl From<Percent> for u8 {
    fn from(percent: Percent) -> u8 {
        percent.0
    }
}

impl TryFrom<u8> for Percent {
    type Error = String;

    fn try_from(value: u8) -> Result<Self, String> {
        (value <= 100)
            .then_some(Self(value))
            .ok_or(format!("{value} is over 100"))
    }
}

#[derive(SaveGame, Debug, PartialEq)]
struct Mixer {
    #[save(with = HashMap<Same, (Same, Option<As<u8>>)>)]
    channels: HashMap<String, (bool, Option<Percent>)>,
    #[save(with = BTreeSet<As<u32>>)]
    hosts: BTreeSet<Ipv4Addr>,
}

fn mixer(volume: u8) -> Mixer {
    Mixer {
        channels: [("music".into(), (true, Some(Percent(volume))))].into(),
        hosts: [Ipv4Addr::LOCALHOST].into(),
    }
}

#[test]
fn adapters_compose_in_the_shape_of_the_field() {
    round_trip(mixer(80));
    assert_eq!(
        mixer(80).capture().unwrap().channels["music"],
        (true, Some(80))
    );
}

#[test]
fn a_refused_conversion_names_the_value() {
    let error = refusal::<Mixer>(&mixer(101).capture().unwrap());
    assert_eq!(error.kind(), ErrorKind::Invalid);
    insta::assert_snapshot!(error, @"Mixer.channels[#0].1: 101 is over 100");
}

#[test]
fn raw_bytes_are_a_vec_of_u8() {
    #[derive(SaveGame, Debug, PartialEq)]
    #[save(transparent)]
    struct Digest(#[save(with = Bytes)] [u8; 3]);

    assert_eq!(
        reload::<Vec<u8>>(&Digest([1, 2, 3])).unwrap().value,
        [1, 2, 3]
    );
    round_trip(Digest([1, 2, 3]));
    insta::assert_snapshot!(refusal::<Digest>(&vec![1u8]), @"Vec<u8>: the type does not take these 1 bytes");
}

#[test]
fn packed_numbers_take_their_full_width() {
    #[derive(SaveGame, Debug, PartialEq)]
    struct Chunk {
        #[save(with = Packed)]
        blocks: Vec<u16>,
        #[save(with = Box<[Packed; 2]>)]
        heights: Box<[i16; 2]>,
        #[save(with = Packed)]
        seed: u32,
    }

    let chunk = Chunk {
        blocks: vec![1, 0x1234],
        heights: Box::new([-1, 2]),
        seed: 7,
    };
    assert_eq!(
        payload(&chunk),
        [2, 1, 0, 0x34, 0x12, 0xff, 0xff, 2, 0, 7, 0, 0, 0]
    );
    round_trip(chunk);
}

#[test]
fn an_adapter_by_hand_can_refuse_to_save() {
    struct Finite;

    impl Adapter<f32> for Finite {
        type Save = f32;

        fn capture(value: &f32) -> Result<f32> {
            let refused = || Error::new(ErrorKind::Unsavable, "the physics blew up");
            value.is_finite().then_some(*value).ok_or_else(refused)
        }

        fn from_save(save: f32) -> Result<f32> {
            Ok(save)
        }
    }

    #[derive(SaveGame, Debug, PartialEq)]
    enum Body {
        Moving(#[save(with = Vec<Finite>)] Vec<f32>),
    }

    round_trip(Body::Moving(vec![1.0]));
    let error = savegame::to_bytes(&Body::Moving(vec![1.0, f32::NAN])).unwrap_err();
    assert_eq!(error.to_string(), "Body.Moving.0[1]: the physics blew up");
}

#[test]
fn a_type_by_hand_works_inside_derived_ones() {
    #[derive(Debug, PartialEq)]
    struct Timer {
        ticks: u32,
        restores: u8,
    }

    impl SaveGame for Timer {
        type Save = u32;

        fn capture(&self) -> Result<u32> {
            Ok(self.ticks)
        }

        fn prepare(ticks: u32) -> Result<impl FnOnce(&mut Self)> {
            Ok(move |live: &mut Self| (live.ticks, live.restores) = (ticks, live.restores + 1))
        }
    }

    impl FromSave for Timer {
        fn from_save(ticks: u32) -> Result<Self> {
            Ok(Self { ticks, restores: 0 })
        }
    }

    #[derive(SaveGame, Debug, PartialEq)]
    struct Oven(Timer);

    let mut oven = Oven(Timer {
        ticks: 1,
        restores: 0,
    });
    oven.restore(OvenSave(60)).unwrap();
    assert_eq!(
        oven,
        Oven(Timer {
            ticks: 60,
            restores: 1
        })
    );
    round_trip(vec![Oven(Timer {
        ticks: 9,
        restores: 0,
    })]);
}
