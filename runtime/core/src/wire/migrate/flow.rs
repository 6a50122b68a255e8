//! What a version's steps read, for a file that may lack some of its values.

/// How one type's fields come from its former self. A type has none if it only holds changed ones.
#[derive(Debug)]
pub struct Flow {
    /// The type's name before the step.
    pub former_type: &'static str,
    /// Every field after the step. An enum has none.
    pub fields: &'static [FieldFlow],
    /// The type's fixups, in order.
    pub fixups: &'static [FixupFlow],
}

/// Where a field comes from.
#[derive(Debug)]
pub struct FieldFlow {
    /// Its name after the step.
    pub name: &'static str,
    /// The field that it was, unless it is made without that.
    pub former: Option<&'static str>,
    /// Whether an `expr` takes its value.
    pub is_computed: bool,
    /// The fields that its `expr`s can read through `old`.
    pub reads: &'static [&'static str],
}

/// What a fixup can reach.
#[derive(Debug)]
pub struct FixupFlow {
    /// The fields that it can read through `old`.
    pub reads: &'static [&'static str],
    /// The fields that it can read or write through `new`.
    pub touches: &'static [&'static str],
}
