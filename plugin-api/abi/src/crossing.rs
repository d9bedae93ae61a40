//! How a Rust value in a slot's signature crosses the boundary as a plain C value.
//!
//! The sender lends: it keeps any buffer alive in a [`Keeper`]. The receiver copies. So memory is
//! always freed by the allocator that made it.

use std::alloc::Layout;
use std::mem::ManuallyDrop;

use abi_stable::StableAbi;

use crate::SlotResult;
use crate::description::TypeDescription;

/// A type that may stand in a slot's signature.
///
/// # Safety
///
/// All-zero bytes must be a valid `Raw` that [`receive`](Self::receive) accepts, because that is
/// what a refused call returns.
pub unsafe trait Crossing: Sized {
    /// The C form.
    type Raw: Copy + StableAbi + 'static;

    /// The C form, for the header and the listing.
    const DESCRIPTION: &'static TypeDescription;

    /// Converts to the C form, which stays valid while `keeper` is neither cleared nor dropped.
    fn lend(self, keeper: &mut Keeper) -> Self::Raw;

    /// Copies out of the C form.
    ///
    /// # Safety
    ///
    /// Every non-null pointer in `raw` must point at as many elements as its length says.
    unsafe fn receive(raw: Self::Raw) -> SlotResult<Self>;

    /// Copies out of the C form of each element of a list.
    ///
    /// # Safety
    ///
    /// As for [`receive`](Self::receive).
    #[inline]
    unsafe fn receive_all(raw: &[Self::Raw]) -> SlotResult<Vec<Self>> {
        let mut elements = Vec::with_capacity(raw.len());
        for &element in raw {
            // SAFETY: the caller vouches for each element.
            elements.push(unsafe { Self::receive(element) }?);
        }
        Ok(elements)
    }
}

/// Owns the buffers that were lent to the other side.
#[derive(Default)]
pub struct Keeper {
    /// Most calls lend one buffer at most, and need no list.
    latest: Option<(*mut u8, Layout)>,
    /// Dropped by hand, so that a call that lends nothing compiles to no code for its keeper.
    others: ManuallyDrop<Vec<(*mut u8, Layout)>>,
}

/// The C form of a `Vec`. The pointer may be null if the length is zero.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct List<T> {
    /// The first element.
    pub data: *const T,
    /// The number of elements.
    pub length: usize,
}

/// The C form of a `String`: UTF-8 with no terminator.
#[repr(transparent)]
#[derive(Clone, Copy, StableAbi)]
pub struct Text(pub List<u8>);

/// The C form of an `Option` of anything but a handle, which is simply null when absent.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct Optional<T> {
    /// Whether `value` means anything.
    pub present: bool,
    /// The value, or zeros.
    pub value: T,
}

/// The number of a code that this side has no name for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnknownCode(pub(crate) u32);

/// Marks the types whose `Option` crosses as an [`Optional`].
pub trait HasNoNull: Crossing {}

impl Keeper {
    /// Frees every buffer.
    #[inline]
    pub(crate) fn clear(&mut self) {
        while let Some((buffer, layout)) = self.others.pop().or_else(|| self.latest.take()) {
            // SAFETY: `keep` took over this allocation from a `Vec` whose elements need no drop.
            unsafe { std::alloc::dealloc(buffer, layout) };
        }
    }

    #[inline]
    fn keep<T: Copy>(&mut self, elements: Vec<T>) -> List<T> {
        let mut elements = ManuallyDrop::new(elements);
        let layout = Layout::array::<T>(elements.capacity()).expect("it has been allocated");
        let data = elements.as_mut_ptr();
        if layout.size() > 0
            && let Some(earlier) = self.latest.replace((data.cast(), layout))
        {
            self.others.push(earlier);
        }
        List {
            data,
            length: elements.len(),
        }
    }

    #[inline(never)]
    fn release(&mut self) {
        self.clear();
        drop(std::mem::take(&mut *self.others));
    }
}

impl Drop for Keeper {
    #[inline(always)]
    fn drop(&mut self) {
        if self.latest.is_some() || self.others.capacity() > 0 {
            self.release();
        }
    }
}

impl<T> List<T> {
    /// # Safety
    ///
    /// As for [`Crossing::receive`].
    #[inline]
    unsafe fn as_slice(&self) -> SlotResult<&[T]> {
        if self.length == 0 {
            return Ok(&[]);
        }
        let is_too_long = self.length > isize::MAX as usize / size_of::<T>().max(1);
        if self.data.is_null() || !self.data.is_aligned() || is_too_long {
            return Err(misuse!(
                "a list of length {} has no valid address",
                self.length
            ));
        }
        // SAFETY: the pointer is non-null and aligned, and the caller vouches for the length.
        Ok(unsafe { std::slice::from_raw_parts(self.data, self.length) })
    }
}

impl Text {
    /// The C form of a string that lives for ever.
    pub const fn from_static(text: &'static str) -> Self {
        Self(List {
            data: text.as_ptr(),
            length: text.len(),
        })
    }
}

/// What a refused call returns.
pub(crate) fn zeroed<T: Crossing>() -> T::Raw {
    // SAFETY: the contract of `Crossing` makes zeros valid.
    unsafe { std::mem::zeroed() }
}

macro_rules! primitives {
    ($($rust:ty => $c:literal,)*) => {$(
        // SAFETY: zero is a value of every primitive.
        unsafe impl Crossing for $rust {
            type Raw = Self;
            const DESCRIPTION: &'static TypeDescription = &TypeDescription::Primitive($c);

            #[inline]
            fn lend(self, _: &mut Keeper) -> Self {
                self
            }

            #[inline]
            unsafe fn receive(raw: Self) -> SlotResult<Self> {
                Ok(raw)
            }

            #[inline]
            unsafe fn receive_all(raw: &[Self]) -> SlotResult<Vec<Self>> {
                Ok(raw.to_vec())
            }
        }

        impl HasNoNull for $rust {}
    )*};
}

primitives! {
    () => "void",
    bool => "bool",
    u8 => "uint8_t",
    u32 => "uint32_t",
    u64 => "uint64_t",
    i32 => "int32_t",
    i64 => "int64_t",
    f64 => "double",
}

// SAFETY: zeros are the empty list.
unsafe impl<T: Crossing> Crossing for Vec<T> {
    type Raw = List<T::Raw>;
    const DESCRIPTION: &'static TypeDescription = &TypeDescription::List(T::DESCRIPTION);

    #[inline]
    fn lend(self, keeper: &mut Keeper) -> Self::Raw {
        let elements = self
            .into_iter()
            .map(|element| element.lend(keeper))
            .collect();
        keeper.keep(elements)
    }

    #[inline]
    unsafe fn receive(raw: Self::Raw) -> SlotResult<Self> {
        // SAFETY: the caller vouches for the list, and for the lists inside it.
        unsafe { T::receive_all(raw.as_slice()?) }
    }
}

impl<T: Crossing> HasNoNull for Vec<T> {}

// SAFETY: zeros are the empty string.
unsafe impl Crossing for String {
    type Raw = Text;
    const DESCRIPTION: &'static TypeDescription = &TypeDescription::Text;

    fn lend(self, keeper: &mut Keeper) -> Text {
        Text(keeper.keep(self.into_bytes()))
    }

    unsafe fn receive(raw: Text) -> SlotResult<Self> {
        // SAFETY: the caller vouches for the list.
        let bytes = unsafe { raw.0.as_slice() }?;
        str::from_utf8(bytes)
            .map(str::to_owned)
            .map_err(|_| misuse!("a string is not UTF-8"))
    }
}

impl HasNoNull for String {}

// SAFETY: zeros are `None`.
unsafe impl<T: HasNoNull> Crossing for Option<T> {
    type Raw = Optional<T::Raw>;
    const DESCRIPTION: &'static TypeDescription = &TypeDescription::Optional(T::DESCRIPTION);

    #[inline]
    fn lend(self, keeper: &mut Keeper) -> Self::Raw {
        let present = self.is_some();
        Optional {
            present,
            value: self.map_or_else(zeroed::<T>, |value| value.lend(keeper)),
        }
    }

    #[inline]
    unsafe fn receive(raw: Self::Raw) -> SlotResult<Self> {
        // SAFETY: the caller vouches for a value that is present.
        raw.present
            .then(|| unsafe { T::receive(raw.value) })
            .transpose()
    }
}
