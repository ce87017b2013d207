// Wizard of Oz: the operator speaks through the agent.

import { capital, plain } from "./console_words.js";
import { $, fill, html } from "./dom.js";

/** `ask` reports the outcome, and resolves to whether the daemon took the request. */
export function wireWizard(ask, state) {
  const say = (text, face) => ask("wizard-result", "say", { text, face: face || $("say-face").value || null, operator: true }, "Said.");
  $("say-form").onsubmit = async (event) => {
    event.preventDefault();
    const text = $("say-text").value;
    const isSaid = text.trim() && (await say(text));
    // The next line may have been begun meanwhile.
    if (isSaid && $("say-text").value.startsWith(text)) $("say-text").value = $("say-text").value.slice(text.length);
  };
  $("lines").onclick = ({ target }) => {
    const line = state.last("hello").lines[target.closest("button")?.value];
    if (line) say(line.text, line.face);
  };
}

function lineButton({ text, face, label }, n, faces) {
  const isUnknown = face && faces && !faces.includes(face);
  const note = face && html("small", { class: isUnknown ? "bad" : "soft" }, isUnknown ? `no face is named ${face}` : plain(face));
  return html("button", { type: "button", value: n, title: text }, label ?? text, note);
}

export function drawWizard(state) {
  const [info, turn] = [state.last("info"), state.last("turn")];
  const options = (info?.faces ?? []).map((value) => html("option", { value }, capital(plain(value))));
  if (info) fill($("say-face"), html("option", { value: "" }, "The agent's own"), options);
  fill($("lines"), (state.last("hello")?.lines ?? []).map((line, n) => lineButton(line, n, info?.faces)));
  if (info?.dialog.mode !== "external") {
    fill($("heard"), info && 'The agent also answers by itself. With dialog.mode = "external", it leaves every reply to you.');
  } else {
    const words = turn?.text ? html("q", {}, turn.text) : turn?.text === "" ? "silence" : "words that are not shown";
    fill($("heard"), turn ? ["The person's last turn: ", words] : "The person has not had a turn yet.");
  }
}
