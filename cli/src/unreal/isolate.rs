//! Runs the parser in a child process.
//!
//! On a bad file uesave may panic, overflow the stack or ask for any amount of memory. The last two
//! end a process whatever it does, so they have to end another one.

use super::failure::{self, Misread};
use crate::saves::show;
use anyhow::{Context, Result, bail};
use std::io::{self, Read, Write};
use std::process::{self, Command, Stdio};
use std::sync::Arc;

/// How the child says that its standard error holds a finished message.
const REFUSED: i32 = 3;
/// The same, for a message that still needs its advice.
const MISREAD: i32 = 4;
/// Starts the child's own lines, which the parser's log is mixed with.
const OURS: &str = "savegame: ";

/// The child's standard output and error.
pub struct Converted {
    pub json: String,
    pub notes: String,
}

pub fn ask(arguments: impl Iterator<Item = String>, file: &[u8]) -> Result<Converted> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).env_remove("CLICOLOR_FORCE");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start the parser")?;
    // The child reads all of its input before it writes. If it ends sooner, its status says why.
    let sent = child.stdin.take().map(|mut input| input.write_all(file));
    let output = child.wait_with_output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    let notes: Vec<_> = log.lines().filter_map(|it| it.strip_prefix(OURS)).collect();
    let notes = notes.join("\n");
    match output.status.code() {
        // Under Wine, a stack overflow ends the child with this status too.
        Some(0) if !output.stdout.is_empty() => sent.transpose()?,
        Some(REFUSED) => bail!("{notes}"),
        Some(MISREAD) => bail!("{notes}; {}", failure::advice(&log)),
        _ => bail!(
            "it nests too deeply or asks for too much memory; {}",
            failure::advice(&log)
        ),
    };
    let json = String::from_utf8(output.stdout)?;
    Ok(Converted { json, notes })
}

/// The child's side.
pub fn serve(
    convert: impl FnOnce(&[u8]) -> Result<(serde_json::Value, Vec<String>)>,
) -> Result<()> {
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    #[cfg(target_os = "linux")]
    limit_memory(file.len() as u64);
    let file = Arc::new(file);
    let parsed = Arc::clone(&file);
    std::panic::set_hook(Box::new(move |panic| {
        let cause = panic.payload_as_str().unwrap_or_default();
        refuse(&failure::of_panic(cause, &parsed));
    }));
    let (json, notes) = convert(&file).unwrap_or_else(|error| refuse(&error));
    notes.iter().try_for_each(|note| tell(note))?;
    show::json(&json)
}

fn tell(message: &str) -> io::Result<()> {
    writeln!(io::stderr(), "{OURS}{}", message.replace('\n', " "))
}

fn refuse(error: &anyhow::Error) -> ! {
    // The exit status still says that it failed.
    let _ = tell(&format!("{error:#}"));
    process::exit(if error.is::<Misread>() {
        MISREAD
    } else {
        REFUSED
    })
}

/// A count of items that take no bytes would otherwise fill the machine's memory first.
#[cfg(target_os = "linux")]
fn limit_memory(file_size: u64) {
    use rustix::process::{Resource, Rlimit, setrlimit};
    let memory = file_size.saturating_mul(256).saturating_add(512 << 20);
    for (resource, most) in [(Resource::As, memory), (Resource::Core, 0)] {
        let (current, maximum) = (Some(most), Some(most));
        // It fails only if a lower limit is set already.
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
}
