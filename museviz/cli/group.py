"""`museviz group`."""

from typing import Annotated, Any

import typer

import museviz as mv
from museviz.cli import common

Order = Annotated[str | None, typer.Option(help="Your own order of the features, from 1, like 2-4-1-3.")]
Groups = Annotated[str | None, typer.Option(help="Your own groups, from 1, like '2-(4-1)-3'.")]


@common.reading_flags
@common.setting_flags(mv.ial.IALSettings.declared().values())
def group(
    data: common.Data,
    reading: dict[str, Any],
    order: Order = None,
    groups: Groups = None,
    json: common.Json = False,
    **flags: Any,
) -> None:
    """Order, group and learn a table's features one step at a time."""
    settings = mv.ial.IALSettings(**common.typed(flags))
    table = common.open_data(data, reading)
    with common.progress_bar("Training") as progress:
        result = mv.ial.train(table, order=order, groups=groups, progress=progress, **settings.as_dict())
    if json:
        common.print_json(
            {
                "rows": len(table),
                "features": len(table.feature_names),
                "classes": len(table.classes),
                "feature_names": result.feature_names,
                "groups": result.groups,
                "notation": result.notation,
                "training_error": result.training_error,
                "validation_error": result.validation_error,
                "test_error": result.test_error,
                "settings": settings.as_dict(),
                "notes": result.notes,
            }
        )
    else:
        print(result)
