//! The loopback port, which really refuses or ignores connections while a fault says so.

use std::{
    future::poll_fn,
    io,
    net::{Ipv4Addr, SocketAddr},
    os::fd::OwnedFd,
    sync::{Arc, Weak},
    task::{Context, Poll},
    time::Duration,
};

use futures::task::AtomicWaker;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use crate::fault::{
    Layer,
    stage::{Door, Mirror, Stage},
};

enum State {
    Open(TcpListener),
    Closed,
    /// A listener that never accepts, with its queue filled, so that the kernel drops further attempts.
    Jammed {
        _listener: TcpListener,
        _filler: Vec<TcpSocket>,
    },
}

/// Where sockets come from: the machine's network by default, or a confined command's.
#[derive(Default)]
pub struct Network(Option<Box<dyn Fn() -> io::Result<OwnedFd> + Send + Sync>>);

impl Network {
    pub fn new(tcp_sockets: impl Fn() -> io::Result<OwnedFd> + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(tcp_sockets)))
    }

    fn socket(&self) -> io::Result<TcpSocket> {
        let Some(make) = &self.0 else { return TcpSocket::new_v4() };
        let socket = std::net::TcpStream::from(make()?);
        socket.set_nonblocking(true)?;
        Ok(TcpSocket::from_std_stream(socket))
    }

    fn listen(&self, address: SocketAddr, backlog: u32) -> io::Result<TcpListener> {
        let socket = self.socket()?;
        socket.set_reuseaddr(true)?;
        socket.set_reuseport(true)?;
        socket.set_nodelay(true)?;
        socket.bind(address)?;
        socket.listen(backlog)
    }

    /// Begins to connect. On loopback, that puts it in the listener's queue if there is room.
    fn knock(&self, address: SocketAddr) -> io::Result<TcpSocket> {
        let socket = self.socket()?;
        match rustix::net::connect(&socket, &address) {
            Ok(()) | Err(rustix::io::Errno::INPROGRESS) => Ok(socket),
            Err(error) => Err(error.into()),
        }
    }
}

/// Listens until it is dropped.
pub struct Port {
    pub address: SocketAddr,
    network: Network,
    /// Bound but not listening, so that no one else gets the port while it is closed.
    _reservation: TcpSocket,
    state: Mutex<State>,
    acceptor: AtomicWaker,
}

impl Port {
    pub fn open(layer: &Arc<Layer>, network: Network) -> io::Result<Arc<Self>> {
        let reservation = reserve(network.socket()?)?;
        let address = reservation.local_addr()?;
        let state = Mutex::new(State::Open(network.listen(address, 1024)?));
        let port = Arc::new(Self { address, network, _reservation: reservation, state, acceptor: AtomicWaker::new() });
        layer.stage.add_mirror(&port);
        tokio::spawn(accept_all(Arc::downgrade(&port), layer.clone()));
        Ok(port)
    }

    fn poll_accept(&self, cx: &mut Context<'_>) -> Poll<io::Result<TcpStream>> {
        self.acceptor.register(cx.waker());
        match &*self.state.lock() {
            State::Open(listener) => listener.poll_accept(cx).map_ok(|(socket, _)| socket),
            State::Closed | State::Jammed { .. } => Poll::Pending,
        }
    }

    fn become_(&self, door: Option<Door>) -> io::Result<()> {
        let mut state = self.state.lock();
        if let (State::Open(_), None) | (State::Jammed { .. }, Some(Door::Unanswered)) = (&*state, door) {
            return Ok(());
        }
        *state = State::Closed;
        match door {
            None => *state = State::Open(self.network.listen(self.address, 1024)?),
            Some(Door::Unanswered) => {
                let listener = self.network.listen(self.address, 1)?;
                let filler = (0..4).map(|_| self.network.knock(self.address)).collect::<Result<_, _>>()?;
                *state = State::Jammed { _listener: listener, _filler: filler };
            }
            Some(_) => {}
        }
        self.acceptor.wake();
        Ok(())
    }
}

impl Mirror for Port {
    fn reflect(&self, stage: &Stage) {
        let shut =
            stage.find(|condition| condition.door().filter(|door| matches!(door, Door::Refused | Door::Unanswered)));
        // Attempts on a shut port cannot be counted, so it stays open for a fault that counts them.
        let shut = shut.filter(|(_, live)| live.schedule.times.is_none());
        if let Err(error) = self.become_(shut.map(|(door, _)| door)) {
            stage
                .trace
                .record(crate::trace::Event::Gap { detail: format!("cannot listen on {}: {error}", self.address) });
        }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.acceptor.wake();
    }
}

/// Binds `socket` to a free port, which only a listener that asks to share it can then have.
pub fn reserve(socket: TcpSocket) -> io::Result<TcpSocket> {
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    socket.set_reuseaddr(true)?;
    socket.set_reuseport(true)?;
    Ok(socket)
}

async fn accept_all(port: Weak<Port>, layer: Arc<Layer>) {
    while let Some(accepted) =
        poll_fn(|cx| port.upgrade().map_or(Poll::Ready(None), |port| port.poll_accept(cx).map(Some))).await
    {
        match accepted {
            Ok(socket) => {
                layer.catch_up().await;
                layer.accept(socket, layer.stage.knock());
            }
            // Out of file descriptors, most likely; some will be closed.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}
