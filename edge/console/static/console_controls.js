// The operator's requests, each with its outcome beside it, and the study's panel.

import { drawWizard, wireWizard } from "./console_wizard.js";
import { $, fill, html, scale } from "./dom.js";

const RATINGS = {
  arousal: { text: "Arousal", low: "Very calm", high: "Very stirred" },
  valence: { text: "Valence", low: "Very unpleasant", high: "Very pleasant" },
};
const STAGES = {
  waiting: "Waiting for the daemon",
  welcome: "Welcome page",
  baseline: "Taking the baseline",
  ready: "Waiting for the participant to go on",
  talk: "Talking",
  closing: "The agent is finishing",
  form: "Answering questions",
  saving: "Saving",
  held: "Waiting for you",
};
const CONTINUING = { baseline: "Go on without waiting", talk: "End the talk" };
const SURE = {
  skip: "Skip this? Its questions will not be asked.",
  end: "End the session before the study is finished? Whatever is ticked on an open form is saved. The same command resumes it later.",
};
// A second calibration would be answered without its results, and the study never asks the daemon.
const SENT_ONCE = ["calibrate", "study"];
const WANTED_MS = 20_000; // Any later, a mark or a line would be out of place.

// The session that this page's own Start or End has ended. The reply may come before the next one.
let ended = null;

function report(place, { ok, error, warning, unsure }, words) {
  $(place).className = `result ${ok ? (warning ? "warn" : "good") : "error"}`;
  $(place).textContent = ok ? [words, warning].filter(Boolean).join("\n") : `${unsure ? "Not confirmed" : "Refused"}: ${error}`;
}

export function wireControls(link, state) {
  const waiting = new Set();
  /**
   * Resolves to null if the same request is still waiting, or if the session has changed meanwhile:
   * the result is then not this person's.
   */
  async function call(place, verb, fields) {
    const session = link.session;
    const request = JSON.stringify([session, verb, fields]);
    if (waiting.has(request)) return null;
    waiting.add(request);
    const onSlow = () => session === link.session && report(place, { ok: true, warning: "Waiting for the daemon. There is no need to press again." });
    const lastMs = Date.now() + WANTED_MS;
    const isWanted = () => Date.now() < lastMs;
    const result = await (SENT_ONCE.includes(verb) ? link.call(verb, fields) : link.deliver(verb, fields, { onSlow, isWanted }));
    waiting.delete(request);
    const hasEnded = result.ok && verb.startsWith("session_");
    if (hasEnded) ended = session;
    return hasEnded || session === link.session ? result : null;
  }
  async function ask(place, verb, fields, words) {
    const result = await call(place, verb, fields);
    if (result) report(place, result, words);
    return result?.ok;
  }
  const inSession = (...request) => ask("controls-result", ...request);
  const onSubmit = (id, action) => $(id).addEventListener("submit", (event) => (event.preventDefault(), action(event.target)));
  const mayEnd = () => {
    const name = state.last("session")?.pseudonym;
    return !name || confirm(`End the session of ${name}? Their baseline and calibration end with it.`);
  };

  fill($("first-condition"), [...$("condition").options].slice(1).map((option) => option.cloneNode(true)));
  onSubmit("session-form", async (form) => {
    const fields = { pseudonym: $("pseudonym").value.trim() || null, condition: $("first-condition").value };
    if (mayEnd() && (await inSession("session_start", fields, "The session has begun."))) form.reset();
  });
  $("session-end").onclick = () => mayEnd() && inSession("session_end", {}, "The session has ended.");
  $("go-on").onclick = () => inSession("go_on", {}, "The agent goes on.");
  onSubmit("topic-form", async (form) => {
    if (await inSession("topic", { topic: $("topic").value.trim() || null }, "The topic is set.")) form.reset();
  });
  $("topic-end").onclick = () => inSession("topic", { topic: null }, "The topic is cleared.");
  onSubmit("mark-form", async (form) => {
    const label = $("label").value.trim() || "mark";
    if (await inSession("mark", { label }, `Marked “${label}” at ${new Date().toLocaleTimeString()}.`)) form.reset();
  });
  for (const [id, field] of [["condition", "condition"], ["override", "state"]]) {
    $(id).onchange = async () => {
      await inSession(id, { [field]: $(id).value || null }, `The ${id} is ${$(id).value || "off"}.`);
      delete $(id).dataset.shown; // After a refusal, it goes back to what the daemon has.
    };
  }

  wireWizard(ask, state);

  $("baseline").onclick = () => ask("calibration-result", "baseline", {}, "The baseline has begun.");
  fill($("ratings"), Object.entries(RATINGS).map(([axis, item]) => scale(axis, item, 5)));
  onSubmit("rating-form", async (form) => {
    const given = [...new FormData(form)].map(([axis, value]) => [axis, Number(value)]);
    const words = `Saved: ${given.map((pair) => pair.join(" ")).join(", ")}.`;
    if (await ask("calibration-result", "rating", Object.fromEntries(given), words)) form.reset();
  });
  async function calibrate(force) {
    report("calibration-result", { ok: true }, "Fitting…");
    $("calibrate").disabled = $("calibrate-anyway").hidden = true;
    const result = await call("calibration-result", "calibrate", { force });
    if (!result) return;
    const { bundle, arousal, valence } = result.calibration ?? {};
    const outcome = bundle ? `Now using ${bundle}, until the session ends.` : "The bundle is unchanged.";
    report("calibration-result", result, [...(result.lines ?? []), outcome].join("\n"));
    if (result.ok && !bundle) $("calibration-result").className = "result warn";
    $("calibrate").disabled = false;
    $("calibrate-anyway").hidden = ![arousal, valence].some((axis) => axis && !axis.used && axis.p_value !== null);
  }
  $("calibrate").onclick = () => calibrate(false);
  $("calibrate-anyway").onclick = () => calibrate(true);

  for (const button of $("study-actions").children) {
    button.onclick = () => {
      const [action, { screen }] = [button.value, state.last("study")];
      if (SURE[action] && !confirm(SURE[action])) return;
      ask("study-result", "study", { action, screen }, "");
    };
  }
}

export function forgetControls(lastId, next) {
  if (next.pseudonym) $("session-form").reset(); // It is about the next person, so it outlasts an End.
  for (const id of ["topic-form", "mark-form", "rating-form", "say-form"]) $(id).reset();
  for (const id of ["calibration-result", "study-result", "wizard-result"]) fill($(id));
  if (lastId !== ended) fill($("controls-result"));
  $("calibrate").disabled = false;
  $("calibrate-anyway").hidden = true;
}

function studySteps(rows) {
  return [...new Set(rows.map((row) => row.condition))].map((condition) => {
    const steps = rows
      .filter((row) => row.condition === condition)
      .map(({ topic, state }) =>
        html("li", { class: state }, state === "done" && "✓ ", topic ?? "questions on the agent", html("span", { class: "unseen" }, ` (${state})`)),
      );
    return html("ol", {}, html("li", { class: "condition" }, condition), steps);
  });
}

function drawStudy(state, study) {
  const isOver = study.stage === "over";
  const isKnown = state.isLinked || isOver;
  const stage = isOver ? (study.finished ? "Finished" : "Ended early") : isKnown ? STAGES[study.stage] : "Unknown";
  const lacksPage = state.isLinked && !isOver && !state.last("link")?.participant;
  $("study").classList.toggle("held", study.stage === "held");
  $("study").classList.toggle("old", !isKnown);
  fill(
    $("study-now"),
    html("p", { class: "headline" }, stage, html("small", {}, `${study.pseudonym} · ${study.name}`)),
    [study.held, state.isLinked && study.problem].map((words) => words && html("p", { class: "error" }, words)),
    lacksPage && html("p", { class: "warn" }, "No participant's page is in use. Open it, and touch it once."),
  );
  fill($("study-steps"), studySteps(study.rows));
  for (const button of $("study-actions").children) {
    button.disabled = !state.isLinked || !study.actions.includes(button.value);
  }
  fill($("study-actions").firstElementChild, CONTINUING[study.stage] ?? "Continue");
}

export function drawControls(state) {
  const [session, study] = [state.current("session"), state.last("study")];
  for (const fieldset of document.querySelectorAll(".needs-daemon")) fieldset.disabled = !state.isLive;
  $("studys-own").disabled = $("condition").disabled = Boolean(study);
  for (const id of ["condition", "override"]) {
    const value = session?.[id] ?? "";
    // Only on a change, which would otherwise undo a choice that is being made.
    if ($(id).dataset.shown !== value) $(id).value = $(id).dataset.shown = value;
  }
  fill($("topics"), (state.last("info")?.topics ?? []).map((value) => html("option", { value })));
  const model = state.current("info")?.model;
  fill($("model"), model ? ["The bundle in use is ", html("strong", {}, model.id), "."] : []);
  drawWizard(state);
  $("study").hidden = !study;
  if (study) drawStudy(state, study);
}
