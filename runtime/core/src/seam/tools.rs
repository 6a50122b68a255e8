//! What the command line and the editor need to browse, edit and salvage any save.

pub use crate::envelope::packs_beside::{check_packs, find_packs, to_slot_bytes};
pub use crate::envelope::remains::{Harm, Remains, SectionRemains, remains};
pub use crate::wire::value::tools::{
    Children, Choice, Gap, GapKind, Match, blank_item, blank_key, check_json, choices,
    diff_by_index, holds_blob, is_optional, is_pattern, is_resizable, is_wrapped_in, matches,
    remove_each, set_each, transplant,
};
