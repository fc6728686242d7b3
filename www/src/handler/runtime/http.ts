// The handler's `fetch`. It reaches the judge's stand-in services, and nothing else.

import { lineOf, type Process } from "./process.ts";

export const SERVICES = ["payments", "mail", "model", "blog"];
const MOST_BODY_CHARACTERS = 64 << 10;

const STATUS_TEXTS: Record<number, string> = {
  200: "OK",
  400: "Bad Request",
  402: "Payment Required",
  404: "Not Found",
  422: "Unprocessable Content",
  429: "Too Many Requests",
  503: "Service Unavailable",
};

/** The real classes read their bodies in later tasks, which the judge could not wait for. */
export class VirtualRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Headers;
  readonly body: BodyInit | null;
  readonly signal: AbortSignal | null;

  constructor(input: VirtualRequest | URL | string, init: RequestInit = {}) {
    const given = input instanceof VirtualRequest ? input : undefined;
    this.url = given?.url ?? String(input);
    this.method = (init.method ?? given?.method ?? "GET").toUpperCase();
    this.headers = new Headers(init.headers ?? given?.headers);
    this.body = init.body ?? given?.body ?? null;
    this.signal = init.signal ?? given?.signal ?? null;
  }

  clone(): VirtualRequest {
    return new VirtualRequest(this);
  }
}

/** Like a real response, it has no fields that JSON would keep, and its body can be read once. */
function responseOf(url: string, status: number, retryAfter: number | null, body: string): object {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (retryAfter !== null) headers.set("Retry-After", String(retryAfter));
  let used = false;
  const read = () => {
    if (used) throw new TypeError("the body of this response has already been read");
    used = true;
    return body;
  };
  return Object.create({
    url,
    status,
    statusText: STATUS_TEXTS[status] ?? "",
    ok: status < 300,
    headers,
    body: { cancel: async () => void read() },
    text: async () => read(),
    json: async (): Promise<unknown> => JSON.parse(read()),
    clone: () => responseOf(url, status, retryAfter, used ? read() : body),
  });
}

export async function virtualFetch(
  process: Process,
  input: VirtualRequest | URL | string,
  init?: RequestInit,
) {
  // The error is made now, so that its stack trace has the handler's line.
  const failure = new TypeError();
  const fail = (message: string) => Object.assign(failure, { message });
  const { url, method, headers, body, signal } = new VirtualRequest(input, init);
  const address = URL.canParse(url) ? new URL(url) : undefined;
  const service = SERVICES.find((name) => address?.origin === `http://${name}.test`);
  if (!address || !service)
    throw fail(`fetch cannot reach ${url.slice(0, 60)}: use a URL from process.env`);
  if (method === "GET" && body !== null) throw fail("a GET request cannot have a body");
  const text = body instanceof Uint8Array ? new TextDecoder().decode(body) : String(body ?? "");
  if (text.length > MOST_BODY_CHARACTERS)
    throw fail(`a body can have at most ${MOST_BODY_CHARACTERS} characters`);
  const query = Object.fromEntries(address.searchParams);
  const request = {
    method,
    service,
    path: address.pathname,
    query,
    key: headers.get("Idempotency-Key"),
    body: text,
  };
  const answer = await process.await({ request }, signal, lineOf(failure));
  if (answer.kind === "response")
    return responseOf(url, answer.status, answer.retry_after, answer.body);
  throw fail(answer.kind === "failed" ? answer.message : "fetch failed");
}
