// The devices, the head map and the baseline.

import { capital, plain } from "./console_words.js";
import { $, fill, html, svg } from "./dom.js";

// Rows of the 10-10 system, in steps from the vertex towards the nose.
const ROWS = { N: 5, Fp: 4, AF: 3, F: 2, FT: 1, FC: 1, T: 0, C: 0, TP: -1, CP: -1, P: -2, PO: -3, O: -4, I: -5 };
const RIM = 86;
const BASELINES = {
  unused: "This bundle needs no baseline",
  pending: "No baseline yet",
  provisional: "Provisional baseline. Take one when the sensors are fitted",
  measured: "Baseline measured",
};

/** A row runs from its place on the midline to its place on the ring through Fpz, T7 and Oz. */
function positionOf(site) {
  const [, row, place] = /^([A-Za-z]+?)(z|\d+)$/.exec(site) ?? [];
  if (!Object.hasOwn(ROWS, row)) return null;
  const middle = (-RIM * ROWS[row]) / 4;
  if (place === "z") return [0, middle];
  const angle = (Math.PI / 10) * Math.max(1, 5 - Math.abs(ROWS[row]));
  const isPole = Math.abs(ROWS[row]) >= 4;
  const outwards = isPole ? Math.abs(ROWS[row]) / 4 : Math.ceil(place / 2) / 4;
  const end = [(place % 2 ? -RIM : RIM) * Math.sin(angle), -Math.sign(ROWS[row]) * RIM * Math.cos(angle)];
  return isPole ? end.map((part) => part * outwards) : [end[0] * outwards, middle + (end[1] - middle) * outwards];
}

function drawHead(sites, device) {
  const quality = device?.state === "streaming" ? Object.values(device.quality)[0] : null;
  const bad = new Set(quality?.bad_channels.map(({ site }) => site));
  const others = !quality || ["absent", "warming_up"].includes(quality.reason) ? "unknown" : quality.usable ? "good" : "warn";
  const r = sites.length > 24 ? 9.5 : 13;
  const electrodes = sites.map((site) => {
    const position = positionOf(site);
    // A bad channel differs in shape too, for those who cannot tell red from green.
    const shape = bad.has(site) ? svg("rect", { x: -r, y: -r, width: 2 * r, height: 2 * r, rx: 2 }) : svg("circle", { r });
    const look = { class: bad.has(site) ? "bad" : others, "data-site": site, transform: `translate(${position})` };
    return position && svg("g", look, shape, svg("text", { y: 3.4 }, site));
  });
  fill(
    $("head"),
    svg("path", { class: "skull", d: "M-13-104L0-120 13-104M-104-18c-16-8-16 44 0 36M104-18c16-8 16 44 0 36" }),
    svg("circle", { class: "skull", r: 106 }),
    svg("path", { class: "grid", d: "M-106 0H106M0-106V106" }),
    svg("text", { x: -126, y: 4 }, "L"),
    svg("text", { x: 126, y: 4 }, "R"),
    electrodes,
  );
}

function signalLine(signal, { usable, reason, warning, bad_channels: bad }) {
  const verdict = usable ? "usable" : plain(reason);
  const faults = bad.map(({ site, reason: why }) => `${site} ${plain(why)}`).join(", ");
  return html(
    "p",
    {},
    `${plain(signal)}: `,
    html("span", { class: usable ? "good" : reason === "warming_up" ? "soft" : "bad" }, verdict),
    warning && html("span", { class: "warn" }, `, but ${plain(warning)}`),
    faults && html("span", { class: "bad" }, `. Left out: ${faults}`),
  );
}

function deviceBlock(name, device) {
  const state = device?.state ?? "unknown";
  const tone = { streaming: "good", not_configured: "soft", unknown: "soft", connecting: "warn" }[state] ?? "bad";
  const title = html("h3", {}, plain(name), html("span", { class: tone }, capital(plain(state))));
  if (state !== "streaming") {
    return html("div", { class: "device" }, title, device?.problem && html("p", { class: "small" }, device.problem));
  }
  const figures = [`${Math.round(device.rate_hz)} Hz`, `${device.lost_samples} samples lost`, device.battery_v && `battery ${device.battery_v} V`];
  return html(
    "div",
    { class: "device" },
    title,
    Object.entries(device.quality).map(([signal, quality]) => signalLine(signal, quality)),
    html("p", { class: "soft small" }, figures.filter(Boolean).join(" · ")),
  );
}

export function describeBaseline({ collecting, remaining_s: leftS, state }) {
  if (!collecting) return BASELINES[state];
  return leftS === null ? "Baseline: waiting for a usable signal" : `Baseline: ${Math.ceil(leftS)} s to go`;
}

export function drawSensors(state) {
  const health = state.current("health");
  $("sensors").classList.toggle("old", !health && state.absence("health") !== "Waiting");
  const devices = state.last("info")?.devices ?? {};
  const qualitiesOf = (name) => Object.values(state.last("health")?.devices[name]?.quality ?? {});
  const sitesOf = (name) => qualitiesOf(name)[0]?.sites ?? devices[name]?.channels ?? [];
  // A device that is not configured is no news if others give its signals.
  const shown = Object.keys(devices).filter((name) => devices[name] || !state.last("health") || qualitiesOf(name).length);
  const onHead = shown.find((name) => sitesOf(name).some(positionOf));
  drawHead(sitesOf(onHead), health?.devices[onHead]);
  fill($("devices"), shown.map((name) => deviceBlock(name, health?.devices[name])));
  fill($("baseline-text"), health ? describeBaseline(health.baseline) : "Baseline unknown");
  $("baseline-progress").value = health?.baseline.progress ?? 0;
}
