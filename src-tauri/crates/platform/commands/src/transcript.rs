//! What a command printed: its start on disk, and its end in memory.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use deskhand_tool::{lock, size};

use crate::limits;

/// This much of the end is always in memory.
pub(crate) const END: usize = limits::COMMAND_OUTPUT_IN_MEMORY / 2;

#[derive(Default)]
pub(crate) struct Transcript {
    length: AtomicU64,
    end: Mutex<Vec<u8>>,
    /// What has left the memory, with its length. Locked before `end`.
    start: Mutex<(Option<File>, u64)>,
}

impl Transcript {
    pub fn length(&self) -> u64 {
        self.length.load(Ordering::Acquire)
    }

    /// Blocks until every writer has closed the pipe.
    pub fn record(&self, mut pipe: impl Read) {
        let mut chunk = vec![0; 64 * 1024];
        loop {
            match pipe.read(&mut chunk) {
                Ok(read @ 1..) => self.push(&chunk[..read]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    }

    fn push(&self, chunk: &[u8]) {
        let (file, on_disk) = &mut *lock(&self.start);
        let mut end = lock(&self.end);
        if end.len() + chunk.len() > limits::COMMAND_OUTPUT_IN_MEMORY {
            let leaving = end.len() - END;
            let unbroken = *on_disk == self.length() - end.len() as u64;
            let fits = *on_disk + leaving as u64 <= limits::COMMAND_OUTPUT_ON_DISK;
            // On a full disk the middle is left out, as it is past the limit.
            if unbroken && fits && append(file, &end[..leaving]).is_ok() {
                *on_disk += leaving as u64;
            }
            end.drain(..leaving);
        }
        end.extend_from_slice(chunk);
        self.length.fetch_add(chunk.len() as u64, Ordering::Release);
    }

    /// At most the last `most` bytes after `from`, and the offset at which they start.
    pub fn latest(&self, from: u64, most: usize) -> (u64, Vec<u8>) {
        let end = lock(&self.end);
        let length = self.length();
        let taken = (length - from).min(most.min(end.len()) as u64);
        (length - taken, end[end.len() - taken as usize..].to_vec())
    }

    /// Writes all that is kept after `from`. Returns the offset that it reached, and the note that
    /// stands in for what is not kept.
    pub fn copy(&self, from: u64, to: &mut impl Write) -> io::Result<(u64, Option<String>)> {
        let (file, on_disk) = &mut *lock(&self.start);
        if let Some(file) = file.as_mut().filter(|_| from < *on_disk) {
            file.seek(SeekFrom::Start(from))?;
            io::copy(&mut file.take(*on_disk - from), to)?;
        }
        let copied = from.max(*on_disk);
        let (at, end) = self.latest(copied, usize::MAX);
        let gap = (at > copied).then(|| {
            let limit = size(limits::COMMAND_OUTPUT_ON_DISK);
            let lost = size(at - copied);
            format!("{lost} not kept: a command's output is kept up to {limit}")
        });
        if let Some(gap) = &gap {
            writeln!(to, "\n[{gap}]")?;
        }
        to.write_all(&end)?;
        Ok((at + end.len() as u64, gap))
    }
}

fn append(file: &mut Option<File>, bytes: &[u8]) -> io::Result<()> {
    let file = match file {
        Some(file) => file,
        None => file.insert(tempfile::tempfile()?),
    };
    file.seek(SeekFrom::End(0))?;
    file.write_all(bytes)
}
