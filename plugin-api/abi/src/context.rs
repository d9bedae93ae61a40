//! The part of an invocation that both sides can see.

use abi_stable::StableAbi;

/// The first argument of every slot. The host makes one for each call into a plugin, and it is
/// valid on the calling thread until that call returns.
#[repr(C)]
#[derive(StableAbi)]
pub struct Context {
    /// The host's [`HostApi`](crate::HostApi), which may be shorter or longer than the plugin's.
    pub api: *const Opaque,
    /// Set by the host when it refuses a call. The pass has then failed: that call and every later
    /// one does nothing and returns zeros.
    pub failed: bool,
    /// Set by the plugin to say that it is done with every list and string returned so far.
    /// Until then they stay valid, at most to the end of the invocation.
    pub release_lists: bool,
}

/// The target of a pointer whose type must stay out of the checked layout.
#[repr(C)]
#[derive(StableAbi)]
pub struct Opaque {
    _private: [u8; 0],
}
