// The participant's turns: typed, or spoken while a button is held.

import { $, kept } from "./dom.js";
import { newId } from "./link.js";

// Without a voice there are no words to tell a turn by, so a shorter press is taken for a slip.
const TAP_MS = 400;

export class Turns {
  /** Then the voice makes the spoken turns, and is only told of the button. */
  hasVoice = false;
  #ask;
  #deliver;
  #onStart;
  #isInTurn = false;
  #isSending = false;
  /** The press that is going on. */
  #held = null;
  #owner = null;

  /** `onStart` is called when the person begins, so that the agent can fall silent. */
  constructor(ask, deliver, onStart) {
    this.#ask = ask;
    this.#deliver = deliver;
    this.#onStart = onStart;
    const [words, push] = [$("words"), $("push")];
    words.oninput = () => {
      this.#keepWords();
      this.#start();
    };
    $("turn").onsubmit = (event) => {
      event.preventDefault();
      this.#sendTyped();
    };
    const isPress = (event) => [" ", "Enter"].includes(event.key) && !event.repeat;
    push.onpointerdown = (event) => {
      push.setPointerCapture(event.pointerId);
      this.#press();
    };
    push.onkeydown = (event) => isPress(event) && this.#press();
    push.onkeyup = (event) => isPress(event) && this.#release();
    push.onlostpointercapture = push.onblur = () => this.#release();
    push.oncontextmenu = (event) => event.preventDefault();
  }

  /** When the conversation closes, the microphone must too. */
  enable(isEnabled) {
    $("turn-controls").disabled = !isEnabled;
    if (isEnabled) return;
    this.#isInTurn = false;
    this.#lift();
  }

  /** Words are only ever shown to and sent for the owner that they began with. */
  belongTo(owner) {
    if (owner === this.#owner) return;
    this.#owner = owner;
    this.#isInTurn = this.#isSending = false;
    this.#lift();
    $("words").replaceWith(Object.assign($("words").cloneNode(), { oninput: $("words").oninput })); // Undo holds words too.
    $("words").value = kept.of("words", owner) ?? "";
    this.#note("");
    const sending = kept.of("sending", owner);
    if (sending) this.#send(sending.text, { id: sending.id, again: true }); // A reload cut it short.
  }

  #note(words, isError) {
    $("turn-error").textContent = words;
    $("turn-error").className = isError ? "error" : "soft";
  }

  #setWords(text) {
    $("words").value = text;
    this.#keepWords();
  }

  #keepWords() {
    kept.set("words", { owner: this.#owner, value: $("words").value });
  }

  #start() {
    if (this.#isInTurn) return;
    this.#isInTurn = true;
    this.#onStart();
    this.#ask("turn_start");
  }

  /** Resolves to whether the daemon has the words, or to null if their owner has gone meanwhile. */
  async #end(text, owner, sending) {
    if (owner !== this.#owner) return null;
    this.#isInTurn = false;
    this.#note("");
    const onSlow = () => owner === this.#owner && this.#note("One moment, please. There is no need to send it again.");
    const result = await this.#deliver("turn_end", { text }, { ...sending, onSlow, isWanted: () => owner === this.#owner });
    if (owner !== this.#owner) return null;
    this.#note(result.ok ? "" : "That did not get through. Please try again.", true);
    return result.ok;
  }

  #sendTyped() {
    const text = $("words").value;
    if (!text.trim() || this.#isSending) return;
    this.#start();
    this.#send(text, { id: newId() });
  }

  /** The words stay in the box until the daemon has them. */
  async #send(text, sending) {
    this.#isSending = true;
    kept.set("sending", { owner: this.#owner, value: { text, id: sending.id } });
    const isSent = await this.#end(text.trim(), this.#owner, sending);
    if (isSent === null) return;
    kept.set("sending", null);
    if (isSent && $("words").value.startsWith(text)) this.#setWords($("words").value.slice(text.length));
    this.#isSending = false;
  }

  #press() {
    if (this.#held || $("turn-controls").disabled) return;
    const held = (this.#held = { isForVoice: this.hasVoice, isTurn: false });
    if (held.isForVoice) {
      this.#ask("push_to_talk", { pressed: true });
    } else {
      held.timer = setTimeout(() => {
        held.isTurn = true;
        this.#start();
      }, TAP_MS);
    }
    $("push").setAttribute("aria-pressed", "true");
    $("push").textContent = "Talk now";
  }

  #lift() {
    if (this.#held?.isForVoice) this.#ask("push_to_talk", { pressed: false });
    clearTimeout(this.#held?.timer);
    this.#held = null;
    $("push").setAttribute("aria-pressed", "false");
    $("push").textContent = "Hold to talk";
  }

  #release() {
    const isTurn = this.#held?.isTurn;
    this.#lift();
    // No text means speech without a transcript; "" would mean silence.
    if (isTurn) this.#end(undefined, this.#owner);
  }
}
