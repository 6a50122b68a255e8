//! What the macros do in a probe: a build in which `cargo savegame` learns a crate's saved types.
//!
//! The macros announce each schema and derived type on the compiler's standard error, which cargo
//! keeps and repeats for a fresh build. The comparison with the schema is off, and each type gets a
//! test that prints its shape. Outside a probe nothing here adds a token.

use crate::schema::Source;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::env;
use std::io::{self, Write};
use std::path::Path;

/// Changes whenever the command and a game's build would misunderstand each other. That covers
/// what a schema file may say, and the lines that the runtime prints.
pub const PROTOCOL: u32 = 2;

/// Starts each line for the command. In an announcement [`PROTOCOL`] follows, in every release.
pub const MARKER: &str = "@savegame\t";

/// The variable that names the packages to probe, with spaces between.
pub const PACKAGES: &str = "SAVEGAME_PROBE";

/// A word in [`PACKAGES`] that makes the derive ignore `schema = ..`, as there is no `schema!` yet.
pub const UNBOUND: &str = "+unbound";

/// Starts the name of each generated test.
pub const TEST_PREFIX: &str = "__savegame_probe_";

/// How an `expr` starts that a person has yet to write.
pub const UNWRITTEN: &str = "compile_error!(";

/// Proof that the crate which is being compiled is probed.
pub(crate) struct Probe {
    package: String,
    pub(crate) is_unbound: bool,
}

/// Whether a derived type has `#[save(schema = ..)]`.
pub(crate) enum Role {
    Root,
    Other,
}

impl Probe {
    pub(crate) fn current() -> Option<Self> {
        let (asked, package) = (env::var(PACKAGES).ok()?, env::var("CARGO_PKG_NAME").ok()?);
        let has = |word: &str| asked.split(' ').any(|it| it == word);
        let is_unbound = has(UNBOUND);
        has(&package).then_some(Self {
            package,
            is_unbound,
        })
    }

    /// Announces a `schema!`, and returns what goes before its module.
    pub(crate) fn schema(&self, module: &Ident, file: &Path) -> TokenStream {
        let tracking = self.announce(&["schema", &module.to_string(), &file.to_string_lossy()]);
        quote!(#tracking #[allow(unused)])
    }

    /// An `expr` that is still to be written must not keep the command from looking at the code.
    pub(crate) fn defuse(source: &Source) -> Source {
        let text = source.text().replace(UNWRITTEN, "rt::probe::unwritten(");
        Source::new(source.path(), &text)
    }

    /// Announces a derived type, and returns its test, which runs `body` with the type's hash.
    ///
    /// The hash is of `code`, all that was generated for the type. It shows one that differs under
    /// `cfg(test)`, and one that exists only there.
    pub(crate) fn derived(
        &self,
        role: Role,
        (ident, name): (&Ident, &str),
        code: &TokenStream,
        body: impl FnOnce(&str) -> TokenStream,
    ) -> TokenStream {
        let hash = format!("{:08x}", crc32fast::hash(code.to_string().as_bytes()));
        let role = match role {
            Role::Root => "root",
            Role::Other => "type",
        };
        let (tracking, body) = (self.announce(&[role, name, &hash]), body(&hash));
        let unique = crc32fast::hash(ident.to_string().as_bytes());
        let test = format_ident!("{TEST_PREFIX}{unique:08x}");
        quote! {
            #tracking
            #[cfg(test)]
            #[allow(unnameable_test_items)]
            #[::core::prelude::v1::test]
            fn #test() {
                #body
            }
        }
    }

    /// Returns what makes cargo build the crate again once the variable is gone.
    fn announce(&self, words: &[&str]) -> TokenStream {
        let (package, words) = (&self.package, words.join("\t"));
        let line = format!("{MARKER}{PROTOCOL}\t{package}\t{words}\n");
        // A line that is lost shows as a type or schema that the command cannot find.
        let _ = io::stderr().write_all(line.as_bytes());
        quote!(
            const _: () = {
                let _ = ::core::option_env!(#PACKAGES);
            };
        )
    }
}
