//! A macro for enums whose cases are keywords of the IR.

macro_rules! keyword_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $(#[$case_meta])* $case,)*
        }

        impl $name {
            /// Every case, in the order of their discriminants.
            pub const ALL: &'static [Self] = &[$(Self::$case),*];

            /// How the IR spells this case.
            #[inline]
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$case => $keyword,)*
                }
            }

            /// The case that the IR spells as `word`.
            #[inline]
            #[allow(non_upper_case_globals)]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $case: &[u8] = $keyword.as_bytes();)*
                match word {
                    $($case => Some(Self::$case),)*
                    _ => None,
                }
            }
        }
    };
}
