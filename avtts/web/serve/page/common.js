// What both pages need: their elements, and calls to the server.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const event = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

/** A new element. Text given to it stays text. */
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Show an error, or with none, clear the last. Work that was cancelled is no error. */
export function tell(error) {
  if (error?.name === "AbortError") return;
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
  if (error) $("problem").scrollIntoView({ block: "nearest" });
}

/** Send JSON, a Blob or a form to the server. A refusal rejects with its message, status and span. */
export async function call(method, path, body, signal) {
  const json = body && !(body instanceof Blob || body instanceof FormData);
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch((error) => {
    signal?.throwIfAborted();
    throw new Error("The server is not answering. Is avtts serve running?", { cause: error });
  });
  if (response.ok) return response;
  const { detail, span } = await response.json().catch(() => ({}));
  const message = detail ?? "The server met a fault. Its log says where.";
  throw Object.assign(new Error(message), { status: response.status, span });
}

export const ask = async (...request) => (await call(...request)).json();

/** Give an element a Blob or a MediaSource to play, and free the one that it had. */
export function load(media, source) {
  URL.revokeObjectURL(media.src);
  media.src = URL.createObjectURL(source);
}
