"""Find who is who in a gambling ring or pyramid scheme from its seized payment records."""

from typing import TYPE_CHECKING, Any

from upline.errors import UplineError

if TYPE_CHECKING:
    from upline.case import Case

__all__ = ["Case", "UplineError"]


def __getattr__(name: str) -> Any:
    # Imported late, so that the calculating parts can be used without loading the database code.
    if name == "Case":
        from upline.case import Case

        return Case
    raise AttributeError(name)
