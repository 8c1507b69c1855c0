// Making a take. Space always does the next thing: record, stop, then accept or retake.

import { $, ask, element, load, sleep } from "../common.js";
import * as camera from "./camera.js";
import { attempt, change, clipOf, clipUrl, move, path, show, standing } from "./speaker.js";

const SETTLE_MS = 350; // Silence before the words and after them.
const STILL_MS = 4000;
const LONGEST_MS = 25_000;
const STILL = "Look at the camera and keep still, with your lips shut.";
const BACKGROUND = { text: "", route: "/background" };
const WAITING = ["ready", "usable", "retaken", "doubted", "unusable", "unsent"];
const WORST_FIRST = ["failed", "advice", "good"];

let subject; // What is being recorded: its text, and the route that takes it. None when all is read.
let state;
let clip; // The latest recording of the subject.
let finish;
let building = false;
let wantsBackground = true;

const still = () => subject?.text === "";
const held = () => subject && clipOf(subject.text, "held");
const kept = () => subject && clipOf(subject.text, "kept");
const ofPrompt = ({ text, number }) => ({ text, route: `/takes/${number}` });
const ofClip = ({ text, name }) => ({ text, route: `/clips/${encodeURIComponent(name)}` });
const isNext = () => subject?.text === standing.prompt?.text;
const isFree = (some) => [...WAITING, "opening", "closed", "finished"].includes(some);
const readiness = () => (subject ? camera.status() : "finished");
const savedState = () => (!held() ? "usable" : held().problem ? "doubted" : "retaken");

/** For each state: the line above the words, and the name and the work of the main button. */
const STATES = {
  opening: () => ["Opening the camera. Allow it, if your browser asks.", "Wait"],
  closed: () => ["The camera is off. Try it again, or choose another.", "Try again", () => open()],
  ready: () => [instruction(), "Record", take],
  starting: () => ["Wait…", "Record"],
  recording: () => (still() ? ["Recording. You may blink.", "Wait"] : ["Read now.", "Stop", finish]),
  checking: () => ["Saving and checking…", "Wait"],
  usable: () => ["Saved.", "Accept", next],
  retaken: () => ["Both takes are saved. Choose one.", "Accept the new take", () => settle("kept")],
  doubted: () => ["A word may be wrong. Play it, and choose.", "Retake", take],
  unusable: () => ["That take cannot be used.", "Retake", take],
  unsent: () => ["That take is not saved yet.", "Send it again", () => send()],
  building: () => ["The voice is being built.", "Wait"],
  finished: () => ["You have read every sentence.", "Done"],
};

function instruction() {
  if (kept()?.problem) return "The build left out your take of this. Read it again.";
  if (kept()) return "Record this again. The earlier take stays until you choose.";
  if (still()) return "Put your face in the oval. Four still seconds make the background of your videos.";
  return "Record, read this aloud in your everyday voice, and stop.";
}

function enter(following) {
  state = following;
  const shown = building && isFree(state) ? "building" : state;
  const [cue, label, work] = STATES[shown]();
  const [waiting, choosing] = [WAITING.includes(shown), ["retaken", "doubted"].includes(shown)];
  $("session").dataset.state = shown;
  $("cue").textContent = cue;
  $("go-label").textContent = label;
  $("go").ariaDisabled = !work; // A disabled button would lose the focus.
  $("go").onclick = work ? attempt(work) : null;
  $("play").disabled = $("retake").disabled = !waiting || !(clip || choosing);
  $("skip").disabled = !waiting || shown === "usable" || (choosing && !isNext());
  $("skip-label").textContent = isNext() || !(kept() || held()) ? "Skip" : "Go back";
  $("choice").hidden = !choosing;
  $("play-earlier").hidden = $("keep-earlier").hidden = !kept();
  $("anyway").hidden = shown !== "doubted";
  $("unlike").hidden = true;
  for (const id of ["list", "background", "undo"]) $(id).disabled = !isFree(shown);
  $("build").disabled = !isFree(shown) || !standing.takes;
  $("videoinput").disabled = $("audioinput").disabled = !isFree(shown) && shown !== "opening";
  for (const video of document.querySelectorAll("#playback, #list video")) video.pause();
}

function showChecks(checks) {
  const rank = (check) => WORST_FIRST.indexOf(check.result);
  const item = (check) => element("li", { className: check.result, textContent: check.message });
  $("checks").replaceChildren(...checks.sort((a, b) => rank(a) - rank(b)).map(item));
}

/** Show a subject: to record it, or to `choose` what becomes of its held take. */
function present(some, choose = false) {
  [subject, clip] = [some, null];
  $("prompt").textContent = still() ? STILL : (subject?.text ?? "");
  $("undoable").hidden = true;
  const doubt = choose && held().problem;
  showChecks(doubt ? [{ result: "advice", message: doubt }] : []);
  enter(choose ? savedState() : readiness());
}

function bringIntoView() {
  $("go").focus({ preventScroll: true });
  $("controls").querySelector(".row").scrollIntoView({ block: "nearest" });
  $("teleprompter").scrollIntoView({ block: "nearest" });
}

/** Show what is now to be done, and leave the view where it is. */
export function resume() {
  if (state === "unsent") return;
  const waiting = standing.clips.find((one) => one.place === "held");
  if (waiting) present(ofClip(waiting), true);
  else if (wantsBackground && !standing.background && !standing.takes) present(BACKGROUND);
  else present(standing.prompt && ofPrompt(standing.prompt));
}

function offer(some) {
  present(some);
  bringIntoView();
}

function next() {
  state = null;
  resume();
  bringIntoView();
}

export const redo = (earlier) => offer(ofClip(earlier));

export function begin() {
  const opened = open();
  next();
  return opened;
}

/** No take can be made or moved while a build reads them. Its end may change what is next. */
export function waitForBuild(running) {
  if (building === running) return;
  building = running;
  if (running || state === "unsent" || !isFree(state)) enter(state);
  else resume();
}

async function open(choice) {
  const refresh = () => ["ready", "opening", "closed"].includes(state) && enter(readiness());
  try {
    const opened = camera.open(choice);
    refresh();
    await opened;
  } catch (error) {
    $("devices").open = true;
    throw error;
  } finally {
    refresh();
  }
}

async function take() {
  offer(subject);
  enter("starting");
  try {
    clip = await camera.record(async (lost) => {
      const wait = (...ends) => Promise.race([lost, ...ends]);
      await wait(sleep(SETTLE_MS));
      const stopped = new Promise((resolve) => (finish = resolve));
      enter("recording");
      await wait(stopped, sleep(still() ? STILL_MS : LONGEST_MS));
      enter("checking");
      await wait(sleep(SETTLE_MS));
    });
  } catch (error) {
    $("devices").open = true;
    enter(readiness());
    throw error;
  }
  await send();
}

async function send(query = "") {
  enter("checking");
  try {
    const checked = await ask("PUT", path(subject.route + query), clip);
    showChecks(checked.checks);
    show(checked.standing);
    enter(checked.usable ? savedState() : "unusable");
    const failed = checked.checks.filter((check) => check.result === "failed");
    $("unlike").hidden = still() || failed.map((check) => check.subject).join() !== "person";
    $("checks").scrollIntoView({ block: "nearest" });
  } catch (error) {
    enter([413, 422].includes(error.status) ? "unusable" : "unsent");
    throw error;
  }
}

/** Send a take again that was refused only for its face. */
async function vouch() {
  const question = `Are you ${standing.name}? Someone else's takes would spoil this voice.`;
  if (!confirm(question)) return;
  $("go").focus({ preventScroll: true });
  await send("?same_person=true");
}

/** Keep the held take, or remove it. */
async function settle(place) {
  await move(held(), place);
  next();
}

async function skip() {
  const prompt = isNext() && standing.prompt;
  if (still()) wantsBackground = false;
  if (prompt && held()) await move(held(), "removed");
  if (prompt) await change("PUT", `/skipped/${prompt.number}`);
  next();
  if (!prompt) return;
  $("skipped-text").textContent = `Skipped “${prompt.text}”`;
  $("undo").onclick = attempt(() => unskip(prompt));
  $("undoable").hidden = false;
}

export async function unskip(prompt) {
  await change("DELETE", `/skipped/${prompt.number}`);
  offer(ofPrompt(prompt));
}

/** Play a recording that is in hand, or a clip from the server. */
function play(source) {
  if (source instanceof Blob) load($("playback"), source);
  else $("playback").src = clipUrl(source);
  $("go").focus({ preventScroll: true });
  return $("playback").play();
}

$("retake").onclick = attempt(take);
$("skip").onclick = attempt(skip);
$("vouch").onclick = attempt(vouch);
$("anyway").onclick = attempt(() => settle("kept"));
$("keep-earlier").onclick = attempt(() => settle("removed"));
$("background").onclick = () => offer(BACKGROUND);
$("play").onclick = attempt(() => play(clip ?? held()));
$("play-earlier").onclick = attempt(() => play(kept()));
$("playback").onplay = $("playback").onpause = () => ($("playback").hidden = $("playback").paused);
for (const kind of ["videoinput", "audioinput"]) {
  $(kind).onchange = () => attempt(() => open({ [kind]: $(kind).value }))();
}
addEventListener("beforeunload", (leaving) => {
  if (["recording", "checking", "unsent"].includes(state)) leaving.preventDefault();
});
