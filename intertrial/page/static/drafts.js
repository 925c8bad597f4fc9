// What the user has done to each protocol. It lives in the tab's storage, so it survives a reload.

const STORE = "intertrial drafts";
const start = JSON.parse(document.getElementById("page").dataset.start);
const keyOf = (entry) => `${entry.topic}/${entry.name}`;
const given = Object.fromEntries(start.entries.map((entry) => [keyOf(entry), entry]));
const first = start.entries[start.first];
const opening = JSON.stringify([first, start.ticked]);
const kept = JSON.parse(sessionStorage.getItem(STORE)) ?? { uploads: {}, drafts: {} };

// A server that was started on another protocol, or on a changed file, opens with that.
if (kept.opening !== opening) {
  const theories = ["", ...start.ticked];
  Object.assign(kept, { opening, key: keyOf(first), theories, cancelled: false });
}

export function entries() {
  return { ...kept.uploads, ...given };
}

export function currentKey() {
  return kept.key in entries() ? kept.key : keyOf(first);
}

// An unedited draft has no text of its own, and so follows its file.
function state(key = currentKey()) {
  return (kept.drafts[key] ??= { text: null, values: {} });
}

export function draft() {
  const entry = entries()[currentKey()];
  return { name: entry.name, text: state().text ?? entry.text, values: state().values };
}

// A textarea ends every line with \n, whatever the file had.
const same = (a, b) => a?.replace(/\r\n?/g, "\n") === b?.replace(/\r\n?/g, "\n");

export function edit(text) {
  const file = entries()[currentKey()].text;
  if (!isEdited()) state().base = file;
  state().text = same(text, file) ? null : text;
}

export function isEdited(key = currentKey()) {
  return typeof kept.drafts[key]?.text === "string";
}

// Whether the file has changed since the edits to it began.
export function isOvertaken() {
  return isEdited() && !same(state().base, entries()[currentKey()].text);
}

// Takes in what the user's file now holds. Returns whether that changes the protocol in view.
export function follow(entry) {
  const key = keyOf(entry);
  const isNew = given[key]?.text !== entry.text;
  given[key] = entry;
  if (same(state(key).text, entry.text)) state(key).text = null;
  return isNew && key === currentKey();
}

export function noteSaved(text, key = currentKey()) {
  state(key).saved = text;
}

export function hasUnsavedEdits() {
  return Object.keys(entries()).some((key) => isEdited(key) && state(key).text !== state(key).saved);
}

export function pick(key) {
  kept.key = key;
  if (!theories().length) tick([""]);
}

export function add(entry) {
  const base = entry.name;
  for (let n = 2; isEdited(keyOf(entry)); n++) entry.name = `${base}-${n}`;
  kept.uploads[keyOf(entry)] = entry;
  pick(keyOf(entry));
  reset();
  tick(["", ...theories()]);
}

export function reset() {
  delete kept.drafts[currentKey()];
}

export function theories() {
  return kept.theories;
}

export function tick(names) {
  kept.theories = [...new Set(names)];
}

export function isCancelled() {
  return kept.cancelled;
}

// Throws if the browser has no room left.
export function keep(cancelled = kept.cancelled) {
  kept.cancelled = cancelled;
  sessionStorage.setItem(STORE, JSON.stringify(kept));
}
