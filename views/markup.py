"""HTML for notebooks and pages. Whatever a user wrote stays text."""

import html
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Real

from peaslab.common.text import number, printable

MAX_ROWS = 200  # a notebook slows down on a table that nobody would read to the end


def escape(value: object) -> str:
    """The text of a value, safe between tags and inside a quoted attribute.

    >>> escape("<b> & 'c'")
    '&lt;b&gt; &amp; &#x27;c&#x27;'
    """
    return html.escape(printable(value))


def html_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = ""
) -> str:
    """A table for `_repr_html_`, with numbers to the right. The header may be empty.

    `header` has the names of the columns, and `rows` has the cells of each row. `caption` is the
    table's title. A very long table is cut short, with a count of the rows left out.
    """
    rows = iter(rows)
    body = [f"<tr>{''.join(map(_cell, row))}</tr>" for row in islice(rows, MAX_ROWS)]
    if left_out := sum(1 for _ in rows):
        body.append(f"<tr>{_cell(f'… and {left_out:,} more rows')}</tr>")
    head = "".join(f'<th style="text-align:left">{escape(name)}</th>' for name in header)
    return (
        # These classes stop Jupyter from reading the text between two dollar signs as mathematics.
        '<table class="tex2jax_ignore mathjax_ignore">'
        + (f'<caption style="text-align:left">{escape(caption)}</caption>' if caption else "")
        + (f"<thead><tr>{head}</tr></thead>" if head else "")
        + f"<tbody>{''.join(body)}</tbody></table>"
    )


def _cell(value: object) -> str:
    side = "right" if isinstance(value, Real) and not isinstance(value, bool) else "left"
    text = number(value) if isinstance(value, float) else escape(value)
    return f'<td style="text-align:{side};white-space:pre-wrap">{text}</td>'
