// The box of text. A copy lies beneath it, to mark a fault in it and to give it its height.

import { $, element } from "./common.js";

const text = $("text");

/** Copy the text to the layer beneath it, which takes away any fault that was marked there. */
export function mirror() {
  $("mirror").textContent = `${text.value}\n`;
  $("fault").hidden = true;
  $("fault").textContent = "";
  text.removeAttribute("aria-invalid");
}

/** Mark the characters at fault, and put the message under the box. */
export function pointOut(message, [from, to]) {
  const characters = [...text.value];
  const part = (...range) => characters.slice(...range).join("");
  const mark = element("mark", { textContent: part(from, to) });
  $("mirror").replaceChildren(part(0, from), mark, `${part(to)}\n`);
  text.setAttribute("aria-invalid", "true");
  text.setSelectionRange(part(0, to).length, part(0, to).length);
  text.focus({ preventScroll: true });
  Object.assign($("fault"), { textContent: message, hidden: false });
  $("fault").scrollIntoView({ block: "nearest" });
  mark.scrollIntoView({ block: "nearest" });
}

text.addEventListener("input", mirror);
