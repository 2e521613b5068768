//! A real Redis on loopback.

use super::{
    daemon::{Daemon, free_port},
    eventually,
};

pub struct Redis {
    /// `HOST:PORT`.
    pub address: String,
    client: redis::Client,
    _server: Daemon,
    _cleaner: Daemon,
}

impl Redis {
    /// An empty password asks for none.
    pub fn start(password: &str) -> Self {
        let ((folder, cleaner), port) = (Daemon::folder(), free_port().to_string());
        let arguments =
            ["--bind", "127.0.0.1", "--port", &port, "--save", "", "--requirepass", password].map(String::from);
        let server = Daemon::start("redis-server", &arguments, &folder);
        let address = format!("127.0.0.1:{port}");
        let client = redis::Client::open(format!("redis://:{password}@{address}")).unwrap();
        eventually("Redis", || client.get_connection().ok());
        Self { address, client, _server: server, _cleaner: cleaner }
    }

    pub fn connection(&self) -> redis::Connection {
        self.client.get_connection().unwrap()
    }

    pub fn set(&self, key: &str, value: &[u8]) {
        redis::cmd("SET").arg(key).arg(value).exec(&mut self.connection()).unwrap();
    }
}
