// The estimate on its plane, and each signal's vote over time.

import { HISTORY_S, nowS } from "./console_state.js";
import { ago, capital, percent, plain } from "./console_words.js";
import { $, fill, html, svg } from "./dom.js";

const AXES = ["arousal", "valence"];
const TRAIL_S = 60;
const MOST_TRAIL_POINTS = 40;
const PLANE = { x: 26, y: 18, width: 310, height: 240 };
const CHART = { x: 36, y: 22, width: 350, height: 124 };
const CORNERS = { HALV: [0, 1], HAHV: [1, 1], LALV: [0, 0], LAHV: [1, 0] };

const across = (box, share) => +(box.x + share * box.width).toFixed(1);
const up = (box, share) => +(box.y + (1 - share) * box.height).toFixed(1);
const shareOf = (affect, axis) => (affect[axis].known ? affect[axis].p_high : null);
const text = (x, y, words, attributes) => svg("text", { x, y, ...attributes }, words);

/** An axis that is unknown has no coordinate, rather than the middle. */
function placeOf(affect) {
  const [arousal, valence] = AXES.map((axis) => shareOf(affect, axis));
  const inset = (share) => 0.03 + 0.94 * share;
  return { x: valence === null ? null : across(PLANE, inset(valence)), y: arousal === null ? null : up(PLANE, inset(arousal)) };
}

function trail(history) {
  const recent = history.filter(({ atS }) => nowS() - atS < TRAIL_S);
  const every = Math.ceil(recent.length / MOST_TRAIL_POINTS);
  let before = {};
  return recent
    .filter((_, n) => (recent.length - 1 - n) % every === 0)
    .flatMap(({ atS, body }) => {
      const [{ x, y }, from] = [placeOf(body), before];
      const look = { class: "trail", opacity: (0.05 + 0.5 * (1 - (nowS() - atS) / TRAIL_S)).toFixed(2) };
      before = x && y ? { x, y } : {};
      if (x && y) {
        return [svg("circle", { cx: x, cy: y, r: 2, ...look }), from.x && svg("path", { d: `M${from.x} ${from.y}L${x} ${y}`, ...look })];
      }
      // With one axis, the past is a row of ticks along that axis.
      if (y) return svg("path", { d: `M${PLANE.x} ${y}h22`, ...look });
      return x && svg("path", { d: `M${x} ${up(PLANE, 0)}v-22`, ...look });
    });
}

function marker(affect) {
  const { x, y } = placeOf(affect);
  if (x && y) return svg("circle", { class: "now", cx: x, cy: y, r: 9 });
  if (y) return svg("rect", { class: "band", ...PLANE, y: y - 3, height: 6 });
  return x && svg("rect", { class: "band", ...PLANE, x: x - 3, width: 6 });
}

function drawPlane(state, affect) {
  const [middleX, middleY] = [across(PLANE, 0.5), up(PLANE, 0.5)];
  const lit = Object.values(CORNERS).filter(([right, top]) => {
    const fits = (axis, isHigh) => [null, isHigh ? "high" : "low"].includes(affect[axis].level);
    return affect && AXES.some((axis) => affect[axis].known) && fits("valence", right) && fits("arousal", top);
  });
  const label = (axis) => (affect && !affect[axis].known ? `${axis} unknown` : `low  ←  ${axis}  →  high`);
  const now = affect && marker(affect);
  fill(
    $("plane"),
    svg("rect", { class: "field", ...PLANE }),
    lit.map(([right, top]) =>
      svg("rect", { class: "quadrant", x: across(PLANE, right / 2), y: up(PLANE, (top + 1) / 2), width: PLANE.width / 2, height: PLANE.height / 2 }),
    ),
    svg("path", { class: "grid", d: `M${middleX} ${PLANE.y}v${PLANE.height}M${PLANE.x} ${middleY}h${PLANE.width}` }),
    Object.entries(CORNERS).map(([name, [right, top]]) =>
      text(across(PLANE, 0.25 + right / 2), up(PLANE, top) + (top ? -6 : 14), `${plain(name)} · ${name}`),
    ),
    text(middleX, 291, label("valence")),
    text(0, 0, label("arousal"), { transform: `translate(15 ${middleY}) rotate(-90)` }),
    affect ? trail(state.history) : [],
    now || text(middleX, middleY + 8, (affect ? "Unknown" : state.absence("affect")).toUpperCase(), { class: "stamp" }),
  );
}

function headline(state, affect) {
  if (!affect) {
    const last = state.last("affect") && `the last came ${ago(state.ageS("affect"))}`;
    return ["No current estimate", last && html("small", {}, last)];
  }
  if (affect.state) return [plain(affect.state), html("small", {}, affect.state)];
  const [known, other] = affect.arousal.known ? AXES : AXES.toReversed();
  if (!affect[known].known) return [html("span", { class: "warn" }, "Unknown")];
  return [capital(`${affect[known].level} ${known}`), html("small", {}, `${other} unknown`)];
}

function axisFacts(affect, axis) {
  const { known, level, p_high: share, reason } = affect?.[axis] ?? {};
  const isHeld = level === "high" ? share < 0.5 : share > 0.5;
  const words = known ? `${capital(level)} (${isHeld ? "held; " : ""}${percent(share)} likely high)` : `Unknown: ${plain(reason)}`;
  return [html("dt", {}, capital(axis)), html("dd", { class: affect && !known ? "warn" : null }, affect ? words : "–")];
}

const votersOf = (state) => [...Object.keys(state.last("affect")?.modalities ?? {}), "fused"];
const voteOf = (affect, voter, axis) => (voter === "fused" ? affect[axis].p_high : (affect.modalities[voter]?.[axis] ?? null));

function drawVotes(state, axis) {
  const longestGapS = 2 * state.last("info")?.hop_s + 1;
  const endS = Math.ceil(nowS());
  const lines = votersOf(state).map((voter) => {
    let lastS = -Infinity;
    const moves = state.history.map(({ atS, body }) => {
      const share = endS - atS > HISTORY_S ? null : voteOf(body, voter, axis);
      const isJoined = atS - lastS < longestGapS;
      lastS = share === null ? -Infinity : atS;
      if (share === null) return "";
      const point = `${across(CHART, 1 - (endS - atS) / HISTORY_S)} ${up(CHART, share)}`;
      return isJoined ? `L${point}` : `M${point}h0`;
    });
    return svg("path", { class: `vote ${voter}`, d: moves.join("") || null });
  });
  fill(
    $(`${axis}-votes`),
    text(CHART.x, 14, capital(axis), { class: "title" }),
    svg("rect", { class: "field", ...CHART }),
    svg("path", { class: "grid", d: `M${CHART.x} ${up(CHART, 0.5)}h${CHART.width}` }),
    [0, 0.5, 1].map((share) => text(17, up(CHART, share) + 4, percent(share))),
    ["−3 min", "−2 min", "−1 min", "now"].map((words, n) => text(across(CHART, n / 3), 163, words)),
    lines,
  );
}

function voteRow(affect, voter) {
  const { reason, out_of_range: isFar } = affect?.modalities[voter] ?? {};
  const shares = AXES.map((axis) => (affect ? voteOf(affect, voter, axis) : null));
  const key = svg("svg", { width: 28, height: 8, "aria-hidden": "true" }, svg("path", { class: `vote ${voter}`, d: "M2 4H26" }));
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, key, plain(voter)),
    shares.map((share) => html("td", {}, share === null ? "–" : percent(share))),
    html("td", {}, reason ? plain(reason) : isFar && "far from the training data"),
  );
}

export function drawEstimate(state) {
  const affect = state.current("affect");
  for (const card of ["estimate", "votes"]) $(card).classList.toggle("old", !affect && state.absence("affect") !== "Waiting");
  fill($("state"), headline(state, affect));
  drawPlane(state, affect);
  fill($("axes"), AXES.flatMap((axis) => axisFacts(affect, axis)));
  for (const axis of AXES) drawVotes(state, axis);
  const heads = ["Now", "Arousal", "Valence", "Note"].map((head) => html("th", { scope: "col" }, head));
  fill($("votes-now"), html("thead", {}, html("tr", {}, heads)), html("tbody", {}, votersOf(state).map((voter) => voteRow(affect, voter))));
}
