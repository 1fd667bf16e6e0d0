from importlib.metadata import version

import pytest


def test_the_version_is_the_installed_one(peaslab):
    assert peaslab("--version") == (0, f"peaslab {version('peaslab')}\n", "")


@pytest.mark.parametrize("command", [[], ["run"], ["solve", "queens"]], ids=" ".join)
def test_help_does_not_show_a_flag_as_taking_a_value(peaslab, command):
    code, out, _ = peaslab(*command, "--help")
    assert code == 0
    assert "--help" in out
    assert "bool" not in out.lower()
