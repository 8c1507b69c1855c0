// The controls of the Speak page: what they ask for, and keeping them while the tab is open.

import { $, ask } from "./common.js";
import { mirror } from "./editor.js";

const KEY = "avtts-speak";
const controls = [...$("form").elements].filter(({ name }) => name);
const kept = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
let voices = [];
let photoFile;

const facts = (name) => voices.find((voice) => voice.name === name);
const valueOf = (control) => (control.type === "checkbox" ? control.checked : control.value);

export const hasFace = ({ voice, face }) => Boolean(face || facts(voice)?.size);

/** The server names its fields and commands. Here they are controls. */
export const inOurTerms = (message) =>
  message
    .replace('Use "approximate"', "Tick “Approximate missing sounds”")
    .replace('with "face"', "under Face")
    .replace('"layout": "slides"', "choose “None” under Presenter")
    .replace("(avtts prompts --for VOICE)", "on the Record page");

/** The fields of a request. A control that is empty or off leaves its option as it is. */
export function options() {
  const given = controls.filter((control) => valueOf(control) && !control.disabled);
  const typed = (control) => (["range", "number"].includes(control.type) ? Number : (it) => it);
  return Object.fromEntries(given.map((control) => [control.name, typed(control)(valueOf(control))]));
}

/** Do some work with the server, which may have forgotten the photo and need it again. */
export async function withPhoto(work) {
  try {
    return await work();
  } catch (error) {
    if (error.status !== 404 || $("face").value !== kept.photo?.face) throw error;
    if (!photoFile) throw new Error("The server has forgotten your photo. Choose it again under Face.");
    await ask("POST", "faces", photoFile);
    return work();
  }
}

export async function listVoices() {
  const found = await ask("GET", "voices");
  if (JSON.stringify(found) === JSON.stringify(voices)) return;
  voices = found;
  const named = ({ name, size }) => [size ? name : `${name} (sound only)`, name];
  offer($("voice"), voices.map(named));
  offerFaces();
}

/** Send the photo that has been chosen, and make it the face. */
export async function takePhoto() {
  const [file] = $("photo").files;
  if (!file) return;
  try {
    const { face } = await ask("POST", "faces", file);
    [photoFile, kept.photo, kept.face] = [file, { face, name: file.name }, face];
    offerFaces();
    keep();
  } finally {
    $("photo").value = "";
  }
}

function offerFaces() {
  const lent = voices.filter(({ size }) => size).map(({ name }) => [name, name]);
  const photo = kept.photo ? [[kept.photo.name, kept.photo.face]] : [];
  offer($("face"), [["The voice's own", ""], ...lent, ...photo]);
}

function offer(select, choices) {
  const option = ([label, value]) => new Option(label, value, false, value === kept[select.name]);
  select.replaceChildren(...choices.map(option));
}

function keep() {
  for (const control of controls) {
    if (control.options?.length !== 0) kept[control.name] = valueOf(control);
  }
  $("rate-shown").textContent = `${$("rate").value}×`;
  $("pitch-shown").textContent = `${$("pitch").value > 0 ? "+" : ""}${$("pitch").value}`;
  $("backdrop").disabled = !$("replace").checked;
  [kept.replace, kept.more] = [$("replace").checked, $("more").open];
  sessionStorage.setItem(KEY, JSON.stringify(kept));
}

function restore() {
  for (const control of controls.filter(({ name }) => name in kept)) {
    control[control.type === "checkbox" ? "checked" : "value"] = kept[control.name];
  }
  [$("replace").checked, $("more").open] = [kept.replace, kept.more];
  mirror();
  keep();
}

// A link from the Record page chooses a voice, once: a reload keeps what was chosen since.
const linked = new URLSearchParams(location.search).get("voice");
if (linked) {
  [kept.voice, kept.face] = [linked, ""];
  history.replaceState(null, "", location.pathname);
}
$("form").addEventListener("input", keep);
$("more").addEventListener("toggle", keep);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
restore();
