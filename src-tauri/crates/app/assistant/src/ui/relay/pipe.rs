//! Only its owner may write to a pipe, and nobody from another computer.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    io, mem,
    path::Path,
    time::Duration,
};

use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};

/// `ERROR_PIPE_BUSY`: it is between one client and being ready for the next.
const BUSY: i32 = 231;

pub struct Listener {
    name: String,
    next: NamedPipeServer,
}

impl Listener {
    pub fn bind(data: &Path) -> io::Result<Self> {
        let name = name(data);
        let next = ServerOptions::new()
            .first_pipe_instance(true)
            .create(&name)?;
        Ok(Self { name, next })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        self.next.connect().await?;
        Ok(mem::replace(
            &mut self.next,
            ServerOptions::new().create(&self.name)?,
        ))
    }
}

/// With the process that listens.
pub async fn connect(data: &Path) -> io::Result<(NamedPipeClient, Option<u32>)> {
    let open = || ClientOptions::new().open(name(data));
    let mut tries = 0..40;
    let pipe = loop {
        match open() {
            Err(error) if error.raw_os_error() == Some(BUSY) && tries.next().is_some() => {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            opened => break opened?,
        }
    };
    let peer = deskhand_process::pipe_server(&pipe);
    Ok((pipe, peer))
}

/// Both ends are of one build, so they hash alike.
fn name(data: &Path) -> String {
    let mut hasher = DefaultHasher::new();
    data.hash(&mut hasher);
    format!(r"\\.\pipe\deskhand-window-{:x}", hasher.finish())
}
