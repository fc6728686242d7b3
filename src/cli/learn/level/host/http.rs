//! The loopback port at which one process reaches the stand-in services. Each connection carries
//! one request, and is closed after its reply.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use httparse::Status;
use rustix::event::{PollFd, PollFlags};

use crate::cli::work::serve::connection::nonsense;
use crate::lab::handler::HttpRequest;

const SERVICES: [&str; 4] = ["payments", "mail", "model", "blog"];
const MOST_REQUEST_BYTES: usize = 128 << 10;
const MOST_HEADERS: usize = 100;
const MOST_CONNECTIONS: usize = 200;

pub struct Port {
    listener: TcpListener,
    pub number: u16,
    /// The connections whose requests have not been taken, from the oldest to the newest.
    callers: Vec<Caller>,
}

pub struct Caller {
    stream: TcpStream,
    /// The handler's own port, which names this connection in the protocol.
    pub port: u16,
    received: Vec<u8>,
    /// The request, once the whole of it has arrived.
    request: Option<HttpRequest>,
    has_hung_up: bool,
}

impl Port {
    pub fn open() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self { number: listener.local_addr()?.port(), listener, callers: Vec::new() })
    }

    /// The variables that lead an HTTP client to this port, and past any proxy.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let host = Ipv4Addr::LOCALHOST;
        let url = move |service: &str| {
            let name = format!("{}_URL", service.to_uppercase());
            (name, format!("http://{host}:{}/{service}", self.number))
        };
        let names = ["no_proxy", "NO_PROXY"];
        let mut direct: Vec<_> = names.iter().filter_map(|name| std::env::var(name).ok()).collect();
        direct.push(host.to_string());
        SERVICES.into_iter().map(url).chain(names.map(|name| (name.into(), direct.join(","))))
    }

    /// What to wait for: a new connection, or more of a request.
    pub fn sources(&self) -> impl Iterator<Item = PollFd<'_>> {
        let unfinished = self.callers.iter().filter(|caller| caller.request.is_none());
        let streams = unfinished.map(|caller| PollFd::new(&caller.stream, PollFlags::IN));
        streams.chain([PollFd::new(&self.listener, PollFlags::IN)])
    }

    /// Takes in what has arrived, without waiting.
    pub fn receive(&mut self) -> io::Result<()> {
        loop {
            let (stream, address) = match self.listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                accepted => accepted?,
            };
            stream.set_nonblocking(true)?;
            // A port that is used again means that its earlier connection is over.
            let port = address.port();
            self.callers.retain(|caller| caller.port != port);
            let (received, request) = (Vec::new(), None);
            self.callers.push(Caller { stream, port, received, request, has_hung_up: false });
            if self.callers.len() > MOST_CONNECTIONS {
                return Err(nonsense(format!("it opened over {MOST_CONNECTIONS} connections")));
            }
        }
        for caller in self.callers.iter_mut().filter(|caller| caller.request.is_none()) {
            caller.receive()?;
        }
        self.callers.retain(|caller| caller.request.is_some() || !caller.has_hung_up);
        Ok(())
    }

    /// Lists the connections that hold a whole request.
    pub fn waiting(&self) -> impl Iterator<Item = u16> {
        self.callers.iter().filter(|caller| caller.request.is_some()).map(|caller| caller.port)
    }

    pub fn take(&mut self, port: u16) -> Option<(Caller, HttpRequest)> {
        let at = self.callers.iter().position(|caller| caller.port == port)?;
        let request = self.callers[at].request.take()?;
        Some((self.callers.remove(at), request))
    }
}

impl Caller {
    fn receive(&mut self) -> io::Result<()> {
        let room = MOST_REQUEST_BYTES + 1 - self.received.len();
        let read = (&self.stream).take(room as u64).read_to_end(&mut self.received);
        self.has_hung_up = !read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        if self.received.len() > MOST_REQUEST_BYTES {
            return Err(nonsense(format!("it sent a request of over {MOST_REQUEST_BYTES} bytes")));
        }
        self.request = parse(&self.received)
            .map_err(|cause| nonsense(format!("it sent a bad HTTP request: {cause}")))?;
        Ok(())
    }

    /// Sends the reply. A handler that has already hung up does not get it.
    pub fn reply(mut self, status: u16, retry_after: Option<u64>, body: &str) {
        let reason = match status {
            200 => "OK",
            400 => "Bad Request",
            402 => "Payment Required",
            404 => "Not Found",
            422 => "Unprocessable Content",
            429 => "Too Many Requests",
            503 => "Service Unavailable",
            _ => "",
        };
        let wait = retry_after.map(|seconds| format!("Retry-After: {seconds}\r\n"));
        let reply = format!(
            "HTTP/1.1 {status} {reason}\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\nConnection: close\r\n{}\r\n{body}",
            body.len(),
            wait.unwrap_or_default()
        );
        // A handler in lockstep reads nothing before its probe, so a long reply cannot be waited for.
        let sent = self.stream.write(reply.as_bytes()).unwrap_or_default();
        if sent < reply.len() {
            std::thread::spawn(move || {
                self.stream.set_nonblocking(false)?;
                self.stream.write_all(&reply.as_bytes()[sent..])
            });
        }
    }
}

/// Returns `None` until `bytes` hold a whole request.
fn parse(bytes: &[u8]) -> Result<Option<HttpRequest>, String> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let Status::Complete(start) = head.parse(bytes).map_err(|error| error.to_string())? else {
        return Ok(None);
    };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).into_owned())
    };
    let body = match (header("Transfer-Encoding"), header("Content-Length")) {
        (Some(_), _) => join_chunks(&bytes[start..])?,
        (None, Some(length)) => {
            let length: usize = length.parse().map_err(|_| "invalid Content-Length")?;
            bytes[start..].get(..length).map(Vec::from)
        }
        (None, None) => Some(Vec::new()),
    };
    let Some(body) = body else { return Ok(None) };
    let target = head.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let under = |service| Some((service, path.strip_prefix('/')?.strip_prefix(service)?));
    let (service, path) = SERVICES.into_iter().find_map(under).ok_or_else(|| {
        format!("`{path:.60}` is under no service's URL; keep the path of that URL, and add to it")
    })?;
    Ok(Some(HttpRequest {
        method: head.method.unwrap_or_default().into(),
        service: service.into(),
        path: path.into(),
        query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        key: header("Idempotency-Key"),
        body: String::from_utf8_lossy(&body).into(),
    }))
}

/// Returns `None` until the last chunk of a body has arrived.
fn join_chunks(mut rest: &[u8]) -> Result<Option<Vec<u8>>, String> {
    let mut body = Vec::new();
    while let Status::Complete((start, length)) =
        httparse::parse_chunk_size(rest).map_err(|error| error.to_string())?
    {
        let chunk = rest[start..].split_at_checked(length.try_into().unwrap_or(usize::MAX));
        let Some((chunk, [_, _, after @ ..])) = chunk else { break };
        if chunk.is_empty() {
            return Ok(Some(body));
        }
        body.extend(chunk);
        rest = after;
    }
    Ok(None)
}
