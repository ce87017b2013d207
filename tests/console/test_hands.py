"""The pages under real hands: on phones, pressed twice, and with a daemon that is slow."""

import json
import signal

import pytest
from playwright.sync_api import expect

from edge.common.errors import InputError
from edge.wire.client import TIMEOUTS_S
from tests import live
from tests.console.kit import operator_address, serve, tab
from tests.study.kit import SHORT, recorded, start_study, write_protocol

PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
LETTERS = """box => {
  const pen = document.createElement("canvas").getContext("2d"), style = getComputedStyle(box);
  pen.font = style.font;
  const room = box.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  return room / (pen.measureText("I went to the lake with my sister").width / 33);
}"""
LINES = """
[[lines]]
text = "<b>Please</b> go on."

[[lines]]
label = "Surprise"
text = "Oh! What happened next?"
face = "surprised"

[[lines]]
text = "Well."
face = "smug"
"""


def too_wide(page):
    return page.evaluate("""[...document.querySelectorAll("[id]")]
      .filter((part) => part.getBoundingClientRect().right > 320).map((part) => part.id)""")


def requests_to(lab, puppet=None):
    """A list that fills with each request's verb and fields. A puppet is made to accept them."""
    asked = []

    def note(_client, _userdata, message):
        verb, fields = message.topic.rpartition("/")[2], json.loads(message.payload)
        asked.append((verb, fields))
        if puppet:
            puppet.say(f"reply/{verb}", id=fields["id"], ok=True, code=None, error=None)

    lab.ear.client.message_callback_add(lab.ear.prefix + "request/#", note)
    return asked


def test_a_phone_has_room_for_words_and_each_kind_of_double_press_counts_once(browser, lab, puppet):
    asked, server = requests_to(lab, puppet), lab.enter(serve(lab.port))
    console = lab.enter(tab(browser, server.operator_address, **PHONE))
    page = lab.enter(tab(browser, server.avatar_address, **PHONE))
    expect(page.locator("#words")).to_be_enabled()
    expect(console.locator("#baseline")).to_be_enabled()
    assert page.eval_on_selector("#words", LETTERS) > 25
    for box in ("#topic", "#label", "#say-text"):
        assert console.eval_on_selector(box, LETTERS) > 15
    assert not too_wide(page)
    assert not too_wide(console)

    # The reply comes between the two halves.
    console.fill("#pseudonym", "P01")
    console.get_by_role("button", name="Start").click()
    expect(console.locator("#controls-result")).to_contain_text("begun")
    console.mouse.down(click_count=2)
    console.mouse.up(click_count=2)
    console.dblclick("#baseline")
    console.focus("#topic-end")
    for _ in range(3):  # Held down.
        console.keyboard.down("Enter")
    console.keyboard.up("Enter")
    # Two taps or keys, as a browser that does not count them gives them.
    console.evaluate("""async () => {
      const button = document.querySelector("#mark-form button");
      const taps = [0, 1].map(() => new PointerEvent("click", { bubbles: true, cancelable: true }));
      button.dispatchEvent(taps[0]);
      const result = document.querySelector("#controls-result");
      while (!result.textContent.includes("Marked")) await new Promise((go) => setTimeout(go, 20));
      button.dispatchEvent(taps[1]);
    }""")
    console.select_option("#override", "LALV")
    live.wait_until(lambda: asked[-1][0] == "override")
    assert [verb for verb, _ in asked] == ["session_start", "baseline", "topic", "mark", "override"]


def test_every_console_says_that_the_daemon_compiles_and_names_its_bundle(browser, lab, puppet):
    page = lab.enter(tab(browser, lab.enter(serve(lab.port)).operator_address))
    banners = page.locator("#banners")
    puppet.say("info", model={"id": "P01-personal", "synthetic": False})
    expect(page.locator("#model")).to_contain_text("P01-personal")
    puppet.say("info", dialog={"mode": "script", "language": "de", "warning": "It reads no de."})
    expect(banners).to_contain_text("Language It reads no de.")

    puppet.say("health", kernels="compiling")
    expect(banners).to_contain_text("A first start compiles")
    puppet.say("health", kernels="failed")
    expect(banners).to_contain_text("Body unknown")


def test_a_wizard_speaks_and_slow_words_arrive_once(browser, lab, monkeypatch):
    monkeypatch.setitem(TIMEOUTS_S, "reply", 0.5)
    lab.mosquitto()
    daemon, lab.ear = lab.daemon(dialog__mode="external"), lab.listener()
    asked, ear = requests_to(lab), lab.ear
    ear.wait_online()
    (lab.folder / "lines.toml").write_text(LINES)
    server = lab.enter(serve(lab.port, lines=lab.folder / "lines.toml"))
    console = lab.enter(tab(browser, server.operator_address))
    page = lab.enter(tab(browser, server.avatar_address))
    page.fill("#words", "I saw a <b>bear</b>.")
    console.fill("#label", "door")
    ear.wait("reply/turn_start")

    monkeypatch.setitem(TIMEOUTS_S, "health", 600)  # It is slow, and not yet taken for silent.
    daemon.popen.send_signal(signal.SIGSTOP)
    page.press("#words", "Enter")
    for _ in range(2):
        console.get_by_role("button", name="Mark").click()
    expect(page.locator("#turn-error")).to_contain_text("no need to send it again")
    page.click("#send")
    page.reload()
    live.wait_until(lambda: [verb for verb, _ in asked].count("turn_end") > 1)
    daemon.popen.send_signal(signal.SIGCONT)
    expect(console.locator("#heard")).to_contain_text("I saw a <b>bear</b>.")
    expect(page.locator("#words")).to_have_value("")
    expect(page.locator("#turn-error")).to_be_empty()
    expect(console.locator("#controls-result")).to_contain_text("Marked “door”")

    console.get_by_role("button", name="Surprise").dblclick()
    expect(page.locator("#caption")).to_have_text("Oh! What happened next?")
    console.select_option("#say-face", "sad")
    console.fill("#say-text", "Das tut mir leid.")
    console.press("#say-text", "Enter")
    expect(console.locator("#say-text")).to_have_value("")
    console.get_by_role("button", name="go on.").click()
    expect(page.locator("#caption")).to_have_text("<b>Please</b> go on.")
    expect(console.locator("#lines")).to_contain_text("no face is named smug")
    live.wait_until(lambda: len(ear.all("response")) >= 3)
    assert [said["expression"] for said in ear.all("response")] == ["surprised", "sad", "sad"]
    assert len(ear.all("turn")) == sum(reply["ok"] for reply in ear.all("reply/mark")) == 1

    console.fill("#say-text", "For the last person")
    assert ear.ask("session_start")["ok"]
    expect(console.locator("#heard")).to_contain_text("not had a turn")
    expect(console.locator("#say-text")).to_have_value("")


def test_a_bad_line_is_named_before_anything_is_served(tmp_path):
    (tmp_path / "lines.toml").write_text(LINES.replace("label", "lable"))
    with pytest.raises(InputError, match=r"lines number 2, lable: .* Did you mean label\?"):
        serve(lines=tmp_path / "lines.toml")


@pytest.mark.slow
def test_a_form_on_a_phone_is_not_passed_by_a_slip_nor_lost_to_an_early_end(browser, lab):
    lab.record()
    daemon = lab.daemon()
    write_protocol(lab.folder, SHORT.replace("[after_topic]", "[after_topic]\npoints = 11"))
    study, address = start_study(lab)
    console = lab.enter(tab(browser, operator_address(study)))
    page = lab.enter(tab(browser, f"{address}/avatar", **PHONE))
    page.get_by_role("button", name="Begin").click(timeout=live.START_S * 1000)
    page.get_by_role("button", name="Continue").click()
    console.get_by_role("button", name="End the talk").click()

    page.dblclick("#submit")
    expect(page.locator("#form-error")).to_contain_text("3 of the questions")
    assert not too_wide(page)
    ticked, first = page.locator("#items :checked"), page.locator("[name=item-0][value='2']")
    first.dblclick()
    expect(ticked).to_have_count(1)
    first.click()
    expect(ticked).to_have_count(0)
    page.focus("[name=item-0][value='3']")  # So soon, a key on the same one is a second press.
    for key, count in (("Space", 1), ("Space", 0), ("ArrowRight", 1), ("Delete", 0)):
        page.keyboard.press(key)
        expect(ticked).to_have_count(count)
    page.tap("[name=item-1][value='11']")
    page.tap("[name=item-2][value='4']")
    page.click("[name=item-2][value='4']")
    page.reload()
    expect(ticked).to_have_count(1)

    console.get_by_role("button", name="End early").click()
    study.popen.wait(60)
    daemon.stop()
    (form,) = (f for file in recorded(lab) for verb, f, _ in file if verb == "questionnaire")
    assert [item["value"] for item in form["items"]] == [None, 11, None]
