use std::{
    io,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use deskhand_net::{Destination, Guard, Network, Policy, Proxy};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

/// Gives its answers in turn, and leads every connection to one echo server on loopback.
struct World {
    echo: SocketAddr,
    answers: Mutex<Vec<Vec<IpAddr>>>,
    dialled: Mutex<Vec<String>>,
    denied: Mutex<&'static str>,
}

#[async_trait]
impl Network for World {
    async fn resolve(&self, _: &str) -> io::Result<Vec<IpAddr>> {
        Ok(self.answers.lock().unwrap().remove(0))
    }

    async fn connect(&self, address: SocketAddr) -> io::Result<TcpStream> {
        self.dialled.lock().unwrap().push(address.to_string());
        TcpStream::connect(self.echo).await
    }
}

impl Policy for World {
    fn permits(&self, to: &Destination) -> Result<(), String> {
        match to.private || to.name == *self.denied.lock().unwrap() {
            true => Err("no".into()),
            false => Ok(()),
        }
    }
}

async fn start(answers: &[&str]) -> (Arc<World>, Proxy) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let addresses = |list: &&str| list.split(' ').map(|one| one.parse().unwrap()).collect();
    let world = Arc::new(World {
        echo: listener.local_addr().unwrap(),
        answers: Mutex::new(answers.iter().map(addresses).collect()),
        dialled: Mutex::default(),
        denied: Mutex::default(),
    });
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (mut from, mut to) = stream.into_split();
            tokio::spawn(async move { tokio::io::copy(&mut from, &mut to).await });
        }
    });
    let guard = Guard::new(world.clone(), Duration::from_secs(30));
    (world.clone(), Proxy::start(guard, world).await.unwrap())
}

async fn open(proxy: &Proxy, name: &str) -> Option<TcpStream> {
    let mut stream = TcpStream::connect(("127.0.0.1", proxy.port()))
        .await
        .unwrap();
    let request = [
        &[5, 1, 0, 5, 1, 0, 3, name.len() as u8],
        name.as_bytes(),
        &[0, 80],
    ]
    .concat();
    stream.write_all(&request).await.unwrap();
    let mut replies = [0; 12];
    stream.read_exact(&mut replies).await.unwrap();
    (replies[3] == 0).then_some(stream)
}

#[tokio::test]
async fn a_name_that_changes_its_answer_reaches_only_the_checked_address() {
    let (world, proxy) = start(&["11.0.0.1", "127.0.0.1", "11.0.0.1 10.0.0.1"]).await;
    let mut stream = open(&proxy, "shifty.test").await.unwrap();
    stream.write_u8(7).await.unwrap();
    assert_eq!(stream.read_u8().await.unwrap(), 7);
    for name in ["shifty.test", "half.test", "localhost", "0x7f.1", "::1"] {
        assert!(open(&proxy, name).await.is_none(), "{name}");
    }
    assert_eq!(*world.dialled.lock().unwrap(), ["11.0.0.1:80"]);
}

#[tokio::test]
async fn a_new_denial_ends_open_connections_and_the_name_is_not_looked_up() {
    let (world, proxy) = start(&["11.0.0.1", "11.0.0.2", "11.0.0.3"]).await;
    let mut shop = open(&proxy, "Shop.test.").await.unwrap();
    let mut other = open(&proxy, "other.test").await.unwrap();
    *world.denied.lock().unwrap() = "shop.test";
    proxy.review();
    assert!(shop.read_u8().await.is_err());
    other.write_u8(7).await.unwrap();
    assert_eq!(other.read_u8().await.unwrap(), 7);
    assert!(open(&proxy, "shop.test").await.is_none());
    assert_eq!(world.answers.lock().unwrap().len(), 1);
}
