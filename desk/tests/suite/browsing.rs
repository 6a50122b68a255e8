use crate::*;
use savegame_desk::outline::{Outline, RowKind};
use savegame_desk::search::search;

fn all_open(save: &Save) -> Outline {
    let (mut outline, mut number) = (Outline::default(), 0);
    outline.follow(save);
    while let Some(trail) = outline.trail_of(number) {
        outline.open(save, &trail);
        number += 1;
    }
    outline
}

#[test]
fn each_row_has_the_value_at_its_path_and_is_found_by_it() {
    for file in [
        file(&game(5)),
        frozen("bevy.sav"),
        frozen("world-rosters.sav"),
    ] {
        let save = open(&file);
        let mut outline = all_open(&save);
        for number in 0..outline.row_count() {
            let trail = outline.trail_of(number).unwrap();
            assert_eq!(outline.number_of(&trail), Some(number));
            let row = outline.row(&save, &trail).unwrap();
            let Some(part) = row.part else { continue };
            let at_path = save.value(&row.place.section).unwrap().get(&row.place.path);
            assert_eq!(at_path.unwrap().to_string(), part.to_string());
            let found = outline.reveal(&save, &row.place).unwrap();
            assert_eq!(outline.row(&save, &found).unwrap().place, row.place);
        }
    }
}

#[test]
fn a_world_shows_its_actors_components_and_links() {
    let save = open(&frozen("bevy.sav"));
    let (mut outline, mut records, mut targets) = (all_open(&save), 0, 0);
    for number in 0..outline.row_count() {
        let trail = outline.trail_of(number).unwrap();
        let row = outline.row(&save, &trail).unwrap();
        records += usize::from(row.kind == RowKind::Record && trail[2] > 0);
        if let Some((id, target)) = row
            .link
            .and_then(|it| Some((it.0, outline.reveal_actor(&save, it.0)?)))
        {
            assert_eq!(
                outline.row(&save, &target).unwrap().kind,
                RowKind::Actor(id)
            );
            targets += 1;
        }
    }
    assert!(
        records > 0 && targets > 0,
        "{records} components, {targets} links"
    );
}

#[test]
fn open_rows_follow_an_edit() {
    let mut save = open(&file(&game(5)));
    let mut outline = all_open(&save);
    save.edit("main", &set("bag", "[]")).unwrap();
    outline.follow(&save);
    assert_eq!(
        outline.row_count(),
        all_open(&open(&file(&game(0)))).row_count()
    );
}

#[test]
fn a_search_finds_names_values_and_paths() {
    let save = open(&file(&game(5)));
    let paths = |query| Vec::from_iter(search(&save, query).into_iter().map(|it| it.place.path));
    assert_eq!(paths("ZOË"), ["name"]);
    assert_eq!(paths("50"), ["gold"]);
    assert_eq!(paths("ann"), [r#"scores["Ann"]"#]);
    assert_eq!(
        paths("weather[*].rain"),
        ["weather[0].rain", "weather[1].rain"]
    );
}
