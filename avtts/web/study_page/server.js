// Calls to the server, which wait for it while it is away.

export const STUDY = document.querySelector("meta[name=study]").content;
const RETRY_MS = 500;
const WRONG_TOKEN = 401;

/** Resolve to the next such event, or reject when `signal` aborts. */
export function once(target, name, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal.reason);
    const happen = (event) => {
      signal?.removeEventListener("abort", abort);
      resolve(event);
    };
    signal?.addEventListener("abort", abort, { once: true });
    target.addEventListener(name, happen, { once: true, signal });
  });
}

export const sleep = (ms, signal) => once(AbortSignal.timeout(ms), "abort", signal);

/** Show a problem at the top of the page, or with no text, clear it. */
export function tell(text = "") {
  const problem = document.getElementById("problem");
  if (problem.textContent !== text) problem.textContent = text;
  problem.hidden = !text;
}

export class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail : "The server refused that. Reload the page.");
    this.status = status;
  }
}

/** GET `path`, or POST `body` to it. Resolves to JSON or a Blob, and rejects with a Refusal. */
export async function call(path, { code = "", attempt = "", body, signal }) {
  const request = {
    method: body ? "POST" : "GET",
    headers: {
      "Content-Type": "application/json",
      "X-Study": STUDY,
      "X-Study-Code": code,
      "X-Study-Attempt": attempt,
    },
    body: body && JSON.stringify(body),
    signal,
  };
  for (;;) {
    let obstacle = "The server is not answering.";
    try {
      const response = await fetch(`api/${path}`, request);
      const json = response.headers.get("Content-Type") === "application/json";
      const content = await (json && response.status !== 204 ? response.json() : response.blob());
      if (response.status < 500 && response.status !== WRONG_TOKEN) {
        tell();
        if (response.ok) return content;
        throw new Refusal(response.status, content.detail);
      }
      if (response.status === 500) obstacle = "The server met a fault. Tell the researcher.";
      obstacle = content.detail ?? obstacle;
    } catch (error) {
      if (error instanceof Refusal || signal?.aborted) throw error;
    }
    const later = code && ` To go on another time, your code is ${code}.`;
    tell(`${obstacle} Keep this page open: it will go on by itself.${later}`);
    await sleep(RETRY_MS, signal);
  }
}
