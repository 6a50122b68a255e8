//! What questions offer, what flags may leave out, and how values are written.

use super::{Game, code};

#[test]
fn only_what_may_hold_the_data_is_offered() {
    let rest = "\nstruct.Point = { x = 'f32' }\nstruct.Stats = { ";
    let old = format!("struct.Game = {{ home = 'Point', stats = 'Stats', end = 'Point' }}{rest}}}");
    let game = "struct.Game = { stats = 'Stats', end = 'Point', is_open = 'bool'";
    let unlike = format!("{game} }}{rest}title = 'String' }}");
    assert_eq!(
        Game::new(&old).asks(&unlike),
        [
            "--rename Game.home=NAME",
            "--move Game.home=TYPE.FIELD",
            "--remove Game.home"
        ]
    );
    let alike = format!("{game}, home_town = 'u8' }}{rest}start = 'Option<Point>' }}");
    assert_eq!(
        Game::new(&old).asks(&alike),
        [
            "--rename Game.home=home_town",
            "--rename Game.home=NAME",
            "--move Game.home=Stats.start",
            "--remove Game.home"
        ]
    );
}

#[test]
fn a_generic_types_bare_name_stands_for_its_instances() {
    let types = |name: &str, field: &str| {
        format!(
            "struct.Game = {{ a = '{name}<u8>', b = '{name}<bool>' }}\n\
             struct.'{name}<u8>' = {{ {field} = 'u8' }}\nstruct.'{name}<bool>' = {{ {field} = 'bool' }}"
        )
    };
    let old = types("Slot", "item");
    let flags = ["--rename Slot=Cell", "--rename Slot.item=held"];
    let mut bare = Game::new(&old);
    let entries = bare.record(&types("Cell", "held"), &flags);
    assert!(
        entries.contains(&"rename = Cell<u8>.item, to = held".to_owned()),
        "{entries:?}"
    );
    assert!(
        entries.iter().all(|it| it.starts_with("rename")),
        "{entries:?}"
    );

    let old = format!("{old}\n").replace("{ a =", "{ c = 'u8', a =");
    let new = types("Slot", "item").replace("{ item", "{ count = 'u8', item");
    let error = Game::new(&old).try_record(&code(&new), &["--move Game.c=Slot.count"]);
    assert_eq!(
        error.unwrap_err().to_string(),
        "`Slot` may be `Slot<bool>` or `Slot<u8>`; write one of them"
    );
}

#[test]
fn a_long_value_is_laid_out() {
    let keys = Vec::from_iter((0..20).map(|it| (1000 + it).to_string())).join(", ");
    let default = format!("{{ keys = [{keys}], name = 'Ann' }}");
    let new = format!(
        "struct.Game = {{ input = {{ type = 'Input', default = {default} }} }}\n\
         struct.Input = {{ keys = 'Vec<u32>', name = 'String' }}"
    );
    let mut game = Game::new("struct.Game = {}");
    game.record(&new, &[]);
    let expected = "
  { add = \"Game.input\", type = \"Input\", value = {
    keys = [
      1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009,
      1010, 1011, 1012, 1013, 1014, 1015, 1016, 1017, 1018, 1019,
    ],
    name = 'Ann',
  } },
";
    assert!(game.text().contains(expected), "{}", game.text());
    let before = game.text().to_owned();
    game.record(&new, &[]);
    assert_eq!(game.text(), before);
    assert!(
        Game::new(&new)
            .text()
            .contains("default = {\n  keys = [\n    1000,")
    );
}
