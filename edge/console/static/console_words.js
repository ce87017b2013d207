// The daemon's codes in plain words. A code that is not here is shown as it is.

const WORDS = {
  HAHV: "Excited",
  LAHV: "Content",
  HALV: "Distressed",
  LALV: "Down",
  words: "Words",
  voice: "Tone of voice",
  fused: "Fused",
  no_model: "the bundle has no model for it",
  no_signal: "no usable signal",
  warming_up: "the window is filling",
  baseline: "no baseline yet",
  tie: "the vote is tied",
  uncertain: "too close to call",
  no_text: "nothing said yet",
  no_speech: "nothing spoken",
  too_short: "too short a turn",
  not_english: "not English",
  faded: "said too long ago",
  unused: "not used",
  absent: "no data",
  low_rate: "too few samples",
  gaps: "samples missing",
  flat: "flat line",
  railed: "off the scale",
  motion: "movement",
  below_rated_span: "below the sensor's rated span",
  happy_strong: "broad smile",
  happy_slight: "slight smile",
  angry_scared: "alarmed",
  compassionate: "concerned",
};

/** The daemon says what its devices and signals are called. */
export const learnLabels = (labels) => Object.assign(WORDS, labels);
export const plain = (code) => WORDS[code] ?? `${code}`.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(share * 100)}%`;

export function ago(seconds) {
  return seconds < 90 ? `${Math.floor(seconds)} s ago` : `${Math.round(seconds / 60)} min ago`;
}

function feelingOf(why) {
  const known = ["arousal", "valence"].filter((axis) => why[axis]);
  const text = known.map((axis) => `${why[axis]} ${axis}`).join(" and ");
  return known.length === 1 ? `${text} (${why.arousal ? "valence" : "arousal"} unknown)` : text;
}

function basisOf(why) {
  const feeling = feelingOf(why);
  if (why.basis === "override") return `You overrode the estimate with ${feeling}.`;
  if (!feeling) return "Nothing was known of the feeling.";
  if (why.basis === "words") return `It answers ${feeling}, going by the words.`;
  if (why.basis === "voice") return `It answers ${feeling}, going by the tone of voice.`;
  if (why.basis === "latest") return `It answers ${feeling}, the latest estimate.`;
  return `It answers ${feeling}: ${why.agreeing} of the turn's ${why.estimates} estimates agreed.`;
}

const INTENTS = {
  repeat: "The person asked to hear it again.",
  skip: "The person asked to skip.",
  question: "The person asked a question.",
  stop: "The person asked to stop.",
  silence: "The person said nothing.",
};

export function reasonFor({ kind, source, dialog, why }) {
  if (source === "safety") return "The person may have told of a danger, so this is the fixed safety reply.";
  if (kind === "opening") return dialog.topic ? `It opens the topic ${dialog.topic}.` : "It goes on after a hold.";
  if (!why) return "The broker does not let this account read the reason. Allow it the topic explanation.";
  const { emotion, cause, need } = why.words;
  return [
    INTENTS[dialog.intent],
    why.policy === "neutral" ? "The neutral condition ignores the feeling." : basisOf(why),
    emotion && `The words suggest ${emotion}${cause ? ` about “${cause}”` : ""}${need ? `, and a need for ${need}` : ""}.`,
    why.disagreement && `The words and the body disagree on ${why.disagreement}.`,
    source === "llm" && "A language model worded it.",
    why.fallback && `It fell back: ${why.fallback}`,
  ]
    .filter(Boolean)
    .join(" ");
}
