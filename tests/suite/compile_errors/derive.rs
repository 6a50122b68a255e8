use crate::project::Project;
use insta::assert_snapshot;

fn errors(name: &str, code: &str) -> Vec<String> {
    messages(&Project::new(name, code).check(|command| command))
}

/// Each message with its place and advice, without what rustc lists of other code.
fn messages(printed: &str) -> Vec<String> {
    let is_ours = |line: &&str| {
        line.starts_with("error") || line.starts_with("= note") && !line.contains("originates")
    };
    let errors = printed.split("\n\n").filter_map(|error| {
        let mut lines = error.lines().map(str::trim);
        let (message, place) = (lines.next()?, lines.next()?.strip_prefix("--> ")?);
        let notes = lines.filter(is_ours).map(|note| format!("\n  {note}"));
        Some(format!("{place}: {message}{}", String::from_iter(notes)))
    });
    errors.collect()
}

#[test]
fn mistakes_in_attributes_come_together() {
    assert_snapshot!(errors("attributes", include_str!("cases/attributes.rs")).join("\n"));
}

#[test]
fn an_unsupported_type_is_told_what_to_do() {
    assert_snapshot!(errors("unsupported", include_str!("cases/unsupported_type.rs")).join("\n"));
}

#[test]
fn a_missing_derive_is_named_inside_its_collection() {
    assert_snapshot!(errors("underived", include_str!("cases/missing_derive.rs")).join("\n"));
}

#[test]
fn an_unsupported_type_is_reported_once_for_each_field_that_has_it() {
    let schema = "name = 'coins'\n[[version]]\nnumber = 1\n[version.struct]\n\
        Game = { gpu = 'u8', part = 'InPart' }\nInPart = ['u8']";
    let project = Project::new(
        "everywhere",
        include_str!("cases/unsupported_everywhere.rs"),
    );
    let printed = project.check_schema(schema);
    let messages = messages(&printed);
    let lines = messages.iter().map(|it| it.split(':').nth(1).unwrap());
    let mut lines: Vec<u32> = lines.map(|line| line.parse().unwrap()).collect();
    lines.sort();
    assert_eq!(lines, [8, 14, 19, 25, 38, 45], "{printed}");
}

#[test]
fn a_remote_copy_must_equal_the_type() {
    assert_snapshot!(errors("remote", include_str!("cases/wrong_remote.rs")).join("\n"));
}

#[test]
fn a_value_in_a_slot_map_is_told_what_it_needs() {
    let project = Project::new("slots", include_str!("cases/slot_values.rs"));
    let project = project
        .with_feature("slotmap")
        .with_dependency("slotmap = '1'");
    assert_snapshot!(messages(&project.check(|command| command)).join("\n"));
}

#[test]
fn a_field_that_only_serde_skips_gets_a_warning_even_where_those_are_denied() {
    let project = Project::new("skipped", include_str!("cases/serde_skip.rs"))
        .with_dependency("serde = { version = '1', features = ['derive'] }");
    assert_snapshot!(messages(&project.warnings()).join("\n"));
}

#[test]
fn gen_is_a_name_before_edition_2024() {
    let schema = "name = 'coins'\n[[version]]\nnumber = 1\n\
        struct.Game = { gen = 'u8', kind = 'Kind' }\nenum.Kind.Child = { gen = 'u8' }\n\
        [[version]]\nnumber = 2\nchanges = [\n\
        { change = 'Game.gen', type = 'u32' },\n\
        { add = 'Game.next', type = 'u8', expr = 'old.gen.max(old.gen).min(old.r#gen)' },\n]";
    let project = Project::new("named_gen", include_str!("cases/named_gen.rs"));
    assert_eq!(project.check_schema(schema), "");
}

#[test]
fn what_cannot_be_built_cannot_be_loaded() {
    assert_snapshot!(errors("unbuilt", include_str!("cases/cannot_be_built.rs")).join("\n"));
}

#[test]
fn documented_public_types_pass_denied_lints() {
    let code = "#![deny(warnings, missing_docs)]\n//! A game.\n\
        /// Its state.\n#[derive(savegame::SaveGame)]\n#[save(save_struct = GameData)]\n\
        pub struct Game {\n/// A score.\npub score: u32 }\n\
        /// The game's own.\n#[derive(savegame::SaveGame)]\n\
        pub enum GameSave {\n/// A slot.\nSlot {\n/// Its data.\ndata: GameData } }";
    assert_eq!(
        Project::new("documented", code).check(|command| command),
        ""
    );
}
