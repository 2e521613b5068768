//! Carries bytes to a test server without looking at them: a slow link, or a company's proxy.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};

use super::{Server, proxy::read_request, wait_on};

#[derive(Clone, Copy)]
pub enum Link {
    /// Expects `CONNECT`, and goes to the test server whatever that names.
    Tunnel,
    /// Adds this much to each round trip.
    Slow(Duration),
}

pub struct Relay {
    pub port: u16,
    connections: Arc<AtomicUsize>,
}

impl Relay {
    pub fn start(server: &Server, link: Link) -> Self {
        let listener = wait_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), connections: Arc::default() };
        let (connections, upstream) = (relay.connections.clone(), server.port);
        wait_on(async move {
            tokio::spawn(async move {
                while let Ok((socket, _)) = listener.accept().await {
                    connections.fetch_add(1, Ordering::Relaxed);
                    tokio::spawn(carry(socket, upstream, link));
                }
            });
        });
        relay
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::Relaxed)
    }
}

async fn carry(client: TcpStream, upstream: u16, link: Link) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut client = BufReader::new(client);
    let round_trip = match link {
        Link::Slow(round_trip) => round_trip,
        Link::Tunnel => {
            read_request(&mut client).await?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            Duration::ZERO
        }
    };
    // TCP's own handshake.
    sleep(round_trip).await;
    let server = TcpStream::connect(("127.0.0.1", upstream)).await?;
    server.set_nodelay(true)?;
    let ((from_client, to_client), (from_server, to_server)) = (tokio::io::split(client), server.into_split());
    tokio::try_join!(delay(from_client, to_server, round_trip / 2), delay(from_server, to_client, round_trip / 2))
        .map(drop)
}

async fn delay(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin, by: Duration) -> io::Result<()> {
    let (sender, mut in_flight) = mpsc::unbounded_channel::<(Instant, Vec<u8>)>();
    let take = async move {
        let mut chunk = vec![0; 1 << 16];
        while let count @ 1.. = from.read(&mut chunk).await? {
            sender.send((Instant::now() + by, chunk[..count].to_vec())).map_err(io::Error::other)?;
        }
        Ok(())
    };
    let give = async {
        while let Some((due, bytes)) = in_flight.recv().await {
            sleep_until(due).await;
            to.write_all(&bytes).await?;
        }
        to.shutdown().await
    };
    tokio::try_join!(take, give).map(drop)
}
