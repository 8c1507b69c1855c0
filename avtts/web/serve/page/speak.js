// The Speak page.

import { $, ask, call, element, tell } from "./common.js";
import { clear, play, showSubtitles, showWords } from "./player.js";

const text = $("text");
let voices = [];
let spoken; // The request whose speech is on show.
let work = new AbortController();

const hasFace = (name) => Boolean(voices.find((voice) => voice.name === name)?.size);

async function speak() {
  stop();
  const { signal } = (work = new AbortController());
  const asked = {
    text: text.value,
    voice: $("voice").value,
    preset: $("preset").value,
    rate: $("rate").valueAsNumber,
    approximate: $("approximate").checked,
  };
  tell();
  mirror();
  $("status").textContent = "Speaking…";
  try {
    const format = hasFace(asked.voice) ? "mp4" : "wav";
    const speech = await call("POST", "speech", { ...asked, format }, signal);
    clear();
    reveal((spoken = asked));
    await Promise.all([
      play(speech, signal),
      ask("POST", "marks", asked, signal).then(({ words }) => showWords(asked.text, words)),
      call("POST", "subtitles", asked, signal).then((vtt) => vtt.blob().then(showSubtitles)),
    ]);
  } catch (error) {
    if (signal.aborted) return;
    if (error.span && text.value === asked.text) pointOut(error);
    else tell(error);
  }
  $("status").textContent = "";
}

function stop() {
  work.abort();
  $("video").pause();
  $("status").textContent = "";
}

function reveal({ voice }) {
  $("empty").hidden = true;
  $("video").hidden = $("transcript").hidden = $("downloads").hidden = false;
  document.querySelector("[data-format=mp4]").hidden = !hasFace(voice);
  $("result").scrollIntoView({ block: "nearest" });
}

/** Copy the text to the layer beneath it, which takes away any fault that was marked there. */
function mirror() {
  $("mirror").textContent = `${text.value}\n`;
  $("fault").hidden = true;
  $("fault").textContent = "";
  text.removeAttribute("aria-invalid");
}

/** Mark the words at fault, and put the message right under them. */
function pointOut({ message, span: [from, to] }) {
  const characters = [...text.value];
  const part = (...range) => characters.slice(...range).join("");
  const mark = element("mark", { textContent: part(from, to) });
  $("mirror").replaceChildren(part(0, from), mark, `${part(to)}\n`);
  text.setAttribute("aria-invalid", "true");
  text.focus({ preventScroll: true });
  text.setSelectionRange(part(0, to).length, part(0, to).length);
  const fault = Object.assign($("fault"), { textContent: message, hidden: false });
  fault.style.top = `${mark.offsetTop + mark.offsetHeight}px`;
  fault.style.setProperty("--pointer", `${mark.offsetLeft}px`);
  fault.scrollIntoView({ block: "nearest" });
}

async function download({ path, format }) {
  tell();
  $("status").textContent = "Making the file…";
  const whole = path === "speech" ? { stream: false } : {};
  const response = await call("POST", path, { ...spoken, ...whole, format });
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: `speech.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function listVoices() {
  const chosen = $("voice").value || new URLSearchParams(location.search).get("voice");
  const found = await ask("GET", "voices");
  if (JSON.stringify(found) === JSON.stringify(voices)) return;
  voices = found;
  const option = ({ name, size }) =>
    new Option(size ? name : `${name} (sound only)`, name, false, name === chosen);
  $("voice").replaceChildren(...voices.map(option));
}

const showRate = () => ($("rate-shown").textContent = `${$("rate").value}×`);

$("form").addEventListener("submit", (submission) => {
  submission.preventDefault();
  listed.then(speak);
});
addEventListener("keydown", (press) => {
  if (press.key === "Escape") stop();
  if (press.key === "Enter" && (press.ctrlKey || press.metaKey)) {
    press.preventDefault();
    $("form").requestSubmit();
  }
});
for (const button of $("downloads").querySelectorAll("button")) {
  button.onclick = () =>
    download(button.dataset)
      .catch(tell)
      .finally(() => ($("status").textContent = ""));
}
$("stop").onclick = stop;
$("rate").oninput = showRate;
text.oninput = mirror;
addEventListener("focus", () => listVoices().catch(tell)); // Another tab may have built one.

mirror();
showRate();
const listed = listVoices().catch(tell);
