//! A network between a node and PostgreSQL, or a broker, that fails on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread;
use std::time::Duration;

use super::{Database, Server, eventually, serve_at};

/// A TCP relay on loopback.
pub struct Relay {
    database: Option<Arc<Database>>,
    pub port: u16,
    network: Arc<Network>,
}

impl Relay {
    pub fn to(database: &Arc<Database>) -> Self {
        Self::start(database.address(), Some(Arc::clone(database)))
    }

    pub fn to_port(port: u16) -> Self {
        Self::start(("127.0.0.1".to_owned(), port), None)
    }

    fn start(address: (String, u16), database: Option<Arc<Database>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let network = Arc::new(Network::default());
        let weak = Arc::downgrade(&network);
        thread::spawn(move || {
            for node in listener.incoming().flatten() {
                let Some(network) = weak.upgrade() else { return };
                network.join(node, TcpStream::connect(&address).unwrap());
            }
        });
        Self { database, port, network }
    }

    /// Starts a node that reaches its database through this relay.
    pub fn node(&self) -> Server {
        serve_at(&self.url())
    }

    pub fn url(&self) -> String {
        self.database.as_ref().expect("a relay to a database").url_through(self.port)
    }

    /// Makes each round trip of later connections take this much longer.
    #[allow(dead_code, reason = "it is for the benchmark")]
    pub fn delay_answers(&self, delay: Duration) {
        *self.network.delay.lock().unwrap() = delay;
    }

    /// Drops every byte, and tells neither end. New connections fare no better.
    pub fn go_silent(&self) {
        self.network.is_silent.store(true, SeqCst);
        self.network.links.lock().unwrap().iter().for_each(|link| link.silence());
    }

    /// Lets new connections through. The old ones stay silent, as after a failover.
    pub fn come_back(&self) {
        self.network.is_silent.store(false, SeqCst);
    }

    /// Lets the next query with this text in it run, and holds its answer back.
    pub fn hold_answer_to(&self, text: &'static str) -> Hold {
        let ((verdict, is_delivered), is_held) = (mpsc::channel(), Arc::default());
        let trap = Trap { text, is_held: Arc::clone(&is_held), is_delivered };
        *self.network.trap.lock().unwrap() = Some(trap);
        Hold { is_held, verdict }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.network.links.lock().unwrap().iter().for_each(|link| link.cut());
        self.network = Arc::default();
        // Wakes the listener, which finds the network gone.
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}

/// An answer that the node does not get until the test says so.
pub struct Hold {
    is_held: Arc<AtomicBool>,
    verdict: mpsc::Sender<bool>,
}

impl Hold {
    /// Waits until the query has run.
    pub fn wait(self) -> Self {
        eventually("the query is answered", || self.is_held.load(SeqCst));
        self
    }

    pub fn deliver(self) {
        self.verdict.send(true).unwrap();
    }

    /// Cuts the connection in place of the answer.
    pub fn lose(self) {
        self.verdict.send(false).unwrap();
    }
}

/// The relay's end of a [`Hold`].
struct Trap {
    text: &'static str,
    is_held: Arc<AtomicBool>,
    is_delivered: mpsc::Receiver<bool>,
}

#[derive(Default)]
struct Network {
    is_silent: AtomicBool,
    delay: Mutex<Duration>,
    links: Mutex<Vec<Arc<Link>>>,
    trap: Mutex<Option<Trap>>,
}

impl Network {
    fn join(self: &Arc<Self>, node: TcpStream, postgres: TcpStream) {
        node.set_nodelay(true).and(postgres.set_nodelay(true)).ok();
        let mut links = self.links.lock().unwrap();
        let is_silent = self.is_silent.load(SeqCst).into();
        let link = Arc::new(Link { node, postgres, is_silent, trap: Mutex::default() });
        links.push(Arc::clone(&link));
        let (network, back) = (Arc::downgrade(self), Arc::clone(&link));
        thread::spawn(move || link.carry_queries(&network));
        let delay = *self.delay.lock().unwrap();
        thread::spawn(move || back.carry_answers(delay));
    }

    fn trap_for(&self, query: &[u8]) -> Option<Trap> {
        let query = String::from_utf8_lossy(query);
        self.trap.lock().unwrap().take_if(|trap| query.contains(trap.text))
    }
}

/// One connection.
struct Link {
    node: TcpStream,
    postgres: TcpStream,
    is_silent: AtomicBool,
    trap: Mutex<Option<Trap>>,
}

impl Link {
    fn carry_queries(&self, network: &Weak<Network>) {
        self.carry(&self.node, &self.postgres, |query| {
            if let Some(trap) = network.upgrade().and_then(|network| network.trap_for(query)) {
                *self.trap.lock().unwrap() = Some(trap);
            }
            true
        });
    }

    fn carry_answers(&self, delay: Duration) {
        self.carry(&self.postgres, &self.node, |_| {
            thread::sleep(delay);
            let Some(trap) = self.trap.lock().unwrap().take() else { return true };
            trap.is_held.store(true, SeqCst);
            trap.is_delivered.recv().unwrap_or(false)
        });
    }

    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream, passes: impl Fn(&[u8]) -> bool) {
        let is_silent = || self.is_silent.load(SeqCst);
        let mut buffer = [0; 16 << 10];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let bytes = &buffer[..count];
            if !(is_silent() || passes(bytes) && to.write_all(bytes).is_ok()) {
                break;
            }
        }
        if !is_silent() {
            self.cut();
        }
    }

    fn silence(&self) {
        self.is_silent.store(true, SeqCst);
    }

    fn cut(&self) {
        self.node.shutdown(Shutdown::Both).ok();
        self.postgres.shutdown(Shutdown::Both).ok();
    }
}
