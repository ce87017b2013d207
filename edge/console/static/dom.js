// Building elements. A string is always a text node, never markup.

export const $ = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves equal content alone, so that focus stays and screen readers do not repeat it. */
export function fill(node, ...children) {
  const wanted = html("div", {}, ...children).childNodes;
  const isSame =
    wanted.length === node.childNodes.length &&
    [...wanted].every((child, n) => child.isEqualNode(node.childNodes[n]));
  if (!isSame) node.replaceChildren(...wanted);
}

/** A row of radio buttons from 1 to `points`, with a label at each end. */
export function scale(name, { text, low, high }, points) {
  const choices = Array.from({ length: points }, (_, n) => {
    const end = n === 0 ? low : n === points - 1 ? high : null;
    const input = html("input", { type: "radio", name, value: n + 1, "aria-label": end && `${n + 1}: ${end}` });
    return html("label", {}, input, html("span", {}, `${n + 1}`));
  });
  return html(
    "fieldset",
    { class: "scale" },
    html("legend", {}, text),
    html("div", { class: "choices" }, choices),
    html("div", { class: "ends", "aria-hidden": "true" }, html("span", {}, low), html("span", {}, high)),
  );
}

/** What a tab keeps through a reload. A browser may forbid it, which costs only that. */
export const kept = {
  get(name) {
    try {
      return JSON.parse(sessionStorage.getItem(name));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      if (value == null) sessionStorage.removeItem(name);
      else sessionStorage.setItem(name, JSON.stringify(value));
    } catch {}
  },
  /** What was set as {owner, value}. Another owner's is deleted. */
  of(name, owner) {
    if (this.get(name)?.owner !== owner) this.set(name, null);
    return this.get(name)?.value ?? null;
  },
};
