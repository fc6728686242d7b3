CREATE TABLE turns (  -- the tenants that have a task in line
  place  INTEGER PRIMARY KEY,  -- the lowest is next, and a new row comes last
  tenant TEXT NOT NULL UNIQUE
) STRICT;

CREATE INDEX tasks_in_line ON tasks (tenant, due)
  WHERE due = 0;

CREATE TRIGGER join_when_admitted AFTER INSERT ON tasks
WHEN new.due = 0 BEGIN
  INSERT OR IGNORE INTO turns (tenant) VALUES (new.tenant);
END;

CREATE TRIGGER join_when_due AFTER UPDATE OF due ON tasks
WHEN new.due = 0 BEGIN
  INSERT OR IGNORE INTO turns (tenant) VALUES (new.tenant);
END;

CREATE TRIGGER leave_with_last_task AFTER UPDATE OF due ON tasks
WHEN old.due = 0 BEGIN
  DELETE FROM turns WHERE tenant = old.tenant
    AND NOT EXISTS (SELECT 1 FROM tasks WHERE tenant = old.tenant AND due = 0);
END;
