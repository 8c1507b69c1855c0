// Who is answering. A person is { name, code }. A tab belongs to one person, and the browser
// remembers all who have not finished, apart for each study.

import { STUDY } from "./server.js";

const PERSON = `avtts-study/${STUDY}/person/`;
const ATTEMPT = `avtts-study/${STUDY}/attempt`;

/** The tab's person, after a reload. Whoever arrives in any other way may be somebody else. */
export function reloadedPerson() {
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (!reloaded) sessionStorage.removeItem(PERSON);
  return JSON.parse(sessionStorage.getItem(PERSON));
}

/** Those who began in this browser, each with the time at which they were last `seen`. */
export function unfinishedPeople() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PERSON));
  return keys.sort().map((key) => JSON.parse(localStorage.getItem(key)));
}

export function remember(person) {
  localStorage.setItem(PERSON + person.name, JSON.stringify({ ...person, seen: Date.now() }));
}

export function signIn(person) {
  remember(person);
  sessionStorage.setItem(PERSON, JSON.stringify(person));
  sessionStorage.removeItem(ATTEMPT);
}

export function forget(person) {
  sessionStorage.removeItem(PERSON);
  localStorage.removeItem(PERSON + person.name);
}

/** A random key for this tab's press of Begin, so that sending it again enrols nobody else. */
export function attempt() {
  const key = sessionStorage.getItem(ATTEMPT) ?? crypto.getRandomValues(new Uint32Array(4)).join();
  sessionStorage.setItem(ATTEMPT, key);
  return key;
}
