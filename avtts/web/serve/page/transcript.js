// The words of a speech: lit as they are said, and each a way to its own place.

import { $, element } from "./common.js";

const box = $("transcript");
let words = [];
let lit;
let cursor; // The one word that Tab reaches.
let goTo;

/** Begin a new transcript. `go` is given the time of a word that is chosen. */
export function clearWords(go) {
  [words, lit, cursor, goTo] = [[], undefined, undefined, go];
  box.replaceChildren(element("p"));
}

export function addWord({ text, start, end, ends_block }) {
  if (end > start) {
    const shown = element("span", { textContent: text, role: "button", tabIndex: -1 });
    shown.dataset.number = words.push({ start, end, shown }) - 1;
    box.lastChild.append(shown, " ");
    if (!cursor) moveCursor(shown);
  } else box.lastChild.append(text, " ");
  if (ends_block) box.append(element("p"));
}

/** Light the word at a time. The box follows only while the last one is in view, unless it `must`. */
export function light(time, must) {
  const word = words.findLast(({ start }) => start <= time + 0.001)?.shown;
  if (word === lit && !must) return;
  const follows = must || !lit || isInView(lit);
  lit?.removeAttribute("aria-current");
  if (!(lit = word)) return;
  lit.setAttribute("aria-current", "true");
  if (follows && !isInView(lit)) box.scrollTop = lit.offsetTop - box.clientHeight / 4;
  if (!box.contains(document.activeElement)) moveCursor(lit);
}

function isInView({ offsetTop, offsetHeight }) {
  return box.scrollTop <= offsetTop && offsetTop + offsetHeight <= box.scrollTop + box.clientHeight;
}

function moveCursor(shown) {
  if (cursor) cursor.tabIndex = -1;
  (cursor = shown).tabIndex = 0;
}

/** The nearest word that lies below another, or above it. */
function inNextLine(number, step) {
  const { offsetTop, offsetLeft } = words[number].shown;
  while (words[number + step] && words[number].shown.offsetTop === offsetTop) number += step;
  const isShort = ({ shown }) =>
    shown.offsetTop === words[number].shown.offsetTop && step * (offsetLeft - shown.offsetLeft) >= 0;
  while (words[number + step] && isShort(words[number + step])) number += step;
  return number;
}

const MOVES = {
  ArrowRight: (number) => number + 1,
  ArrowLeft: (number) => number - 1,
  ArrowDown: (number) => inNextLine(number, 1),
  ArrowUp: (number) => inNextLine(number, -1),
  Home: () => 0,
  End: () => words.length - 1,
};

box.addEventListener("focusin", ({ target }) => target.dataset.number && moveCursor(target));
box.addEventListener("click", ({ target }) => {
  if (target.dataset.number) goTo(words[target.dataset.number].start);
});
box.addEventListener("keydown", (press) => {
  const { key, target } = press;
  if (!target.dataset.number || press.ctrlKey || press.metaKey || press.altKey) return;
  if (key in MOVES) words[MOVES[key](Number(target.dataset.number))]?.shown.focus();
  else if (key === "Enter" || key === " ") target.click();
  else return;
  press.preventDefault();
});
