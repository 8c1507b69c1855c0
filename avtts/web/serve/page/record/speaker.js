// The speaker's standing, as the server last gave it, and the calls that change it.

import { ask, tell } from "../common.js";

export let standing;
const listeners = [];

export const path = (rest = "") => `recordings/${encodeURIComponent(standing.name)}${rest}`;
export const clipPath = ({ name, place }) => `/clips/${encodeURIComponent(name)}/${place}`;
export const clipUrl = (clip) => `api/${path(clipPath(clip))}`;
export const onChange = (...more) => listeners.push(...more);

/** The clip of a sentence in one place, if there is one. The background's text is empty. */
export const clipOf = (text, place) =>
  standing.clips.find((clip) => clip.text === text && clip.place === place);

export function show(latest) {
  standing = latest;
  for (const listener of listeners) listener();
}

export const change = async (method, rest, body) => show(await ask(method, path(rest), body));
export const move = (clip, place) => change("PATCH", clipPath(clip), { place });

/** An event handler that shows what goes wrong. It is deaf until its last run has ended. */
export function attempt(work) {
  let busy = false;
  return async (happening) => {
    if (busy) return;
    busy = true;
    tell();
    try {
      await work(happening);
    } catch (error) {
      tell(error);
    }
    busy = false;
  };
}
