// The protocol's text, with numbered lines and a mark at each line that is at fault.

export const text = document.getElementById("text");
const gutter = document.getElementById("lines");
const lineHeight = () => parseFloat(getComputedStyle(text).lineHeight);
let marked = [];

export function number(lines = marked) {
  marked = lines;
  const pieces = [""];
  for (let line = 1, last = text.value.split("\n").length; line <= last; line++) {
    if (lines.includes(line)) {
      pieces.push(Object.assign(document.createElement("mark"), { textContent: `▶ ${line}\n` }), "");
    } else pieces[pieces.length - 1] += `${line}\n`;
  }
  gutter.replaceChildren(...pieces);
  text.style.backgroundImage = lines.map(() => "var(--band)").join();
  text.style.backgroundPositionY = lines.map((n) => `${(n - 1) * lineHeight()}px`).join();
  text.setAttribute("aria-invalid", lines.length > 0);
  gutter.scrollTop = text.scrollTop;
}

export function open(value) {
  text.value = value;
  number([]);
}

// Changes the text as typing would, so that Ctrl+Z undoes it. Setting `value` would not.
export function replace(value) {
  const [top, pageTop] = [text.scrollTop, scrollY];
  text.focus({ preventScroll: true });
  text.select();
  if (!document.execCommand("insertText", false, value)) {
    text.value = value;
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
  text.setSelectionRange(0, 0);
  text.scrollTop = top;
  scrollTo(scrollX, pageTop);
}

export function goTo(line) {
  const before = text.value.split("\n").slice(0, Math.max(line - 1, 0));
  const start = before.reduce((sum, each) => sum + each.length + 1, 0);
  document.getElementById("protocol").scrollIntoView();
  text.setSelectionRange(start, start);
  text.focus({ preventScroll: true });
  text.scrollTop = (line - 4) * lineHeight();
}

text.addEventListener("scroll", () => (gutter.scrollTop = text.scrollTop));
