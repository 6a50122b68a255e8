//! The types that the code has today, and how a schema writes them.

use super::builds::Condition;
use super::edit::laid_out;
use anyhow::{Result, anyhow, ensure};
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::{Body, Schema, Types};
use std::collections::{BTreeMap, BTreeSet};
use toml_edit::{Array, InlineTable, Item, Key, Value};

/// The roots of one schema, and all that they hold.
pub struct Live {
    pub roots: BTreeSet<String>,
    pub declared: BTreeMap<String, Declared>,
    /// The same, as the schema compiler reads them.
    pub types: Types,
    /// The code's other saved types. One of them may be a root that lacks its attribute.
    pub outside: BTreeMap<String, Declared>,
    pub serde_fields: super::serde_fields::SerdeFields,
    /// The paths of the fields and variants that some builds lack.
    pub optional: BTreeSet<String>,
    /// The types that some builds lack, each with the condition under which it is there.
    pub gated_types: BTreeMap<String, Condition>,
    /// The fields inside serde values that some builds lack, each with its serde field.
    pub gated_in_serde: BTreeSet<(String, String)>,
    /// The types without defaults, as a schema to which a table can be appended.
    bare_text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// With any arguments: `Slot<Item>`.
    pub name: String,
    pub kind: Kind,
    /// One for a struct, or one for each variant.
    pub records: Vec<Record>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Struct,
    Enum,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub variant: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: String,
    /// The code's `#[save(default)]`, as TOML.
    pub default: Option<String>,
}

impl Live {
    pub fn new(roots: BTreeSet<String>, all: Vec<Declared>) -> Result<Self> {
        let mut declared = BTreeMap::new();
        for one in all {
            let first = declared.entry(one.name.clone()).or_insert(one.clone());
            ensure!(
                *first == one,
                "two different types are saved as `{}`; give one of them `#[save(name = \"..\")]`",
                one.name
            );
        }
        let mut bare_text = "name = \"live\"\n[[version]]\nnumber = 1\n".to_owned();
        for mut bare in declared.values().cloned() {
            let fields = bare.records.iter_mut().flat_map(|it| &mut it.fields);
            fields.for_each(|field| field.default = None);
            bare_text += &bare.table();
        }
        let types = compile(&bare_text)
            .map_err(|cause| anyhow!("no schema can hold the code's types: {cause}"))?;
        Ok(Self {
            roots,
            declared,
            types,
            outside: BTreeMap::new(),
            serde_fields: BTreeMap::new(),
            optional: BTreeSet::new(),
            gated_types: BTreeMap::new(),
            gated_in_serde: BTreeSet::new(),
            bare_text,
        })
    }

    /// A new schema, with these types as its first version.
    pub fn first_version(&self, name: &str) -> String {
        let mut all: Vec<_> = self.declared.values().collect();
        all.sort_by_key(|declared| !self.roots.contains(&declared.name));
        let tables: String = all.into_iter().map(Declared::table).collect();
        let name = Value::from(name);
        format!(
            "name = {name} # stamped into every save; never changes\n\n\
             [[version]]\nnumber = 1\n{tables}"
        )
    }

    /// Checks that `value` is one of the type `ty`.
    pub fn check_value(&self, ty: &str, value: &Value) -> Result<(), String> {
        let field = InlineTable::from_iter([("type", ty.into()), ("default", value.clone())]);
        self.type_of(&field.into()).map(drop)
    }

    /// Whether a field that a schema has as `written` needs no edit to be `field`.
    pub fn agrees(&self, written: &Item, field: &Field) -> bool {
        let Ok(mut written) = written.clone().into_value() else {
            return false;
        };
        written.decor_mut().clear();
        written.to_string() == field.written().to_string()
            || self.type_of(&written).is_ok_and(|ty| ty == field.ty)
    }

    /// The same for all fields of a variant.
    pub fn agrees_on_payload(&self, written: &Item, record: &Record) -> bool {
        let count = written.as_table_like().map(|table| table.len());
        count.or(written.as_array().map(Array::len)) == Some(record.fields.len())
            && record.fields.iter().all(|field| {
                let by_position = || written.get(field.name.parse::<usize>().ok()?);
                let written = written.get(&field.name).or_else(by_position);
                written.is_some_and(|written| self.agrees(written, field))
            })
    }

    /// Lets the schema compiler read a field among these types.
    fn type_of(&self, field: &Value) -> Result<String, String> {
        const TRIAL: &str = "__Trial";
        let text = format!("{}\n[version.struct.{TRIAL}]\nit = {field}", self.bare_text);
        let types = compile(&text)?;
        let body = &types[types.by_name()[TRIAL]].body;
        Ok(body.field_types().map(|ty| types.spell(ty)).collect())
    }

    /// How `recorded` differs, a line for each. Types that only it has are no difference, because
    /// their root may be in another crate or behind a feature.
    pub fn differences(&self, recorded: &Types) -> Vec<String> {
        let (mut lines, theirs) = (Vec::new(), recorded.by_name());
        for (name, id) in self.types.by_name() {
            let Some(&twin) = theirs.get(&name) else {
                lines.push(format!("`{name}` is only in the code"));
                continue;
            };
            if Kind::of(&self.types[id].body) != Kind::of(&recorded[twin].body) {
                lines.push(format!(
                    "`{name}` is a struct in one and an enum in the other"
                ));
                continue;
            }
            let [code, schema] = [(&self.types, id), (recorded, twin)].map(|(types, id)| {
                let mut members = BTreeMap::new();
                for (variant, fields) in types[id].body.records() {
                    let owner = types.path(id, variant);
                    for (name, field) in fields {
                        members.insert(format!("{owner}.{name}"), types.spell(&field.ty));
                    }
                    members.insert(owner, String::new());
                }
                members
            });
            for path in code.keys().chain(schema.keys()).collect::<BTreeSet<_>>() {
                lines.push(match (code.get(path), schema.get(path)) {
                    (a, b) if a == b => continue,
                    (Some(a), Some(b)) => {
                        format!("`{path}` is `{a}` in the code and `{b}` in the schema")
                    }
                    (Some(_), None) => format!("`{path}` is only in the code"),
                    (None, _) => format!("`{path}` is only in the schema"),
                });
            }
        }
        lines
    }
}

fn compile(text: &str) -> Result<Types, String> {
    match Schema::compile(&Source::new("live", text)) {
        Ok(mut schema) => Ok(schema.versions.remove(0).types),
        Err(error) => {
            let messages = error.problems().iter().map(|it| it.message.as_str());
            Err(messages.collect::<Vec<_>>().join("\n"))
        }
    }
}

impl Declared {
    pub fn new(name: &str, kind: Kind) -> Self {
        let own = (kind == Kind::Struct).then_some(Record {
            variant: None,
            fields: Vec::new(),
        });
        Self {
            name: name.to_owned(),
            kind,
            records: own.into_iter().collect(),
        }
    }

    pub fn record(&self, variant: Option<&str>) -> Option<&Record> {
        let mut records = self.records.iter();
        records.find(|record| record.variant.as_deref() == variant)
    }

    /// The keys and values of its table.
    pub fn members(&self) -> Vec<(&str, Value)> {
        let members = self
            .records
            .iter()
            .flat_map(|record| match &record.variant {
                Some(variant) => vec![(variant.as_str(), record.payload())],
                None => record.written(),
            });
        members.collect()
    }

    fn table(&self) -> String {
        let mut text = format!("\n[version.{}.{}]\n", self.kind.key(), Key::new(&self.name));
        for (name, value) in self.members() {
            text += &format!("{} = {value}\n", Key::new(name));
        }
        text
    }
}

impl Kind {
    pub fn of(body: &Body) -> Self {
        match body {
            Body::Struct(_) => Self::Struct,
            Body::Enum(_) => Self::Enum,
        }
    }

    /// The key that holds a version's tables of this kind.
    pub fn key(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Enum => "enum",
        }
    }
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The fields, as a variant lists them.
    pub fn payload(&self) -> Value {
        match self.fields.first() {
            Some(first) if first.name != "0" => InlineTable::from_iter(self.written()).into(),
            _ => Array::from_iter(self.fields.iter().map(Field::written)).into(),
        }
    }

    fn written(&self) -> Vec<(&str, Value)> {
        let fields = self.fields.iter();
        fields.map(|it| (it.name.as_str(), it.written())).collect()
    }
}

impl Field {
    pub fn default(&self) -> Option<Value> {
        self.default.as_ref()?.parse().ok()
    }

    fn written(&self) -> Value {
        let ty = Value::from(&self.ty);
        match self.default() {
            Some(default) => {
                InlineTable::from_iter([("type", ty), ("default", laid_out(&default, 0))]).into()
            }
            None => ty,
        }
    }
}
