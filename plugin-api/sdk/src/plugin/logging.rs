//! Forwards the plugin's `tracing` events to the host. A library has its own copy of `tracing`, so
//! they would otherwise be lost.

use std::fmt::{Debug, Write};
use std::sync::Once;

use passloom_abi::slots::basics::LogLevel;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::context::{host, try_host};

const LEVELS: [(Level, LogLevel); 5] = [
    (Level::ERROR, LogLevel::Error),
    (Level::WARN, LogLevel::Warn),
    (Level::INFO, LogLevel::Info),
    (Level::DEBUG, LogLevel::Debug),
    (Level::TRACE, LogLevel::Trace),
];

struct Forwarder(LevelFilter);

pub(super) fn install() {
    static ONCE: Once = Once::new();
    ONCE.call_once_force(|_| {
        let wanted = host().log_level();
        let level = LEVELS.iter().find(|(_, level)| Some(*level) == wanted);
        // An author who has set a subscriber of their own keeps it.
        let _ = tracing::subscriber::set_global_default(Forwarder(
            level.map(|(level, _)| *level).into(),
        ));
    });
}

impl Subscriber for Forwarder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.0
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0)
    }

    fn event(&self, event: &Event<'_>) {
        let metadata = event.metadata();
        let (Some(host), Some((_, level))) = (
            try_host(),
            LEVELS.iter().find(|(level, _)| level == metadata.level()),
        ) else {
            return;
        };
        let mut message = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(message, " {value:?}"),
                name => write!(message, " {name}={value:?}"),
            };
        });
        host.log(
            *level,
            metadata.target().to_owned(),
            message.trim_start().to_owned(),
        );
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
