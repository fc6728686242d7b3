//! Four pieces of work, each cancelled while it runs on a real queue. docs/learn/cancellation.md
//! explains them.
//!
//! ```sh
//! cargo run --example cancellation
//! ```

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use spillgate::ledger::{CallOutcome, Cost, Dispatch, NewCall};
use spillgate::read::Inspect;
use spillgate::worker::{Job, Options, Report, Signal, Worker};
use spillgate::{ErrorClass, NewTask, Queue, Settings};

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;
type Work = fn(&Job<'_>, &TcpStream) -> Fallible<Report>;

const A_MOMENT: Duration = Duration::from_millis(20);

fn cooperative(job: &Job<'_>, mut service: &TcpStream) -> Fallible<Report> {
    loop {
        writeln!(service, "one more page")?;
        // A sleep that wakes early. `cause()` looks without waiting.
        if let Some(cause) = job.signal.wait(Duration::from_secs(3600)) {
            return Ok(Report::failed(ErrorClass::Transient, cause.to_string()));
        }
    }
}

fn blocking(_: &Job<'_>, service: &TcpStream) -> Fallible<Report> {
    Ok(Report::done(ask(service)?)) // nothing in here looks at the signal
}

fn interrupted(job: &Job<'_>, service: &TcpStream) -> Fallible<Report> {
    thread::scope(|scope| {
        let call = scope.spawn(|| ask(service));
        while !call.is_finished() && job.signal.wait(A_MOMENT).is_none() {}
        service.shutdown(Shutdown::Both)?; // a read that still blocks now returns
        Ok(Report::done(call.join().expect("`ask` does not panic")?))
    })
}

fn metered(job: &Job<'_>, service: &TcpStream) -> Fallible<Report> {
    let cost = Cost::from([("cents".into(), 40)]);
    for name in ["draft", "review"] {
        let reserved = job.reserve(NewCall { name, cost: &cost, service: None })?;
        if let Some(ending) = Report::if_refused(reserved) {
            return Ok(ending); // "review" ends here
        }
        if job.dispatch(name)? != Dispatch::Dispatched {
            return Ok(Report::deferred(Duration::ZERO));
        }
        ask(service)?;
        let _ = job.settle(name, &cost, CallOutcome::Succeeded)?;
    }
    Ok(Report::done("reviewed"))
}

/// One request, which blocks until its reply.
fn ask(mut service: &TcpStream) -> Fallible<String> {
    writeln!(service, "request")?;
    Ok(BufReader::new(service).lines().next().ok_or("no reply")??)
}

/// What the service does once the worker has heard of the cancel.
#[derive(PartialEq)]
enum Service {
    Answers,
    /// So work that ends at all was stopped.
    StaysSilent,
}

/// Runs `work`, cancels its task at its first request, and says what the queue then holds.
fn cancel_midway(work: Work, service: Service) -> Fallible<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("jobs.sqlite");
    let mut queue = Queue::create(&path, &Settings::default())?;
    queue.fund("cents", 100)?;
    let _ = queue.admit(&NewTask::new("report", "me", "March"))?;

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let near_end = TcpStream::connect(listener.local_addr()?)?;
    let (mut far_end, _) = listener.accept()?;
    let (started, signals) = mpsc::channel::<Signal>();
    let worker = Worker::new(Queue::open(&path)?, Options { drain: true, ..Options::default() })?;
    let worker = thread::spawn(move || {
        worker.run(|job| {
            let _ = started.send(job.signal.clone());
            work(job, &near_end)
                .unwrap_or_else(|error| Report::failed(ErrorClass::Unknown, error.to_string()))
        })
    });

    BufReader::new(&far_end).read_line(&mut String::new())?;
    let _ = queue.cancel("report")?;
    signals.recv()?.wait(Duration::MAX);
    if service == Service::Answers {
        writeln!(far_end, "sent")?;
    }
    let _ = worker.join().expect("the worker catches panics")?;

    let Inspect::Found(task) = queue.inspect("report")? else { return Err("no task".into()) };
    let task = task.record;
    let (result, error) = (task.result.unwrap_or("-".into()), task.error.unwrap_or("-".into()));
    let cents = task.cost.get("cents").unwrap_or(&0);
    Ok(format!("{:11}{result:8}{cents:<7}{error}", task.state.to_string()))
}

pub fn run() -> Fallible<String> {
    let cases: [(&str, Work, Service); 4] = [
        ("cooperative", cooperative, Service::StaysSilent),
        ("blocking", blocking, Service::Answers),
        ("interrupted", interrupted, Service::StaysSilent),
        ("metered", metered, Service::Answers),
    ];
    let mut table = String::from("WORK         STATE      RESULT  CENTS  ERROR\n");
    for (name, work, service) in cases {
        table += &format!("{name:13}{}\n", cancel_midway(work, service)?);
    }
    Ok(table)
}

fn main() -> Fallible<()> {
    print!("{}", run()?);
    Ok(())
}
