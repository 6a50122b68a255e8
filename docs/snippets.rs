//! Makes tests of the manual's Rust snippets. Each integration does so for its own page.

#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("branches.md")]
    mod branches {}
    #[doc = include_str!("builds.md")]
    mod builds {}
    #[doc = include_str!("derive.md")]
    mod derive {}
    #[doc = include_str!("guide.md")]
    mod guide {}
    #[doc = include_str!("legacy.md")]
    mod legacy {}
    #[doc = include_str!("manager.md")]
    mod manager {}
    #[doc = include_str!("migrations.md")]
    mod migrations {}
    #[doc = include_str!("schema.md")]
    mod schema {}
    #[doc = include_str!("serde.md")]
    mod serde {}
    #[doc = include_str!("settings.md")]
    mod settings {}
    #[doc = include_str!("store.md")]
    mod store {}
    #[doc = include_str!("tables.md")]
    mod tables {}
    #[doc = include_str!("testing.md")]
    mod testing {}
    #[doc = include_str!("unreal.md")]
    mod unreal {}
    #[doc = include_str!("world.md")]
    mod world {}
}
