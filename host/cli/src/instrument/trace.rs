//! A timeline in Chrome's trace event format, which Perfetto and `chrome://tracing` show.

use std::time::{Duration, Instant};

use passloom_engine::Application;
use serde_json::json;

/// One complete event for each application, on the row of its thread.
pub(super) struct Trace {
    origin: Instant,
    events: Vec<String>,
}

impl Trace {
    pub fn new() -> Self {
        let name = |thread| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": thread, "args": { "name": format!("worker {thread}") } });
        Self {
            origin: Instant::now(),
            events: (0..rayon::current_num_threads())
                .map(|thread| name(thread).to_string())
                .collect(),
        }
    }

    pub fn add(&mut self, application: &Application) {
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1000.0;
        let event = json!({
            "ph": "X",
            "cat": "pass",
            "name": application.step.info().to_string(),
            "pid": 1,
            "tid": application.thread,
            "ts": microseconds(application.started - self.origin),
            "dur": microseconds(application.elapsed),
            "args": { "function": application.function, "application": application.number, "changed": application.changed },
        });
        self.events.push(event.to_string());
    }

    pub fn finish(self) -> String {
        format!(
            "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n",
            self.events.join(",\n")
        )
    }
}
