import pytest
from ruamel.yaml import YAML

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.xml_text import parse_xml
from sightcheck.core.reading.yaml_text import parse_yaml

DOUBLING = "a0: &a0 " + "x" * 100 + "".join(f"\na{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DOUBLING, "aliases stand for over 1 MiB"),
        ("a: &a [" + "x" * 1000 + ", *a]", "aliases stand for over 1 MiB"),
        ("a: " + "[" * 60 + "]" * 60, "deeper than the limit of 50"),
        ("when: 2024-13-01", "not valid YAML: month"),
    ],
    ids=["doubling", "circular", "deep", "date"],
)
def test_yaml_that_cannot_be_held_is_refused(text, cause):
    with pytest.raises(InputError, match=f"^file.yaml: .*{cause}"):
        parse_yaml(text, "file.yaml", YAML())


def test_yaml_may_use_aliases():
    assert parse_yaml("a: &a {b: 1}\nc: {<<: *a, d: '*'}", "", YAML())["c"] == {"b": 1, "d": "*"}


def test_deep_json_and_xml_are_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        parse_json("[" * 100_000, "file.json")
    with pytest.raises(InputError, match="deeper than the limit of 50"):
        parse_xml("<a>" * 100_000)
    assert len(parse_xml("<a>" + "<b/>" * 100 + "</a>")) == 100
