//! Failing, logging and options: the slots that also work while a pass is being set up.

codes! {
    /// How much a log message matters.
    pub enum LogLevel {
        /// Something failed.
        Error = 1,
        /// Something looks wrong.
        Warn = 2,
        /// Progress.
        Info = 3,
        /// Detail for the pass's author.
        Debug = 4,
        /// Every step.
        Trace = 5,
    }
}

records! {
    /// One option of a pass.
    pub struct OptionDeclaration {
        /// The name that pipelines use.
        pub name: String,
        /// What it does.
        pub description: String,
        /// The values that it takes, as a JSON Schema such as `{"type":"boolean"}`.
        pub schema: String,
        /// Its value when none is given, as JSON.
        pub default_value: String,
    }
}

slots! {
    /// Fails the pass with a message for the user. The pass should return soon after.
    fn fail(message: String);
    /// The most detailed level that may be shown, if any is.
    fn log_level() -> Option<LogLevel>;
    /// Writes to the host's log. `target` names the part of the plugin that speaks.
    fn log(level: LogLevel, target: String, message: String);
    /// The name of the pass that is being set up or run.
    fn pass_name() -> String;
    /// Declares an option. Only a descriptor's `declare_options` may call this.
    fn declare_option(option: OptionDeclaration);
    /// Every option, given or default, as a JSON object.
    fn options_as_json() -> String;
    /// The value of a boolean option.
    fn option_boolean(name: String) -> bool;
    /// The value of an integer option.
    fn option_integer(name: String) -> i64;
    /// The value of a numeric option.
    fn option_number(name: String) -> f64;
    /// The value of a string option.
    fn option_text(name: String) -> String;
}
