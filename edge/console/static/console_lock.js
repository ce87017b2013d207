// The console is open only to the tab that was let in, and only until that tab leaves it.
//
// The server answers a password or a one-time address with a key. That is kept in memory, because
// Back, a copied tab and a reopened one all bring a tab's storage with them. It is in storage only
// for the moment of a reload.

import { $, kept } from "./dom.js";

const RELOAD_MS = 10_000;

export class Lock {
  #key = "";
  #link;

  constructor(link) {
    this.#link = link;
    $("login").onsubmit = (event) => {
      event.preventDefault();
      link.connect($("password").value);
      event.target.reset();
    };
    addEventListener("pagehide", () => {
      kept.set("reload", this.#key ? { key: this.#key, atMs: Date.now() } : null);
      link.close();
      this.#close("");
    });
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    addEventListener("hashchange", () => this.#enter(this.#key));

    const left = kept.get("reload");
    kept.set("reload", null);
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    this.#enter(isReload && Date.now() - left?.atMs < RELOAD_MS ? left.key : "");
  }

  open(key) {
    this.#key = this.#link.key = key;
    $("login").hidden = true;
    $("app").hidden = false;
  }

  /** A tab that is in stays in, if it was only given an address that is used up. */
  refuse(reason) {
    if (this.#key && this.#key !== this.#link.key) this.#link.connect(this.#key);
    else this.#close(reason);
  }

  #close(reason) {
    this.#key = this.#link.key = "";
    $("app").hidden = true;
    $("login").hidden = false;
    $("login-error").textContent = reason;
    $("login-fields").hidden = !/password|tries/.test(reason);
    $("password").select();
  }

  #enter(key) {
    const invitation = location.hash.slice(1);
    history.replaceState(null, "", "/");
    this.#key = key;
    this.#link.connect(invitation || key); // Always used up, as the history now has it.
  }
}
