//! The socket to which a handler connects. It is in a private folder, which goes when it does.

use std::ffi::OsString;
use std::io;
use std::os::unix::net::UnixListener;

use super::protocol::SOCKET_VARIABLE;
use crate::cli::work::janitor_pool::{Folder, JanitorHandle};

const FILE: &str = "socket";

pub struct Listener {
    /// It does not block, so poll it before you accept.
    pub socket: UnixListener,
    folder: Folder,
}

impl Listener {
    pub fn open(janitor: &JanitorHandle) -> io::Result<Self> {
        let folder = janitor.create_folder()?;
        let socket = UnixListener::bind(folder.0.join(FILE))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, folder })
    }

    /// The variable that tells the handler where to connect.
    pub fn variable(&self) -> (String, OsString) {
        (SOCKET_VARIABLE.into(), self.folder.0.join(FILE).into())
    }
}
