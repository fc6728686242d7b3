// The engine stores a `durability` setting for every queue, but nothing in memory is durable.

const DURABILITIES: unknown[] = ["full", "process", "none"];

/**
 * Removes the durability from an `init` request. Any valid durability is accepted, so that the same
 * settings work for a queue in a file.
 */
export function withoutDurability(request: unknown): unknown {
  const fields: Record<string, unknown> = Object(request);
  const namesOne = fields.op === "init" && DURABILITIES.includes(fields.durability);
  return namesOne ? { ...fields, durability: null } : request;
}

/** Sets the durability to "none" in a reply to `init` or `configure`. */
export function reportNoDurability(reply: { settings?: { durability: string } }): void {
  if (reply.settings) reply.settings.durability = "none";
}
