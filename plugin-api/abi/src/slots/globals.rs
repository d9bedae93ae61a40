//! The module and its globals.
//!
//! Only a module pass may change a global. A function or loop pass may still ask for a function
//! or variable by exact name, and add private or internal variables, whose final names are chosen
//! when its stage ends.

use crate::{Linkage, Type, Value, Visibility};

codes! {
    /// A string that a module has.
    pub enum ModuleString {
        /// `source_filename`
        SourceFileName = 1,
        /// `target triple`
        Triple = 2,
        /// `target datalayout`
        DataLayout = 3,
        /// The `module asm` lines, each ended by a newline.
        Assembly = 4,
    }

    /// Something that a global is or is not.
    pub enum GlobalFlag {
        /// `constant`
        Constant = 1,
        /// `dso_local`
        DsoLocal = 2,
        /// `unnamed_addr`
        UnnamedAddress = 3,
        /// `local_unnamed_addr`
        LocalUnnamedAddress = 4,
        /// `thread_local`, in any model.
        ThreadLocal = 5,
        /// `externally_initialized`
        ExternallyInitialized = 6,
        /// `dllimport`
        DllImport = 7,
        /// `dllexport`
        DllExport = 8,
    }

    /// A string that a global may have.
    pub enum GlobalString {
        /// `section`
        Section = 1,
        /// `partition`
        Partition = 2,
        /// The name of its comdat. Setting one that is new adds it, with the selection `any`.
        Comdat = 3,
        /// A function's `gc`.
        GarbageCollector = 4,
    }

    /// A constant that a global may have.
    pub enum GlobalOperand {
        /// A variable's first value.
        Initializer = 1,
        /// What an alias stands for, or the resolver of an `ifunc`.
        Target = 2,
        /// A function's `personality`.
        Personality = 3,
        /// A function's `prefix` data.
        Prefix = 4,
        /// A function's `prologue` data.
        Prologue = 5,
    }
}

records! {
    /// A global variable to be added.
    pub struct VariableDefinition {
        /// Its name. That of a private or internal one gets a suffix if it is taken.
        pub name: Vec<u8>,
        /// The type of what it holds.
        pub ty: Type,
        /// Its first value; null for a declaration.
        pub initializer: Option<Value>,
        /// Its linkage.
        pub linkage: Linkage,
        /// The flags that it has.
        pub flags: Vec<GlobalFlag>,
        /// Its alignment in bytes.
        pub alignment: Option<u64>,
        /// Its section; empty for the usual one.
        pub section: Vec<u8>,
    }
}

slots! {
    /// One of the module's strings; empty if it has none.
    fn module_string(which: ModuleString) -> Vec<u8>;
    /// Appends a line of `module asm`.
    fn append_module_assembly(line: Vec<u8>);
    /// Every function, variable, alias and `ifunc`, in order.
    fn module_globals() -> Vec<Value>;
    /// Every function, defined or declared, in order.
    fn module_functions() -> Vec<Value>;
    /// The defined functions that the step applies to, in order.
    fn selected_functions() -> Vec<Value>;
    /// The global with this name.
    fn find_global(name: Vec<u8>) -> Option<Value>;

    /// The global with this name, whatever it is; or else a new declaration with these attributes.
    fn declare_function(name: Vec<u8>, ty: Type, function_attributes: Vec<String>) -> Value;
    /// Like `declare_function`, for the intrinsic `llvm.NAME` overloaded on the given types.
    fn declare_intrinsic(name: String, overloads: Vec<Type>, ty: Type) -> Value;
    /// Adds a function with no blocks yet; a name that is taken gets a suffix.
    fn add_function(name: Vec<u8>, ty: Type, linkage: Linkage) -> Value;
    /// Adds a variable. If it is neither private nor internal and the name is taken, returns the
    /// global that has the name.
    fn add_variable(definition: VariableDefinition) -> Value;
    /// Adds an alias of a constant address; a name that is taken gets a suffix.
    fn add_alias(name: Vec<u8>, ty: Type, target: Value, linkage: Linkage) -> Value;
    /// Adds an `ifunc`; a name that is taken gets a suffix.
    fn add_ifunc(name: Vec<u8>, ty: Type, resolver: Value, linkage: Linkage) -> Value;
    /// Erases a global. No use may be left when the pass returns.
    fn erase_global(global: Value);
    /// Makes a defined function an external declaration.
    fn erase_body(function: Value);
    /// Has a function called before `main`, lower priorities first.
    fn add_constructor(function: Value, priority: u32);
    /// Has a function called after `main`, higher priorities first.
    fn add_destructor(function: Value, priority: u32);
    /// Keeps a global from being removed: by the compiler, and with `also_by_linker` by that too.
    fn mark_used(global: Value, also_by_linker: bool);

    /// Whether a function has no body, or a variable no initializer.
    fn is_declaration(global: Value) -> bool;
    /// Whether the linker or loader may put another definition in a global's place, even an
    /// equivalent one. Then nothing may be inferred from this one.
    fn is_replaceable(global: Value) -> bool;
    /// Whether that other definition may behave differently.
    fn is_interposable(global: Value) -> bool;
    /// A global's linkage.
    fn linkage(global: Value) -> Linkage;
    /// Changes a global's linkage, and drops what cannot stand with the new one.
    fn set_linkage(global: Value, linkage: Linkage);
    /// A global's visibility.
    fn visibility(global: Value) -> Visibility;
    /// Changes a global's visibility.
    fn set_visibility(global: Value, visibility: Visibility);
    /// Whether a global has a flag.
    fn global_flag(global: Value, flag: GlobalFlag) -> bool;
    /// Sets or clears a flag of a global.
    fn set_global_flag(global: Value, flag: GlobalFlag, is_set: bool);
    /// One of a global's strings.
    fn global_string(global: Value, which: GlobalString) -> Option<Vec<u8>>;
    /// Changes or removes one of a global's strings.
    fn set_global_string(global: Value, which: GlobalString, text: Option<Vec<u8>>);
    /// One of a global's constants.
    fn global_operand(global: Value, which: GlobalOperand) -> Option<Value>;
    /// Changes or removes one of a global's constants.
    fn set_global_operand(global: Value, which: GlobalOperand, value: Option<Value>);
}
