-- A process of release 0.1.0 reads clock.revision first in every transaction. Without that
-- column it can do nothing more to this file, even if it has had it open all along.
ALTER TABLE clock RENAME COLUMN revision TO settings_revision;

ALTER TABLE clock ADD COLUMN last_step INTEGER NOT NULL DEFAULT 0;

ALTER TABLE tasks ADD COLUMN starts INTEGER NOT NULL DEFAULT 0;

ALTER TABLE tasks ADD COLUMN started_at INTEGER;

ALTER TABLE tasks ADD COLUMN checkpoints INTEGER NOT NULL DEFAULT 0;

ALTER TABLE tasks ADD COLUMN checkpoint_bytes INTEGER NOT NULL DEFAULT 0;

-- Format 1 did not count starts. No attempt has had a number above the task's generation.
UPDATE tasks SET starts = generation WHERE lease > 0 AND state != 'done';

UPDATE tasks SET checkpoints = saved.count, checkpoint_bytes = saved.bytes
FROM (SELECT seq, count(*) AS count, sum(octet_length(value)) AS bytes
      FROM checkpoints GROUP BY seq) AS saved
WHERE tasks.seq = saved.seq;

ALTER TABLE effects ADD COLUMN stored_at INTEGER;

-- Format 1 did not mark estimates, so every cost in it counts as reported.
ALTER TABLE charges ADD COLUMN estimated INTEGER NOT NULL DEFAULT 0;

ALTER TABLE accounts ADD COLUMN estimated INTEGER NOT NULL DEFAULT 0;

ALTER TABLE accounts ADD COLUMN billed_unreserved INTEGER NOT NULL DEFAULT 0;

UPDATE accounts SET billed_unreserved = 1
WHERE account IN (SELECT account FROM charges WHERE spent > 0 AND ifnull(reserved, 0) = 0);

CREATE TABLE attempts (
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  number     INTEGER NOT NULL,
  started_at INTEGER,
  ended_at   INTEGER NOT NULL,
  ending     TEXT NOT NULL,
  error      TEXT,
  PRIMARY KEY (seq, generation)
) STRICT, WITHOUT ROWID;

CREATE TABLE evidence (
  seq        INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  is_answer  INTEGER NOT NULL,
  error      TEXT,
  output     TEXT,
  PRIMARY KEY (seq, generation)
) STRICT;

ALTER TABLE tasks ADD CONSTRAINT possible_state CHECK (CASE state
    WHEN 'queued'           THEN due IS NOT NULL AND reason IS NULL
    WHEN 'inflight'         THEN due IS NOT NULL AND reason IS NULL AND lease > 0
    WHEN 'cancel_requested' THEN due IS NOT NULL AND reason IS NULL AND lease > 0
    WHEN 'quarantined'      THEN due IS NULL AND reason IS NOT NULL
    ELSE due IS NULL AND reason IS NULL
      AND (state = 'done' OR state = 'failed' OR state = 'expired' OR state = 'cancelled')
  END);

ALTER TABLE calls ADD CONSTRAINT known_state CHECK (state = 'reserved' OR state = 'released' OR state = 'dispatched'
    OR state = 'succeeded' OR state = 'failed' OR state = 'unknown');

ALTER TABLE usage ADD CONSTRAINT not_negative CHECK (slots >= 0 AND bytes >= 0);

DROP INDEX tasks_astray;

CREATE INDEX tasks_by_rare_state ON tasks (state)  -- what stats cannot count by subtraction
  WHERE ifnull(due, 0) = 0 AND state != 'queued' AND state != 'done';

DROP VIEW unused;

CREATE VIEW next_task AS  -- numbers above those of every purged task, so that no old token fits
  SELECT 1 + max(seq, ifnull((SELECT max(seq) FROM intents), 0)) AS seq, generation FROM purged;

CREATE VIEW next_call AS
  SELECT 1 + max(number, ifnull((SELECT max(number) FROM calls), 0)) AS number FROM purged;

DROP VIEW task_rows;

CREATE VIEW task_rows AS
  SELECT seq, id, state, generation, lease, tenant, bytes, attempts, calls,
         deadline, timeout_at, lease_length, idempotent, policy, starts, due, ends_at
  FROM tasks JOIN intents USING (seq);

CREATE VIEW last_attempts AS
  SELECT seq, tasks.generation, starts AS number, started_at, stored_at AS ended_at,
         iif(stored_at IS NULL, NULL, 'done') AS ending, NULL AS error
  FROM tasks LEFT JOIN effects USING (seq)
  WHERE state IN ('inflight', 'cancel_requested')
     OR stored_at IS NOT NULL AND NOT EXISTS (
          SELECT 1 FROM attempts WHERE seq = tasks.seq AND generation = tasks.generation);

CREATE INDEX charges_estimated ON charges (number)
  WHERE estimated;

CREATE INDEX accounts_used_up ON accounts (account)
  WHERE billed_unreserved AND spent + reserved >= budget;

PRAGMA user_version = 2
