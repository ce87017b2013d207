// What the operator must attend to. The daemon keeps each alert until any console acknowledges it.

import { $, fill, html } from "./dom.js";

const HEADS = {
  self_harm: "Attend to the participant now.",
  abuse: "Abuse or violence.",
  other_at_risk: "Someone else may be in danger.",
  medical: "A medical emergency?",
  stop: "A wish to stop.",
};
const HOLDS = { alert: "after an alert", stop: "after a wish to stop" };

function row({ id, kind, pseudonym, message, raised_at: raisedAt }) {
  const when = new Date(raisedAt * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  return html(
    "div",
    { class: `alert ${kind}` },
    html("p", {}, html("strong", {}, HEADS[kind]), ` ${message}`, html("small", {}, `${pseudonym ?? "No pseudonym"}, ${when}`)),
    html("button", { value: id }, "I have attended to it"),
  );
}

export function drawAlerts(state) {
  const standing = state.last("alerts")?.standing ?? [];
  $("alert").hidden = !standing.length;
  fill($("alert-list"), standing.map(row));
  if (!standing.length) fill($("alert-error"));
  const title = standing.length ? "ALERT: attend to the participant" : "affectd console";
  if (document.title !== title) document.title = title;

  const held = state.current("session")?.held;
  const inStudy = Boolean(state.last("study"));
  $("held").hidden = !held;
  $("go-on").hidden = inStudy;
  fill($("held-text"), held && `It asks nothing more, ${HOLDS[held]}.${inStudy ? " The study's buttons let it go on." : ""}`);
}

export function wireAlerts(link) {
  $("alert-list").onclick = async ({ target }) => {
    if (!target.matches("button")) return;
    const { ok, error } = await link.call("acknowledge", { alert: target.value });
    fill($("alert-error"), !ok && `The alert still stands. ${error}`);
  };
}
