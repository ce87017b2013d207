import functools
import signal
import stat
import time

import numpy as np
import pytest

from edge.affect.bundle import load_bundle, parse_manifest
from edge.affect.rated import RatedTrial
from edge.config.settings import Config
from edge.daemon.jobs import fit
from edge.engine.jobs import JobDone
from edge.learn.personal import calibrate, judge
from edge.readers.playback import play
from tests import live
from tests.daemon.test_recording import assert_replays_across_a_kill
from tests.learn.prompted import END_S, passes, prompted
from tests.support import (
    MOODS,
    at,
    engine_with,
    feed,
    person,
    shipped,
    validate,
)


@pytest.mark.slow
def test_calibration_takes_a_simulated_persons_valence_from_unknown_to_right(tmp_path):
    engine, job, events = prompted(3, follows=True)
    config = Config(model={"dir": tmp_path})
    said = feed(engine, [fit(job, config), *events])
    (reply,) = said.on("reply/calibrate")
    assert all(reply["calibration"][axis]["p_value"] <= 0.01 for axis in ("arousal", "valence"))
    assert [said.affect_at(END_S + 60 * n)["state"] for n in (1, 2, 3, 4)] == [*MOODS]

    folder = tmp_path / reply["calibration"]["bundle"]
    members = {key: len(panel.members) for key, panel in load_bundle(folder).forests.items()}
    assert (members["ppg", "arousal"], members["ppg", "valence"]) == (2, 1)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert feed(engine, [at(999, "session_start")]).on("info")[0]["model"]["id"] == "starter"


@pytest.mark.slow
def test_a_simulated_person_who_ignores_the_prompts_rarely_passes():
    assert sum(any(passes(seed, follows=False)) for seed in range(20)) <= 2


def noise_trials(rng, highs, lows):
    drift = rng.normal(size=(highs + lows, 30)).cumsum(axis=0)
    levels = rng.permutation([True] * highs + [False] * lows)
    return [
        RatedTrial({"ppg": row.tolist()}, {"valence": bool(high)})
        for row, high in zip(drift, levels, strict=True)
    ]


@pytest.mark.parametrize(("highs", "lows"), [(6, 6), (9, 3)])
def test_drift_and_a_usual_rating_pass_no_more_often_than_the_level_of_the_test(highs, lows):
    rng = np.random.default_rng(highs)
    passed = [
        judge(noise_trials(rng, highs, lows), "valence", force=False)["used"] for _ in range(200)
    ]
    assert np.mean(passed) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 200)


def test_an_axis_is_used_when_forced_but_never_without_both_levels():
    base = parse_manifest(shipped("starter").files["manifest.json"], "starter")
    rng = np.random.default_rng(0)
    attempt = functools.partial(calibrate, "mine", base, noise_trials(rng, 6, 6))
    assert attempt(force=False)[1] == {}
    report, files = attempt(force=True)
    assert (report["valence"]["used"], report["arousal"]["used"]) == (True, False)
    assert "used anyway" in files["CARD.md"]
    report, files = calibrate("mine", base, noise_trials(rng, 11, 1), force=True)
    assert (files, "there are 11 and 1" in report["valence"]["problem"]) == ({}, True)


def test_a_result_for_a_session_that_has_ended_is_dropped():
    engine = engine_with("starter")
    feed(engine, play(person(1), [at(1, "model_load", name="demo")]))
    assert feed(engine, [at(2, "calibrate", save=True)]).on("reply/calibrate")[0]["code"] == "busy"
    feed(engine, [at(3, "session_start")])
    assert feed(engine, [JobDone(4, 1, bundle=shipped("demo"))]) == []


def test_a_bundle_is_named_only_within_the_daemons_folder(lab):
    lab.daemon(model__dir=lab.folder / "bundles")
    client = lab.listener()
    client.wait_online()
    assert "not a path" in client.ask("model_load", name="../elsewhere")["error"]
    assert "not a bundle" in (refused := client.ask("model_load", name="nobody"))["error"]
    assert refused["code"] == "failed"
    assert client.ask("model_load", name="demo")["ok"]
    assert client.next("affect")["model"] == {"id": "demo", "synthetic": True}


@pytest.mark.slow(seconds=240)
@pytest.mark.timeout(600)
def test_the_command_calibrates_a_running_daemon_without_a_lost_sample(lab, cohort):
    """With a window of 10 s, so that twelve prompts take under three minutes."""
    lab.settings |= {
        "window__length_s": 10,
        "baseline__seconds": 10,
        "model__dir": lab.folder / "own",
    }
    table = cohort.with_name("arousal-only.csv")
    rows = [row.rpartition(",")[0] + "," for row in cohort.read_text().splitlines()[1:11]]
    table.write_text("\n".join([cohort.read_text().splitlines()[0], *rows]))
    base = lab.folder / "own" / "base"
    assert (
        live.affectd("train", table, "--out", base, "--trees", 10, **lab.settings).returncode == 0
    )
    lab.settings |= {"eeg__port": lab.folder / "cyton", "shimmer__port": lab.folder / "shimmer3"}
    lab.record()
    lab.mosquitto()
    lab.enter(live.start("emulate", "--link-dir", lab.folder, "--follow", **lab.settings))
    daemon = lab.daemon(model__path=base)
    client = lab.listener()
    client.wait("affect", lambda affect: affect["end_s"] > 1, live.START_S)

    result = live.affectd("calibrate", "--assume-ratings", "--prompt-s", 12, **lab.settings)
    assert (result.returncode, "Valence: used. Leaving out each of 12" in result.stdout) == (
        0,
        True,
    )
    validate("reply", client.wait("reply/calibrate"))
    assert client.all("affect")[5]["valence"]["reason"] == "no_model"
    client.ask("topic", topic="HALV")
    time.sleep(12)
    client.next("affect", lambda affect: affect["state"] == "HALV", 15)
    assert [device["lost_samples"] for device in client.next("health")["devices"].values()] == [
        0,
        0,
    ]
    personal = client.all("info")[-1]["model"]["id"]
    assert (lab.folder / "own" / personal).is_dir()
    daemon.stop(signal.SIGKILL)
    daemon = lab.daemon(model__path=base)
    client.next("affect", lambda affect: affect["valence"]["reason"] == "warming_up", live.START_S)
    assert client.next("affect", lambda affect: affect["state"])["model"]["id"] == personal
    assert daemon.stop() == 0

    (session,) = lab.sessions()
    assert_replays_across_a_kill(session)
    trained = live.affectd(
        "train", session, "--out", lab.folder / "again", "--trees", 5, **lab.settings
    )
    assert len(load_bundle(lab.folder / "again").forests) == 6, trained.stderr
