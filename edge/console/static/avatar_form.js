// A questionnaire. What is ticked survives a reload until the study or the session has moved on.

import { $, fill, kept, scale } from "./dom.js";

export class Questionnaire {
  #ask;
  #view = null;
  #owner = kept.get("answers")?.owner ?? null;
  #mayLeaveBlank = false;

  constructor(ask) {
    this.#ask = ask;
    $("form").onchange = (event) => {
      kept.set("answers", { owner: this.#owner, value: { form: this.#view.form, values: this.#values() } });
      this.handIn();
      event.target.closest("fieldset").classList.remove("blank");
      this.#say("", false);
    };
    $("form").onsubmit = async (event) => {
      event.preventDefault();
      const values = this.#values();
      const blank = this.#view.items.flatMap(({ id }, n) => (values[id] === null ? $("items").children[n] : []));
      if (blank.length && !this.#mayLeaveBlank) {
        for (const fieldset of blank) fieldset.classList.add("blank");
        this.#say(`${blank.length} of the questions above ${blank.length > 1 ? "have" : "has"} no answer.`, true);
      } else if (!$("submit").disabled) {
        $("submit").disabled = true;
        const owner = this.#owner;
        const result = await ask("answers", { form: this.#view.form, values });
        $("submit").disabled = false;
        if (!result.ok && owner === this.#owner) this.#say(`Not saved yet. ${result.error}`, this.#mayLeaveBlank);
      }
    };
  }

  /** The study keeps the ticks so far, in case the operator ends it before Continue is pressed. */
  handIn() {
    if (this.#view) this.#ask("ticks", { form: this.#view.form, values: this.#values() });
  }

  belongTo(session) {
    this.#owner = session;
    this.#view = null;
    kept.of("answers", session);
  }

  show(view) {
    const isShown = JSON.stringify(view) === JSON.stringify(this.#view);
    if (isShown) return;
    this.#view = view;
    fill($("form-text"), view.text);
    showPicture($("form-picture"), view);
    // An item's id could be the name of one of the form's own properties, so they go by number.
    $("items").replaceChildren(...view.items.map((item, n) => scale(`item-${n}`, item, view.points)));
    const draft = kept.of("answers", this.#owner);
    if (draft?.form === view.form) {
      view.items.forEach(({ id }, n) => ($("form").elements[`item-${n}`].value = draft.values[id]));
      this.handIn();
    }
    this.#say("", false);
  }

  clear() {
    kept.set("answers", null);
  }

  #values() {
    const valueOf = (n) => Number($("form").elements[`item-${n}`].value) || null;
    return Object.fromEntries(this.#view.items.map(({ id }, n) => [id, valueOf(n)]));
  }

  #say(words, mayLeaveBlank) {
    this.#mayLeaveBlank = mayLeaveBlank;
    $("form-error").textContent = words;
    $("submit").textContent = mayLeaveBlank ? "Continue without answering" : "Continue";
  }
}

export function showPicture(image, view) {
  image.hidden = !view?.picture;
  image.alt = view?.description ?? "The picture to talk about";
  if (!view?.picture) {
    image.removeAttribute("src");
  } else if (image.getAttribute("src") !== view.picture) {
    image.removeAttribute("src"); // Or the last picture would stay while this one loads.
    image.src = view.picture;
  }
}
