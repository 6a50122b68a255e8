//! A save of a demo that had another name and lacked a field, with the seals that the demo made.

savegame::schema!(mod save = "tests/frozen/builds/isles.toml");

#[test]
fn a_demos_save_gets_the_default_of_what_it_lacked() {
    let loaded = savegame::from_bytes::<save::v2::Game>(&super::bytes("builds/demo.sav"));
    assert_eq!(loaded.unwrap().value, save::v2::Game { gold: 7, ships: 4 });
}
