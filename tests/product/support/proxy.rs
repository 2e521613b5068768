//! An HTTP proxy on loopback, in front of a real API server, that misbehaves on demand.

use std::{
    io,
    sync::{Arc, Mutex},
};

use http_body_util::BodyExt;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::watch,
};

use super::{Server, wait_on};

#[derive(Clone, Debug)]
pub struct Asked {
    pub method: String,
    /// With its query.
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Asked {
    pub fn is_watch(&self) -> bool {
        self.path.contains("watch=true")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(each, _)| each == name).map(|(_, value)| value.as_str())
    }
}

pub enum Treat {
    Pass,
    /// Answers in the server's place, with this status and body. A 429 asks for a retry after one second.
    Answer(u16, String),
    /// The server gets the request, and the connection closes after this many bytes of its answer's body.
    CutAfter(usize),
    /// The server gets the request, and the client hears nothing of it.
    LoseReply,
    /// The connection closes, and the server gets nothing.
    LoseRequest,
    Ignore,
}

type Rule = Arc<dyn Fn(&Asked) -> Treat + Send + Sync>;

/// It acts as the administrator, or as whoever a request impersonates.
#[derive(Clone)]
pub struct Proxy {
    port: u16,
    upstream: kube::Client,
    rule: Arc<Mutex<Rule>>,
    asked: Arc<Mutex<Vec<Asked>>>,
    /// True closes the open connections; false leaves them open and mute.
    interrupt: watch::Sender<bool>,
}

impl Proxy {
    pub fn start(server: &Server) -> Self {
        let listener = wait_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, upstream) = (listener.local_addr().unwrap().port(), server.client.clone());
        let pass: Rule = Arc::new(|_| Treat::Pass);
        let proxy = Self {
            port,
            upstream,
            rule: Arc::new(Mutex::new(pass)),
            asked: Arc::default(),
            interrupt: watch::Sender::default(),
        };
        let serving = proxy.clone();
        wait_on(async {
            tokio::spawn(async move {
                while let Ok((socket, _)) = listener.accept().await {
                    tokio::spawn(serving.clone().serve(socket));
                }
            });
        });
        proxy
    }

    pub fn kubeconfig(&self, server: &Server) -> Value {
        let mut kubeconfig = server.kubeconfig();
        kubeconfig["clusters"][0]["cluster"] = json!({"server": format!("http://127.0.0.1:{}", self.port)});
        kubeconfig
    }

    /// How to treat requests from now on.
    pub fn treat(&self, rule: impl Fn(&Asked) -> Treat + Send + Sync + 'static) {
        *self.rule.lock().unwrap() = Arc::new(rule);
    }

    /// Every request so far.
    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn close_connections(&self) {
        self.interrupt.send_replace(true);
    }

    pub fn mute_connections(&self) {
        self.interrupt.send_replace(false);
    }

    async fn serve(self, socket: TcpStream) {
        socket.set_nodelay(true).unwrap();
        let (mut socket, mut interrupt) = (BufReader::new(socket), self.interrupt.subscribe());
        let interrupted = tokio::select! {
            _closed = self.converse(&mut socket) => false,
            _ = interrupt.changed() => true,
        };
        if interrupted && !*interrupt.borrow() {
            let _closed = tokio::io::copy(&mut socket, &mut tokio::io::sink()).await;
        }
    }

    async fn converse(&self, socket: &mut BufReader<TcpStream>) -> io::Result<()> {
        while let Some(asked) = read_request(socket).await? {
            self.asked.lock().unwrap().push(asked.clone());
            let rule = self.rule.lock().unwrap().clone();
            let mut left = match rule(&asked) {
                Treat::Pass => usize::MAX,
                Treat::CutAfter(bytes) => bytes,
                Treat::LoseReply => return self.forward(asked).await.map(drop),
                Treat::LoseRequest => return Ok(()),
                Treat::Ignore => return tokio::io::copy(socket, &mut tokio::io::sink()).await.map(drop),
                Treat::Answer(status, body) => {
                    let answer = format!(
                        "HTTP/1.1 {status} -\r\nRetry-After: 1\r\nContent-Length: {}\r\n\r\n{body}",
                        body.len()
                    );
                    socket.write_all(answer.as_bytes()).await?;
                    continue;
                }
            };
            let (head, mut body) = self.forward(asked).await?.into_parts();
            socket
                .write_all(format!("HTTP/1.1 {}\r\nTransfer-Encoding: chunked\r\n\r\n", head.status).as_bytes())
                .await?;
            while let Some(frame) = body.frame().await {
                let data = frame.map_err(io::Error::other)?.into_data().unwrap_or_default();
                let sent = &data[..data.len().min(left)];
                left -= sent.len();
                if !sent.is_empty() {
                    socket.write_all(&[format!("{:x}\r\n", sent.len()).as_bytes(), sent, b"\r\n"].concat()).await?;
                }
                if left == 0 {
                    return Ok(());
                }
            }
            socket.write_all(b"0\r\n\r\n").await?;
        }
        Ok(())
    }

    async fn forward(&self, asked: Asked) -> io::Result<http::Response<kube::client::Body>> {
        let passed = asked
            .headers
            .iter()
            .filter(|(name, _)| ["accept", "content-type", "impersonate-user"].contains(&name.as_str()));
        let request = http::Request::builder()
            .method(asked.method.as_str())
            .uri(&asked.path)
            .header("accept-encoding", "identity");
        let request = passed.fold(request, |request, (name, value)| request.header(name, value));
        self.upstream.send(request.body(asked.body.into()).unwrap()).await.map_err(io::Error::other)
    }
}

pub(super) async fn read_request(socket: &mut BufReader<TcpStream>) -> io::Result<Option<Asked>> {
    let mut lines = (&mut *socket).lines();
    let Some(first) = lines.next_line().await? else { return Ok(None) };
    let mut words = first.split(' ').map(String::from);
    let mut asked =
        Asked { method: words.next().unwrap(), path: words.next().unwrap(), headers: Vec::new(), body: Vec::new() };
    while let Some((name, value)) = lines.next_line().await?.as_ref().and_then(|line| line.split_once(": ")) {
        asked.headers.push((name.to_lowercase(), value.to_owned()));
    }
    asked.body.resize(asked.header("content-length").map_or(0, |length| length.parse().unwrap()), 0);
    socket.read_exact(&mut asked.body).await?;
    Ok(Some(asked))
}
