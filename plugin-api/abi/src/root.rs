//! The two ways in which a library exports its passes.

#![allow(
    missing_docs,
    reason = "the derived accessors of a prefix type have none"
)]

use abi_stable::library::RootModule;
use abi_stable::sabi_types::VersionStrings;
use abi_stable::type_layout::TypeLayout;
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings};

use crate::Opaque;

/// The one symbol that a plugin in C exports. It is a [`PassAt`].
pub const C_ENTRY_SYMBOL: &str = "passloom_pass_at";

/// Returns the [`PassDescriptor`](crate::PassDescriptor) with this index, or null past the last.
pub type PassAt = unsafe extern "C" fn(u32) -> *const Opaque;

/// The `abi_stable` root module of a plugin in Rust. It is frozen.
///
/// It mentions neither the table nor the descriptor by type: `abi_stable` takes the library to be
/// the newer side, and would refuse every old plugin once either had grown. The host compares the
/// two layouts itself, field by field.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = RootRef)))]
pub struct Root {
    /// The layout of the plugin's [`HostApi`](crate::HostApi).
    #[sabi(unsafe_opaque_field)]
    pub host_api: &'static TypeLayout,
    /// The layout of the plugin's [`PassDescriptor`](crate::PassDescriptor).
    #[sabi(unsafe_opaque_field)]
    pub pass_descriptor: &'static TypeLayout,
    /// The plugin's [`PassAt`].
    #[sabi(last_prefix_field)]
    pub pass_at: unsafe extern "C" fn(u32) -> *const Opaque,
}

impl RootModule for RootRef {
    declare_root_module_statics! {RootRef}
    const BASE_NAME: &'static str = "passloom_plugin";
    const NAME: &'static str = "passloom plugin";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}
