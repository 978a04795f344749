//! Threads that run slow jobs away from the frame. Jobs start in the order given, but one that is waited for goes
//! first.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crate::lock::lock;

type Job = Box<dyn FnOnce() + Send>;

/// A queue of jobs and the threads that serve it. With no threads, jobs run only inside `run_next` and `wait`.
pub struct Worker {
    queue: Arc<Queue>,
    threads: Vec<JoinHandle<()>>,
    jobs_given: u64,
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The jobs that have not started, each with the number of its task.
    jobs: VecDeque<(u64, Job)>,
    jobs_done: u64,
    has_panicked: bool,
    is_paused: bool,
    is_closed: bool,
}

/// The handle of a job, which holds its result once it has run.
pub struct Task<T> {
    number: u64,
    receiver: Receiver<T>,
    result: Option<T>,
}

impl<T> Task<T> {
    /// Returns the result if the job is done, and never blocks.
    pub fn poll(&mut self) -> Option<&mut T> {
        self.result = self.result.take().or_else(|| self.receiver.try_recv().ok());
        self.result.as_mut()
    }
}

impl Worker {
    pub fn new(name: &str, threads: usize) -> Self {
        let queue = Arc::<Queue>::default();
        let spawn = |_| {
            let queue = Arc::clone(&queue);
            // A shader compiler recurses deeply, and expects as much stack as a main thread has.
            std::thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(move || queue.serve()).ok()
        };
        Self { threads: (0..threads).filter_map(spawn).collect(), queue, jobs_given: 0 }
    }

    pub fn has_threads(&self) -> bool {
        !self.threads.is_empty()
    }

    pub fn jobs_given(&self) -> u64 {
        self.jobs_given
    }

    /// Returns the number of jobs that have ended. The task of each has its result by then.
    pub fn jobs_done(&self) -> u64 {
        self.queue.lock().jobs_done
    }

    pub fn has_panicked(&self) -> bool {
        self.queue.lock().has_panicked
    }

    pub fn spawn<T: Send + 'static>(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = sync_channel(1);
        self.jobs_given += 1;
        // The task may be dropped before its job is done, and then nobody wants the result.
        self.queue.lock().jobs.push_back((self.jobs_given, Box::new(move || _ = sender.send(job()))));
        self.queue.changed.notify_one();
        Task { number: self.jobs_given, receiver, result: None }
    }

    /// Moves a task to the front of the queue, and waits for it. Returns `None` only if the job panicked.
    pub fn wait<'a, T>(&self, task: &'a mut Task<T>) -> Option<&'a mut T> {
        if task.poll().is_none() {
            let mut state = self.queue.lock();
            if let Some(position) = state.jobs.iter().position(|(number, _)| *number == task.number) {
                state.jobs.make_contiguous()[..=position].rotate_right(1);
            }
            drop(state);
            if !self.has_threads() {
                self.run_next();
            }
            task.result = task.receiver.recv().ok();
        }
        task.result.as_mut()
    }

    /// Runs the next job on the calling thread, and returns whether there was one.
    pub fn run_next(&self) -> bool {
        let Some((_, job)) = self.queue.lock().jobs.pop_front() else { return false };
        self.queue.run(job);
        true
    }

    /// Starts no job on a worker thread until the returned function is called.
    #[cfg(test)]
    pub fn pause(&self) -> impl FnOnce() + Send + use<> {
        let queue = Arc::clone(&self.queue);
        queue.lock().is_paused = true;
        move || {
            queue.lock().is_paused = false;
            queue.changed.notify_all();
        }
    }
}

/// Dropping a worker waits for the jobs that have started, and discards the rest. A driver may crash if the program
/// ends while it compiles.
impl Drop for Worker {
    fn drop(&mut self) {
        self.queue.lock().is_closed = true;
        self.queue.changed.notify_all();
        for thread in self.threads.drain(..) {
            // A job that panicked has printed its message already.
            _ = thread.join();
        }
    }
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn serve(&self) {
        while let Some(job) = self.next_job() {
            self.run(job);
        }
    }

    fn run(&self, job: Job) {
        // The thread goes on after a panic, or later tasks would never be done.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
        let mut state = self.lock();
        state.jobs_done += 1;
        state.has_panicked |= outcome.is_err();
    }

    fn next_job(&self) -> Option<Job> {
        let is_idle = |state: &mut State| !state.is_closed && (state.is_paused || state.jobs.is_empty());
        let mut state = self.changed.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        if state.is_closed { None } else { state.jobs.pop_front().map(|(_, job)| job) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_task_that_is_waited_for_goes_first_and_the_rest_keep_their_order() {
        let mut worker = Worker::new("test", 0);
        let (sender, receiver) = channel();
        let mut tasks = [1, 2, 3].map(|number| {
            let sender = sender.clone();
            worker.spawn(move || sender.send(number).map(|()| 10 * number).unwrap())
        });
        assert_eq!(worker.wait(&mut tasks[2]), Some(&mut 30));
        assert_eq!(tasks[0].poll(), None);
        while worker.run_next() {}
        assert_eq!(tasks[0].poll(), Some(&mut 10));
        assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [3, 1, 2]);
    }

    #[test]
    fn a_job_that_panics_holds_up_no_other() {
        let mut worker = Worker::new("test", 1);
        let mut failed = worker.spawn(|| -> u8 { panic!("as the test intends") });
        let mut next = worker.spawn(|| 7);
        assert_eq!([worker.wait(&mut failed), worker.wait(&mut next)], [None, Some(&mut 7)]);
        assert!(worker.has_panicked());
    }
}
