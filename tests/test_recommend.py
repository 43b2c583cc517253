import pandas as pd
import pytest

from course_utils.cli import main
from course_utils.pipeline import TwoStage
from tests.pipeline.shops import START, clubs, rhythms

pytestmark = pytest.mark.slow


def run(log, tmp_path, *options, **layout):
    log.to_csv(tmp_path / "log.csv", index=False, **layout)
    main(["recommend", str(tmp_path / "log.csv"), "--out", str(tmp_path / "out"), *options])
    lists = pd.read_csv(tmp_path / "out/recommendations.csv", dtype={"user": str, "item": str})
    return lists, (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_shops_export_gives_lists_a_model_and_a_report(tmp_path, capsys):
    log = rhythms().set_axis(["Customer ID", "SKU", "Order date"], axis=1)
    lists, report = run(log, tmp_path, "--top-n", "4", sep=";")
    expected = TwoStage.load(tmp_path / "out/model.zip").recommend(top_n=4)
    pd.testing.assert_frame_equal(lists, expected, check_dtype=False, rtol=1e-4)
    assert len(lists) == 4 * 60
    for words in ("Customer ID", "Order date", "4,800", "recommended", "beats the best", "<svg"):
        assert words in report
    printed = capsys.readouterr()
    assert "beats the best" in printed.out and "Fitting" in printed.err


def test_ids_stay_text_in_the_page_and_the_spreadsheet(tmp_path):
    log = clubs(n_users=8).astype(str)
    log["item"] = "=<b>" + log["item"]
    log["user"] = "-" + log["user"]
    lists, report = run(log, tmp_path, "--user", "0", "--item", "1", header=False)
    assert lists["item"].str.startswith("'=<b>").all() and set(lists["user"]) == set(log["user"])
    assert "<b>" not in report and "=&lt;b&gt;" in report and "No column of times" in report


def test_a_log_that_cannot_be_evaluated_still_gets_lists(tmp_path):
    log = pd.DataFrame({"user": list("abc"), "item": list("xxy"), "time": START})
    lists, report = run(log, tmp_path)
    assert lists["item"].tolist() == ["y", "y", "x"] and "could not be evaluated" in report


def test_a_second_run_replaces_only_its_own_files(tmp_path, capsys):
    log = pd.DataFrame({"user": list("abc"), "item": list("xxy")})
    run(log, tmp_path)
    assert len(run(log, tmp_path, "--repeats")[0]) == 6
    (tmp_path / "out/report.html").write_text("my notes")
    with pytest.raises(SystemExit):
        run(log, tmp_path)
    assert "has been edited" in capsys.readouterr().err
    assert (tmp_path / "out/report.html").read_text() == "my notes"


def test_columns_that_are_not_found_are_asked_for_and_nothing_is_written(tmp_path, capsys):
    with pytest.raises(SystemExit):
        run(clubs().set_axis(["Kunde", "Artikel"], axis=1), tmp_path)
    assert "Kunde" in capsys.readouterr().err and not (tmp_path / "out").exists()
