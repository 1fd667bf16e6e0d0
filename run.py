"""Set peaslab up in ./.venv, then run it or its tests. This needs nothing but Python 3.11+.

python run.py demo      or any other peaslab command
python run.py test      followed by any of pytest's options
python run.py site      to build the manual as a site
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(target: str) -> None:
    """Install the checkout, unless that has been done since its requirements last changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = HOME / f"installed{target}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing peaslab into {HOME}. This happens once.", file=sys.stderr, flush=True)
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if not sys.dont_write_bytecode:  # Python will then compile what is used, and keep it
        pip.append("--no-compile")  # which saves most of the time, and a quarter of the space
    if subprocess.call([*pip, "--editable", target], cwd=ROOT):
        sys.exit("The install failed; pip says why above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install(".[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if arguments == ["site"]:
        install(".[docs]")
        return subprocess.call([PYTHON, ROOT / "docs" / "site" / "build.py"])
    install(".")
    return subprocess.call([PYTHON, "-P", "-m", "peaslab.cli", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("peaslab needs Python 3.11 or later.")
    sys.exit(main(sys.argv[1:]))
