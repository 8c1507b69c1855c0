// One trial: play a sample, and resolve to the answer.

import { once, sleep, tell } from "./server.js";

const FIXATION_MS = 500;
const BUTTON_PIXELS = 92;

export const byId = (id) => document.getElementById(id);
const video = byId("video");
video.oncontextmenu = (event) => event.preventDefault();

/** An element for each of a task's choices, showing its key and its label. */
export function choiceElements(task, tag) {
  return task.choices.map((choice, index) => {
    const element = document.createElement(tag);
    const key = document.createElement(task.timed ? "kbd" : "b");
    const label = document.createElement(task.timed && !task.full_screen ? "b" : "span");
    key.textContent = index + 1;
    key.hidden = index > 8;
    label.textContent = choice.label;
    element.append(key, " ", label);
    return element;
  });
}

/** Lay the trial out with its choices locked, and load its video if it is to be shown. */
export async function prepare(step, blob) {
  const { task } = step;
  const part = step.practice ? "Practice" : `Part ${step.block} of ${step.blocks}`;
  byId("counter").textContent = `${part} · ${step.number} of ${step.count}`;
  Object.assign(byId("progress"), { max: step.count, value: step.number - 1 });
  byId("question").textContent = task.question;
  byId("trial").classList.toggle("full-screen", task.full_screen);
  byId("response").classList.toggle("veiled", task.full_screen);
  video.classList.toggle("veiled", task.timed);
  byId("cross").hidden = !task.timed;
  byId("sound-only").hidden = !task.sound_only;
  byId("hint").textContent = "";
  byId("unseen").hidden = true;
  byId("controls").hidden = task.timed;
  byId("choices").replaceChildren(...choiceElements(task, "button"));
  lock(true);
  byId("next").disabled = byId("replay").disabled = true;
  if (!blob) return;

  URL.revokeObjectURL(video.src);
  video.src = URL.createObjectURL(blob);
  await new Promise((resolve, reject) => {
    video.onloadedmetadata = resolve;
    video.onerror = () => reject(new Error("This browser cannot play the video. Try another."));
  });
}

/** A rating: the sample plays to its end once, and then as often as the rater likes. */
export async function rate(task, signal) {
  let plays = 0;
  let chosen;
  byId("replay").onclick = () => {
    plays++;
    video.currentTime = 0;
    play();
  };
  byId("replay").disabled = false;
  byId("replay").click();
  const verb = task.sound_only ? "Listen" : "Watch";
  byId("hint").textContent = `${verb} to the end. Then you can rate it.`;
  const [onset] = await Promise.all([firstFrame(signal), once(video, "ended", signal)]);
  byId("hint").textContent = "";
  lock(false);
  buttons().forEach((button, index) => {
    button.ariaPressed = "false";
    button.onclick = () => {
      chosen = task.choices[index];
      for (const other of buttons()) other.ariaPressed = String(other === button);
      byId("next").disabled = false;
      byId("next").focus();
    };
  });
  const click = await once(byId("next"), "click", signal);
  video.pause();
  lock(true);
  byId("next").disabled = byId("replay").disabled = true;
  return answer(chosen, click, onset, plays);
}

/** A forced choice: a cross, one showing, and the first answer. `save` is called at once. */
export async function choose(task, noteShowing, save, signal) {
  if (!task.full_screen) byId("hint").textContent = "You can answer once the video starts.";
  await sleep(FIXATION_MS, signal);
  await noteShowing();
  const over = once(video, "ended", signal).then(() => video.classList.add("veiled"));
  over.catch(() => {}); // A stop is met where this is awaited.
  const onset = firstFrame(signal);
  byId("cross").hidden = !task.full_screen;
  video.classList.remove("veiled");
  play();
  const start = await onset;
  if (task.full_screen) await over;
  byId("hint").textContent = "";
  const [choice, click] = await firstChoice(task, signal);
  await save(answer(choice, click, start, 1));
  await over;
}

/** A forced choice whose one showing was before a reload or a stop. It has no response time. */
export async function recall(task, signal) {
  byId("hint").textContent = "This video has been shown, and plays only once. Answer from memory.";
  byId("unseen").hidden = false;
  const unseen = once(byId("unseen"), "click", signal).then(() => [{ value: "" }]);
  const [choice] = await Promise.race([firstChoice(task, signal), unseen]);
  return { value: choice.value, response_time: null, plays: 1 };
}

/** End the trial in hand. */
export function halt() {
  video.pause();
  lock(true);
}

async function firstChoice(task, signal) {
  if (task.full_screen) placeChoices(task);
  byId("response").classList.remove("veiled");
  lock(false);
  const [index, click] = await Promise.race(
    buttons().map(async (button, i) => [i, await once(button, "click", signal)]),
  );
  buttons()[index].ariaPressed = "true";
  lock(true);
  return [task.choices[index], click];
}

const buttons = () => [...byId("choices").children];

/** Play the video. Some browsers want a click first. */
function play() {
  video.play().catch(async (error) => {
    if (error.name !== "NotAllowedError") return; // The trial ended before it began to play.
    tell("Click anywhere to play the video.");
    await once(window, "click");
    tell();
    play();
  });
}

function lock(locked) {
  for (const button of buttons()) button.disabled = locked;
}

function answer(choice, click, onset, plays) {
  const time = keyTime ?? click.timeStamp;
  return { value: choice.value, response_time: Math.max(0, time - onset), plays };
}

/** When playing put the video's time zero on the screen, on the clock of events' time stamps. */
async function firstFrame(signal) {
  await once(video, "playing", signal);
  const shown = new Promise((resolve) =>
    video.requestVideoFrameCallback((_, frame) =>
      resolve(frame.expectedDisplayTime - 1000 * frame.mediaTime),
    ),
  );
  // A hidden page presents no frames, and sound alone has none.
  const ended = once(video, "ended", signal).then((end) => end.timeStamp - 1000 * video.duration);
  return Promise.race([shown, ended]);
}

/** Put each direction's button at its place on the screen, if all fit there. */
function placeChoices(task) {
  const pixels = task.choices.map((choice) => choice.place * innerWidth);
  const edges = [-BUTTON_PIXELS / 2, ...pixels, innerWidth + BUTTON_PIXELS / 2];
  const fit = edges.slice(1).every((edge, i) => edge - edges[i] >= BUTTON_PIXELS);
  byId("choices").classList.toggle("placed", fit);
  buttons().forEach((button, i) => button.style.setProperty("--place", `${pixels[i]}px`));
}

/** The moment of the last key press in hand, which is earlier than that of the click it makes. */
let keyTime;
addEventListener("pointerdown", () => (keyTime = undefined));
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const shortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (byId("trial").hidden || event.repeat || shortcut) return;
  keyTime = event.timeStamp;
  // By the key's place, for some layouts need Shift for their digits.
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code);
  if (digit) buttons()[digit[1] - 1]?.click();
  else if (event.key.toLowerCase() === "r") byId("replay").click();
  else if (event.key === "Enter" && !event.target.matches("button:enabled")) byId("next").click();
});
