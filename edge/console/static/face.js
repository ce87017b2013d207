// The reference avatar's face: how it moves. It knows weights and a tilt, never a face's id.

import { drawPortrait } from "./face_portrait.js";

const RELAX_S = 1;
const BLINK_S = 0.22;
const BLINK_GAP_S = [2.5, 6];
const GLANCE_GAP_S = [0.8, 3];
const SYLLABLE_S = [0.11, 0.2];
const LIPS_GLIDE_S = 0.06;
const LONGEST_SHAPE_S = 1;
const FRAME_S = 1 / 40;
// For speech whose sounds are not known.
const BABBLE = [
  { jawOpen: 0.42, aa: 0.8 },
  { jawOpen: 0.2, mouthStretchLeft: 0.2, mouthStretchRight: 0.2, ee: 0.6 },
  { jawOpen: 0.28, mouthFunnel: 0.45, oh: 0.8 },
  { jawOpen: 0.12, mouthPucker: 0.35, ou: 0.6 },
  { jawOpen: 0.3, aa: 0.5 },
  {},
];

const nowS = () => performance.now() / 1000;
const between = ([low, high]) => low + Math.random() * (high - low);
const clamp = (value) => Math.min(1, Math.max(0, value));
const finite = (value, otherwise) => (Number.isFinite(value) ? value : otherwise);

/** Named numbers on their way to a target. A name that is left out goes to 0. */
class Glide {
  #from = {};
  #to = {};
  #startS = 0;
  #endS = 0;

  go(target, seconds) {
    // The same expression comes again each hop, and must not start the easing over.
    if (JSON.stringify(target) === JSON.stringify(this.#to)) return;
    const timeS = nowS();
    this.#from = this.at(timeS);
    this.#to = target;
    this.#startS = timeS;
    this.#endS = timeS + seconds;
  }

  at(timeS) {
    if (timeS >= this.#endS) return this.#to;
    const share = (timeS - this.#startS) / (this.#endS - this.#startS);
    const eased = share * share * (3 - 2 * share);
    const values = {};
    for (const name in { ...this.#from, ...this.#to }) {
      values[name] = (this.#from[name] ?? 0) * (1 - eased) + (this.#to[name] ?? 0) * eased;
    }
    return values;
  }
}

export class Face {
  #drawn;
  #portrait;
  #posed = "";
  #expression = new Glide();
  #speech = new Glide();
  #gaze = new Glide();
  #stillness = matchMedia("(prefers-reduced-motion: reduce)");
  #isSpeaking = false;
  #expiry;
  #drawnS = -Infinity;
  #blinkS = nowS() + between(BLINK_GAP_S);
  #glanceS = 0;
  #syllableS = 0;
  /** The weights of each viseme, as the server says. */
  #mouths = {};
  /** Those to come, as {atS, weights}. */
  #shapes = [];
  #shapedS = Infinity;
  #cues = {};

  constructor(container) {
    this.#portrait = this.#drawn = drawPortrait(container);
    this.#frame();
  }

  /** Moves another portrait, with the same `pose` and `move`, in place of the drawn one. */
  wear(portrait) {
    this.#portrait = portrait ?? this.#drawn;
    this.#posed = "";
  }

  /** `names` are those of the info message, in the order of `expression.blendshapes`. */
  show(expression, names) {
    const target = { ...expression.vrm, tiltDeg: finite(expression.head_tilt_deg, 0) };
    names.forEach((name, index) => {
      target[name] = clamp(finite(expression.blendshapes[index], 0));
    });
    this.#expression.go(target, finite(expression.transition_s, 0));
    clearTimeout(this.#expiry);
    if (Number.isFinite(expression.valid_for_s)) {
      this.#expiry = setTimeout(() => this.relax(), expression.valid_for_s * 1000);
    }
  }

  relax() {
    this.#expression.go({}, RELAX_S);
  }

  speaking(isSpeaking) {
    this.#isSpeaking = isSpeaking;
    if (!isSpeaking) this.#speech.go({}, SYLLABLE_S[1]);
  }

  /** Follows the messages that move the lips, the head and the eyes, and ignores the rest. */
  hear(topic, body) {
    if (topic === "hello") this.#mouths = body.mouths;
    if (topic === "cue") this.#cues[body.kind] = { startS: nowS(), durationS: body.duration_s };
    if (topic === "cancel") this.hush();
    if (topic === "visemes") {
      const startS = nowS() + body.start_time - body.time; // Our clock may not be the daemon's.
      const shapes = body.shapes.map(({ at_s: atS, viseme }) => ({ atS: startS + atS, weights: this.#mouths[viseme] ?? {} }));
      this.#shapes = [...this.#shapes.filter(({ atS }) => atS < startS), ...shapes];
    }
  }

  hush() {
    this.#shapes = [];
    this.#speech.go({}, LIPS_GLIDE_S);
  }

  /** From 0 up to 1 and back, over the cue's time. */
  #sizeOf(kind, timeS) {
    const { startS, durationS } = this.#cues[kind] ?? {};
    const share = (timeS - startS) / durationS;
    return share < 1 ? Math.sin(Math.PI * share) ** 2 : 0;
  }

  #frame() {
    requestAnimationFrame(() => this.#frame());
    const timeS = nowS();
    if (timeS - this.#drawnS < FRAME_S) return;
    this.#drawnS = timeS;
    // Expressions and speech are the content, so reduced motion drops only the idle life.
    const look = 0.2 * this.#sizeOf("gaze", timeS);
    const brows = { browOuterUpLeft: look, browOuterUpRight: look, browInnerUp: look / 2 };
    const layers = [this.#expression.at(timeS), this.#talk(timeS), brows];
    const isAlive = !this.#stillness.matches;
    if (isAlive) layers.push(this.#blink(timeS), this.#glance(timeS, look > 0));
    const sum = (name) => layers.reduce((total, layer) => total + (layer[name] ?? 0), 0);
    const posed = JSON.stringify(layers);
    if (posed !== this.#posed) this.#portrait.pose((name) => clamp(sum(name)));
    this.#posed = posed;
    const idleS = isAlive ? timeS : 0;
    const swayDeg = 0.45 * Math.sin(idleS * 0.5) + 0.25 * Math.sin(idleS * 0.83);
    this.#portrait.move(sum("tiltDeg") + swayDeg, Math.sin(idleS * 1.4), this.#sizeOf("nod", timeS));
  }

  #talk(timeS) {
    while (this.#shapes[0]?.atS <= timeS) {
      this.#speech.go(this.#shapes.shift().weights, LIPS_GLIDE_S);
      this.#shapedS = timeS;
    }
    // A stretch that lacks its closing silence must not leave the mouth open.
    if (timeS > this.#shapedS + LONGEST_SHAPE_S) {
      this.#speech.go({}, LIPS_GLIDE_S);
      this.#shapedS = Infinity;
    }
    if (this.#isSpeaking && timeS >= this.#syllableS) {
      const seconds = between(SYLLABLE_S);
      this.#syllableS = timeS + seconds;
      this.#speech.go(BABBLE[Math.floor(between([0, BABBLE.length]))], seconds);
    }
    return this.#speech.at(timeS);
  }

  #blink(timeS) {
    const share = (timeS - this.#blinkS) / BLINK_S;
    if (share > 1) this.#blinkS = timeS + between(BLINK_GAP_S);
    const closed = share > 0 && share < 1 ? 1.3 * Math.sin(Math.PI * share ** 0.7) : 0;
    return { eyeBlinkLeft: closed, eyeBlinkRight: closed };
  }

  #glance(timeS, isHeld) {
    if (isHeld) {
      this.#gaze.go({}, 0.07);
    } else if (timeS >= this.#glanceS) {
      this.#glanceS = timeS + between(GLANCE_GAP_S);
      const [left, right] = [between([0, 0.1]), between([0, 0.1])];
      this.#gaze.go(
        {
          eyeLookOutLeft: left,
          eyeLookInRight: left,
          eyeLookInLeft: right,
          eyeLookOutRight: right,
        },
        0.07,
      );
    }
    return this.#gaze.at(timeS);
  }
}
