import pytest

from edge.common.errors import InputError
from edge.trials.read import read_trials
from tests.readers.files import write

HEADER = "person,recording,start_s,end_s,task,arousal,valence\n"
ROWS = "P1,a.edf,0,60.5,baseline,,\nP1,a.edf,61,1200,film,high,2.5\n"


@pytest.fixture
def read(tmp_path):
    for name in ("a.edf", "b.csv"):
        (tmp_path / name).touch()
    return lambda text: read_trials([write(tmp_path / "trials.csv", text)])


def facts(trials):
    return [
        (t.person, [r.name for r in t.recordings], t.start_s, t.end_s, t.task, t.arousal, t.valence)
        for t in trials
    ]


def test_real_tables_give_each_person_a_baseline_and_labelled_trials(data):
    table = data / "eegmat/trials.csv"
    trials = read_trials([table, data / "stress_predict/trials.csv", table])

    assert len({t.person for t in trials}) == sum(t.is_baseline for t in trials) == 27 + 26
    assert facts(trials)[2] == ("P00", ["P00.edf"], 120, 180, "arithmetic", True, None)
    assert trials[2].recordings == ((data / "eegmat/P00.edf").resolve(),)
    assert (trials[2].table, trials[2].place) == (table, f"{table} line 4")


def test_rows_that_share_person_times_and_task_are_one_trial(read):
    trials = read(HEADER + "P1,b.csv,0,9,film,5,\nP1,a.edf,0.0,9,Film,high,low\n")

    assert facts(trials) == [("P1", ["a.edf", "b.csv"], 0, 9, "film", True, False)]


@pytest.mark.parametrize(
    ("label", "is_high"),
    [("HIGH", True), ("low", False), ("1", False), ("3", False), ("3.5", True), ("NA", None)],
)
def test_rating_is_high_above_three(read, label, is_high):
    assert read(HEADER + f"P1,a.edf,0,9,film,{label},\n")[0].arousal is is_high


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace(",", ";").replace(".5", ",5").replace("1200", "1.200"),
        (HEADER + ROWS).replace(",", " \t ").replace("baseline", "Baseline"),
        "Pilot study\n,,\n" + HEADER + "\n,,,,,,\n" + ROWS.replace(",,", "").rstrip(),
        HEADER + ROWS.replace("1200", '"1,200"').replace("a.edf", ".\\a.edf"),
        "Task,Notes,End (s),Start (s),Valence,Arousal,Recording,Person\n"
        'baseline,"calm,\nsleepy",60.5,0,,,a.edf,P1\nfilm,,1200,61,2.5,High,a.edf,P1\n',
    ],
)
def test_table_saved_another_way_reads_the_same(read, text):
    assert facts(read(text)) == facts(read(HEADER + ROWS))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "not a trial table"),
        (b"\xff\xfe\0", "not UTF-8"),
        (HEADER, "no rows"),
        (HEADER.replace("valence", "valance") + ROWS, "line 1 has no valence column"),
        (HEADER.replace("task", "task,task") + ROWS, "more than one task column"),
        (HEADER + ",a.edf,0,9,film,,", "line 2: person is empty"),
        (HEADER + "P1,c.edf,0,9,film,,", "line 2: recording 'c.edf' is not found"),
        (HEADER + "P1,a.edf,9,9,film,,", "line 2: end_s '9' is not after start_s 9"),
        (HEADER + "P1,a.edf,-1,9,film,,", "start_s '-1' is negative"),
        (HEADER + "P1,a.edf,0,1:30,film,,", "end_s '1:30' is not a number"),
        (HEADER + 'P1,a.edf,0,"1,200",film,,', "thousands separator"),
        ((HEADER + "P1,a.edf,0,1.200,film,,").replace(",", ";"), "thousands separator"),
        (HEADER + ROWS + "P1,a.edf,0,9,film,7,", "line 4: arousal '7' is not a label"),
        (HEADER + "P1,a.edf,0,9,film,,happy", "valence 'happy' is not a label"),
        (HEADER + "P1,a.edf,0,9,5,film,4,2", "line 2 has 8 cells"),
        (HEADER + "P1,a.edf,0,9,film,5,\nP1,b.csv,0,9,film,1,", "line 3: arousal is low, but high"),
        (HEADER + "P1,a.edf,0,9,high,low", "line 2 has 6 cells"),
        (HEADER + ROWS + "P1,a.edf,0,9,film,low", "line 4 has 6 cells"),
        (HEADER + ROWS + "p1,a.edf,0,9,film,,", "person 'p1' is 'P1'"),
    ],
)
def test_unusable_table_is_refused_with_its_row_and_value(read, text, cause):
    with pytest.raises(InputError, match=r"trials\.csv") as caught:
        read(text)

    assert cause in str(caught.value)


def test_folder_or_missing_table_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        read_trials([tmp_path])
    with pytest.raises(InputError, match="does not exist"):
        read_trials([tmp_path / "trials.csv"])
