CREATE TABLE settings (
  document TEXT NOT NULL  -- one row of JSON, written by init
) STRICT;

CREATE TABLE clock (
  tick INTEGER NOT NULL,  -- the latest queue time on record
  skew INTEGER NOT NULL   -- how far the system clock has stepped back, in all
) STRICT;

CREATE TABLE usage (
  tenant TEXT PRIMARY KEY,  -- '' is the whole queue
  slots  INTEGER NOT NULL,
  bytes  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE intents (  -- what was asked for, never changed
  seq         INTEGER PRIMARY KEY,  -- the place in admission order
  id          TEXT NOT NULL UNIQUE,
  admitted_at INTEGER NOT NULL,
  policy      TEXT,                 -- as given, in JSON
  payload     TEXT NOT NULL
) STRICT;

CREATE TABLE tasks (  -- how far each intent has got
  seq        INTEGER PRIMARY KEY,
  tenant     TEXT NOT NULL,
  bytes      INTEGER NOT NULL,
  state      TEXT NOT NULL,
  generation INTEGER NOT NULL DEFAULT 0,  -- rises with each new owner
  lease      INTEGER NOT NULL DEFAULT 0,  -- the first tick at which the owner is out
  due        INTEGER,                     -- when a claim may take it: 0 is now, NULL is never
  attempts   INTEGER NOT NULL DEFAULT 0,
  timeout_at INTEGER,                     -- when the current attempt runs out
  deadline   INTEGER,                     -- when the whole task runs out
  idempotent INTEGER NOT NULL DEFAULT 0,  -- whether the current attempt is safe to repeat
  waited     INTEGER NOT NULL DEFAULT 0,  -- ticks of backoff so far
  reason     TEXT,
  error      TEXT
) STRICT;

CREATE TABLE effects (  -- the local result of a task, at most one
  seq        INTEGER PRIMARY KEY,
  generation INTEGER NOT NULL,
  result     TEXT
) STRICT;

CREATE VIEW task_rows AS  -- a task with its id and policy
  SELECT seq, id, state, generation, lease, tenant, bytes, attempts,
         timeout_at, deadline, policy, due
  FROM tasks JOIN intents USING (seq);

CREATE INDEX tasks_by_due ON tasks (due)
  WHERE due IS NOT NULL;

CREATE INDEX tasks_by_deadline ON tasks (deadline)
  WHERE deadline IS NOT NULL AND due IS NOT NULL;

CREATE INDEX tasks_by_tenant_deadline ON tasks (tenant, deadline)
  WHERE deadline IS NOT NULL AND due IS NOT NULL;

INSERT INTO clock VALUES (0, 0);

INSERT INTO usage VALUES ('', 0, 0);
