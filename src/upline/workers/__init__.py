"""Jobs on Celery and Redis. `celery -A upline.workers worker` finds `app` here."""

import os
from typing import Any

from upline.errors import UplineError


def __getattr__(name: str) -> Any:
    # Made late, since it reads the environment and may start the case's Redis.
    if name == "app":
        from upline.workers.serving import worker_app

        # `celery --broker` sets this. Other commands ignore it, as it may be another project's.
        os.environ.setdefault("UPLINE_BROKER", os.environ.get("CELERY_BROKER_URL", ""))
        try:
            return worker_app()
        except UplineError as error:
            raise SystemExit(f"Error: {error}") from None  # Celery would wrap it in a traceback
    raise AttributeError(name)
