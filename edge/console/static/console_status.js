// The top of the console: what is wrong, in order of urgency, and the session at a glance.

import { microphoneBanners } from "./console_microphone.js";
import { describeBaseline } from "./console_sensors.js";
import { capital, plain } from "./console_words.js";
import { $, fill, html } from "./dom.js";

const ABSENCES = {
  no_link: "No connection",
  no_broker: "Broker lost",
  unknown: "No daemon",
  offline: "Daemon stopped",
  lost: "Daemon lost",
  silent: "Daemon silent",
};
const KERNELS = {
  compiling: ["warn", "Compiling", "A first start compiles the kernels, which can take minutes. Until then the body is unknown and a baseline waits. Recording and turns already work."],
  failed: ["bad", "Body unknown", "The kernels could not be made ready. Recording and turns go on. See the daemon's log, and restart it."],
};
const RECORDING = { on: ["good", "● Recording"], off: ["warn", "Not recording"], paused: ["warn", "Recording paused"] };

function absence(state) {
  if (state.presence === "starting") {
    return state.ageS("link") > 3 && ["warn", "Waiting", state.last("link")?.problem];
  }
  if (state.presence !== "no_link") {
    return ["bad", ABSENCES[state.presence], `${state.last("link").problem} Nothing below is current.`];
  }
  if (state.last("study")?.stage === "over") {
    return ["warn", "Study over", "The study has closed this console. It reconnects to the next one."];
  }
  return state.hasFailed && ["bad", ABSENCES.no_link, "This page cannot reach the console's server, and keeps trying. Nothing below is current."];
}

function breaks({ breaks: count, missed_s: missedS }) {
  return `The daemon restarted ${count > 1 ? `${count} times` : "once"} in this session, which lacks ${Math.ceil(missedS)} s.`;
}

function banners(state) {
  const [health, session, model] = [state.current("health"), state.current("session"), state.last("info")?.model];
  const { state: recording, problem, dropped_events: dropped } = health?.recording ?? {};
  const [warning, character] = [state.last("info")?.dialog.warning, state.isLinked && state.last("link")?.character];
  const lost = Object.entries(health?.devices ?? {}).filter(([, device]) => ["silent", "disconnected"].includes(device.state));
  return [
    !state.isLive && absence(state),
    KERNELS[health?.kernels],
    ["stalled", "failed"].includes(recording) && ["bad", `Recording ${recording}`, problem],
    recording === "paused" && ["warn", "Recording paused", problem],
    recording === "on" && problem && ["warn", "Recording", problem],
    dropped > 0 && ["bad", "Data lost", `${dropped} events of this session could not be recorded.`],
    ...lost.map(([name, device]) => ["bad", `${plain(name)} lost`, device.problem ?? "No samples are arriving."]),
    ...microphoneBanners(health?.microphone),
    state.isLive && !state.current("affect") && state.absence("affect") === "Stale" && ["warn", "Stale", "The daemon has stopped sending estimates."],
    warning && ["warn", "Language", warning],
    character && ["warn", "Drawn face shown", character],
    session?.breaks > 0 && ["warn", "Resumed", breaks(session)],
    session?.override && ["warn", "Override", `The agent acts on ${session.override}, whatever is estimated.`],
    session?.override_face && ["warn", "Override", `The agent shows the face ${session.override_face}, whatever is estimated.`],
    model?.synthetic && ["simulated", "Simulated", `The bundle “${model.id}” knows only simulated people. Its estimates say nothing about a real person.`],
  ].filter(Boolean);
}

function pills(state) {
  const [session, health] = [state.current("session"), state.current("health")];
  if (!session) return [ABSENCES[state.presence] ? ["bad", ABSENCES[state.presence]] : ["warn", "Waiting"]];
  const hasDevice = Object.values(state.last("info")?.devices ?? {}).some(Boolean);
  return [
    ["", session.pseudonym ?? "Unnamed session"],
    ["", capital(session.condition)],
    session.topic && ["", `Topic: ${session.topic}`],
    hasDevice && health?.baseline.collecting && ["warn", describeBaseline(health.baseline)],
    RECORDING[session.recording] ?? ["bad", `Recording ${plain(session.recording)}`],
    ["good", "Live"],
  ].filter(Boolean);
}

export function drawStatus(state) {
  const hello = state.last("hello");
  fill($("device-id"), hello?.device_id);
  if (hello) {
    $("avatar-link").href = hello.avatar;
    fill($("avatar-link"), $("avatar-link").href);
  }
  fill($("pills"), pills(state).map(([tone, words]) => html("li", { class: tone }, words)));
  fill($("banners"), banners(state).map(([tone, title, words]) => html("p", { class: `banner ${tone}` }, html("strong", {}, title), " ", words)));
}
