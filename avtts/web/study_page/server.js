// Calls to the server, which wait for it while it is away, and the participant's code.

const CODE = "avtts-study-code";
const RETRY_MS = 500;

export const savedCode = () => localStorage.getItem(CODE);
export const saveCode = (code) => localStorage.setItem(CODE, code);
export const forgetCode = () => localStorage.removeItem(CODE);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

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
export async function call(path, code, body) {
  const request = {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", "X-Study-Code": code ?? "" },
    body: body && JSON.stringify(body),
  };
  for (;;) {
    try {
      const response = await fetch(`api/${path}`, request);
      if (response.status < 500) {
        const json = response.headers.get("Content-Type") === "application/json";
        const content = await (json && response.status !== 204 ? response.json() : response.blob());
        tell();
        if (response.ok) return content;
        throw new Refusal(response.status, content.detail);
      }
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    tell("The server is not answering. Keep this page open: it will go on by itself.");
    await sleep(RETRY_MS);
  }
}
