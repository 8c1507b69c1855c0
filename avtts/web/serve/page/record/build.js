// Building the voice: its progress, and whether the voice holds the latest takes.

import { $, ask, call, element, sleep } from "../common.js";
import * as recorder from "./recorder.js";
import { attempt, change, path, standing } from "./speaker.js";

const POLL_MS = 400;
const RETRY_MS = 2000;
const UNHEARD = {
  state: "failed",
  message: "The server is not answering. If it has stopped, start avtts serve and build again: finished work is kept.",
  left_out: [],
};

let watching = false;
let again = false;

/** Show how the voice stands, and follow a build until it ends. */
export async function watch() {
  again = true;
  if (watching) return;
  watching = true;
  while (again) {
    again = false;
    const build = await ask("GET", path("/build")).catch((error) =>
      error.status ? { ...UNHEARD, message: error.message } : UNHEARD,
    );
    await show(build);
    if (build.state === "running" || build === UNHEARD) {
      again = true;
      await sleep(build === UNHEARD ? RETRY_MS : POLL_MS);
    }
  }
  watching = false;
}

async function show(build) {
  const running = build.state === "running";
  const ended = !running && !$("building").hidden;
  if (ended) await change("GET").catch(() => {}); // What was left out is to be read again.
  $("building").hidden = $("cancel").hidden = !running;
  if (build.done) $("building").value = build.done;
  else $("building").removeAttribute("value");
  $("hear").hidden = !build.speaks;
  $("hear").href = `./?${new URLSearchParams({ voice: standing.name })}`;
  $("hear").classList.toggle("primary", build.state === "built");
  if ($("built").textContent !== build.message) $("built").textContent = build.message;
  $("built").className = build.state === "failed" ? "error" : "";
  const item = ({ name, reason }) => element("li", { textContent: `Left out ${name}: ${reason}` });
  $("left-out").replaceChildren(...build.left_out.map(item));
  recorder.waitForBuild(running);
  if (ended) $(build.state === "built" ? "hear" : "build").focus();
}

$("build").onclick = attempt(async () => {
  recorder.waitForBuild(true);
  try {
    await show(await ask("POST", path("/build")));
    $("built").scrollIntoView({ block: "center" });
  } finally {
    watch();
  }
});
$("cancel").onclick = attempt(() => call("DELETE", path("/build")));
