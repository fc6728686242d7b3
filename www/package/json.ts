/**
 * The size limit of a command is twice the largest `max_payload`, so that a payload that is a
 * little too long still gets the reply `oversize`.
 */
const MAX_CHARACTERS = 32 * 2 ** 20;
/** Each value adds this much to a command's size, so that a huge list also exceeds the limit. */
const CHARACTERS_PER_VALUE = 16;

/**
 * Converts a command to JSON, and throws if JSON cannot represent it exactly.
 *
 * `JSON.stringify` drops `undefined`, turns `NaN` into `null` and empties a `Map`. The queue would
 * take each for a field that was left out and use its default.
 * This also throws as soon as a command proves too large, before its JSON fills the memory.
 */
export function toJson(command: unknown): string {
  let characters = 0;
  return JSON.stringify(command, function (this: Record<string, unknown>, field: string) {
    // Read the original value, because `toJSON` has already changed the replacer's second argument.
    const value = this[field];
    characters += CHARACTERS_PER_VALUE + field.length;
    if (typeof value === "string") characters += value.length;
    if (characters > MAX_CHARACTERS) {
      throw new RangeError(`the command is too large: it passes ${MAX_CHARACTERS} characters`);
    }
    const problem = whyNotJson(value);
    if (problem) throw new TypeError(`${field.slice(0, 60) || "a command"} must not be ${problem}`);
    return value;
  });
}

function whyNotJson(value: unknown): string | undefined {
  switch (typeof value) {
    case "boolean":
      return undefined;
    case "string":
      return /\p{Surrogate}/u.test(value) ? "text with half of a surrogate pair" : undefined;
    case "number":
      return Number.isFinite(value) ? undefined : String(value);
    case "object":
      return value === null || Array.isArray(value) || isPlain(value)
        ? undefined
        : `an instance of ${value.constructor?.name}, only plain data`;
    case "undefined":
      return "undefined";
    default:
      return `a ${typeof value}`;
  }
}

/**
 * Tests for a plain object. It does not compare with `Object.prototype`, because each iframe and
 * test sandbox has its own.
 */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
