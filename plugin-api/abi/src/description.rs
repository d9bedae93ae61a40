//! The table as data, from which the C header and the listing are written.

/// One slot.
#[derive(Debug)]
pub struct SlotDescription {
    /// The field's name in the table.
    pub name: &'static str,
    /// The lines of its documentation.
    pub documentation: &'static [&'static str],
    /// The parameters after the context.
    pub parameters: &'static [FieldDescription],
    /// What it returns.
    pub result: &'static TypeDescription,
}

/// A parameter of a slot, or a field of a record.
#[derive(Debug)]
pub struct FieldDescription {
    /// Its name.
    pub name: &'static str,
    /// The lines of its documentation.
    pub documentation: &'static [&'static str],
    /// Its type.
    pub ty: &'static TypeDescription,
}

/// One named value of a code.
#[derive(Debug)]
pub struct ConstantDescription {
    /// Its name as a Rust variant.
    pub name: &'static str,
    /// The lines of its documentation.
    pub documentation: &'static [&'static str],
    /// Its number.
    pub value: u32,
}

/// The C form of a type.
#[derive(Debug)]
pub enum TypeDescription {
    /// A built-in type, by its name in C.
    Primitive(&'static str),
    /// A pointer to UTF-8 and a length.
    Text,
    /// A pointer and a length.
    List(&'static TypeDescription),
    /// A flag and a value.
    Optional(&'static TypeDescription),
    /// A type that the list of slots declares.
    Named {
        /// Its name in Rust.
        name: &'static str,
        /// The lines of its documentation.
        documentation: &'static [&'static str],
        /// What it is made of.
        shape: Shape,
    },
}

/// What a declared type is made of.
#[derive(Debug)]
pub enum Shape {
    /// 64 opaque bits; zero is null.
    Handle,
    /// A 32-bit number with named values; zero is unknown.
    Code(&'static [ConstantDescription]),
    /// A struct.
    Record(&'static [FieldDescription]),
}
