// How far the speaker has come.

import { $ } from "../common.js";
import { standing } from "./speaker.js";

export function showStanding() {
  const { name, folder, takes, minutes, coverage, missing_phones: missing } = standing;
  $("speaker").textContent = name;
  $("folder").textContent = folder;
  $("takes").textContent = takes;
  $("minutes").textContent = minutes.toFixed(1);
  $("coverage").textContent = `${Math.floor(100 * coverage)}%`;
  $("outlook").textContent = missing.length
    ? `Sounds of English still missing: ${missing.length}. Read on, so that the voice can say any word.`
    : "You have recorded every sound of English. Build now or later: more sentences make it smoother.";
}
