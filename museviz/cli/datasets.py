"""`museviz datasets`."""

import museviz as mv

COLUMNS = ["name", "kind", "rows", "features", "classes", "source", "ready"]


def datasets() -> None:
    """List the data sets, and whether each is ready without a download."""
    table = mv.datasets.catalogue()[COLUMNS]
    print(table.assign(ready=table["ready"].map({True: "yes", False: "no"})).to_string(index=False))
