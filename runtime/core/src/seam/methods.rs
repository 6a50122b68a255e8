//! The private methods of public types that the other crates call, after `use methods::*`.
//!
//! Each is documented where it is defined. Listing them here keeps them out of a game's reach.

use super::*;
use crate::ancestry::Ancestry;
use crate::backend::{Condition, FileBackend, Revision};
use crate::inspect::Stamp;
use crate::store::Found;
use crate::value::Value;
use crate::value::shape::{Definition, Field, Number, Type};
use crate::*;
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

/// Declares a trait whose methods call the inherent methods of the same names.
macro_rules! expose {
    ($($name:ident $(<$life:lifetime>)? for $ty:ty {$(
        $(#[$cfg:meta])?
        fn $method:ident $([$($generics:tt)*])? ($($arg:ident: $arg_ty:ty),*) $(-> $out:ty)?;
    )*})*) => {$(
        pub trait $name $(<$life>)?: Sized {$(
            $(#[$cfg])?
            fn $method $(<$($generics)*>)? ($($arg: $arg_ty),*) $(-> $out)?;
        )*}

        impl $(<$life>)? $name $(<$life>)? for $ty {$(
            $(#[$cfg])?
            #[inline]
            fn $method $(<$($generics)*>)? ($($arg: $arg_ty),*) $(-> $out)? {
                <$ty>::$method($($arg),*)
            }
        )*}
    )*};
}

expose! {
    ActorIdSeam for ActorId {
        fn label(self: Self) -> String;
        fn steer_clear_of(save: impl std::hash::Hash);
    }
    AncestrySeam for Ancestry {
        fn includes(self: &Self, id: SaveId) -> bool;
    }
    AsyncStoreSeam for AsyncStore {
        fn all_refused_after(self: &Self, loaded: Option<&Header>)
            -> impl Future<Output = Vec<ReportEntry>>;
        fn compression(self: &Self) -> Compression;
        fn delete_packs(self: &Self) -> impl Future<Output = Result<()>>;
        fn delete_playthrough(self: &Self, name: &str) -> impl Future<Output = Result<()>>;
        fn earlier_saves_by(
            self: &Self,
            name: &str,
            check: impl FnMut(&mut Document) -> Result<()>
        ) -> impl Future<Output = Result<Vec<EarlierSave>>>;
        fn is_unreadable(self: &Self, name: &str) -> impl Future<Output = bool>;
        fn limits(self: &Self) -> Limits;
        fn list_by(self: &Self, check: impl Fn(&Header) -> Result<()>)
            -> impl Future<Output = Result<Vec<SlotInfo>>>;
        fn list_for(self: &Self, target: &Target) -> impl Future<Output = Result<Vec<SlotInfo>>>;
        fn listed_once(self: &Self) -> impl Future<Output = Result<Self>>;
        fn open_document(self: &Self, bytes: &[u8]) -> Result<Document>;
        fn peek(self: &Self, name: &str) -> impl Future<Output = Result<Found>>;
        fn read_earlier(self: &Self, save: &EarlierSave) -> impl Future<Output = Result<Vec<u8>>>;
        fn within(self: &Self, subfolder: &str) -> Self;
        fn write_header(self: &Self, slot: &str, document: &Document, replace: Replace)
            -> impl Future<Output = Result<Header>>;
    }
    DefinitionSeam for Definition {
        fn field_lists(self: &Self) -> Vec<(String, &[Field])>;
    }
    DocumentSeam for Document {
        fn check_loads(self: &Self) -> Result<()>;
        fn declaration_name(table: &str, number: usize) -> String;
        fn declarations['a](self: &'a Self, table: &str) -> Vec<(&'a str, &'a Section)>;
        fn declared_by['a](self: &Self, name: &'a str) -> Option<&'a str>;
        fn loaded_with[T](self: &Self, value: T, report: Report) -> Loaded<T>;
        fn memory(self: &Self) -> usize;
        fn note_loss(self: &mut Self, token: u64);
        fn overlay(self: &mut Self, newer: &Self);
        fn reform(self: &mut Self, name: &str, section: Option<Section>);
        fn sections_under['a](self: &'a Self, prefix: &str) -> Vec<(&'a str, &'a Section)>;
        fn settle_table(self: &mut Self, name: &str, own: Section, declarations: Vec<Section>);
        fn tables_crossing_with(
            self: &Self,
            parts: &[Part<'_>],
            wanted: &[(&Target, Contents)],
            policy: &Policy<'_>
        ) -> Result<Vec<String>>;
        fn displace(self: &mut Self, is_chosen: impl Fn(&str) -> bool);
        fn due_for_write_back(self: &Self) -> Option<&Header>;
        fn forbid_write_back(self: &mut Self);
        fn limits(self: &Self) -> Limits;
        fn line(self: &Self) -> Option<&Line>;
        fn line_from_here(self: &Self) -> Option<Line>;
        fn migrate(
            self: &mut Self,
            options: &LoadOptions<'_>,
            wanted: impl Fn(&str) -> Option<(&'static Target, Contents, TrialLoad)>
        ) -> Result<Report>;
        fn of_within[T: SaveGame](value: &T, limits: Limits) -> Result<Self>;
        fn placed_sections(self: &Self) -> Vec<(String, Place, Section)>;
        fn reading(self: &Self) -> Option<(&Arc<Uptake>, &Line)>;
        fn replace_migrated(
            self: &mut Self,
            edits: Vec<(String, Option<Section>)>,
            change: Change,
            options: &LoadOptions<'_>
        );
        fn require(self: &Self, name: &str) -> Result<&Section>;
        fn set_line(self: &mut Self, line: &Line);
        fn unpack(self: &mut Self, name: &str, limits: &Limits) -> Result<()>;
        fn whole_of(name: &str) -> Option<&str>;
        fn within_line(self: Self, line: &Line) -> Self;
    }
    ErrorSeam for Error {
        fn at(self: Self, segment: Segment<'_>) -> Self;
        fn damaged(message: impl Into<Cow<'static, str>>) -> Self;
        fn in_section(self: Self, section: &str) -> Self;
        fn in_slot(self: Self, slot: &str) -> Self;
        fn lacks_lent_data(self: &Self) -> bool;
        #[cfg(feature = "json")]
        fn without_leading_dot(self: Self) -> Self;
        fn without_path(self: Self) -> Self;
    }
    FieldSeam for Field {
        fn default_payload(self: &Self) -> Option<Vec<u8>>;
    }
    FileBackendSeam for FileBackend {
        fn read_file(path: &Path) -> Result<Vec<u8>>;
        fn replace_settings(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<()>;
    }
    LimitsSeam for Limits {
        fn check_size(self: &Self, bytes: usize) -> Result<(), Error>;
    }
    MetadataSeam for Metadata {
        fn later_field(self: &Self, tag: u8) -> Option<&[u8]>;
        fn set_later_field(self: &mut Self, tag: u8, value: Option<&[u8]>);
    }
    NumberSeam for Number {
        fn bounds(self: Self) -> (i128, u128);
        fn is_float(self: Self) -> bool;
    }
    ReportSeam for Report {
        fn extend(self: &mut Self, entries: impl IntoIterator<Item = ReportEntry>);
        fn push(self: &mut Self, entry: ReportEntry);
    }
    SectionSeam for Section {
        fn backed_by(self: Self, backing: Backing) -> Self;
        fn backing(self: &Self) -> Option<&Backing>;
        fn check_loads(self: &Self, limits: &Limits) -> Result<()>;
        fn compress(self: &mut Self, compression: Compression);
        fn has_serde_values(self: &Self) -> bool;
        fn records(entries: &[&Self], compression: Compression) -> Result<Vec<Vec<u8>>>;
        fn remote(self: &Self) -> Option<&Arc<dyn Remote>>;
        fn through(self: &Self, source: Arc<dyn Remote>) -> Self;
        fn described(self: Self, descriptions: Descriptions) -> Self;
        fn migrated(self: &Self, migration: Migration<'_>, policy: &Policy<'_>, report: &mut Report)
            -> Result<(Vec<u8>, Descriptions, crate::wire::migrate::Change)>;
        fn detached(self: &Self) -> Self;
        fn each_record(self: &Self, limits: &Limits, visit: impl FnMut(u64, &[u8])) -> Result<()>;
        fn encode[T: SaveGame](value: &T, limits: &Limits) -> Result<Self>;
        fn encode_for[T: SaveGame](value: &T, limits: &Limits, load: TrialLoad) -> Result<Self>;
        fn is_current(self: &Self, target: &Target, contents: Contents) -> bool;
        fn is_split_off(self: &Self, name: &str, target: &Target) -> bool;
        fn of_batch(target: &'static Target, payload: Vec<u8>) -> Self;
        fn plain(self: &Self, limits: &Limits) -> Result<Arc<Vec<u8>>>;
        fn set_trial(self: &mut Self, trial: Option<Trial>);
        fn split_off_name(self: &Self) -> String;
        fn trial(self: &Self) -> Option<&Trial>;
        fn typed(self: &Self) -> Result<(&Stamp, &[u8])>;
        fn with_payload(self: &Self, payload: Vec<u8>, trial: Option<Trial>) -> Self;
    }
    TypeSeam for Type {
        fn slot_value(self: &Self) -> Option<&Type>;
    }
    ValueSeam for Value {
        fn decode_by[T](self: &Self, decode: impl FnOnce(&[u8], &Limits) -> Result<T>) -> Result<T>;
        fn described(
            stamp: &Stamp,
            shape: &[u8],
            bytes: Vec<u8>,
            descriptions: Descriptions,
            limits: &Limits
        ) -> Result<Self>;
        fn undescribed(self: Self) -> Self;
        fn into_parts(self: Self) -> (Stamp, Vec<u8>, Vec<u8>, Descriptions);
        #[cfg(feature = "json")]
        fn from_json(stamp: &Stamp, shape: &[u8], json: Json<'_>, limits: &Limits) -> Result<Self>;
        fn new(stamp: &Stamp, shape: &[u8], bytes: Vec<u8>, limits: &Limits) -> Result<Self>;
    }
    ConditionSeam<'a> for Condition<'a> {
        fn still(found: Option<&'a Revision>) -> Self;
    }
    LoadOptionsSeam<'a> for LoadOptions<'a> {
        fn policy(self: &Self, usual_limits: &Limits) -> Policy<'_>;
        fn with_all_data(self: Self, data: impl Iterator<Item = Loan<'a>>) -> Self;
    }
}
