// Changes a region in place to match new HTML. Elements that stay keep their focus, a half-typed
// value, a drag or a click that is under way.

export function patch(region, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  patchChildren(region, template.content);
}

const keyOf = (node) => `${node.nodeName} ${node.id ?? ""}`;

function patchChildren(old, next) {
  const spare = new Map();
  for (const node of old.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const pairs = [...next.childNodes].map((node) => [spare.get(keyOf(node))?.shift(), node]);
  for (const unused of [...spare.values()].flat()) unused.remove();
  pairs.forEach(([kept, node], index) => {
    if (old.childNodes[index] !== (kept ?? node)) {
      old.insertBefore(kept ?? node, old.childNodes[index] ?? null);
    }
    if (kept instanceof Element) patchElement(kept, node);
    else if (kept && kept.nodeValue !== node.nodeValue) kept.nodeValue = node.nodeValue;
  });
}

function patchElement(old, next) {
  const value = next.getAttribute("value");
  const isInUse = old === document.activeElement && old.getAttribute("value") === value;
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, next);
  if (old.type === "checkbox") old.checked = next.hasAttribute("checked");
  else if (old.matches("input, select") && !isInUse) old.value = value;
}
