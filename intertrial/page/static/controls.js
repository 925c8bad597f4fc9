// Notes each moved control in the draft. The server draws the controls from that.

import * as drafts from "./drafts.js";

function movedBeside(control) {
  return (drafts.draft().values[control.closest("[data-panel]").dataset.panel] ??= {});
}

export function slide(control) {
  const slider = control.querySelector("[type=range]");
  control.querySelector(".value").value = JSON.parse(slider.dataset.stops)[slider.value];
}

// An empty value puts the control back.
export function move(control, value = control.querySelector(".value").value.trim()) {
  const { key, usual } = control.dataset;
  if (value && value !== usual) movedBeside(control)[key] = { value, usual };
  else delete movedBeside(control)[key];
  control.querySelector(".value").value = value || usual;
}

// A value edited in the YAML wins over one moved earlier, even if the edit is later undone.
export function forgetOverruled() {
  for (const control of document.querySelectorAll(".control")) {
    const [moved, { key, usual }] = [movedBeside(control), control.dataset];
    if (moved[key]?.usual !== usual) delete moved[key];
  }
}
