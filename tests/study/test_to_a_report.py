"""A simulated participant in Chromium, with emulated devices and the real daemon."""

import csv
import signal

import pytest
from playwright.sync_api import expect

from tests import live
from tests.console.kit import operator_address, tab
from tests.study.kit import recorded, start_study, write_protocol


def say(page, words):
    before = page.inner_text("#caption")
    page.fill("#words", words)
    page.keyboard.press("Enter")
    expect(page.locator("#words")).to_have_value("")
    expect(page.locator("#caption")).not_to_have_text(before)


def talk_to_the_end(page):
    for words in ("It makes me feel peaceful and content.", "Skip that question."):
        say(page, words)
    expect(page.locator("#form")).to_be_visible(timeout=60_000)


def tick(page, *values):
    for n, value in enumerate(values):
        page.check(f"input[name=item-{n}][value='{value}']")


@pytest.mark.slow(seconds=90)
def test_a_participant_goes_through_a_protocol_and_its_interruptions_to_a_report(browser, lab):
    lab.devices()
    lab.record()
    lab.daemon(window__hop_s=2)
    write_protocol(lab.folder)
    study, address = start_study(lab)
    page = lab.enter(tab(browser, f"{address}/avatar"))
    page.get_by_role("button", name="Begin").click(timeout=live.START_S * 1000)
    expect(page.locator("#cross")).to_be_visible()
    page.get_by_role("button", name="Continue").click(timeout=live.START_S * 1000)
    expect(page.locator("#caption")).to_contain_text("?")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 9)

    question = page.inner_text("#caption")
    page.fill("#words", "Half a thought")
    page.reload()
    expect(page.locator("#words")).to_have_value("Half a thought")
    expect(page.locator("#caption")).to_have_text(question)
    talk_to_the_end(page)

    tick(page, 5, 2)
    page.reload()
    page.click("#submit")
    expect(page.locator("#form-error")).to_contain_text("1 of the questions")
    study.stop(signal.SIGKILL)
    page.check("input[name=item-2][value='4']")
    page.click("#submit")
    expect(page.locator("#form-error")).to_contain_text("Not saved yet")
    study, _ = start_study(lab)
    expect(page.locator("#notice")).to_be_hidden()
    page.click("#submit")
    expect(page.locator("#form")).to_contain_text("It was warm.")
    tick(page, 5, 1)
    page.click("#submit")

    expect(page.locator("#message-text")).to_contain_text("different agent")
    console = lab.enter(tab(browser, operator_address(study)))
    expect(console.locator("#study li.done")).to_have_count(2)
    console.get_by_role("button", name="Continue").click()
    expect(page.locator("#caption")).to_contain_text("?")
    with tab(browser, f"{address}/avatar") as second:
        expect(second.locator("#message-text")).to_contain_text("another window")
    assert not {"neutral", "empathetic", "LAHV"} & {*page.content().replace('"', " ").split()}
    talk_to_the_end(page)
    tick(page, 3, 3, 2)
    page.click("#submit")
    expect(page.locator("#form")).to_contain_text("It was warm.")
    tick(page, 2, 4)
    page.click("#submit")
    expect(page.locator("#message-text")).to_contain_text("Thank you")
    assert study.popen.wait(30) == 0
    expect(console.locator("#study-now")).to_contain_text("Finished")

    live.wait_until(lambda: not list((lab.folder / "sessions").glob("P01*-wal")))
    (requests,) = recorded(lab)
    opens = [fields["open"] for verb, fields, _ in requests if verb == "listen"]
    assert opens == [False, True, False, True, False]
    steps = [r for r in requests if not r[0].startswith(("turn", "speech", "step", "listen"))]
    block = ["condition", "topic", "topic", "rating", "questionnaire", "questionnaire"]
    assert [verb for verb, *_ in steps] == ["session_start", "baseline", *block, *block]
    began, ended, (_, rating, rated_s) = steps[3:6]
    assert (rating["valence"], rating["arousal"]) == (5, 2)
    span_s = (rated_s - rating["since_s"], rated_s - rating["until_s"])
    assert span_s == pytest.approx((began[2], ended[2]), abs=1.5)

    result = live.affectd("report", lab.folder / "sessions", "--out", lab.folder / "report")
    assert result.returncode == 0, result.stderr
    assert "P01" in (lab.folder / "report" / "report.html").read_text()
    with (lab.folder / "report" / "scales.csv").open(encoding="utf-8-sig") as file:
        scores = {(r["condition"], r["scale"]): float(r["score"]) for r in csv.DictReader(file)}
    assert scores == {
        ("empathetic", "empathy"): 4,
        ("empathetic", "liking"): 5,
        ("neutral", "empathy"): 2,
        ("neutral", "liking"): 2,
    }
