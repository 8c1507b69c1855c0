// The Record page: it joins its parts, which are in record/, and gives them their keys.

import { $ } from "./common.js";
import * as build from "./record/build.js";
import { listClips } from "./record/list.js";
import * as recorder from "./record/recorder.js";
import { attempt, onChange, show } from "./record/speaker.js";
import { showStanding } from "./record/standing.js";
import { welcome } from "./record/welcome.js";

const KEYS = {
  " ": "go",
  p: "play",
  r: "retake",
  s: "skip",
  u: "undo",
  e: "play-earlier",
  k: "keep-earlier",
  a: "anyway",
  b: "build",
};

function onKey(press) {
  const id = KEYS[press.key.toLowerCase()];
  const own = id === "go" ? "button:not(#go), select, summary, video[controls]" : "select";
  if (!id || press.target.matches(own) || press.ctrlKey || press.metaKey || press.altKey) return;
  press.preventDefault();
  if (!press.repeat && !$(id).closest("[hidden]")) $(id).click();
}

attempt(async () => {
  const standing = await welcome();
  onChange(showStanding, listClips, build.watch);
  show(standing);
  $("session").hidden = false;
  addEventListener("keydown", onKey);
  await recorder.begin();
})();

// Firefox would press the focused button a second time.
$("go").addEventListener("keyup", (press) => press.key === " " && press.preventDefault());
