"""More kinds of place: large tables, data frames, tensors, and files that are open."""

import io
import sys
from itertools import chain, islice
from operator import is_
from typing import Any

from peaslab.agents.isolation.joining import JOINS
from peaslab.agents.isolation.places import Bytes, Contents, Place, same


class ManyLists(Place):
    """Many lists of plain values, such as the rows of a large table, which are saved in one go."""

    def views(self) -> list[Any]:
        return []

    def size(self) -> int:
        return len(self.thing)

    def read(self) -> Contents:
        return [list(map(len, self.thing)), list(chain.from_iterable(self.thing))]

    def changes(self) -> list[Place]:
        lengths, items = self.read()
        if lengths == self.saved[0] and all(map(is_, items, self.saved[1])):
            return []
        return self.parts(only_changed=True)

    def parts(self, only_changed: bool = False) -> list[Place]:
        items, found = iter(self.saved[1]), list[Place]()
        for row, length in zip(self.thing, self.saved[0], strict=True):
            if not (same(row, saved := list(islice(items, length))) and only_changed):
                found.append(Place(row, self.label, self.side))
                found[-1].saved = saved
        return found


class DataFrameRows(Place):
    """A pandas DataFrame. Its contents are frames, whose rows follow one another."""

    def views(self) -> list[Any]:
        return []

    def size(self) -> int:
        return 200 + int(self.thing.size) // 20

    def read(self) -> Contents:
        return [self.thing.copy()]

    def write(self, contents: Contents) -> None:
        parts = [part for part in contents if len(part)] or contents[:1]
        self.thing.__init__((JOINS["DataFrame"](parts) if len(parts) > 1 else parts[0]).copy())

    def holds(self, contents: Contents) -> bool:
        return bool(self.thing.equals(contents[0]))

    def added(self) -> Contents | None:
        old, now = self.saved[0], self.read()[0]
        is_numbered = now.index.tolist() == list(range(len(now))) and len(now) > len(old)
        is_longer = is_numbered and (not len(old) or now.iloc[: len(old)].equals(old))
        return [now.iloc[len(old) :]] if is_longer else None


class Tensor(Bytes):
    """A PyTorch tensor. It is put back in place, since a network and its optimiser share it."""

    @staticmethod
    def suits(thing: Any) -> bool:
        torch: Any = sys.modules.get("torch")
        is_tensor = torch and type(thing) in (torch.Tensor, torch.nn.Parameter)
        return bool(is_tensor) and thing.layout is torch.strided and not thing.is_quantized

    def read(self) -> Contents:
        flat = self.thing.detach().cpu().flatten().contiguous()
        return [flat.view(sys.modules["torch"].uint8).numpy().tobytes() if len(flat) else b""]

    def write(self, contents: Contents) -> None:
        if not self.holds(contents):
            numbers = sys.modules["torch"].frombuffer(
                bytearray(contents[0]), dtype=self.thing.dtype
            )
            self.thing.data.copy_(numbers.view(self.thing.shape))


class Position(Bytes):
    """How far a file has been read."""

    stays = False

    @staticmethod
    def suits(file: Any) -> bool:
        try:
            if isinstance(file, io.StringIO | io.BytesIO):  # at its end, it is for writing
                return file.tell() < len(file.getvalue())
            return not file.writable() and file.tell() >= 0
        except (OSError, ValueError):  # a pipe, a closed file, or one that a `for` loop is reading
            return False

    def size(self) -> int:
        return 20

    def read(self) -> Contents:
        try:
            return [self.thing.tell()]
        except (OSError, ValueError):
            return [None]

    def write(self, contents: Contents) -> None:
        if not self.thing.closed:
            self.thing.seek(contents[0] or 0)


class Text(Bytes):
    """What has been written to a `StringIO`."""

    def read(self) -> Contents:
        return ["" if self.thing.closed else self.thing.getvalue()]

    def write(self, contents: Contents) -> None:
        if not self.thing.closed:
            self.thing.seek(0)
            self.thing.truncate()
            self.thing.write("".join(contents))

    def added(self) -> Contents | None:
        old, now = self.saved[0], self.read()[0]
        return [now[len(old) :]] if now.startswith(old) else None
