CREATE TABLE intents (  -- what was asked for, never changed
  seq         INTEGER PRIMARY KEY,  -- the place in admission order
  id          TEXT NOT NULL UNIQUE,
  admitted_at INTEGER NOT NULL,     -- by the system clock
  policy      TEXT,                 -- as given, in JSON
  payload     TEXT NOT NULL
) STRICT;

CREATE TABLE tasks (  -- the state of each intent's task
  seq          INTEGER PRIMARY KEY,
  tenant       TEXT NOT NULL,
  bytes        INTEGER NOT NULL,
  state        TEXT NOT NULL,
  generation   INTEGER NOT NULL DEFAULT 0,  -- the fencing token: it rises with each new owner
  lease        INTEGER NOT NULL DEFAULT 0,  -- the tick at which the lease lapses
  due          INTEGER,                     -- when a claim may take it: 0 is now, NULL is never
  attempts     INTEGER NOT NULL DEFAULT 0,  -- how much of max_attempts is used
  calls        INTEGER NOT NULL DEFAULT 0,  -- how much of max_calls is used
  deadline     INTEGER,                     -- when the task expires
  timeout_at   INTEGER,                     -- when the current attempt times out
  lease_length INTEGER NOT NULL DEFAULT 0,  -- what a heartbeat renews
  idempotent   INTEGER NOT NULL DEFAULT 0,  -- whether the current attempt is safe to repeat
  waited       INTEGER NOT NULL DEFAULT 0,  -- ticks of backoff so far
  reason       TEXT,                        -- why it is in quarantine
  error        TEXT,
  kept_since   INTEGER,                     -- when its replay window began
  starts       INTEGER NOT NULL DEFAULT 0,  -- the number of its latest attempt, which only rises
  started_at   INTEGER,                     -- when that attempt began, by the system clock
  checkpoints  INTEGER NOT NULL DEFAULT 0,
  checkpoint_bytes INTEGER NOT NULL DEFAULT 0,
  -- From this tick on, the task can never run again.
  ends_at      INTEGER AS (CASE state WHEN 'cancel_requested' THEN lease ELSE deadline END),
  CONSTRAINT possible_state CHECK (CASE state
    WHEN 'queued'           THEN due IS NOT NULL AND reason IS NULL
    WHEN 'inflight'         THEN due IS NOT NULL AND reason IS NULL AND lease > 0
    WHEN 'cancel_requested' THEN due IS NOT NULL AND reason IS NULL AND lease > 0
    WHEN 'quarantined'      THEN due IS NULL AND reason IS NOT NULL
    ELSE due IS NULL AND reason IS NULL
      AND (state = 'done' OR state = 'failed' OR state = 'expired' OR state = 'cancelled')
  END)
) STRICT;

CREATE TABLE effects (  -- the local result of a task, at most one
  seq        INTEGER PRIMARY KEY,
  generation INTEGER NOT NULL,
  result     TEXT,
  stored_at  INTEGER  -- by the system clock
) STRICT;

CREATE TABLE usage (  -- the capacity that unfinished tasks hold
  tenant TEXT PRIMARY KEY,  -- '' is the whole queue
  slots  INTEGER NOT NULL,
  bytes  INTEGER NOT NULL,
  CONSTRAINT not_negative CHECK (slots >= 0 AND bytes >= 0)
) STRICT, WITHOUT ROWID;

CREATE TABLE attempts (  -- attempts that stored no effect, timed by the system clock
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  number     INTEGER NOT NULL,
  started_at INTEGER,
  ended_at   INTEGER NOT NULL,
  ending     TEXT NOT NULL,
  error      TEXT,
  PRIMARY KEY (seq, generation)
) STRICT, WITHOUT ROWID;

CREATE TABLE evidence (  -- what an attempt produced that did not become an effect
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  is_answer  INTEGER NOT NULL,  -- whether output is a whole result that came too late
  error      TEXT,
  output     TEXT,
  PRIMARY KEY (seq, generation)
) STRICT;

CREATE TABLE checkpoints (
  seq        INTEGER NOT NULL,
  step       TEXT NOT NULL,
  generation INTEGER NOT NULL,
  value      TEXT NOT NULL,
  PRIMARY KEY (seq, step)
) STRICT;

CREATE TABLE accounts (
  account   TEXT PRIMARY KEY,
  budget    INTEGER NOT NULL,
  reserved  INTEGER NOT NULL DEFAULT 0 CHECK (reserved >= 0),
  spent     INTEGER NOT NULL DEFAULT 0,
  purged    INTEGER NOT NULL DEFAULT 0,  -- the part of spent whose calls are gone
  estimated INTEGER NOT NULL DEFAULT 0,  -- the part of spent that nobody has reported
  billed_unreserved INTEGER NOT NULL DEFAULT 0  -- whether a call has billed it without reserving
) STRICT, WITHOUT ROWID;

CREATE TABLE calls (  -- requests to outside services
  number     INTEGER PRIMARY KEY,
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  call       TEXT NOT NULL,
  state      TEXT NOT NULL,
  service    TEXT,
  launch     INTEGER NOT NULL,            -- whether it stands for a whole attempt
  covered    INTEGER NOT NULL DEFAULT 0,  -- whether a checkpoint came after its success
  UNIQUE (seq, generation, call),
  CONSTRAINT known_state CHECK (state = 'reserved' OR state = 'released' OR state = 'dispatched'
    OR state = 'succeeded' OR state = 'failed' OR state = 'unknown')
) STRICT;

CREATE TABLE charges (  -- one call's share of one account
  number    INTEGER NOT NULL,
  account   TEXT NOT NULL,
  reserved  INTEGER,
  spent     INTEGER,
  estimated INTEGER NOT NULL DEFAULT 0,  -- whether spent is only the estimate
  PRIMARY KEY (number, account)
) STRICT, WITHOUT ROWID;

CREATE TABLE breakers (  -- services whose last call failed
  service  TEXT PRIMARY KEY,
  failures INTEGER NOT NULL,
  retry_at INTEGER,  -- set while the breaker is open
  probe    INTEGER   -- the call that was let through
) STRICT, WITHOUT ROWID;

CREATE TABLE settings (
  document   TEXT NOT NULL,              -- one row of JSON, written by init and configure
  original   TEXT NOT NULL,              -- the same, as init wrote it
  lowered_at INTEGER NOT NULL DEFAULT 0  -- the last seq admitted before a limit was lowered
) STRICT;

CREATE TABLE clock (
  tick              INTEGER NOT NULL,           -- the latest queue time on record
  skew              INTEGER NOT NULL,           -- how far queue time is ahead of the system clock
  settings_revision INTEGER NOT NULL,           -- how often the settings have changed
  last_step         INTEGER NOT NULL DEFAULT 0  -- the part of skew that the latest step back added
) STRICT;

CREATE TABLE purged (  -- the highest numbers ever purged, so that none is reused
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  number     INTEGER NOT NULL,
  tasks      INTEGER NOT NULL  -- how many tasks were purged
) STRICT;

CREATE VIEW task_rows AS  -- what a transition needs to know
  SELECT seq, id, state, generation, lease, tenant, bytes, attempts, calls,
         deadline, timeout_at, lease_length, idempotent, policy, starts, due, ends_at
  FROM tasks JOIN intents USING (seq);

CREATE VIEW task_records AS  -- what an operator wants to know
  SELECT seq, id, tenant, state, reason, tasks.generation, attempts, lease, due, deadline,
         waited, error, effects.seq IS NOT NULL AS effect, result
  FROM tasks JOIN intents USING (seq) LEFT JOIN effects USING (seq);

CREATE VIEW last_attempts AS  -- attempts that are running, or that stored an effect
  SELECT seq, tasks.generation, starts AS number, started_at, stored_at AS ended_at,
         iif(stored_at IS NULL, NULL, 'done') AS ending, NULL AS error
  FROM tasks LEFT JOIN effects USING (seq)
  WHERE state IN ('inflight', 'cancel_requested')
     OR stored_at IS NOT NULL AND NOT EXISTS (
          SELECT 1 FROM attempts WHERE seq = tasks.seq AND generation = tasks.generation);

CREATE VIEW call_rows AS  -- a launch that reserved nothing leaves nothing to settle
  SELECT number, id, generation, call, state, service, seq,
         state = 'dispatched' AND (NOT launch OR EXISTS (
           SELECT 1 FROM charges WHERE charges.number = calls.number)) AS unsettled
  FROM calls JOIN intents USING (seq);

CREATE VIEW next_task AS  -- numbers above those of every purged task, so that no old token fits
  SELECT 1 + max(seq, ifnull((SELECT max(seq) FROM intents), 0)) AS seq, generation FROM purged;

CREATE VIEW next_call AS
  SELECT 1 + max(number, ifnull((SELECT max(number) FROM calls), 0)) AS number FROM purged;

CREATE INDEX tasks_by_due ON tasks (due)
  WHERE due IS NOT NULL;

CREATE INDEX tasks_by_end ON tasks (ends_at)
  WHERE ends_at IS NOT NULL AND due IS NOT NULL;

CREATE INDEX tasks_by_tenant_end ON tasks (tenant, ends_at)
  WHERE ends_at IS NOT NULL AND due IS NOT NULL;

CREATE INDEX tasks_by_reason ON tasks (reason)
  WHERE reason IS NOT NULL;

CREATE INDEX tasks_by_rare_state ON tasks (state)  -- what stats cannot count by subtraction
  WHERE ifnull(due, 0) = 0 AND state != 'queued' AND state != 'done';

CREATE INDEX tasks_to_purge ON tasks (kept_since)
  WHERE kept_since IS NOT NULL;

CREATE INDEX calls_under_way ON calls (number)
  WHERE state = 'dispatched';

CREATE INDEX calls_to_cover ON calls (seq, generation)
  WHERE state = 'succeeded' AND NOT covered;

CREATE INDEX charges_estimated ON charges (number)
  WHERE estimated;

CREATE INDEX accounts_used_up ON accounts (account)
  WHERE billed_unreserved AND spent + reserved >= budget;

INSERT INTO clock VALUES (0, 0, 0, 0);

INSERT INTO purged VALUES (0, 0, 0, 0);

INSERT INTO usage VALUES ('', 0, 0);
