"""`what_if` and `serve`: a live view of a classifier, in a notebook or in a browser."""

import contextlib
from typing import Any

from textattack_relitc.configs.jobs import ServeConfig, WhatIfConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import log


@job(WhatIfConfig)
def what_if(config: WhatIfConfig) -> Any:
    """Show the what-if page in a cell of a Jupyter notebook.

    Args:
        **options: Options.

    Returns:
        A widget, which shows itself as the last value of a cell.

    Raises:
        InputError: If a model, the data or an option cannot be used.
    """
    from textattack_relitc.whatif.answers import WhatIf
    from textattack_relitc.whatif.widget import WhatIfWidget

    return WhatIfWidget(WhatIf(config))


def run_serve(config: ServeConfig) -> None:
    from textattack_relitc.whatif.server import Server, listening

    with listening(config.port) as listener:
        from textattack_relitc.whatif.answers import WhatIf

        server = Server(WhatIf(config), listener)
        print(server.address, flush=True)
        log.info("The page is ready. Ctrl-C stops it.")
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_until_stopped(config.browser)
