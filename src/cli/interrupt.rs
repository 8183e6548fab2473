//! Ctrl-C, which every command answers from its first moment to its last.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use skillcheck::engine::Progress;

use super::{Exit, console, files};

/// The work in hand, if it can stop early and report what it knows.
static WORK: Mutex<Weak<Progress>> = Mutex::new(Weak::new());
static VIOLATED: AtomicBool = AtomicBool::new(false);
static SO_FAR: OnceLock<Box<dyn Fn() -> String + Send + Sync>> = OnceLock::new();

/// From now on, Ctrl-C asks the work in hand to stop. If there is none, or it has been asked before, the run ends.
pub fn listen() {
    // Where no handler can be set, Ctrl-C keeps its usual meaning.
    let _ = ctrlc::set_handler(|| {
        let work = WORK.lock().ok().and_then(|work| work.upgrade());
        if work.is_none_or(|work| work.stop.swap(true, Relaxed)) {
            let _no_more_files = files::abandon();
            let known = SO_FAR.get().map(|so_far| format!("; {}", so_far())).unwrap_or_default();
            console::last_words(format!("the run was interrupted{known}"));
            std::process::exit(if VIOLATED.load(Relaxed) { Exit::Violated } else { Exit::Unknown } as i32);
        }
    });
}

/// Makes this the work in hand, for as long as it lasts.
pub fn stop_on_interrupt(progress: Arc<Progress>) {
    *WORK.lock().expect("no thread panicked") = Arc::downgrade(&progress);
}

/// Gives the words for what is known so far, in work that has no report to cut short.
pub fn tell_on_interrupt(so_far: impl Fn() -> String + Send + Sync + 'static) {
    SO_FAR.get_or_init(|| Box::new(so_far));
}

/// Notes that a violation has been shown, which an interrupt must not turn into a mere `unknown`.
pub fn note_violation() {
    VIOLATED.store(true, Relaxed);
}
