//! Stands in for Argo CD's Redis, from which diffs are read. It listens on loopback, and knows only `GET`.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
};

const MOST_BYTES_ASKED: u64 = 1 << 20;

/// `comparison` gives an app's comparison as JSON.
pub fn serve(comparison: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> io::Result<SocketAddr> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let (listener, comparison) = (socket.listen(16)?, Arc::new(comparison));
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(answer(stream, comparison.clone()));
        }
    });
    Ok(address)
}

async fn answer(mut stream: TcpStream, comparison: Arc<impl Fn(&str) -> Option<String>>) -> io::Result<()> {
    let (requests, mut replies) = stream.split();
    let mut lines = BufReader::new(requests.take(MOST_BYTES_ASKED)).lines();
    while let Some(line) = lines.next_line().await? {
        // Of a request's lines, only the key matters.
        let value = match line.split('|').collect::<Vec<_>>()[..] {
            ["app", "managed-resources", app, format] if !format.ends_with(".gz") => comparison(app),
            ["app", ..] => None,
            _ => continue,
        };
        let reply = value.map_or("$-1\r\n".to_owned(), |value| format!("${}\r\n{value}\r\n", value.len()));
        replies.write_all(reply.as_bytes()).await?;
    }
    Ok(())
}
