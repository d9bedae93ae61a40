//! The ids by which the parts of a module name each other.

use std::fmt;
use std::num::NonZeroU32;

use cranelift_entity::entity_impl;

/// An instruction or debug record of one body. Ids are never reused.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block of one body. Ids are never reused, and do not follow the layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A parameter of one body; the id is its position.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Param(u32);
entity_impl!(Param, "param");

/// A function, variable, alias or ifunc. Ids are never reused, and do not follow the module's order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Global(u32);
entity_impl!(Global, "global");

macro_rules! interned_ids {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// The id with this index in its table.
            #[inline]
            pub const fn from_index(index: u32) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index))
            }

            /// The index in its table, which depends on thread timing.
            #[inline]
            pub const fn index(self) -> u32 {
                self.0.get() - 1
            }
        }
    )*};
}

interned_ids! {
    /// A string of bytes.
    Symbol;
    /// A type.
    Type;
    /// A constant other than a global's address.
    Const;
    /// The attributes at one position.
    AttrSet;
    /// The attributes of a function or call, at all positions.
    AttrList;
    /// All that a call says besides its operands.
    CallSite;
    /// The constant indices of an `extractvalue` or `insertvalue`.
    IndexList;
    /// The metadata attached to an instruction or global.
    Attachments;
    /// A metadata node.
    MdNode;
}

/// An operand, packed into 32 bits. Look inside with [`Value::kind`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

/// A [`Value`], unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(Inst),
    /// A parameter.
    Param(Param),
    /// A block, as the target of a terminator or the source of a phi's entry.
    Block(Block),
    /// A constant.
    Const(Const),
    /// The address of a global.
    Global(Global),
    /// A metadata node, passed to an intrinsic or held by a debug record.
    Metadata(MdNode),
    /// A metadata string passed to an intrinsic.
    MdString(Symbol),
}

const PAYLOAD_BITS: u32 = 29;
const PAYLOAD_MASK: u32 = (1 << PAYLOAD_BITS) - 1;

impl Value {
    /// An operand slot that no instruction owns.
    pub(crate) const ABANDONED: Self = Self(u32::MAX);
    /// An operand slot into which the list before it may grow.
    pub(crate) const SPARE: Self = Self(u32::MAX - 1);

    /// Unpacks the value.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let payload = self.0 & PAYLOAD_MASK;
        match self.0 >> PAYLOAD_BITS {
            0 => ValueKind::Inst(Inst(payload)),
            1 => ValueKind::Param(Param(payload)),
            2 => ValueKind::Block(Block(payload)),
            3 => ValueKind::Const(Const::from_index(payload)),
            4 => ValueKind::Global(Global(payload)),
            5 => ValueKind::Metadata(MdNode::from_index(payload)),
            _ => ValueKind::MdString(Symbol::from_index(payload)),
        }
    }

    /// The value as a number, for a handle.
    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The value with these bits. It may name nothing: the caller must check.
    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Whether the value belongs to one body: an instruction, parameter or block.
    #[inline]
    pub fn is_local(self) -> bool {
        self.0 >> PAYLOAD_BITS <= 2
    }

    /// Whether the value is a constant or the address of a global.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.0 >> PAYLOAD_BITS, 3 | 4)
    }
}

macro_rules! value_cases {
    ($($tag:literal $case:ident($id:ident) $accessor:ident $raw:ident;)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Self {
                debug_assert!(id.$raw() <= PAYLOAD_MASK);
                Self($tag << PAYLOAD_BITS | id.$raw())
            }
        }

        impl Value {
            #[doc = concat!("The [`", stringify!($id), "`] that this value is, if it is one.")]
            #[inline]
            pub fn $accessor(self) -> Option<$id> {
                match self.kind() {
                    ValueKind::$case(id) => Some(id),
                    _ => None,
                }
            }
        }
    )*};
}

value_cases! {
    0 Inst(Inst) as_inst as_u32;
    1 Param(Param) as_param as_u32;
    2 Block(Block) as_block as_u32;
    3 Const(Const) as_const index;
    4 Global(Global) as_global as_u32;
    5 Metadata(MdNode) as_metadata index;
    6 MdString(Symbol) as_md_string index;
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
