// One line for each term on the stage and in the lessons.

export const glossary: Record<string, string> = {
  believes: "What a process has been told. It is never corrected: it finds out only by asking.",
  bytes: "The size of a payload in UTF-8. One character takes one to four bytes.",
  capacity: "The room for unfinished work. A task holds it from admission until a final state.",
  claim: "A worker's request for the oldest task that is due. It borrows the task under a lease.",
  client: "A process that hands work to the queue.",
  commit: "The moment at which all of a transaction's changes become real, together.",
  committed:
    "The rows that would survive a crash. Dashed things are written but not yet committed.",
  conflict: "A known id sent with different work. It is refused, and the first work stands.",
  effect:
    "The row that records a task's result. It is stored in the commit that finishes the task.",
  fencing: "Refusing writes from anyone whose generation is not the current one.",
  gate: "The checks that new work must pass, in order, inside one transaction.",
  generation: "A number that rises with each new owner of a task. It is shown in the ring.",
  history: "Finished tasks. They hold no capacity, but their ids are still remembered.",
  inflight: "Lent to a worker. The ring is its lease draining; the number is its generation.",
  intent: "The row that remembers an accepted id and what was asked for under it.",
  invariant:
    "Something that must be true after every commit. Each is checked afresh from the rows.",
  "new id": "An id that has been accepted before goes no further: it is a replay or a conflict.",
  lease: "A loan of a task until a set tick. If it runs out, another worker may take the task.",
  "operation key":
    "A key that every attempt at a task shares, so an outside service can spot a repeat.",
  operator: "A person, or their tool, who looks after the queue.",
  outside: "Everything beyond the database: mail, payments, other services. Nothing rolls it back.",
  quarantine: "Where a task waits for a person to decide. It keeps its slot meanwhile.",
  queued: "Accepted, and waiting for a worker to claim it.",
  "queue room": "Would one more task pass the whole queue's limit on slots or bytes?",
  recovery:
    "What SQLite does on opening a file after a crash: it keeps whole commits, and no more.",
  redrive: "An operator puts a quarantined task back in line, under a new generation.",
  replay: "The same work sent again under its id. It is recognised, and nothing new is stored.",
  resolve: "A worker's report that it has finished. It counts only while the lease is live.",
  simulated:
    "The queue and SQLite are real. A tab has no processes, so a crash reopens the bytes of a simulated disk, and a race is a seeded order of whole transactions.",
  size: "Is the payload within the limit for a single task?",
  slot: "Room for one unfinished task.",
  states: "Every task is in one state. The edge that was just taken lights up.",
  tenant: "Whom a task belongs to. Each has its own limits, so one cannot crowd out the others.",
  "tenant room": "Would one more task pass its tenant's limit on slots or bytes?",
  tick: "The queue's unit of time. Here it moves only when a step moves it.",
  transaction: "Statements that take effect all together or not at all.",
  worker: "A process that claims tasks, does the work and reports back.",
};
