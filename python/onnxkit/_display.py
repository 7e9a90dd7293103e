"""What every IR object that can be shown shares."""

from __future__ import annotations


def show(text: str, page: bool) -> None:
    """Print a text, through a pager if `page` is set."""
    if page:
        import pydoc  # noqa: PLC0415 (slow to import)

        pydoc.pager(text)
    else:
        print(text)


class Printable:
    """Adds display() to a class with a __str__."""

    __slots__ = ()

    def display(self, *, page: bool = False) -> None:
        """Print it, through a pager if `page` is set."""
        show(str(self), page)
