// Which face the participant sees: the experimenter's VRM character, or else the drawn one.

import { $ } from "./dom.js";

export class Casting {
  /** Why the character is not shown: file or webgl. */
  trouble = null;
  #face;
  #onTrouble;
  #address = null;
  #character = null;

  constructor(face, onTrouble) {
    [this.#face, this.#onTrouble] = [face, onTrouble];
  }

  async use(address, names) {
    if (address === this.#address) return;
    this.#address = address;
    // A glimpse of the drawn face would show the person two agents.
    $("face").classList.toggle("loading", Boolean(address));
    let [character, trouble] = [null, null];
    try {
      character = address && (await (await import("./avatar_vrm.js")).loadCharacter(address, names));
    } catch (error) {
      console.warn(error);
      trouble = error.trouble ?? "file";
    }
    if (address !== this.#address) return character?.dispose();
    this.#character?.dispose();
    this.#character = character;
    if (character) {
      $("face").append(character.element);
      character.element.addEventListener("webglcontextlost", () => character === this.#character && this.#show("webgl"));
      character.element.addEventListener("webglcontextrestored", () => character === this.#character && this.#show(null));
    } else {
      this.#address = null; // The link may have broken, so the next connection tries again.
    }
    this.#show(trouble);
  }

  #show(trouble) {
    const shown = trouble ? null : this.#character;
    $("face").classList.remove("loading");
    $("face").classList.toggle("character", Boolean(shown));
    this.#face.wear(shown);
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    this.#onTrouble();
  }
}
