// Sends the user's choices to the server, and puts the regions that come back in their places.

import * as controls from "./controls.js";
import * as drafts from "./drafts.js";
import * as editor from "./editor.js";
import { patch } from "./patch.js";
import * as taking from "./taking.js";

const TYPING_MS = 400;
const SLIDING_MS = 20;
const LARGEST_UPLOAD = 2_000_000; // Enough for the server to see that a file is over its limit.
const OVERTAKEN =
  "The file has changed on disk since you began to edit it here. Your edits are shown. " +
  "Start again loads the file.";
const byId = (id) => document.getElementById(id);
const tell = (name, value = 0) => Shiny.setInputValue(name, value, { priority: "event" });
const theoryOf = (element) => element.closest("[data-card]").dataset.card;
const waiting = {}; // regions that came while the user was already making another choice
let turn = 0;
let timer;

function notice(text) {
  byId("notice").hidden = !text;
  byId("notice").firstChild.textContent = text;
}

// Half a value would be an error, so a field waits for Enter. Meanwhile it is not up to date.
function noteTyping(isTyping) {
  byId("typing").hidden = !isTyping;
  byId("status").hidden = isTyping;
}

// Any new choice ends a cancellation.
function send(delay = 0, { cancelled = false, retry = false } = {}) {
  turn += 1;
  taking.follow(null);
  byId("page").setAttribute("aria-busy", true);
  try {
    drafts.keep(cancelled);
  } catch {
    notice("The browser has no room to keep these edits. Save the text before a reload.");
  }
  clearTimeout(timer);
  timer = setTimeout(() => {
    const chosen = { theories: drafts.theories(), more: byId("more").checked };
    tell("choices", { turn, cancelled, retry, ...chosen, ...drafts.draft() });
  }, delay);
}

function listEntries() {
  const topics = new Map();
  for (const [key, { topic, name }] of Object.entries(drafts.entries())) {
    if (!topics.has(topic)) {
      topics.set(topic, Object.assign(document.createElement("optgroup"), { label: topic }));
    }
    topics.get(topic).append(new Option(name + (drafts.isEdited(key) ? " (edited)" : ""), key));
  }
  byId("entry").replaceChildren(...topics.values());
  byId("entry").value = drafts.currentKey();
}

function showDraft() {
  notice(drafts.isOvertaken() ? OVERTAKEN : "");
  listEntries();
  editor.open(drafts.draft().text);
}

function openDraft(delay = 0) {
  showDraft();
  editor.text.scrollTo(0, 0);
  send(delay);
}

// What the user is at must stay where it is, though the results above it grow or shrink.
function anchor() {
  const inView = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const sections = [byId("protocol"), byId("take")].filter(inView);
  const focused = sections.find((section) => section.contains(document.activeElement));
  const isPastResults = byId("protocol").getBoundingClientRect().top < innerHeight / 2;
  return focused ?? (isPastResults && scrollY ? sections[0] : null);
}

function redraw(state) {
  Object.assign(waiting, state.regions);
  if (state.turn !== turn) return;
  const [focused, held] = [document.activeElement, anchor()];
  const top = held?.getBoundingClientRect().top;
  for (const [name, html] of Object.entries(waiting)) {
    delete waiting[name];
    patch(byId(name), html);
  }
  if (held) scrollBy(0, held.getBoundingClientRect().top - top);
  if (!focused.isConnected) byId("answer").focus({ preventScroll: true });
  controls.forgetOverruled();
  editor.number(state.lines);
  byId("page").setAttribute("aria-busy", state.busy);
  taking.follow(state);
}

// A click may come before the server has drawn the last one, so the boxes say what is ticked.
function tickBoxes(but) {
  const boxes = [...document.querySelectorAll("[data-theory]")];
  for (const box of boxes) box.checked &&= box.dataset.theory !== but;
  const ticked = boxes.filter((box) => box.checked).map((box) => box.dataset.theory);
  drafts.tick(boxes.length ? ticked : drafts.theories().filter((theory) => theory !== but));
  send();
}

function upload([file]) {
  const reader = new FileReader();
  reader.onload = () => tell("upload", { name: file.name, bytes: reader.result.split(",")[1] ?? "" });
  reader.onerror = () => notice(`${file.name} cannot be read.`);
  reader.readAsDataURL(file.slice(0, LARGEST_UPLOAD));
}

async function whileBusy(button, work) {
  button.classList.add("pending");
  try {
    await work;
    return true;
  } catch (error) {
    notice(error.message);
    return false;
  } finally {
    button.classList.remove("pending");
  }
}

const actions = {
  open: () => byId("file").click(),
  dismiss: () => notice(""),
  reset() {
    if (drafts.isEdited() && !confirm("Discard your edits to this protocol?")) return;
    drafts.reset();
    openDraft();
  },
  back(button) {
    controls.move(button.closest(".control"), "");
    button.closest(".control").querySelector(".value").focus();
    send();
  },
  untick: (button) => tickBoxes(theoryOf(button)),
  save() {
    const { name, text } = drafts.draft();
    taking.save(new Blob([text], { type: "application/yaml" }), `${name}.yaml`);
    drafts.noteSaved(text);
  },
  async take(button) {
    const [{ what }, { text }, key] = [button.dataset, drafts.draft(), drafts.currentKey()];
    const isTaken = await whileBusy(button, taking.download(theoryOf(button), what));
    if (isTaken && what === "protocol") drafts.noteSaved(text, key);
  },
  async copy(button) {
    if (!(await whileBusy(button, taking.copy(theoryOf(button))))) return;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy the command"), 2000);
  },
  line(element, event) {
    event.preventDefault();
    editor.goTo(Number(element.dataset.line));
  },
  cancel: () => send(0, { cancelled: true }),
  // The second click of a double click on Cancel may land here.
  resume: (_, { detail }) => detail > 1 || send(0, { retry: true }),
  bins: () => tell("bins"),
};

document.addEventListener("click", (event) => actions[event.target.dataset.do]?.(event.target, event));

document.addEventListener("input", ({ target }) => {
  if (target === editor.text) {
    drafts.edit(editor.text.value);
    editor.number();
    listEntries();
    send(TYPING_MS);
  } else if (target.type === "range") controls.slide(target.closest(".control"));
  else if (target.matches("input.value")) noteTyping(target.value !== target.defaultValue);
});

for (const kind of ["change", "focusout"]) document.addEventListener(kind, () => noteTyping(false));

document.addEventListener("change", ({ target }) => {
  if (target.id === "entry") {
    drafts.pick(target.value);
    openDraft(SLIDING_MS);
  } else if (target.id === "file") {
    upload(target.files);
    target.value = "";
  } else if (target.id === "more") {
    send(0, { cancelled: drafts.isCancelled() });
  } else if ("theory" in target.dataset) {
    tickBoxes();
  } else if (target.closest(".control")) {
    if (target.type === "range") controls.slide(target.closest(".control"));
    controls.move(target.closest(".control"));
    send(target.type === "range" ? SLIDING_MS : 0);
  }
});

addEventListener("beforeunload", (event) => drafts.hasUnsavedEdits() && event.preventDefault());

Shiny.addCustomMessageHandler("redraw", redraw);
Shiny.addCustomMessageHandler("notice", (message) => notice(message.text));
Shiny.addCustomMessageHandler("opened", (entry) => {
  drafts.add(entry);
  openDraft();
});
Shiny.addCustomMessageHandler("file", (entry) => {
  if (!drafts.follow(entry)) return;
  if (drafts.isEdited()) return notice(OVERTAKEN);
  showDraft();
  send(0, { cancelled: drafts.isCancelled() });
});
Shiny.addCustomMessageHandler("edited", (change) => {
  if (change.old === drafts.draft().text) editor.replace(change.new);
});
jQuery(document).on("shiny:disconnected", () => {
  byId("status").textContent = "Not connected.";
  notice("Reload the page, after starting the server again if it has stopped. Your edits are kept.");
});
showDraft();
Shiny.initializedPromise.then(() => send(0, { cancelled: drafts.isCancelled() }));
