/**
 * `JSON.stringify` drops `undefined`, turns `NaN` into `null` and empties a `Map`. The queue would
 * take each for a field that was left out and use its default, so this throws instead.
 */
export function toJson(command: unknown): string {
  return JSON.stringify(command, function (this: Record<string, unknown>, field: string) {
    // Not the replacer's second argument, which `toJSON` has already changed.
    const value = this[field];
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

/** Compares with no particular `Object.prototype`, since each iframe and test sandbox has its own. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
