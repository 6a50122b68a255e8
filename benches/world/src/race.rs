//! Timing.

use cpu_time::{ProcessTime, ThreadTime};

/// The least processor time that some work has taken so far. Unlike the time on the wall, it leaves
/// out what other programs take.
#[derive(Clone, Copy)]
pub struct Best {
    pub ms: f64,
}

impl Default for Best {
    fn default() -> Self {
        Self { ms: f64::INFINITY }
    }
}

impl Best {
    /// Times all threads. The result is dropped by the caller, off the clock.
    pub fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let start = ProcessTime::now();
        let result = std::hint::black_box(work());
        self.note(start.elapsed().as_secs_f64() * 1000.0);
        result
    }

    pub fn note(&mut self, ms: f64) {
        self.ms = self.ms.min(ms);
    }
}

/// The milliseconds that `work` takes on this thread. Its result is dropped off the clock.
pub fn on_this_thread<R>(work: impl FnOnce() -> R) -> f64 {
    let start = ThreadTime::now();
    let _result = std::hint::black_box(work());
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn print_ratio(what: &str, ours: f64, other: f64, target: Option<f64>) {
    let ratio = ours / other;
    let verdict = match target {
        Some(most) if ratio <= most => format!("  (met: at most {most:.2})"),
        Some(most) => format!("  (MISSED: at most {most:.2})"),
        None => String::new(),
    };
    println!("  {what}: {ours:.1} ms / {other:.1} ms = {ratio:.2}{verdict}");
}
