// The glossary defines each term that the stage and the lessons use.

export const glossary: Record<string, string> = {
  allowance:
    "The number of calls that a task may make, over all its attempts and all layers of retries.",
  attempt:
    "One run of a task by one worker. It starts with a claim, and ends with a report or when the lease runs out.",
  backoff: "The wait before the next attempt. It doubles after each failure, up to a limit.",
  backpressure:
    "A full queue refuses new work, so that the sender slows down and the wait stays short.",
  believes:
    "What a process was last told. Nobody corrects it, so it learns the truth only when it asks again.",
  budget: "The most that may be spent and reserved from one account.",
  bytes: "The size of a payload in UTF-8. One character takes one to four bytes.",
  call: "One request to an outside service. The queue can record it in three steps: reserve, dispatch and settle.",
  cancel: "A cancel ends a waiting task at once. For a running task, it is only a request to stop.",
  cancel_requested: "A worker still holds the task, and someone has asked it to stop.",
  cancelled: "The task ended because someone cancelled it. Its requests may still have happened.",
  capacity:
    "The queue's room for unfinished tasks. A task uses it from the moment it is accepted until it ends.",
  checkpoint: "The saved result of one step of a task. Later attempts use it and skip that step.",
  "circuit breaker":
    "A circuit breaker stops calls to a service after several failures in a row, so that the service can recover.",
  claim: "A worker asks the queue for a task. It gets the oldest one that is ready, with a lease.",
  client: "A process that adds tasks to the queue.",
  commit: "The moment at which the database saves all the changes of a transaction together.",
  committed:
    "What the database has saved, which would survive a crash. A dashed task is not saved yet.",
  conflict:
    "A client sends a known id with different work. The queue refuses it, and keeps the first task.",
  "dead-letter queue":
    "The place for tasks that a queue has stopped trying. Spillgate calls it quarantine.",
  deadline:
    "The time after which no attempt may run. It is set when the task is accepted, and never moves.",
  defer: "A worker hands a task back for a while. This does not use up an attempt.",
  dispatch:
    "A worker records that it is about to send a call. From then on, the call may have happened.",
  done: "The task is finished, and its result is stored.",
  effect:
    "The database row that holds a task's result. It is saved in the same commit that finishes the task.",
  "error class":
    "What kind of error it is. A transient one may pass, a permanent one will not, and after an unknown one the work may have happened.",
  expired: "The task ended because no attempt could run before its deadline.",
  failed: "The task ended with an error that a retry would not fix.",
  "fencing token":
    "A number that rises with each new owner of a task. The queue refuses a worker that shows an old one.",
  gate: "The checks that a new task must pass before the queue accepts it.",
  generation:
    "Spillgate's name for the fencing token, which rises with each new owner of a task. The ring on a task shows it.",
  handler: "The function that does the work of a task. The worker calls it once for each attempt.",
  heartbeat: "A worker renews its lease. The reply tells it whether the task is being cancelled.",
  history:
    "The finished tasks. They use no capacity, but the queue remembers their ids until a purge.",
  "idempotency key":
    "A text that names one piece of work, so that a service can recognise a repeated request. Spillgate's API calls it the operation key.",
  idempotent: "Doing the work twice has the same result as doing it once, so a retry is safe.",
  inflight:
    "A worker holds the task. The ring shows how much of its lease is left, and the number is its fencing token.",
  intent: "The database row that remembers an accepted id, and what work was asked for under it.",
  invariant: "A rule that must always be true. The playground checks each one after every step.",
  jitter: "A random part of each wait, so that many clients do not all retry at the same moment.",
  lease:
    "A worker's right to a task for a limited time. When it runs out, another worker may take the task.",
  "new id": "The queue first checks whether it knows the id. A known id is a replay or a conflict.",
  operator: "A person who looks after the queue, or that person's tool.",
  outside:
    "Everything beyond the queue's database, such as mail and payments. The queue cannot see it or undo it.",
  payload: "The data of a task, which tells the worker what to do.",
  probe:
    "The one test call that an open circuit breaker allows, to see whether the service is back.",
  purge: "A purge deletes old finished tasks. The queue then no longer recognises their ids.",
  quarantine:
    "The dead-letter queue. A task waits here until a person decides what to do, and it keeps its slot.",
  quarantined:
    "The task is in the dead-letter queue. It waits for a person to decide what to do, and it keeps its slot.",
  "queue room": "The queue checks that one more task fits within its limits on slots and bytes.",
  queued: "The task is accepted, and waits for a worker to claim it.",
  reconcile: "An operator finds out what really happened to a quarantined task, and records that.",
  recovery: "After a crash, SQLite keeps every finished commit and undoes everything else.",
  redrive: "An operator sends a quarantined or failed task back to the queue.",
  replay:
    "A client sends the same task again under the same id. The queue recognises it, and stores nothing new.",
  reserve:
    "A worker sets aside the most that a call can cost, so that nobody else can spend that money.",
  resolve:
    "A worker reports that it has finished a task. Other queues call this an acknowledgement, or ack.",
  "retry-after":
    "An HTTP header in which a service says how long the caller must wait before it tries again.",
  settle: "A worker replaces a call's reservation with what the call really cost.",
  simulated:
    "The queue and SQLite are real. A browser tab has no processes, so crashes and races are played on a simulated disk.",
  size: "The queue checks that the payload is within the limit for one task.",
  slot: "Room for one unfinished task. When no slot is free, the queue refuses new tasks.",
  stale: "The queue's answer to a worker that no longer holds the task. Nothing is changed.",
  "tenant room":
    "The queue checks that one more task fits within its tenant's limits on slots and bytes.",
  tenant:
    "A customer of the queue, such as one shop. Each tenant has its own limits, so that one cannot fill the whole queue.",
  tick: "The queue's unit of time. In a lesson, the clock moves only when a step moves it.",
  timeout: "The longest time that one attempt may run. Heartbeats do not extend it.",
  token:
    "A task's id and its fencing token. A worker gets it from its claim, and shows it with every report.",
  transaction: "A group of database changes that are saved all together or not at all.",
  "unknown outcome":
    "A request was sent and no reply came, so the work may or may not have happened.",
  "visibility timeout":
    "Amazon SQS's name for a lease: the time for which other workers cannot see a claimed task.",
  worker: "A process that claims tasks, does their work and reports how it went.",
};
