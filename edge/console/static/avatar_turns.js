// The participant's turns: typed, or spoken while a button is held.

import { $, kept } from "./dom.js";

const TRANSCRIPT_WAIT_MS = 3000;
const MOST_CHARACTERS = 2000;
const Recognition = globalThis.SpeechRecognition ?? globalThis.webkitSpeechRecognition;

/** Starts listening. The function that it returns stops, and resolves to the words, if any. */
function transcribe() {
  const recognition = Object.assign(new Recognition(), { lang: "en", continuous: true, interimResults: true });
  let words = "";
  recognition.onresult = ({ results }) => (words = [...results].map(([best]) => best.transcript.trim()).join(" "));
  const ended = new Promise((resolve) => (recognition.onend = resolve));
  recognition.start();
  return async () => {
    recognition.stop();
    await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, TRANSCRIPT_WAIT_MS))]);
    recognition.abort();
    return words.slice(0, MOST_CHARACTERS);
  };
}

export class Turns {
  mayTranscribe = false;
  #ask;
  #onStart;
  #isInTurn = false;
  #isSending = false;
  #stopListening = null;
  #owner = null;

  /** `onStart` is called when the person begins, so that the agent can fall silent. */
  constructor(ask, onStart) {
    this.#ask = ask;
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

  /** Words, typed or spoken, are only ever shown to and sent for the owner that they began with. */
  belongTo(owner) {
    if (owner === this.#owner) return;
    this.#owner = owner;
    this.#isInTurn = this.#isSending = false;
    this.#lift();
    $("words").replaceWith(Object.assign($("words").cloneNode(), { oninput: $("words").oninput })); // Undo holds words too.
    $("words").value = kept.of("words", owner) ?? "";
    $("turn-error").textContent = "";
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
  async #end(text, owner) {
    if (owner !== this.#owner) return null;
    this.#isInTurn = false;
    const result = await this.#ask("turn_end", { text });
    if (owner !== this.#owner) return null;
    $("turn-error").textContent = result.ok ? "" : "That did not get through. Please try again.";
    return result.ok;
  }

  /** The words stay in the box until the daemon has them. */
  async #sendTyped() {
    const text = $("words").value;
    if (!text.trim() || this.#isSending) return;
    this.#isSending = true;
    this.#start();
    const isSent = await this.#end(text.trim(), this.#owner);
    if (isSent && $("words").value.startsWith(text)) this.#setWords($("words").value.slice(text.length));
    if (isSent !== null) this.#isSending = false;
  }

  #press() {
    if (this.#stopListening || $("turn-controls").disabled) return;
    this.#start();
    this.#stopListening = this.mayTranscribe && Recognition ? transcribe() : async () => "";
    $("push").setAttribute("aria-pressed", "true");
    $("push").textContent = "Listening…";
  }

  #lift() {
    const words = this.#stopListening?.();
    this.#stopListening = null;
    $("push").setAttribute("aria-pressed", "false");
    $("push").textContent = "Hold to talk";
    return words;
  }

  async #release() {
    if (!this.#stopListening) return;
    const owner = this.#owner;
    const words = await this.#lift();
    // No text means speech without a transcript; "" would mean silence.
    const isSent = await this.#end(words || undefined, owner);
    if (isSent === false && words) this.#setWords(`${$("words").value} ${words}`.trim());
  }
}
