// One speech in a media element. Its video is fetched a little ahead of wherever it is played.

import { call, event, load, sleep } from "./common.js";

const TYPE = 'video/mp4; codecs="avc1.640028, mp4a.40.2"';
const AHEAD_SECONDS = 60;
const STALL_MS = 1000;
const SLACK = 0.15; // Seconds by which the ends of a buffer may differ from those of a passage.

export const canStream = () => Boolean(window.MediaSource?.isTypeSupported(TYPE));

/** The browser holds one unbroken stretch, which starts at a passage. */
export class Stream {
  #media;
  #asked;
  #passageAt;
  #source = new MediaSource();
  #opened;
  #buffer;
  #work; // Of the response that is being played, if any.
  #start = 0;
  #complete = false;
  #known = 0;

  /** `passageAt` resolves to the transcript's passage at a time. */
  constructor(media, asked, passageAt) {
    [this.#media, this.#asked, this.#passageAt] = [media, asked, passageAt];
    load(media, this.#source);
    this.#opened = event(this.#source, "sourceopen").then(() => {
      this.#buffer = this.#source.addSourceBuffer(TYPE);
    });
  }

  /** Play the first response, which `work` can abort. */
  begin(response, work) {
    return this.#run(work, async () => response);
  }

  stop() {
    this.#work?.abort();
    this.#work = undefined;
  }

  /** Let the element be played up to a time, whether or not that has come. */
  reach(time = this.#known) {
    this.#known = Math.max(this.#known, time);
    // The source is open a moment before it says so, and until then it has no buffer.
    const isFree = this.#source.readyState === "open" && this.#buffer?.updating === false;
    // A stream's duration starts as infinite, and the element then goes only as far as it holds.
    const { duration } = this.#source;
    if (isFree && this.#known && !(Number.isFinite(duration) && duration >= this.#known)) {
      this.#source.duration = Math.max(this.#known, this.#held()[1] + SLACK);
    }
  }

  /** Make sure that what is to be played at a time is here, or on its way. */
  async fetchFor(time) {
    await this.#opened;
    const passage = await this.#passageAt(time);
    const [from, to] = this.#held();
    const isNear = from - SLACK <= time && passage.start <= to + SLACK;
    if (isNear && (this.#work || this.#complete)) return;
    this.stop();
    const work = new AbortController();
    return this.#run(work, async () => {
      const { start, bookmark } = isNear ? await this.#passageAt(to) : passage;
      work.signal.throwIfAborted();
      await this.#restart(start, isNear);
      return call("POST", "speech", { ...this.#asked, bookmark }, work.signal);
    });
  }

  /** Firefox may free frames that its decoder has not reached. It then waits until it is moved. */
  async unstick() {
    const media = this.#media;
    const time = media.currentTime;
    await sleep(STALL_MS);
    const isStuck = media.currentTime === time && !media.paused && !media.seeking;
    if (isStuck && this.#source.activeSourceBuffers.length && this.#ahead() > 1) {
      media.currentTime = Math.max(time, this.#held()[0]);
    }
  }

  #held() {
    const held = this.#buffer.buffered;
    return held.length ? [held.start(0), held.end(held.length - 1)] : [this.#start, this.#start];
  }

  async #restart(start, keep) {
    const buffer = this.#buffer;
    [this.#start, this.#complete] = [start, false];
    while (buffer.updating) await event(buffer, "updateend");
    if (this.#source.readyState === "open") buffer.abort(); // It may hold half a fragment.
    buffer.timestampOffset = start;
    this.reach();
    if (!keep) await this.#update(() => buffer.remove(0, Infinity));
  }

  async #run(work, respond) {
    const { signal } = (this.#work = work);
    try {
      await this.#opened;
      const reader = (await respond()).body.getReader();
      for (let piece; (piece = (await reader.read()).value); ) {
        await this.#append(piece, signal);
        while (this.#ahead() > AHEAD_SECONDS) await this.#played(signal);
      }
      signal.throwIfAborted();
      this.#complete = true;
      this.#source.endOfStream();
    } catch (error) {
      // The server hangs up on a long pause. What is held plays on, and the rest is fetched again.
      const isBroken = error instanceof TypeError && this.#ahead() > AHEAD_SECONDS / 2;
      if (!signal.aborted && !isBroken) throw error;
    } finally {
      work.abort();
      if (this.#work === work) this.#work = undefined;
    }
  }

  #ahead() {
    return this.#held()[1] - this.#media.currentTime;
  }

  async #played(signal) {
    signal.throwIfAborted();
    await event(this.#media, "timeupdate");
    signal.throwIfAborted();
  }

  async #append(piece, signal) {
    signal.throwIfAborted();
    try {
      await this.#update(() => this.#buffer.appendBuffer(piece));
      this.reach();
    } catch (error) {
      // A full browser makes room from what has been played.
      if (error.name !== "QuotaExceededError" || this.#ahead() < 1) throw error;
      await this.#played(signal);
      await this.#append(piece, signal);
    }
  }

  async #update(change) {
    change();
    await event(this.#buffer, "updateend");
  }
}
