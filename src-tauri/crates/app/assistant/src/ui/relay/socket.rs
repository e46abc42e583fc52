use std::{fs, io, path::Path};

use tokio::net::{UnixListener, UnixStream};

use super::socket_address;

const SOCKET: &str = "window.sock";

pub struct Listener(UnixListener);

impl Listener {
    pub fn bind(data: &Path) -> io::Result<Self> {
        let (path, _folder) = socket_address(data, SOCKET)?;
        let _ = fs::remove_file(&path);
        UnixListener::bind(&path).map(Self)
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        Ok(self.0.accept().await?.0)
    }
}

/// With the process that listens.
pub async fn connect(data: &Path) -> io::Result<(UnixStream, Option<u32>)> {
    let (path, _folder) = socket_address(data, SOCKET)?;
    let stream = UnixStream::connect(path).await?;
    let peer = stream.peer_cred().ok().and_then(|peer| peer.pid());
    Ok((stream, peer.and_then(|peer| peer.try_into().ok())))
}
