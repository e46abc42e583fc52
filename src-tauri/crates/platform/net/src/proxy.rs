//! A SOCKS5 proxy on loopback that makes every connection through the guard.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::{JoinHandle, JoinSet},
};

use crate::{Destination, Failure, Guard, Policy};

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const UNREACHABLE: u8 = 4;
const UNSUPPORTED: u8 = 7;

/// Dropping it ends all of its connections.
pub struct Proxy {
    port: u16,
    reviews: watch::Sender<()>,
    server: JoinHandle<()>,
}

impl Proxy {
    pub async fn start(guard: Guard, policy: Arc<dyn Policy>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let (reviews, review) = watch::channel(());
        let server = tokio::spawn(async move {
            let mut tunnels = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((client, _)) => {
                        tunnels.spawn(tunnel(
                            client,
                            guard.clone(),
                            policy.clone(),
                            review.clone(),
                        ));
                    }
                    // Out of file descriptors, until some tunnel ends.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
                while tunnels.try_join_next().is_some() {}
            }
        });
        Ok(Self {
            port,
            reviews,
            server,
        })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Ends the open connections that the policy no longer permits.
    pub fn review(&self) {
        self.reviews.send_replace(());
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn tunnel(
    mut client: TcpStream,
    guard: Guard,
    policy: Arc<dyn Policy>,
    mut review: watch::Receiver<()>,
) -> io::Result<()> {
    client.set_nodelay(true)?;
    let Some(mut destination) = request(&mut client).await? else {
        return reply(&mut client, UNSUPPORTED).await;
    };
    review.mark_unchanged();
    let mut server = match guard.connect(&mut destination, policy.as_ref()).await {
        Ok(server) => server,
        Err(failure) => {
            policy.failed(&destination, &failure);
            let refused = matches!(failure, Failure::Refused(_));
            return reply(&mut client, if refused { NOT_ALLOWED } else { UNREACHABLE }).await;
        }
    };
    server.set_nodelay(true)?;
    reply(&mut client, SUCCEEDED).await?;
    let revoked =
        async { while review.changed().await.is_ok() && policy.permits(&destination).is_ok() {} };
    tokio::select! {
        biased;
        () = revoked => Ok(()),
        copied = copy_bidirectional(&mut client, &mut server) => copied.map(drop),
    }
}

/// Where the client wants to connect, unless it asks for something else.
async fn request(client: &mut TcpStream) -> io::Result<Option<Destination>> {
    if client.read_u8().await? != VERSION {
        return Ok(None);
    }
    let _methods = counted(client).await?;
    client.write_all(&[VERSION, 0]).await?;
    let [_, command, _, kind] = client.read_u32().await?.to_be_bytes();
    let name = match kind {
        1 => Ipv4Addr::from(client.read_u32().await?).to_string(),
        3 => String::from_utf8_lossy(&counted(client).await?).into_owned(),
        4 => Ipv6Addr::from(client.read_u128().await?).to_string(),
        _ => return Ok(None),
    };
    let port = client.read_u16().await?;
    Ok((command == CONNECT).then(|| Destination::new(&name, port)))
}

async fn counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn reply(client: &mut TcpStream, code: u8) -> io::Result<()> {
    client
        .write_all(&[VERSION, code, 0, 1, 0, 0, 0, 0, 0, 0])
        .await
}
