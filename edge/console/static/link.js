// A page's socket to the server. It reconnects by itself, and notices a link that has gone quiet.

const QUIET_MS = 4000;
const RETRY_MS = 1000;
const SLOW_MS = 1500;
const MOST_UNSENT_BYTES = 640000; // 20 s of sound.
const REFUSED = 4401;
const NO_LINK = { ok: false, error: "This page has lost its connection. Try again when it is back." };

// getRandomValues, unlike randomUUID, works on any address.
export const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Link {
  isOpen = false;
  key = "";
  /** The id of the last session that this page was told of. Every call carries it. */
  session = null;
  #role;
  #handlers;
  #socket = null;
  #calls = new Map();
  #count = 0;
  #timer;

  /**
   * Handlers: onMessage(topic, body, ageS), onClose(), onRefusal(reason), which ends the tries, and
   * onSession(session), when its id differs. What that one calls still goes to the last session.
   * A participant's page also has onSound(frame).
   */
  constructor(role, handlers) {
    this.#role = role;
    this.#handlers = handlers;
  }

  connect(key = this.key) {
    this.key = key;
    this.close();
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket/${this.#role}`);
    this.#socket = socket;
    socket.onopen = () => socket.send(JSON.stringify({ key }));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#hear(JSON.parse(data)) : this.#handlers.onSound(data));
    socket.onclose = (event) => this.#lose(event.code === REFUSED ? event.reason : null);
    this.#after(QUIET_MS, () => this.#lose(null));
  }

  /** Resolves to a result with `ok` and `error`, and never rejects. */
  call(verb, fields = {}, sending = {}) {
    if (!this.isOpen) return Promise.resolve({ ...NO_LINK, unsure: sending.again });
    const n = ++this.#count;
    const wellFormed = (_, value) => (typeof value === "string" ? (value.toWellFormed?.() ?? value) : value);
    this.#socket.send(JSON.stringify({ n, verb, fields, session: this.session, ...sending }, wellFormed));
    return new Promise((resolve) => this.#calls.set(n, resolve));
  }

  /**
   * As `call`, for a request to the daemon that must act only once. While nobody knows whether it
   * arrived and it `isWanted`, it is sent again under the same id, which the daemon does not act on twice.
   */
  async deliver(verb, fields, { id = newId(), again = false, onSlow, isWanted }) {
    const session = this.session;
    const slow = setTimeout(onSlow, SLOW_MS);
    let result = await this.call(verb, fields, { id, again, session });
    while (result.unsure) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      if (!isWanted()) break;
      result = await this.call(verb, fields, { id, again: true, session });
    }
    clearTimeout(slow);
    return result;
  }

  sendSound(frame) {
    if (this.isOpen && this.#socket.bufferedAmount < MOST_UNSENT_BYTES) this.#socket.send(frame);
  }

  #hear({ topic, body, age_s: ageS }) {
    this.isOpen = true;
    this.#after(QUIET_MS, () => this.#lose(null));
    if (topic === "session" && body.id !== this.session) {
      this.#handlers.onSession(body);
      this.session = body.id;
    }
    if (topic === "result") {
      this.#calls.get(body.n)?.(body);
      this.#calls.delete(body.n);
    } else {
      this.#handlers.onMessage(topic, body, ageS);
    }
  }

  #lose(refusal) {
    this.close();
    this.#handlers.onClose();
    if (refusal) this.#handlers.onRefusal(refusal);
    else this.#after(RETRY_MS, () => this.connect());
  }

  close() {
    clearTimeout(this.#timer);
    this.isOpen = false;
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    for (const resolve of this.#calls.values()) resolve({ ...NO_LINK, unsure: true });
    this.#calls.clear();
  }

  #after(delayMs, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delayMs);
  }
}
