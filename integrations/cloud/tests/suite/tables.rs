//! Tables in a bucket.

use crate::server::Server;
use crate::support::{Game, backend_at, game};
use savegame::table::Table;
use savegame::{Document, Replace};

#[test]
fn a_table_is_saved_read_in_parts_reclaimed_and_exported() {
    let server = Server::shared();
    let open = |store: &savegame::Store, slot| {
        let mut document = store.read(slot).unwrap().value;
        Table::<u32, Game>::open(&mut document, "t").unwrap().value
    };
    for round in 0..5 {
        let store = server.store("tables");
        let mut table = match round {
            0 => Table::new("t"),
            _ => open(&store, "a"),
        };
        for key in u32::from(round > 0)..400 {
            table.insert(&key, &game(&[key, round])).unwrap();
        }
        let mut document = Document::new();
        table.capture(&mut document).unwrap();
        store.write("a", &document, Replace::Compatible).unwrap();
    }
    let (store, other) = (server.store("tables"), server.store("tables-imported"));
    (other.write_bytes("b", &store.export("a").unwrap(), Replace::Nothing)).unwrap();
    for table in [open(&store, "a"), open(&other, "b")] {
        assert_eq!(table.keys(..).unwrap().len(), 400);
        assert_eq!(table.get(&0).unwrap().unwrap().value, game(&[0, 0]));
        assert_eq!(table.get(&399).unwrap().unwrap().value, game(&[399, 4]));
    }
    let backend = backend_at(server.port(), "tables");
    let listed = savegame::backend::Backend::list(&backend, "packs/");
    let packs = tokio::runtime::Runtime::new().unwrap().block_on(listed);
    assert_eq!(
        packs.unwrap().len(),
        2,
        "those of the save and of its backup"
    );
}
