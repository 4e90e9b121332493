"""How long work reports on itself."""

from collections.abc import Callable

# Called with (done, total); total is 0 when unknown. To cancel the work, raise from it.
Progress = Callable[[int, int], None]
