// Play a speech while it is made, with its subtitles under it and its transcript.

import { $, call, event, load } from "./common.js";
import { Stream, canStream } from "./stream.js";
import { addWord, clearWords, light } from "./transcript.js";

const tracks = new Map([$("video"), $("audio")].map((media) => [media, subtitlesOf(media)]));
let current;

/** Speak a request, in place of the last. If it is refused, the last stays as it was. */
export async function play(asked, hasFace, work, fail) {
  const streams = hasFace && canStream();
  const fields = { ...asked, format: hasFace ? "mp4" : "wav", stream: streams };
  const response = await call("POST", "speech", fields, work.signal);
  const whole = streams ? undefined : await response.blob();
  current?.close();
  current = new Playing($(hasFace ? "video" : "audio"), asked, fail);
  if (streams) current.stream(response, work);
  else current.playFile(whole);
}

/** Pause, and have the server make no more until it is played again. */
export const stop = () => current?.stop();

class Playing extends EventTarget {
  #media;
  #asked;
  #fail;
  #stream;
  #passages = [];
  #lines = 0; // Of the transcript, so far.
  #reading; // The work of fetching it, which stays once it is whole.
  #isRead = false;
  #life = new AbortController();

  constructor(media, asked, fail) {
    super();
    [this.#media, this.#asked] = [media, asked];
    this.#fail = (error) => {
      if (error.name === "AbortError" || this.#life.signal.aborted) return;
      this.stop();
      fail(error);
    };
    for (const [each, track] of tracks) {
      each.hidden = each !== media;
      [...track.cues].forEach((cue) => track.removeCue(cue));
    }
    $("subtitle").textContent = "";
    $("subtitle").hidden = media !== $("video");
    clearWords((time) => this.#goTo(time));
    const on = (name, listener) => media.addEventListener(name, listener, { signal: this.#life.signal });
    on("play", () => this.#follow());
    on("seeking", () => light(media.currentTime, true));
    for (const name of ["play", "seeking", "waiting"]) on(name, () => this.#fetch());
    on("waiting", () => this.#stream?.unstick());
    this.#read();
  }

  stream(response, work) {
    this.#stream = new Stream(this.#media, this.#asked, (time) => this.#passageAt(time));
    this.#stream.begin(response, work).catch((error) => this.#streamFailed(error));
    this.#start();
  }

  playFile(blob, time = 0) {
    load(this.#media, blob);
    this.#media.currentTime = time;
    this.#start();
  }

  stop() {
    this.#media.pause();
    this.#stream?.stop();
    if (this.#isRead) return;
    this.#reading?.abort();
    this.#reading = undefined;
  }

  close() {
    this.#life.abort();
    this.stop();
  }

  /** A browser that cannot hold even a second of a stream gets the whole file. */
  async #streamFailed(error) {
    if (!this.#stream) return;
    if (error.name !== "QuotaExceededError") return this.#fail(error);
    this.#stream.stop();
    this.#stream = undefined;
    await call("POST", "speech", { ...this.#asked, stream: false }, this.#life.signal)
      .then(async (file) => this.playFile(await file.blob(), this.#media.currentTime))
      .catch(this.#fail);
  }

  // If the browser will not start by itself, its own button does.
  #start() {
    this.#media.play().catch(() => {});
  }

  #follow() {
    light(this.#media.currentTime);
    if (!this.#media.paused && current === this) requestAnimationFrame(() => this.#follow());
  }

  async #goTo(time) {
    // The element goes no further than its duration, which cannot be set while a piece goes in.
    const reaches = ({ seekable }) => seekable.length && seekable.end(0) > time;
    while (this.#stream && !reaches(this.#media) && current === this) {
      this.#stream.reach();
      await new Promise(requestAnimationFrame);
    }
    if (current !== this) return;
    this.#media.currentTime = time;
    this.#start();
  }

  #fetch() {
    if (!this.#reading) this.#read();
    this.#stream?.fetchFor(this.#media.currentTime).catch((error) => this.#streamFailed(error));
  }

  async #passageAt(time) {
    while (!this.#isRead && !(this.#passages.at(-1)?.end > time)) await event(this, "read");
    return this.#passages.findLast(({ start }) => start <= time) ?? this.#passages[0];
  }

  #read() {
    const { signal } = (this.#reading = new AbortController());
    this.#readLines(signal).catch(this.#fail);
  }

  async #readLines(signal) {
    const response = await call("POST", "transcript", this.#asked, signal);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let [count, rest] = [0, ""];
    for (let text; (text = (await reader.read()).value) !== undefined; ) {
      signal.throwIfAborted();
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const line of lines) if (++count > this.#lines) this.#note(JSON.parse(line));
      this.#stream?.reach(this.#passages.at(-1)?.end);
      this.dispatchEvent(new Event("read"));
    }
    this.#isRead = true;
    this.dispatchEvent(new Event("read"));
  }

  #note(record) {
    this.#lines += 1;
    if (record.type === "passage") this.#passages.push(record);
    if (record.type === "word") addWord(record);
    if (record.type === "cue") {
      const text = record.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      tracks.get(this.#media).addCue(new VTTCue(record.start, record.end, text));
    }
  }
}

/** A track whose cues show under the picture, or in it when it fills the screen. */
function subtitlesOf(media) {
  const track = media.addTextTrack("subtitles", "English", "en");
  track.oncuechange = () => {
    $("subtitle").textContent = track.activeCues[0]?.getCueAsHTML().textContent ?? "";
  };
  media.addEventListener("fullscreenchange", () => {
    track.mode = document.fullscreenElement ? "showing" : "hidden";
  });
  return track;
}
