//! Replays MCAP recordings, one record at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcap::McapError;
use mcap::records::Record;
use mcap::sans_io::linear_reader::{LinearReadEvent, LinearReader, LinearReaderOptions};

use super::Listener;
use super::definition::{Layout, installed};
use super::managers::Managers;
use crate::live::Monitor;

/// In bytes.
const LARGEST_RECORD: usize = 1 << 30;

/// Feeds a monitor the statuses in an MCAP file, or in a bag's folder of them, in the order recorded.
///
/// `nodes` are needed only where topics alone do not tell which skillset is whose; each is `NODE` or `SKILLSET=NODE`.
/// A manager that is silent for longer than `stale` is stale.
pub fn replay(
    monitor: &mut Monitor,
    bag: &Path,
    nodes: &[String],
    stale: Option<Duration>,
    listener: Listener,
) -> io::Result<()> {
    let mut managers = Managers::new(monitor, nodes, listener)?;
    let at = |path: &Path, cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", path.display()));
    let mut heard = vec![false; managers.all.len()];
    for path in files(bag).map_err(|cause| at(bag, cause))? {
        read(&path, &mut managers, stale, &mut heard).map_err(|cause| at(&path, cause))?;
    }
    match managers.all.iter().zip(heard).find(|(_, heard)| !heard) {
        Some((unheard, _)) => {
            let fault = format!("no message is on a topic like /NODE/{}_skillset/status", unheard.kind);
            Err(at(bag, io::Error::other(fault)))
        }
        None => Ok(()),
    }
}

fn files(bag: &Path) -> io::Result<Vec<PathBuf>> {
    if !bag.is_dir() {
        return Ok(vec![bag.to_owned()]);
    }
    let mut files = bag.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "mcap"));
    // `bag_10` comes after `bag_9`.
    files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    if files.is_empty() { Err(unreadable(McapError::BadMagic)) } else { Ok(files) }
}

fn read(path: &Path, managers: &mut Managers, stale: Option<Duration>, heard: &mut [bool]) -> io::Result<()> {
    let options =
        LinearReaderOptions::default().with_record_length_limit(LARGEST_RECORD).with_validate_chunk_crcs(true);
    let (mut file, mut reader) = (BufReader::new(File::open(path)?), LinearReader::new_with_options(options));
    let (mut schemas, mut channels) = (HashMap::new(), HashMap::new());
    while let Some(event) = reader.next_event() {
        let record = match event.map_err(unreadable)? {
            LinearReadEvent::ReadRequest(wanted) => {
                let read = file.read(reader.insert(wanted.min(1 << 20)))?;
                reader.notify_read(read);
                continue;
            }
            LinearReadEvent::Record { opcode, data } => mcap::parse_record(opcode, data).map_err(unreadable)?,
        };
        match record {
            Record::Schema { header, data } => {
                schemas.insert(header.id, (header, String::from_utf8_lossy(&data).into_owned()));
            }
            Record::Channel(channel) => {
                let Some(manager) = managers.owner(&channel.topic)? else { continue };
                let layout = match schemas.get(&channel.schema_id) {
                    Some((schema, text)) if schema.encoding == "ros2msg" => Layout::of_schema(&schema.name, text),
                    Some((schema, _)) => Layout::of(&schema.name, &installed),
                    None => Err(format!("{} has no schema", channel.topic)),
                };
                channels.insert(channel.id, (manager, channel.topic, layout.map_err(io::Error::other)?));
            }
            Record::Message { header, data } => {
                let now = Duration::from_nanos(header.log_time);
                stale.map_or(Ok(()), |patience| managers.expire(patience, now))?;
                if let Some((manager, topic, layout)) = channels.get(&header.channel_id) {
                    heard[*manager] = true;
                    managers.receive(*manager, topic, layout.decode(&data), now)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn unreadable(cause: McapError) -> io::Error {
    io::Error::other(match cause {
        McapError::BadMagic => "this is not an MCAP recording; `ros2 bag convert` makes one of a .db3 bag".to_owned(),
        McapError::UnexpectedEof => "the recording is cut short".to_owned(),
        _ => format!("the recording is damaged: {cause}"),
    })
}
