use crate::*;
use eframe::egui::{Event, Key, Modifiers, Role, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use savegame::protection::{Key as SaveKey, Protection};
use savegame::{SaveOptions, Store};
use savegame_editor::Editor;

struct User(Harness<'static, Option<Editor>>);

impl User {
    fn opens(path: &Path) -> Self {
        Self::opens_in(path, [1180.0, 740.0])
    }

    fn opens_in(path: &Path, size: [f32; 2]) -> Self {
        let path = path.to_owned();
        let frame = move |ui: &mut eframe::egui::Ui, editor: &mut Option<Editor>| {
            let start = || {
                let mut editor = Editor::new(ui.ctx());
                editor.open_path(&path);
                editor
            };
            editor.get_or_insert_with(start).show(ui);
        };
        let mut user = Self(
            Harness::builder()
                .with_size(size)
                .allow_missing_glyphs()
                .build_ui_state(frame, None),
        );
        user.waits();
        user
    }

    fn waits(&mut self) -> &mut Self {
        self.0.run_steps(4);
        self
    }

    #[track_caller]
    fn clicks(&mut self, label: &str) -> &mut Self {
        // A dialog's button comes after one of the same name behind it.
        self.0.get_all_by_label(label).next_back().unwrap().click();
        self.waits()
    }

    fn presses(&mut self, key: Key) -> &mut Self {
        self.0.key_press(key);
        self.waits()
    }

    fn commands(&mut self, key: Key) -> &mut Self {
        self.0.key_press_modifiers(Modifiers::COMMAND, key);
        self.waits()
    }

    fn types(&mut self, text: &str) -> &mut Self {
        self.commands(Key::A).0.event(Event::Text(text.into()));
        self.waits()
    }

    fn finds(&mut self, query: &str) -> &mut Self {
        self.commands(Key::F).types(query).presses(Key::Enter)
    }

    /// It stays in the field.
    fn retypes(&mut self, query: &str, text: &str) -> &mut Self {
        self.finds(query).presses(Key::Enter).types(text)
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let is_there = self.0.query_all_by_label_contains(text).next().is_some();
        assert!(is_there, "no {text:?} in {:?}", self.texts());
        self
    }

    fn texts(&self) -> Vec<String> {
        use egui_kittest::kittest::NodeT;
        let nodes = self
            .0
            .query_all_by(|it| it.role() != Role::TextRun)
            .map(|it| it.accesskit_node());
        nodes.filter_map(|it| it.label().or(it.value())).collect()
    }

    /// Says whether the editor has kept its window open.
    fn closes_the_window(&mut self) -> bool {
        self.0
            .input_mut()
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .events
            .push(ViewportEvent::Close);
        self.0.step();
        let stays = self.0.output().viewport_output[&ViewportId::ROOT]
            .commands
            .contains(&ViewportCommand::CancelClose);
        self.waits();
        stays
    }
}

#[test]
fn a_value_is_checked_as_it_is_typed_and_saved_beside_the_previous_file() {
    for size in [[1180.0, 740.0], [400.0, 560.0]] {
        let folder = sample();
        let (file, kept) = (
            folder.path().join("Slot 1.sav"),
            folder.path().join("Slot 1.sav.edit-1.kept"),
        );
        let (before, mut user) = (
            fs::read(&file).unwrap(),
            User::opens_in(folder.path(), size),
        );
        user.finds("health")
            .sees("44 matches")
            .presses(Key::Enter)
            .sees("health: 92");
        user.sees("The harbour at dusk").retypes("92", "300");
        user.sees("It must be a whole number from 0 to 255")
            .commands(Key::S)
            .sees("Not saved");
        assert_eq!(fs::read(&file).unwrap(), before);
        user.types("7")
            .commands(Key::S)
            .sees("The previous file is Slot 1.sav.edit-1.kept");
        assert_eq!(
            (player(&file, "health"), fs::read(kept).unwrap()),
            ("7".into(), before)
        );
    }
}

#[test]
fn each_kind_of_value_has_its_widget_and_undo_takes_edits_back() {
    let folder = sample();
    let (file, mut user) = (folder.path().join("Slot 1.sav"), User::opens(folder.path()));
    user.finds("is_hardcore").clicks("false");
    user.finds("mount").clicks("Set to none");
    user.finds("bag[1]").clicks("Variant").clicks("Potion");
    user.finds("bag[0]")
        .clicks("Remove")
        .clicks("Add an item")
        .clicks("Duplicate");
    user.finds("quests")
        .clicks("New key")
        .types("Rest")
        .clicks("Add");
    user.finds("friends")
        .clicks("New item")
        .types("Νίκος")
        .clicks("Add")
        .sees("Nothing was changed");
    user.retypes("Zoë", "a \"b\"").presses(Key::Enter);
    user.retypes("gold", "1")
        .presses(Key::Enter)
        .commands(Key::Z)
        .clicks("Undo")
        .clicks("Redo")
        .clicks("Save");
    let saved =
        ["is_hardcore", "mount", "bag", "quests.Rest", "name", "gold"].map(|it| player(&file, it));
    let bag = r#"[{"Potion": {"heals": 0}}, {"Potion": {"heals": 40}}, {"Potion": {"heals": 0}}, {"Potion": {"heals": 0}}]"#;
    assert_eq!(
        saved,
        [
            "true",
            "null",
            bag,
            r#"{"Active": {"step": 0}}"#,
            r#""a \"b\"""#,
            "1240"
        ]
    );
}

#[test]
fn a_save_that_the_game_made_meanwhile_stays() {
    let folder = sample();
    let (file, mut user) = (folder.path().join("Slot 1.sav"), User::opens(folder.path()));
    user.retypes("gold", "1");
    fs::copy(folder.path().join("Slot 2.sav"), &file).unwrap();
    user.commands(Key::S)
        .sees("The game has saved meanwhile")
        .clicks("Save a copy…")
        .clicks("Save the copy");
    assert_eq!(
        [
            player(&file, "gold"),
            player(&folder.path().join("Slot 1 copy.sav"), "gold")
        ],
        ["310", "1"]
    );
}

#[test]
fn leaving_with_unsaved_edits_asks() {
    let folder = sample();
    let (file, mut user) = (folder.path().join("Slot 1.sav"), User::opens(folder.path()));
    assert!(!user.closes_the_window());
    assert!(user.retypes("gold", "1").closes_the_window());
    user.clicks("Cancel")
        .clicks("Open Slot 1.sav.bak")
        .clicks("Discard the edits")
        .sees("Slot 1.sav.bak  ·");
    assert_eq!(player(&file, "gold"), "1240");
    user.clicks("Open Slot 1.sav")
        .retypes("gold", "2")
        .clicks("Open Slot 2.sav")
        .clicks("Save")
        .sees("港の夕暮れ");
    assert_eq!(player(&file, "gold"), "2");
}

#[test]
fn a_link_leads_to_its_actor_in_another_level() {
    let folder = sample();
    let mut user = User::opens(folder.path());
    user.clicks("harbour/smuggler: Creature")
        .presses(Key::ArrowRight)
        .sees("mood: Calm");
    user.clicks("target: hero")
        .clicks("Go to hero")
        .sees("health: 96");
}

#[test]
fn a_value_is_taken_from_the_backup_and_the_bytes_are_shown() {
    let folder = sample();
    let mut user = User::opens(folder.path());
    user.clicks("Compare")
        .clicks("Compare with")
        .clicks("Slot 1.sav.bak");
    user.sees("harbour/captain › Creature.mood: Hunting | Calm")
        .clicks("Take player › gold")
        .commands(Key::S);
    assert_eq!(player(&folder.path().join("Slot 1.sav"), "gold"), "930");
    user.clicks("Size")
        .sees("world/actors/caves/Creature: ")
        .clicks("In the file")
        .sees("thumbnail: ");
    user.clicks("About")
        .sees("1.4.2")
        .sees("world/level/harbour");
}

#[test]
fn a_damaged_save_is_only_saved_as_a_copy() {
    let folder = sample();
    let file = folder.path().join("Autosave 1.sav");
    let (before, mut user) = (fs::read(&file).unwrap(), User::opens(&file));
    user.sees("This save is damaged")
        .retypes("gold", "5")
        .sees("quests: ")
        .commands(Key::S)
        .sees("left out");
    for (name, refusal) in [
        ("Autosave 1", "a name of its own"),
        ("Slot 2", "already a file"),
    ] {
        user.clicks("Name")
            .types(name)
            .clicks("Save it with these losses")
            .sees(refusal);
    }
    user.clicks("Name")
        .types("Rescued")
        .clicks("Save it with these losses");
    assert_eq!(
        (
            fs::read(&file).unwrap(),
            player(&folder.path().join("Rescued.sav"), "gold")
        ),
        (before, "5".into())
    );
}

#[test]
fn what_a_cut_save_lacks_is_taken_from_its_backup_at_once() {
    let folder = TempDir::new().unwrap();
    let (store, file) = (Store::open(&folder).unwrap(), folder.path().join("a.sav"));
    for first in [1_u8, 9] {
        store.save("a", &vec![first, 2, 3, 4, 5, 6]).unwrap();
    }
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() - 3]).unwrap();
    User::opens(&file)
        .clicks("Compare")
        .clicks("Take all that is missing")
        .commands(Key::S)
        .clicks("Save the copy")
        .sees("name it a.sav");
    let mended = store.load::<Vec<u8>>("a salvaged").unwrap().value;
    assert_eq!(mended, [9, 2, 3, 4, 5, 6]);
}

#[test]
fn an_encrypted_save_opens_with_its_key_and_a_foreign_file_is_explained() {
    let folder = TempDir::new().unwrap();
    let options = SaveOptions::new().protection(Protection::encrypted(SaveKey::new([0x11; 32])));
    let store = Store::open(&folder).unwrap().with_options(options);
    store.save("a", &vec![41_u32]).unwrap();
    let mut user = User::opens(folder.path());
    user.sees("This save is locked")
        .clicks("Key")
        .types(&"22".repeat(32))
        .clicks("Unlock")
        .sees("another key");
    user.clicks("Key")
        .types(&"11".repeat(32))
        .clicks("Unlock")
        .retypes("41", "42")
        .commands(Key::S);
    assert_eq!(store.load::<Vec<u32>>("a").unwrap().value, [42]);

    fs::write(folder.path().join("notes.txt"), "GVAS and more").unwrap();
    User::opens(&folder.path().join("notes.txt"))
        .sees("not a save that")
        .sees("Unreal Engine")
        .sees("47 56 41 53");
}

#[test]
fn only_the_rows_in_view_are_drawn() {
    let folder = TempDir::new().unwrap();
    Store::open(&folder)
        .unwrap()
        .save("a", &Vec::from_iter(0..1_000_000_u32))
        .unwrap();
    let mut user = User::opens(folder.path());
    user.clicks("3: 3").presses(Key::End).sees("999999: 999999");
    assert!(user.0.query_all_by_role(Role::TreeItem).count() < 40);
}

#[test]
fn undo_takes_back_what_is_typed_and_no_more() {
    let folder = sample();
    let (file, mut user) = (folder.path().join("Slot 1.sav"), User::opens(folder.path()));
    user.retypes("gold", "1").presses(Key::Enter);
    user.retypes("Zoë", "Al").clicks("Undo").commands(Key::S);
    assert_eq!(
        ["gold", "name"].map(|it| player(&file, it)),
        ["1", "\"Zoë\""]
    );
}
