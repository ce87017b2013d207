"""A VRM character on the participant's page, judged by what Chromium draws."""

import time

import pytest
from playwright.sync_api import expect

from edge.dialog.faces import BLENDSHAPES, FACES
from tests import live
from tests.console.kit import Socket, serve, tab
from tests.console.vrm_file import COLOURS, HAIR, SKIN, vrm_file

# For each colour, how many pixels have it and where their middle is, in the last frame drawn.
WATCH = """
const colours = COLOURS, getContext = HTMLCanvasElement.prototype.getContext;
window.most = {};
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  const gl = (window.gl = getContext.call(this, kind, options)), clear = gl.clear;
  gl.clear = (mask) => (clear.call(gl, mask), queueMicrotask(look));
  return gl;
};
function look() {
  const { width, height } = gl.canvas, pixels = new Uint8Array(4 * width * height), seen = {};
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  for (const [name, rgb] of Object.entries(colours)) {
    let [n, x, y] = [0, 0, 0];
    for (let at = 0; at < width * height; at++) {
      if (!rgb.every((part, c) => Math.abs(pixels[4 * at + c] - 255 * part) < 20)) continue;
      [n, x, y] = [n + 1, x + (at % width), y + Math.floor(at / width)];
    }
    seen[name] = { n, x: x / n, y: y / n };
    most[name] = Math.max(most[name] ?? 0, n);
  }
  most.drop = Math.max(most.drop ?? 0, (window.restY ?? seen.hair.y) - seen.hair.y);
  window.seen = seen;
}
""".replace("COLOURS", str({k: [*v] for k, v in (COLOURS | {"skin": SKIN, "hair": HAIR}).items()}))
SMALL = {"viewport": {"width": 320, "height": 420}}


def show(puppet, name, tilt_deg=0):
    face = FACES[name]
    vrm = dict.fromkeys(puppet.messages["expression"]["vrm"], 0) | face.vrm
    shapes = face.blendshapes(1)
    puppet.say("expression", vrm=vrm, blendshapes=shapes, head_tilt_deg=tilt_deg, transition_s=0)


def until(page, condition):
    page.wait_for_function(f"() => window.seen && ({condition})", polling=30)


def open_page(browser, lab, content, script=WATCH):
    if content:
        (lab.folder / "agent.vrm").write_bytes(content)
    server = lab.enter(serve(lab.port, vrm=lab.folder / "agent.vrm"))
    return server, lab.enter(tab(browser, server.avatar_address, script, **SMALL))


def say_aa(puppet):
    shapes = [{"at_s": n / 2, "viseme": "aa"} for n in range(120)]
    puppet.say("visemes", turn_id=1, start_time=time.time(), shapes=shapes)


@pytest.mark.parametrize("version", [0, 1])
def test_a_character_shows_the_face_and_moves_its_head_lips_and_eyes(browser, lab, puppet, version):
    show(puppet, "neutral")
    _, page = open_page(browser, lab, vrm_file(version))
    until(page, "seen.skin.n > 1000")  # So it faces us, with its texture.
    expect(page.locator("#face svg")).to_be_hidden()
    rest = page.evaluate("window.restY = seen.hair.y, seen")
    assert not any(rest[name]["n"] for name in COLOURS)

    puppet.say("cue", kind="nod", duration_s=3)
    until(page, "most.drop > 1")
    show(puppet, "happy_strong")
    until(page, "seen.happy.n > 100 && !seen.surprised.n")
    show(puppet, "surprised", tilt_deg=15)  # To its own left, which is our right.
    until(page, f"seen.surprised.n > 100 && !seen.happy.n && seen.hair.x > {rest['hair']['x']} + 9")
    say_aa(puppet)
    until(page, "seen.aa.n > 100")
    puppet.say("cancel", turn_id=1)
    until(page, "!seen.aa.n")

    page.evaluate("let n = 0; Math.random = () => [0, 0.99, 0][n++ % 3]")
    page.emulate_media(reduced_motion="no-preference")
    until(page, "most.blink > 50 && most.lookLeft > 0")


def test_a_character_with_arkits_shapes_uses_those_alone(browser, lab, puppet):
    show(puppet, "happy_strong")
    shapes = sorted(BLENDSHAPES, key=lambda name: name != "mouthSmileLeft")
    server, page = open_page(browser, lab, vrm_file(0, shapes))
    until(page, "seen.aa.n > 100 && !seen.happy.n")

    console = lab.enter(tab(browser, server.operator_address))
    page.evaluate("window.loser = gl.getExtension('WEBGL_lose_context'), loser.loseContext()")
    expect(page.locator("#face svg")).to_be_visible()
    expect(console.locator("#banners")).to_contain_text("no WebGL 2")
    page.evaluate("window.seen = null, loser.restoreContext()")
    until(page, "seen.aa.n > 100")
    expect(console.locator("#banners")).not_to_contain_text("Drawn face")


@pytest.mark.parametrize(
    ("content", "script", "reason"),
    [
        (None, None, "agent.vrm is missing"),
        (vrm_file(1)[:900], None, "could not load agent.vrm"),
        (vrm_file(1).replace(b"VRMC_vrm", b"NONE_vrm"), None, "could not load agent.vrm"),
        (vrm_file(1), "HTMLCanvasElement.prototype.getContext = () => null", "no WebGL 2"),
    ],
    ids=["missing", "cut short", "plain glTF", "no WebGL"],
)
def test_the_drawn_face_stands_in_and_the_operator_is_told(
    browser, lab, puppet, content, script, reason
):
    server, page = open_page(browser, lab, content, script)
    operator = lab.enter(Socket(server.operator_address, "operator"))
    assert reason in live.wait_until(lambda: operator.wait("link")["character"])
    expect(page.locator("#face svg")).to_be_visible()
    assert page.locator("canvas").count() == 0
