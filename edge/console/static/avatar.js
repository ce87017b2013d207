// The participant's page: the agent's face and voice, and whatever a study presents.

import { Casting } from "./avatar_character.js";
import { Questionnaire, showPicture } from "./avatar_form.js";
import { Loudspeaker, Microphone } from "./avatar_sound.js";
import { Turns } from "./avatar_turns.js";
import { $, fill, ignoreSecondPresses, kept } from "./dom.js";
import { Face } from "./face.js";
import { Link } from "./link.js";
import { speak } from "./voice.js";

const CAPTION_FRESH_S = 60;
const TALKING = ["talk", "closing", "held"];
const BUTTONS = { welcome: "Begin", ready: "Continue" };
const PAUSES = { waiting: "One moment, please.", saving: "Saving your answers…" };
const TROUBLES = {
  refused: "This page may not use the microphone. Please allow it, or type.",
  absent: "No microphone is working. Please tell the researcher, or type.",
  muted: "The microphone is muted. Please tell the researcher, or type.",
};

const face = new Face($("face"));
const questionnaire = new Questionnaire(ask);
const turns = new Turns(ask, deliver, silence);
const casting = new Casting(face, tellOfCharacter);
const loudspeaker = new Loudspeaker();
const microphone = new Microphone({ onSound: (frame) => link.sendSound(frame), onTrouble: () => queueMicrotask(draw) });
let status = null;
/** What is known of affectd's voice; null if none is running. */
let voice = null;
let isHeard = false;
let toldTrouble = null;
let study = null;
let refusal = null;
let names = [];
let shownScreen = null;
// After a break in the link, another person may be sitting here.
let isSessionKnown = false;
let hushBrowser = () => {};
// Of all open pages, one has the floor: it alone speaks and sends. A touch claims a free floor,
// which also gives the browser the gesture that it wants before it will speak.
let wasTouched = false;

function silence() {
  hushBrowser();
  loudspeaker.stop();
  face.hush();
}

function claim() {
  wasTouched = true;
  if (status?.floor === "free") link.call("floor");
}

function ask(verb, fields) {
  claim();
  return link.call(verb, fields);
}

function deliver(...request) {
  claim();
  return link.deliver(...request);
}

function tellOfCharacter() {
  link.call("character", { trouble: casting.trouble });
}

function say(response, ageS) {
  if (study ? !TALKING.includes(study.stage) : ageS > CAPTION_FRESH_S) return;
  hushBrowser();
  fill($("caption"), response.text);
  if (ageS > 0 || status?.floor !== "yours" || voice?.speaks) return;
  const tell = (verb, isSpeaking) => () => {
    face.speaking(isSpeaking);
    link.call(verb);
  };
  hushBrowser = speak(response, { onStart: tell("speech_start", true), onEnd: tell("speech_end", false) });
}

function messageNow() {
  if (refusal) return [`${refusal} Please ask the researcher.`];
  if (study?.stage === "over") return [study.text];
  if (status?.floor === "taken") return ["The conversation is open in another window.", "Use this window"];
  if (!study || study.stage === "form" || TALKING.includes(study.stage)) return null;
  return [PAUSES[study.stage] ?? study.text, BUTTONS[study.stage]];
}

function noticeNow() {
  if (refusal || study?.stage === "over") return "";
  if (!status) return "Connecting…";
  if (study?.stage === "held") return "Let's pause here. Please wait for the researcher.";
  return status.ready || (study && study.stage !== "talk") ? "" : "The agent is not available. One moment, please.";
}

/** The sign is shown on every screen, as a microphone in the room may be open during any. */
function drawListening(isTalk) {
  const isOurs = voice?.input === "browser";
  microphone.set(isOurs && status?.floor === "yours" && study?.stage !== "over", isTalk && voice?.is_open);
  if (microphone.trouble && microphone.trouble !== toldTrouble) link.call("microphone", { state: microphone.trouble });
  toldTrouble = microphone.trouble;
  const isListening = voice && (isOurs ? isHeard && voice.is_open && !microphone.trouble : voice.state === "listening");
  // The voice calls a page that has sent nothing yet absent, which is no fault of a microphone.
  const trouble = TROUBLES[isOurs ? (microphone.trouble ?? (voice.state === "muted" && "muted")) : voice?.state];
  fill($("listening"), isListening ? "● Listening" : voice && isTalk && (trouble ?? "Not listening"));
  $("listening").classList.toggle("on", Boolean(isListening));
  turns.hasVoice = Boolean(voice);
}

function draw() {
  const message = messageNow();
  const section = message ? "message" : study?.stage === "form" ? "form" : "talk";
  for (const id of ["message", "talk", "form"]) $(id).hidden = id !== section;
  fill($("notice"), noticeNow());
  fill($("message-text"), message?.[0]);
  fill($("go"), message?.[1]);
  $("go").hidden = !message?.[1];
  $("go").disabled = !status;
  $("cross").hidden = study?.stage !== "baseline" || status?.floor === "taken";
  $("voice").hidden = status?.floor !== "free" || study?.stage === "held";
  const scene = section === "talk" ? study : null;
  showPicture($("picture"), scene);
  fill($("prompt"), scene?.text);
  $("picture-frame").hidden = !scene?.picture && !scene?.text;
  const isCurrent = isSessionKnown && status?.ready;
  $("talk").classList.toggle("unsure", !isCurrent);
  if (isSessionKnown) turns.belongTo(`${link.session} ${study?.talk}`);
  turns.enable(section === "talk" && isCurrent && (!study || study.stage === "talk"));
  if (section === "form") questionnaire.show(study);
  if (section !== "talk") silence();
  drawListening(section === "talk");
  const screen = `${section} ${study?.screen}`;
  if (screen !== shownScreen && section !== "talk") {
    scrollTo(0, 0);
    $(section === "form" ? "form-head" : "message-text").focus();
  }
  shownScreen = screen;
}

function hear(topic, body, ageS) {
  face.hear(topic, body);
  if (topic === "hello") {
    casting.use(body.vrm?.address ?? null, body.vrm?.names);
    if (casting.trouble) tellOfCharacter();
  }
  if (topic === "cancel") silence();
  if (topic === "voice") voice = body;
  if (topic === "sound" && body.stop) loudspeaker.stop();
  if (topic === "sound") isHeard = body.listening ?? isHeard;
  if (topic === "info") names = body.blendshapes;
  if (topic === "response") say(body, ageS);
  if (topic === "expression" && ageS < body.valid_for_s) {
    face.show({ ...body, valid_for_s: body.valid_for_s - ageS }, names);
  }
  if (topic === "link") {
    status = body;
    if (wasTouched) claim();
    if (status.floor === "yours" && study?.stage === "form") questionnaire.handIn(); // It may have missed a tick.
  }
  if (topic === "session") isSessionKnown = true;
  if (topic === "study") {
    if (body?.talk !== study?.talk || (body && !TALKING.includes(body.stage))) fill($("caption"));
    study = body;
    if (study?.stage === "over") {
      for (const name of ["words", "sending"]) kept.set(name, null);
      questionnaire.clear();
    }
  }
  if (["link", "session", "study", "voice", "sound"].includes(topic)) draw();
}

const link = new Link("participant", {
  onMessage: hear,
  onSound: (frame) => $("talk").hidden || loudspeaker.play(frame),
  onSession({ id }) {
    questionnaire.belongTo(id);
    silence();
    face.relax();
    fill($("caption"));
  },
  onClose() {
    status = voice = null;
    isSessionKnown = isHeard = false;
    draw();
  },
  onRefusal(reason) {
    refusal = reason;
    draw();
  },
});

$("go").onclick = () => {
  wasTouched = true;
  if (status.floor === "taken") link.call("floor", { take: true });
  else ask("ready", { screen: study.screen });
};
ignoreSecondPresses();
addEventListener("click", claim);
for (const touch of ["click", "keydown"]) addEventListener(touch, () => loudspeaker.wake());
kept.set("reload", null); // The console's key, if it was in this tab before.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("hashchange", () => location.reload());
link.connect(location.hash.slice(1).toLowerCase());
