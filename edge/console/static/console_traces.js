// The live signals. The page asks for a picture when it has drawn the last, so none can pile up.

import { plain } from "./console_words.js";
import { $, fill, html } from "./dom.js";

const EVERY_MS = 200;
const MARGIN = { left: 52, right: 14, top: 6, bottom: 20 };
const SITE_PX = 19;
const UNITS = { uV: "µV", uS: "µS" };

const figures = new Map();

function channelsOf({ points, channels }) {
  const all = new Float32Array(Uint8Array.from(atob(points), (letter) => letter.charCodeAt(0)).buffer);
  const each = all.length / channels.length;
  return channels.map((_, n) => all.subarray(n * each, (n + 1) * each));
}

/** The least of 1, 2 and 5 times a power of ten that is no smaller than `size`. */
function rounded(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= size * 0.999);
}

/** Round limits that hold all the values, and the step between their labels. */
function scaleOf(values, leastSpan) {
  const finite = values.filter(Number.isFinite);
  const [least, most] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
  const span = Math.max(most - least, leastSpan, Math.abs(most) / 1e5) || 1;
  const [middle, step] = [(least + most) / 2, rounded(span / 4)];
  const bottom = least >= 0 ? Math.max(0, middle - span / 2) : middle - span / 2;
  return { low: step * Math.floor(bottom / step), high: step * Math.ceil((bottom + span) / step), step };
}

class Chart {
  constructor(canvas, lengthS) {
    const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    this.pen = canvas.getContext("2d");
    this.pen.scale(ratio, ratio);
    Object.assign(this.pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
    this.style = getComputedStyle(canvas);
    [this.right, this.bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    this.height = this.bottom - MARGIN.top;
    this.xOf = (timeS) => this.right + (timeS / lengthS) * (this.right - MARGIN.left);
    const stepS = rounded(lengthS / 5);
    for (let agoS = 0; agoS <= lengthS; agoS += stepS) {
      const x = this.xOf(-agoS);
      this.line([[x, MARGIN.top], [x, this.bottom]], this.colour("line"));
      this.label(agoS ? `−${agoS} s` : "now", x, this.bottom + 12, "center");
    }
  }

  colour(name) {
    return this.style.getPropertyValue(`--${name}`);
  }

  label(words, x, y, textAlign = "right", colour = this.colour("soft")) {
    Object.assign(this.pen, { textAlign, fillStyle: colour }).fillText(words, x, y);
  }

  /** It is broken wherever a point is not a number. */
  line(points, strokeStyle, lineWidth = 1) {
    const pen = Object.assign(this.pen, { strokeStyle, lineWidth });
    pen.beginPath();
    let isDown = false;
    for (const [x, y] of points) {
      if (Number.isFinite(y)) pen[isDown ? "lineTo" : "moveTo"](x, y);
      isDown = Number.isFinite(y);
    }
    pen.stroke();
  }
}

/** Each function draws, and returns the scale in words. */
function drawOne(chart, trace, [values], place) {
  const { low, high, step } = scaleOf(values, trace.least_span);
  const yOf = (value) => chart.bottom - ((value - low) / (high - low)) * chart.height;
  const short = (value) => `${+value.toPrecision(7)}`;
  for (let n = Math.round(low / step); n <= Math.round(high / step); n++) {
    chart.line([[MARGIN.left, yOf(n * step)], [chart.right, yOf(n * step)]], chart.colour("line"));
    chart.label(short(n * step), MARGIN.left - 6, yOf(n * step));
  }
  chart.line(place(values, yOf), chart.style.color, 1.6);
  for (const beatS of trace.beats_s.filter((timeS) => timeS >= -trace.length_s)) {
    chart.label("▼", chart.xOf(beatS), MARGIN.top + 3, "center", chart.colour("ink"));
  }
  return `${short(low)} to ${short(high)} ${trace.unit}`;
}

/** One scale for all, so that a bad electrode stands out. It may not cover more than its neighbours. */
function drawSites(chart, trace, channels, place, bad) {
  const [rowPx, perRow] = [chart.height / channels.length, Number($("site-scale").value)];
  channels.forEach((values, n) => {
    const [site, middle] = [trace.channels[n], MARGIN.top + (n + 0.5) * rowPx];
    const yOf = (value) => middle - rowPx * Math.max(-1, Math.min(1, value / perRow));
    chart.label(bad.has(site) ? `■ ${site}` : site, MARGIN.left - 6, middle, "right", chart.colour(bad.has(site) ? "bad" : "ink"));
    chart.line(place(values, yOf), bad.has(site) ? chart.colour("bad") : chart.style.color);
  });
  return `rows ${perRow} ${trace.unit} apart`;
}

function figureFor({ signal, has_sites: hasSites }) {
  if (!figures.has(signal)) {
    const figure = html("figure", { id: `trace-${signal}`, class: signal }, html("figcaption"), html("canvas", { role: "img" }));
    figures.set(signal, figure);
    $(hasSites ? "site-traces" : "other-traces").append(figure);
  }
  return figures.get(signal);
}

function drawTrace(state, given) {
  const trace = { ...given, unit: UNITS[given.unit] ?? given.unit };
  const [caption, canvas] = figureFor(trace).children;
  const first = Math.max(0, Math.ceil((-trace.length_s - trace.start_s) / trace.step_s));
  const channels = channelsOf(trace).map((values) => values.subarray(first));
  canvas.style.minHeight = `${Math.max(130, channels.length * SITE_PX + MARGIN.top + MARGIN.bottom)}px`;
  const chart = new Chart(canvas, trace.length_s);
  const place = (values, yOf) => Array.from(values, (value, n) => [chart.xOf(trace.start_s + (first + n) * trace.step_s), yOf(value)]);
  const qualities = Object.values(state.current("health")?.devices ?? {}).map((device) => device.quality[trace.signal]);
  const bad = new Set(qualities.flatMap((quality) => quality?.bad_channels ?? []).map(({ site }) => site));
  const scale = (trace.has_sites ? drawSites : drawOne)(chart, trace, channels, place, bad);
  const hasData = channels[0].some(Number.isFinite);
  const notes = hasData ? [scale, trace.note].filter(Boolean).join(" · ") : "no data";
  fill(caption, html("strong", {}, plain(trace.signal)), " ", hasData && trace.value, html("small", {}, notes));
  canvas.ariaLabel = `The last ${trace.length_s} s of ${trace.channels.join(", ")}`;
}

function draw(state, traces, problem) {
  for (const [signal, figure] of figures) {
    if (!traces.some((trace) => trace.signal === signal) && figures.delete(signal)) figure.remove();
  }
  $("site-scale-label").hidden = !traces.some((trace) => trace.has_sites);
  fill($("traces-problem"), problem ?? (!traces.length && "No samples have come in this session."));
  for (const trace of traces) drawTrace(state, trace);
}

export async function followTraces(link, state) {
  for (;;) {
    const paused = new Promise((resolve) => setTimeout(resolve, EVERY_MS));
    $("signals").hidden = !Object.values(state.last("info")?.devices ?? {}).some(Boolean);
    if (!state.isLive || document.hidden || $("signals").hidden || !$("signals").open) {
      draw(state, [], "Nothing is current.");
    } else {
      const { ok, error, session, traces } = await link.call("traces");
      draw(state, ok && session === link.session ? traces : [], error);
    }
    await paused;
  }
}
