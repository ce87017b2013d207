// What the console knows. Every panel asks here whether a value is still current.

export const HISTORY_S = 180;
const HEALTH_FRESH_S = 4;

// Unlike performance.now(), this goes on while a tablet sleeps.
export const nowS = () => Date.now() / 1000;

export class State {
  /** Estimates as {atS, body}, oldest first. */
  history = [];
  isLinked = false;
  hasFailed = false;
  #latest = new Map();

  hear(topic, body, ageS) {
    const heard = { atS: nowS() - ageS, body };
    this.isLinked = true;
    if (topic === "hello") {
      this.history = [];
      // A server that has not reached the daemon does not know that the alerts still stand.
      this.#latest = new Map([...this.#latest].filter(([old]) => old === "alerts"));
    }
    this.#latest.set(topic, heard);
    if (topic === "affect") this.history.push(heard);
    while (this.history.length && this.history[0].atS < nowS() - HISTORY_S) this.history.shift();
  }

  forgetSession() {
    this.history = [];
    for (const old of ["health", "affect", "expression", "response", "turn"]) this.#latest.delete(old);
  }

  lose() {
    this.isLinked = false;
    this.hasFailed = true;
  }

  /** However old it is. */
  last(topic) {
    return this.#latest.get(topic)?.body ?? null;
  }

  ageS(topic) {
    return nowS() - (this.#latest.get(topic)?.atS ?? -Infinity);
  }

  get presence() {
    return this.isLinked ? (this.last("link")?.daemon ?? "starting") : "no_link";
  }

  get isLive() {
    return this.presence === "online";
  }

  /** Null unless it can be trusted to hold now. */
  current(topic) {
    const body = this.isLive ? this.last(topic) : null;
    const freshS = {
      health: HEALTH_FRESH_S,
      affect: 2 * this.last("info")?.hop_s + 1,
      expression: body?.valid_for_s,
    };
    return body && this.ageS(topic) <= (freshS[topic] ?? Infinity) ? body : null;
  }

  /** One word for why `current(topic)` is null. */
  absence(topic) {
    if (this.presence === "starting") return "Waiting";
    if (this.presence === "silent") return "Stale";
    if (!this.isLive) return "Lost";
    // What the daemon said before a restart is no sign that the new one has stopped.
    return this.last(topic)?.boot_id === this.last("session")?.boot_id && this.last(topic) ? "Stale" : "Waiting";
  }
}
