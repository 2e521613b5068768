//! The part of a kubelet that serves logs, so that they come through the real API server.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex},
    thread,
};

use serde_json::{Value, json};

use super::Server;

#[derive(Clone, Default)]
pub struct Kubelet(Arc<(Mutex<HashMap<String, Log>>, Condvar)>);

#[derive(Default)]
struct Log {
    previous: Vec<u8>,
    bytes: Vec<u8>,
    run: usize,
    finished: bool,
}

impl Kubelet {
    pub(super) fn start(server: &Server) -> Self {
        let (listener, kubelet) = (TcpListener::bind("127.0.0.1:0").unwrap(), Self::default());
        let status = json!({
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": listener.local_addr().unwrap().port()}},
        });
        server.create(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node"}, "status": status}));
        let (tls, serving) = (server.authority.issue("node").server_config(), kubelet.clone());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (kubelet, connection) = (serving.clone(), rustls::ServerConnection::new(tls.clone()).unwrap());
                thread::spawn(move || kubelet.serve(rustls::StreamOwned::new(connection, socket)));
            }
        });
        kubelet
    }

    /// Adds lines to a container's log, each behind a timestamp. After `finish`, it begins the next run.
    pub fn write(&self, pod: &Value, container: &str, lines: impl AsRef<[u8]>) {
        let stamp = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Nanos, true) + " ";
        self.edit(pod, container, |log| {
            if log.finished {
                *log = Log { previous: std::mem::take(&mut log.bytes), run: log.run + 1, ..Log::default() };
            }
            for line in lines.as_ref().split_inclusive(|&byte| byte == b'\n') {
                log.bytes.extend([stamp.as_bytes(), line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
            }
        });
    }

    /// The container has exited: streams that follow it end.
    pub fn finish(&self, pod: &Value, container: &str) {
        self.edit(pod, container, |log| log.finished = true);
    }

    fn edit(&self, pod: &Value, container: &str, edit: impl FnOnce(&mut Log)) {
        let field = |key: &str| pod["metadata"][key].as_str().unwrap();
        edit(
            self.0
                .0
                .lock()
                .unwrap()
                .entry(format!("/containerLogs/{}/{}/{container}", field("namespace"), field("name")))
                .or_default(),
        );
        self.0.1.notify_all();
    }

    fn serve(&self, mut stream: rustls::StreamOwned<rustls::ServerConnection, TcpStream>) -> io::Result<()> {
        let head: Vec<_> =
            BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let (logs, changed) = &*self.0;
        let Some(run) = logs.lock().unwrap().get(path).map(|log| log.run) else {
            return stream.write_all(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 29\r\nConnection: close\r\n\r\ncontainer is waiting to start");
        };
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n")?;
        let (is_previous, follows, mut sent) = (query.contains("previous=true"), query.contains("follow=true"), 0);
        loop {
            let is_over = |log: &Log| is_previous || !follows || log.finished || log.run != run;
            let held = changed
                .wait_while(logs.lock().unwrap(), |logs| !is_over(&logs[path]) && logs[path].bytes.len() == sent)
                .unwrap();
            let log = &held[path];
            let (more, is_over) = (
                if is_previous || log.run != run { &log.previous } else { &log.bytes }
                    .get(sent..)
                    .unwrap_or_default()
                    .to_vec(),
                is_over(log),
            );
            drop(held);
            stream.write_all(&more)?;
            sent += more.len();
            if is_over {
                stream.conn.send_close_notify();
                return stream.flush();
            }
        }
    }
}
