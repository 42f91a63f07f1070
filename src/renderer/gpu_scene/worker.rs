//! The thread that bakes while a renderer streams.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock, Weak, mpsc},
};

use crate::{
    bake::{Baked, Baker, Need},
    parallel,
};

/// Holds the output once there is one, or `None` if baking panicked. If it is dropped before, the work is skipped.
pub(super) type Request = Arc<OnceLock<Option<Baked>>>;

/// Finding a digest comes first, since the device may have an equal asset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Work {
    Digest,
    Bake,
}

struct Task {
    need: Need,
    work: Work,
    baker: Baker,
    request: Weak<OnceLock<Option<Baked>>>,
}

impl Task {
    fn run(&self) {
        let Some(request) = self.request.upgrade() else { return };
        let baked = Baked::default();
        let outcome = catch_unwind(AssertUnwindSafe(|| match self.work {
            Work::Digest => _ = self.need.digest(&self.baker),
            Work::Bake => self.need.bake(&self.baker.keeping(&baked)),
        }));
        request.get_or_init(|| outcome.ok().map(|()| baked));
    }
}

/// Its thread starts with the first request, and ends after the renderer.
#[derive(Default)]
pub(super) struct Worker(Option<mpsc::Sender<Task>>);

impl Worker {
    pub fn ask(&mut self, need: &Need, work: Work, baker: &Baker) -> Request {
        let sender = self.0.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            // If it cannot start, the receiver is dropped and tasks run here.
            let _ = std::thread::Builder::new().name("throng".into()).spawn(move || serve(&receiver));
            sender
        });
        // Half the cores are left to the game.
        let (request, baker) = (Request::default(), baker.clone().with_threads(baker.threads / 2));
        if let Err(mpsc::SendError(task)) =
            sender.send(Task { need: need.clone(), work, baker, request: Arc::downgrade(&request) })
        {
            task.run();
        }
        request
    }
}

fn serve(receiver: &mpsc::Receiver<Task>) {
    while let Ok(first) = receiver.recv() {
        let threads = first.baker.threads;
        let tasks: Vec<_> = [first].into_iter().chain(receiver.try_iter().take(4 * threads - 1)).collect();
        parallel::map(threads, &tasks, Task::run);
    }
}
