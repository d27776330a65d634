"""Which browser the daemon uses: the one named, one that is found, or a private one; and the person's say in that."""

import asyncio
from http import HTTPStatus
from typing import Literal
from urllib.parse import urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException

from ..model.daemon.settings import Settings
from ..model.daemon.state_dir import lasting_profile
from ..model.errors import ReticleError, no_browser
from ..model.support.hosts import is_loopback
from . import endpoint
from .connection import Connection
from .launch import Launched, launch

# A browser that asks nobody has answered the handshake by then.
PROMPT_SECONDS = 1.0
SERVICE_SECONDS = 50.0


def awaiting_approval() -> ReticleError:
    return no_browser(
        'The browser is asking the person "Allow remote debugging?", and has no answer yet.',
        "Ask them to press Allow, then call again. The prompt stays until they answer.",
    )


def approval_refused() -> ReticleError:
    return no_browser(
        "The person refused the connection in the browser, and is not asked again.",
        "To be asked again, they can run `reticle-cdp stop` and start the daemon anew, or restart the browser.",
    )


def unreachable(url: str, error: Exception) -> ReticleError:
    return no_browser(
        f"The browser at {urlsplit(url).netloc} refused us ({type(error).__name__}).",
        "Check that it runs with remote debugging on, and allow the connection if it asks.",
    )


class Chooser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.launched: Launched | None = None
        self._was_shared = False
        """We have found a person's browser, so a private one would now be a surprise."""
        self._asking_since: float | None = None
        self._refused_by: str | None = None
        self._known_lasting: object = None

    @property
    def approval(self) -> Literal["waiting", "refused"] | None:
        if self._asking_since and asyncio.get_running_loop().time() > self._asking_since + PROMPT_SECONDS:
            return "waiting"
        return "refused" if self._refused_by else None

    @property
    def standing_in(self) -> bool:
        """A private browser is in use only because none was found."""
        return self.launched is not None and not self._settings.launch

    async def open(self, may_launch: bool) -> Connection | None:
        """With no browser named and none found, one is launched only if `may_launch`."""
        await self.close_launched()
        if url := await self._find():
            self._was_shared = True
        elif self._was_shared and may_launch:
            raise no_browser(
                "The person's browser has gone, and a private one would have none of their tabs or logins.",
                "Ask them to start it again, or run `reticle-cdp open URL`. For a private one, restart with --launch.",
            )
        elif may_launch or self._settings.launch:
            self._known_lasting = endpoint.announced_by(lasting_profile())
            self.launched = await launch(self._settings.browser, headed=self._settings.headed)
            url = self.launched.url
        return await self._shake_hands(url) if url else None

    async def is_superseded(self) -> bool:
        """Whether `reticle-cdp open` has started a browser since the stand-in was launched."""
        if not self.standing_in or endpoint.announced_by(lasting_profile()) == self._known_lasting:
            return False
        return await endpoint.discover([lasting_profile()]) is not None

    async def close_launched(self) -> None:
        launched, self.launched = self.launched, None
        if launched:
            await launched.close()

    async def _find(self) -> str | None:
        settings, url = self._settings, None
        try:
            if settings.cdp:
                url = await endpoint.resolve(settings.cdp)
            elif not settings.launch:
                url = await endpoint.discover()
        finally:
            # A refusal lasts as long as the endpoint that gave it.
            if url != self._refused_by:
                self._refused_by = None
        if self._refused_by:
            raise approval_refused()
        return url

    async def _shake_hands(self, url: str) -> Connection:
        # Chrome holds the handshake while it asks. If we hung up, its prompt would stay, and Allow would do nothing.
        may_ask = self.launched is None and is_loopback(urlsplit(url).hostname or "")
        self._asking_since = asyncio.get_running_loop().time() if may_ask else None
        try:
            return await Connection.open(url, None if may_ask else SERVICE_SECONDS)
        except (OSError, WebSocketException) as error:
            if may_ask and isinstance(error, InvalidStatus) and error.response.status_code == HTTPStatus.FORBIDDEN:
                self._refused_by = url
                raise approval_refused() from None
            raise unreachable(url, error) from None
        finally:
            self._asking_since = None
