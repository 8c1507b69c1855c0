// The Speak page.

import { $, call, element, tell } from "./common.js";
import { mirror, pointOut } from "./editor.js";
import { play, stop } from "./player.js";
import { hasFace, inOurTerms, listVoices, options, takePhoto, withPhoto } from "./settings.js";

let spoken; // The request whose speech is on show.
let asking; // The work of a request that has not been answered yet.

async function speak() {
  halt();
  const work = (asking = new AbortController());
  const { captions, ...asked } = options();
  tell();
  mirror();
  try {
    await busy("Speaking…", () => withPhoto(() => play(asked, hasFace(asked), work, tell)));
    reveal((spoken = asked));
  } catch (error) {
    if (work.signal.aborted) return;
    if (error.span && $("text").value === asked.text) pointOut(inOurTerms(error.message), error.span);
    else tell(error);
  } finally {
    if (asking === work) asking = undefined;
  }
}

function halt() {
  asking?.abort();
  stop();
}

async function busy(status, work) {
  const shown = element("span", { textContent: status });
  $("status").replaceChildren(shown);
  try {
    return await work();
  } finally {
    shown.remove();
  }
}

function reveal(asked) {
  $("empty").hidden = true;
  $("transcript").hidden = $("downloads").hidden = false;
  document.querySelector("[data-format=mp4]").hidden = !hasFace(asked);
  const isBelow = $("result").offsetTop > $("form").offsetTop;
  $("result").scrollIntoView({ block: isBelow ? "start" : "nearest" });
}

async function download({ path, format }) {
  const whole = path === "speech" ? { stream: false, captions: $("captions").checked } : {};
  const response = await withPhoto(() => call("POST", path, { ...spoken, ...whole, format }));
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: `speech.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Do something for a control, with its status while it lasts and its error if it fails. */
function attempt(status, work) {
  tell();
  return busy(status, work).catch(tell);
}

$("form").addEventListener("submit", (submission) => {
  submission.preventDefault();
  ready.then(speak);
});
addEventListener("keydown", (press) => {
  if (press.key === "Escape") halt();
  if (press.key === "Enter" && (press.ctrlKey || press.metaKey)) {
    press.preventDefault();
    $("form").requestSubmit();
  }
});
for (const button of $("downloads").querySelectorAll("button")) {
  button.onclick = () => attempt("Making the file…", () => download(button.dataset));
}
$("stop").onclick = halt;
$("choose-photo").onclick = () => $("photo").click();
$("photo").onchange = () => (ready = attempt("Finding the face…", takePhoto));
$("form").addEventListener("invalid", ({ target }) => target.closest("details")?.toggleAttribute("open", true), true);
addEventListener("focus", () => listVoices().catch(tell)); // Another tab may have built one.

let ready = listVoices().catch(tell);
