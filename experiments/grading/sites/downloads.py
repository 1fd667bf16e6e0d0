"""What the names in a course site's download say: whose work a file is, and from which attempt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

# A group with no members of its own, "Default group", has no number.
MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<stem>.+_[^_.][^_]*)_attempt_(?P<time>\d{4}(-\d\d){5})_?(?P<file>.*)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}[^-]*?)( - (?P<file>.+))?"
)
# The name is in lower case, with only letters, digits and "_". Anonymous grading leaves it out.
CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})|(?P<name>[^\sA-Z.-]+?)(?:_LATE|_late)?_(?P<id>\d+))"
    r"_(?:(?P<upload>\d+)_(?P<file>.+)|text\.html|link\.html)"
)
TRY = re.compile(r"(-\d+)+(?=(\.\w+)?$)")  # Canvas calls a second agent.py agent-1.py
DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")


class Upload(NamedTuple):
    entry: Path
    student: str
    names: tuple[str, ...]  # what the student called it and, if it may be either, the site's name
    site_id: str = ""
    time: str = ""  # of the attempt, in a form that sorts; "?" starts one that could not be read
    order: int = 0  # of two files with one name, the later counts
    from_site: bool = True


def read_names(entries: Sequence[Path]) -> list[Upload]:
    """What the name of each file or folder says. Some sites' can only be read together."""
    names = {entry: unicodedata.normalize("NFC", entry.name) for entry in entries}
    stems = {match["stem"] for match in map(BLACKBOARD.fullmatch, names.values()) if match}
    # Canvas gives each upload its own number, so hw_1_2_ann.py and hw_1_2_bob.py are not Canvas's.
    canvas = Counter(m["upload"] for m in map(CANVAS.fullmatch, names.values()) if m and m["file"])
    usernames, uploads = _usernames(stems, entries), []
    for entry, name in names.items():
        if match := MOODLE.fullmatch(name):
            upload = Upload(entry, match["name"], (match["file"],), match["id"] or "")
        elif match := BLACKBOARD.fullmatch(name):
            user = usernames[match["stem"]]
            upload = Upload(entry, user, (match["file"],), user, match["time"])
        elif match := BRIGHTSPACE.fullmatch(name):
            time = _brightspace_time(match["time"])
            upload = Upload(entry, match["name"], (match["file"] or "",), match["id"], time)
        elif (match := CANVAS.fullmatch(name)) and canvas[match["upload"]] <= 1:
            file, who = match["file"] or "", match["anon"] or match["name"]
            both = tuple(dict.fromkeys([TRY.sub("", file), file]))
            site_id = match["anon"] or match["id"]
            upload = Upload(entry, who, both, site_id, order=int(match["upload"] or 0))
        else:
            upload = Upload(entry, name if entry.is_dir() else Path(name).stem, (name,))
            upload = upload._replace(from_site=False)
        uploads.append(upload if upload.names[0][:1].strip(".") else upload._replace(names=(name,)))
    return uploads


def _usernames(stems: set[str], entries: Sequence[Path]) -> dict[str, str]:
    """The username in each of Blackboard's TITLE_USERNAME, both of which may have underscores."""
    split = [stem.split("_") for stem in sorted(stems)]
    columns = zip(*(words[:-1] for words in split), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    # No username has a space, and a title with spaces seldom has underscores too.
    spaced = [i + 1 for i, word in enumerate(shared) if " " in word]
    size = spaced[-1] if spaced else len(shared) if len(split) > 1 else 1
    while size < len(shared) and shared[size].isdigit():
        size += 1
    found = {"_".join(words): "_".join(words[max(size, 1) :]) for words in split}
    for entry in entries:  # the receipt of an attempt starts with "Name: Ann Lee (ann_lee)"
        match = BLACKBOARD.fullmatch(unicodedata.normalize("NFC", entry.name))
        if match and match["file"] == ".txt":
            with suppress(OSError), entry.open(encoding="utf-8", errors="replace") as receipt:
                named = re.search(r"\(([^(). ][^()]*)\)\s*$", receipt.readline(1000))
                if named and match["stem"].endswith(f"_{named[1]}"):
                    found[match["stem"]] = named[1]
    return found


def _brightspace_time(text: str) -> str:
    """Read "Oct 1, 2026 905 PM" or "1 October 2026 2105", which have lost their colon."""
    parts = re.fullmatch(r"(.*\d{4}) (\d\d?)[:_.]?(\d\d)\s?([AP]M)?", text.replace(",", "").upper())
    for form in DAYS:
        if parts:
            hour = int(parts[2]) % 12 + 12 * (parts[4] == "PM") if parts[4] else int(parts[2])
            with suppress(ValueError):
                return f"{datetime.strptime(parts[1], form):%Y-%m-%d} {hour:02}:{parts[3]}"
    return f"?{text}"
