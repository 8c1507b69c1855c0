// The camera and the microphone: their picture, their level, and clips from them.

import { $, event, sleep } from "../common.js";

// A call's filters change the sound from take to take, and the joins would be heard.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const PICTURE = { width: 1280, height: 720, frameRate: 30, facingMode: "user" };
const BITS = { audioBitsPerSecond: 192_000, videoBitsPerSecond: 4_000_000 };
const TYPES = ["video/webm;codecs=vp8,opus", "video/mp4"];
const KINDS = ["videoinput", "audioinput"];
const PATIENCE_MS = 10_000; // For a first frame, and for a clip once it has stopped.
const METER_MS = 50;
const METER_FALL = 2; // decibels in that time
const REMEDIES = {
  NotAllowedError: "Allow the camera and the microphone, beside the address bar, and try again.",
  NotFoundError: "No camera or no microphone was found. Plug one in, and try again.",
  NotReadableError: "The camera or the microphone is busy. Close the program that has it.",
};
const NO_PICTURE = "The camera sends no picture. Uncover it, plug it in again, or choose another.";
const LOST = "The camera or the microphone was lost, and that take with it. Plug it in, and try again.";

let stream, context, timer;
let opening; // The latest request for the devices, until it is answered.

export const status = () => (opening ? "opening" : isOpen() ? "ready" : "closed");
const isOpen = () => !opening && Boolean(stream?.getTracks().every(isLive));
const isLive = (track) => track.readyState === "live";
const stop = (some) => some?.getTracks().forEach((track) => track.stop());
const failure = (cause, message) => cause.then(() => Promise.reject(new Error(message)));
const inTime = (work) => Promise.race([work, failure(sleep(PATIENCE_MS), NO_PICTURE)]);
const remember = (ids) =>
  Object.entries(ids).forEach(([kind, id]) => localStorage.setItem(`avtts-${kind}`, id));
const remembered = () =>
  Object.fromEntries(KINDS.map((kind) => [kind, localStorage.getItem(`avtts-${kind}`)]));

/**
 * Open the devices of `choice`, by kind, and otherwise those that were last chosen. If they fail,
 * fall back on those last chosen, then on the usual ones, and reject with the first failure.
 */
export async function open(choice = {}) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers lend their camera only to localhost and https. Record from there.");
  }
  const mine = (opening = {});
  const tries = [{ ...remembered(), ...choice }, remembered(), {}];
  const distinct = new Map(tries.map((ids) => [KINDS.map((kind) => ids[kind]).join(), ids]));
  let fault;
  await listDevices();
  for (const ids of distinct.values()) {
    try {
      await connect(ids, () => opening === mine);
      if (!fault) remember(choice);
      break;
    } catch (error) {
      if (opening !== mine) return;
      stop(stream);
      fault ??= REMEDIES[error.name] ?? (error.message || NO_PICTURE);
      if (error.name === "NotAllowedError") break;
    }
  }
  await listDevices();
  if (opening === mine) opening = null;
  if (fault) throw new Error(isOpen() ? `${fault} Until then, another is in use.` : fault);
}

/** Show these devices, unless others have been asked for by the time that they open. */
async function connect(ids, isWanted) {
  stop(stream); // A phone lends one camera at a time.
  const present = (await navigator.mediaDevices.enumerateDevices()).map((one) => one.deviceId);
  // Browsers may pass over a device that is merely preferred.
  const device = (id) => (id && present.includes(id) ? { exact: id } : (id ?? undefined));
  const opened = await navigator.mediaDevices.getUserMedia({
    audio: { ...SOUND, deviceId: device(ids.audioinput), channelCount: 1 },
    video: { ...PICTURE, deviceId: device(ids.videoinput) },
  });
  if (!isWanted()) {
    stop(opened);
    throw new Error("Another device has been chosen.");
  }
  $("camera").srcObject = stream = opened;
  $("camera").play().catch(() => {});
  showLevel();
  await inTime(event($("camera"), "loadeddata"));
}

/** Fill the menus. Where no device is open none is selected, so that any can be chosen. */
async function listDevices() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  for (const kind of KINDS) {
    const track = stream?.getTracks().find((one) => `${one.kind}input` === kind && isLive(one));
    const option = ({ label, deviceId }, place) => new Option(label || `Number ${place + 1}`, deviceId);
    $(kind).replaceChildren(...devices.filter((device) => device.kind === kind).map(option));
    $(kind).value = track?.getSettings().deviceId;
  }
}

function showLevel() {
  clearInterval(timer);
  context?.close();
  context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: 4096 });
  const samples = new Float32Array(analyser.fftSize);
  context.createMediaStreamSource(stream).connect(analyser);
  timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-5);
    $("level").value = Math.max(20 * Math.log10(peak), $("level").value - METER_FALL);
  }, METER_MS);
}

/**
 * Record until the promise that `started` returns is settled, and resolve to the clip.
 * `started` is given a promise that rejects if a device is lost, and must then end.
 */
export async function record(started) {
  if (!isOpen()) await open();
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(stream, { ...BITS, mimeType });
  const clip = event(recorder, "dataavailable");
  const ends = stream.getTracks().map((track) => event(track, "ended"));
  const lost = failure(Promise.race([clip, event(recorder, "error"), ...ends]), LOST);
  try {
    recorder.start();
    await inTime(Promise.race([lost, event(recorder, "start")]));
    await started(lost);
    if (!isOpen()) throw new Error(LOST);
    recorder.stop();
    return (await inTime(clip)).data;
  } catch (error) {
    recorder.stop();
    stop(stream);
    await listDevices();
    throw error;
  }
}

navigator.mediaDevices?.addEventListener("devicechange", listDevices);
