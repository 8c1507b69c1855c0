// The camera and the microphone: their picture, their level, and clips from them.

import { $, event } from "./common.js";

// A call's filters change the sound from take to take, and the joins would be heard.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const PICTURE = { width: 1280, height: 720, frameRate: 30, facingMode: "user" };
const BITS = { audioBitsPerSecond: 192_000, videoBitsPerSecond: 4_000_000 };
const TYPES = ["video/webm;codecs=vp8,opus", "video/mp4"];
const METER_MS = 50;
const METER_FALL = 2; // decibels in that time
const REMEDIES = {
  NotAllowedError: "Allow the camera and the microphone, beside the address bar, and try again.",
  NotFoundError: "No camera or no microphone was found. Plug one in, and try again.",
  NotReadableError: "The camera or the microphone is busy. Close the program that has it.",
};

let stream, context, timer;

/** Open the devices that were last chosen, or the usual ones. */
export async function open() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers lend their camera only to localhost and https. Record from there.");
  }
  stream?.getTracks().forEach((track) => track.stop());
  const chosen = (kind) => ({ deviceId: localStorage.getItem(`avtts-${kind}`) ?? undefined });
  const wanted = {
    audio: { ...SOUND, ...chosen("audioinput"), channelCount: 1 },
    video: { ...PICTURE, ...chosen("videoinput") },
  };
  // Browsers may pass over a device that is merely preferred.
  const present = (await navigator.mediaDevices.enumerateDevices()).map((one) => one.deviceId);
  for (const track of Object.values(wanted)) {
    if (present.includes(track.deviceId)) track.deviceId = { exact: track.deviceId };
  }
  stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
    throw new Error(REMEDIES[error.name] ?? error.message);
  });
  $("camera").srcObject = stream;
  $("camera").play().catch(() => {});
  showLevel();
  await listDevices();
}

export function choose(kind, deviceId) {
  localStorage.setItem(`avtts-${kind}`, deviceId);
  return open();
}

async function listDevices() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  for (const track of stream.getTracks()) {
    const kind = `${track.kind}input`;
    const option = ({ label, deviceId }) =>
      new Option(label, deviceId, false, deviceId === track.getSettings().deviceId);
    $(kind).replaceChildren(...devices.filter((device) => device.kind === kind).map(option));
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

/** Record until the promise that `started` returns is settled. Resolves to the clip. */
export async function record(started) {
  if (stream.getTracks().some((track) => track.readyState === "ended")) await open();
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(stream, { ...BITS, mimeType });
  const clip = event(recorder, "dataavailable");
  recorder.start();
  await Promise.race([clip, event(recorder, "start").then(started)]);
  recorder.stop();
  return (await clip).data;
}
