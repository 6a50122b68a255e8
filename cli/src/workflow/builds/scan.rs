//! Finds the `cfg`s on saved types in the source, since the derive sees only what they leave.

use super::attributes::Attributes;
use super::condition::Condition;
use super::members::{Member, Saver, names_in};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use syn::{Attribute, Ident, Item};

/// What the source says of the saved types in all of its builds.
#[derive(Default)]
pub struct Scan {
    /// When each type, variant or field that is not always there is saved.
    pub gates: Vec<Condition>,
    /// When the code refuses to compile, by a `compile_error!`.
    pub forbidden: Vec<Condition>,
    /// The saved names of the types that derive `SaveGame`.
    pub types: BTreeSet<String>,
    /// The paths of their members that have a condition of their own, without generic arguments.
    pub gated: BTreeSet<String>,
    /// When each of those types is there, if it is declared once and under a condition.
    pub gated_types: BTreeMap<String, Condition>,
    /// The types that derive `Serialize`, by their Rust names.
    serde_types: BTreeMap<String, Vec<SerdeType>>,
    /// The Rust names in the types of serde fields, each with the path of one such field.
    in_serde_fields: Vec<(String, String)>,
    /// The fields with a condition inside serde values, each with its serde field.
    pub gated_in_serde: BTreeSet<(String, String)>,
    /// What each serde field holds, by its path.
    pub serde_fields: BTreeMap<String, SerdeSource>,
    /// The Rust names in each type alias.
    aliases: BTreeMap<String, Vec<String>>,
    /// The kind and the saved name of each type that derives `SaveGame`, by its Rust name.
    saved_types: BTreeMap<String, Vec<String>>,
    /// The files around the current one, so that a `#[path]` cannot lead in a circle.
    open: Vec<PathBuf>,
}

/// The workspace's types inside one serde field.
#[derive(Default)]
pub struct SerdeSource {
    /// Those that are saved on their own too: `struct Gems`.
    pub saved_types: BTreeSet<String>,
    /// Each type, variant and field as it is written: `Stats.hp: u32`.
    pub lines: Vec<String>,
}

struct SerdeType {
    exists: Condition,
    keys: String,
    members: Vec<Member>,
}

/// Where the items of a module stand.
struct Module<'a> {
    package: &'a str,
    exists: Condition,
    /// That of the files of its own modules.
    folder: PathBuf,
    /// What a `#[path]` starts from.
    base: PathBuf,
}

impl Scan {
    /// Reads a crate from its first file.
    pub fn add_crate(&mut self, package: &str, file: &Path, exists: Condition) {
        let folder = file.parent().unwrap_or(file).to_owned();
        self.file(package, file, folder, &exists);
    }

    /// Follows the serde fields into the types that they hold.
    pub fn finish(&mut self) {
        let mut seen = BTreeSet::new();
        let serde_types = std::mem::take(&mut self.serde_types);
        while let Some((name, field)) = self.in_serde_fields.pop() {
            if !seen.insert((name.clone(), field.clone())) {
                continue;
            }
            let mut inner = self.aliases.get(&name).cloned().unwrap_or_default();
            let mut lines = Vec::new();
            for held in serde_types.get(&name).into_iter().flatten() {
                lines.extend(described(&name, &held.keys));
                for member in &held.members {
                    let path = format!("{name}.{}", member.path);
                    self.add_gate(held.exists.and(&member.outer).and(&member.own));
                    if member.is_field && member.own.constant().is_none() {
                        self.gated_in_serde.insert((path.clone(), field.clone()));
                    }
                    match member.is_field {
                        true => lines.push(format!("{path}: {}", member.written)),
                        false => lines.extend(described(&path, &member.written)),
                    }
                    inner.extend(member.holds.iter().cloned());
                }
            }
            let source = self.serde_fields.entry(field.clone()).or_default();
            source.lines.extend(lines);
            (source.saved_types).extend(self.saved_types.get(&name).into_iter().flatten().cloned());
            (self.in_serde_fields).extend(inner.into_iter().map(|it| (it, field.clone())));
        }
    }

    /// A file that cannot be read or parsed is left to the compiler, which says why.
    fn file(&mut self, package: &str, path: &Path, folder: PathBuf, exists: &Condition) {
        let Some(real) = path
            .canonicalize()
            .ok()
            .filter(|it| !self.open.contains(it))
        else {
            return;
        };
        let Ok(file) = syn::parse_file(&fs::read_to_string(path).unwrap_or_default()) else {
            return;
        };
        let module = Module {
            package,
            exists: exists.and(&Attributes::read(&file.attrs, package).exists()),
            folder,
            base: path.parent().unwrap_or(path).to_owned(),
        };
        self.open.push(real);
        self.items(&file.items, &module);
        self.open.pop();
    }

    fn items(&mut self, items: &[Item], module: &Module) {
        for item in items {
            match item {
                Item::Struct(it) => {
                    self.declare(&it.attrs, ("struct", &it.ident), module, |saver| {
                        saver.fields(&it.fields, "", &Condition::All(Vec::new()))
                    })
                }
                Item::Enum(it) => self.declare(&it.attrs, ("enum", &it.ident), module, |saver| {
                    it.variants
                        .iter()
                        .flat_map(|it| saver.variant(it))
                        .collect()
                }),
                Item::Type(it) => {
                    (self.aliases.entry(it.ident.to_string()).or_default()).extend(names_in(&it.ty))
                }
                Item::Mod(it) => self.module(it, module),
                Item::Macro(it) => self.invocation(it, module),
                _ => {}
            }
        }
    }

    fn module(&mut self, item: &syn::ItemMod, outer: &Module) {
        let (package, attributes) = (outer.package, Attributes::read(&item.attrs, outer.package));
        let exists = outer.exists.and(&attributes.exists());
        let name = syn::ext::IdentExt::unraw(&item.ident).to_string();
        let folder = outer.folder.join(&name);
        match (&item.content, attributes.path()) {
            _ if exists.constant() == Some(false) => {}
            (Some((_, items)), path) => {
                let folder = path.map_or(folder, |it| outer.base.join(it));
                let base = folder.clone();
                self.items(
                    items,
                    &Module {
                        package,
                        exists,
                        folder,
                        base,
                    },
                );
            }
            (None, Some(path)) => self.add_crate(package, &outer.base.join(path), exists),
            (None, None) => {
                for file in [outer.folder.join(name + ".rs"), folder.join("mod.rs")] {
                    self.file(package, &file, folder.clone(), &exists);
                }
            }
        }
    }

    /// Most macros that declare a type take it as it would be written without them.
    fn invocation(&mut self, item: &syn::ItemMacro, outer: &Module) {
        let exists = (outer.exists).and(&Attributes::read(&item.attrs, outer.package).exists());
        let name = item.mac.path.segments.last();
        if name.is_some_and(|it| it.ident == "compile_error") {
            self.forbidden.push(exists);
        } else if let Ok(file) = item.mac.parse_body::<syn::File>() {
            let (package, folder, base) = (outer.package, outer.folder.clone(), outer.base.clone());
            self.items(
                &file.items,
                &Module {
                    package,
                    exists,
                    folder,
                    base,
                },
            );
        }
    }

    fn declare(
        &mut self,
        written: &[Attribute],
        (keyword, ident): (&str, &Ident),
        module: &Module,
        members: impl Fn(&Saver) -> Vec<Member>,
    ) {
        let (package, attributes) = (module.package, Attributes::read(written, module.package));
        let exists = module.exists.and(&attributes.exists());
        let derives = |name| {
            Some(exists.and(&attributes.derives(name))).filter(|it| it.constant() != Some(false))
        };
        if let Some(exists) = derives("Serialize") {
            let members = members(&Saver {
                package,
                attribute: "serde",
                opt_in: Condition::NEVER,
            });
            let twins = self.serde_types.entry(ident.to_string()).or_default();
            twins.push(SerdeType {
                exists,
                keys: attributes.serde_keys(),
                members,
            });
        }
        let Some(exists) = derives("SaveGame") else {
            return;
        };
        let (name, opt_in) = (
            attributes.saved_name(ident),
            attributes.has_key("save", "opt_in"),
        );
        let twins = self.saved_types.entry(ident.to_string()).or_default();
        twins.push(format!("{keyword} {name}"));
        self.add_gate(exists.clone());
        self.add_gate(exists.and(&attributes.has_key("save", "schema")));
        let members = members(&Saver {
            package,
            attribute: "save",
            opt_in,
        });
        for member in &members {
            let path = format!("{name}.{}", member.path);
            self.add_gate(exists.and(&member.outer).and(&member.own));
            // A member that is written twice, for two kinds of build, may well be in every build.
            let is_single = || members.iter().filter(|it| it.path == member.path).count() == 1;
            if member.own.constant().is_none() && is_single() {
                self.gated.insert(path.clone());
            }
            let held = member.holds.iter().filter(|_| member.is_serde);
            self.in_serde_fields
                .extend(held.map(|it| (it.clone(), path.clone())));
        }
        if self.types.insert(name.clone()) && exists.constant().is_none() {
            self.gated_types.insert(name, exists);
        } else {
            self.gated_types.remove(&name);
        }
    }

    fn add_gate(&mut self, gate: Condition) {
        if gate.constant().is_none() && !self.gates.contains(&gate) {
            self.gates.push(gate);
        }
    }
}

/// The lines of a type or a variant: its path, and its keys for serde.
fn described(path: &str, keys: &str) -> impl Iterator<Item = String> {
    let keys = (!keys.is_empty()).then(|| format!("{path}.serde: {keys}"));
    [path.to_owned()].into_iter().chain(keys)
}
