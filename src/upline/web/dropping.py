"""A place to drop files."""

from collections.abc import Callable
from typing import Any

from nicegui import events, ui

from upline.web.desk import _, complain, desk, explained
from upline.web.uploads import LARGEST_UPLOAD, Batch

# Quasar's hidden file input fills whatever holds it, so a click anywhere opens the file chooser.
_ZONE = """<div class="drop"><q-icon name="o_upload_file" /><div>
<div class="strong">{{ $parent.$attrs['data-name'] }}
<span v-if="props.isUploading"> · {{ props.uploadProgressLabel }}</span></div>
<div class="hint">{{ $parent.$attrs['data-hint'] }}</div></div><q-uploader-add-trigger /></div>"""


def drop_zone(name: str, hint: str, dropped: Callable[[Batch], Any], multiple: bool = True) -> ui.upload:
    async def receive(event: events.MultiUploadEventArguments) -> None:
        batch = Batch.new(desk().case)
        zone.reset()
        try:
            for file in event.files:
                await file.save(batch.place_for(file.name))
        except OSError as error:
            batch.discard()
            return complain(explained(error))
        if hasattr(pending := dropped(batch), "__await__"):
            await pending

    too_much = _(
        "Up to 1,000 files and 4 GB can be dropped at once. Pack them in a ZIP archive, or use `upline load`."
    )
    zone = ui.upload(
        multiple=multiple,
        auto_upload=True,
        max_files=1000,
        max_total_size=LARGEST_UPLOAD,
        on_multi_upload=receive,
        on_rejected=lambda: complain(too_much),
    )
    zone.props.update({"data-name": name, "data-hint": hint})
    zone.add_slot("header", _ZONE)
    zone.on("failed", lambda: complain(_("The upload failed. Try again.")), [])
    return zone
