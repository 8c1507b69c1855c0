// Play speech while it arrives, with its subtitles, and light each word as it is said.

import { $, element, event, load } from "./common.js";

const STREAM = 'video/mp4; codecs="avc1.640028, mp4a.40.2"';
const video = $("video");
const transcript = $("transcript");
let words = [];
let lit;

/** Play a response. Resolves when all of it has come. */
export async function play(response, signal) {
  const type = response.headers.get("Content-Type");
  let source, buffer;
  if (type === "video/mp4" && window.MediaSource?.isTypeSupported(STREAM)) {
    load(video, (source = new MediaSource()));
    start();
    await event(source, "sourceopen");
    buffer = source.addSourceBuffer(STREAM);
  }
  const pieces = [];
  const reader = response.body.getReader();
  for (let piece; (piece = (await reader.read()).value); ) {
    pieces.push(piece);
    try {
      buffer?.appendBuffer(piece);
      if (buffer) await event(buffer, "updateend");
    } catch {
      buffer = null; // It is full.
    }
  }
  signal.throwIfAborted();
  // A browser without a stream, or one that has dropped the start of it, plays the whole file.
  if (buffer?.buffered.length && buffer.buffered.start(0) < 1) return source.endOfStream();
  const [time, paused] = source ? [video.currentTime, video.paused] : [0, false];
  load(video, new Blob(pieces, { type }));
  video.currentTime = time;
  if (!paused) start();
}

// If the browser will not start by itself, its own button does.
const start = () => video.play().catch(() => {});

/** Forget the last speech. */
export function clear() {
  video.pause();
  video.replaceChildren();
  transcript.replaceChildren();
  words = [];
}

export function showSubtitles(vtt) {
  const track = element("track", { kind: "subtitles", srclang: "en", label: "English" });
  // At the foot of the picture, they would hide the lips.
  track.onload = () => [...track.track.cues].forEach((cue) => (cue.line = 0));
  load(track, vtt);
  video.replaceChildren(track);
  track.track.mode = "showing";
}

/** Show `text` with its timed words. Several may come from the same characters, as in "$5". */
export function showWords(text, timed) {
  const characters = [...text];
  const tags = /^\s*<(speak|\?xml)/i.test(text) ? /<[^>]*>/g : /$^/;
  const between = (from, to) => characters.slice(from, to).join("").replace(tags, "");
  let reached = 0;
  for (const { span, start, end } of timed) {
    if (span[0] < reached) {
      words.at(-1).end = end;
      words.at(-1).shown.append(between(reached, span[1]));
    } else {
      const onclick = () => (video.currentTime = start);
      const shown = element("span", { textContent: between(...span), onclick });
      transcript.append(between(reached, span[0]), shown);
      words.push({ start, end, shown });
    }
    reached = Math.max(reached, span[1]);
  }
  transcript.append(between(reached));
  light();
}

function light() {
  const time = video.currentTime + 0.001;
  const word = words.find(({ end }) => time < end);
  const shown = word?.start <= time ? word.shown : undefined;
  if (shown === lit) return;
  lit?.removeAttribute("aria-current");
  lit = shown;
  lit?.setAttribute("aria-current", "true");
  if (lit) transcript.scrollTop = lit.offsetTop - transcript.clientHeight / 3;
}

function follow() {
  light();
  if (!video.paused) requestAnimationFrame(follow);
}

video.addEventListener("play", follow);
video.addEventListener("seeked", light);
