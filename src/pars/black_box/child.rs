//! A child process that is spoken to in lines, and that never outlives its owner.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// The longest line that is read, in bytes.
pub const MAX_LINE: usize = 1 << 20;
/// How long a child has to end by itself once its input is closed.
const GRACE: Duration = Duration::from_millis(500);

/// Threads do the reading and writing, so that no full or silent pipe can hold up the owner.
pub struct Child {
    process: process::Child,
    guard: Option<process::Child>,
    requests: Option<Sender<Vec<u8>>>,
    lines: Receiver<Vec<u8>>,
}

impl Child {
    /// Its standard error is ours.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let mut guard = guard(&mut command)?;
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = started.inspect_err(|_| dismiss(&mut guard))?;
        let (mut input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are pipes");
        let ((requests, unsent), (heard, lines)) = (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(64));
        let child = Self { process, guard, requests: Some(requests), lines };
        thread::Builder::new().spawn(move || unsent.iter().try_for_each(|bytes| input.write_all(&bytes)))?;
        thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            let next = || {
                let mut line = Vec::new();
                let length = output.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line).ok()?;
                (length > 0).then_some(line)
            };
            std::iter::from_fn(next).try_for_each(|line| heard.send(line))
        })?;
        Ok(child)
    }

    /// A child that has gone shows when its answer is awaited.
    pub fn send(&self, bytes: Vec<u8>) {
        self.requests.iter().zip([bytes]).for_each(|(requests, bytes)| drop(requests.send(bytes)));
    }

    pub fn line(&self, wait: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        self.lines.recv_timeout(wait)
    }

    /// How it ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    /// Closes its input, and tells how it ended if it soon does.
    pub fn hang_up(&mut self) -> Option<ExitStatus> {
        let (start, was_open) = (Instant::now(), self.requests.take().is_some());
        while was_open && self.status().is_none() && start.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(2));
        }
        self.status()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.process.kill().and_then(|()| self.process.wait());
        dismiss(&mut self.guard);
    }
}

/// Puts a command in a new process group, with a guard that kills the group when its own input closes. That reaches
/// the child's children, and happens even if we are killed.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<process::Child>> {
    use std::os::unix::process::CommandExt;

    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).process_group(0);
    let guard = guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(guard.id().cast_signed());
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<process::Child>> {
    Ok(None)
}

/// Waiting closes the guard's input.
fn dismiss(guard: &mut Option<process::Child>) {
    guard.iter_mut().for_each(|guard| drop(guard.wait()));
}
