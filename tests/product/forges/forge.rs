//! A small HTTP server that answers as it is told, and remembers what it was asked.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::Value;

#[derive(Clone)]
pub struct Forge {
    pub address: String,
    pub url: String,
    routes: Arc<Mutex<Vec<(String, String)>>>,
    asked: Arc<Mutex<Vec<String>>>,
}

/// A whole reply. Each header ends in CRLF.
pub fn reply(status: u16, headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}", body.len())
}

impl Forge {
    pub fn start() -> Self {
        Self::serving(None)
    }

    pub fn serving(tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        let forge = Self { address, url, routes: Arc::default(), asked: Arc::default() };
        let serving = forge.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let _client_hung_up = match &tls {
                    Some(tls) => serving
                        .serve(rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).unwrap(), socket)),
                    None => serving.serve(socket),
                };
            }
        });
        forge
    }

    /// A route is a path, then any texts that the request must hold, separated by spaces. The latest that fits wins.
    pub fn answers(&self, route: &str, reply: String) -> &Self {
        self.routes.lock().unwrap().push((route.to_owned(), reply));
        self
    }

    pub fn has(&self, route: &str, body: Value) -> &Self {
        self.answers(route, reply(200, "", body))
    }

    /// Each request, whole.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn always_saw(&self, text: &str) {
        let asked = self.asked();
        assert!(!asked.is_empty() && asked.iter().all(|request| request.contains(text)), "no {text:?} in {asked:#?}");
    }

    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let (mut stream, mut request) = (BufReader::new(stream), String::new());
        while stream.read_line(&mut request)? > "\r\n".len() {}
        let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request)?;
        let path = request.split([' ', '?']).nth(1);
        let fits = |route: &str| route.split(' ').next() == path && route.split(' ').all(|part| request.contains(part));
        let found = self.routes.lock().unwrap().iter().rfind(|(route, _)| fits(route)).map(|(_, reply)| reply.clone());
        self.asked.lock().unwrap().push(request);
        stream.get_mut().write_all(found.unwrap_or_else(|| reply(404, "", "")).as_bytes())?;
        stream.get_mut().flush()
    }
}
