//! Recognising intrinsics by name.

use crate::{Call, Global, Module};

impl Module {
    /// What follows `llvm.` in the name of an intrinsic, overloaded types included.
    pub fn intrinsic_name(&self, global: Global) -> Option<&[u8]> {
        self.global_name(global).strip_prefix(b"llvm.")
    }
}

impl Call<'_> {
    /// Whether the callee is an intrinsic, known or not.
    pub fn is_intrinsic(self) -> bool {
        self.callee()
            .as_global()
            .is_some_and(|callee| self.module.intrinsic_name(callee).is_some())
    }
}
