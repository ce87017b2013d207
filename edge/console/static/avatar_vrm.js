// A VRM character, which a Face moves as it does the drawn portrait.

import * as three from "./three-vrm.min.js";

const PRESETS = ["happy", "angry", "sad", "relaxed", "surprised", "aa", "ih", "ou", "ee", "oh"];
// A character with most of ARKit's shapes ("perfect sync") has a finer face than the presets give.
const LEAST_SHAPES = 40;
const NOD_DEG = 7;
const GAZE_DEG = 90; // A character maps this much to the furthest that its eyes turn.
const ARM_DEG = 70;
const FIELD_DEG = 20;
const LONGEST_STEP_S = 0.1;
const SETTLE_S = 1.5; // Hair swings on after the head has stopped.

const radians = (degrees) => (degrees * Math.PI) / 180;

/** `trouble` is webgl or file. */
function failure(trouble, cause) {
  return Object.assign(new Error(`The VRM character failed: ${trouble}`, { cause }), { trouble });
}

async function load(address) {
  const loader = new three.GLTFLoader().register((parser) => new three.VRMLoaderPlugin(parser));
  const { vrm } = (await loader.loadAsync(address)).userData;
  three.VRMUtils.rotateVRM0(vrm);
  three.VRMUtils.combineSkeletons(vrm.scene);
  three.VRMUtils.combineMorphs(vrm); // A phone has no room for each of a face's shapes.
  vrm.scene.traverse((part) => (part.frustumCulled = false));
  return vrm;
}

/** Head and shoulders, in the character's own proportions. */
function cameraFor(vrm) {
  const placeOf = (bone) => vrm.humanoid.getRawBoneNode(bone).getWorldPosition(new three.Vector3());
  const [head, hips] = [placeOf("head"), placeOf("hips")];
  const crown = new three.Box3().setFromObject(vrm.scene).max.y - head.y;
  const size = Math.min(Math.max(crown, 0.3 * (head.y - hips.y)), 2 * (head.y - hips.y));
  const camera = new three.PerspectiveCamera(FIELD_DEG, 1, size / 10, size * 100);
  camera.position.set(head.x, head.y + 0.2 * size, head.z + size / Math.tan(radians(FIELD_DEG / 2)));
  return camera;
}

class Character {
  #vrm;
  #renderer;
  #camera;
  #scene = new three.Scene();
  /** By its name in lower case: 0.x has no preset for surprise, and makers capitalise as they please. */
  #expressions;
  #shapes;
  #moved = "";
  #movedS = 0;
  #drawnS = 0;

  constructor(vrm, renderer, names) {
    [this.#vrm, this.#renderer, this.element] = [vrm, renderer, renderer.domElement];
    const entries = Object.entries(vrm.expressionManager?.expressionMap ?? {});
    this.#expressions = new Map(entries.map(([name, expression]) => [name.toLowerCase(), expression]));
    this.#shapes = names.filter((name) => this.#expressions.has(name.toLowerCase()));
    const light = new three.DirectionalLight(0xffffff, 2.2);
    light.position.set(0.4, 0.6, 1);
    this.#scene.add(vrm.scene, light, new three.AmbientLight(0xffffff, 0.9));
    this.#turn("leftUpperArm", 0, ARM_DEG);
    this.#turn("rightUpperArm", 0, -ARM_DEG);
    vrm.update(0);
    this.#scene.updateMatrixWorld(true);
    vrm.springBoneManager?.reset();
    this.#camera = cameraFor(vrm);
    renderer.compile(this.#scene, this.#camera);
  }

  /** Forwards, and towards the character's own left. A 0.x character faces the other way. */
  #turn(bone, forwardsDeg, leftDeg) {
    const sign = this.#vrm.meta.metaVersion === "0" ? -1 : 1;
    this.#vrm.humanoid.getNormalizedBoneNode(bone)?.rotation.set(sign * radians(forwardsDeg), 0, -sign * radians(leftDeg));
  }

  #set(name, weight) {
    const expression = this.#expressions.get(name.toLowerCase());
    if (expression) expression.weight = weight;
  }

  pose(weight) {
    const { lookAt, meta } = this.#vrm;
    if (this.#shapes.length >= LEAST_SHAPES) {
      for (const name of this.#shapes) this.#set(name, weight(name));
    } else {
      for (const name of PRESETS) this.#set(name, weight(name));
      // Joy usually shuts the eyes as well, and a 0.x character adds the two up.
      const room = meta.metaVersion === "0" ? 1 - weight("happy") : 1;
      this.#set("blink", room * Math.max(weight("eyeBlinkLeft"), weight("eyeBlinkRight")));
    }
    if (lookAt) {
      lookAt.yaw = GAZE_DEG * (weight("eyeLookOutLeft") - weight("eyeLookInLeft"));
      lookAt.pitch = GAZE_DEG * (weight("eyeLookDownLeft") - weight("eyeLookUpLeft"));
    }
    this.#moved = "";
  }

  move(tiltDeg, breath, nod) {
    const [{ clientWidth: width, clientHeight: height }, timeS] = [this.element, performance.now() / 1000];
    const moved = `${[tiltDeg, breath, nod, width, height]}`;
    if (moved !== this.#moved) [this.#moved, this.#movedS] = [moved, timeS];
    if (!width || !height || timeS > this.#movedS + SETTLE_S) return;
    this.#turn("head", NOD_DEG * nod, tiltDeg);
    this.#turn("spine", 0.3 * breath, 0);
    this.#vrm.update(Math.min(LONGEST_STEP_S, timeS - this.#drawnS));
    this.#drawnS = timeS;
    const pixels = [width, height].map((size) => Math.round(size * Math.min(2, devicePixelRatio)));
    if (pixels[0] !== this.element.width || pixels[1] !== this.element.height) this.#renderer.setSize(...pixels, false);
    Object.assign(this.#camera, { aspect: width / height, zoom: Math.min(1, (1.3 * width) / height) }).updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#camera);
  }

  dispose() {
    three.VRMUtils.deepDispose(this.#scene);
    this.#renderer.dispose();
    this.element.remove();
  }
}

/** Rejects with an error whose `trouble` says what failed. `names` are ARKit's. */
export async function loadCharacter(address, names) {
  let renderer;
  try {
    renderer = new three.WebGLRenderer({ alpha: true, antialias: true });
    const character = new Character(await load(address), renderer, names);
    Object.assign(character.element, { role: "img", ariaLabel: "The avatar's face" });
    return character;
  } catch (error) {
    renderer?.dispose();
    throw failure(renderer ? "file" : "webgl", error);
  }
}
