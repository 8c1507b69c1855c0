// The Record page. Space always does the next thing: record, stop, then accept or retake.

import * as camera from "./camera.js";
import { $, ask, call, element, load, sleep, tell } from "./common.js";

const SETTLE_MS = 350; // Silence before the words and after them.
const STILL_MS = 4000;
const LONGEST_MS = 25_000;
const POLL_MS = 400;
const KEYS = { " ": "go", p: "play", r: "retake", s: "skip", b: "build" };
const STILL = "Look at the camera and keep still, with your lips shut.";

let standing; // As the server last gave it.
let prompt; // What is being read; "still" for the background; null when none is left.
let state;
let clip;
let finish = () => {};

const path = (rest = "") => `recordings/${encodeURIComponent(standing.name)}${rest}`;
const still = () => prompt === "still";
const waiting = () => ["ready", "usable", "unusable", "unsent"].includes(state);

/** For each state: the line above the words, and the name and the work of the main button. */
const STATES = {
  ready: () => [
    still()
      ? "Put your face in the oval. Four still seconds make the background of your videos."
      : "Record, read this aloud in your everyday voice, and stop.",
    "Record",
    take,
  ],
  starting: () => ["Wait…", "Record"],
  recording: () => (still() ? ["Recording. You may blink.", "Wait"] : ["Read now.", "Stop", finish]),
  checking: () => ["Saving and checking…", "Wait"],
  usable: () => ["Saved.", "Accept", () => offer(standing.prompt)],
  unusable: () => ["That take cannot be used.", "Retake", take],
  unsent: () => ["That take is not saved yet.", "Send it again", send],
  building: () => ["The voice is being built.", "Wait"],
  finished: () => ["You have read every sentence.", "Done"],
};

function enter(next) {
  $("session").dataset.state = state = next;
  const [cue, label, work] = STATES[state]();
  $("cue").textContent = cue;
  $("go-label").textContent = label;
  $("go").ariaDisabled = !work; // A disabled button would lose the focus.
  $("go").onclick = attempt(() => work?.());
  $("play").disabled = $("retake").disabled = !waiting() || !clip;
  $("skip").disabled = !waiting() || state === "usable";
  const free = waiting() || state === "finished";
  $("build").disabled = !free || !standing.takes;
  $("background").disabled = $("videoinput").disabled = $("audioinput").disabled = !free;
  $("playback").pause();
}

/** An event handler that shows what goes wrong. */
const attempt = (work) => async (happening) => {
  tell();
  try {
    await work(happening);
  } catch (error) {
    tell(error);
  }
};

function offer(next) {
  [prompt, clip] = [next, null];
  $("prompt").textContent = still() ? STILL : (prompt?.text ?? "");
  $("checks").replaceChildren();
  enter(prompt ? "ready" : "finished");
  $("go").focus({ preventScroll: true });
  $("teleprompter").scrollIntoView({ block: "nearest" });
}

async function take() {
  offer(prompt);
  enter("starting");
  try {
    clip = await camera.record(async () => {
      await sleep(SETTLE_MS);
      const stopped = new Promise((resolve) => (finish = resolve));
      enter("recording");
      await Promise.race([stopped, sleep(still() ? STILL_MS : LONGEST_MS)]);
      enter("checking");
      await sleep(SETTLE_MS);
    });
  } catch (error) {
    enter("ready");
    throw error;
  }
  load($("playback"), clip);
  await send();
}

async function send() {
  enter("checking");
  try {
    const checked = await ask("PUT", path(still() ? "/background" : `/takes/${prompt.number}`), clip);
    const item = (check) => element("li", { className: check.result, textContent: check.message });
    $("checks").replaceChildren(...checked.checks.map(item));
    show(checked.standing);
    enter(checked.usable ? "usable" : "unusable");
  } catch (error) {
    enter([413, 422].includes(error.status) ? "unusable" : "unsent");
    throw error;
  }
}

async function skip() {
  if (!still()) show(await ask("PUT", path(`/skipped/${prompt.number}`)));
  offer(standing.prompt);
}

function show(latest) {
  const { name, folder, takes, minutes, coverage, missing_phones: missing } = (standing = latest);
  $("speaker").textContent = name;
  $("folder").textContent = folder;
  $("takes").textContent = takes;
  $("minutes").textContent = minutes.toFixed(1);
  $("coverage").textContent = `${Math.floor(100 * coverage)}%`;
  $("outlook").textContent = missing.length
    ? `Sounds of English still missing: ${missing.length}. Read on, so that the voice can say any word.`
    : "You have recorded every sound of English. Build now or later: more sentences make it smoother.";
}

/** Start a build with POST, or look for one with GET, and show it until it ends. */
async function watch(method) {
  const before = state;
  let build;
  if (method === "POST") enter("building");
  try {
    for (; ; method = "GET") {
      build = await ask(method, path("/build"));
      const running = build.state === "running";
      $("building").hidden = $("cancel").hidden = !running;
      $("hear").hidden = build.state !== "built";
      if (build.done) $("building").value = build.done;
      else $("building").removeAttribute("value");
      if ($("built").textContent !== build.message) $("built").textContent = build.message;
      $("built").className = build.state === "failed" ? "error" : "";
      const item = ({ name, reason }) => element("li", { textContent: `Left out ${name}: ${reason}` });
      $("left-out").replaceChildren(...build.left_out.map(item));
      if (!running) break;
      enter("building");
      await sleep(POLL_MS);
    }
  } finally {
    if (state === "building") {
      enter(before);
      $(build?.state === "built" ? "hear" : "build").focus();
    }
  }
}

async function begin(name) {
  show(await ask("GET", `recordings/${encodeURIComponent(name.trim())}`));
  await camera.open();
  $("hear").href = `./?${new URLSearchParams({ voice: standing.name })}`;
  $("welcome").hidden = true;
  $("session").hidden = false;
  offer(standing.background || standing.takes ? standing.prompt : "still");
  await watch("GET");
}

async function welcome() {
  $("welcome").hidden = false;
  const button = (name) => element("button", { textContent: name, onclick: attempt(() => begin(name)) });
  const buttons = (await ask("GET", "recordings")).map(button);
  $("earlier").append(...buttons);
  $("earlier").hidden = !buttons.length;
  (buttons[0] ?? $("name")).focus();
}

$("begin").onsubmit = attempt((submission) => {
  submission.preventDefault();
  return begin($("name").value);
});
$("retake").onclick = attempt(take);
$("skip").onclick = attempt(skip);
$("background").onclick = () => offer("still");
$("build").onclick = attempt(async () => {
  $("built").scrollIntoView({ block: "center" });
  await watch("POST");
});
$("cancel").onclick = attempt(() => call("DELETE", path("/build")));
$("play").onclick = attempt(() => {
  $("playback").currentTime = 0;
  $("go").focus({ preventScroll: true });
  return $("playback").play();
});
$("playback").onplay = $("playback").onpause = () => ($("playback").hidden = $("playback").paused);
for (const kind of ["videoinput", "audioinput"]) {
  $(kind).onchange = attempt(() => camera.choose(kind, $(kind).value));
}

addEventListener("keydown", (press) => {
  const id = KEYS[press.key.toLowerCase()];
  const own = press.target.matches(id === "go" ? "button:not(#go), select, summary" : "select");
  if (!id || !state || own || press.ctrlKey || press.metaKey || press.altKey) return;
  press.preventDefault();
  if (!press.repeat) $(id).click();
});
// Firefox would press the focused button a second time.
$("go").addEventListener("keyup", (press) => press.key === " " && press.preventDefault());
addEventListener("beforeunload", (leaving) => {
  if (["recording", "checking", "unsent"].includes(state)) leaving.preventDefault();
});

attempt(welcome)();
