// The course of a study. The server knows where each participant is; the page holds only a code.

import * as people from "./people.js";
import { call, once, sleep, tell } from "./server.js";
import { byId, choiceElements, choose, halt, prepare, rate, recall } from "./trial.js";

const ALREADY_ANSWERED = 409;
const READING_MS = 800; // Start is dead for so long, or a double press would skip the instructions.
const WHEN = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const FIRST_RELEASE_CODE = "avtts-study-code";

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  byId("footer").hidden = !["waiting", "introduction", "trial"].includes(id);
  byId(id).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

const holderOf = async (code) => ({ code, name: (await call("next", { code })).name });

/** Ask who is there, if anybody began in this browser. Resolve to them, or to nothing. */
function askWho() {
  const known = people.unfinishedPeople();
  if (!known.length) return undefined;
  show("returning");
  return new Promise((resolve) => {
    const offer = (person) => {
      const button = element("button", `Go on as ${person.name}`);
      const seen = WHEN.format(person.seen);
      const row = Object.assign(element("li"), { className: "row" });
      button.onclick = () => resolve(person);
      row.append(button, element("span", `Last here: ${seen}`));
      return row;
    };
    byId("known").replaceChildren(...known.map(offer));
    byId("new-person").onclick = () => resolve();
  });
}

/** Resolve to a new participant, or to one who is coming back with their code. */
function welcome() {
  show("welcome");
  return new Promise((resolve) => {
    const onSubmit = (form, getCode) => {
      form.reset();
      form.onsubmit = (event) => {
        event.preventDefault();
        form.inert = true;
        getCode()
          .then(holderOf)
          .then(resolve, (error) => tell(error.message))
          .finally(() => (form.inert = false));
      };
    };
    onSubmit(byId("enrol"), async () => {
      const body = Object.fromEntries([...new FormData(byId("enrol"))].filter(([, v]) => v));
      return (await call("participants", { attempt: people.attempt(), body })).code;
    });
    onSubmit(byId("resume"), async () => {
      const letters = byId("given-code").value.toUpperCase().replace(/[^A-Z0-9]/g, "");
      return letters.replace(/.{4}(?=.)/g, "$&-");
    });
  });
}

function occasion(step, last) {
  const noun = step.task.sound_only ? "recording" : "video";
  const samples = `${step.count} ${noun}${step.count > 1 ? "s" : ""}`;
  const next = step.practice
    ? `You start with ${samples} for practice.`
    : `This part has ${samples}.`;
  if (step.number > 1) return `You will go on with ${noun} ${step.number} of ${step.count}.`;
  if (last && last.block !== step.block) return `Time for a break: go on when you like. ${next}`;
  return last?.practice && !step.practice ? `Practice is over. ${next}` : next;
}

async function introduce(step, last, notice, signal) {
  const { task } = step;
  byId("part").textContent = `Part ${step.block} of ${step.blocks}`;
  byId("task-title").textContent = task.title;
  byId("occasion").textContent = occasion(step, last);
  Object.assign(byId("notice"), { textContent: notice, hidden: !notice });
  byId("instructions").replaceChildren(...task.instructions.map((text) => element("p", text)));
  byId("preview").replaceChildren(...choiceElements(task, "div"));
  byId("rating-help").hidden = task.timed;
  byId("timed-help").hidden = !task.timed;
  byId("start").disabled = true;
  show("introduction");
  await sleep(READING_MS, signal);
  byId("start").disabled = false;
  byId("start").focus({ preventScroll: true });
  await once(byId("start"), "click", signal);
  if (lacksFullScreen(task)) await document.documentElement.requestFullscreen();
}

const lacksFullScreen = (task) =>
  task.full_screen && document.fullscreenEnabled && !document.fullscreenElement;

/** The last answer on its way to the server. Stopping does not stop it. */
let saving = Promise.resolve();

async function runTrial({ code }, step, signal) {
  const path = `trials/${step.position}`;
  const save = (body) => {
    byId("unsent").hidden = false;
    saving = call(`${path}/answer`, { code, body }).finally(() => (byId("unsent").hidden = true));
    return saving;
  };
  const noteShowing = () => call(`${path}/showing`, { code, body: {}, signal });
  await prepare(step, step.shown ? null : await call(`${path}/video`, { code, signal }));
  signal.throwIfAborted();
  show("trial");
  if (step.shown) await save(await recall(step.task, signal));
  else if (step.task.timed) await choose(step.task, noteShowing, save, signal);
  else await save(await rate(step.task, signal));
}

/** Take a person through the rest of their trials. Resolve to what they have yet to be told. */
async function run(person, signal) {
  show("waiting");
  for (let last, notice = ""; ; ) {
    const step = await call("next", { code: person.code, signal });
    if (step.finished) return notice;
    people.remember(person);
    const newPart = last?.block !== step.block || last.practice !== step.practice;
    if (newPart || notice || lacksFullScreen(step.task)) await introduce(step, last, notice, signal);
    [last, notice] = [step, ""];
    try {
      await runTrial(person, step, signal);
    } catch (error) {
      if (error.status !== ALREADY_ANSWERED) throw error;
      halt();
      notice = error.message;
    }
  }
}

/** Show a person's code, and resolve to whether they go on now. */
async function pause(person) {
  byId("code").textContent = person.code;
  show("stopped");
  const goesOn = await new Promise((resolve) => {
    byId("go-on").onclick = () => resolve(true);
    byId("leave").onclick = () => resolve(false);
  });
  await saving.catch(() => {});
  return goesOn;
}

/** One person's visit, until they finish or sign out. */
async function attend(person) {
  people.signIn(person);
  for (const place of document.querySelectorAll(".name")) place.textContent = person.name;
  do {
    const stop = new AbortController();
    byId("stop").onclick = () => stop.abort();
    try {
      const stopped = once(stop.signal, "abort").then(() => stop.signal.throwIfAborted());
      const notice = await Promise.race([run(person, stop.signal), stopped]);
      people.forget(person);
      Object.assign(byId("last-notice"), { textContent: notice, hidden: !notice });
      return show("finished");
    } catch (error) {
      if (!stop.signal.aborted) tell(error.message);
    } finally {
      halt();
      if (document.fullscreenElement) document.exitFullscreen();
    }
  } while (await pause(person));
  people.forget(person);
  location.replace("./");
}

/** The first release kept one code, whatever the study. If it is of this one, keep it as now. */
async function adoptEarlierCode() {
  const code = localStorage.getItem(FIRST_RELEASE_CODE);
  const person = code && (await holderOf(code).catch(() => null));
  if (!person) return;
  people.remember(person);
  localStorage.removeItem(FIRST_RELEASE_CODE);
}

await adoptEarlierCode();
await attend(people.reloadedPerson() ?? (await askWho()) ?? (await welcome()));
