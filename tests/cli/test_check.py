import pytest
from command_line import cem_ord

RUN = "q\ta\tlow\nq\tb\tHigh\nq\tz\tlow\n"


@pytest.mark.parametrize(
    "ids",
    ["a\nb\n", "q\ta\nq\tb\n", "q 0 a\nq 0 b\n", "id,text\na,fine\nb,good\n", "q\ta\t?\nq\tb\t?\n"],
)
def test_a_good_submission_is_valid_against_any_list_of_items(ids, write):
    outcome = cem_ord(
        "check", write("run", RUN), "--ids", write("ids", ids), "--labels", "low,high"
    )
    assert outcome.status == 0
    assert "2 of 2 items" in outcome.out
    assert "1 line for other items" in outcome.out


def test_a_bad_submission_gets_the_message_that_score_would_give(write):
    ids, run = write("ids", "a\nb\nc\n"), write("run", "a\tlow\nb\tgood\n")
    error = cem_ord("check", run, "--ids", ids, "--labels", "low,high").error
    assert "1 absent (first the id 'c')" in error
    assert "line 2: 'good' is not on the scale low < high" in error


def test_a_task_gives_the_layout_of_its_unlabelled_test_items(write):
    ids = write("ids", "1\tcars\tnice car\n2\tcars\tbad car\n")
    run = write("run", "1\tcars\t2\n2\tcars\t-1\n")
    assert "2 of 2" in cem_ord("check", run, "--ids", ids, "--task", "semeval-2016-c").out


def test_the_allowed_labels_must_be_stated(write):
    assert "--labels" in cem_ord("check", write("run", RUN), "--ids", write("ids", "a\n")).error


def test_columns_without_a_label_describe_only_the_ids(write):
    ids, run = write("ids", "a\tfine\nb\tgood\n"), write("run", "a\t1\nb\t2\n")
    assert "2 of 2" in cem_ord("check", run, "--ids", ids, "--columns=id,text", "--labels=1,2").out
