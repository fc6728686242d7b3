// The engine stores a `durability` setting for every queue, but nothing in memory is durable.

const DURABILITIES: unknown[] = ["full", "process", "none"];

/** An `init` may name any durability, so that settings can be shared with a queue in a file. */
export function withoutDurability(request: unknown): unknown {
  const fields: Record<string, unknown> = Object(request);
  const namesOne = fields.op === "init" && DURABILITIES.includes(fields.durability);
  return namesOne ? { ...fields, durability: null } : request;
}

/** Corrects the settings in a reply to `init` or `configure`. */
export function reportNoDurability(reply: { settings?: { durability: string } }): void {
  if (reply.settings) reply.settings.durability = "none";
}
