//! Draws a load screen without a window, and prints its texts.

use savegame::manager::Manager;
use savegame::manager::screen::Purpose;
use savegame::{SaveGame, Store};
use savegame_egui::SlotsPanel;

#[derive(SaveGame)]
struct Game {
    gold: u32,
}

fn main() -> savegame::Result<()> {
    let (store, mut game) = (Store::open("saves")?, Game { gold: 5 });
    store.save("Before the dragon", &game)?;

    let (mut saves, mut slots) = (Manager::polled(store), SlotsPanel::new(Purpose::Load));
    let context = egui::Context::default();
    // The first frame asks for the slots.
    for _ in 0..3 {
        for event in saves.poll() {
            slots.handle(&event);
        }
        let mut frame = context.run_ui(egui::RawInput::default(), |ui| {
            slots.show(ui, &mut saves, &mut game);
        });
        frame.textures_delta.clear();
        for clipped in frame.shapes {
            if let egui::Shape::Text(text) = clipped.shape {
                println!("{}", text.galley.text());
            }
        }
    }
    Ok(())
}
