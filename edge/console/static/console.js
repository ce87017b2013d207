// The operator's console: joins the socket to the panels.

import { drawAlerts, wireAlerts } from "./console_alerts.js";
import { drawEstimate } from "./console_charts.js";
import { drawControls, forgetControls, wireControls } from "./console_controls.js";
import { Lock } from "./console_lock.js";
import { drawMicrophone, wireMicrophone } from "./console_microphone.js";
import { drawSensors } from "./console_sensors.js";
import { State } from "./console_state.js";
import { drawStatus } from "./console_status.js";
import { followTraces } from "./console_traces.js";
import { ago, capital, learnLabels, percent, plain, reasonFor } from "./console_words.js";
import { $, fill, html, ignoreSecondPresses } from "./dom.js";
import { Face } from "./face.js";
import { Link } from "./link.js";

const DRAW_MS = 250;

const state = new State();
const face = new Face($("face"));
let shownExpression = null;

function drawAgent() {
  const [expression, response] = [state.current("expression"), state.last("response")];
  if (expression !== shownExpression) {
    if (expression) face.show(expression, state.last("info").blendshapes);
    else face.relax();
    shownExpression = expression;
  }
  $("agent").classList.toggle("old", !expression && state.absence("expression") !== "Waiting");
  if (expression) {
    const { id, intensity, answering, overridden } = expression;
    const notes = [id !== "neutral" && percent(intensity), answering ? "answering" : "listening", overridden && "overridden"];
    fill($("expression"), capital(plain(id)), html("small", {}, notes.filter(Boolean).join(" · ")));
  } else {
    fill($("expression"), "No current face", html("small", {}, state.absence("expression").toLowerCase()));
  }
  fill($("response"), response ? [html("blockquote", {}, response.text), html("p", { class: "soft" }, reasonFor(response))] : []);
  fill($("response-age"), response ? `Said ${ago(state.ageS("response"))}` : "No response yet.");
}

function draw() {
  drawAlerts(state);
  drawStatus(state);
  drawEstimate(state);
  drawAgent();
  drawSensors(state);
  drawMicrophone(state);
  drawControls(state);
}

const link = new Link("operator", {
  onMessage(topic, body, ageS) {
    if (topic === "info") learnLabels(body.labels);
    face.hear(topic, body);
    state.hear(topic, body, ageS);
    if (topic === "hello") lock.open(body.key);
    if (topic === "alerts") drawAlerts(state); // A hidden tab's timers are slow.
    if (topic === "study" || topic === "session") drawControls(state);
  },
  onSession(next) {
    state.forgetSession();
    face.hush();
    forgetControls(link.session, next);
  },
  onClose: () => state.lose(),
  onRefusal: (reason) => lock.refuse(reason),
});
const lock = new Lock(link);

ignoreSecondPresses();
wireAlerts(link);
wireMicrophone(link, state);
wireControls(link, state);
followTraces(link, state);
draw();
setInterval(draw, DRAW_MS);
document.addEventListener("visibilitychange", draw);
