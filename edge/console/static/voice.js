// Says a response through the browser's own voice, which takes numbers rather than SSML.

const WORDS_PER_S = 2.6;
const START_WAIT_S = 2;
// Leaves room for a voice that is louder than usual: a browser cannot go above 1.
const USUAL_VOLUME = 0.8;

// Chromium lists its voices only some time after it is first asked.
globalThis.speechSynthesis?.getVoices();

let cancelLast = () => {};

function prosodyOf(ssml) {
  const tag = /<prosody[^>]*>/.exec(ssml)?.[0] ?? "";
  const number = (name, usual) =>
    Number(new RegExp(`${name}="([-+]?\\d+(?:\\.\\d+)?)`).exec(tag)?.[1] ?? usual);
  return {
    rate: Math.max(0.1, number("rate", 100) / 100),
    pitch: 1 + number("pitch", 0) / 100,
    volume: Math.min(1, USUAL_VOLUME * 10 ** (number("volume", 0) / 20)),
  };
}

function englishVoice(voices, mayGoOnline) {
  const english = voices.filter((voice) => /^en\b|^en_/i.test(voice.lang));
  const local = english.filter((voice) => voice.localService);
  return local.find((voice) => voice.default) ?? local[0] ?? (mayGoOnline ? english[0] : undefined);
}

/**
 * Returns a function that cancels. onEnd is called exactly once, also after a cancel. Without a
 * working voice, onStart and onEnd are still as far apart as the words would take. There is one
 * voice, so this cancels what was being said. A response can echo the person's words, so an
 * online voice is used only with `mayGoOnline`.
 */
export function speak(response, { onStart, onEnd, mayGoOnline = false } = {}) {
  cancelLast();
  const synthesis = globalThis.speechSynthesis;
  const prosody = prosodyOf(response.ssml);
  const wordsS = response.text.split(/\s+/).length / WORDS_PER_S / prosody.rate;
  let state = "waiting";
  let timer;

  function after(seconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, seconds * 1000);
  }

  function start(limitS) {
    if (state === "ended") return;
    after(limitS, cancel);
    if (state === "speaking") return;
    state = "speaking";
    onStart?.();
  }

  function end(shouldSilence) {
    if (state === "ended") return;
    state = "ended";
    clearTimeout(timer);
    if (shouldSilence) synthesis?.cancel();
    onEnd?.();
  }

  const cancel = () => end(true);
  const mime = () => start(wordsS);

  const voices = synthesis?.getVoices() ?? [];
  const voice = englishVoice(voices, mayGoOnline);
  // Given no voice, the browser picks its own, which could be an online one.
  const maySpeak = synthesis && (voice || mayGoOnline || voices.every((its) => its.localService));
  after(maySpeak ? START_WAIT_S : 0, mime);
  if (maySpeak) {
    const utterance = Object.assign(new SpeechSynthesisUtterance(response.text), prosody);
    utterance.lang = voice?.lang ?? "en";
    if (voice) utterance.voice = voice;
    // A voice that did start may be slower than our guess, so it gets much longer.
    utterance.onstart = () => start(2 * wordsS + START_WAIT_S);
    utterance.onend = () => (state === "waiting" ? mime() : end(false));
    utterance.onerror = utterance.onend;
    synthesis.speak(utterance);
  }
  cancelLast = cancel;
  return cancel;
}
