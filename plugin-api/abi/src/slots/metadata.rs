//! Metadata and debug info. Every node has one shape, whatever its kind, and never changes.

use super::building::InsertionPoint;
use crate::{Metadata, Value};

codes! {
    /// What a piece of metadata is.
    pub enum MetadataKind {
        /// `!{...}` or `!Kind(...)`, which has fields.
        Node = 1,
        /// A string.
        String = 2,
        /// A constant or global.
        Value = 3,
        /// A bare number or word in a field, such as `7`, `true` or `DW_TAG_member`.
        Word = 4,
    }

    /// What a debug record says of a source variable.
    pub enum DebugRecordKind {
        /// From here on it has this value.
        Value = 1,
        /// It lives at this address.
        Declare = 2,
    }
}

records! {
    /// One field of a node, or one attachment.
    pub struct MetadataField {
        /// Its name; empty in a tuple or `DIExpression`.
        pub name: String,
        /// Its value; null for `null`.
        pub value: Option<Metadata>,
    }

    /// The content of a node.
    pub struct MetadataNode {
        /// Its kind, such as `DILocation`; empty for a tuple.
        pub kind: String,
        /// Whether it has an identity beyond its content.
        pub is_distinct: bool,
        /// Its fields.
        pub fields: Vec<MetadataField>,
    }

    /// A place in the source program.
    #[derive(Eq, Hash)]
    pub struct SourceLocation {
        /// The file, as the compiler was given it.
        pub file: String,
        /// The folder that `file` is relative to.
        pub directory: String,
        /// The line, from 1; 0 if the code belongs to none.
        pub line: u32,
        /// The column, from 1; 0 if it is not known.
        pub column: u32,
    }

    /// A debug record, or the call of a debug intrinsic that stands for one.
    #[derive(Copy, Eq)]
    pub struct DebugRecord {
        /// What it says.
        pub kind: DebugRecordKind,
        /// The `DILocalVariable`.
        pub variable: Metadata,
        /// The `DIExpression`.
        pub expression: Metadata,
        /// The `DILocation`.
        pub location: Metadata,
    }
}

slots! {
    /// What a piece of metadata is.
    fn metadata_kind(metadata: Metadata) -> MetadataKind;
    /// The content of a node.
    fn metadata_node(metadata: Metadata) -> Option<MetadataNode>;
    /// The bytes of a string or word.
    fn metadata_bytes(metadata: Metadata) -> Option<Vec<u8>>;
    /// The metadata as the IR spells it.
    fn metadata_text(metadata: Metadata) -> String;
    /// The constant that metadata wraps; or else a node or string as an argument for an intrinsic.
    fn metadata_as_value(metadata: Metadata) -> Option<Value>;
    /// A constant or global as metadata; or else the metadata that is passed to an intrinsic.
    fn value_as_metadata(value: Value) -> Metadata;
    /// A string.
    fn make_metadata_string(bytes: Vec<u8>) -> Metadata;
    /// A bare number or word, or several joined by ` | `.
    fn make_metadata_word(word: String) -> Metadata;
    /// A node.
    fn make_metadata_node(node: MetadataNode) -> Metadata;
    /// A node that gets its content later, so that nodes can form a cycle.
    fn reserve_metadata_node() -> Metadata;
    /// Gives a reserved node its content, once.
    fn define_metadata_node(reserved: Metadata, node: MetadataNode);

    /// All that is attached to an instruction or global, `dbg` included.
    fn attachments(value: Value) -> Vec<MetadataField>;
    /// The node of this kind, without `!`, that is attached to an instruction or global.
    fn attachment(value: Value, kind: String) -> Option<Metadata>;
    /// Attaches a node in place of any of that kind; null only removes.
    fn set_attachment(value: Value, kind: String, node: Option<Metadata>);
    /// The names of the module's `!name = !{...}` lists.
    fn named_metadata_names() -> Vec<String>;
    /// The nodes of such a list.
    fn named_metadata(name: String) -> Vec<Metadata>;
    /// Replaces such a list; an empty one is removed. Module passes only.
    fn set_named_metadata(name: String, nodes: Vec<Metadata>);

    /// Where in the source an instruction, function or variable is.
    fn source_location(value: Value) -> Option<SourceLocation>;
    /// Takes the line from an instruction that has moved, where it would mislead a debugger.
    fn forget_location(instruction: Value);
    /// Gives a function a subprogram of its own, modelled on that of `original` if it has one.
    fn derive_subprogram(function: Value, original: Value);
    /// The debug records that describe a variable by this instruction or argument alone.
    fn debug_records(value: Value) -> Vec<DebugRecord>;
    /// Adds a debug record that describes a variable by `value`. The point's location is not used.
    fn add_debug_record(at: InsertionPoint, record: DebugRecord, value: Value);
    /// Erases the records which declare that a variable lives at this address.
    fn erase_debug_declarations(address: Value);
}
