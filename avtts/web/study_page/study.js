// The course of a study. The server knows where each participant is; the page holds only a code.

import { call, forgetCode, Refusal, saveCode, savedCode, tell } from "./server.js";
import { byId, choiceElements, choose, prepare, rate } from "./trial.js";

const UNKNOWN_CODE = 404;
const ALREADY_ANSWERED = 409;

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  byId("footer").hidden = id !== "introduction" && id !== "trial";
  byId(id).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Resolve to the code of a new participant, or of one who is coming back. */
function welcome() {
  show("welcome");
  return new Promise((resolve) => {
    const onSubmit = (form, getCode) => {
      form.onsubmit = (event) => {
        event.preventDefault();
        form.inert = true;
        getCode().then(resolve, (error) => tell(error.message)).finally(() => (form.inert = false));
      };
    };
    onSubmit(byId("enrol"), async () => {
      const about = [...new FormData(byId("enrol"))].filter(([, value]) => value);
      return (await call("participants", null, Object.fromEntries(about))).code;
    });
    onSubmit(byId("resume"), async () => {
      const code = byId("given-code").value.toUpperCase().replace(/[^A-Z0-9-]/g, "");
      await call("next", code);
      return code;
    });
  });
}

function occasion(step, last) {
  const videos = `${step.count} video${step.count > 1 ? "s" : ""}`;
  const next = step.practice
    ? `You start with ${videos} for practice.`
    : `This part has ${videos}.`;
  if (step.number > 1) return `You will go on with video ${step.number} of ${step.count}.`;
  if (last && last.block !== step.block) return `Time for a break: go on when you like. ${next}`;
  return last?.practice && !step.practice ? `Practice is over. ${next}` : next;
}

async function introduce(step, last) {
  const { task } = step;
  const paragraph = (text) => Object.assign(document.createElement("p"), { textContent: text });
  byId("part").textContent = `Part ${step.block} of ${step.blocks}`;
  byId("task-title").textContent = task.title;
  byId("occasion").textContent = occasion(step, last);
  byId("instructions").replaceChildren(...task.instructions.map(paragraph));
  byId("preview").replaceChildren(...choiceElements(task, "div"));
  byId("rating-help").hidden = task.timed;
  byId("timed-help").hidden = !task.timed;
  show("introduction");
  byId("start").focus({ preventScroll: true });
  await new Promise((resolve) => (byId("start").onclick = resolve));
  if (lacksFullScreen(task)) await document.documentElement.requestFullscreen();
}

const lacksFullScreen = (task) =>
  task.full_screen && document.fullscreenEnabled && !document.fullscreenElement;

async function runTrial(code, step) {
  const save = (answer) => call(`trials/${step.position}/answer`, code, answer);
  await prepare(step, await call(`trials/${step.position}/video`, code));
  show("trial");
  await (step.task.timed ? choose(step.task, save) : rate(step.task).then(save));
}

async function run(code) {
  saveCode(code);
  for (let last; ; ) {
    const step = await call("next", code);
    if (step.finished) {
      forgetCode();
      byId("name").textContent = step.name;
      if (document.fullscreenElement) document.exitFullscreen();
      return show("finished");
    }
    const newPart = last?.block !== step.block || last.practice !== step.practice;
    if (newPart || lacksFullScreen(step.task)) await introduce(step, last);
    last = step;
    try {
      await runTrial(code, step);
    } catch (error) {
      // It was answered in another window, or saved just before the server went away.
      if (error.status !== ALREADY_ANSWERED) throw error;
    }
  }
}

// Stopping loads the page anew, which ends the trial in hand wherever it stands.
byId("stop").onclick = () => location.assign("?stopped");
byId("leave").onclick = () => {
  forgetCode();
  location.replace("./");
};

try {
  if (location.search === "?stopped" && savedCode()) {
    byId("code").textContent = savedCode();
    show("stopped");
  } else {
    history.replaceState(null, "", "./");
    await run(savedCode() ?? (await welcome()));
  }
} catch (error) {
  if (error instanceof Refusal && error.status === UNKNOWN_CODE) byId("leave").click();
  else tell(error.message);
}
