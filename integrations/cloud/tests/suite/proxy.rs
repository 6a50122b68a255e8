//! Stands between a client and the server, so that a test decides what becomes of each request.

use crate::server::Server;
use crate::support::{BUCKET, backend_at};
use savegame::Store;
use savegame_cloud::CloudBackend;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

pub struct Request {
    /// Without the empty line that ends it.
    head: String,
    body: Vec<u8>,
    server_port: u16,
}

impl Request {
    pub fn is_put_of(&self, key_end: &str) -> bool {
        self.head.starts_with("PUT ") && self.head.contains(&format!("{key_end} HTTP/1.1"))
    }

    pub fn is_under(&self, prefix: &str) -> bool {
        self.head.contains(&format!(" /{BUCKET}/{prefix}"))
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.head.contains(&format!("\n{}:", name.to_lowercase()))
    }

    /// Gives the server's reply.
    pub fn forward(&self) -> Vec<u8> {
        let mut reply = Vec::new();
        // A server that is down gives none, and then neither does the proxy.
        drop((self.send(&self.body)).and_then(|mut it| it.read_to_end(&mut reply)));
        reply
    }

    /// Leaves the server waiting for the rest, for as long as the connection is kept.
    pub fn forward_half(&self) -> TcpStream {
        self.send(&self.body[..self.body.len() / 2]).unwrap()
    }

    fn send(&self, body: &[u8]) -> io::Result<TcpStream> {
        let mut server = TcpStream::connect(("127.0.0.1", self.server_port))?;
        let head = format!("{}connection: close\r\n\r\n", self.head);
        server.write_all(&[head.as_bytes(), body].concat())?;
        Ok(server)
    }

    fn read(client: &TcpStream, server_port: u16) -> io::Result<Self> {
        let mut client = BufReader::new(client);
        let (mut head, mut length) = (String::new(), 0);
        for line in client.by_ref().lines() {
            let line = line?;
            if line.is_empty() {
                break;
            }
            if let Some(value) = line.strip_prefix("content-length: ") {
                length = value.parse().unwrap();
            }
            head += &format!("{line}\r\n");
        }
        let mut body = vec![0; length];
        client.read_exact(&mut body)?;
        Ok(Self {
            head,
            body,
            server_port,
        })
    }
}

/// A reply in S3's style.
pub fn reply(status: u16, code: &str) -> Vec<u8> {
    let body = format!("<Error><Code>{code}</Code></Error>");
    let headers = format!("etag: \"0\"\r\ncontent-length: {}", body.len());
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n\r\n{body}").into()
}

/// A store whose requests `answer` replies to. An empty reply is a dropped connection.
pub fn store_behind(
    server: &Server,
    prefix: &str,
    answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
) -> Store {
    Store::new(backend_behind(server, prefix, answer))
}

pub fn backend_behind(
    server: &Server,
    prefix: &str,
    answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
) -> CloudBackend {
    let listener = TcpListener::bind(("127.0.0.1", 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    let (answer, server_port) = (Arc::new(answer), server.port());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            thread::spawn(move || {
                let request = Request::read(&client, server_port)?;
                client.write_all(&answer(&request))
            });
        }
    });
    backend_at(port, prefix)
}
