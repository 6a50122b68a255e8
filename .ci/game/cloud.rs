//! Saves to a bucket with one client, and loads with another. The modules are those of the cloud's tests.
#![allow(dead_code)]

mod server;
mod support;

fn main() -> savegame::Result<()> {
    let server = server::Server::private();
    let connect = || server.store("coins").for_user("alice");
    connect()?.save("Slot 1", &support::game(&[1, 2]))?;
    let moves = support::moves(&connect()?, "Slot 1");
    println!("Alice has moved {moves:?}");
    Ok(())
}
