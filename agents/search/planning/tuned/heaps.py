"""A binary heap of (key, item) pairs in two arrays. The least key comes first, then least item."""

from peaslab.agents.search.planning.tuned.arrays import Heap


def push(heap: Heap, key: int, item: int) -> None:
    size, keys, items = heap
    place = int(size[0])
    size[0] += 1
    while place > 0:
        above = (place - 1) >> 1
        if keys[above] < key or (keys[above] == key and items[above] <= item):
            break
        keys[place], items[place], place = keys[above], items[above], above
    keys[place], items[place] = key, item


def pop(heap: Heap) -> tuple[int, int]:
    size, keys, items = heap
    size[0] -= 1
    least, count = (keys[0], items[0]), size[0]
    key, item, place, below = keys[count], items[count], 0, 1
    while below < count:
        other = below + 1
        if keys[other] < keys[below] or (
            keys[other] == keys[below] and items[other] < items[below]
        ):
            below = other
        if key < keys[below] or (key == keys[below] and item <= items[below]):
            break
        keys[place], items[place], place = keys[below], items[below], below
        below = 2 * place + 1
    keys[place], items[place] = key, item
    return least
