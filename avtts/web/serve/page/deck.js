// The part of the Speak page that takes a deck and gives back its video.

import { $, call, load } from "./common.js";
import { inOurTerms, options, withPhoto } from "./settings.js";

let work = new AbortController();

async function present() {
  work.abort();
  const { signal } = (work = new AbortController());
  const files = [...$("deck").files];
  show("Making the video. This takes about a tenth as long as the talk…");
  try {
    const response = await withPhoto(() => call("POST", "present", form(files), signal));
    load($("deck-video"), await response.blob());
    const named = files.find(({ type }) => !type.startsWith("image/"));
    const download = `${named?.name.replace(/\.\w+$/, "") ?? "slides"}.mp4`;
    Object.assign($("deck-download"), { href: $("deck-video").src, download });
    $("deck-result").hidden = false;
    const warnings = response.headers.get("Avtts-Warning")?.split(",") ?? [];
    show("", warnings.map((warning) => decodeURIComponent(warning).trim()).join("\n"));
  } catch (error) {
    if (!signal.aborted) show("", inOurTerms(error.message));
  }
}

function form(files) {
  const { text, size, captions, ...chosen } = options();
  const asked = {
    ...chosen,
    layout: $("deck-layout").value,
    size: $("deck-size").value,
    captions: $("deck-captions").checked,
  };
  const data = new FormData();
  for (const file of files) data.append("deck", file);
  for (const file of $("deck-script").files) data.append("script", file);
  data.append("options", JSON.stringify(asked));
  return data;
}

function show(status, problem = "") {
  $("deck-status").textContent = status;
  $("deck-cancel").hidden = !status;
  Object.assign($("deck-problem"), { textContent: problem, hidden: !problem });
}

$("deck-form").addEventListener("submit", (submission) => {
  submission.preventDefault();
  present();
});
$("deck-cancel").onclick = () => {
  work.abort();
  show("");
};
