// The first screen: who is going to record.

import { $, ask, element, tell } from "../common.js";
import { attempt } from "./speaker.js";

const lookUp = (name) => ask("POST", "recordings", { name });

/** Resolves to the standing of the speaker who was named or chosen. */
export async function welcome() {
  $("welcome").hidden = false;
  $("name").focus();
  const standing = await new Promise((choose) => {
    const submit = attempt(async () => {
      const found = await lookUp($("name").value);
      if (found.clips.length || found.skipped.length) askWho(found, choose);
      else choose(found);
    });
    $("begin").onsubmit = (submission) => {
      submission.preventDefault();
      $("taken").hidden = true;
      submit();
    };
    listSpeakers(choose).catch(tell);
  });
  $("welcome").hidden = true;
  return standing;
}

/** The name is in use. The focus stays in its box, so that no stray key can answer. */
function askWho(standing, choose) {
  for (const name of document.querySelectorAll(".taken-name")) name.textContent = standing.name;
  $("taken").hidden = false;
  $("same-person").onclick = () => choose(standing);
  $("someone-else").onclick = () => {
    $("taken").hidden = true;
    $("name").focus();
    $("name").select();
  };
}

async function listSpeakers(choose) {
  const button = (name) =>
    element("button", { textContent: name, onclick: attempt(() => lookUp(name).then(choose)) });
  const buttons = (await ask("GET", "recordings")).map(button);
  $("earlier").append(...buttons);
  $("earlier").hidden = !buttons.length;
}
