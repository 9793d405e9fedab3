// Requests to the service. Paths are relative, so the console also works under a proxy's prefix.

const CREDENTIAL = "tributary.credential";
const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 16_000_000;

export const credential = () => sessionStorage.getItem(CREDENTIAL);

export const setCredential = (value) =>
  value ? sessionStorage.setItem(CREDENTIAL, value) : sessionStorage.removeItem(CREDENTIAL);

/** With a body, which is JSON text, it is a POST. A refusal is thrown, with its `status` and `type`. */
async function send(path, { body, signal, accept = "application/json" }) {
  const headers = { Accept: accept, "Content-Type": "application/json" };
  if (credential()) headers.Authorization = `Bearer ${credential()}`;
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
  if (response.ok) return response;
  const envelope = await response.json().catch(() => ({ error: `HTTP status ${response.status}` }));
  throw Object.assign(new Error(envelope.error), { status: response.status, type: envelope.error_type });
}

/** A whole number that a double cannot hold stays text. */
const exact = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

export const json = async (path, options = {}) => JSON.parse(await (await send(path, options)).text(), exact);

/** Reads a result only as far as a page can hold it. A stream that breaks off is thrown. */
export async function rows(path, options) {
  const response = await send(path, { ...options, accept: "application/x-ndjson" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const data = [];
  let characters = 0;
  let rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    characters += piece.value.length;
    const lines = piece.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) data.push(JSON.parse(line));
    if (data.length > MAX_ROWS || characters > MAX_CHARACTERS) {
      await reader.cancel();
      return { data: data.slice(0, MAX_ROWS), more: true };
    }
  }
  return { data, more: response.headers.get("X-Truncated") === "true" };
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The same call for a POSIX shell. It names a variable, so the key is not copied with it. */
export function curl(path, body) {
  const key = credential() ? ' -H "Authorization: Bearer $TRIBUTARY_KEY"' : "";
  return `curl ${quoted(new URL(path, location).href)}${key} -H 'Content-Type: application/json' -d ${quoted(body)}`;
}
