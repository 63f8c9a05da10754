import json

import pytest

NITF = """<nitf><head><title>UPDATE 2-Café shuts</title><docdata management-status="embargoed"
management-doc-idref="old" management-idref-status="canceled"><doc-id id-string="new"/>
<date.issue norm="20240314"/><date.release norm="2030-01-02 12:00"/></docdata></head></nitf>"""


def test_an_item_is_one_line_that_can_be_read_again(cli):
    result = cli("read", "-", "--zone", "Europe/Paris", input=NITF, env={"LC_ALL": "C"})
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == {
        "id": "new",
        "title": "UPDATE 2-Café shuts",
        "body": "",
        "published": "2024-03-14T00:00:00Z",
        "precision": "day",
        "updated": "2024-03-14T00:00:00Z",
        "url": None,
        "source": None,
        "author": None,
        "image_url": None,
        "language": None,
        "categories": [],
        "version": None,
        "status": "embargoed",
        "embargo_until": "2030-01-02T11:00:00Z",
        "embargo_open": False,
        "embargo_lifted": False,
        "prefix": "UPDATE 2",
        "slug": None,
        "derived_from": [],
        "acts_on": {"id": "old", "status": "canceled"},
        "advisory": False,
    }
    assert cli("read", "-", input=result.stdout).stdout == result.stdout


def test_a_skipped_record_has_its_own_exit_status(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Kop,date\nA,03/04/2024\nB,soon\n")
    result = cli("read", "a.csv", "--column", "title=Kop", "--date-order", "dmy", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (3, "newsloom: a.csv:3: 'soon' is not a date\n")
    assert json.loads(result.stdout)["published"] == "2024-04-03T00:00:00Z"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-"], "web page"),
        (["absent.csv"], "No such file"),
        (["-", "--zone", "Nowhere"], "not a time zone"),
        (["-", "--column", "title"], "FIELD=NAME"),
    ],
)
def test_a_mistake_is_one_line(cli, arguments, cause):
    result = cli("read", *arguments, input="<html>")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in line


def test_an_empty_folder_or_an_address_is_explained(cli, tmp_path):
    for name, cause in ((tmp_path, "holds no files"), ("https://news.example/", "newsloom run")):
        result = cli("read", name)
        assert result.returncode == 1
        assert cause in result.stderr
