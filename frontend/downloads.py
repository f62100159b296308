from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils import timezone


def csv_download(name: str, chunks: Iterator[str]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}-{timezone.localdate()}.csv"'}
    return StreamingHttpResponse(_in_turn(chunks), content_type="text/csv; charset=utf-8", headers=headers)


async def _in_turn(chunks: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would gather a plain iterator in memory first."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk
