// The list of takes and skipped sentences, with what can be done to each.

import { $, element } from "../common.js";
import * as recorder from "./recorder.js";
import { attempt, change, clipOf, clipUrl, move, standing } from "./speaker.js";

const player = element("video", { className: "screen", controls: true, playsInline: true });
const ORDER = { kept: 0, held: 1, removed: 2 };

export function listClips() {
  const latestFirst = (a, b) => b.name.localeCompare(a.name) || ORDER[a.place] - ORDER[b.place];
  const clips = [...standing.clips].sort(latestFirst);
  $("clips").replaceChildren(...clips.map(clipRow), ...standing.skipped.map(skippedRow));
  $("erase").hidden = !clips.some((clip) => clip.place === "removed");
}

function clipRow(clip) {
  const moveTo = (place) => async () => {
    await move(clip, place);
    recorder.resume();
    // The focus follows the clip, to Undo or to Play: a stray Space then deletes nothing.
    const moved = $("clips").querySelector(`.${place}[data-name="${CSS.escape(clip.name)}"]`);
    moved.querySelector(place === "removed" ? "button:last-child" : "button").focus();
  };
  const Play = () => play(clip, item);
  const kept = clipOf(clip.text, "kept");
  const [note, actions] = {
    kept: [
      clip.problem && `The build left it out: ${clip.problem}.`,
      { Play, Redo: () => recorder.redo(clip), Delete: moveTo("removed") },
    ],
    held: ["Waiting for your choice.", { Play, Accept: moveTo("kept"), Delete: moveTo("removed") }],
    removed: kept
      ? ["Deleted, for another take.", { Play, "Use this one": moveTo("kept") }]
      : ["Deleted.", { Play, Undo: moveTo("kept") }],
  }[clip.place];
  const item = row(clip.place, clip.text || "The background", note, actions, clip.text && clip.name);
  item.dataset.name = clip.name;
  return item;
}

const skippedRow = (prompt) =>
  row("skipped", prompt.text, "Skipped.", { Undo: () => recorder.unskip(prompt) });

function row(className, text, note, actions, name) {
  const words = element("p", { textContent: text });
  if (name) words.append(" ", element("small", { textContent: name }));
  if (note) words.append(element("em", { textContent: note }));
  const buttons = element("div", { className: "row" });
  for (const [label, work] of Object.entries(actions)) {
    const ariaLabel = `${label}: ${text}`;
    buttons.append(element("button", { textContent: label, ariaLabel, onclick: attempt(work) }));
  }
  const item = element("li", { className });
  item.append(words, buttons);
  return item;
}

async function play(clip, item) {
  item.append(player);
  player.src = clipUrl(clip);
  await player.play();
  player.scrollIntoView({ block: "nearest" });
}

$("erase").onclick = attempt(async () => {
  if (confirm("Erase the deleted takes? That cannot be undone.")) await change("DELETE", "/removed");
});
