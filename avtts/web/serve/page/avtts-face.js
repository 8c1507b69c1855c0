// <avtts-face>: a live face for any page. It works as a module and as a classic script.

(() => {
  const script = document.currentScript ?? document.querySelector('script[src*="avtts-face.js"]');
  const HOME = new URL(".", script?.src ?? location.href);
  const Source = window.MediaSource ?? window.ManagedMediaSource;
  // prettier-ignore
  const OPTIONS = ["token", "voice", "face", "head", "rate", "pitch", "gap", "loudness", "preset",
    "method", "weights", "lexicon", "exclude", "approximate", "size", "backdrop", "captions", "crop",
    "mute"];
  const CODECS = { avc1: "avc1.640028", mp4a: "mp4a.40.2" };
  // Seconds behind the newest frame: where to play, where to hurry, and where to jump.
  const LAG = { wanted: 0.2, hurry: 0.4, idleJump: 0.8, jump: 3 };
  const HURRY = 1.08;
  const KEPT_SECONDS = 30; // Of what has been played. Key frames are up to 10 s apart.
  const RETRY_MS = { first: 250, most: 5000 };
  const SILENCE_MS = 15_000; // A server that sends nothing for this long is gone.
  const REFUSED = 1008;

  const style = new CSSStyleSheet();
  style.replaceSync(`
    :host { position: relative; display: inline-grid; grid-template: 100% / 100%; width: 20rem; max-width: 100%; }
    :host([hidden]), [hidden] { display: none; }
    video { display: block; width: 100%; height: 100%; aspect-ratio: auto 1; border-radius: inherit; }
    button, p { position: absolute; top: 0; left: 0; margin: 0.5rem; padding: 0.5rem 0.9rem; border: 0;
      border-radius: 0.5rem; background: #000b; color: #fff; font: inherit; }
    p:empty { display: none; }
  `);
  const part = (tag, name, properties) =>
    Object.assign(document.createElement(tag), { part: name }, properties);

  /** One connection's MP4, played near its newest frame. */
  class Playback {
    #video;
    #source = new Source();
    #buffer;
    #waiting = [];

    constructor(video) {
      this.#video = video;
      this.#source.addEventListener("sourceopen", () => this.#append(), { once: true });
      URL.revokeObjectURL(video.src);
      video.src = URL.createObjectURL(this.#source);
    }

    add(piece) {
      this.#waiting.push(new Uint8Array(piece));
      this.#append();
    }

    /** Catch up. A jump would lose words, so while there are any it hurries instead. */
    follow(idle) {
      const video = this.#video;
      if (!video.buffered.length) return;
      const edge = video.buffered.end(video.buffered.length - 1);
      const lag = edge - video.currentTime;
      if (lag > (idle && !video.seeking ? LAG.idleJump : LAG.jump)) {
        video.currentTime = edge - LAG.wanted;
      } else if (lag > LAG.hurry) video.playbackRate = HURRY;
      else if (lag < LAG.wanted) video.playbackRate = 1;
    }

    #append() {
      if (this.#source.readyState !== "open" || !this.#waiting.length) return;
      const buffer = (this.#buffer ??= this.#open(this.#waiting[0]));
      if (buffer.updating) return;
      const old = this.#video.currentTime - KEPT_SECONDS;
      if (buffer.buffered.length && buffer.buffered.start(0) < old - KEPT_SECONDS) {
        return buffer.remove(0, old);
      }
      const pieces = this.#waiting.splice(0);
      const joined = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
      pieces.reduce((at, piece) => (joined.set(piece, at), at + piece.length), 0);
      try {
        buffer.appendBuffer(joined);
      } catch {
        this.#source.endOfStream("decode");
      }
    }

    /** The first piece names the tracks: a voice may have no face, and a face may be mute. */
    #open(head) {
      const text = new TextDecoder("latin1").decode(head);
      const tracks = Object.keys(CODECS).filter((name) => text.includes(name, text.indexOf("stsd")));
      const buffer = this.#source.addSourceBuffer(`video/mp4; codecs="${tracks.map((t) => CODECS[t])}"`);
      buffer.addEventListener("updateend", () => this.#append());
      this.#video.hidden = !tracks.includes("avc1");
      return buffer;
    }
  }

  class Face extends HTMLElement {
    static observedAttributes = ["server", ...OPTIONS];

    #video = part("video", "video", { playsInline: true, disableRemotePlayback: true });
    #unmute = part("button", "unmute", { textContent: "Turn on the sound", hidden: true });
    #status = part("p", "status", { role: "status" });
    #connection; // Aborting it ends all that belongs to one connection.
    #socket;
    #unsent = [];
    #events = []; // Those whose time has not been played yet.
    #speaking = false;
    #speaksUntil = 0; // By the newest event: Infinity until its `idle` has come.
    #cutUntil = 0; // The end of the speech that has been interrupted.
    #half = ""; // Of a character that has been split.
    #retry = RETRY_MS.first;
    #timer;

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [style];
      root.append(this.#video, this.#unmute, this.#status);
      this.#unmute.onclick = () => this.#play();
    }

    /** Whether words are being heard. */
    get speaking() {
      return this.#speaking;
    }

    /** Say a whole text, after any that is being said. */
    say(text) {
      this.feed(text);
      this.flush();
    }

    /** Add to the text, which may be split anywhere. A chat's empty chunk adds nothing. */
    feed(text) {
      const piece = this.#half + (text ?? "");
      this.#half = piece.match(/[\ud800-\udbff]$/)?.[0] ?? "";
      this.#send({ type: "text", text: piece.slice(0, piece.length - this.#half.length) });
    }

    /** End the text, so that the rest of it is said. */
    flush() {
      this.#half = "";
      this.#send({ type: "flush" });
    }

    /** Drop what is unsaid. What is already on its way here is not heard. */
    interrupt() {
      [this.#unsent, this.#half] = [[], ""];
      this.#send({ type: "interrupt" });
      if (this.#isIdle()) return;
      this.#cutUntil = this.#speaksUntil;
      this.#video.volume = 0;
    }

    connectedCallback() {
      this.#connectIn(0);
    }

    attributeChangedCallback(name, was, is) {
      if (was !== is && this.isConnected) this.#connectIn(0);
    }

    disconnectedCallback() {
      this.#hangUp();
      this.#video.pause();
    }

    #send(message) {
      if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
      else this.#unsent.push(message);
    }

    #connectIn(ms) {
      this.#hangUp();
      this.#timer = setTimeout(() => this.#connect(), ms);
    }

    #hangUp() {
      clearTimeout(this.#timer);
      this.#connection?.abort();
      this.#socket?.close();
      [this.#events, this.#speaksUntil, this.#cutUntil] = [[], 0, 0];
      this.#video.volume = 1;
      if (this.#speaking) this.#announce({ type: "idle", time: this.#video.currentTime });
    }

    #address() {
      const server = this.getAttribute("server")?.replace(/\/?$/, "/");
      const address = new URL("api/live", new URL(server ?? HOME, location.href));
      address.protocol = address.protocol.replace("http", "ws");
      for (const name of OPTIONS.filter((name) => this.hasAttribute(name))) {
        address.searchParams.set(name, this.getAttribute(name) || "true");
      }
      return address;
    }

    #connect() {
      const { signal } = (this.#connection = new AbortController());
      const on = (target, name, listener) => target.addEventListener(name, listener, { signal });
      const socket = (this.#socket = new WebSocket(this.#address()));
      let playback, problem;
      const lost = () => {
        this.#fail(problem ?? "Connecting to the avtts server…");
        this.#connectIn(this.#retry);
        this.#retry = Math.min(2 * this.#retry, RETRY_MS.most);
      };
      const watch = () => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(lost, SILENCE_MS);
      };
      watch();
      socket.binaryType = "arraybuffer";
      on(socket, "open", () => this.#unsent.splice(0).forEach((message) => this.#send(message)));
      on(socket, "message", ({ data }) => {
        watch();
        if (typeof data === "string") {
          this.#note(JSON.parse(data));
          if (!playback) problem = this.#events.at(-1).message;
          return;
        }
        if (!playback) [playback, problem] = [this.#begin()];
        playback.add(data);
        playback.follow(this.#isIdle());
        this.#announceDue();
      });
      on(socket, "close", ({ code }) => {
        if (code !== REFUSED) return lost();
        this.#hangUp();
        this.#fail(problem);
      });
      on(this.#video, "error", () => playback && lost());
      on(this.#video, "playing", () => (this.#retry = RETRY_MS.first));
      // Browsers allow sound only once someone has touched the page.
      for (const name of ["click", "keydown"]) on(document, name, () => playback && this.#play());
      on(document, "visibilitychange", () => playback && this.#play());
    }

    #begin() {
      const playback = new Playback(this.#video);
      this.#status.textContent = "";
      this.#play();
      this.dispatchEvent(new CustomEvent("connected"));
      return playback;
    }

    async #play(muted = false) {
      this.#video.muted = muted;
      this.#unmute.hidden = !muted;
      await this.#video.play().catch(({ name }) => {
        if (name === "NotAllowedError" && !muted) this.#play(true);
      });
    }

    #fail(message) {
      if (message === this.#status.textContent) return;
      this.#status.textContent = message;
      this.dispatchEvent(new CustomEvent("disconnected", { detail: { message } }));
    }

    /** Whether there is no speech, heard or on its way to being heard. */
    #isIdle() {
      return !this.#speaking && !this.#events.some(({ type }) => type === "speaking");
    }

    #note(event) {
      this.#events.push(event);
      if (event.type === "speaking") this.#speaksUntil = Infinity;
      if (event.type !== "idle") return;
      this.#speaksUntil = event.time;
      this.#cutUntil = Math.min(this.#cutUntil, event.time);
    }

    #announceDue() {
      while (this.#events[0]?.time <= this.#video.currentTime) this.#announce(this.#events.shift());
    }

    #announce(detail) {
      const isCut = detail.time < this.#cutUntil;
      if (isCut && (detail.type === "word" || detail.type === "mark")) return;
      if (detail.type === "speaking" || detail.type === "idle") {
        this.#speaking = detail.type === "speaking";
        this.#video.volume = isCut ? 0 : 1;
      }
      this.dispatchEvent(new CustomEvent(detail.type, { detail }));
    }
  }

  if (!customElements.get("avtts-face")) customElements.define("avtts-face", Face);
})();
