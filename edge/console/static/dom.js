// Building elements. A string is always a text node, never markup.

const DOUBLE_MS = 500;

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

/**
 * The second half of a double click, tap or key press would act again, or land on whatever the
 * first has put in its place.
 */
export function ignoreSecondPresses() {
  let last = {};
  addEventListener("input", ({ target }) => target === last.target || (last = {}), true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
  const onClick = (event) => {
    const [target, { detail, pointerType, timeStamp }] = [event.target.closest("button, [type=radio]"), event];
    if (!target) return;
    // Only a mouse counts its clicks in every browser.
    const isQuick = target === last.target && timeStamp - last.timeStamp < DOUBLE_MS;
    if (detail > 1 || (pointerType !== "mouse" && isQuick)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { target, timeStamp };
    }
  };
  addEventListener("click", onClick, true);
}

function letUntick(radio) {
  let wasTicked = false;
  const untick = (event) => {
    if (!wasTicked) return;
    if (event.type === "keyup") event.preventDefault();
    wasTicked = radio.checked = false;
    radio.dispatchEvent(new Event("change", { bubbles: true }));
  };
  radio.onpointerdown = radio.onkeydown = () => void (wasTicked = radio.checked);
  radio.onblur = () => (wasTicked = false);
  radio.onclick = untick;
  radio.onkeyup = (event) => void ([" ", "Delete", "Backspace"].includes(event.key) && untick(event));
}

/** A row of radio buttons from 1 to `points`, with a label at each end. A second press clears one. */
export function scale(name, { text, low, high }, points) {
  const choices = Array.from({ length: points }, (_, n) => {
    const end = n === 0 ? low : n === points - 1 ? high : null;
    const input = html("input", { type: "radio", name, value: n + 1, "aria-label": end && `${n + 1}: ${end}` });
    letUntick(input);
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
