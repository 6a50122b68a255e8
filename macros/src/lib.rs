//! The macros of the savegame crate. Use them through that crate.

use proc_macro::TokenStream;

/// Makes a struct or an enum savable, and defines its save struct: `GameSave` for `Game`.
///
/// ```text
/// #[derive(SaveGame)]
/// struct Game {
///     score: u32,
///     #[save(skip)]
///     frame: u64,
/// }
/// ```
///
/// Fields and variants are known by name, so their order never matters. Attributes go inside
/// `#[save(..)]`:
///
/// | On | Attribute | Meaning |
/// |---|---|---|
/// | type | `schema = path` | A root of that `schema!`: a type that is handed to a store |
/// | type | `opt_in` | Only fields marked `#[save]`, or `#[save(..)]` without `skip`, are saved |
/// | struct | `transparent` | Saved as its one saved field |
/// | struct | `in_place` | Only ever restored, never built, so unsaved fields need no default |
/// | type | `remote = path` | A copy of another crate's type, which becomes the adapter for it |
/// | type | `slot_value` | Lets a slot map hold a type that lacks serde's traits |
/// | type | `validate = path` | A `fn(&GameSave) -> Result<(), E>` that may refuse a load |
/// | type | `after_load = path` | A `fn(&mut Self)` that runs on the final values |
/// | type | `derive(..)` | More derives for the save struct |
/// | type | `save_struct = Name` | Another Rust name for the save struct |
/// | type | `crate = path` | Where savegame is, if it was renamed |
/// | any | `name = "…"` | The saved name, where it differs from the Rust name |
/// | struct, field | `default`, `default = expr` | For unsaved fields, and those that a save matched by name lacks |
/// | field | `skip` | Not saved |
/// | field | `with = Adapter` | Saved as another type: see the module `adapter` |
/// | field | `serde` | Saved as a bincode blob, for any serde type |
#[proc_macro_derive(SaveGame, attributes(save))]
pub fn derive_save_game(input: TokenStream) -> TokenStream {
    savegame_codegen::derive(input.into()).into()
}

/// Compiles a schema file into a module: `v1` to `vN`, `latest`, and the steps between them.
///
/// ```text
/// savegame::schema!(pub mod save = "schemas/coins.toml");
/// ```
///
/// The path starts at the crate's `Cargo.toml`. Attributes may come before the module, and
/// `, crate = path` after it, for a renamed runtime. A root joins the schema with
/// `#[save(schema = save)]`, and must then equal the last version, or it does not compile.
///
/// The manual's `schema.md` describes the file, and `migrations.md` has a recipe for each change.
#[proc_macro]
pub fn schema(input: TokenStream) -> TokenStream {
    savegame_codegen::schema::expand(input.into()).into()
}
