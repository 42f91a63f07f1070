//! A server and two clients share looks over loopback TCP. One client joins late, and tries to dress the other's
//! character. It needs no GPU, and fails unless all three end with the same looks.
//!
//! The three take turns on one thread, so that the story reads in order. A game would poll its sockets each frame.

use std::{
    collections::BTreeMap,
    error::Error,
    io::{Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    time::Duration,
};

use throng::{CharacterId, Crowd, LookMessage, Outfit, Recipe, Roster, Sender, glam::Affine3A, scene::Library};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The server's own character. Each client's has the client's number.
const INNKEEPER: u64 = 100;

/// The host's transport: a length, then the message.
struct Link(TcpStream);

impl Link {
    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        Ok(Self(stream))
    }

    fn send(&mut self, message: &LookMessage) -> Result<()> {
        let bytes = message.to_bytes();
        Ok(self.0.write_all(&[&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat())?)
    }

    fn receive(&mut self) -> Result<Vec<u8>> {
        let mut len = [0; 4];
        self.0.read_exact(&mut len)?;
        let len = u32::from_le_bytes(len) as usize;
        if len > LookMessage::MAX_LEN {
            return Err("the message is too long".into());
        }
        let mut bytes = vec![0; len];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

struct Server {
    listener: TcpListener,
    links: BTreeMap<u64, Link>,
    roster: Roster,
    library: Library,
}

impl Server {
    fn welcome(&mut self, client: u64) -> Result<()> {
        let mut link = Link::new(self.listener.accept()?.0)?;
        self.roster.messages().try_for_each(|message| link.send(message))?;
        self.roster.set_owner(client, Some(client));
        self.links.insert(client, link);
        Ok(())
    }

    fn hear(&mut self, client: u64) -> Result<()> {
        let bytes = self.links.get_mut(&client).ok_or("no such client")?.receive()?;
        // Making the look first keeps a recipe with unknown parts from reaching anyone.
        let checked = self.roster.receive(Sender::Client(client), &bytes).and_then(|message| {
            message.recipe().map(|recipe| self.library.look(recipe)).transpose()?;
            Ok(message)
        });
        match checked {
            Ok(message) => self.announce(&message)?,
            Err(error) => println!("server: refused: {error}"),
        }
        Ok(())
    }

    fn announce(&mut self, message: &LookMessage) -> Result<()> {
        self.roster.apply(message);
        self.links.values_mut().try_for_each(|link| link.send(message))
    }
}

struct Client {
    link: Link,
    roster: Roster,
    library: Library,
    crowd: Crowd,
    characters: BTreeMap<u64, CharacterId>,
}

impl Client {
    fn connect(server: &TcpListener, library: Library) -> Result<Self> {
        let link = Link::new(TcpStream::connect(server.local_addr()?)?)?;
        Ok(Self { link, roster: Roster::new(), library, crowd: Crowd::new(), characters: BTreeMap::new() })
    }

    fn hear(&mut self) -> Result<()> {
        let message = self.roster.receive(Sender::Server, &self.link.receive()?)?;
        self.roster.apply(&message);
        let Some(recipe) = message.recipe() else {
            return Ok(self.characters.remove(&message.character()).map_or(Ok(()), |id| self.crowd.despawn(id))?);
        };
        let (look, warnings) = self.library.look(recipe)?;
        warnings.iter().for_each(|warning| println!("client: warning: {warning}"));
        match self.characters.get(&message.character()) {
            Some(&id) => self.crowd.set_look(id, &look)?,
            None => _ = self.characters.insert(message.character(), self.crowd.spawn(&look, Affine3A::IDENTITY)?),
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let assets = tempfile::tempdir()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut server =
        Server { listener, links: BTreeMap::new(), roster: Roster::new(), library: Library::new(&assets)? };
    server.announce(&LookMessage::dress(INNKEEPER, &"look1|builtin:brute|||Top=Mustard".parse()?)?)?;

    let mut ada = Client::connect(&server.listener, Library::new(&assets)?)?;
    server.welcome(1)?;
    let mut adas_look = Recipe::new();
    adas_look.set_outfit(Some(Outfit::from_name("Ada")))?;
    ada.link.send(&LookMessage::dress(1, &adas_look)?)?;
    server.hear(1)?;

    let mut bo = Client::connect(&server.listener, Library::new(&assets)?)?;
    server.welcome(2)?;
    // No machine here has this body, yet the choice reaches them all.
    let mut bos_look = Recipe::new();
    bos_look.set_body(Some("Bodies/dragon.glb"))?;
    for character in [1, 2] {
        bo.link.send(&LookMessage::dress(character, &bos_look)?)?;
        server.hear(2)?;
    }

    let expected = [(1, &adas_look), (2, &bos_look)];
    for client in [&mut ada, &mut bo] {
        (0..server.roster.messages().len()).try_for_each(|_| client.hear())?;
        let is_right = expected.iter().all(|&(character, recipe)| client.roster.recipe(character) == Some(recipe));
        if !is_right || !client.roster.messages().eq(server.roster.messages()) || client.crowd.len() != 3 {
            return Err("the machines ended with different looks".into());
        }
    }
    println!("all three machines agree:");
    for message in server.roster.messages() {
        let text = message.recipe().map(Recipe::to_string).unwrap_or_default();
        println!("{:>5}  {text}  ({} bytes)", message.character(), message.to_bytes().len());
    }
    Ok(())
}
